//! The value of an expression, as far as it is known, and C's conversions.

use padmap_abi::Scalar;

use super::types::{PointeeId, RecordId, Shape, Type};
use super::{Parsed, Parser};
use crate::integer::Width;
use crate::problems::Cause;
use crate::symbol::Symbol;
use crate::token::Position;

/// Something whose address is a constant, though no number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    Variable(Symbol),
    /// An index into `Parser::strings`.
    String(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Known {
    /// Also a pointer that is a plain number.
    Integer(i128),
    Float(f64),
    Address(Object, i64),
    /// It is no constant, for this reason.
    Varies(Position, &'static str),
    /// The input does not settle it.
    Unknown(Cause),
}

impl Known {
    pub fn varies(at: Position) -> Self {
        Self::Varies(at, "this is not a constant")
    }

    /// What an operation on these two gives when they are not both numbers.
    pub fn either(self, other: Self, at: Position) -> Self {
        match (self, other) {
            (unknown @ Self::Unknown(_), _) | (_, unknown @ Self::Unknown(_)) => unknown,
            (varying @ Self::Varies(..), _) | (_, varying @ Self::Varies(..)) => varying,
            _ => Self::varies(at),
        }
    }

    pub fn truth(self) -> Option<bool> {
        match self {
            Self::Integer(value) => Some(value != 0),
            Self::Float(value) => Some(value != 0.0),
            Self::Address(..) => Some(true),
            _ => None,
        }
    }

    /// An address, moved on by `bytes`.
    pub fn offset_by(self, bytes: i128) -> Self {
        match self {
            Self::Integer(address) => Self::Integer(address.wrapping_add(bytes)),
            Self::Address(object, offset) => Self::Address(object, offset.wrapping_add(bytes as i64)),
            other => other,
        }
    }
}

/// What is special about an expression that designates an object.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub bit_width: Option<u32>,
    /// The alignment of the variable or member, where that is not simply its type's.
    pub align: Option<u32>,
    /// For a constant variable, the index of its value.
    pub constant: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub ty: Type,
    /// For an lvalue, its address.
    pub known: Known,
    pub place: Option<Place>,
    pub mark: Mark,
}

/// Where a value comes from, for a survey. A member is a record, and an index into all fields.
#[derive(Clone, Copy, Debug)]
pub enum Mark {
    None,
    Member(RecordId, u32),
    AddressOf(RecordId, u32),
    /// It pointed to this until it was cast to `void *`.
    Erased(PointeeId),
    /// Of a call to this function; with no name, through a pointer.
    Result(Symbol),
    Variable(Symbol),
    /// Of any other cast.
    Number,
}

impl Value {
    pub fn new(ty: impl Into<Type>, known: Known) -> Self {
        Self { ty: ty.into(), known, place: None, mark: Mark::None }
    }

    pub fn lvalue(ty: Type, address: Known) -> Self {
        Self { ty, known: address, place: Some(Place::default()), mark: Mark::None }
    }

    pub fn truth(holds: bool) -> Self {
        Self::new(Scalar::Int, Known::Integer(holds.into()))
    }

    pub fn unknown(cause: Cause) -> Self {
        Self::new(Shape::Unknown(cause), Known::Unknown(cause))
    }
}

impl Parser<'_> {
    /// An array as a pointer to its element, and a function as a pointer to itself.
    pub(super) fn decayed(&mut self, ty: Type) -> Type {
        match (ty.shape, self.types.pointee(ty)) {
            (Shape::Array(_), Some(element)) => self.types.pointer_to(element),
            (Shape::Function(_), _) => self.types.pointer_to(ty),
            _ => ty,
        }
    }

    #[inline]
    pub(super) fn rvalue(&mut self, value: Value) -> Value {
        let Some(place) = value.place else { return value };
        let known = match (value.ty.shape, value.known) {
            (Shape::Array(_) | Shape::Function(_), address) => {
                return Value::new(self.decayed(value.ty), address);
            }
            (Shape::Unknown(cause), _) | (_, Known::Unknown(cause)) => Known::Unknown(cause),
            (Shape::Reference { to, .. }, _) => {
                return self.rvalue(Value::lvalue(self.types[to], Known::varies(self.previous.at)));
            }
            (_, Known::Address(Object::String(string), offset)) => {
                self.string_element(string, offset, value.ty)
            }
            _ => {
                place.constant.map_or(Known::varies(self.previous.at), |index| self.constants[index as usize])
            }
        };
        Value::new(value.ty.unqualified(), known)
    }

    fn string_element(&self, string: u32, offset: i64, ty: Type) -> Known {
        let units = &self.strings[string as usize];
        let unit = self.types.width(ty, self.target).filter(|width| width.bits >= 8).and_then(|width| {
            let index = usize::try_from(offset).ok()? / (width.bits as usize / 8);
            Some(width.wrap((*units.get(index)?).into()))
        });
        unit.map_or(Known::varies(self.previous.at), Known::Integer)
    }

    /// The width in which a value of this type is held: an integer's or a pointer's.
    pub(super) fn held_width(&self, ty: Type) -> Option<Width> {
        match ty.shape {
            Shape::Pointer { .. } => Some(Width { bits: 8 * self.target.abi.pointer_size, signed: false }),
            _ => self.types.width(ty, self.target).filter(|width| width.bits <= 128),
        }
    }

    /// `value`, which is no lvalue, converted to `ty`.
    pub(super) fn converted(&mut self, value: Value, ty: Type, at: Position) -> Value {
        let shape = self.types.underlying(ty);
        let known = match (shape, value.known, self.held_width(ty)) {
            (Shape::Unknown(cause), ..) => Known::Unknown(cause),
            (_, known @ (Known::Unknown(_) | Known::Varies(..)), _) => known,
            (Shape::Scalar(Scalar::Bool), known, _) => Known::Integer((known.truth() == Some(true)).into()),
            (_, Known::Integer(number), Some(width)) => {
                Known::Integer(width.wrap(self.pointer_extended(value.ty, number)))
            }
            (_, Known::Float(number), Some(width)) if width.holds(number as i128) && number.is_finite() => {
                Known::Integer(number as i128)
            }
            (_, address @ Known::Address(..), Some(width))
                if width.bits >= 8 * self.target.abi.pointer_size =>
            {
                address
            }
            (Shape::Scalar(scalar), Known::Integer(number), None) => {
                let unsigned = self.held_width(value.ty).is_some_and(|width| !width.signed);
                self.float_of(scalar, if unsigned { number as u128 as f64 } else { number as f64 }, at)
            }
            (Shape::Scalar(scalar), Known::Float(number), None) => self.float_of(scalar, number, at),
            (Shape::BitInt { .. }, _, None) => {
                Known::Unknown(self.latent(at, "padmap computes with at most 128 bits"))
            }
            _ => Known::varies(at),
        };
        Value::new(ty, known)
    }

    /// GCC widens a pointer by its sign; the others with zeros.
    fn pointer_extended(&self, from: Type, number: i128) -> i128 {
        match from.shape {
            Shape::Pointer { .. } if self.target.is_gcc() => {
                Width { bits: 8 * self.target.abi.pointer_size, signed: true }.wrap(number)
            }
            _ => number,
        }
    }

    /// `number` rounded to a floating type.
    pub(super) fn float_of(&mut self, scalar: Scalar, number: f64, at: Position) -> Known {
        match self.target.scalar_size(scalar) {
            4 if scalar < Scalar::Decimal32 => Known::Float((number as f32).into()),
            8 if scalar < Scalar::Decimal32 => Known::Float(number),
            _ => Known::Unknown(self.latent(at, format!("padmap does not compute with '{}'", scalar.name()))),
        }
    }

    /// The integer promotions.
    pub(super) fn promoted(&mut self, operand: Value) -> Value {
        let int_bits = 8 * self.target.abi.int_size;
        let bit_width = operand.place.and_then(|place| place.bit_width);
        let value = self.rvalue(operand);
        self.realigned_operands += u32::from(value.ty.realigned.bytes().is_some());
        let ty = match self.types.underlying(value.ty) {
            Shape::Scalar(scalar) if scalar.is_integer() => {
                let bits = bit_width.unwrap_or(8 * self.target.scalar_size(scalar));
                match scalar {
                    _ if bits < int_bits => Scalar::Int,
                    _ if bits > int_bits || scalar >= Scalar::Int && bit_width.is_none() => scalar,
                    _ if self.target.is_signed(scalar) => Scalar::Int,
                    _ => Scalar::UnsignedInt,
                }
                .into()
            }
            Shape::Unknown(cause) => return Value::unknown(cause),
            _ => value.ty,
        };
        Value::new(ty, value.known)
    }

    /// Why an expression's alignment is unknown, if it computed with a typedef that has one of its own.
    /// `before` is `realigned_operands` from its start. Whether the result keeps it varies with the operator.
    pub(super) fn alignment_doubt(&mut self, before: u32, at: Position) -> Option<Cause> {
        (self.realigned_operands != before)
            .then(|| self.latent(at, "padmap does not follow a typedef's alignment through arithmetic"))
    }

    /// The type that the usual arithmetic conversions give two promoted operands.
    pub(super) fn common_type(&self, left: Type, right: Type) -> Option<Type> {
        let target = self.target;
        Some(match (left.shape, right.shape) {
            (Shape::Unknown(_) | Shape::Vector { .. }, _) => left,
            (_, Shape::Unknown(_) | Shape::Vector { .. }) => right,
            (Shape::Complex(a), Shape::Complex(b) | Shape::Scalar(b))
            | (Shape::Scalar(a), Shape::Complex(b)) => Shape::Complex(a.max(b)).into(),
            (Shape::Scalar(a), Shape::Scalar(b)) => {
                let (low, high) = (a.min(b), a.max(b));
                let loses_values =
                    !target.is_signed(low) && target.scalar_size(low) == target.scalar_size(high);
                if loses_values { high.to_unsigned() } else { high }.into()
            }
            (Shape::BitInt { .. }, Shape::Scalar(float)) | (Shape::Scalar(float), Shape::BitInt { .. })
                if !float.is_integer() =>
            {
                float.into()
            }
            _ => {
                let (a, b) = (self.types.width(left, target)?, self.types.width(right, target)?);
                let rank = |width: Width, ty: Type| {
                    (width.bits, matches!(ty.shape, Shape::Scalar(_)), !width.signed)
                };
                let (high, high_width, low_width) =
                    if rank(a, left) >= rank(b, right) { (left, a, b) } else { (right, b, a) };
                match high.shape {
                    Shape::Scalar(scalar) if !low_width.signed && low_width.bits == high_width.bits => {
                        scalar.to_unsigned().into()
                    }
                    shape => shape.into(),
                }
            }
        })
    }

    /// The value as an integer constant.
    pub(super) fn integer(&mut self, value: Value, at: Position) -> Parsed<i128> {
        let value = self.rvalue(value);
        match (value.known, self.types.width(value.ty, self.target)) {
            (Known::Unknown(cause), _) => Err(cause),
            (Known::Varies(at, why), _) => Err(self.latent(at, why)),
            (Known::Integer(number), Some(width)) => {
                Ok(if number < 0 && !width.signed { i128::MAX } else { number })
            }
            (Known::Address(..), _) => {
                Err(self.latent(at, "this is an address, which only the linker knows"))
            }
            _ => Err(self.latent(at, format!("an integer is needed here, not '{}'", self.spell(value.ty)))),
        }
    }

    pub(super) fn decimal(&mut self, value: Value, at: Position) -> Parsed<String> {
        let value = self.rvalue(value);
        match (value.known, value.ty.shape) {
            (Known::Float(number), Shape::Scalar(scalar)) if self.target.scalar_size(scalar) == 4 => {
                Ok((number as f32).to_string())
            }
            (Known::Float(number), _) => Ok(number.to_string()),
            (Known::Integer(number), _) if self.held_width(value.ty).is_some_and(|width| !width.signed) => {
                Ok((number as u128).to_string())
            }
            _ => self.integer(value, at).map(|number| number.to_string()),
        }
    }
}
