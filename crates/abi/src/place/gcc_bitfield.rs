//! Bit-fields as GCC places them.
//!
//! A bit-field has an alignment of its own only if an attribute gives it one, if it has no width, or if it
//! happens to be a whole aligned integer. Otherwise its type matters only in that it may not span more of
//! the type's alignment units than the type does.

use padmap_model::{Gap, Rule, Step};

use super::system_v::Rules;
use super::{Cursor, Member};
use crate::Scalar;

/// Returns whether an attribute had a say in the record's alignment.
pub(super) fn place(rules: &Rules, member: &Member, width: u32, cursor: &mut Cursor) -> bool {
    cursor.own(member.layout.preferred_align);
    match width {
        _ if rules.ms_struct => ms_struct(rules, member, width, cursor),
        0 => zero_width(rules, member, cursor),
        _ => system_v(rules, member, width, cursor),
    }
}

/// The alignment of the integer that the bit-field becomes when it is one whole, where it stands.
fn whole_integer_align(rules: &Rules, member: &Member, width: u32, bit: u64) -> Option<u32> {
    let abi = &rules.target.abi;
    let size = Some(width / 8).filter(|_| width >= 8 && width.is_power_of_two())?;
    let mode_align = size.min(abi.biggest_align);
    let stays_a_bit_field =
        mode_align > 1 && rules.is_packed(member) || !bit.is_multiple_of(u64::from(mode_align) * 8);
    let as_member = rules.target.integer_of_size(size, true).filter(|&scalar| scalar != Scalar::Int128);
    match as_member {
        _ if stays_a_bit_field => None,
        Some(scalar) if member.aligned.is_none() => Some(rules.target.scalar(scalar).align),
        _ => Some(mode_align),
    }
}

/// What the bit-field itself asks for, before the pack.
fn wanted_align(member: &Member, whole: Option<u32>) -> Option<u32> {
    member.aligned.max(whole)
}

fn capped(align: u32, pack: Option<u32>) -> u32 {
    pack.map_or(align, |pack| align.min(pack))
}

/// GCC keeps a position as a multiple of a large alignment plus the bits past it, and some of its roundings
/// see only those bits. That shows for types aligned beyond the large alignment.
fn round_loose_bits(base_bit: u64, align: u32, gap: Gap, cursor: &mut Cursor) {
    cursor.advance(base_bit + (cursor.bit - base_bit).next_multiple_of(u64::from(align) * 8), gap);
}

fn base_align(rules: &Rules) -> u32 {
    rules.target.abi.greatest_needed_align().max(rules.spec.aligned.unwrap_or(1))
}

fn base_bit(rules: &Rules, bit: u64) -> u64 {
    bit - bit % (u64::from(base_align(rules)) * 8)
}

/// Neither `packed` nor `#pragma pack` weakens a zero-width bit-field; `-fpack-struct=N` does.
fn zero_width(rules: &Rules, member: &Member, cursor: &mut Cursor) -> bool {
    let (abi, layout) = (&rules.target.abi, &member.layout);
    let of_type = if abi.bitfield_type_matters { layout.align } else { abi.zero_width_align };
    let mut align = cursor.adjust(layout.preferred_align, of_type, Rule::Abi);
    align = cursor.raise(align, member.aligned, Rule::Aligned);
    align = cursor.cap(align, abi.default_pack, Rule::Pack);
    cursor.align_record_if(abi.unnamed_bitfields_align || !abi.bitfield_type_matters, align);
    cursor.round_up(align, Gap::ZeroWidth { align });
    cursor.place(0, align);
    match member.aligned {
        _ if !abi.bitfield_type_matters => member.aligned.is_some_and(|aligned| aligned >= of_type),
        Some(aligned) if aligned >= layout.preferred_align => true,
        _ => layout.explicit,
    }
}

