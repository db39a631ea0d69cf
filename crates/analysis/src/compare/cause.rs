//! Finds each difference, and says its cause from the events of the placement function.

use padmap_model::{Endian, Gap, Member, Reason, Record, RecordKind, Rule, Step};

use super::fingerprint::{Fingerprints, has_bit_order};
use super::{Aspect, Column, Difference, MemberComparison, Options};

/// A value for each column that has one, with that column's label.
struct Values<'c, T>(Vec<(&'c str, T)>);

impl<T: PartialEq> Values<'_, T> {
    fn differ(&self) -> bool {
        self.0.windows(2).any(|pair| pair[0].1 != pair[1].1)
    }

    /// Each distinct value, with the columns that have it.
    fn groups(&self) -> Vec<(&T, String)> {
        let mut groups: Vec<(&T, Vec<&str>)> = Vec::new();
        for (label, value) in &self.0 {
            match groups.iter_mut().find(|group| group.0 == value) {
                Some(group) => group.1.push(label),
                None => groups.push((value, vec![label])),
            }
        }
        groups.into_iter().map(|(value, labels)| (value, labels.join(", "))).collect()
    }
}

impl<T: PartialEq + std::fmt::Display> Values<'_, T> {
    /// `4 on i686 and 8 on arm`.
    fn listed(&self) -> String {
        let parts: Vec<_> =
            self.groups().iter().map(|(value, labels)| format!("{value} on {labels}")).collect();
        parts.join(if parts.len() == 2 { " and " } else { "; " })
    }

    /// `on i686 it does this; on arm it does that`.
    fn told(&self) -> String {
        self.groups()
            .iter()
            .map(|(value, labels)| format!("on {labels} {value}"))
            .collect::<Vec<_>>()
            .join("; ")
    }
}

fn values<'c, C: Copy, T>(
    columns: &'c [Column],
    cells: &[Option<C>],
    mut value: impl FnMut(&Column, C) -> T,
) -> Values<'c, T> {
    Values(
        columns
            .iter()
            .zip(cells)
            .filter_map(|(column, cell)| Some((&*column.label, value(column, (*cell)?))))
            .collect(),
    )
}

fn reasons(record: &Record, member: Option<usize>) -> &[Reason] {
    record.explanation.as_ref().map_or(&[], |explanation| explanation.of(member))
}

fn member_reasons<'a>(member: Member<'a>) -> &'a [Reason] {
    reasons(member.holder.0, Some(member.holder.1))
}

/// The alignment that the target gives the type, or that the record's members give it.
fn own_align(reasons: &[Reason]) -> u32 {
    reasons.iter().fold(1, |align, reason| match reason.event.step {
        Step::Own { align } | Step::Adjust { to: align, rule: Rule::Abi, .. } => align,
        _ => align,
    })
}

/// The alignment in the end, and the last rule that changed it from the type's own.
fn effective_align(reasons: &[Reason]) -> (u32, Option<String>) {
    reasons.iter().fold((1, None), |before, reason| match reason.event.step {
        Step::Own { align } | Step::Adjust { to: align, rule: Rule::Abi, .. } => (align, None),
        Step::Adjust { to, rule, .. } => (to, Some(rule_name(rule, reason))),
        _ => before,
    })
}

fn rule_name(rule: Rule, reason: &Reason) -> String {
    match (&reason.source, rule) {
        (_, Rule::AlignedType) => "its type's explicit alignment, which no pack lowers".to_owned(),
        (_, Rule::MsStruct) => "Microsoft's bit-field rules".to_owned(),
        (Some(source), _) => format!(
            "`{}`{}",
            source.text,
            source.location.as_ref().map(|at| format!(" at {at}")).unwrap_or_default()
        ),
        (None, Rule::Abi) => "the ABI".to_owned(),
        (None, _) => "an attribute".to_owned(),
    }
}

/// Why `subject` aligns differently, if it does.
fn alignment_cause(subject: &str, columns: &[Column], cells: &[Option<&[Reason]>]) -> Option<String> {
    if !values(columns, cells, |_, reasons| effective_align(reasons).0).differ() {
        return None;
    }
    let described = |_: &Column, reasons| match effective_align(reasons) {
        (align, Some(rule)) => format!("{align} (by {rule})"),
        (align, None) => align.to_string(),
    };
    Some(format!("{subject} aligns to {}", values(columns, cells, described).listed()))
}

fn member_alignment_cause(columns: &[Column], cells: &[Option<Member>]) -> Option<String> {
    let first = cells.iter().flatten().next()?.field;
    let subject = if first.name.is_some() {
        format!("`{}`", first.type_name)
    } else {
        format!("the anonymous {}", first.type_name)
    };
    alignment_cause(&subject, columns, &cells.iter().map(|cell| cell.map(member_reasons)).collect::<Vec<_>>())
}

