//! Walks a unit's entries, and decodes an attribute only when it is asked for.
//!
//! Most entries have a size that their abbreviation fixes, and stepping over one of those is an addition.

use std::cell::Cell;

use foldhash::HashMap;
use gimli::{EntriesRaw, Reader, RunTimeEndian, UnitOffset};

use super::Slice;
use super::plan::{self, Form, Outline, Plan, SLOTS, Slot};
use super::unit::Unit;
use super::value::Value;
use crate::Error;
use crate::graph::Name;

/// Compilers number abbreviations from one, so nearly all are below this.
const NEAR_CODES: u64 = 1 << 14;

pub struct Cursor<'u, 'a> {
    unit: &'u Unit<'u, 'a>,
    wants_addresses: bool,
    bytes: &'a [u8],
    strings: &'a [u8],
    endian: RunTimeEndian,
    /// Where the next entry starts.
    next: usize,
    /// Where the attributes of this one do.
    start: usize,
    plan: usize,
    near: Vec<Option<Outline>>,
    far: HashMap<u64, Outline>,
    plans: Vec<Plan>,
    decoded: [Value<'a>; SLOTS],
    /// The first thing that went wrong, which ends the walk. Keeping it here keeps errors out of the hot path.
    fault: Cell<Option<Error>>,
}

impl<'u, 'a> Cursor<'u, 'a> {
    pub fn new(unit: &'u Unit<'u, 'a>, wants_addresses: bool) -> Self {
        Self {
            unit,
            wants_addresses,
            bytes: unit.entries.slice(),
            strings: unit.strings(),
            endian: unit.entries.endian(),
            next: 0,
            start: 0,
            plan: 0,
            near: Vec::new(),
            far: HashMap::default(),
            plans: Vec::new(),
            decoded: [Value::Other; SLOTS],
            fault: Cell::new(None),
        }
    }

    /// That of the next entry, from the unit's first; `None` at the end.
    #[inline]
    pub fn position(&self) -> Option<usize> {
        (self.next < self.bytes.len()).then_some(self.next)
    }

    pub fn finish(&self) -> Result<(), Error> {
        match self.fault.take() {
            None if self.next > self.bytes.len() => {
                Err(Error::Damaged("a DWARF entry runs past the end of its unit".into()))
            }
            fault => fault.map_or(Ok(()), Err),
        }
    }

    #[cold]
    fn fail(&self, error: Error) {
        self.fault.set(self.fault.take().or(Some(error)));
    }

    #[cold]
    pub fn stop(&mut self, error: Error) {
        self.fail(error);
        self.next = self.bytes.len();
    }

    fn rest(&self, from: usize) -> Slice<'a> {
        Slice::new(self.bytes.get(from..).unwrap_or_default(), self.endian)
    }

    /// Moves on to the next entry; `None` at the end of a list of children.
    #[inline(always)]
    pub fn advance(&mut self) -> Option<Outline> {
        let (code, length) = match self.bytes[self.next..] {
            [low @ ..0x80, ..] => (usize::from(low), 1),
            [low, high @ ..0x80, ..] => (usize::from(low & 0x7f) | usize::from(high) << 7, 2),
            _ => (usize::MAX, 0),
        };
        let outline = match self.near.get(code) {
            Some(&Some(outline)) => {
                self.next += length;
                outline
            }
            _ if code == 0 => {
                self.next += length;
                return None;
            }
            _ => self.unfamiliar().map_err(|error| self.stop(error)).ok()??,
        };
        (self.start, self.plan) = (self.next, outline.plan as usize);
        if outline.has_steps {
            self.take_steps();
        }
        self.next += outline.tail as usize;
        Some(outline)
    }

    #[inline(never)]
    fn unfamiliar(&mut self) -> Result<Option<Outline>, Error> {
        let mut rest = self.rest(self.next);
        let code = rest.read_uleb128()?;
        self.next = self.bytes.len() - rest.len();
        if code == 0 || self.far.contains_key(&code) {
            return Ok(self.far.get(&code).copied());
        }
        let abbreviation =
            self.unit.abbreviations.get(code).ok_or(gimli::Error::InvalidAbbreviationCode(code))?;
        let (outline, plan) =
            plan::compile(abbreviation, self.unit, self.wants_addresses, self.plans.len() as u32);
        self.plans.push(plan);
        if code < NEAR_CODES && self.near.get(code as usize).is_none_or(Option::is_none) {
            self.near.resize(self.near.len().max(code as usize + 1), None);
            self.near[code as usize] = Some(outline);
        } else {
            self.far.insert(code, outline);
        }
        Ok(Some(outline))
    }

