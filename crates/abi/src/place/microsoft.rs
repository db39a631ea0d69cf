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

pub(super) fn place(
    target: &Target,
    spec: &RecordSpec,
    members: &[Member],
    cursor: &mut Cursor,
) -> Result<TypeLayout, TooLarge> {
    let imitation = target.is_clang();
    let pack = match spec.pack {
        _ if spec.packed => Some(1),
        // On Arm64, 16 lifts the default of 8 and caps nothing.
        Some(pack) if pack <= target.abi.greatest_pack => {
            Some(pack).filter(|&pack| pack <= target.abi.pointer_size)
        }
        _ => target.abi.default_pack,
    };
    let pack_rule = if spec.packed { Rule::Packed } else { Rule::Pack };
    let mut required = spec.aligned.unwrap_or(1);

    for (index, member) in members.iter().enumerate() {
        cursor.begin_member(index)?;
        let layout = &member.layout;
        // Clang requires a type's whole alignment once any attribute has touched it; MSVC only what was asked.
        let of_type = if imitation && layout.explicit {
            layout.align.max(layout.required_align)
        } else {
            layout.required_align
        };
        let mut align = cursor.own(layout.natural_align);
        align = cursor.cap(align, pack, pack_rule);
        align = cursor.cap(align, member.packed.then_some(1), Rule::Packed);
        align = cursor.raise(align, Some(of_type), Rule::AlignedType);
        align = cursor.raise(align, member.aligned, Rule::Aligned);

        if let Some(width) = member.width {
            let after_bit_field = index > 0 && members[index - 1].width.is_some_and(|width| width != 0);
            bit_field(spec, layout.size, width, align, after_bit_field, cursor);
        } else {
            required = required.max(of_type).max(member.aligned.unwrap_or(1));
            cursor.close_unit(Gap::UnitEnds);
            cursor.align_record(align);
            cursor.align_to(align);
            cursor.place(member.bit_size(), align);
        }
    }
    cursor.end_members();

    let strictest = cursor.own(cursor.record_align);
    let align = cursor.raise(strictest, spec.aligned, Rule::Aligned);
    // An over-aligned bit-field aligns its record, but MSVC still rounds the size by the pack alone.
    // Clang does so only in C++.
    let rounding =
        if imitation && !spec.is_cpp { align } else { align.min(pack.unwrap_or(align)).max(required) };
    cursor.round_up(rounding, Gap::Tail { align: rounding });
    if cursor.bit == 0 {
        let size = match imitation {
            _ if spec.is_cpp && (required > 1 || target.abi.pointer_size == 8 || spec.aligned.is_some()) => {
                align
            }
            _ if spec.is_cpp => 1,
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
