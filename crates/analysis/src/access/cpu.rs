//! A CPU reads memory in aligned blocks: the width of its bus, a cache line, a page.

use super::machine::Demand;
use super::{Cpu, Leaf};
use crate::lowest_bit;

/// The widest that any CPU loads at once.
const WIDEST_LOAD: u64 = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    #[default]
    Aligned,
    /// It is misaligned, or takes more reads than its size needs, and still works.
    Split,
    Fault,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Aligned => "aligned",
            Self::Split => "split",
            Self::Fault => "fault",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Integer,
    Float,
    Atomic,
}

/// `size` bytes at `address`, which are loaded `element` bytes at a time and should align to `align`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Load {
    pub address: u64,
    pub size: u64,
    pub element: u64,
    pub align: u64,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub bus_reads: u64,
    pub cache_lines: u64,
    pub pages: u64,
    pub outcome: Outcome,
}

/// How long a load really takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    pub name: &'static str,
    pub address: u64,
    pub cost: Cost,
    pub nanoseconds: f64,
}

/// The same load in each element of a long array.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct InArray {
    pub worst: Cost,
    /// The shares of the elements in which it is not aligned, and takes a line or a page more than its size needs.
    pub misaligned: f64,
    pub across_lines: f64,
    pub across_pages: f64,
}

/// How many aligned blocks of `block` bytes hold those of `load`.
fn blocks(load: Load, block: u64) -> u64 {
    if block == 0 { 0 } else { (load.address % block + load.size).div_ceil(block) }
}

/// The most blocks that `load` takes at any multiple of `stride`, and the share that take more than their size needs.
fn spread(load: Load, stride: u64, block: u64) -> (u64, f64) {
    if block == 0 {
        return (0, 0.0);
    }
    let step = lowest_bit(stride).min(block);
    let (first, least, places) = (load.address % step, load.size.div_ceil(block), block / step);
    let fitting = (least * block - load.size).checked_sub(first).map_or(0, |room| room / step + 1);
    (least + u64::from(fitting < places), 1.0 - fitting as f64 / places as f64)
}

impl Load {
    /// One value, which is loaded in the widest equal pieces.
    pub fn of_size(size: u64, address: u64, kind: Kind) -> Self {
        let element = lowest_bit(size).min(WIDEST_LOAD);
        Self { address, size, element, align: element, kind }
    }
}

impl Cpu {
    /// `leaf` in a record at `base`.
    pub fn load_of(&self, leaf: &Leaf, base: u64) -> Load {
        let usual = if leaf.element > 8 { WIDEST_LOAD } else { self.scalar_align };
        let is_lock_free = leaf.element.is_power_of_two() && leaf.element <= 16;
        let (kind, most) = match leaf.is_atomic && is_lock_free {
            true => (Kind::Atomic, leaf.element),
            false => (if leaf.is_float { Kind::Float } else { Kind::Integer }, leaf.align.unwrap_or(usual)),
        };
        let align = lowest_bit(leaf.element).min(most).min(WIDEST_LOAD);
        Load { address: base + leaf.offset, size: leaf.size, element: leaf.element, align, kind }
    }

    fn outcome(&self, load: Load) -> Outcome {
        let first = Load { size: load.element, ..load };
        let demand = match load.kind {
            Kind::Integer => self.integers,
            Kind::Float => self.floats,
            Kind::Atomic => self.atomics,
        };
        let faults = match demand {
            Demand::None => false,
            Demand::Align { from, most } => {
                load.align >= from && !load.address.is_multiple_of(load.align.min(most))
            }
            Demand::Within(block) => blocks(first, block) > 1,
        };
        // A bus of one byte has no alignment.
        let is_misaligned = self.bus > 1 && !load.address.is_multiple_of(load.align);
        match blocks(first, self.bus) > load.element.div_ceil(self.bus) {
            _ if faults => Outcome::Fault,
            is_wasteful if is_wasteful || is_misaligned => Outcome::Split,
            _ => Outcome::Aligned,
        }
    }