    /// Finds where this entry's attributes are, and where it ends.
    #[inline(never)]
    fn take_steps(&mut self) {
        let (unit, Plan { places, steps, .. }) = (self.unit, &mut self.plans[self.plan]);
        for step in steps.iter() {
            self.next += step.skip as usize;
            if let Some(slot) = step.slot {
                places[slot as usize].offset = (self.next - self.start) as u32;
            }
            let rest = Slice::new(self.bytes.get(self.next..).unwrap_or_default(), self.endian);
            match step.form {
                Form::InlineString => self.next += Name(rest.slice()).bytes().len() + 1,
                Form::Decoded => {
                    let mut raw = EntriesRaw::new(
                        rest,
                        unit.header.encoding(),
                        &unit.abbreviations,
                        UnitOffset(self.next),
                    );
                    let mut read = || match step.slot {
                        None => Ok(raw.skip_attributes(&[step.specification])?),
                        Some(slot) => {
                            let value =
                                unit.value(raw.read_attribute_inline(step.specification)?.raw_value());
                            value.map(|value| self.decoded[slot as usize] = value)
                        }
                    };
                    if let Err(error) = read() {
                        return self.stop(error);
                    }
                    self.next = raw.next_offset().0;
                }
                _ => self.next += usize::from(step.size),
            }
        }
    }

    /// Moves past this entry's children, if it says where they end.
    #[inline]
    pub fn skip_children(&mut self, header_size: u64) -> bool {
        let Some(Value::Local(sibling)) = self.get(Slot::Sibling) else { return false };
        let sibling = sibling.saturating_sub(header_size);
        let is_ahead = (self.next as u64..self.bytes.len() as u64).contains(&sibling);
        if is_ahead {
            self.next = sibling as usize;
        }
        is_ahead
    }

    #[inline(always)]
    fn fixed(&self, at: usize, size: u8) -> u64 {
        // One wide load and a shift take no branch on the size.
        let unused = 64 - 8 * u32::from(size);
        match (self.bytes.get(at..).and_then(<[u8]>::first_chunk), self.endian) {
            (Some(&word), RunTimeEndian::Little) => u64::from_le_bytes(word) << unused >> unused,
            (Some(&word), RunTimeEndian::Big) => u64::from_be_bytes(word) >> unused,
            (None, _) => self.fixed_at_end(at, size),
        }
    }

    #[cold]
    fn fixed_at_end(&self, at: usize, size: u8) -> u64 {
        self.rest(at).read_uint(size.into()).unwrap_or(0)
    }

    /// Whether it has no more than a name, a type and a place.
    #[inline(always)]
    pub fn is_plain_member(&self) -> bool {
        self.plans[self.plan].is_plain_member
    }

    #[inline(always)]
    pub fn has(&self, slot: Slot) -> bool {
        self.plans[self.plan].places[slot as usize].form != Form::Absent
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot) -> Option<Value<'a>> {
        let place = self.plans[self.plan].places[slot as usize];
        let at = self.start + place.offset as usize;
        // Compilers keep to one form for an attribute, and a test for that one is cheaper than a jump.
        match (place.form, slot) {
            (Form::Absent, _) => None,
            (Form::String, Slot::Name) => {
                Some(self.string(Name::at(self.strings, self.fixed(at, place.size) as usize)))
            }
            (Form::Local, Slot::Type | Slot::Sibling) => Some(Value::Local(self.fixed(at, place.size))),
            (Form::Number, _) if slot != Slot::Name && slot != Slot::Type => {
                Some(Value::Number(self.fixed(at, place.size)))
            }
            (Form::Constant, _) => Some(Value::Number(place.offset.into())),
            _ => Some(self.in_any_form(slot)),
        }
    }

    #[inline(never)]
    fn in_any_form(&self, slot: Slot) -> Value<'a> {
        let place = self.plans[self.plan].places[slot as usize];
        let at = self.start + place.offset as usize;
        let number = || self.fixed(at, place.size);
        match place.form {
            Form::Local => Value::Local(number()),
            Form::StringIndex => self.string(self.unit.indexed_string(number() as usize).ok()),
            Form::InlineString => Value::Name(Name(self.rest(at).slice())),
            Form::Decoded => self.decoded[slot as usize],
            _ => Value::Other,
        }
    }

    #[inline(always)]
    fn string(&self, name: Option<Name<'a>>) -> Value<'a> {
        if name.is_none() {
            self.fail(super::value::stray_name());
        }
        Value::Name(name.unwrap_or_default())
    }

    /// A negative one is in two's complement.
    #[inline(always)]
    pub fn number(&self, slot: Slot) -> Option<u64> {
        if let Value::Number(number) = self.get(slot)? { Some(number) } else { None }
    }

    /// Zero if it is absent, or too large.
    #[inline(always)]
    pub fn small(&self, slot: Slot) -> u32 {
        self.number(slot).and_then(|number| number.try_into().ok()).unwrap_or(0)
    }

    #[inline(always)]
    pub fn flag(&self, slot: Slot) -> bool {
        self.number(slot).is_some_and(|number| number != 0)
    }

    #[inline(always)]
    pub fn name(&self) -> Name<'a> {
        if let Some(Value::Name(name)) = self.get(Slot::Name) { name } else { Name::default() }
    }
}
