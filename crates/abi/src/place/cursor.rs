use padmap_model::{Event, Gap, Rule, Step};

use super::{Placement, TooLarge};

/// The next free bit of a record that is being laid out, and the log of how it got there.
pub(super) struct Cursor<'a> {
    /// The next free bit.
    pub bit: u64,
    /// The strictest alignment that a member has given the record.
    pub record_align: u32,
    /// The Microsoft-style storage unit that the last member left open.
    pub unit: Option<Unit>,
    /// As it was after the last member.
    pub before_end: State,
    greatest_bit: u64,
    overlapped_end: u64,
    is_union: bool,
    max_size: u64,
    member: Option<u32>,
    placements: &'a mut Vec<Placement>,
    events: Option<&'a mut Vec<Event>>,
}

/// All that a member's place depends on of those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The next free bit.
    pub bit: u64,
    pub(super) record_align: u32,
    pub(super) unit: Option<Unit>,
    pub(super) greatest_bit: u64,
    pub(super) follows_bit_field: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Unit {
    pub start_bit: u64,
    /// In bytes.
    pub size: u64,
}

impl Unit {
    pub fn end_bit(self) -> u64 {
        self.start_bit + self.size * 8
    }
}

impl<'a> Cursor<'a> {
    pub fn new(
        is_union: bool,
        max_size: u64,
        placements: &'a mut Vec<Placement>,
        events: Option<&'a mut Vec<Event>>,
    ) -> Self {
        Self {
            bit: 0,
            record_align: 1,
            unit: None,
            before_end: State::default(),
            greatest_bit: 0,
            overlapped_end: 0,
            is_union,
            max_size,
            member: None,
            placements,
            events,
        }
    }

    pub fn report(&mut self, step: Step) {
        if let Some(events) = &mut self.events {
            events.push(Event { member: self.member, step });
        }
    }

    pub fn begin_member(&mut self, index: usize) -> Result<(), TooLarge> {
        self.check_size()?;
        self.member = Some(index as u32);
        if self.is_union {
            self.greatest_bit = self.greatest_bit.max(self.bit);
            self.bit = 0;
        }
        Ok(())
    }

    /// Moves past every member. What follows is about the record as a whole.
    pub fn end_members(&mut self) {
        let Self { bit, record_align, unit, greatest_bit, .. } = *self;
        self.before_end = State { bit, record_align, unit, greatest_bit, follows_bit_field: false };
        self.member = None;
        self.close_unit(Gap::UnitEnds);
        if self.is_union {
            self.bit = self.bit.max(self.greatest_bit);
        } else if self.greatest_bit > self.bit {
            self.advance(self.greatest_bit, Gap::UnitEnds);
        }
    }

    /// The bytes used so far.
    pub fn check_size(&self) -> Result<u64, TooLarge> {
        Some(self.bit.div_ceil(8)).filter(|&size| size <= self.max_size).ok_or(TooLarge)
    }

    /// Reports the alignment from which the rules start, and returns it.
    pub fn own(&mut self, align: u32) -> u32 {
        self.report(Step::Own { align });
        align
    }

    /// Reports that `rule` turned the alignment `from` into `to`, if it did, and returns `to`.
    pub fn adjust(&mut self, from: u32, to: u32, rule: Rule) -> u32 {
        if from != to {
            self.report(Step::Adjust { from, to, rule });
        }
        to
    }

    pub fn cap(&mut self, align: u32, most: Option<u32>, rule: Rule) -> u32 {
        self.adjust(align, most.map_or(align, |most| align.min(most)), rule)
    }

    pub fn raise(&mut self, align: u32, least: Option<u32>, rule: Rule) -> u32 {
        self.adjust(align, least.map_or(align, |least| align.max(least)), rule)
    }

    pub fn align_record(&mut self, align: u32) {
        self.record_align = self.record_align.max(align);
    }

    /// Gives the record a bit-field's alignment, or reports that the rules do not.
    pub fn align_record_if(&mut self, counts: bool, align: u32) {
        match counts {
            true => self.align_record(align),
            false if align > 1 => self.report(Step::Uncounted),
            false => {}
        }
    }

