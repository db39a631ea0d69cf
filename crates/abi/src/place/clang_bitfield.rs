//! Bit-fields as Clang places them outside `*-msvc`.

use padmap_model::{Gap, Rule, Step};

use super::system_v::Rules;
use super::{Cursor, Member};

pub(super) fn place(rules: &Rules, member: &Member, width: u32, cursor: &mut Cursor) {
    cursor.own(member.layout.align);
    if rules.ms_struct {
        ms_struct(rules, member, width, cursor)
    } else {
        system_v(rules, member, width, cursor)
    }
}

fn system_v(rules: &Rules, member: &Member, width: u32, cursor: &mut Cursor) {
    let (abi, layout) = (&rules.target.abi, &member.layout);
    let packed = rules.is_packed(member) && width != 0;
    let pack = rules.pack.filter(|_| width != 0);

    let of_type = match width {
        _ if abi.bitfield_type_matters => layout.align,
        0 => layout.align.max(abi.zero_width_align),
        _ => 1,
    };
    let mut align = cursor.adjust(layout.align, of_type, Rule::Abi);
    // With both, the pragma decides what the type gives the record.
    align = cursor.cap(align, (packed && pack.is_none()).then_some(1), Rule::Packed);
    align = cursor.raise(align, member.aligned, Rule::Aligned);
    align = cursor.cap(align, pack, Rule::Pack);
    cursor.align_record_if(member.named || abi.unnamed_bitfields_align, align);
    if width == 0 {
        cursor.round_up(align, Gap::ZeroWidth { align });
        return cursor.place(0, align);
    }

    let loose = match pack {
        Some(_) => Some(Rule::Pack),
        None if member.aligned.is_some() => None,
        None if packed => Some(Rule::Packed),
        None => (!abi.bitfield_type_matters).then_some(Rule::Abi),
    };
    if loose.is_none() && cursor.bit % (u64::from(align) * 8) + u64::from(width) > layout.size * 8 {
        cursor.round_up(align, Gap::Straddle { align });
    } else if let Some(aligned) = member.aligned.filter(|&aligned| pack.is_none_or(|pack| aligned <= pack)) {
        cursor.align_to(aligned);
    }
    match loose {
        Some(rule) => cursor.report(Step::Loose { rule }),
        None => cursor.report_unit_here(layout.size, align),
    }
    cursor.place(width.into(), align);
}

/// A unit aligns to its size, whatever its type's alignment, and `packed` does not weaken that.
fn ms_struct(rules: &Rules, member: &Member, width: u32, cursor: &mut Cursor) {
    let layout = &member.layout;
    let ignored = width == 0 && cursor.unit.is_none();
    let mut align = cursor.adjust(layout.align, if ignored { 1 } else { layout.size as u32 }, Rule::MsStruct);
    align = cursor.raise(align, member.aligned, Rule::Aligned);
    align = cursor.cap(align, rules.pack.filter(|_| width != 0), Rule::Pack);

    if rules.spec.is_union() {
        align = cursor.adjust(align, 1, Rule::MsStruct);
        cursor.open_unit(if width == 0 { 1 } else { layout.size });
        cursor.place(width.into(), align);
        return cursor.close_unit(Gap::UnitEnds);
    }
    cursor.align_record(align);
    if width == 0 {
        // A unit of the same size is not filled first, so the rounding starts from its last used bit.
        if cursor.unit.is_some_and(|unit| unit.size == layout.size) {
            cursor.abandon_unit();
        }
        cursor.close_unit(Gap::UnitEnds);
        cursor.round_up(align, Gap::ZeroWidth { align });
    } else if !cursor.join_unit(layout.size, width) {
        cursor.align_to(align);
        cursor.open_unit(layout.size);
    }
    cursor.place(width.into(), align);
}
