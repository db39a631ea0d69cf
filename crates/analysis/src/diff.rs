//! What has changed between two versions of some layouts, and why.

use std::collections::{HashMap, HashSet};

use padmap_model::{Encoding, Field, Layouts, Location, Member, Record, Role, Text, position, unqualified};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Members may be added after the last, and the size may grow with them.
    pub allows_append: bool,
    /// The two sides are in different languages, so only sizes and offsets count.
    pub is_ffi: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum What {
    Added,
    Removed,
    Renamed,
    Moved,
    Resized,
    Retyped,
    /// The record that the member holds has changed.
    Inside,
    Realigned,
    /// One side does not know, so it is no change.
    CannotTell,
}

impl What {
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Renamed => "renamed",
            Self::Moved => "moved",
            Self::Resized => "resized",
            Self::Retyped => "retyped",
            Self::Inside => "changed inside",
            Self::Realigned => "realigned",
            Self::CannotTell => "cannot tell",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// `None` for the record as a whole.
    pub member: Option<Text>,
    pub what: What,
    /// Such as `from 8 to 16`.
    pub detail: String,
    pub cause: Option<String>,
    /// False for a new record, for what is allowed, and for what cannot be told.
    pub counts: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordDiff {
    pub name: Option<Text>,
    pub title: String,
    pub location: Option<Location>,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diff {
    /// Those of which there is something to say.
    pub records: Vec<RecordDiff>,
    /// How many records both sides have.
    pub compared: usize,
    /// Of those, how many have an alignment that one side does not record.
    pub unknown_aligns: usize,
}

impl RecordDiff {
    pub fn differs(&self) -> bool {
        self.changes.iter().any(|change| change.counts)
    }
}

impl Diff {
    pub fn differs(&self) -> bool {
        self.records.iter().any(RecordDiff::differs)
    }

    pub fn new(old: &Layouts, new: &Layouts, options: Options) -> Self {
        let mut differ = Differ { old, new, options, known: HashMap::new() };
        let key = |name: &'_ str| Text::from(if options.is_ffi { unqualified(name) } else { name });
        let mut by_name: HashMap<Text, Vec<&Record>> = HashMap::new();
        for record in new.records() {
            let names: HashSet<_> =
                record.label().into_iter().chain(&record.aliases).map(|name| key(name)).collect();
            names.into_iter().for_each(|name| by_name.entry(name).or_default().push(record));
        }
        let (mut diff, mut paired) = (Self::default(), HashSet::new());
        // Debug info leaves out the records that nothing uses, and has those of system headers.
        let is_complete = !old.is_from_binary && !new.is_from_binary;
        let lone = |what, detail: &str| {
            vec![change(None, if is_complete { what } else { What::CannotTell }, detail.to_owned())]
        };
        let mut add = |record: &Record, changes: Vec<Change>| {
            let (name, location) = (record.label().cloned(), record.location.clone());
            diff.records.extend((!changes.is_empty()).then(|| RecordDiff {
                name,
                title: record.title(),
                location,
                changes,
            }));
        };
        for record in old.records().filter(|record| record.label().is_some()) {
            let namesakes =
                record.label().into_iter().chain(&record.aliases).find_map(|name| by_name.get(&key(name)));
            let candidates =
                namesakes.into_iter().flatten().map(|&twin| (twin, differ.changes(record, twin)));
            let best = candidates
                .min_by_key(|(twin, changes)| (changes.len(), paired.contains(&std::ptr::from_ref(*twin))));
            match best {
                Some((twin, changes)) => {
                    paired.insert(std::ptr::from_ref(twin));
                    diff.compared += 1;
                    diff.unknown_aligns += usize::from(record.align.and(twin.align).is_none());
                    add(twin, changes);
                }
                None if new.unresolved.iter().any(|it| it.name == record.name) => {
                    add(record, vec![change(None, What::CannotTell, "the new one is unresolved".to_owned())]);
                }
                None if old.is_from_binary && !new.is_from_binary => {}
                None => add(record, lone(What::Removed, "only the old side has it")),
            }
        }
        let is_new = |record: &&Record| {
            is_complete && record.label().is_some() && !paired.contains(&std::ptr::from_ref(*record))
        };
        for record in new.records().filter(is_new) {
            add(
                record,
                vec![Change { counts: false, ..change(None, What::Added, "a new record".to_owned()) }],
            );
        }
        diff
    }
}

fn change(member: Option<&Member>, what: What, detail: String) -> Change {
    Change {
        member: member.and_then(|member| member.field.name.clone()),
        what,
        detail,
        cause: None,
        counts: what != What::CannotTell,
    }
}

fn amount(field: &Field) -> String {
    match (field.bitfield, field.bit_size) {
        (true, bits) => format!("{bits} bit{}", if bits == 1 { "" } else { "s" }),
        (false, bits) => format!("{} byte{}", bits / 8, if bits == 8 { "" } else { "s" }),
    }
}

struct Differ<'a> {
    old: &'a Layouts,
    new: &'a Layouts,
    options: Options,
    /// The first change in each pair of held records.
    known: HashMap<(*const Record, *const Record), Option<String>>,
}

impl<'a> Differ<'a> {
    /// Each old member with the index of its new self.
    fn pair(&self, old: &[Member], new: &[Member]) -> Vec<Option<usize>> {
        let key = |member: &Member| match (member.field.name.clone().unwrap_or_default(), self.options.is_ffi)
        {
            (name, true) => name.to_lowercase().replace('_', "").into(),
            (name, false) => name,
        };
        let mut places: HashMap<Text, Vec<usize>> = HashMap::new();
        new.iter()
            .enumerate()
            .rev()
            .for_each(|(index, member)| places.entry(key(member)).or_default().push(index));
        let mut pairs: Vec<_> = old.iter().map(|member| places.get_mut(&key(member))?.pop()).collect();
        // What is left is one member under two names if it lies in one place.
        let mut left: HashMap<_, _> = places
            .into_values()
            .flatten()
            .map(|index| ((new[index].bits(), new[index].field.name.clone()), index))
            .collect();
        for (member, pair) in old.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
            let key =
                left.keys().filter(|(bits, _)| *bits == member.bits()).min_by_key(|(_, name)| name).cloned();
            *pair = key.and_then(|key| left.remove(&key));
        }
        pairs
    }

