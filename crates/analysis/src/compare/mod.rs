//! One input's records on several targets: which differ, where, and why.

mod cause;
mod fingerprint;

use std::collections::HashMap;

use padmap_model::{Endian, Layouts, Member, Record, RecordId};

use self::fingerprint::Fingerprints;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether byte order alone is a difference.
    pub byte_order: bool,
    /// Whether the targets that give a record one layout share a column.
    pub grouped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// The record or member is not there on some target.
    Presence,
    Size,
    Alignment,
    Offset,
    BitOrder,
    ByteOrder,
    /// The record that the member holds lies differently inside.
    Inside,
}

impl Aspect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Presence => "presence",
            Self::Size => "size",
            Self::Alignment => "alignment",
            Self::Offset => "offset",
            Self::BitOrder => "bit order",
            Self::ByteOrder => "byte order",
            Self::Inside => "inside",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    pub aspect: Aspect,
    pub cause: String,
}

/// One target, or several that agree.
#[derive(Clone, Debug)]
pub struct Column<'a> {
    /// A short name, by which causes speak of it.
    pub label: String,
    /// Indices into the compared layouts.
    pub targets: Vec<usize>,
    /// Those of its first target.
    pub layouts: &'a Layouts,
    /// `None` where the source does not define it.
    pub record: Option<&'a Record>,
    pub id: Option<RecordId>,
}

#[derive(Clone, Debug)]
pub struct MemberComparison<'a> {
    /// Its name; for an anonymous member, `(struct)` or `(union)`.
    pub name: String,
    /// One for each column.
    pub cells: Vec<Option<Member<'a>>>,
    pub differences: Vec<Difference>,
}

#[derive(Clone, Debug)]
pub struct RecordComparison<'a> {
    /// As the first target that has it gives it.
    pub record: &'a Record,
    /// A target on which the record is unresolved has none.
    pub columns: Vec<Column<'a>>,
    /// Those of the record as a whole.
    pub differences: Vec<Difference>,
    pub members: Vec<MemberComparison<'a>>,
}

impl RecordComparison<'_> {
    pub fn differs(&self) -> bool {
        !self.differences.is_empty() || self.members.iter().any(|member| !member.differences.is_empty())
    }
}

#[derive(Clone, Debug)]
pub struct Comparison<'a> {
    pub layouts: &'a [Layouts],
    pub options: Options,
    pub records: Vec<RecordComparison<'a>>,
}

impl<'a> Comparison<'a> {
    /// Causes are exact only if the records have their explanations.
    pub fn new(layouts: &'a [Layouts], options: Options) -> Self {
        let labels = short_names(layouts);
        let mut fingerprints = Fingerprints::new(layouts, options.byte_order);
        let listed =
            layouts.iter().map(|layouts| layouts.listed.iter().map(move |&id| (identity(&layouts[id]), id)));
        let unresolved: Vec<std::collections::HashSet<_>> = layouts
            .iter()
            .map(|layouts| layouts.unresolved.iter().map(|record| &record.name).collect())
            .collect();

        let compare = |ids: Vec<Option<RecordId>>| {
            let record = ids.iter().zip(layouts).find_map(|(id, layouts)| Some(&layouts[(*id)?]))?;
            let mut columns: Vec<Column> = Vec::new();
            let mut layouts_seen = Vec::new();
            for (target, id) in ids
                .iter()
                .enumerate()
                .filter(|(target, id)| id.is_some() || !unresolved[*target].contains(&record.name))
            {
                let layout = id.map(|id| (fingerprints.of(target, id), layouts[target][id].align));
                match layouts_seen.iter().position(|seen| options.grouped && *seen == layout) {
                    Some(column) => columns[column].targets.push(target),
                    None => {
                        let label =
                            if options.grouped { letters(columns.len()) } else { labels[target].clone() };
                        let record = id.map(|id| &layouts[target][id]);
                        columns.push(Column {
                            label,
                            targets: vec![target],
                            layouts: &layouts[target],
                            record,
                            id: *id,
                        });
                        layouts_seen.push(layout);
                    }
                }
            }
            Some(compare_record(record, columns, &mut fingerprints, options))
        };
        Self { layouts, options, records: align_lists(listed).into_iter().filter_map(compare).collect() }
    }

