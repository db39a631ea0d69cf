//! Decodes the few attributes that a layout needs, and steps over the rest.
//!
//! Each abbreviation is compiled, when it is first used, into steps that add up the sizes of what is skipped.
//! Most entries have a fixed size, and those that are of no interest then cost one addition.

use foldhash::HashMap;
use gimli::constants::*;
use gimli::{AttributeSpecification, AttributeValue, EntriesRaw, Reader, RunTimeEndian, UnitOffset};

use super::Slice;
use super::unit::Unit;
use crate::Error;
use crate::graph::Name;

/// What to do with an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Skip,
    Type,
    Record,
    Member,
    Subrange,
    Parameter,
    TemplateParameter,
    Variant,
    Namespace,
    Subprogram,
    Variable,
    Import,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Name,
    Type,
    ByteSize,
    BitSize,
    BitOffset,
    DataBitOffset,
    Location,
    Declaration,
    Artificial,
    Alignment,
    File,
    Line,
    Encoding,
    Count,
    LowerBound,
    UpperBound,
    ByteStride,
    BitStride,
    /// The entry that this one completes or imports, or the class of a pointer to a member.
    Origin,
    Signature,
    Virtuality,
    Accessibility,
    Vector,
    ObjectiveC,
}

const SLOTS: usize = Slot::ObjectiveC as usize + 1;

/// An entry in another unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Foreign {
    /// Where its bytes are in memory, which tells sections and files apart.
    At(usize),
    Signature(u64),
}

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Number(u64),
    /// An offset in this unit.
    Local(u64),
    Foreign(Foreign),
    Name(Name<'a>),
    Expression(&'a [u8]),
    Other,
}

#[derive(Clone, Copy)]
enum Read {
    /// Each of these takes the step's `size` bytes.
    Number,
    Local,
    String,
    StringIndex,
    Constant(u64),
    Any(AttributeSpecification),
    Pass(AttributeSpecification),
}

#[derive(Clone, Copy)]
struct Step {
    skip: u32,
    size: u8,
    slot: Slot,
    read: Read,
}

#[derive(Clone, Copy)]
pub struct Plan {
    pub tag: DwTag,
    pub action: Action,
    pub has_children: bool,
    /// Of all its attributes, where their forms settle that.
    size: Option<u32>,
    steps: (u32, u32),
    /// The bytes after the last step.
    tail: u32,
    slots: u32,
}

pub struct Entry<'a> {
    values: [Value<'a>; SLOTS],
    slots: u32,
}

impl<'a> Entry<'a> {
    #[inline]
    pub fn get(&self, slot: Slot) -> Option<Value<'a>> {
        (self.slots >> slot as u32 & 1 != 0).then(|| self.values[slot as usize])
    }

    /// A negative one is in two's complement.
    #[inline]
    pub fn number(&self, slot: Slot) -> Option<u64> {
        if let Value::Number(number) = self.get(slot)? { Some(number) } else { None }
    }

    /// Zero if it is absent, or too large.
    #[inline]
    pub fn small(&self, slot: Slot) -> u32 {
        self.number(slot).and_then(|number| number.try_into().ok()).unwrap_or(0)
    }

    #[inline]
    pub fn flag(&self, slot: Slot) -> bool {
        self.number(slot).is_some_and(|number| number != 0)
    }

    #[inline]
    pub fn name(&self) -> Name<'a> {
        if let Some(Value::Name(name)) = self.get(Slot::Name) { name } else { Name::default() }
    }
}

/// Walks one unit's entries.
pub struct Cursor<'u, 'a> {
    unit: &'u Unit<'u, 'a>,
    wants_addresses: bool,
    bytes: &'a [u8],
    strings: &'a [u8],
    endian: RunTimeEndian,
    at: usize,
    /// By abbreviation code. Compilers number them from one, so the map is nearly always empty.
    plans: Vec<Option<Plan>>,
    far_plans: HashMap<u64, Plan>,
    steps: Vec<Step>,
    pub entry: Entry<'a>,
}

const NEAR_CODES: u64 = 1 << 14;

#[cold]
fn cut_short() -> Error {
    Error::Damaged("a DWARF entry runs past the end of its unit".into())
}

