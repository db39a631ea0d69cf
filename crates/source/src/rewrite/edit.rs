//! Moves members in a file's own bytes. Comments and attributes go with their member; the white space between
//! members stays where it is, and so does everything else.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};
use memchr::{memchr, memmem, memrchr};

use super::{Body, Objection};

/// New text for the inside of one struct.
#[derive(Clone, Debug)]
pub struct Edit {
    pub range: Range<usize>,
    text: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Piece {
    Word,
    Comment,
    Other,
}

/// The words, comments, literals and marks in `range`, as they are written.
pub(super) fn pieces(text: &[u8], range: Range<usize>) -> impl Iterator<Item = (Piece, Range<usize>)> {
    let (text, mut at) = (&text[..range.end], range.start);
    std::iter::from_fn(move || {
        at += text.get(at..)?.iter().position(|byte| !byte.is_ascii_whitespace())?;
        let (rest, is_word) =
            (&text[at..], |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..));
        let line = || rest.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(rest.len());
        let (piece, length) = match rest {
            [b'/', b'/', ..] => (Piece::Comment, line()),
            [b'/', b'*', inside @ ..] => {
                (Piece::Comment, memmem::find(inside, b"*/").map_or(rest.len(), |end| end + 4))
            }
            [quote @ (b'"' | b'\''), ..] => {
                let mut escaped = true;
                let closes = |byte: &u8| {
                    !std::mem::replace(&mut escaped, false) && {
                        escaped = *byte == b'\\';
                        byte == quote
                    }
                };
                (Piece::Other, rest[..line()].iter().position(closes).map_or(1, |end| end + 1))
            }
            [first, ..] if is_word(first) => {
                (Piece::Word, rest.iter().take_while(|byte| is_word(byte)).count())
            }
            _ => (Piece::Other, 1),
        };
        at += length;
        Some((piece, at - length..at))
    })
}

/// A file's text as the parser counts it: without its byte-order mark, and if that says UTF-16, as UTF-8.
pub fn decoded(file: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(file) {
        Some((encoding, length)) if encoding == UTF_8 => file[length..].into(),
        Some((encoding, _)) => encoding.decode(file).0.into_owned().into_bytes().into(),
        None => file.into(),
    }
}

/// `file` with `edits`, which must not overlap, in its own encoding.
pub fn apply(file: &[u8], mut edits: Vec<Edit>) -> Vec<u8> {
    edits.sort_by_key(|edit| edit.range.start);
    let (old, mut new, mut copied) = (decoded(file), Vec::new(), 0);
    for edit in edits {
        new.extend([&old[copied..edit.range.start], &edit.text].concat());
        copied = edit.range.end;
    }
    new.extend(&old[copied..]);
    let Some((encoding, mark)) = Encoding::for_bom(file) else { return new };
    if encoding != UTF_8 {
        let bytes = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
        new = String::from_utf8_lossy(&new).encode_utf16().flat_map(bytes).collect();
    }
    [&file[..mark], &new].concat()
}

/// One declaration, with the comments that belong to it.
struct Declaration {
    whole: Range<usize>,
    /// From its first word to its semicolon.
    code: Range<usize>,
    /// The commas between its declarators.
    commas: Vec<usize>,
    defines_type: bool,
    ends_in_line_comment: bool,
    /// The indices of its members.
    members: Range<usize>,
}

fn column(text: &[u8], at: usize) -> usize {
    at - memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1)
}

fn declarations(text: &[u8], body: &Body) -> Result<Vec<Declaration>, &'static str> {
    // In C++: whether what came last declares no member, and so stays where it is.
    let mut follows_other = false;
    const ODD: &str = "there is something other than plain members between its braces";
    let mut all: Vec<Declaration> = Vec::new();
    let (mut open, mut first_comment, mut depth, mut previous_end) =
        (None::<Declaration>, None, 0, body.inside.start);
    for (piece, range) in pieces(text, body.inside.clone()) {
        let newlines =
            memchr::memchr_iter(b'\n', &text[std::mem::replace(&mut previous_end, range.end)..range.start])
                .count();
        if text[range.clone()].ends_with(b"\\") {
            return Err("it has a line that ends in a backslash");
        }
        if piece == Piece::Comment && open.is_none() {
            let line_rest = &text[range.end..][..memchr(b'\n', &text[range.end..]).unwrap_or(0)];
            let leads_next = line_rest.trim_ascii_start().first().is_some_and(u8::is_ascii_alphabetic);
            match all.last_mut().filter(|_| first_comment.is_none() && !follows_other) {
                // It stands after a member, or goes on from a comment that does.
                Some(last)
                    if newlines == 0
                        || newlines == 1
                            && !leads_next
                            && last.whole.end > last.code.end
                            && column(text, range.start) > column(text, last.code.start) + 1 =>
                {
                    (last.whole.end, last.ends_in_line_comment) = (range.end, text[range.start + 1] == b'/');
                }
                None if newlines == 0 && first_comment.is_none() && !leads_next => {}
                _ => first_comment = first_comment.or(Some(range.start)),
            }
            continue;
        }
        let next_member = all.last().map_or(0, |last| last.members.end);
        let current = open.get_or_insert_with(|| Declaration {
            whole: first_comment.take().unwrap_or(range.start)..0,
            code: range.start..0,
            commas: Vec::new(),
            defines_type: false,
            ends_in_line_comment: false,
            members: next_member..next_member,
        });
        let (so_far, end) = (text[current.code.start..range.start].trim_ascii(), range.end);
        let has_member = body.members.get(next_member).is_some_and(|member| member.name < end);
        follows_other = body.is_cpp
            && match (&text[range.clone()], depth) {
                (b":", 0) => matches!(so_far, b"public" | b"protected" | b"private"),
                (b";", 0) => !has_member,
                (b"}", 1) => {
                    !has_member
                        && ![&b"struct"[..], b"union", b"enum", b"class"]
                            .iter()
                            .any(|key| so_far.starts_with(key))
                }
                _ => false,
            };
        if follows_other {
            (open, depth) = (None, 0);
            continue;
        }
        match (&text[range.clone()], depth) {
            (b"(" | b"[", _) => depth += 1,
            (b"{", _) => (depth, current.defines_type) = (depth + 1, true),
            (b")" | b"]" | b"}", _) => depth -= 1,
            (b",", 0) => current.commas.push(range.start),
            (b";", 0) => {
                (current.whole.end, current.code.end) = (range.end, range.end);
                current.members.end += body.members[next_member..]
                    .iter()
                    .take_while(|member| current.code.contains(&member.name))
                    .count();
                // Those of a template's arguments.
                current.commas.retain(|_| !body.is_cpp || current.members.len() > 1);
                if current.members.len() != current.commas.len() + 1 {
                    return Err(ODD);
                }
                all.extend(open.take());
            }
            _ => {}
        }
    }
    if open.is_some() || all.last().map(|last| last.members.end) != Some(body.members.len()) {
        Err(ODD)
    } else {
        Ok(all)
    }
}

