//! The smallest order: a lower bound, the sorted order, and if that misses the bound a search over classes of like
//! members. Every size comes from the real placement function.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::{HashMap, HashSet};
use padmap_abi::{Likeness, Recipe, Scratch, Trial};

/// How many members may be placed in one search, which takes some tens of milliseconds.
const BUDGET: i64 = 4_000_000;

/// One struct on one or more targets. The aim is the least sum of sizes, with none greater than it was.
pub struct Problem<'r> {
    recipes: &'r [Recipe],
    is_pinned: &'r [bool],
    pub sizes: Vec<u64>,
    /// The members that may move, in their declared order.
    pub free: Vec<u32>,
    scratch: Scratch,
    whole: Vec<u32>,
    pub budget: i64,
}

impl<'r> Problem<'r> {
    pub fn new(recipes: &'r [Recipe], is_pinned: &'r [bool], sizes: Vec<u64>) -> Self {
        let free = (0..is_pinned.len() as u32).filter(|&member| !is_pinned[member as usize]).collect();
        Self {
            recipes,
            is_pinned,
            sizes,
            free,
            scratch: Scratch::default(),
            whole: Vec::new(),
            budget: BUDGET,
        }
    }

    /// The order that starts with the free members `start`, and the pinned ones among and just after them.
    pub fn spread(&mut self, start: &[u32]) -> &[u32] {
        let mut free = start.iter().copied();
        self.whole.clear();
        self.whole.extend(
            self.is_pinned
                .iter()
                .zip(0..)
                .map_while(|(&is_pinned, place)| if is_pinned { Some(place) } else { free.next() }),
        );
        &self.whole
    }

    /// Has `visit` see the trial on each target, until it says no.
    pub fn trials(&mut self, start: &[u32], mut visit: impl FnMut(usize, Trial) -> bool) -> bool {
        self.spread(start);
        self.budget -= (self.whole.len() * self.recipes.len()) as i64 + 4;
        let mut each = self.recipes.iter().enumerate();
        each.all(|(target, recipe)| {
            recipe.trial(&self.whole, &mut self.scratch).is_some_and(|trial| visit(target, trial))
        })
    }

    /// The sum of the sizes, and that of the bits before the tail padding; `None` if a target's size grows.
    pub fn score(&mut self, order: &[u32]) -> Option<(u64, u64)> {
        let (sizes, mut score) = (std::mem::take(&mut self.sizes), (0u64, 0u64));
        let fits = self.trials(order, |target, trial| {
            score = (score.0.saturating_add(trial.size), score.1.saturating_add(trial.state.bit));
            trial.size <= sizes[target]
        });
        self.sizes = sizes;
        fits.then_some(score)
    }

    /// The places in `order` before which the last target has a hole.
    pub fn holes(&mut self, order: &[u32]) -> Vec<usize> {
        self.score(order);
        let (members, mut end, mut passed) = (&self.recipes[self.recipes.len() - 1].members, 0, 0);
        let mut holes = Vec::new();
        for (&member, placement) in self.whole.iter().zip(&self.scratch.placements) {
            holes.extend((placement.bit_offset > end).then_some(passed));
            end = placement.bit_offset + members[member as usize].bit_size();
            passed += usize::from(!self.is_pinned[member as usize]);
        }
        holes
    }
}

struct Search<'p, 'r> {
    problem: &'p mut Problem<'r>,
    /// For each target, its lower bound and what its sizes are multiples of.
    bounds: Vec<(u64, u64)>,
    /// The members of each class that are not placed yet, the next last.
    classes: Vec<Vec<u32>>,
    order: Vec<u32>,
    seen: HashSet<u64>,
    best: (u64, Vec<u32>),
}

