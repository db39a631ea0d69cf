//! Every word and literal is interned once; whatever is known of a name is then found by index.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hasher};
use std::num::NonZeroU32;

use bumpalo::Bump;
use hashbrown::HashTable;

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

/// The macro lives beside the text, since finding a word has already brought that into the cache.
pub struct Entry<'a> {
    text: &'a [u8],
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
    hasher: foldhash::fast::RandomState,
    arena: &'a Bump,
}

/// hashbrown takes its tag from the top bits and its bucket from the bottom ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<'a> Symbols<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        let mut symbols = Self {
            table: HashTable::with_capacity(896),
            entries: Vec::with_capacity(896),
            hasher: Default::default(),
            arena,
        };
        for text in Symbol::FIXED {
            symbols.intern(text.as_bytes());
        }
        symbols
    }

    #[inline]
    fn hash(&self, text: &[u8]) -> u32 {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(text);
        hasher.finish() as u32
    }

    #[inline]
    fn find_hashed(&self, hash: u32, text: &[u8]) -> Option<Symbol> {
        let found = self
            .table
            .find(widen(hash), |&(other, symbol)| other == hash && self.entries[symbol.index()].text == text);
        found.map(|&(_, symbol)| symbol)
    }

    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<Symbol> {
        self.find_hashed(self.hash(text), text)
    }

    /// The symbol of `text`, if that is a macro's name.
    #[inline]
    pub fn find_macro(&self, text: &[u8]) -> Option<Symbol> {
        self.find(text).filter(|&symbol| self[symbol].definition.is_some())
    }

    #[inline]
    pub fn intern(&mut self, text: &'a [u8]) -> Symbol {
        let hash = self.hash(text);
        self.find_hashed(hash, text).unwrap_or_else(|| self.insert(hash, text))
    }

    pub fn intern_copy(&mut self, text: &[u8]) -> Symbol {
        let hash = self.hash(text);
        self.find_hashed(hash, text).unwrap_or_else(|| self.insert(hash, self.arena.alloc_slice_copy(text)))
    }

    fn insert(&mut self, hash: u32, text: &'a [u8]) -> Symbol {
        let symbol = Symbol(self.entries.len() as u32);
        self.entries.push(Entry { text, definition: None, unsettled: false, relied_on: false });
        self.table.insert_unique(widen(hash), (hash, symbol), |&(hash, _)| widen(hash));
        symbol
    }

    pub fn arena(&self) -> &'a Bump {
        self.arena
    }

    pub fn bytes(&self, symbol: Symbol) -> &'a [u8] {
        self.entries[symbol.index()].text
    }

    pub fn text(&self, symbol: Symbol) -> Cow<'a, str> {
        String::from_utf8_lossy(self.bytes(symbol))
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
