//! Every word and literal is interned once; whatever is known of a name is then found by index.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hasher};
use std::num::NonZeroU32;
use std::ops::Range;

use bumpalo::Bump;
use hashbrown::HashTable;
use padmap_model::Text;

use crate::token::Token;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symbol(pub u32);

impl Symbol {
    const FIXED: [&str; 4] = ["", "defined", "__VA_ARGS__", "__VA_OPT__"];
    pub const EMPTY: Self = Self(0);
    pub const DEFINED: Self = Self(1);
    pub const VA_ARGS: Self = Self(2);
    pub const VA_OPT: Self = Self(3);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An index into the preprocessor's macros.
pub type MacroId = NonZeroU32;

/// Spellings up to this long are hashed and compared as one block, with no branch on their length.
const BLOCK: usize = 32;

/// The macro lives beside the text, since finding a word has already brought that into the cache.
pub struct Entry<'a> {
    /// The spelling, and whatever follows it up to at least a block.
    window: &'a [u8],
    length: u32,
    /// Changed only through [`Symbols::set_definition`].
    pub definition: Option<MacroId>,
    /// The input does not settle whether, or as what, it is defined.
    pub unsettled: bool,
    /// Some macro was judged safe to skip on the strength of this name's present meaning.
    pub relied_on: bool,
}

pub struct Symbols<'a> {
    /// Each symbol with its hash, so that growing reads no text.
    table: HashTable<(u32, Symbol)>,
    entries: Vec<Entry<'a>>,
    /// A bit for the sketch of each name that has been a macro. It spares most skipped words the table.
    macro_sketches: Box<[u64; SKETCH_SLOTS]>,
    hasher: foldhash::fast::RandomState,
    arena: &'a Bump,
}

/// hashbrown takes its tag from the top bits and its bucket from the bottom ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// The first `length` bytes of `window`, and then zeros.
#[inline(always)]
fn block(window: &[u8], length: usize) -> [u128; 2] {
    static MASKS: [[u8; BLOCK]; 2] = [[0xFF; BLOCK], [0; BLOCK]];
    let (bytes, mask) = (&window[..BLOCK], &MASKS.as_flattened()[BLOCK - length..][..BLOCK]);
    let half = |bytes: &[u8], index: usize| u128::from_ne_bytes(bytes.as_chunks().0[index]);
    [half(bytes, 0) & half(mask, 0), half(bytes, 1) & half(mask, 1)]
}

const SKETCH_SLOTS: usize = 1 << 11;

/// A slot and a bit, from a word's length and its first, middle and last bytes.
#[inline(always)]
fn sketch(word: &[u8]) -> (usize, u64) {
    let ([first, .., last] | [first @ last]) = word else { return (0, 1) };
    let mixed =
        u32::from_le_bytes([*first, word[word.len() / 2], *last, word.len() as u8]).wrapping_mul(0x9E37_79B1);
    ((mixed >> 21) as usize, 1 << (mixed >> 15 & 63))
}

