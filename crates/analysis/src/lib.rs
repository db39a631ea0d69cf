//! What padmap works out from layouts. Nothing here reads an input or holds a layout rule.

pub mod access;
pub mod call;
pub mod check;
pub mod compare;
pub mod decode;
pub mod diff;
pub mod optimize;
pub mod parts;

/// The greatest power of two that divides `number`, which is the most that such an offset aligns to.
fn lowest_bit(number: u64) -> u64 {
    1 << (number | 1 << 63).trailing_zeros()
}