fn system_v(rules: &Rules, member: &Member, width: u32, cursor: &mut Cursor) -> bool {
    let (abi, layout) = (&rules.target.abi, &member.layout);
    let packed = rules.is_packed(member);
    let whole = whole_integer_align(rules, member, width, cursor.bit);
    let wanted = wanted_align(member, whole).map(|align| capped(align, rules.pack));

    let mut align = cursor.adjust(
        layout.preferred_align,
        if abi.bitfield_type_matters { layout.align } else { 1 },
        Rule::Abi,
    );
    // With both, the pragma decides what the type gives the record.
    align = cursor.cap(align, (packed && rules.pack.is_none()).then_some(1), Rule::Packed);
    align = cursor.cap(align, rules.pack, Rule::Pack);
    align = cursor.raise(align, wanted, if member.aligned.is_some() { Rule::Aligned } else { Rule::Abi });
    let aligns_record = member.named || abi.unnamed_bitfields_align || !abi.bitfield_type_matters;
    cursor.align_record_if(aligns_record, align);

    let mut base = base_bit(rules, cursor.bit);
    if let Some(wanted) = wanted.filter(|_| member.aligned.is_some()) {
        cursor.align_to(wanted);
        if wanted >= base_align(rules) {
            base = cursor.bit;
        }
    }
    let loose = match rules.pack {
        _ if !abi.bitfield_type_matters => Some(Rule::Abi),
        _ if packed => Some(Rule::Packed),
        Some(_) => Some(Rule::Pack),
        None => None,
    };
    if let Some(rule) = loose {
        cursor.report(Step::Loose { rule });
    } else {
        let align_bits = u64::from(layout.align) * 8;
        let units_spanned = (cursor.bit % align_bits + u64::from(width)).div_ceil(align_bits);
        if whole.is_none() && units_spanned > layout.size * 8 / align_bits {
            round_loose_bits(base, layout.align, Gap::Straddle { align: layout.align }, cursor);
        }
        cursor.report_unit_here(layout.size, layout.align);
    }
    cursor.place(width.into(), align);

    let type_had_a_say = abi.bitfield_type_matters && (aligns_record || loose.is_none() && whole.is_none());
    member.aligned.is_some() || layout.explicit && type_had_a_say
}

/// GCC's imitation of Microsoft's rules: a run of bit-fields whose types have one size shares whole units.
fn ms_struct(rules: &Rules, member: &Member, width: u32, cursor: &mut Cursor) -> bool {
    let layout = &member.layout;
    let packed = rules.is_packed(member);
    let wanted = wanted_align(member, whole_integer_align(rules, member, width, cursor.bit));
    let wanted = wanted.map(|align| capped(align, rules.pack));
    // The test is made before the open unit closes, and is not made again after.
    let realign = wanted.filter(|&align| !cursor.bit.is_multiple_of(u64::from(align) * 8));
    let open_size = cursor.unit.map(|unit| unit.size);

    let mut type_align = cursor.cap(layout.preferred_align, packed.then_some(1), Rule::Packed);
    type_align = cursor.cap(type_align, rules.pack, Rule::Pack);
    let align = cursor.raise(type_align, wanted, Rule::Aligned);
    match width {
        0 if open_size.is_some() => {
            cursor.align_record(align.max(capped(layout.preferred_align, rules.pack)))
        }
        _ => cursor.align_record_if(width != 0 && !packed, align),
    }

    if rules.spec.is_union() {
        cursor.report(Step::Loose { rule: Rule::MsStruct });
    } else if !cursor.join_unit(layout.size, width) {
        if let Some(align) = realign {
            cursor.align_to(align);
        }
        if open_size.map_or(width != 0, |size| size != layout.size) {
            let gap = if width == 0 {
                Gap::ZeroWidth { align: type_align }
            } else {
                Gap::Alignment { align: type_align }
            };
            round_loose_bits(base_bit(rules, cursor.bit), type_align, gap, cursor);
        }
        if width != 0 {
            cursor.open_unit(layout.size);
        }
    }
    cursor.place(width.into(), align);
    member.aligned.is_some()
}