/// How a member came by its place, where bit-field rules had a say.
fn bit_field_story(member: Member) -> String {
    let mut story = None;
    for reason in member_reasons(member) {
        let told = match reason.event.step {
            Step::Advance { gap: Gap::UnitSizeDiffers, .. } => {
                "it opens a new unit, as its type's size is not the last bit-field's".to_owned()
            }
            Step::Advance { gap: Gap::UnitFull, .. } => {
                "it opens a new unit, as the last is too full".to_owned()
            }
            Step::Advance { gap: Gap::Straddle { .. }, .. } => {
                "it moves on, so as not to cross the edge of a unit of its type".to_owned()
            }
            Step::Advance { gap: Gap::UnitEnds, from_bit, to_bit } if to_bit > from_bit => {
                "the bit-fields before it keep their whole unit".to_owned()
            }
            Step::Loose { rule } => format!("it takes the next free bit, by {}", rule_name(rule, reason)),
            Step::Unit { joined: true, .. } => "it shares a unit with what comes before".to_owned(),
            Step::Unit { joined: false, .. } => "it starts a whole unit of its type".to_owned(),
            _ => continue,
        };
        story.get_or_insert(told);
    }
    story.unwrap_or_else(|| "it takes the next suitable byte".to_owned())
}

/// The end of the named or anonymous member before it in its own record.
fn previous_end(member: Member) -> u64 {
    let (holder, index) = member.holder;
    let previous = holder.fields[..index].iter().rfind(|field| !field.is_unnamed_bit_field());
    previous.map_or(0, |field| field.bit_offset + field.bit_size).min(member.field.bit_offset)
}

/// What moved a member, besides the members before it.
fn own_offset_cause(columns: &[Column], cells: &[Option<Member>]) -> Option<String> {
    let story = values(columns, cells, |_, member| bit_field_story(member));
    if story.differ()
        && values(columns, cells, |_, member| member.field.bit_offset - previous_end(member)).differ()
    {
        return Some(story.told());
    }
    // Its alignment is a cause only if another target's would have put it elsewhere.
    let rounded = |member: &Member, by: &Member| {
        previous_end(*member).next_multiple_of(8 * u64::from(effective_align(member_reasons(*by)).0))
    };
    let plain = || cells.iter().flatten().filter(|member| !member.field.bitfield);
    let matters =
        plain().any(|member| plain().any(|other| rounded(member, other) != rounded(member, member)));
    member_alignment_cause(columns, cells).filter(|_| matters)
}

/// The members whose own differences have moved the next free bit since it was last the same everywhere.
#[derive(Default)]
pub struct Roots(Vec<String>);

impl Roots {
    /// `None` if the members so far end at the same bit everywhere.
    fn cause(&self) -> Option<String> {
        match &self.0[..] {
            [] => None,
            few @ ([_] | [_, _] | [_, _, _]) => Some(format!("it follows from {}", few.join(", "))),
            [first, .., last] => Some(format!("it follows from {} members, {first} to {last}", self.0.len())),
        }
    }

    fn note(&mut self, name: &str, in_step: bool, is_root: bool) {
        if in_step {
            self.0.clear();
        } else if is_root {
            self.0.push(format!("`{name}`"));
        }
    }
}

fn both(first: Option<String>, second: Option<String>) -> Option<String> {
    first.into_iter().chain(second).reduce(|first, second| format!("{first}; also, {second}"))
}

pub fn of_member(
    columns: &[Column],
    cells: &[Option<Member>],
    name: &str,
    roots: &mut Roots,
    fingerprints: &mut Fingerprints,
    options: Options,
) -> Vec<Difference> {
    let mut differences = Vec::new();
    let Some(field) = cells.iter().flatten().next().map(|member| member.field) else { return differences };
    let mut add = |aspect, cause| differences.push(Difference { aspect, cause });

    let lacking: Vec<_> = columns
        .iter()
        .zip(cells)
        .filter(|(column, cell)| column.record.is_some() && cell.is_none())
        .map(|(column, _)| &*column.label)
        .collect();
    if !lacking.is_empty() {
        add(Aspect::Presence, format!("it is no member on {}", lacking.join(", ")));
    }
    let sizes_differ = values(columns, cells, |_, member| member.field.bit_size).differ();
    let mut is_root = !lacking.is_empty() || sizes_differ && field.name.is_some();
    if values(columns, cells, |_, member| member.bit_offset).differ() {
        let own = own_offset_cause(columns, cells);
        is_root |= own.is_some() || roots.0.is_empty();
        add(
            Aspect::Offset,
            both(roots.cause(), own)
                .unwrap_or_else(|| "the padding or unnamed bit-fields before it differ".to_owned()),
        );
    }
    // A union's members do not move one another, and an anonymous member's own are still to come.
    let stands_in_line = field.name.is_some()
        && cells.iter().flatten().all(|member| member.holder.0.kind == RecordKind::Struct);
    let ends_agree = lacking.is_empty() && !values(columns, cells, |_, member| member.bits().end).differ();
    roots.note(name, stands_in_line && ends_agree, is_root);
    if sizes_differ {
        let types = values(columns, cells, |_, member| format!("`{}`", member.field.type_name));
        let amount = |_: &Column, member: Member| match member.field.bit_size {
            bits if member.field.bitfield => format!("{bits} bits wide"),
            8 => "1 byte".to_owned(),
            bits => format!("{} bytes", bits / 8),
        };
        add(
            Aspect::Size,
            match field.name {
                None => "its members differ".to_owned(),
                _ if field.is_base()
                    && !values(columns, cells, |column, member| {
                        member.field.record.map(|base| column.layouts[base].size)
                    })
                    .differ() =>
                {
                    format!(
                        "the rules for reusing a base's tail padding differ, so it takes {}",
                        values(columns, cells, amount).listed()
                    )
                }
                _ if types.differ() => format!("its type is {}", types.listed()),
                _ => format!("`{}` is {}", field.type_name, values(columns, cells, amount).listed()),
            },
        );
    }

    let endians = values(columns, cells, |column, _| column.layouts.endian.name());
    if endians.differ() && cells.iter().flatten().any(|member| has_bit_order(member.field)) {
        let first_bit = |column: &Column, _| {
            if column.layouts.endian == Endian::Big { "the highest" } else { "the lowest" }
        };
        add(
            Aspect::BitOrder,
            format!("a byte's first bit is {}", values(columns, cells, first_bit).listed()),
        );
    } else if endians.differ() && options.byte_order && field.is_multibyte {
        add(Aspect::ByteOrder, format!("byte order is {}", endians.listed()));
    }
    // An anonymous member's own fields have rows.
    let inside = |column: &Column, member: Member| {
        member.field.record.map(|held| fingerprints.of(column.targets[0], held))
    };
    if !sizes_differ && field.name.is_some() && values(columns, cells, inside).differ() {
        add(Aspect::Inside, format!("the members of `{}` lie differently", field.type_name));
    }
    differences
}

