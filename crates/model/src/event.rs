//! The decisions that a placement function reports as it works.

use serde::Serialize;

use crate::{Location, Text};

/// One decision, about a member or (with no `member`) about the record as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    /// An index into the record's fields.
    pub member: Option<u32>,
    pub step: Step,
}

/// Why a record lies as it does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Explanation {
    /// In order. Offsets count from the start of this record.
    pub reasons: Vec<Reason>,
    /// The pack in force, in bytes, whether or not it changed anything.
    pub pack: Option<(u32, Source)>,
}

impl Explanation {
    /// The reasons for one field, or with `None` for the record as a whole.
    pub fn of(&self, member: Option<usize>) -> &[Reason] {
        let rank = |member: Option<usize>| member.unwrap_or(usize::MAX);
        let rank_of = |reason: &Reason| rank(reason.event.member.map(|index| index as usize));
        let start = self.reasons.partition_point(|reason| rank_of(reason) < rank(member));
        &self.reasons[start..self.reasons.partition_point(|reason| rank_of(reason) <= rank(member))]
    }
}

/// An event, with what in the input or on the command line led to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub event: Event,
    pub source: Option<Source>,
}

/// A pragma, an attribute, a typedef or a flag, as it was written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Source {
    pub text: Text,
    /// `None` for a flag, or a compiler's default.
    pub location: Option<Location>,
}

/// Alignments and unit sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "step", rename_all = "kebab-case")]
pub enum Step {
    /// The alignment of the member's type, or the strictest among the record's members.
    Own {
        align: u32,
    },
    /// A rule capped or raised the alignment.
    Adjust {
        from: u32,
        to: u32,
        rule: Rule,
    },
    /// The next free bit moved on. It may have moved by nothing: the rounding is still shown.
    Advance {
        from_bit: u64,
        to_bit: u64,
        #[serde(flatten)]
        gap: Gap,
    },
    /// A bit-field lies in the storage unit that starts at `unit_bit`.
    Unit {
        unit_bit: u64,
        unit_size: u64,
        joined: bool,
    },
    /// A bit-field takes the next free bit, with no regard for units.
    Loose {
        rule: Rule,
    },
    /// This bit-field gives its record no alignment.
    Uncounted,
    Place {
        bit_offset: u64,
        bit_size: u64,
    },
    Note {
        #[serde(flatten)]
        note: Note,
    },
}

impl Step {
    pub fn moved_by(self, bits: u64) -> Self {
        match self {
            Self::Advance { from_bit, to_bit, gap } => {
                Self::Advance { from_bit: from_bit + bits, to_bit: to_bit + bits, gap }
            }
            Self::Unit { unit_bit, unit_size, joined } => {
                Self::Unit { unit_bit: unit_bit + bits, unit_size, joined }
            }
            Self::Place { bit_offset, bit_size } => Self::Place { bit_offset: bit_offset + bits, bit_size },
            other => other,
        }
    }
}

/// A rule of C++ that bears on a base, a hidden pointer or a member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "note", rename_all = "kebab-case")]
pub enum Note {
    Vptr,
    Vbptr,
    Vtordisp,
    /// It comes first, so that the class can share its pointer to virtual functions.
    Primary,
    /// It comes after the members.
    Virtual,
    /// A virtual base that lies inside another base, whose primary base it is.
    Claimed,
    Empty,
    /// An empty object that cannot lie at the start, where another of its type does.
    Displaced,
    /// `[[no_unique_address]]`.
    Overlaps,
    /// It is no POD, so it takes only `taken` of its `size` bytes.
    TailFree {
        size: u64,
        taken: u64,
    },
    /// It is a POD, so its tail padding stays its own.
    TailKept,
}

/// What changed an alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// The target's ABI.
    Abi,
    /// `aligned`, `_Alignas` or `__declspec(align)` on this declaration.
    Aligned,
    /// Microsoft rules: an explicit alignment inside the member's type outranks any pack.
    AlignedType,
    /// The typedef that names the record is aligned, or `_Atomic`.
    Typedef,
    /// The `packed` attribute.
    Packed,
    /// `#pragma pack`, or the flag that sets its default.
    Pack,
    /// `ms_struct`, or a target on which it is the default.
    MsStruct,
}

/// Why the next free bit moved on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "because", rename_all = "kebab-case")]
pub enum Gap {
    /// To the next multiple of the member's effective alignment.
    Alignment { align: u32 },
    /// A bit-field would have crossed the edge of a unit of its declared type.
    Straddle { align: u32 },
    /// A zero-width bit-field.
    ZeroWidth { align: u32 },
    /// Microsoft rules: the open unit has too few bits left.
    UnitFull,
    /// Microsoft rules: the next bit-field's type has another size than the open unit.
    UnitSizeDiffers,
    /// Microsoft rules: no bit-field follows, and the open unit keeps its whole size.
    UnitEnds,
    /// The size becomes a multiple of the record's alignment.
    Tail { align: u32 },
    /// A record is never empty in C++, or under Microsoft's rules.
    NeverEmpty,
    /// Two objects of one class may not share an address.
    SameType,
    /// Microsoft rules: one base ends with an empty object, and the next starts with one.
    BetweenEmpty,
    /// Microsoft rules: a hidden pointer moves what follows by a multiple of the class's alignment.
    Injected { align: u32 },
    /// Something that overlaps others reaches beyond them.
    Overhang,
}
