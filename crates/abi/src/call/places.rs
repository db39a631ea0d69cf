//! Where a value lies at a call, and the registers and the stack from which places are handed out.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// By its full-width name.
    Register(&'static str),
    /// `offset` counts from the stack pointer just before the call instruction. `size` is rounded up to whole slots.
    Stack { offset: u64, size: u64 },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub slot: Slot,
    /// The bytes of the value that start there.
    pub bytes: Range<u64>,
}

/// How one argument or result travels.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Passing {
    /// In the order of the value's bytes. Empty if nothing is passed.
    pub places: Vec<Place>,
    /// Whether the places hold the address of the value.
    pub by_reference: bool,
    /// A register that holds the same bytes again.
    pub also_in: Option<&'static str>,
    /// The rules that decided it, in order.
    pub reasons: Vec<String>,
}

impl Place {
    pub(super) fn register(name: &'static str, bytes: Range<u64>) -> Self {
        Self { slot: Slot::Register(name), bytes }
    }
}

impl Passing {
    pub(super) fn new(places: impl IntoIterator<Item = Place>, reason: impl Into<String>) -> Self {
        Self { places: places.into_iter().collect(), reasons: vec![reason.into()], ..Self::default() }
    }

    /// `size` bytes in the first of `names`, `each` to a register.
    pub(super) fn in_registers(names: &'static [&'static str], size: u64, each: u64, reason: &str) -> Self {
        Self::new(Bank::new(names).take(size, each), reason)
    }

    pub(super) fn empty() -> Self {
        Self::new([], "It holds no data, so nothing is passed.")
    }

    /// With a reason that comes before the others.
    pub(super) fn because(mut self, reason: impl Into<String>) -> Self {
        self.reasons.insert(0, reason.into());
        self
    }

    /// As the passing of the pointer that stands for a value.
    pub(super) fn referring(self, reason: impl Into<String>) -> Self {
        Self { by_reference: true, ..self.because(reason) }
    }
}

/// Registers that are taken in order.
pub(super) struct Bank {
    names: &'static [&'static str],
    pub used: usize,
}

impl Bank {
    pub fn new(names: &'static [&'static str]) -> Self {
        Self { names, used: 0 }
    }

    pub fn left(&self) -> u64 {
        self.names.len().saturating_sub(self.used) as u64
    }

    pub fn skip(&mut self, count: u64) {
        self.used += count.min(self.left()) as usize;
    }

    pub fn drop_last(&mut self, count: u64) {
        self.names = &self.names[..self.names.len() - count.min(self.left()) as usize];
    }

    pub fn close(&mut self) {
        self.used = self.names.len();
    }

    /// Says whether one was skipped.
    pub fn skip_to_even(&mut self) -> bool {
        let is_odd = self.used % 2 == 1;
        self.skip(is_odd.into());
        is_odd
    }

    pub fn next(&mut self, bytes: Range<u64>) -> Option<Place> {
        let name = self.names.get(self.used)?;
        self.used += 1;
        Some(Place::register(name, bytes))
    }

    /// Registers for as many of `size` bytes as there is room for, `each` to a register.
    pub fn take(&mut self, size: u64, each: u64) -> Vec<Place> {
        (0..size).step_by(each as usize).map_while(|start| self.next(start..size.min(start + each))).collect()
    }
}

/// The arguments' part of the stack.
pub(super) struct Stack {
    pub size: u64,
    /// What the stack pointer must be a multiple of.
    pub align: u32,
}

impl Stack {
    pub fn aligned_to(align: u32) -> Self {
        Self { size: 0, align }
    }

    /// Puts `bytes` of a value at the next multiple of `align`, in a multiple of `slot` bytes.
    pub fn push(&mut self, bytes: Range<u64>, slot: u32, align: u32) -> Place {
        let offset = self.size.next_multiple_of(align.max(slot).into());
        let size = (bytes.end - bytes.start).next_multiple_of(slot.into());
        (self.size, self.align) = (offset + size, self.align.max(align));
        Place { slot: Slot::Stack { offset, size }, bytes }
    }

    /// As [`Self::push`], with the reasons for any padding.
    pub fn pass(&mut self, bytes: Range<u64>, slot: u32, align: u32, reason: impl Into<String>) -> Passing {
        let (before, length) = (self.size, bytes.end - bytes.start);
        let mut passing = Passing::new([self.push(bytes, slot, align)], reason);
        let rounded = length.next_multiple_of(slot.into());
        if self.size - rounded > before {
            let (align, skipped) = (align.max(slot), self.size - rounded - before);
            passing
                .reasons
                .push(format!("It aligns to {align} there, so {skipped} bytes before it are padding."));
        }
        if rounded > length {
            passing.reasons.push(format!(
                "The stack has slots of {slot} bytes, so its size of {length} is rounded up to {rounded}."
            ));
        }
        passing
    }

    /// Passes `size` bytes in what is left of `bank`, a `word` to a register, and the rest here.
    pub fn pass_split(&mut self, bank: &mut Bank, size: u64, word: u32, reason: &str) -> Passing {
        let places = bank.take(size, word.into());
        let mut passing = self.pass(places.len() as u64 * u64::from(word)..size, word, word, reason);
        passing.places.splice(..0, places);
        passing
    }
}
