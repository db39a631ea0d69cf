//! A function's entry. The scan steps over parameters, and they are read only for a function that is asked for.

use gimli::constants::*;
use gimli::{AttributeValue, DebuggingInformationEntry, Operation, UnitOffset};
use padmap_abi::Compiler;
use padmap_abi::call::Attribute;

use super::Slice;
use super::unit::Unit;
use super::value::Value;
use crate::Error;
use crate::function::{Entry, Facts};
use crate::graph::Name;

/// With its types as the values of attributes.
#[derive(Default)]
pub struct Described<'a> {
    pub name: Name<'a>,
    pub result: Option<Value<'a>>,
    pub parameters: Vec<(Name<'a>, Option<Value<'a>>)>,
    pub is_variadic: bool,
    /// The file's number, and the line.
    pub place: [u32; 2],
    pub facts: Facts,
}

/// Clang records these, from Borland's numbers and LLVM's own. GCC records none.
fn convention(number: u64) -> Result<Option<Attribute>, &'static str> {
    Ok(Some(match number {
        1 => return Ok(None),
        3 => return Err("the optimiser has changed how it is called"),
        0xB1 => Attribute::Stdcall,
        0xB3 => Attribute::Fastcall,
        0xB5 => Attribute::Thiscall,
        0xC1 => Attribute::MsAbi,
        0xC2 => Attribute::SysvAbi,
        0xC3 => Attribute::BasePcs,
        0xC4 => Attribute::VfpPcs,
        _ => return Err("it has a convention that padmap does not model"),
    }))
}

impl<'a> Unit<'_, 'a> {
    /// `None` unless `accepts` takes its name. The copies that optimising makes have none of their own.
    #[allow(non_upper_case_globals)]
    pub fn function(
        &self,
        offset: UnitOffset,
        is_x86: bool,
        accepts: impl Fn(&str) -> bool,
    ) -> Result<Option<Described<'a>>, Error> {
        let get = |entry: &DebuggingInformationEntry<Slice<'a>>, name| {
            entry.attr_value_raw(name).map(|raw| self.value(raw)).transpose()
        };
        let mut tree = self.header.entries_tree(&self.abbreviations, Some(offset))?;
        let root = tree.root()?;
        let number = |name| match get(root.entry(), name) {
            Ok(Some(Value::Number(number))) => number,
            _ => 0,
        };
        let name = match get(root.entry(), DW_AT_name)? {
            Some(Value::Name(name)) if accepts(&name.as_str()) => name,
            _ => return Ok(None),
        };
        let attribute = convention(number(DW_AT_calling_convention).max(1));
        let is_c = self.dialect().has_keywords;
        let mut found = Described {
            name,
            result: get(root.entry(), DW_AT_type)?,
            place: [DW_AT_decl_file, DW_AT_decl_line].map(|name| number(name) as u32),
            facts: Facts {
                producer: self.producer.text(),
                is_cpp: self.is_cpp(),
                is_static: number(DW_AT_external) == 0,
                attribute: attribute.ok().flatten(),
                fault: match () {
                    _ if !is_c && !self.is_cpp() => Some("its unit is not known to be C or C++"),
                    _ if is_c && number(DW_AT_prototyped) == 0 => {
                        Some("its debug info has no prototype for it")
                    }
                    _ => attribute.err(),
                },
                ..Facts::default()
            },
            ..Described::default()
        };
        let has_entries = is_x86 && self.compiler() == Some(Compiler::Gcc);
        let mut children = root.children();
        while let Some(child) = children.next()? {
            let entry = child.entry();
            match entry.tag() {
                DW_TAG_unspecified_parameters => found.is_variadic = true,
                DW_TAG_GNU_formal_parameter_pack => found.facts.fault = Some("it has a pack of parameters"),
                DW_TAG_formal_parameter => {
                    let is_this = entry.attr(DW_AT_artificial).is_some();
                    let name = match get(entry, DW_AT_name)? {
                        Some(Value::Name(name)) => name,
                        _ => Name(if is_this { b"this" } else { b"" }),
                    };
                    found.facts.has_this |= is_this;
                    found.parameters.push((name, get(entry, DW_AT_type)?));
                    let location = entry.attr_value(DW_AT_location).filter(|_| has_entries);
                    found.facts.entries.push(location.and_then(|location| self.entry(location)));
                }
                _ => {}
            }
        }
        Ok(Some(found))
    }

    /// GCC counts a frame from the stack pointer at the call.
    fn entry(&self, location: AttributeValue<Slice<'a>>) -> Option<Entry> {
        let expression = location.exprloc_value().or_else(|| {
            let unit = self.dwarf.unit(self.header).ok()?;
            Some(self.dwarf.attr_locations(&unit, location).ok()??.next().ok()??.data)
        })?;
        let mut operations = expression.operations(self.header.encoding());
        let only = operations.next().ok()??;
        // By their numbers in DWARF. The others never hold an argument.
        let names: &[&str] = match self.header.address_size() {
            8 => &["", "rdx", "rcx", "", "rsi", "rdi", "", "", "r8", "r9"],
            _ => &["eax", "ecx", "edx"],
        };
        match only {
            _ if !matches!(operations.next(), Ok(None)) => None,
            Operation::FrameOffset { offset } => Some(offset.try_into().map_or(Entry::Frame, Entry::Stack)),
            Operation::Register { register } => names
                .get(usize::from(register.0))
                .filter(|name| !name.is_empty())
                .map(|name| Entry::Register(name)),
            _ => None,
        }
    }
}
