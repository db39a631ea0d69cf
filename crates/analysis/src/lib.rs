//! What padmap works out from layouts. Nothing here reads an input or holds a layout rule.

pub mod access;
pub mod call;
pub mod check;
pub mod compare;
pub mod decode;
pub mod diff;
pub mod optimize;
pub mod parts;