impl<'u, 'a> Cursor<'u, 'a> {
    pub fn new(unit: &'u Unit<'u, 'a>, wants_addresses: bool) -> Self {
        Self {
            unit,
            wants_addresses,
            bytes: unit.entries.slice(),
            strings: unit.strings(),
            endian: unit.entries.endian(),
            at: 0,
            plans: Vec::new(),
            far_plans: HashMap::default(),
            steps: Vec::new(),
            entry: Entry { values: [Value::Other; SLOTS], slots: 0 },
        }
    }

    /// From the unit's first entry.
    #[inline]
    pub fn position(&self) -> usize {
        self.at
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.at >= self.bytes.len()
    }

    fn rest(&self) -> Result<Slice<'a>, Error> {
        Ok(Slice::new(self.bytes.get(self.at..).ok_or_else(cut_short)?, self.endian))
    }

    /// The plan of the next entry, which must then be read or skipped; `None` at the end of a list of children.
    #[inline]
    pub fn next(&mut self) -> Result<Option<Plan>, Error> {
        let code = match self.bytes[self.at..] {
            [low @ ..0x80, ..] => {
                self.at += 1;
                u64::from(low)
            }
            _ => {
                let mut rest = self.rest()?;
                let code = rest.read_uleb128()?;
                self.at = self.bytes.len() - rest.len();
                code
            }
        };
        match self.plans.get(code as usize) {
            _ if code == 0 => Ok(None),
            Some(&Some(plan)) => Ok(Some(plan)),
            _ => self.new_plan(code).map(Some),
        }
    }

    #[inline]
    pub fn skip(&mut self, plan: Plan) -> Result<(), Error> {
        match plan.size {
            Some(size) => self.at += size as usize,
            None => self.read(plan)?,
        }
        Ok(())
    }

    #[inline]
    pub fn read(&mut self, plan: Plan) -> Result<(), Error> {
        for index in plan.steps.0..plan.steps.1 {
            let step = &self.steps[index as usize];
            self.at += step.skip as usize;
            let (slot, size) = (step.slot, usize::from(step.size));
            let value = match step.read {
                Read::Number => Value::Number(self.fixed(size)?),
                Read::Local => Value::Local(self.fixed(size)?),
                Read::String => {
                    let offset = self.fixed(size)?;
                    Value::Name(string_at(self.strings, offset as usize)?)
                }
                Read::StringIndex => {
                    let index = self.fixed(size)?;
                    Value::Name(self.unit.indexed_string(index as usize)?)
                }
                Read::Constant(number) => Value::Number(number),
                Read::Any(specification) => {
                    let value = self.with_gimli(|raw| raw.read_attribute_inline(specification))?.raw_value();
                    self.unit.value(value)?
                }
                Read::Pass(specification) => {
                    self.with_gimli(|raw| raw.skip_attributes(&[specification]))?;
                    continue;
                }
            };
            self.entry.values[slot as usize] = value;
        }
        self.at += plan.tail as usize;
        self.entry.slots = plan.slots;
        Ok(())
    }

    #[inline(always)]
    fn fixed(&mut self, size: usize) -> Result<u64, Error> {
        let at = self.at;
        self.at += size;
        // One wide load and a shift take no branch on the size.
        let unused = 64 - 8 * size as u32;
        match (self.bytes.get(at..).and_then(<[u8]>::first_chunk), self.endian) {
            (Some(&word), RunTimeEndian::Little) => Ok(u64::from_le_bytes(word) << unused >> unused),
            (Some(&word), RunTimeEndian::Big) => Ok(u64::from_be_bytes(word) >> unused),
            (None, _) => {
                Ok(Slice::new(self.bytes.get(at..).ok_or_else(cut_short)?, self.endian).read_uint(size)?)
            }
        }
    }

    #[inline]
    fn with_gimli<T>(
        &mut self,
        read: impl FnOnce(&mut EntriesRaw<Slice<'a>>) -> gimli::Result<T>,
    ) -> Result<T, Error> {
        let unit = self.unit;
        let mut raw =
            EntriesRaw::new(self.rest()?, unit.header.encoding(), &unit.abbreviations, UnitOffset(self.at));
        let result = read(&mut raw)?;
        self.at = raw.next_offset().0;
        Ok(result)
    }

    #[inline(never)]
    fn new_plan(&mut self, code: u64) -> Result<Plan, Error> {
        if let Some(&plan) = self.far_plans.get(&code) {
            return Ok(plan);
        }
        let unit = self.unit;
        let abbreviation = unit.abbreviations.get(code).ok_or(gimli::Error::InvalidAbbreviationCode(code))?;
        let (tag, attributes) = (abbreviation.tag(), abbreviation.attributes());
        let action = match action(tag) {
            // Without a name a variable can name no record.
            Action::Variable
                if !self.wants_addresses && !attributes.iter().any(|it| it.name() == DW_AT_name) =>
            {
                Action::Skip
            }
            action => action,
        };
        let (first, mut skip, mut slots, mut whole) = (self.steps.len() as u32, 0u32, 0, Some(0u32));
        for &specification in attributes {
            let size = specification.size(&unit.header).map(|size| size as u8);
            whole = whole.zip(size).and_then(|(whole, size)| whole.checked_add(size.into()));
            let slot = slot(action, specification.name(), self.wants_addresses);
            let read = match (slot, size) {
                (Some(_), _) => read_of(specification),
                (None, None) => Read::Pass(specification),
                (None, Some(size)) => {
                    skip = skip.saturating_add(size.into());
                    continue;
                }
            };
            slots |= slot.map_or(0, |slot| 1 << slot as u32);
            let skip = std::mem::take(&mut skip);
            self.steps.push(Step { skip, size: size.unwrap_or(0), slot: slot.unwrap_or(Slot::Name), read });
        }
        let plan = Plan {
            tag,
            action,
            has_children: abbreviation.has_children(),
            size: whole,
            steps: (first, self.steps.len() as u32),
            tail: skip,
            slots,
        };
        if code < NEAR_CODES {
            self.plans.resize(self.plans.len().max(code as usize + 1), None);
            self.plans[code as usize] = Some(plan);
        } else {
            self.far_plans.insert(code, plan);
        }
        Ok(plan)
    }
}

