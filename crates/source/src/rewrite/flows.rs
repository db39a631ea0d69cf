//! Where a program's `void *` values go. Two places between which one moves are taken for one, whatever the
//! direction and the order, so this finds more ways to a record's bytes than there are, and misses few.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash};

use foldhash::{HashMap, HashSet};
use padmap_model::{Location, Text};

use super::Objection;

/// A variable, member, parameter or result that can hold a `void *`, the same in every unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u64);

impl Slot {
    /// Whatever is reached through a pointer or an array, and variadic arguments.
    pub const MEMORY: Self = Self(0);
    /// Every integer that is made from a pointer.
    pub const NUMBER: Self = Self(1);

    pub fn of(name: impl Hash) -> Self {
        Self(foldhash::quality::FixedState::with_seed(0).hash_one(name))
    }
}

#[derive(Default)]
pub struct Flows {
    links: BTreeSet<(Slot, Slot)>,
    /// Where what a slot points to is taken as bytes.
    exposed: BTreeMap<Slot, Objection>,
    /// The functions that get or give what is in a slot.
    functions: BTreeMap<(Slot, Text), Location>,
}

impl Flows {
    pub fn link(&mut self, one: Slot, other: Slot) {
        self.links.extend([(one, other), (other, one)]);
    }

    pub fn expose(&mut self, slot: Slot, why: Objection) {
        self.exposed.entry(slot).or_insert(why);
    }

    pub fn hand_over(&mut self, slot: Slot, function: Text, at: Location) {
        self.functions.entry((slot, function)).or_insert(at);
    }

    pub fn add(&mut self, more: Self) {
        self.links.extend(more.links);
        more.exposed.into_iter().for_each(|(slot, why)| self.expose(slot, why));
        more.functions.into_iter().for_each(|((slot, name), at)| self.hand_over(slot, name, at));
    }

    /// Each slot from which bytes can be read, with the nearest reason.
    pub fn exposures(&self, defined: &HashSet<Text>) -> HashMap<Slot, Objection> {
        let outside = self.functions.iter().filter(|((_, name), _)| !defined.contains(name)).map(
            |((slot, name), at)| {
                (*slot, Objection { why: format!("'{name}' takes or gives it"), location: Some(at.clone()) })
            },
        );
        let mut waiting: std::collections::VecDeque<_> = outside.chain(self.exposed.clone()).collect();
        let mut all = HashMap::default();
        while let Some((slot, why)) = waiting.pop_front() {
            if let std::collections::hash_map::Entry::Vacant(entry) = all.entry(slot) {
                let next = self.links.range((slot, Slot(0))..=(slot, Slot(u64::MAX)));
                waiting.extend(next.map(|link| (link.1, why.clone())));
                entry.insert(why);
            }
        }
        all
    }
}
