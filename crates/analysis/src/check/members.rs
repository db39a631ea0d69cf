//! The rules about where one record's members lie.

use std::collections::HashMap;

use padmap_model::{Encoding, Field, Known, Layouts, Member, Record, RecordId};

use super::{Finding, Policy, Rule};

/// Locks have no mark in C, so they go by what their types are called.
const LOCK_WORDS: [&str; 12] = [
    "atomic",
    "mutex",
    "spinlock",
    "rwlock",
    "seqlock",
    "semaphore",
    "sem_t",
    "cond_t",
    "mtx_t",
    "refcount_t",
    "critical_section",
    "srwlock",
];

fn is_shared(field: &Field) -> bool {
    let is_named_so = || {
        let name = field.type_name.to_lowercase();
        LOCK_WORDS.iter().any(|word| name.contains(word)) && !name.contains("attr")
    };
    field.is_atomic
        || !matches!(field.encoding, Some(Encoding::Pointer | Encoding::Enum))
            && field.bit_size > 0
            && is_named_so()
}

/// `faults` says that the target's CPU does on a misaligned load.
pub fn check(layouts: &Layouts, record: &Record, faults: bool, policy: &Policy, findings: &mut Vec<Finding>) {
    let mut add = |rule, member: &Member, message: String, mend: &str| {
        let name = member.field.name.clone().unwrap_or_default();
        let finding =
            Finding::of(rule, record, member.field.bit_size / 8, format!("has `{name}` {message}"), mend);
        findings.push(Finding { member: Some(name), ..finding });
    };
    let line = u64::from(layouts.cache_line);
    let (mut has_misaligned, mut last_shared) = (false, None::<Member>);
    for member in
        layouts.members(record).filter(|member| !member.field.bitfield && member.field.known == Known::All)
    {
        let (field, offset, size) = (member.field, member.bit_offset / 8, member.field.bit_size / 8);
        let wanted = u64::from(field.align.unwrap_or(1));
        let given = crate::lowest_bit(offset | record.align.map_or(record.size, u64::from) | wanted);
        let shortfall = || format!("at offset {offset}, aligned to {given} where it needs {wanted}");
        if given < wanted && is_shared(field) {
            add(
                Rule::MisalignedAtomic,
                &member,
                shortfall(),
                "take it out of the pack: an access to it may tear, trap or lock the bus",
            );
        } else if given < wanted && field.is_realigned {
            add(
                Rule::WeakenedAlignment,
                &member,
                shortfall(),
                "take the record out of the pack, or drop the alignment",
            );
        } else if faults && !offset.is_multiple_of(wanted) && !std::mem::replace(&mut has_misaligned, true) {
            let message =
                format!("{}, and {} faults on a load through a pointer to it", shortfall(), layouts.target);
            add(
                Rule::MisalignedMember,
                &member,
                message,
                "align it, or reach it only as a member or with memcpy",
            );
        }
        if line == 0 || size == 0 {
            continue;
        }
        if size <= line && offset / line != (offset + size - 1) / line {
            add(
                Rule::CacheLineStraddle,
                &member,
                format!("at offset {offset}, across two cache lines of {line}"),
                "move it, or align it",
            );
        }
        if policy.rules.contains(&Rule::FalseSharing) && is_shared(field) {
            let shares = |last: &Member| {
                last.bits().end <= member.bit_offset && (last.bits().end / 8 - 1) / line == offset / line
            };
            if let Some(last) = last_shared.replace(member).filter(shares) {
                let message =
                    format!("in one cache line with `{}`", last.field.name.as_deref().unwrap_or_default());
                add(
                    Rule::FalseSharing,
                    &member,
                    message,
                    &format!("if different threads write them, give it alignas({line})"),
                );
            }
        }
    }
    if (policy.is_exposed)(record)
        && let bits @ 1.. = all_padding(layouts, record, &mut HashMap::new())
    {
        let message =
            format!("has {} bytes with padding, which holds stale data and breaks memcmp", bits.div_ceil(8));
        findings.push(Finding::of(
            Rule::PaddingLeak,
            record,
            bits.div_ceil(8),
            message,
            "write the padding out as members, or memset it before each use",
        ));
    }
}

/// In bits, that of the records in it included.
fn all_padding(layouts: &Layouts, record: &Record, known: &mut HashMap<RecordId, u64>) -> u64 {
    let inside = layouts.members(record).filter_map(|member| {
        let (id, held) = member.field.record.map(|id| (id, &layouts[id]))?;
        let each = known
            .get(&id)
            .copied()
            .unwrap_or_else(|| stacker::maybe_grow(64 << 10, 1 << 20, || all_padding(layouts, held, known)));
        known.insert(id, each);
        Some(each.saturating_mul(member.field.bit_size.checked_div(held.size * 8)?))
    });
    inside.fold(layouts.padding_bits(record), u64::saturating_add).min(record.size * 8)
}
