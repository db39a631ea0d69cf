//! Reads one number.

use std::sync::Arc;

use foldhash::HashMap;
use padmap_model::{Endian, FloatFormat, Text};

use super::Float;

#[derive(Clone, Copy, Debug)]
pub enum Value {
    Signed(i128),
    Unsigned(u128),
    Float(Float),
}

#[derive(Clone, Debug)]
pub enum Meaning {
    Integer,
    Character,
    Bool,
    Pointer,
    /// The first name of each value, by its two's complement.
    Enum(Arc<HashMap<u128, Text>>),
    Float(FloatFormat),
}

/// Some bits of at most 17 bytes.
#[derive(Clone, Debug)]
pub struct Scalar {
    pub meaning: Meaning,
    pub is_signed: bool,
    pub endian: Endian,
    /// How many bytes it touches.
    pub span: u8,
    /// How many bits it has.
    pub width: u8,
    /// How many less significant bits those bytes have.
    shift: u8,
    /// The size of its type, in bytes.
    pub type_size: u8,
}

impl Scalar {
    /// All of `size` bytes, which are from 1 to 16.
    pub fn new(meaning: Meaning, is_signed: bool, size: u8, endian: Endian) -> Self {
        Self { meaning, is_signed, endian, span: size, width: 8 * size, shift: 0, type_size: size }
    }

    /// As a bit-field that starts at bit `first`, in allocation order, of its first byte.
    pub(super) fn narrowed(self, first: u8, width: u8) -> Self {
        let span = (first + width).div_ceil(8);
        let shift = if self.endian == Endian::Little { first } else { 8 * span - first - width };
        Self { span, width, shift, ..self }
    }

    /// Its bits alone, from the start of `bytes`.
    #[inline(always)]
    pub fn bits(&self, bytes: &[u8]) -> u128 {
        match self.top_of_word(bytes) {
            Some(top) => (top >> (64 - self.width)).into(),
            None => self.top_bits(bytes) >> (128 - self.width),
        }
    }

    #[inline(always)]
    pub fn read(&self, bytes: &[u8]) -> Value {
        match self.meaning {
            Meaning::Float(format) => Value::Float(Float::new(format, self.bits(bytes), self.endian)),
            _ if self.is_signed => Value::Signed(match self.top_of_word(bytes) {
                Some(top) => (top as i64 >> (64 - self.width)).into(),
                None => self.top_bits(bytes) as i128 >> (128 - self.width),
            }),
            _ => Value::Unsigned(self.bits(bytes)),
        }
    }

    /// The enumerator that `bytes` hold, if they hold one.
    #[inline]
    pub fn name(&self, bytes: &[u8]) -> Option<&Text> {
        let Meaning::Enum(names) = &self.meaning else { return None };
        names.get(&self.read(bytes).twos_complement()?)
    }

    /// Its bits, moved up to the top of a word, if one load gets them. That takes no branch on its size.
    #[inline(always)]
    fn top_of_word(&self, bytes: &[u8]) -> Option<u64> {
        let word = *bytes.first_chunk().filter(|_| self.span <= 8)?;
        let low = match self.endian {
            Endian::Little => u64::from_le_bytes(word),
            Endian::Big => u64::from_be_bytes(word) >> (64 - 8 * self.span),
        };
        Some(low >> self.shift << (64 - self.width))
    }

    /// The same for any size.
    fn top_bits(&self, bytes: &[u8]) -> u128 {
        let (span, shift) = (usize::from(self.span), usize::from(self.shift));
        let bits = (0..span).fold(0, |bits, rank| {
            let byte = u128::from(bytes[if self.endian == Endian::Little { rank } else { span - 1 - rank }]);
            bits | if rank == 0 { byte >> shift } else { byte << (8 * rank - shift) }
        });
        bits << (128 - self.width)
    }
}

impl Value {
    /// `None` for a floating one.
    pub fn twos_complement(self) -> Option<u128> {
        match self {
            Self::Signed(number) => Some(number as u128),
            Self::Unsigned(number) => Some(number),
            Self::Float(_) => None,
        }
    }
}
