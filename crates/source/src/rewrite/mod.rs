//! What is needed to move a struct's members in its source: what the program's uses allow, and the edit itself.

mod cpp;
mod edit;
mod flows;
mod unread;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use padmap_model::{Layouts, Location, Record, RecordId, Text};

pub(crate) use self::cpp::{Reach, hazards, parenthesised};
pub use self::edit::{Edit, apply, decoded, reorder};
pub(crate) use self::flows::{Flows, Slot};
pub(crate) use self::unread::{has_positional_value, reached_as_bytes};
use crate::preprocess::Header;

/// Why a member may not move, and the line that says so.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Objection {
    pub why: String,
    pub location: Option<Location>,
}

impl Objection {
    pub fn new(why: impl Into<String>) -> Self {
        Self { why: why.into(), location: None }
    }

    pub(crate) fn at(why: &str, file: &Header, offset: usize) -> Self {
        let line = memchr::memchr_iter(b'\n', &file.text[..offset]).count() as u32 + 1;
        Self {
            why: why.to_owned(),
            location: Some(Location { file: file.path.to_string_lossy().into(), line }),
        }
    }
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.why)?;
        self.location.iter().try_for_each(|location| write!(f, " ({location})"))
    }
}

/// A definition, the same in every unit. Where a unit only declares the record it has no location.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub location: Option<Location>,
    pub name: Option<Text>,
}

/// What a program does with one record.
#[derive(Clone, Debug, Default)]
pub(crate) struct Uses {
    pub forbidden: Option<Objection>,
    pub pins: BTreeMap<usize, Objection>,
    /// A pointer to it becomes a `void *`, or comes from one.
    pub erased: Option<Objection>,
    pub arrives: Option<Objection>,
    /// Whether such a pointer goes where its bytes could be read.
    pub is_sent: bool,
    /// Whether the program makes one itself.
    pub is_made: bool,
    /// Its size is taken for something other than allocating or clearing it.
    pub measured: Option<Objection>,
    /// The functions that take or give it, and the `extern` variables that have it.
    pub functions: BTreeMap<Text, Location>,
    /// Where a pointer to it is kept as a `void *`.
    pub slots: BTreeSet<Slot>,
    /// Those of arrays of it, too.
    pub typedefs: BTreeSet<Text>,
}

impl Uses {
    pub fn add(&mut self, more: Self) {
        let pairs = [
            (&mut self.forbidden, more.forbidden),
            (&mut self.erased, more.erased),
            (&mut self.arrives, more.arrives),
            (&mut self.measured, more.measured),
        ];
        pairs.into_iter().for_each(|(own, more)| *own = own.take().or(more));
        (self.is_sent, self.is_made) = (self.is_sent || more.is_sent, self.is_made || more.is_made);
        self.slots.extend(more.slots);
        self.typedefs.extend(more.typedefs);
        more.pins.into_iter().for_each(|(index, why)| _ = self.pins.entry(index).or_insert(why));
        more.functions.into_iter().for_each(|(name, at)| _ = self.functions.entry(name).or_insert(at));
    }
}

/// Where a member is written: offsets of its declarator and its name, after any byte-order mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Written {
    pub start: usize,
    pub name: usize,
}

/// The text between a struct's braces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Body {
    pub path: PathBuf,
    pub(crate) inside: Range<usize>,
    pub(crate) members: Vec<Written>,
    /// Whether other things may stand among them.
    pub(crate) is_cpp: bool,
}

/// What some units do with their records.
#[derive(Default)]
pub struct Survey {
    pub(crate) uses: HashMap<Key, Uses>,
    pub(crate) bodies: HashMap<Key, Result<Body, &'static str>>,
    pub(crate) flows: Flows,
    /// The functions and variables that have a definition.
    pub(crate) defined: HashSet<Text>,
    /// Each file that was read, with the conditional groups that were.
    pub(crate) groups: BTreeMap<PathBuf, (Arc<Header>, HashSet<u32>)>,
}

/// What may be done with one struct.
pub struct Leave {
    pub body: Body,
    /// The members that stay where they are, by index.
    pub pins: BTreeMap<usize, Objection>,
}

impl Survey {
    pub fn add(&mut self, more: Self) {
        more.uses.into_iter().for_each(|(key, uses)| self.uses.entry(key).or_default().add(uses));
        for (key, body) in more.bodies {
            let known = self.bodies.entry(key).or_insert_with(|| body.clone());
            if known.is_ok() && *known != body {
                *known = body.and(Err("its members differ from unit to unit"));
            }
        }
        self.defined.extend(more.defined);
        self.flows.add(more.flows);
        for (path, (header, taken)) in more.groups {
            self.groups.entry(path).or_insert_with(|| (header, HashSet::default())).1.extend(taken);
        }
    }

    pub fn has_read(&self, path: &std::path::Path) -> bool {
        self.groups.contains_key(path)
    }

    /// Counts a file of the project that no unit has read.
    pub fn add_unread(&mut self, path: PathBuf, bytes: Vec<u8>) {
        self.count_as_unread(&Arc::new(Header::new(path, bytes)));
    }

    pub(crate) fn count_as_unread(&mut self, file: &Arc<Header>) {
        self.groups.insert(file.path.clone(), (file.clone(), [unread::WHOLE_FILE].into_iter().collect()));
    }

