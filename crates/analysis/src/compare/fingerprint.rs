//! Gives each distinct arrangement of bytes a number, the same on every target.

use std::collections::HashMap;

use padmap_model::{Endian, Field, Layouts, RecordId, Text};

#[derive(PartialEq, Eq, Hash)]
struct FieldPrint<'a> {
    name: &'a Option<Text>,
    bits: (u64, u64),
    order: Option<Endian>,
    inside: Option<u32>,
}

pub struct Fingerprints<'a> {
    layouts: &'a [Layouts],
    byte_order: bool,
    known: HashMap<(u64, Vec<FieldPrint<'a>>), u32>,
    /// For each target, the number of each record in its pool.
    numbers: Vec<Vec<Option<u32>>>,
}

/// Whether a field takes part of a byte, so that it matters from which end bits are counted.
pub fn has_bit_order(field: &Field) -> bool {
    field.bitfield && !(field.bit_offset | field.bit_size).is_multiple_of(8)
}

impl<'a> Fingerprints<'a> {
    pub fn new(layouts: &'a [Layouts], byte_order: bool) -> Self {
        Self {
            layouts,
            byte_order,
            known: HashMap::new(),
            numbers: layouts.iter().map(|layouts| vec![None; layouts.pool.len()]).collect(),
        }
    }

    /// The record's alignment is no part of it.
    pub fn of(&mut self, target: usize, id: RecordId) -> u32 {
        let (layouts, numbers) = (&self.layouts[target], &mut self.numbers[target]);
        // Records can hold one another too deep for recursion.
        let mut waiting = vec![id];
        while let Some(&id) = waiting.last() {
            let record = &layouts[id];
            if numbers[id.0 as usize].is_some() {
                waiting.pop();
                continue;
            }
            let before = waiting.len();
            waiting.extend(
                record
                    .fields
                    .iter()
                    .filter_map(|field| field.record)
                    .filter(|held| numbers[held.0 as usize].is_none()),
            );
            if waiting.len() > before {
                continue;
            }
            let print = |field: &'a Field| FieldPrint {
                name: &field.name,
                bits: (field.bit_offset, field.bit_size),
                order: (has_bit_order(field) || self.byte_order && field.is_multibyte)
                    .then_some(layouts.endian),
                inside: field.record.and_then(|held| numbers[held.0 as usize]),
            };
            let fields =
                record.fields.iter().filter(|field| !field.is_unnamed_bit_field()).map(print).collect();
            let next = self.known.len() as u32;
            numbers[id.0 as usize] = Some(*self.known.entry((record.size, fields)).or_insert(next));
        }
        numbers[id.0 as usize].unwrap_or_default()
    }
}
