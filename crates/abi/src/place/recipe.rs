//! A struct's members with the rules that place them, for trying other orders.

use padmap_model::{Event, Gap, Step};

use super::{ClassSpec, Cursor, Member, Placement, RecordSpec, State, TooLarge, place_with};
use crate::{Scalar, Target};

#[derive(Clone, Debug)]
pub struct Recipe {
    pub target: Target,
    pub spec: RecordSpec,
    pub members: Vec<Member>,
    /// In C++.
    pub class: Option<ClassSpec>,
}

/// What came of one order, or of the start of one.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// In bytes.
    pub size: u64,
    /// All that later members would depend on.
    pub state: State,
}

/// Members of one class can change places without changing a size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Likeness {
    /// Its size counts only as a remainder.
    Ordinary {
        align: u32,
        size: u64,
        is_empty: bool,
    },
    BitField(Member),
    /// It may have to keep clear of an empty base. The number is its index.
    Alone(usize),
}

/// Buffers that trials share.
#[derive(Default)]
pub struct Scratch {
    members: Vec<Member>,
    pub placements: Vec<Placement>,
}

impl Recipe {
    /// Places the members whose indices are `order`; `None` if that is too large.
    pub fn trial(&self, order: &[u32], scratch: &mut Scratch) -> Option<Trial> {
        scratch.members.clear();
        scratch.members.extend(order.iter().map(|&index| self.members[index as usize]));
        scratch.placements.clear();
        let mut cursor =
            Cursor::new(self.spec.is_union(), self.target.max_object_size(), &mut scratch.placements, None);
        let size = self.place(order, &scratch.members, &mut cursor).ok()?;
        let follows_bit_field = scratch.members.last().is_some_and(|last| last.width > Some(0));
        Some(Trial { size, state: State { follows_bit_field, ..cursor.before_end } })
    }

    /// `members` are those whose indices are `order`. Returns the size.
    fn place(&self, order: &[u32], members: &[Member], cursor: &mut Cursor) -> Result<u64, TooLarge> {
        let Some(class) = &self.class else {
            return Ok(place_with(&self.target, &self.spec, members, cursor)?.size);
        };
        let class = ClassSpec {
            members: order.iter().map(|&index| class.members[index as usize].clone()).collect(),
            bases: class.bases.clone(),
            overridden: class.overridden.clone(),
            ..*class
        };
        Ok(super::class::place_with(&self.target, &self.spec, &class, members, cursor)?.layout.size)
    }

    /// Whether some member may take no room, or less than its size, which no bound here allows for.
    pub fn has_overlaps(&self) -> bool {
        self.class.iter().flat_map(|class| &class.members).any(|member| member.may_overlap)
    }

    /// Each member's effective alignment, in the declared order.
    fn aligns(&self) -> Vec<u32> {
        let mut scratch = Scratch::default();
        self.trial(&(0..self.members.len() as u32).collect::<Vec<_>>(), &mut scratch);
        scratch
            .placements
            .iter()
            .map(|placement| placement.align)
            .chain(std::iter::repeat(1))
            .take(self.members.len())
            .collect()
    }

    pub fn classes(&self) -> Vec<Likeness> {
        let aligns = self.aligns();
        // No rule looks at an offset but through one of these.
        let of_bit_fields = self.members.iter().filter(|member| member.width.is_some()).flat_map(|member| {
            [
                member.layout.size.next_power_of_two(),
                member.layout.preferred_align.into(),
                member.aligned.unwrap_or(1).into(),
            ]
        });
        let period = aligns.iter().map(|&align| u64::from(align)).chain(of_bit_fields).max().unwrap_or(1);
        let may_clash = |index: usize| {
            self.class.as_ref().is_some_and(|class| {
                class.bases.iter().any(|base| base.class.has_empty_part())
                    && class.members[index].class.as_ref().is_some_and(|held| held.has_empty_part())
            })
        };
        let class = |(index, (member, &align)): (usize, (&Member, _))| match member.width {
            Some(_) => Likeness::BitField(*member),
            None if may_clash(index) => Likeness::Alone(index),
            None => Likeness::Ordinary {
                align,
                size: member.layout.size % period,
                is_empty: member.layout.size == 0,
            },
        };
        self.members.iter().zip(&aligns).enumerate().map(class).collect()
    }

    /// What the size is rounded to when the record has only `members`.
    fn rounding(&self, members: &[Member]) -> u64 {
        let mut events = Vec::new();
        let _ = super::place(&self.target, &self.spec, members, &mut Vec::new(), Some(&mut events));
        let tail = |event: &Event| match event.step {
            Step::Advance { gap: Gap::Tail { align }, .. } => Some(align.into()),
            _ => None,
        };
        events.iter().rev().find_map(tail).unwrap_or(1)
    }

    /// No order is smaller than the first number, and every size is a multiple of the second.
    pub fn lower_bound(&self) -> (u64, u64) {
        let (mut bit_fields, ordinary): (Vec<Member>, Vec<Member>) =
            self.members.iter().partition(|member| member.width.is_some());
        // Virtual bases follow the members, and on 32-bit Windows nothing is rounded after those.
        let has_virtual_bases = self
            .class
            .iter()
            .flat_map(|class| &class.bases)
            .any(|base| base.is_virtual || base.class.has_virtual_bases());
        if has_virtual_bases || self.class.is_some() && self.spec.packed {
            return (0, 1);
        }
        let mut step = self.rounding(&ordinary);
        let mut bits: u64 = ordinary.iter().map(Member::bit_size).sum();

        // What a bit-field gives its record may depend on where it lands. But of those whose types have one size,
        // one at least opens a unit, at an even place or at an odd one.
        bit_fields.retain(|member| member.width > Some(0));
        bit_fields.sort_by_key(|member| member.layout.size);
        for alike in bit_fields.chunk_by(|a, b| a.layout.size == b.layout.size) {
            let byte =
                Member { layout: self.target.scalar(Scalar::Char), width: None, aligned: None, ..alike[0] };
            let bit = Member { width: Some(1), ..byte };
            let befores: &[&[Member]] =
                if alike[0].layout.size > 1 { &[&[], &[byte], &[bit]] } else { &[&[], &[byte]] };
            let given = alike
                .iter()
                .flat_map(|&member| befores.iter().map(move |before| [before, &[member][..]].concat()));
            step = step.max(given.map(|members| self.rounding(&members)).min().unwrap_or(1));
            let width: u64 = alike.iter().map(Member::bit_size).sum();
            bits += if self.target.abi.microsoft {
                width.next_multiple_of(alike[0].layout.size * 8)
            } else {
                width
            };
        }

        // Members that align to `align` or more cannot share a block of that size.
        let aligns = self.aligns();
        let in_blocks = |align: u64| -> u64 {
            let members = self
                .members
                .iter()
                .zip(&aligns)
                .filter(|(member, own)| member.width.is_none() && u64::from(**own) >= align);
            members.map(|(member, _)| member.layout.size.next_multiple_of(align)).sum()
        };
        let by_blocks = (0..=step.ilog2()).map(|power| in_blocks(1 << power)).max().unwrap_or(0);
        (bits.div_ceil(8).max(by_blocks).next_multiple_of(step), step)
    }
}
