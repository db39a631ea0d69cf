//! Microsoft's rules, as MSVC applies them and as Clang imitates them.
//!
//! An explicit alignment is *required*: no pack lowers it, and it passes from a member to every record
//! round it. Bit-fields take whole units of their type's size, and require nothing.

use padmap_model::{Gap, Rule};

use super::{Cursor, Member, RecordSpec, TooLarge};
use crate::type_layout::Mode;
use crate::{Target, TypeLayout};

/// The size of a C record with nothing in it.
const EMPTY_SIZE: u32 = 4;

/// What holds for every member of one record.
pub(super) struct Rules<'a> {
    pub target: &'a Target,
    pub spec: &'a RecordSpec,
    pub pack: Option<u32>,
    pub pack_rule: Rule,
}

impl<'a> Rules<'a> {
    pub fn new(target: &'a Target, spec: &'a RecordSpec) -> Self {
        let pack = match spec.pack {
            _ if spec.packed => Some(1),
            // On Arm64, 16 lifts the default of 8 and caps nothing.
            Some(pack) if pack <= target.abi.greatest_pack => {
                Some(pack).filter(|&pack| pack <= target.abi.pointer_size)
            }
            _ => target.abi.default_pack,
        };
        Self { target, spec, pack, pack_rule: if spec.packed { Rule::Packed } else { Rule::Pack } }
    }
}

pub(super) fn place(
    target: &Target,
    spec: &RecordSpec,
    members: &[Member],
    cursor: &mut Cursor,
) -> Result<TypeLayout, TooLarge> {
    let (rules, imitation) = (Rules::new(target, spec), target.is_clang());
    let mut required = spec.aligned.unwrap_or(1);
    for index in 0..members.len() {
        cursor.begin_member(index)?;
        required = required.max(member(&rules, members, index, cursor));
    }
    cursor.end_members();

    let strictest = cursor.own(cursor.record_align);
    let align = cursor.raise(strictest, spec.aligned, Rule::Aligned);
    // An over-aligned bit-field aligns its record, but MSVC still rounds the size by the pack alone.
    let rounding = if imitation { align } else { align.min(rules.pack.unwrap_or(align)).max(required) };
    cursor.round_up(rounding, Gap::Tail { align: rounding });
    if cursor.bit == 0 {
        let size = match imitation {
            true if required >= EMPTY_SIZE => align,
            true => EMPTY_SIZE,
            false if spec.is_union() && members.iter().any(|member| member.width.is_none()) => align,
            false => required.max(EMPTY_SIZE),
        };
        cursor.advance(u64::from(size) * 8, Gap::NeverEmpty);
    }
    let layout = TypeLayout::new(cursor.check_size()?, align, Mode::Block);
    Ok(TypeLayout { required_align: required, explicit: spec.aligned.is_some(), ..layout })
}

/// Places one, and returns the alignment that it requires; zero if no attribute asks for any.
pub(super) fn member(rules: &Rules, members: &[Member], index: usize, cursor: &mut Cursor) -> u32 {
    let member = &members[index];
    let (align, required) = member_align(rules, member, cursor);
    if let Some(width) = member.width {
        let after_bit_field = index > 0 && members[index - 1].width.is_some_and(|width| width != 0);
        bit_field(rules.spec, member.layout.size, width, align, after_bit_field, cursor);
        return 0;
    }
    cursor.close_unit(Gap::UnitEnds);
    cursor.align_record(align);
    cursor.align_to(align);
    cursor.place(member.bit_size(), align);
    required
}

/// Its effective alignment, and the required one.
pub(super) fn member_align(rules: &Rules, member: &Member, cursor: &mut Cursor) -> (u32, u32) {
    let layout = &member.layout;
    // Clang requires a type's whole alignment once any attribute has touched it; MSVC only what was asked.
    let of_type = match layout.required_align {
        required if rules.target.is_clang() && layout.explicit => layout.align.max(required),
        1 => 0,
        required => required,
    };
    let mut align = cursor.own(layout.natural_align);
    align = cursor.cap(align, rules.pack, rules.pack_rule);
    align = cursor.cap(align, member.packed.then_some(1), Rule::Packed);
    align = cursor.raise(align, Some(of_type), Rule::AlignedType);
    (cursor.raise(align, member.aligned, Rule::Aligned), of_type.max(member.aligned.unwrap_or(0)))
}

fn bit_field(
    spec: &RecordSpec,
    unit_size: u64,
    width: u32,
    align: u32,
    after_bit_field: bool,
    cursor: &mut Cursor,
) {
    // A zero-width bit-field counts only straight after a bit-field that has a width.
    let counts = width != 0 || after_bit_field;
    if spec.is_union() {
        // In a union it takes its type's size and gives no alignment.
        cursor.align_record_if(false, align);
        if counts {
            cursor.open_unit(unit_size);
        }
        cursor.place(width.into(), 1);
        return cursor.close_unit(Gap::UnitEnds);
    }
    if counts && !cursor.join_unit(unit_size, width) {
        cursor.align_record(align);
        if width == 0 {
            cursor.round_up(align, Gap::ZeroWidth { align });
        } else {
            cursor.align_to(align);
            cursor.open_unit(unit_size);
        }
    } else if align > cursor.record_align {
        cursor.align_record_if(false, align);
    }
    cursor.place(width.into(), align);
}