#[inline]
pub fn string_at(table: &[u8], offset: usize) -> Result<Name<'_>, Error> {
    Name::at(table, offset)
        .ok_or_else(|| Error::Damaged("a DWARF name lies outside its table of strings".into()))
}

#[allow(non_upper_case_globals)]
fn read_of(specification: AttributeSpecification) -> Read {
    match specification.form() {
        DW_FORM_data1 | DW_FORM_data2 | DW_FORM_data4 | DW_FORM_data8 | DW_FORM_flag => Read::Number,
        DW_FORM_ref1 | DW_FORM_ref2 | DW_FORM_ref4 | DW_FORM_ref8 => Read::Local,
        DW_FORM_strp => Read::String,
        DW_FORM_strx1 | DW_FORM_strx2 | DW_FORM_strx3 | DW_FORM_strx4 => Read::StringIndex,
        DW_FORM_flag_present => Read::Constant(1),
        _ => specification
            .implicit_const_value()
            .map_or(Read::Any(specification), |value| Read::Constant(value as u64)),
    }
}

#[allow(non_upper_case_globals)]
fn action(tag: DwTag) -> Action {
    match tag {
        DW_TAG_structure_type | DW_TAG_class_type | DW_TAG_union_type | DW_TAG_interface_type => {
            Action::Record
        }
        DW_TAG_member | DW_TAG_inheritance => Action::Member,
        DW_TAG_subrange_type => Action::Subrange,
        DW_TAG_formal_parameter | DW_TAG_unspecified_parameters => Action::Parameter,
        DW_TAG_template_type_parameter
        | DW_TAG_template_value_parameter
        | DW_TAG_GNU_template_parameter_pack => Action::TemplateParameter,
        DW_TAG_variant_part | DW_TAG_variant => Action::Variant,
        DW_TAG_namespace => Action::Namespace,
        DW_TAG_subprogram => Action::Subprogram,
        DW_TAG_variable => Action::Variable,
        DW_TAG_imported_unit => Action::Import,
        _ if super::scan::kind_of(tag).is_some() => Action::Type,
        _ => Action::Skip,
    }
}

