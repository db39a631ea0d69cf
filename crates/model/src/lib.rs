//! What every reader produces and every report takes: records, their fields, and problems.

mod diagnostic;
mod event;
mod record;
mod suggest;

pub use diagnostic::{Diagnostic, Excerpt, Location, Severity};
pub use event::{Event, Explanation, Gap, Reason, Rule, Source, Step};
pub use record::{Endian, Field, Layouts, Member, Naming, Record, RecordId, RecordKind, Unresolved, gaps};
pub use suggest::{is_typo_of, near_names};

/// A name or a type's spelling. Most are short enough to need no allocation.
pub type Text = compact_str::CompactString;
