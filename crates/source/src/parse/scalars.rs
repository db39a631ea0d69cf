//! What a scalar's bits mean, in the model's terms.

use std::sync::Arc;

use foldhash::HashMap;
use padmap_abi::Scalar;
use padmap_model::{Detail, Encoding, Enumeration, Lane};

use super::types::{EnumId, Qualifiers, RecordId, Shape, Type};
use super::{Parsed, Parser};
use crate::symbol::Symbol;
use crate::token::Kind;

/// What no layout depends on, but values do.
#[derive(Default)]
pub struct Meanings {
    pub enumerators: Vec<(EnumId, Symbol, i128)>,
    /// The records under a `scalar_storage_order` that is not the target's.
    pub reversed: foldhash::HashSet<RecordId>,
}

/// The enums that have been described so far.
pub type Enumerations = HashMap<EnumId, Arc<Enumeration>>;

impl Parser<'_> {
    /// For a type that is no array. A record has no encoding.
    pub(super) fn describe(&self, ty: Type, known: &mut Enumerations) -> (Option<Encoding>, Detail) {
        let (encoding, detail) = match ty.shape {
            Shape::Record(_) => return (None, Detail::None),
            Shape::Scalar(Scalar::Bool) => (Encoding::Bool, Detail::None),
            Shape::Scalar(scalar) => match self.lane(scalar) {
                Lane::Float(format) => (Encoding::Float, Detail::Float(format)),
                lane => (
                    Encoding::integer(lane == Lane::Signed),
                    if self.is_character(ty, scalar) { Detail::Character } else { Detail::None },
                ),
            },
            Shape::BitInt { bits, signed } => (Encoding::integer(signed), Detail::BitInt(bits)),
            Shape::Complex(part) => (Encoding::Other, Detail::Complex(self.lane(part))),
            Shape::Vector { element, size } => {
                (Encoding::Other, Detail::Vector(self.lane(element), size / self.target.scalar_size(element)))
            }
            Shape::Pointer { .. } | Shape::Reference { .. } => (Encoding::Pointer, Detail::None),
            Shape::Enum(id) if self.is_padded(id) => (Encoding::Enum, Detail::None),
            Shape::Enum(id) => {
                let enumeration = known.entry(id).or_insert_with(|| Arc::new(self.enumeration(id)));
                (Encoding::Enum, Detail::Enum(enumeration.clone()))
            }
            _ => (Encoding::Other, Detail::None),
        };
        (Some(encoding), detail)
    }

    fn lane(&self, scalar: Scalar) -> Lane {
        let integer = || if self.target.is_signed(scalar) { Lane::Signed } else { Lane::Unsigned };
        self.target.float_format(scalar).map_or_else(integer, Lane::Float)
    }

    fn is_character(&self, ty: Type, scalar: Scalar) -> bool {
        scalar == Scalar::Char
            || ty.qualifiers.has(Qualifiers::WIDE.with(Qualifiers::UNICODE))
            || ty.name != Symbol::EMPTY && Detail::names_character(self.source.symbols.bytes(ty.name))
    }

    /// GCC 5 pads an aligned enum, whose size then is not its integer's.
    fn is_padded(&self, id: EnumId) -> bool {
        let size = |ty: Type| self.types.layout(ty, self.target).ok().map(|layout| layout.size);
        let ty = Shape::Enum(id).into();
        self.types[id].aligned.is_some() && size(ty) != size(self.types.underlying(ty).into())
    }

    /// The enumerators have been sorted by their enums.
    fn enumeration(&self, id: EnumId) -> Enumeration {
        let (own, all) = (&self.types[id], &self.meanings.enumerators);
        let first = all.partition_point(|(other, ..)| other.0 < id.0);
        let enumerators = all[first..].iter().take_while(|(other, ..)| *other == id);
        Enumeration {
            name: self.optional_text(own.full_name).or_else(|| self.optional_text(own.tag)),
            is_signed: matches!(own.integer, Some(Ok(integer)) if self.target.is_signed(integer)),
            enumerators: enumerators
                .map(|&(_, name, value)| (self.source.symbols.owned_text(name), value))
                .collect(),
        }
    }

    /// Reads the next input as a type name, or as a tag alone. `None` if it does not start as either.
    pub(super) fn next_type_name(&mut self) -> Option<Parsed<Type>> {
        if let Some(cause) = self.source.stopped() {
            return Some(Err(cause));
        }
        self.begin_next_input();
        let mark = self.source.doubt_mark(self.doubts_before_token);
        let is_lone_word = self.token.kind == Kind::Word
            && self.peek(1).kind == Kind::End
            && self.typedef(self.token).is_none();
        if is_lone_word {
            return self.tags.get(self.token.symbol).map(|&shape| Ok(shape.into()));
        }
        Some(self.type_name().and_then(|ty| match self.token.kind {
            Kind::End => self.source.doubt_since(mark).map_or(Ok(ty), Err),
            _ => Err(self.unexpected("the end of the type")),
        }))
    }
}