#[allow(non_upper_case_globals)]
fn slot(action: Action, attribute: DwAt, wants_addresses: bool) -> Option<Slot> {
    use Action::*;
    let is_placed = action == Variable && wants_addresses;
    Some(match (attribute, action) {
        (_, Skip | Subprogram | TemplateParameter | Variant) => return None,
        (DW_AT_type, _) => Slot::Type,
        (DW_AT_artificial, Member | Parameter) => Slot::Artificial,
        (_, Parameter) => return None,
        (DW_AT_name, _) => Slot::Name,
        (DW_AT_import, Import) | (DW_AT_containing_type, Type) | (DW_AT_specification, Record) => {
            Slot::Origin
        }
        (DW_AT_specification | DW_AT_abstract_origin, _) if is_placed => Slot::Origin,
        (DW_AT_location, _) if is_placed => Slot::Location,
        (DW_AT_decl_file, _) if is_placed || action == Record => Slot::File,
        (DW_AT_decl_line, Record | Type | Variable) => Slot::Line,
        (DW_AT_data_member_location, _) => Slot::Location,
        (DW_AT_declaration | DW_AT_external, Record | Member) => Slot::Declaration,
        (DW_AT_byte_size, _) => Slot::ByteSize,
        (DW_AT_bit_size, _) => Slot::BitSize,
        (DW_AT_bit_offset, _) => Slot::BitOffset,
        (DW_AT_data_bit_offset, _) => Slot::DataBitOffset,
        (DW_AT_alignment, _) => Slot::Alignment,
        (DW_AT_encoding, _) => Slot::Encoding,
        (DW_AT_count, _) => Slot::Count,
        (DW_AT_lower_bound, _) => Slot::LowerBound,
        (DW_AT_upper_bound, _) => Slot::UpperBound,
        (DW_AT_byte_stride, _) => Slot::ByteStride,
        (DW_AT_bit_stride, _) => Slot::BitStride,
        (DW_AT_signature, _) => Slot::Signature,
        (DW_AT_virtuality, _) => Slot::Virtuality,
        (DW_AT_accessibility, Member) => Slot::Accessibility,
        (DW_AT_GNU_vector, _) => Slot::Vector,
        (DW_AT_APPLE_runtime_class, _) => Slot::ObjectiveC,
        _ => return None,
    })
}

impl<'a> Unit<'_, 'a> {
    /// An attribute of any form.
    #[inline]
    pub fn value(&self, raw: AttributeValue<Slice<'a>>) -> Result<Value<'a>, Error> {
        use gimli::Section;
        let within = |section: &Slice, offset: usize| match section.slice().get(offset) {
            Some(byte) => Ok(Value::Foreign(Foreign::At(std::ptr::from_ref(byte).addr()))),
            None => Err(Error::Damaged("a DWARF reference leads outside its section".into())),
        };
        let supplement = || {
            self.dwarf.sup().ok_or_else(|| {
                Error::Damaged("it refers to a supplementary file that it does not name".into())
            })
        };
        Ok(match raw {
            AttributeValue::String(text) => Value::Name(Name(text.slice())),
            AttributeValue::DebugStrRef(offset) => Value::Name(string_at(self.strings(), offset.0)?),
            AttributeValue::DebugStrOffsetsIndex(index) => Value::Name(self.indexed_string(index.0)?),
            AttributeValue::DebugLineStrRef(offset) => {
                Value::Name(Name(self.dwarf.line_string(offset)?.slice()))
            }
            AttributeValue::DebugStrRefSup(offset) => {
                Value::Name(string_at(supplement()?.debug_str.reader().slice(), offset.0)?)
            }
            AttributeValue::UnitRef(offset) => Value::Local(offset.0 as u64),
            AttributeValue::DebugInfoRef(offset) => match offset.to_unit_offset(&self.header) {
                Some(offset) => Value::Local(offset.0 as u64),
                None => within(self.dwarf.debug_info.reader(), offset.0)?,
            },
            AttributeValue::DebugInfoRefSup(offset) => within(supplement()?.debug_info.reader(), offset.0)?,
            AttributeValue::DebugTypesRef(signature) => Value::Foreign(Foreign::Signature(signature.0)),
            AttributeValue::Block(bytes) | AttributeValue::Exprloc(gimli::Expression(bytes)) => {
                Value::Expression(bytes.slice())
            }
            AttributeValue::Sdata(number) => Value::Number(number as u64),
            AttributeValue::Flag(flag) => Value::Number(flag.into()),
            AttributeValue::SecOffset(offset) => Value::Number(offset as u64),
            other => other.udata_value().map_or(Value::Other, Value::Number),
        })
    }
}