impl Declaration {
    /// The text that declares only `members` of its own. The comments round it go with its first.
    fn with_only(&self, members: &[u32], text: &[u8], body: &Body) -> Result<(Vec<u8>, bool), &'static str> {
        if members.iter().map(|&member| member as usize).eq(self.members.clone()) {
            return Ok((text[self.whole.clone()].to_vec(), self.ends_in_line_comment));
        }
        let first = body.members[self.members.start].start;
        let has_comments = pieces(text, self.code.clone()).any(|(piece, _)| piece == Piece::Comment);
        if self.defines_type || has_comments || !self.code.contains(&first) || first == self.code.start {
            return Err("a declaration of several members would have to be split, and cannot be");
        }
        let declarator = |&member: &u32| {
            let place = member as usize - self.members.start;
            let start = place.checked_sub(1).map_or(first, |before| self.commas[before] + 1);
            text[start..self.commas.get(place).copied().unwrap_or(self.code.end - 1)].trim_ascii()
        };
        let list = members.iter().map(declarator).collect::<Vec<_>>().join(&b", "[..]);
        let specifiers = &text[self.code.start..first];
        // As in `char* a, b;`.
        let space: &[u8] = if specifiers.last().is_some_and(u8::is_ascii_whitespace) || list.starts_with(b"*")
        {
            b""
        } else {
            b" "
        };
        let code = [specifiers, space, &list, b";"].concat();
        Ok(match members.contains(&(self.members.start as u32)) {
            true => (
                [&text[self.whole.start..self.code.start], &code, &text[self.code.end..self.whole.end]]
                    .concat(),
                self.ends_in_line_comment,
            ),
            false => (code, false),
        })
    }
}

/// The edit that puts the members of `body` in `order`. `text` is its file, as [`decoded`] gives it.
pub fn reorder(text: &[u8], body: &Body, order: &[u32]) -> Result<Edit, Objection> {
    let is_in_place =
        text.get(body.inside.start - 1) == Some(&b'{') && text.get(body.inside.end) == Some(&b'}');
    if !is_in_place || order.len() != body.members.len() {
        return Err(Objection::new("its text is not where it was read"));
    }
    let all = declarations(text, body).map_err(Objection::new)?;
    let has_label = pieces(text, all[0].whole.start..all[all.len() - 1].whole.end)
        .any(|(_, word)| matches!(&text[word], b"public" | b"protected" | b"private"));
    if body.is_cpp && has_label && all.len() != order.len() {
        return Err(Objection::new("it has both access labels and declarations of several members"));
    }
    let owner = |member: u32| all.partition_point(|declaration| declaration.members.end <= member as usize);
    let (first, last) = (&all[0], &all[all.len() - 1]);
    let mut gaps: Vec<_> = all.windows(2).map(|pair| &text[pair[0].whole.end..pair[1].whole.start]).collect();
    // What a split declaration adds is set off as the first member is.
    let before = &text[body.inside.start..first.whole.start];
    let first_line = &text[..memchr(b'\n', text).unwrap_or(0)];
    let newline: &[u8] = if first_line.ends_with(b"\r") { b"\r\n" } else { b"\n" };
    let new_line = [newline, memrchr(b'\n', before).map_or(b" ", |at| &before[at + 1..])].concat();
    let runs: Vec<_> = order.chunk_by(|&a, &b| owner(a) == owner(b)).collect();
    gaps.resize(runs.len() - 1, if before.contains(&b'\n') { &new_line } else { b" " });
    gaps.push(&text[last.whole.end..body.inside.end]);

    let mut new = before.to_vec();
    for (members, gap) in runs.into_iter().zip(gaps) {
        let (code, ends_in_line_comment) =
            all[owner(members[0])].with_only(members, text, body).map_err(Objection::new)?;
        let starts_line = gap
            .iter()
            .find(|byte| !matches!(byte, b' ' | b'\t'))
            .is_some_and(|byte| matches!(byte, b'\n' | b'\r'));
        new.extend(
            [&code[..], if ends_in_line_comment && !starts_line { &new_line[..] } else { &[] }, gap].concat(),
        );
    }
    Ok(Edit { range: body.inside.clone(), text: new })
}
