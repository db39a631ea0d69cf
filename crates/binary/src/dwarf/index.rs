//! From an entry's position in its unit to its node, in a bit and a half for each byte of the unit.

use crate::graph::TypeId;

pub struct Index {
    /// For each 64 bytes: a bit for each at which an entry with a node starts, and how many start before them.
    words: Vec<(u64, u32)>,
    ids: Vec<TypeId>,
}

impl Index {
    pub fn new(unit_length: usize) -> Self {
        Self { words: vec![(0, 0); unit_length.div_ceil(64)], ids: Vec::new() }
    }

    /// Positions must rise.
    #[inline]
    pub fn insert(&mut self, position: usize, id: TypeId) {
        let (bits, before) = &mut self.words[position / 64];
        if *bits == 0 {
            *before = self.ids.len() as u32;
        }
        *bits |= 1 << (position % 64);
        self.ids.push(id);
    }

    #[inline]
    pub fn get(&self, position: usize) -> TypeId {
        let bit = 1 << (position % 64);
        match self.words.get(position / 64) {
            Some(&(bits, before)) if bits & bit != 0 => {
                self.ids[(before + (bits & (bit - 1)).count_ones()) as usize]
            }
            _ => TypeId::UNKNOWN,
        }
    }
}
