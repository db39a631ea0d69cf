use std::borrow::Cow;
use std::hash::Hasher;

use padmap_model::{Text, printable};

/// A name in the file's own bytes. It ends at the first zero, which is not looked for until it is needed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Name<'a>(pub &'a [u8]);

impl<'a> Name<'a> {
    /// The name at `offset` in a table of strings.
    #[inline]
    pub fn at(table: &'a [u8], offset: usize) -> Option<Self> {
        table.get(offset..).filter(|rest| !rest.is_empty()).map(Self)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.first().is_none_or(|&byte| byte == 0)
    }

    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        &self.0[..memchr::memchr(0, self.0).unwrap_or(self.0.len())]
    }

    /// Feeds it to `hasher` a word at a time, which finds its end on the way.
    #[inline]
    pub fn hash_into(self, hasher: &mut impl Hasher) {
        const LOW_BITS: u64 = u64::from_le_bytes([1; 8]);
        let mut rest = self.0;
        loop {
            let word = u64::from_le_bytes(rest.first_chunk().copied().unwrap_or_else(|| padded(rest)));
            // The lowest bit that is set in it is the top bit of the first zero byte.
            let zeros = word.wrapping_sub(LOW_BITS) & !word & (LOW_BITS << 7);
            if zeros != 0 {
                return hasher.write_u64(word & (zeros ^ (zeros - 1)));
            }
            hasher.write_u64(word);
            rest = &rest[8..];
        }
    }

    pub fn as_str(self) -> Cow<'a, str> {
        let bytes = self.bytes();
        str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
    }

    /// Safe to print.
    pub fn text(self) -> Text {
        printable(&self.as_str()).into()
    }
}

#[cold]
fn padded(bytes: &[u8]) -> [u8; 8] {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}
