//! What padmap works out from layouts. Nothing here reads an input or holds a layout rule.

pub mod compare;
pub mod parts;