impl<'a> Symbols<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        let (table, entries) = (HashTable::with_capacity(896), Vec::with_capacity(896));
        let mut symbols = Self {
            table,
            entries,
            macro_sketches: Box::new([0; SKETCH_SLOTS]),
            hasher: Default::default(),
            arena,
        };
        for text in Symbol::FIXED {
            symbols.intern_copy(text.as_bytes());
        }
        symbols
    }

    /// Makes room for many more, which spares a large input most of the table's growing.
    pub fn expect_many(&mut self) {
        const MANY: usize = 50_000;
        self.table.reserve(MANY, |&(hash, _)| widen(hash));
        self.entries.reserve(MANY);
    }

    /// The symbol of the first `length` bytes of `window`, or else their hash. `window` is at least a block.
    #[inline(always)]
    fn find(&self, window: &[u8], length: usize) -> Result<Symbol, u32> {
        if length > BLOCK {
            return self.find_long(&window[..length]);
        }
        let wanted = block(window, length);
        let mut hasher = self.hasher.build_hasher();
        hasher.write_u128(wanted[0]);
        hasher.write_u128(wanted[1]);
        let hash = hasher.finish() as u32;
        let is_it = |&(_, symbol): &(u32, Symbol)| {
            let entry = &self.entries[symbol.index()];
            entry.length as usize == length && block(entry.window, length) == wanted
        };
        self.table.find(widen(hash), is_it).map(|found| found.1).ok_or(hash)
    }

    #[inline(never)]
    fn find_long(&self, text: &[u8]) -> Result<Symbol, u32> {
        let hash = self.hasher.hash_one(text) as u32;
        let is_it = |&(other, symbol): &(u32, Symbol)| other == hash && self.bytes(symbol) == text;
        self.table.find(widen(hash), is_it).map(|found| found.1).ok_or(hash)
    }

    /// The symbol of `text[word]`, if that is a macro's name. The text is padded.
    #[inline(always)]
    pub fn find_macro(&self, text: &[u8], word: Range<usize>) -> Option<Symbol> {
        let (slot, bit) = sketch(&text[word.clone()]);
        if self.macro_sketches[slot] & bit == 0 {
            return None;
        }
        self.find(&text[word.start..], word.len()).ok().filter(|&symbol| self[symbol].definition.is_some())
    }

    pub fn set_definition(&mut self, symbol: Symbol, definition: Option<MacroId>) {
        let (slot, bit) = sketch(self.bytes(symbol));
        self.macro_sketches[slot] |= bit;
        self.entries[symbol.index()].definition = definition;
    }

    /// Interns `text[word]`. The text is padded.
    #[inline(always)]
    pub fn intern(&mut self, text: &'a [u8], word: Range<usize>) -> Symbol {
        let window = &text[word.start..];
        self.find(window, word.len()).unwrap_or_else(|hash| self.insert(hash, window, word.len()))
    }

    pub fn intern_copy(&mut self, text: &[u8]) -> Symbol {
        let mut short = [0; BLOCK];
        let window = match short.get_mut(..text.len()) {
            Some(start) => {
                start.copy_from_slice(text);
                &short
            }
            None => text,
        };
        self.find(window, text.len())
            .unwrap_or_else(|hash| self.insert(hash, self.arena.alloc_slice_copy(window), text.len()))
    }

    #[inline(never)]
    fn insert(&mut self, hash: u32, window: &'a [u8], length: usize) -> Symbol {
        let symbol = Symbol(self.entries.len() as u32);
        self.entries.push(Entry {
            window,
            length: length as u32,
            definition: None,
            unsettled: false,
            relied_on: false,
        });
        self.table.insert_unique(widen(hash), (hash, symbol), |&(hash, _)| widen(hash));
        symbol
    }

    pub fn arena(&self) -> &'a Bump {
        self.arena
    }

    pub fn bytes(&self, symbol: Symbol) -> &'a [u8] {
        let entry = &self.entries[symbol.index()];
        &entry.window[..entry.length as usize]
    }

    pub fn text(&self, symbol: Symbol) -> Cow<'a, str> {
        let bytes = self.bytes(symbol);
        // The strict check is several times quicker.
        str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
    }

    /// Like [`Self::text`], in one step.
    #[inline]
    pub fn owned_text(&self, symbol: Symbol) -> Text {
        let bytes = self.bytes(symbol);
        str::from_utf8(bytes).map_or_else(|_| Text::from_utf8_lossy(bytes), Text::new)
    }

    pub fn spelling(&self, token: Token) -> &'a [u8] {
        token.kind.punctuation().map_or_else(|| self.bytes(token.symbol), str::as_bytes)
    }
}

impl<'a> std::ops::Index<Symbol> for Symbols<'a> {
    type Output = Entry<'a>;

    fn index(&self, symbol: Symbol) -> &Entry<'a> {
        &self.entries[symbol.index()]
    }
}

impl std::ops::IndexMut<Symbol> for Symbols<'_> {
    fn index_mut(&mut self, symbol: Symbol) -> &mut Self::Output {
        &mut self.entries[symbol.index()]
    }
}