/// Returns the free members in their best order, the sum of its sizes, and whether none is smaller.
pub fn smallest(problem: &mut Problem) -> (Vec<u32>, u64, bool) {
    let bounds: Vec<_> = problem.recipes.iter().map(Recipe::lower_bound).collect();
    let (floor, now) = (bounds.iter().map(|bound| bound.0).sum::<u64>(), problem.sizes.iter().sum::<u64>());
    if now <= floor {
        return (problem.free.clone(), now, true);
    }
    let classes: Vec<_> = problem.recipes.iter().map(Recipe::classes).collect();
    let rank = |member: u32| match classes[0][member as usize] {
        Likeness::Ordinary { align, .. } => Reverse((align, true, 0)),
        Likeness::Alone(_) => Reverse((1, true, 0)),
        Likeness::BitField(field) => Reverse((field.layout.align, false, field.bit_size())),
    };
    let mut sorted = problem.free.clone();
    sorted.sort_by_key(|&member| rank(member));
    let (mut numbers, mut members) = (HashMap::default(), Vec::<Vec<u32>>::new());
    for &member in &sorted {
        let key: Vec<_> = classes.iter().map(|classes| classes[member as usize]).collect();
        let number = *numbers.entry(key).or_insert(members.len());
        members.resize(members.len().max(number + 1), Vec::new());
        members[number].push(member);
    }
    members.iter_mut().for_each(|class| class.reverse());

    let best = problem
        .score(&sorted)
        .filter(|score| score.0 < now)
        .map_or((now, problem.free.clone()), |score| (score.0, sorted));
    let mut search =
        Search { problem, bounds, classes: members, order: Vec::new(), seen: HashSet::default(), best };
    let is_proven = search.extend(floor);
    (search.best.1, search.best.0, is_proven)
}

impl Search<'_, '_> {
    /// The least sum of sizes that `self.order` can lead to, and the bits that it wastes; `None` if it leads nowhere
    /// new.
    fn outlook(&mut self) -> Option<(u64, u64)> {
        let mut states = Vec::with_capacity(self.bounds.len());
        self.problem
            .trials(&self.order, |_, trial| {
                states.push(trial.state);
                true
            })
            .then_some(())?;
        let (mut least, mut waste) = (0, 0);
        for (target, state) in states.iter().enumerate() {
            let members = &self.problem.recipes[target].members;
            let bits = |member: &u32| members[*member as usize].bit_size();
            let (placed, all) = (
                self.problem.whole.iter().map(bits).sum::<u64>(),
                members.iter().map(|member| member.bit_size()).sum::<u64>(),
            );
            let (bound, step) = self.bounds[target];
            let size = (state.bit + (all - placed)).div_ceil(8).next_multiple_of(step).max(bound);
            (size <= self.problem.sizes[target]).then_some(())?;
            (least, waste) = (least + size, waste + state.bit.saturating_sub(placed));
        }
        let left: Vec<_> = self.classes.iter().map(Vec::len).collect();
        let key = foldhash::quality::FixedState::with_seed(0).hash_one((left, states));
        (least < self.best.0 && self.seen.insert(key)).then_some((least, waste))
    }

    /// Returns false if the budget ran out.
    fn extend(&mut self, floor: u64) -> bool {
        if self.order.len() == self.problem.free.len() {
            if let Some((size, _)) = self.problem.score(&self.order).filter(|score| score.0 < self.best.0) {
                self.best = (size, self.order.clone());
            }
            return true;
        }
        let mut choices = Vec::new();
        for class in 0..self.classes.len() {
            if self.best.0 <= floor || self.problem.budget < 0 {
                return self.best.0 <= floor;
            }
            choices.extend(
                self.with(class, Self::outlook).flatten().map(|(least, waste)| (waste, class, least)),
            );
        }
        choices.sort_unstable();
        choices.into_iter().all(|(_, class, least)| {
            least >= self.best.0 || self.with(class, |this| this.extend(floor)) == Some(true)
        })
    }

    /// Runs `then` with the next member of `class` placed, if it has one.
    fn with<T>(&mut self, class: usize, then: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let member = self.classes[class].pop()?;
        self.order.push(member);
        let result = then(self);
        self.order.pop();
        self.classes[class].push(member);
        Some(result)
    }
}