    fn uses_of(&self, record: &Record) -> Uses {
        let mut uses = Uses::default();
        for location in [record.location.clone(), None] {
            uses.add(
                self.uses.get(&Key { location, name: record.name.clone() }).cloned().unwrap_or_default(),
            );
        }
        uses
    }

    /// What forbids any move in a record, and so in all that it holds.
    fn objection(
        &self,
        record: &Record,
        uses: &Uses,
        unread: &unread::Mentions,
        exposures: &HashMap<Slot, Objection>,
    ) -> Option<Objection> {
        let outside = uses.functions.iter().find(|(name, _)| !self.defined.contains(*name));
        let outside = outside.map(|(name, at)| Objection {
            why: format!("'{name}', which is defined outside the project, has it"),
            location: Some(at.clone()),
        });
        let foreign = uses.arrives.clone().filter(|_| !uses.is_made && !uses.is_sent);
        let foreign = foreign.map(|arrival| Objection {
            why: "it is laid over bytes that come as a 'void *'".to_owned(),
            ..arrival
        });
        let read = uses.measured.clone().filter(|_| uses.is_sent);
        let exposed = uses.slots.iter().find_map(|slot| exposures.get(slot)).map(|cause| Objection {
            why: format!("its bytes may be read through a 'void *' or a number, since {}", cause.why),
            ..cause.clone()
        });
        uses.forbidden
            .clone()
            .or(outside)
            .or(exposed)
            .or(read)
            .or(foreign)
            .or_else(|| unread.of(record, &uses.typedefs))
    }

    /// For each record in the pool of `layouts`, which must have all those of the units.
    pub fn leaves(&self, layouts: &Layouts) -> Vec<Result<Leave, Objection>> {
        let (unread, pool) = (unread::Mentions::of_files(self.groups.values()), &layouts.pool);
        let exposures = self.flows.exposures(&self.defined);
        let uses: Vec<_> = pool.iter().map(|record| self.uses_of(record)).collect();
        let mut objections: Vec<_> = pool
            .iter()
            .zip(&uses)
            .map(|(record, uses)| self.objection(record, uses, &unread, &exposures))
            .collect();
        // A typedef that realigns a record, and each other layout of it, is the same text.
        let mut by_line: HashMap<_, Vec<usize>> = HashMap::default();
        pool.iter().enumerate().for_each(|(index, record)| {
            by_line
                .entry((&record.location, record.fields.iter().map(|field| &field.name).collect::<Vec<_>>()))
                .or_default()
                .push(index)
        });
        for twins in by_line.values() {
            if twins.iter().any(|&twin| pool[twin].unit.is_some()) {
                twins.iter().for_each(|&twin| {
                    _ = objections[twin].get_or_insert(Objection::new("its layout differs from unit to unit"))
                });
            } else if let Some(shared) = twins.iter().find_map(|&twin| objections[twin].clone()) {
                twins.iter().for_each(|&twin| _ = objections[twin].get_or_insert(shared.clone()));
            }
        }
        let mut waiting: Vec<_> = (0..pool.len())
            .filter(|&index| objections[index].is_some())
            .map(|index| (index, index))
            .collect();
        while let Some((index, root)) = waiting.pop() {
            for RecordId(held) in pool[index].fields.iter().filter_map(|field| field.record) {
                if objections[held as usize].is_none() {
                    let inherited = |cause: Objection| Objection {
                        why: format!("it is in {}, of which {}", pool[root].title(), cause.why),
                        ..cause
                    };
                    objections[held as usize] = objections[root].clone().map(inherited);
                    waiting.push((held as usize, root));
                }
            }
        }

        // Through `void *` one record may be taken for another that starts alike.
        let mut by_start: HashMap<_, Vec<usize>> = HashMap::default();
        let erased = (0..pool.len()).filter(|&index| uses[index].erased.is_some());
        erased.filter_map(|index| Some((pool[index].fields.first()?, index))).for_each(|(first, index)| {
            by_start.entry((first.encoding, first.bit_size)).or_default().push(index);
        });
        let leave = |(index, objection): (usize, Option<Objection>)| {
            objection.map_or(Ok(()), Err)?;
            let (record, mut pins) = (&pool[index], uses[index].pins.clone());
            if let (Some(erased), Some(first)) = (&uses[index].erased, record.fields.first()) {
                let shared = |&other: &usize| {
                    let pairs = record.fields.iter().zip(&pool[other].fields);
                    pairs
                        .take_while(|(own, other)| {
                            (own.encoding, own.bit_size) == (other.encoding, other.bit_size)
                        })
                        .count()
                };
                let others =
                    by_start[&(first.encoding, first.bit_size)].iter().filter(|&&other| other != index);
                let why = Objection {
                    why: format!("{}, and its first members may be reached that way", erased.why),
                    ..erased.clone()
                };
                (0..others.map(shared).max().unwrap_or(0).max(1))
                    .for_each(|index| _ = pins.entry(index).or_insert(why.clone()));
            }
            // Bases and hidden pointers come before the members.
            let hidden = record.fields.iter().take_while(|field| field.role.is_some()).count();
            let pins = pins.into_iter().map(|(index, why)| (index + hidden, why)).collect();
            let body = self.bodies.get(&Key { location: record.location.clone(), name: record.name.clone() });
            let body = body.cloned().unwrap_or(Err(
                "it comes from a template or a system header, or is another name for a record",
            ));
            Ok(Leave { body: body.map_err(Objection::new)?, pins })
        };
        objections.into_iter().enumerate().map(leave).collect()
    }
}