    fn changes(&mut self, old: &'a Record, new: &'a Record) -> Vec<Change> {
        let is_ffi = self.options.is_ffi;
        // Another language has its own filler, and no bit-fields.
        let is_filler = |field: &Field| {
            let name = field.name.as_deref().unwrap_or_default();
            field.bitfield
                || field.bit_size == 0
                || name == "_"
                || ["_pad", "_bitfield", "__bindgen", "Pad_"].iter().any(|it| name.starts_with(it))
        };
        let members = |layouts: &'a Layouts, record| -> Vec<Member<'a>> {
            let is_stated = |member: &Member| {
                !(is_ffi && is_filler(member.field)) && member.field.role != Some(Role::Discriminant)
            };
            layouts.members(record).filter(is_stated).collect()
        };
        let (before, after) = (members(self.old, old), members(self.new, new));
        let pairs = self.pair(&before, &after);
        let old_end = before.iter().map(|member| member.bits().end).max().unwrap_or(0);
        let mut earlier = vec![None; after.len()];
        let mut changes = Vec::new();
        // Where each cause of a move lies, and how to name it.
        let mut roots = Vec::new();
        let is_covered = |member: &Member, by: &Layouts, record| {
            by.members(record).any(|it| it.bits().contains(&member.bit_offset))
        };
        for (place, (member, pair)) in before.iter().zip(pairs).enumerate() {
            match pair {
                Some(index) => earlier[index] = Some((place, member)),
                None if is_ffi
                    && !std::ptr::eq(member.holder.0, old)
                    && is_covered(member, self.new, new) => {}
                None => {
                    changes.push(change(
                        Some(member),
                        What::Removed,
                        format!("{} at {}", member.field.type_name, position(member.bit_offset)),
                    ));
                    roots.push((
                        member.bit_offset,
                        format!("`{}` was removed", member.field.name.as_deref().unwrap_or_default()),
                    ));
                }
            }
        }
        for (place, (member, earlier)) in after.iter().zip(earlier).enumerate() {
            let name = member.field.name.as_deref().unwrap_or_default();
            let Some((old_place, was)) = earlier else {
                let hides = |it: Member| {
                    (it.field.bitfield || it.field.name.is_none())
                        && it.bit_offset < member.bits().end
                        && member.bit_offset < it.bits().end
                };
                if !(is_ffi && self.old.flattened(old).any(hides)) {
                    let is_allowed = self.options.allows_append && member.bit_offset >= old_end;
                    let detail = format!("{} at {}", member.field.type_name, position(member.bit_offset));
                    changes.push(Change { counts: !is_allowed, ..change(Some(member), What::Added, detail) });
                    roots.push((member.bit_offset, format!("`{name}` was added")));
                }
                continue;
            };
            match (was.known_offset(), member.known_offset()) {
                (Some(from), Some(to)) if from != to => {
                    let root = roots
                        .iter()
                        .filter(|(at, _)| *at < from.max(to))
                        .max_by_key(|(at, _)| *at)
                        .map(|(_, root)| root.clone());
                    let own = if place == old_place {
                        "its alignment, or the packing, has changed"
                    } else {
                        "the members are in another order"
                    };
                    let detail = format!("from {} to {}", position(from), position(to));
                    changes.push(Change {
                        cause: root.or(Some(own.to_owned())),
                        ..change(Some(member), What::Moved, detail)
                    });
                }
                (Some(_), Some(_)) | (None, None) => {}
                _ => changes.push(change(
                    Some(member),
                    What::CannotTell,
                    "one side does not record its place".to_owned(),
                )),
            }
            if was.field.name != member.field.name && !is_ffi {
                changes.push(change(
                    Some(member),
                    What::Renamed,
                    format!("from `{}`", was.field.name.as_deref().unwrap_or_default()),
                ));
            }
            if let Some(change) = self.type_change(was.field, member) {
                roots.extend(
                    (change.what == What::Resized)
                        .then(|| (member.bit_offset, format!("`{name}` was resized"))),
                );
                changes.push(change);
            }
        }
        if old.size != new.size {
            let is_appended = self.options.allows_append
                && new.size > old.size
                && !changes.is_empty()
                && changes.iter().all(|it| !it.counts);
            let moved = changes.iter().find_map(|change| change.cause.clone());
            let cause = roots
                .first()
                .map(|(_, root)| root.clone())
                .or(moved)
                .unwrap_or("its alignment, or the packing, has changed".to_owned());
            let resized = change(None, What::Resized, format!("from {} bytes to {}", old.size, new.size));
            changes.insert(0, Change { cause: Some(cause), counts: !is_appended, ..resized });
        }
        if let Some((from, to)) = old.align.zip(new.align).filter(|(from, to)| from != to && !is_ffi) {
            let strictest = after.iter().find(|member| member.field.align == Some(to) && to > from);
            let cause = strictest
                .map(|member| format!("`{}` needs that", member.field.name.as_deref().unwrap_or_default()));
            changes.push(Change { cause, ..change(None, What::Realigned, format!("from {from} to {to}")) });
        }
        changes
    }

