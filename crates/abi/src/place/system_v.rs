//! The System V rules, as GCC and Clang apply them everywhere but on `*-msvc`.
//!
//! The two agree on ordinary members. Their bit-field rules, with and without `ms_struct`, part in enough
//! corners that each has a file.

use padmap_model::{Gap, Rule};

use super::{Cursor, Member, RecordSpec, TooLarge, clang_bitfield, gcc_bitfield};
use crate::type_layout::Mode;
use crate::{Target, TypeLayout};

/// What holds for every member of one record.
pub(super) struct Rules<'a> {
    pub target: &'a Target,
    pub spec: &'a RecordSpec,
    pub pack: Option<u32>,
    pub ms_struct: bool,
}

impl<'a> Rules<'a> {
    pub fn new(target: &'a Target, spec: &'a RecordSpec) -> Self {
        // GCC ignores the pragma under a bare `-fpack-struct`.
        let pack = spec.pack.filter(|_| !target.abi.all_packed).or(target.abi.default_pack);
        Self { target, spec, pack, ms_struct: spec.is_ms_struct(target) }
    }

    pub fn is_packed(&self, member: &Member) -> bool {
        member.packed || self.spec.packed || self.target.abi.all_packed
    }
}

pub(super) fn place(
    target: &Target,
    spec: &RecordSpec,
    members: &[Member],
    cursor: &mut Cursor,
) -> Result<TypeLayout, TooLarge> {
    let rules = Rules::new(target, spec);
    let mut explicit = spec.aligned.is_some();
    for (index, next) in members.iter().enumerate() {
        cursor.begin_member(index)?;
        explicit |= member(&rules, next, cursor);
    }
    cursor.end_members();
    finish(&rules, members, explicit, None, cursor)
}

/// Places one. Returns whether an attribute gave it its alignment.
#[inline]
pub(super) fn member(rules: &Rules, member: &Member, cursor: &mut Cursor) -> bool {
    match member.width {
        None => {
            let (align, explicit) = ordinary_align(rules, member, cursor);
            cursor.align_to(align);
            cursor.place(member.bit_size(), align);
            explicit
        }
        Some(width) if rules.target.is_gcc() => gcc_bitfield::place(rules, member, width, cursor),
        Some(width) => {
            clang_bitfield::place(rules, member, width, cursor);
            false
        }
    }
}

/// Rounds the record up. `mode` is the one that it has whatever its members.
pub(super) fn finish(
    rules: &Rules,
    members: &[Member],
    explicit: bool,
    mode: Option<Mode>,
    cursor: &mut Cursor,
) -> Result<TypeLayout, TooLarge> {
    let Rules { target, spec, .. } = rules;
    let strictest = cursor.own(cursor.record_align);
    let align = cursor.raise(strictest, spec.aligned, Rule::Aligned);
    cursor.round_up(align, Gap::Tail { align });
    let size = cursor.check_size()?;

    if !target.is_gcc() {
        return Ok(TypeLayout {
            explicit: spec.aligned.is_some(),
            ..TypeLayout::new(size, align, Mode::Block)
        });
    }
    let mode = mode.unwrap_or_else(|| gcc_mode(rules, members, size));
    // On strict CPUs a record that moves as one value takes that value's alignment as its own.
    let mode_align = (size as u32).min(target.abi.biggest_align);
    let explicit = explicit && !(target.abi.strict_align && mode != Mode::Block && align == mode_align);
    let layout = target.with_member_cap(TypeLayout { explicit, ..TypeLayout::new(size, align, mode) });
    cursor.adjust(align, target.align_of(layout), Rule::Abi);
    Ok(layout)
}

/// The effective alignment of a member that is no bit-field, and whether an attribute gave it that.
#[inline]
pub(super) fn ordinary_align(rules: &Rules, member: &Member, cursor: &mut Cursor) -> (u32, bool) {
    let layout = &member.layout;
    let gcc = rules.target.is_gcc();
    let packed = rules.is_packed(member);
    cursor.close_unit(Gap::UnitEnds);

    let mut align = cursor.own(if gcc { layout.preferred_align } else { layout.align });
    if !(gcc && rules.ms_struct) {
        align = cursor.adjust(align, layout.align, Rule::Abi);
    }
    if rules.ms_struct && !gcc && !member.flexible && layout.scalar_size.is_power_of_two() {
        align = cursor.raise(align, Some(layout.scalar_size.into()), Rule::MsStruct);
    }
    align = cursor.cap(align, packed.then_some(1), Rule::Packed);
    align = cursor.raise(align, member.aligned, Rule::Aligned);
    align = cursor.cap(align, rules.pack, Rule::Pack);

    cursor.align_record(align);
    (
        align,
        layout.explicit || member.aligned.is_some_and(|aligned| packed || aligned >= layout.preferred_align),
    )
}

/// A struct takes the mode of a member that fills it; other small records are integers.
fn gcc_mode(rules: &Rules, members: &[Member], size: u64) -> Mode {
    if members
        .iter()
        .any(|member| member.flexible || member.layout.mode == Mode::Block && member.layout.size != 0)
    {
        return Mode::Block;
    }
    match members.iter().find(|member| member.bit_size() == size * 8) {
        Some(whole) if !rules.spec.is_union() => whole.layout.mode,
        _ => rules.target.integer_mode(size),
    }
}
