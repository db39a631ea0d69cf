//! The location expressions of members and variables.

use gimli::{EvaluationResult, Expression, Operation, Reader};

use super::Slice;
use super::unit::Unit;
use crate::graph::Storage;

impl<'a> Unit<'_, 'a> {
    fn expression(&self, bytes: &'a [u8]) -> Expression<Slice<'a>> {
        Expression(Slice::new(bytes, self.entries.endian()))
    }

    /// In bytes; `None` where it depends on what the object holds.
    pub fn member_offset(&self, bytes: &'a [u8]) -> Option<u64> {
        let (expression, encoding) = (self.expression(bytes), self.header.encoding());
        // Before DWARF 4 nearly every member has this one operation, which needs no evaluator.
        let mut rest = expression.0;
        if let Ok(Operation::PlusConstant { value }) = Operation::parse(&mut rest, encoding)
            && rest.is_empty()
        {
            return Some(value);
        }
        let mut evaluation = expression.evaluation(encoding);
        evaluation.set_initial_value(0);
        evaluation.set_max_iterations(100);
        match (evaluation.evaluate().ok()? == EvaluationResult::Complete).then(|| evaluation.as_result())? {
            [gimli::Piece { location: gimli::Location::Address { address }, .. }] => Some(*address),
            _ => None,
        }
    }

    pub fn storage(&self, bytes: &'a [u8]) -> Storage {
        let (mut rest, mut storage) = (self.expression(bytes).0, Storage::None);
        while !rest.is_empty() {
            storage = match (Operation::parse(&mut rest, self.header.encoding()), storage) {
                (Ok(Operation::Address { address }), Storage::None) => Storage::At(address),
                (Ok(Operation::AddressIndex { index }), Storage::None) => {
                    self.linked().address(index).map_or(Storage::None, Storage::At)
                }
                // Clang may merge small variables into one.
                (Ok(Operation::PlusConstant { value }), Storage::At(base)) => {
                    Storage::At(base.wrapping_add(value))
                }
                (Ok(Operation::UnsignedConstant { .. } | Operation::ConstantIndex { .. }), Storage::None) => {
                    storage
                }
                (Ok(Operation::TLS), _) => Storage::Symbol,
                _ => return Storage::None,
            };
        }
        storage
    }
}
