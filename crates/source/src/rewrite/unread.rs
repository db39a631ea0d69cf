//! What can be told of text that no unit has read: false `#if` groups, files that are not built here, and macros.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use padmap_model::{Naming, Record, Text};

use super::Objection;
use super::edit::{Piece, pieces};
use crate::preprocess::{DirectiveKind, Header};

/// Among a file's groups that were read, says that none of it was.
pub const WHOLE_FILE: u32 = u32::MAX;

/// Whether it follows `struct`, and its text.
type Name<'t> = (bool, &'t [u8]);

pub(super) struct Token<'t> {
    pub is_word: bool,
    pub at: usize,
    pub text: &'t [u8],
}

pub(super) fn tokens(text: &[u8], range: Range<usize>) -> Vec<Token<'_>> {
    let code = pieces(text, range).filter(|(piece, _)| *piece != Piece::Comment);
    code.map(|(piece, range)| Token { is_word: piece == Piece::Word, at: range.start, text: &text[range] })
        .collect()
}

/// The names on whose order `tokens` may depend, each with its index.
fn names<'t>(tokens: &[Token<'t>]) -> impl Iterator<Item = (Name<'t>, usize)> {
    // To declare a pointer depends on no order, unless the text goes on to its bytes.
    let takes_sizes = tokens.iter().any(|token| matches!(token.text, b"sizeof" | b"offsetof"));
    let counts = move |&index: &usize| {
        let mut rest = tokens[index + 1..].iter().skip_while(|token| token.text == b"const").peekable();
        let is_pointer = rest.peek().is_some_and(|token| token.text == b"*");
        takes_sizes || !is_pointer || rest.find(|token| token.text != b"*").is_none_or(|token| !token.is_word)
    };
    let words = (0..tokens.len()).filter(|&index| tokens[index].is_word).filter(counts);
    words.map(|index| ((index > 0 && tokens[index - 1].text == b"struct", tokens[index].text), index))
}

/// For a part of an initialiser.
pub fn has_positional_value(text: &[u8]) -> bool {
    is_positional(&tokens(text, 0..text.len()))
}

fn is_positional(tokens: &[Token]) -> bool {
    let (mut starts_value, mut depth) = (true, 0);
    tokens.iter().enumerate().any(|(index, token)| {
        depth += i32::from(token.text == b"(") - i32::from(token.text == b")");
        let is_zero = token.text == b"0" && tokens.get(index + 1).is_some_and(|next| next.text == b"}");
        std::mem::replace(&mut starts_value, depth == 0 && matches!(token.text, b"{" | b","))
            && !matches!(token.text, b"." | b"[" | b"{" | b"}" | b"#")
            && !is_zero
    })
}

/// The names in some statements that stand for more than one member, if those statements can reach bytes.
pub fn reached_as_bytes(text: &[u8]) -> Vec<&[u8]> {
    let tokens = tokens(text, 0..text.len());
    let text_at = |index: usize| tokens.get(index).map_or(&[][..], |token| token.text);
    let reaches = |index: usize| {
        let word = String::from_utf8_lossy(text_at(index)).to_lowercase();
        ["sizeof", "offsetof", "read", "write", "send", "recv", "mem"].iter().any(|part| word.contains(part))
            && tokens[index].is_word
            || word == "*" && text_at(index + 1) == b")"
    };
    let is_whole = |&index: &usize| {
        tokens[index].is_word
            && !matches!(text_at(index + 1), b"." | b"-" | b"[")
            && !matches!(text_at(index.wrapping_sub(1)), b"." | b">")
    };
    if (0..tokens.len()).any(reaches) {
        (0..tokens.len()).filter(is_whole).map(text_at).collect()
    } else {
        Vec::new()
    }
}

/// For each name, the file and the offset of its first mention, and what that lies in.
pub struct Mentions<'h>(HashMap<Name<'h>, (&'h Header, usize, &'static str)>);

const NOT_BUILT: &str = "it is used in code that this configuration does not build";

impl<'h> Mentions<'h> {
    pub fn of_files(files: impl Iterator<Item = &'h (Arc<Header>, HashSet<u32>)>) -> Self {
        let (mut mentions, mut macros) = (Self(HashMap::default()), HashMap::<_, Vec<_>>::default());
        for (header, taken) in files {
            if taken.contains(&WHOLE_FILE) {
                mentions.add(header, 0..header.text.len());
                continue;
            }
            let mut index = 0;
            while let Some(directive) = header.directives.get(index) {
                if (directive.kind.opens() || directive.kind.continues()) && !taken.contains(&(index as u32))
                {
                    index = directive.group_end as usize;
                    mentions.add(header, directive.resume as usize..header.directives[index].hash as usize);
                    continue;
                }
                index += 1;
                let line = (directive.kind == DirectiveKind::Define)
                    .then(|| tokens(&header.text, directive.operands as usize..directive.resume as usize));
                if let Some((name, body)) = line.as_ref().and_then(|line| line.split_first()) {
                    mentions.add_literals(header, body);
                    macros.entry(name.text).or_default().extend(names(body).map(|(name, _)| name));
                }
            }
        }
        // Who mentions a macro mentions all that is in it.
        let mut waiting: Vec<_> = mentions.0.iter().map(|(name, mention)| (name.1, *mention)).collect();
        waiting.sort_by_key(|&(name, _)| name);
        while let Some((name, mention)) = waiting.pop() {
            for inner in macros.remove(name).unwrap_or_default() {
                waiting.push((inner.1, *mentions.0.entry(inner).or_insert(mention)));
            }
        }
        mentions
    }

    fn add(&mut self, header: &'h Header, range: Range<usize>) {
        let (tokens, is_c) =
            (tokens(&header.text, range), header.path.extension().is_some_and(|it| it == "c" || it == "h"));
        for (name, index) in names(&tokens) {
            // In C++ a tag needs no `struct`.
            for name in [name, (name.0 || !is_c, name.1)] {
                self.0.entry(name).or_insert((header, tokens[index].at, NOT_BUILT));
            }
        }
    }

    /// A header's users may expand a macro that the project does not.
    fn add_literals(&mut self, header: &'h Header, body: &[Token<'h>]) {
        for (name, index) in names(body) {
            if let [close, open, rest @ ..] = &body[index + 1..]
                && (close.text, open.text) == (b")", b"{")
                && is_positional(
                    &rest[..rest.iter().position(|token| token.text == b"}").map_or(0, |end| end + 1)],
                )
            {
                self.0.entry(name).or_insert((header, open.at, "a macro gives its members by position"));
            }
        }
    }

    pub fn of(&self, record: &Record, typedefs: &BTreeSet<Text>) -> Option<Objection> {
        let tag = record.name.iter().map(|name| (record.naming == Naming::Tag, name));
        let mut names = tag.chain(record.aliases.iter().chain(typedefs).map(|alias| (false, alias)));
        let &(header, at, why) = names.find_map(|(is_tag, name)| self.0.get(&(is_tag, name.as_bytes())))?;
        Some(Objection::at(why, header, at))
    }
}
