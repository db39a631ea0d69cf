//! Rules for a struct that comes without them, from a binary or from saved JSON.

use padmap_abi::{Member, Recipe, RecordSpec, Scratch, Target, TypeLayout};
use padmap_model::{Field, Known, Layouts, Record, Role};

/// Records nest no deeper than this in practice, and each level multiplies the work.
const DEEPEST: u32 = 12;

fn align_at(number: u64) -> u32 {
    crate::lowest_bit(number | 1 << 31) as u32
}

/// A member's own alignment if nothing asks for another.
fn natural_align(layouts: &Layouts, field: &Field, target: &Target, depth: u32) -> u32 {
    if let Some(held) = field.record.map(|id| &layouts[id]).filter(|_| depth < DEEPEST) {
        let of_member = |member: &Field| {
            let align = member.align.unwrap_or_else(|| natural_align(layouts, member, target, depth + 1));
            if member.bitfield { align } else { align.min(align_at(member.bit_offset / 8)) }
        };
        return held.align.unwrap_or_else(|| {
            held.fields.iter().map(of_member).max().unwrap_or(1).min(align_at(held.size))
        });
    }
    let count = field.element_count();
    match if field.bitfield { Some(field.unit_size.into()) } else { (field.bit_size / 8).checked_div(count) }
    {
        Some(size @ ..=8) => align_at(size).min(target.abi.scalar_align),
        Some(size) => align_at(size),
        // A flexible array is where its alignment put it.
        None => align_at(field.bit_offset / 8).min(layouts.word_size),
    }
}

/// The first rules under which the declared order gives the recorded layout, and whether they assume an alignment.
pub fn recipe(layouts: &Layouts, record: &Record) -> Option<(Recipe, bool)> {
    // For a CPU that has no row, one whose scalars all align to their size.
    let target: Target = layouts.target.parse().or_else(|_| "riscv64-linux-gnu".parse()).ok()?;
    let member = |field: &Field| {
        let size = if field.bitfield { field.unit_size.into() } else { field.bit_size / 8 };
        let align = field.align.unwrap_or_else(|| natural_align(layouts, field, &target, 0));
        // Whether a base's tail padding could be used is not recorded.
        let is_full = |base: &Record| {
            field.bit_size == 0 || layouts.members(base).any(|member| member.bits().end == base.size * 8)
        };
        let is_fixed = match field.role {
            None => true,
            Some(Role::Vptr | Role::Base) => {
                record.fields.iter().take_while(|it| it.role.is_some()).any(|it| std::ptr::eq(it, field))
                    && field.record.is_none_or(|id| is_full(&layouts[id]))
            }
            Some(_) => false,
        };
        let is_plain =
            field.known == Known::All && is_fixed && align.is_power_of_two() && field.bit_size <= size * 8;
        is_plain.then_some(Member {
            layout: TypeLayout::assumed(size, align),
            width: field.bitfield.then_some(field.bit_size as u32),
            aligned: None,
            packed: false,
            named: true,
            flexible: false,
        })
    };
    let members: Vec<_> = record.fields.iter().map(member).collect::<Option<_>>()?;
    let (declared, mut scratch): (Vec<_>, _) = ((0..members.len() as u32).collect(), Scratch::default());
    let under = |pack| {
        let spec = RecordSpec {
            kind: record.kind,
            packed: false,
            pack,
            aligned: record.align,
            bit_field_rules: None,
        };
        Recipe { target, spec, members: members.clone(), class: None }
    };
    let recipe = [None, Some(8), Some(4), Some(2), Some(1)].into_iter().map(under).find(|recipe| {
        recipe.trial(&declared, &mut scratch).is_some_and(|trial| trial.size == record.size)
            && scratch
                .placements
                .iter()
                .zip(&record.fields)
                .all(|(placed, field)| placed.bit_offset == field.bit_offset)
    })?;
    Some((recipe, record.fields.iter().any(|field| field.align.is_none())))
}