    fn type_change(&mut self, old: &Field, member: &Member) -> Option<Change> {
        let new = member.field;
        let inside = old
            .record
            .zip(new.record)
            .and_then(|(old, new)| self.first_change(&self.old[old], &self.new[new]));
        let spelled = format!("from `{}` to `{}`", old.type_name, new.type_name);
        let retyping = (old.type_name != new.type_name).then(|| format!("its type has changed {spelled}"));
        match (old.known_size(), new.known_size()) {
            (Some(from), Some(to)) if from != to => {
                let cause = retyping.filter(|_| !self.options.is_ffi).or(inside);
                return Some(Change {
                    cause,
                    ..change(Some(member), What::Resized, format!("from {} to {}", amount(old), amount(new)))
                });
            }
            (Some(_), Some(_)) | (None, None) => {}
            _ => {
                return Some(change(
                    Some(member),
                    What::CannotTell,
                    "one side does not record its size".to_owned(),
                ));
            }
        }
        // A typedef is only a name. But pointers and enums differ by name alone, which debug info may spell otherwise.
        let is_respelled = retyping.is_some() && !self.old.is_from_binary && !self.new.is_from_binary;
        let is_retyped = match (old.encoding, new.encoding) {
            _ if self.options.is_ffi => false,
            (Some(from), Some(to)) if from != to => true,
            (Some(Encoding::Pointer | Encoding::Enum), Some(_)) => is_respelled,
            (Some(_), Some(_)) => old.dimensions != new.dimensions,
            _ if old.record.is_some() && new.record.is_some() => false,
            _ => is_respelled,
        };
        match inside {
            _ if is_retyped && retyping.is_none() => {
                Some(change(Some(member), What::Retyped, format!("`{}` is another type now", new.type_name)))
            }
            _ if is_retyped => Some(change(Some(member), What::Retyped, spelled)),
            None => None,
            cause => Some(Change { cause, ..change(Some(member), What::Inside, new.type_name.to_string()) }),
        }
    }

    fn first_change(&mut self, old: &'a Record, new: &'a Record) -> Option<String> {
        let key = (std::ptr::from_ref(old), std::ptr::from_ref(new));
        if !self.known.contains_key(&key) {
            // Saved JSON could say that a record holds itself.
            self.known.insert(key, None);
            let changes = stacker::maybe_grow(64 << 10, 1 << 20, || self.changes(old, new));
            let first = changes
                .iter()
                .filter(|it| it.what != What::CannotTell)
                .min_by_key(|it| (it.member.is_none(), it.what == What::Moved));
            let subject = |change: &Change| {
                change.member.as_ref().map_or("it".to_owned(), |member| format!("`{member}`"))
            };
            self.known.insert(
                key,
                first.map(|change| {
                    format!("in {}, {} was {}", new.title(), subject(change), change.what.name())
                }),
            );
        }
        self.known[&key].clone()
    }
}
