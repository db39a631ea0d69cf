//! The model as text and as JSON. Nothing here computes a layout.

mod diagnostics;
mod json;
mod paint;
mod targets;
mod text;

pub use diagnostics::write_diagnostics;
pub use json::write_json;
pub use targets::{write_targets_json, write_targets_text};
pub use text::{TextOptions, write_text};