pub fn of_record(columns: &[Column], members: &[MemberComparison], roots: &Roots) -> Vec<Difference> {
    let mut differences = Vec::new();
    let mut add = |aspect, cause| differences.push(Difference { aspect, cause });
    let records: Vec<_> = columns.iter().map(|column| column.record).collect();
    let lacking: Vec<_> =
        columns.iter().filter(|column| column.record.is_none()).map(|column| &*column.label).collect();
    if !lacking.is_empty() {
        add(Aspect::Presence, format!("the source does not define it on {}", lacking.join(", ")));
    }

    let aligns: Vec<_> = records.iter().map(|record| record.and_then(|record| record.align)).collect();
    let aligns = values(columns, &aligns, |_, align| align);
    if values(columns, &records, |_, record| record.size).differ() {
        let tail = |_: &Column, record: &Record| {
            let moved = reasons(record, None).iter().rev().find_map(|reason| match reason.event.step {
                Step::Advance { from_bit, to_bit, gap } if to_bit > from_bit => Some(gap),
                _ => None,
            });
            match moved {
                Some(Gap::Tail { align }) => format!("it is rounded up to a multiple of {align}"),
                Some(Gap::NeverEmpty) => "an empty record is given a size".to_owned(),
                Some(Gap::Overhang) => "an empty object reaches past its members".to_owned(),
                Some(_) => "its last bit-fields keep their whole unit".to_owned(),
                None => "nothing is added after its last member".to_owned(),
            }
        };
        let end = |column: &Column, record: &Record| {
            column.layouts.members(record).map(|member| member.bits().end).max().unwrap_or(0)
        };
        let by_members = roots.cause().filter(|_| values(columns, &records, end).differ());
        let (tails, added) = (
            values(columns, &records, tail),
            values(columns, &records, |column, record| record.size * 8 - end(column, record)),
        );
        let is_explained = records.iter().flatten().all(|record| record.explanation.is_some());
        let by_tail = (by_members.is_none() || aligns.differ() && added.differ())
            .then(|| if is_explained { tails.told() } else { "its tail padding differs".to_owned() });
        add(Aspect::Size, both(by_members, by_tail).unwrap_or_default());
    }
    if aligns.differ() {
        let of_whole: Vec<_> =
            records.iter().map(|record| record.map(|record| reasons(record, None))).collect();
        let strictest = aligns.0.iter().map(|(_, align)| *align).max();
        let is_strictest = |member: &&MemberComparison| {
            member
                .cells
                .iter()
                .flatten()
                .any(|&cell| Some(effective_align(member_reasons(cell)).0) == strictest)
        };
        let by_member = members
            .iter()
            .filter(is_strictest)
            .find_map(|member| member_alignment_cause(columns, &member.cells));
        let cause = match values(columns, &of_whole, |_, reasons| own_align(reasons)).differ() {
            true => by_member.or_else(|| {
                let has_bit_fields =
                    records.iter().flatten().any(|record| record.fields.iter().any(|field| field.bitfield));
                has_bit_fields.then(|| "the targets differ on which bit-fields align their record".to_owned())
            }),
            false => None,
        };
        add(
            Aspect::Alignment,
            cause
                .or_else(|| alignment_cause("it", columns, &of_whole))
                .unwrap_or_else(|| format!("it aligns to {}", aligns.listed())),
        );
    }
    differences
}