    pub fn differs(&self) -> bool {
        self.records.iter().any(RecordComparison::differs)
    }

    /// The targets that have this byte order.
    pub fn targets_with(&self, endian: Endian) -> Vec<&'a str> {
        self.layouts
            .iter()
            .filter(|layouts| layouts.endian == endian)
            .map(|layouts| &*layouts.target)
            .collect()
    }
}

/// What makes a record the same record on another target.
fn identity(record: &Record) -> impl std::hash::Hash + Eq + Clone {
    (&record.name, &record.declares, &record.function)
}

/// Lines up the items of several lists by key, and equal keys by their turn. Each row has one place a list.
fn align_lists<K: std::hash::Hash + Eq + Clone, T: Clone>(
    lists: impl ExactSizeIterator<Item = impl Iterator<Item = (K, T)>>,
) -> Vec<Vec<Option<T>>> {
    let width = lists.len();
    let mut rows: Vec<Vec<Option<T>>> = Vec::new();
    let mut row_of = HashMap::new();
    for (column, list) in lists.enumerate() {
        let mut turns = HashMap::new();
        for (key, item) in list {
            let turn = *turns.entry(key.clone()).and_modify(|turn| *turn += 1).or_insert(0);
            let row = *row_of.entry((key, turn)).or_insert(rows.len());
            rows.resize(rows.len().max(row + 1), vec![None; width]);
            rows[row][column] = Some(item);
        }
    }
    rows
}

fn compare_record<'a>(
    record: &'a Record,
    columns: Vec<Column<'a>>,
    fingerprints: &mut Fingerprints,
    options: Options,
) -> RecordComparison<'a> {
    let lists = columns.iter().map(|column| {
        let (layouts, record) = (column.layouts, column.record);
        let members = record.into_iter().flat_map(move |record| layouts.flattened(record));
        members
            .filter(|member| !member.field.is_unnamed_bit_field())
            .map(|member| (&member.field.name, member))
    });
    let mut roots = cause::Roots::default();
    let compare_member = |cells: Vec<Option<Member<'a>>>| {
        let field = cells.iter().flatten().next()?.field;
        let name = field.name.as_ref().map_or_else(|| format!("({})", field.type_name), ToString::to_string);
        let differences = cause::of_member(&columns, &cells, &name, &mut roots, fingerprints, options);
        Some(MemberComparison { name, cells, differences })
    };
    let members: Vec<_> = align_lists(lists).into_iter().filter_map(compare_member).collect();
    RecordComparison { record, differences: cause::of_record(&columns, &members, &roots), columns, members }
}

/// A to Z, and then AA, BB and so on.
fn letters(index: usize) -> String {
    char::from(b'A' + (index % 26) as u8).to_string().repeat(1 + index / 26)
}

/// For each target, the shortest of its CPU, its compiler, its triple and its whole name that no other has.
fn short_names(layouts: &[Layouts]) -> Vec<String> {
    let forms: [fn(&str) -> Option<&str>; 4] = [
        |name| name.split('-').next(),
        |name| name.rsplit(':').next(),
        |name| name.split(':').next(),
        |name| Some(name),
    ];
    let in_form = |form: fn(&str) -> Option<&str>| {
        layouts.iter().map(move |layouts| form(&layouts.target).unwrap_or_default())
    };
    let distinct = |form: &&fn(&str) -> Option<&str>| {
        in_form(**form).collect::<std::collections::HashSet<_>>().len() == layouts.len()
    };
    in_form(*forms.iter().find(distinct).unwrap_or(&forms[3])).map(str::to_owned).collect()
}