    pub fn advance(&mut self, to_bit: u64, gap: Gap) {
        self.report(Step::Advance { from_bit: self.bit, to_bit, gap });
        self.bit = to_bit;
    }

    pub fn round_up(&mut self, align: u32, gap: Gap) {
        self.advance(self.bit.next_multiple_of(u64::from(align) * 8), gap);
    }

    pub fn align_to(&mut self, align: u32) {
        self.round_up(align, Gap::Alignment { align });
    }

    pub fn place(&mut self, bit_size: u64, align: u32) {
        self.report(Step::Place { bit_offset: self.bit, bit_size });
        self.placements.push(Placement { bit_offset: self.bit, align });
        self.bit += bit_size;
    }

    /// Places a member that takes no room.
    pub fn place_at(&mut self, bit_offset: u64, bit_size: u64, align: u32) {
        self.report(Step::Place { bit_offset, bit_size });
        self.placements.push(Placement { bit_offset, align });
    }

    /// As [`Self::place`], for what is no member.
    pub fn take(&mut self, bit_size: u64) {
        self.report(Step::Place { bit_offset: self.bit, bit_size });
        self.bit += bit_size;
    }

    pub fn last_placed(&self) -> u64 {
        self.placements.last().map_or(0, |last| last.bit_offset)
    }

    /// The class goes on at least to `bit`, though other parts may lie before that.
    pub fn must_reach(&mut self, bit: u64) {
        self.overlapped_end = self.overlapped_end.max(bit);
    }

    /// Moves past all that overlaps, up to `bit` at least. What follows is about the class as a whole.
    pub fn end_class(&mut self, bit: u64) {
        self.member = None;
        if self.overlapped_end.max(bit) > self.bit {
            self.advance(self.overlapped_end.max(bit), Gap::Overhang);
        }
    }

    /// Puts in a piece, with `steps` as its events, before the one at `index`. The pieces that `moves` marks, among
    /// them all the `members`, move on by `bits`.
    pub fn inject(&mut self, index: usize, steps: &[Step], bits: u64, moves: &[bool], members: usize) {
        self.bit += bits;
        self.placements.iter_mut().rev().take(members).for_each(|placement| placement.bit_offset += bits);
        let Some(events) = &mut self.events else { return };
        for event in events.iter_mut() {
            if event.member.is_none_or(|piece| moves[piece as usize]) {
                event.step = event.step.moved_by(bits);
            }
            event.member = event.member.map(|piece| piece + u32::from(piece as usize >= index));
        }
        events.extend(steps.iter().map(|&step| Event { member: Some(index as u32), step }));
    }

    /// Joins the open unit if it has this size and room for `width` bits; else closes it.
    pub fn join_unit(&mut self, size: u64, width: u32) -> bool {
        let Some(unit) = self.unit else { return false };
        let gap = match width {
            0 => Gap::UnitEnds,
            _ if unit.size != size => Gap::UnitSizeDiffers,
            _ if self.bit + u64::from(width) > unit.end_bit() => Gap::UnitFull,
            _ => {
                self.report(Step::Unit { unit_bit: unit.start_bit, unit_size: size, joined: true });
                return true;
            }
        };
        self.close_unit(gap);
        false
    }

    pub fn open_unit(&mut self, size: u64) {
        self.report(Step::Unit { unit_bit: self.bit, unit_size: size, joined: false });
        self.unit = Some(Unit { start_bit: self.bit, size });
    }

    /// Lets later members into the rest of the open unit, which the record must still contain.
    pub fn abandon_unit(&mut self) {
        self.greatest_bit = self.greatest_bit.max(self.unit.take().map_or(0, Unit::end_bit));
    }

    pub fn close_unit(&mut self, gap: Gap) {
        if let Some(unit) = self.unit.take() {
            self.advance(unit.end_bit(), gap);
        }
    }

    /// Reports the System V unit, of `size` bytes aligned to `align`, in which the next bit lies.
    pub fn report_unit_here(&mut self, size: u64, align: u32) {
        let unit_bit = self.bit - self.bit % (u64::from(align) * 8);
        self.report(Step::Unit { unit_bit, unit_size: size, joined: unit_bit != self.bit });
    }
}
