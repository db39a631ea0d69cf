//! Other ways to lay out an array of records for a GPU. Each layout comes from the placement rules.

use padmap_abi::{Recipe, Scratch};
use padmap_model::{Layouts, Record, RecordId, RecordKind, Text};

use super::gpu::{Traffic, WIDEST_LOAD, Warp};
use super::{Leaf, Refusal};
use crate::lowest_bit;
use crate::optimize;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// `__align__` on the record.
    Align(u32),
    /// The members in this order, perhaps with `__align__` too.
    Reorder(Vec<Text>, Option<u32>),
    /// An array for each member.
    StructOfArrays,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    pub change: Change,
    /// The bytes of one element after it.
    pub size: u64,
    pub traffic: Traffic,
}

/// The alignment of `record`; where a binary does not give it, the natural one that fits its layout.
pub fn align_of(layouts: &Layouts, record: &Record) -> Result<u32, Refusal> {
    let natural = || {
        let (recipe, mut scratch) = (optimize::recipe_of(layouts, record)?.0, Scratch::default());
        recipe.trial(&(0..recipe.members.len() as u32).collect::<Vec<_>>(), &mut scratch)?;
        scratch.placements.iter().map(|placed| placed.align).max()
    };
    record.align.or_else(natural).ok_or_else(|| {
        Refusal(format!(
            "the debug info does not settle the alignment of {}; give its source",
            record.title()
        ))
    })
}

/// The changes that make `leaves` of the record `id` cheaper than `now` by `measure`, in an array that starts a line.
pub fn advise(
    layouts: &Layouts,
    id: RecordId,
    own_align: u32,
    leaves: &[Leaf],
    now: Traffic,
    measure: fn(&Traffic) -> (u64, u64),
) -> Vec<Advice> {
    let (record, mut all) = (&layouts[id], Vec::new());
    let cheapest =
        |choices: Vec<Advice>| choices.into_iter().min_by_key(|it| (measure(&it.traffic), it.size));
    let is_plain = record.fields.iter().all(|field| field.role.is_none());
    if let Some((recipe, _)) = optimize::recipe_of(layouts, record).filter(|_| is_plain) {
        let raised = (1..=WIDEST_LOAD.ilog2()).map(|power| 1 << power).filter(|&align| align > own_align);
        let declared: Vec<_> = (0..record.fields.len() as u32).collect();
        let placed = |order: &[u32], align: Option<u32>| {
            rearranged(record, &recipe, leaves, order, align.unwrap_or(own_align))
        };
        let aligned = raised.clone().filter_map(|align| {
            let (size, traffic) = placed(&declared, Some(align))?;
            Some(Advice { change: Change::Align(align), size, traffic })
        });
        all.extend(cheapest(aligned.collect()));

        let mut orders = Vec::new();
        if record.kind == RecordKind::Struct {
            let smallest = optimize::for_one(id, &[(layouts, record)], &|_, _| false).order;
            let mut wanted_first = smallest.clone();
            wanted_first.sort_by_cached_key(|&index| !leaves.iter().any(|leaf| leaf.field == index as usize));
            orders.extend([smallest, wanted_first].into_iter().filter(|order| *order != declared));
        }
        let reordered = orders.iter().flat_map(|order| {
            [None].into_iter().chain(raised.clone().map(Some)).filter_map(move |align| {
                let (size, traffic) = placed(order, align)?;
                let name =
                    |&index: &u32| record.fields[index as usize].name.clone().unwrap_or("(unnamed)".into());
                Some(Advice {
                    change: Change::Reorder(order.iter().map(name).collect(), align),
                    size,
                    traffic,
                })
            })
        });
        let without = all.first().map_or(measure(&now), |it| measure(&it.traffic));
        all.extend(cheapest(reordered.collect()).filter(|it| measure(&it.traffic) < without));
    }
    all.extend(struct_of_arrays(record, leaves));
    all.retain(|it| measure(&it.traffic) < measure(&now));
    all
}

/// The size, and what the leaves cost, with the members in `order`.
fn rearranged(
    record: &Record,
    recipe: &Recipe,
    leaves: &[Leaf],
    order: &[u32],
    align: u32,
) -> Option<(u64, Traffic)> {
    let (mut recipe, mut scratch) = (recipe.clone(), Scratch::default());
    recipe.spec.aligned = recipe.spec.aligned.max(Some(align));
    let size = recipe.trial(order, &mut scratch).filter(|_| recipe.members.len() == order.len())?.size;
    let mut starts = vec![0; order.len()];
    order
        .iter()
        .zip(&scratch.placements)
        .for_each(|(&index, placed)| starts[index as usize] = placed.bit_offset);
    let moved = |leaf: &Leaf| {
        let (field, start) = (&record.fields[leaf.field], starts[leaf.field]);
        let offset = start / 8 + leaf.offset - field.bit_offset / 8;
        offset..if field.bitfield { (start + field.bit_size).div_ceil(8) } else { offset + leaf.size }
    };
    let warp = Warp::new(leaves.iter().map(moved).collect(), align.into(), size, 0).ok()?;
    Some((size, warp.traffic))
}

/// Members that share bytes, as in a union, cannot be parted.
fn struct_of_arrays(record: &Record, leaves: &[Leaf]) -> Option<Advice> {
    let mut ranges: Vec<_> = leaves.iter().map(|leaf| (leaf.offset, leaf.offset + leaf.size)).collect();
    ranges.sort_unstable();
    let mut traffic = ranges.windows(2).all(|pair| pair[0].1 <= pair[1].0).then(Traffic::default)?;
    for leaf in leaves {
        let width = lowest_bit(leaf.element).min(leaf.align.unwrap_or(WIDEST_LOAD));
        let one = Warp::new(std::iter::once(0..leaf.element).collect(), width, leaf.element, 0).ok()?.traffic;
        traffic = (0..leaf.size / leaf.element).fold(traffic, |sum, _| sum.plus(one));
    }
    Some(Advice { change: Change::StructOfArrays, size: record.size, traffic })
}
