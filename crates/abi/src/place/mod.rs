//! Placing the members of a record: one function for each family of rules.
//!
//! Both move a [`Cursor`], which reports every move as an event, so an explanation cannot disagree with
//! the layout that it explains.

mod clang_bitfield;
mod class;
mod cursor;
mod empties;
mod gcc_bitfield;
mod itanium;
mod microsoft;
mod microsoft_class;
mod recipe;
mod system_v;
mod traits;

pub use class::{Access, Base, Class, ClassSpec, CppMember, Declared, Piece, SpecialMembers, place_class};
use cursor::Cursor;
pub use cursor::State;
use padmap_model::{Event, RecordKind};
pub use recipe::{Likeness, Recipe, Scratch, Trial};
pub use traits::Traits;

use crate::{Extras, Target, TypeLayout};

/// A record's own choice of bit-field rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BitFieldRules {
    MsStruct,
    GccStruct,
}

/// What a record's definition says of the record as a whole. Alignments are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RecordSpec {
    pub kind: RecordKind,
    pub packed: bool,
    /// The `#pragma pack` in force.
    pub pack: Option<u32>,
    pub aligned: Option<u32>,
    pub bit_field_rules: Option<BitFieldRules>,
}

impl RecordSpec {
    fn is_union(&self) -> bool {
        self.kind == RecordKind::Union
    }

    /// Clang 19 has no `gcc_struct`, and GCC knows either attribute on a few CPUs only.
    fn is_ms_struct(&self, target: &Target) -> bool {
        match self.bit_field_rules.filter(|_| target.abi.extras.has(Extras::MS_STRUCT)) {
            Some(BitFieldRules::MsStruct) => true,
            Some(BitFieldRules::GccStruct) if target.is_gcc() => false,
            _ => target.abi.ms_bitfields,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// For a flexible array, that of an array of no elements.
    pub layout: TypeLayout,
    /// A bit-field's width, which is no more than its type's.
    pub width: Option<u32>,
    /// An alignment on the member itself.
    pub aligned: Option<u32>,
    pub packed: bool,
    pub named: bool,
    pub flexible: bool,
}

impl Member {
    /// The alignment that its type and its attributes ask for, and whether an attribute does.
    pub fn wanted_align(&self) -> (u32, bool) {
        (self.layout.align.max(self.aligned.unwrap_or(1)), self.aligned.is_some() || self.layout.explicit)
    }

    pub fn bit_size(&self) -> u64 {
        self.width.map_or(self.layout.size * 8, u64::from)
    }
}

/// Where one member went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    pub bit_offset: u64,
    /// Its effective alignment, in bytes.
    pub align: u32,
}

/// The record is larger than the target's greatest object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge;

/// Lays out a record. Pushes one placement for each member and, if asked, the events that led to them.
pub fn place(
    target: &Target,
    spec: &RecordSpec,
    members: &[Member],
    placements: &mut Vec<Placement>,
    events: Option<&mut Vec<Event>>,
) -> Result<TypeLayout, TooLarge> {
    place_with(
        target,
        spec,
        members,
        &mut Cursor::new(spec.is_union(), target.max_object_size(), placements, events),
    )
}

fn place_with(
    target: &Target,
    spec: &RecordSpec,
    members: &[Member],
    cursor: &mut Cursor,
) -> Result<TypeLayout, TooLarge> {
    match target.abi.microsoft {
        true => microsoft::place(target, spec, members, cursor),
        false => system_v::place(target, spec, members, cursor),
    }
}

impl Target {
    /// `__alignof__` of a member, given its record and where it went.
    pub fn align_of_member(
        &self,
        spec: &RecordSpec,
        record: TypeLayout,
        member: &Member,
        placement: Placement,
    ) -> u32 {
        if !self.is_clang() {
            // Under `ms_struct`, i386 places a `double` on 8 and still says 4.
            return if self.is_gcc() {
                placement.align.min(member.layout.align.max(member.aligned.unwrap_or(1)))
            } else {
                placement.align
            };
        }
        // Clang starts from the declaration, and keeps what the member's offset in its record can promise.
        if member.packed || spec.packed {
            return member.aligned.unwrap_or(1);
        }
        let declared = member.layout.preferred_align.max(member.aligned.unwrap_or(1));
        declared.min(1 << ((placement.bit_offset / 8) | u64::from(record.align)).trailing_zeros())
    }
}
