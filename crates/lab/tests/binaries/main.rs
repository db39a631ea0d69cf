//! padmap against binaries that the installed tools build. A missing tool fails; nothing is skipped.

mod formats;
mod images;
mod languages;
mod mangled;
mod refusals;

use padmap::{Layouts, Member};

/// `size: member@offset+size ...` in bytes, with `?` for what is not known.
fn line(layouts: &Layouts, name: &str) -> String {
    let Some(record) = layouts.record(name) else { return format!("no {name}") };
    let bytes = |bits: Option<u64>| bits.map_or("?".to_owned(), |bits| (bits as f64 / 8.0).to_string());
    let member = |member: Member| {
        let name = member.field.name.as_deref().unwrap_or_default();
        format!(" {name}@{}+{}", bytes(member.known_offset()), bytes(member.field.known_size()))
    };
    format!("{}:{}", record.size, layouts.members(record).map(member).collect::<String>())
}