    pub fn cost(&self, load: Load) -> Cost {
        Cost {
            bus_reads: blocks(load, self.bus),
            cache_lines: blocks(load, self.line),
            pages: blocks(load, self.page),
            outcome: self.outcome(load),
        }
    }

    /// Where `load` lies in the elements of an array, as far as outcomes and reads differ.
    fn in_each_element(&self, load: Load, stride: u64) -> impl Iterator<Item = Load> {
        let period = self.bus.max(WIDEST_LOAD);
        let step = lowest_bit(stride).min(period);
        (0..period / step).map(move |index| Load { address: load.address + index * step, ..load })
    }

    pub fn in_array(&self, load: Load, stride: u64) -> InArray {
        let outcomes: Vec<_> = self.in_each_element(load, stride).map(|load| self.outcome(load)).collect();
        let misaligned = outcomes.iter().filter(|&&outcome| outcome != Outcome::Aligned).count();
        let [(bus_reads, _), (cache_lines, across_lines), (pages, across_pages)] =
            [self.bus, self.line, self.page].map(|block| spread(load, stride, block));
        InArray {
            worst: Cost {
                bus_reads,
                cache_lines,
                pages,
                outcome: outcomes.iter().copied().max().unwrap_or_default(),
            },
            misaligned: misaligned as f64 / outcomes.len() as f64,
            across_lines,
            across_pages,
        }
    }

    /// Each of `loads` is a read of its own, but a line or a page counts once.
    pub fn cost_of_all(&self, loads: &[Load]) -> Cost {
        let mut sorted = loads.to_vec();
        sorted.sort_unstable_by_key(|load| load.address);
        let distinct = |block: u64| {
            let (mut count, mut next) = (0, 0);
            for &load in sorted.iter().filter(|_| block > 0) {
                let (first, end) = (load.address / block, load.address / block + blocks(load, block));
                count += end.saturating_sub(first.max(next));
                next = end.max(next);
            }
            count
        };
        Cost {
            bus_reads: loads.iter().map(|&load| blocks(load, self.bus)).sum(),
            cache_lines: distinct(self.line),
            pages: distinct(self.page),
            outcome: loads.iter().map(|&load| self.outcome(load)).max().unwrap_or_default(),
        }
    }
}

/// What the members of a record cost.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordCost {
    /// In the first element.
    pub first: Cost,
    /// The worst of any member in any element.
    pub worst_outcome: Outcome,
    pub members: Vec<MemberCost>,
    /// The whole element as one block of bytes.
    pub element: InArray,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MemberCost {
    pub leaf: Leaf,
    pub load: Load,
    pub first: Cost,
    pub in_array: InArray,
}

/// For an array at `base` of records of `size` bytes.
pub fn of_record(cpu: &Cpu, leaves: Vec<Leaf>, size: u64, base: u64) -> RecordCost {
    let member = |leaf: Leaf| {
        let load = cpu.load_of(&leaf, base);
        MemberCost { leaf, load, first: cpu.cost(load), in_array: cpu.in_array(load, size) }
    };
    let members: Vec<_> = leaves.into_iter().map(member).collect();
    RecordCost {
        first: cpu.cost_of_all(&members.iter().map(|member| member.load).collect::<Vec<_>>()),
        worst_outcome: members.iter().map(|member| member.in_array.worst.outcome).max().unwrap_or_default(),
        element: cpu.in_array(Load { address: base, size, element: 1, align: 1, kind: Kind::Integer }, size),
        members,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spread_is_that_of_counting_every_element() {
        for (size, stride, address) in (1..40).flat_map(|size| {
            (size..70).flat_map(move |stride| (0..9).map(move |address| (size, stride, address)))
        }) {
            let load = Load::of_size(size, address, Kind::Integer);
            let each: Vec<_> =
                (0..16).map(|index| blocks(Load { address: address + index * stride, ..load }, 16)).collect();
            let over = each.iter().filter(|&&count| count > size.div_ceil(16)).count();
            assert_eq!(spread(load, stride, 16), (*each.iter().max().unwrap(), over as f64 / 16.0));
        }
    }
}
