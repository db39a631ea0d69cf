//! What every reader produces and every report takes: records, their fields, and problems.

mod diagnostic;
mod event;
mod files;
mod image;
mod merge;
mod progress;
mod record;
mod scalar;
mod suggest;

pub use diagnostic::{Diagnostic, Excerpt, Location, Severity};
pub use event::{Event, Explanation, Gap, Note, Reason, Rule, Source, Step};
pub use files::{Bytes, Files, MAX_FILE_SIZE};
pub use image::{
    Address, Global, Image, ImageFormat, Mapping, Part, Place, Section, SectionGlobals, VariableAt,
};
pub use merge::Merger;
pub use progress::Progress;
pub use record::{
    Endian, Field, Known, Layouts, Member, Naming, Record, RecordId, RecordKind, Role, Rules, StrayPack,
    Unresolved, gaps,
};
pub use scalar::{Detail, Encoding, Enumeration, FloatFormat, Lane};
pub use suggest::{is_typo_of, near_names};

/// A name or a type's spelling. Most are short enough to need no allocation.
pub type Text = compact_str::CompactString;

/// `text` with its control characters spelled out.
pub fn printable(text: &str) -> std::borrow::Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().collect() } else { String::from(c) })
        .collect::<String>()
        .into()
}

/// `name` without the namespaces, classes or Go package before it.
pub fn unqualified(name: &str) -> &str {
    let (mut start, mut depth) = (0, 0);
    for (index, byte) in name.bytes().enumerate() {
        match byte {
            b'<' | b'(' | b'[' => depth += 1,
            b'>' | b')' | b']' => depth -= 1,
            b':' | b'.' if depth == 0 => start = index + 1,
            _ => {}
        }
    }
    &name[start..]
}

/// `5`, or `5:3` for bit 3 of byte 5.
pub fn position(bit: u64) -> String {
    if bit.is_multiple_of(8) { (bit / 8).to_string() } else { format!("{}:{}", bit / 8, bit % 8) }
}
