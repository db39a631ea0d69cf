//! An attribute's value, whatever its form.

use gimli::AttributeValue;

use super::Slice;
use super::unit::Unit;
use crate::Error;
use crate::graph::Name;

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

#[inline]
pub fn string_at(table: &[u8], offset: usize) -> Result<Name<'_>, Error> {
    Name::at(table, offset).ok_or_else(stray_name)
}

#[cold]
pub fn stray_name() -> Error {
    Error::Damaged("a DWARF name lies outside its table of strings".into())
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
