//! Integer arithmetic at a target's widths, shared by `#if` and constant expressions.

use crate::token::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Width {
    /// From 1 to 128.
    pub bits: u32,
    pub signed: bool,
}

/// How tightly a binary operator binds; `None` for any other token.
pub fn precedence(operator: Kind) -> Option<u8> {
    Some(match operator {
        Kind::OrOr => 1,
        Kind::AndAnd => 2,
        Kind::Pipe => 3,
        Kind::Caret => 4,
        Kind::Amp => 5,
        Kind::Equal | Kind::NotEqual => 6,
        Kind::Less | Kind::Greater | Kind::LessEqual | Kind::GreaterEqual => 7,
        Kind::ShiftLeft | Kind::ShiftRight => 8,
        Kind::Plus | Kind::Minus => 9,
        Kind::Star | Kind::Slash | Kind::Percent => 10,
        _ => return None,
    })
}

/// Whether `operator` holds between two operands that stand in this order; `None` if it is no comparison.
pub fn compare(operator: Kind, order: Option<std::cmp::Ordering>) -> Option<bool> {
    Some(match operator {
        Kind::Equal => order.is_some_and(|order| order.is_eq()),
        Kind::NotEqual => order.is_none_or(|order| order.is_ne()),
        Kind::Less => order.is_some_and(|order| order.is_lt()),
        Kind::Greater => order.is_some_and(|order| order.is_gt()),
        Kind::LessEqual => order.is_some_and(|order| order.is_le()),
        Kind::GreaterEqual => order.is_some_and(|order| order.is_ge()),
        _ => return None,
    })
}

pub fn is_comparison(operator: Kind) -> bool {
    compare(operator, None).is_some()
}

pub fn is_shift(operator: Kind) -> bool {
    matches!(operator, Kind::ShiftLeft | Kind::ShiftRight)
}

impl Width {
    /// `value` reduced to this width. An unsigned 128-bit value keeps its bits, and so may look negative.
    pub fn wrap(self, value: i128) -> i128 {
        let unused = 128 - self.bits;
        if self.signed { value << unused >> unused } else { ((value as u128) << unused >> unused) as i128 }
    }

    pub fn holds(self, value: i128) -> bool {
        self.wrap(value) == value && (self.signed || value >= 0)
    }

    /// Any binary operator but `&&` and `||`, on operands of this width. The error says what is undefined.
    pub fn apply(self, operator: Kind, left: i128, right: i128) -> Result<i128, &'static str> {
        let (unsigned_left, unsigned_right) = (left as u128, right as u128);
        let order = if self.signed { left.cmp(&right) } else { unsigned_left.cmp(&unsigned_right) };
        if let Some(holds) = compare(operator, Some(order)) {
            return Ok(holds.into());
        }
        Ok(self.wrap(match operator {
            Kind::Slash | Kind::Percent if right == 0 => return Err("division by zero"),
            _ if is_shift(operator) && unsigned_right >= self.bits.into() => {
                return Err("the shift count is negative, or not less than the width of the type");
            }
            Kind::Plus => left.wrapping_add(right),
            Kind::Minus => left.wrapping_sub(right),
            Kind::Star => left.wrapping_mul(right),
            Kind::Slash if self.signed => left.wrapping_div(right),
            Kind::Slash => (unsigned_left / unsigned_right) as i128,
            Kind::Percent if self.signed => left.wrapping_rem(right),
            Kind::Percent => (unsigned_left % unsigned_right) as i128,
            Kind::ShiftLeft => left << right,
            Kind::ShiftRight if self.signed => left >> right,
            Kind::ShiftRight => (unsigned_left >> right) as i128,
            Kind::Amp => left & right,
            Kind::Pipe => left | right,
            _ => left ^ right,
        }))
    }
}
