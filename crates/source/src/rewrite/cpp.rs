//! What in a C++ file may depend on the order of some class's members.
//!
//! C++'s expressions are not parsed, so this goes by the text, and does not know which class is meant.

use super::unread::{Token, tokens};
use crate::preprocess::Header;

/// Which classes something may concern.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    All,
    /// Those that have no constructor and only public members.
    Aggregates,
}

/// The words before a brace that show it to be for no class of the user's.
const PLAIN: &str = "const constexpr static inline unsigned signed char short int long float double bool std string string_view vector array map \
    unordered_map set pair size_t int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t";

fn is_in(list: &str, word: &[u8]) -> bool {
    list.split(' ').any(|known| known.as_bytes() == word)
}

/// Whether the brace at `open` starts a list of values that may be a class's.
fn is_list(tokens: &[Token], open: usize) -> bool {
    let (mut depth, mut has_comma, mut has_statement, mut length) = (0, false, false, 0);
    for token in &tokens[open + 1..] {
        match token.text {
            b"{" | b"(" | b"[" => depth += 1,
            b"}" | b")" | b"]" if depth == 0 => break,
            b"}" | b")" | b"]" => depth -= 1,
            b";" if depth == 0 => return false,
            b";" => has_statement = true,
            b"," => has_comma |= depth == 0,
            _ => {}
        }
        length += 1;
    }
    let start = tokens[..open]
        .iter()
        .rposition(|token| matches!(token.text, b";" | b"{" | b"}" | b"(" | b")"))
        .map_or(0, |end| end + 1);
    let words: Vec<_> = tokens[start..open]
        .iter()
        .filter(|token| token.is_word && !token.text[0].is_ascii_digit())
        .map(|token| token.text)
        .collect();
    let is_label = |word: &&&[u8]| is_in("public protected private", word);
    let is_plain = matches!(&words[..], [types @ .., _] if types.iter().any(|word| !is_label(&word)) && types.iter().all(|word| is_in(PLAIN, word) || is_label(&word)));
    let is_body = words.iter().any(|word| is_in("enum namespace", word));
    (has_comma || !has_statement)
        && length > usize::from(tokens.get(open + 1).is_some_and(|first| first.text == b"0"))
        && !is_plain
        && !is_body
}

/// The first of each reach, with why it matters and its offset.
pub fn hazards(file: &Header, is_cpp20: bool) -> Vec<(Reach, &'static str, usize)> {
    let tokens = tokens(&file.text, 0..file.text.len());
    let text = |index: usize| tokens.get(index).map_or(&[][..], |token| token.text);
    let hazard = |index: usize| {
        let word = String::from_utf8_lossy(text(index));
        Some(match (text(index), text(index + 1), text(index + 2)) {
            (b"auto", b"[", _) | (b"auto", b"&", b"[" | b"&")
                if (1..4).any(|ahead| text(index + ahead) == b"[") =>
            {
                (Reach::All, "a structured binding may take it apart by position")
            }
            (b"<", b"=", b">") => (Reach::All, "a comparison may go by the order of its members"),
            (b"void", b"*", _) | (b"*", b")", _)
                if text(index + 2) != b"(" || text(index.wrapping_sub(1)) != b"(" =>
            {
                (Reach::All, "a pointer to it may be cast")
            }
            (
                b"reinterpret_cast" | b"bit_cast" | b"offsetof" | b"as_bytes" | b"asm" | b"__asm__"
                | b"volatile" | b"section",
                ..,
            ) => (Reach::All, "its bytes may be reached"),
            (_, b"(", _)
                if ["read", "write", "send", "recv", "memc", "memm", "ioctl", "mmap"]
                    .iter()
                    .any(|part| word.contains(part) && !word.contains("thread")) =>
            {
                (Reach::All, "its bytes may be read or written")
            }
            (b"{", ..) if is_list(&tokens, index) => {
                (Reach::Aggregates, "a list in braces may give its members by position, or in their order")
            }
            // Since C++20 parentheses initialise an aggregate too.
            _ if is_cpp20 && (word.contains("emplace") || word.starts_with("make_")) => {
                (Reach::Aggregates, "arguments may be passed on to its members by position")
            }
            _ => return None,
        })
    };
    let first = |reach| {
        (0..tokens.len()).find_map(|index| {
            hazard(index).filter(|found| found.0 == reach).map(|found| (reach, found.1, tokens[index].at))
        })
    };
    [Reach::All, Reach::Aggregates].into_iter().filter_map(first).collect()
}

/// Where `name(...)` or `name variable(...)` may initialise an aggregate.
pub fn parenthesised(file: &Header, names: &[&[u8]]) -> Option<usize> {
    let tokens = tokens(&file.text, 0..file.text.len());
    let initialises = |window: &&[Token]| {
        let open = if window[1].is_word { 2 } else { 1 };
        names.contains(&window[0].text) && window[open].text == b"(" && window[open + 1].text != b")"
    };
    tokens.windows(4).find(initialises).map(|window| window[0].at)
}
