//! A source file made ready for the preprocessor: its lines spliced, and its directives indexed.
//!
//! None of this depends on macros, so it can be done ahead on another thread. With the index, a false `#if`
//! group is one jump, and a `#define` needs only its name read.

use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;

use encoding_rs::{Encoding, UTF_8};
use memchr::{memchr2, memmem};

use super::scan::{self, PADDING};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectiveKind {
    Define,
    Undef,
    If,
    Ifdef,
    Ifndef,
    Elif,
    Elifdef,
    Elifndef,
    Else,
    Endif,
    Include,
    IncludeNext,
    Import,
    Embed,
    Pragma,
    Line,
    /// `# 12 "file" 3`, as preprocessors write.
    LineMarker,
    Error,
    Warning,
    Ignored,
    Unknown,
}

impl DirectiveKind {
    fn named(name: &[u8]) -> Self {
        match name {
            b"define" => Self::Define,
            b"undef" => Self::Undef,
            b"if" => Self::If,
            b"ifdef" => Self::Ifdef,
            b"ifndef" => Self::Ifndef,
            b"elif" => Self::Elif,
            b"elifdef" => Self::Elifdef,
            b"elifndef" => Self::Elifndef,
            b"else" => Self::Else,
            b"endif" => Self::Endif,
            b"include" => Self::Include,
            b"include_next" => Self::IncludeNext,
            b"import" => Self::Import,
            b"embed" => Self::Embed,
            b"pragma" => Self::Pragma,
            b"line" => Self::Line,
            b"error" => Self::Error,
            b"warning" => Self::Warning,
            b"ident" | b"sccs" => Self::Ignored,
            [b'0'..=b'9', ..] => Self::LineMarker,
            _ => Self::Unknown,
        }
    }

    pub fn opens(self) -> bool {
        matches!(self, Self::If | Self::Ifdef | Self::Ifndef)
    }

    pub fn continues(self) -> bool {
        matches!(self, Self::Elif | Self::Elifdef | Self::Elifndef | Self::Else)
    }

    pub fn includes(self) -> bool {
        matches!(self, Self::Include | Self::IncludeNext | Self::Import)
    }
}

/// Positions are offsets into the header's text.
#[derive(Clone, Copy, Debug)]
pub struct Directive {
    pub kind: DirectiveKind,
    pub hash: u32,
    /// The first thing after the directive's name.
    pub operands: u32,
    /// The first token or directive after its line.
    pub resume: u32,
    /// For a conditional, the index of the `#elif`, `#else` or `#endif` that ends its group.
    pub group_end: u32,
}

/// Something that leaves the rest of a file in doubt.
pub struct Flaw {
    pub at: u32,
    /// The offset of the first directive that is in doubt; zero if the whole file is.
    pub doubt_from: u32,
    pub message: &'static str,
}

pub struct Header {
    pub path: PathBuf,
    /// Ends in a newline and padding.
    pub text: Vec<u8>,
    pub directives: Vec<Directive>,
    pub include_count: usize,
    /// The first token or directive.
    pub start: u32,
    /// The name in an `#ifndef` that encloses the whole file.
    pub guard: Option<Range<usize>>,
    /// Whether some macro's body might spell a pragma that changes layouts.
    pub defines_layout_pragma: bool,
    pub flaw: Option<Flaw>,
}

impl Header {
    pub const SPARE_BYTES: usize = PADDING + 2;

    pub fn new(path: PathBuf, bytes: Vec<u8>) -> Self {
        let mut text = without_byte_order_mark(bytes);
        // The second newline is for a last line that ends in a backslash.
        text.extend_from_slice(b"\n\n");
        let flaw = splice_lines(&mut text);
        text.extend_from_slice(&[0; PADDING]);
        let mut header = Self {
            path,
            text,
            directives: Vec::new(),
            include_count: 0,
            start: 0,
            guard: None,
            defines_layout_pragma: false,
            flaw,
        };
        header.index();
        header.guard = header.find_guard();
        let defines_layout_pragma =
            header.layout_pragma_words(0..scan::end(&header.text), ["pack"]).any(|at| {
                let before = header.directives.partition_point(|directive| directive.hash as usize <= at);
                header.directives[..before]
                    .last()
                    .is_some_and(|last| last.kind == DirectiveKind::Define && at < last.resume as usize)
            });
        Self { defines_layout_pragma, ..header }
    }

    fn index(&mut self) {
        let (text, flaw) = (&self.text[..], &mut self.flaw);
        let mut note_flaw = |at: usize, message| {
            if flaw.as_ref().is_none_or(|earlier| earlier.doubt_from as usize > at) {
                *flaw = Some(Flaw { at: at as u32, doubt_from: at as u32, message });
            }
        };
        let mut unclosed_comment = None;
        let mut or_end = |found: Result<usize, usize>| {
            found.inspect_err(|&at| unclosed_comment = Some(at)).unwrap_or(scan::end(text))
        };
        let after_line = |at| scan::line_end(text, at).and_then(|end| next_line_start(text, end));

        let mut open_groups: Vec<usize> = Vec::new();
        let mut at = or_end(next_line_start(text, 0));
        self.start = at as u32;
        while at < scan::end(text) {
            let Some((mut kind, operands)) = directive_at(text, at) else {
                at = or_end(after_line(at));
                continue;
            };
            let hash = at;
            // A header's name may hold what elsewhere opens a comment or a literal.
            let name = kind.includes().then(|| written_header_name(text, operands)).flatten();
            at = or_end(after_line(operands + name.map_or(0, |name| name.0.len() + 2)));

            self.include_count += usize::from(kind.includes());
            let index = self.directives.len();
            if kind.continues() || kind == DirectiveKind::Endif {
                match open_groups.pop_if(|opener| {
                    !kind.continues() || self.directives[*opener].kind != DirectiveKind::Else
                }) {
                    Some(opener) => self.directives[opener].group_end = index as u32,
                    None => {
                        note_flaw(hash, "this directive has no #if to go with");
                        kind = DirectiveKind::Ignored;
                    }
                }
            }
            if kind.opens() || kind.continues() {
                open_groups.push(index);
            }
            self.directives.push(Directive {
                kind,
                hash: hash as u32,
                operands: operands as u32,
                resume: at as u32,
                group_end: 0,
            });
        }

        if let Some(at) = unclosed_comment {
            let is_comment = text[at] == b'/';
            note_flaw(
                at,
                if is_comment { "this comment is never closed" } else { "this raw string is never closed" },
            );
        }
        let end = scan::end(text) as u32;
        for opener in open_groups.into_iter().rev() {
            if unclosed_comment.is_none() {
                note_flaw(self.directives[opener].hash as usize, "this conditional has no #endif");
            }
            self.directives[opener].group_end = self.directives.len() as u32;
            self.directives.push(Directive {
                kind: DirectiveKind::Endif,
                hash: end,
                operands: end,
                resume: end,
                group_end: 0,
            });
        }
    }

    fn find_guard(&self) -> Option<Range<usize>> {
        let (first, last) = (self.directives.first()?, self.directives.last()?);
        let encloses = first.kind == DirectiveKind::Ifndef
            && first.hash == self.start
            && first.group_end as usize == self.directives.len() - 1
            && last.resume as usize >= scan::end(&self.text);
        let name = first.operands as usize..scan::word_end(&self.text, first.operands as usize);
        (encloses && self.flaw.is_none() && self.text[name.end].is_ascii()).then_some(name)
    }

    /// Where in `range` one of `words` stands whole before a parenthesis, as a pragma's name does.
    fn layout_pragma_words<const N: usize>(
        &self,
        range: Range<usize>,
        words: [&'static str; N],
    ) -> impl Iterator<Item = usize> {
        let text = &self.text;
        words.into_iter().flat_map(move |word| {
            let start = range.start;
            memmem::find_iter(&text[range.clone()], word).map(move |at| start + at).filter(move |&at| {
                (at == 0 || !scan::is_word_byte(text[at - 1]))
                    && text[scan::spaces_end(text, at + word.len())] == b'('
            })
        })
    }

    /// Whether `range` may hold a pragma that changes later layouts.
    pub fn mentions_layout_pragma(&self, range: Range<usize>) -> bool {
        self.layout_pragma_words(range, ["pack", "push_macro", "pop_macro"]).next().is_some()
    }
}

/// A name written out as `<name>` or `"name"`, and whether it is the quoted kind.
pub fn written_header_name(text: &[u8], at: usize) -> Option<(&[u8], bool)> {
    let close = match text[at] {
        b'<' => b'>',
        b'"' => b'"',
        _ => return None,
    };
    let rest = &text[at + 1..];
    let length = memchr2(close, b'\n', rest).filter(|&length| rest[length] == close)?;
    Some((&rest[..length], close == b'"'))
}

fn without_byte_order_mark(mut bytes: Vec<u8>) -> Vec<u8> {
    match Encoding::for_bom(&bytes) {
        Some((encoding, length)) if encoding == UTF_8 => bytes.split_off(length),
        Some((encoding, _)) => Cow::into_owned(encoding.decode(&bytes).0).into_bytes(),
        None => bytes,
    }
}

/// Joins each line that ends in a backslash to the next, and makes a lone carriage return a newline.
///
/// The bytes taken out go back as blanks and newlines where the joined line ends, so the lexer never meets a
/// splice and everything outside that line keeps its offset and its line number.
fn splice_lines(text: &mut [u8]) -> Option<Flaw> {
    let splice_end = |text: &[u8], backslash: usize| {
        let end = backslash
            + 1
            + text[backslash + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        match text.get(end..end + 2)? {
            b"\r\n" => Some(end + 2),
            [b'\n' | b'\r', _] => Some(end + 1),
            _ => None,
        }
    };
    let mut flaw = None;
    let mut at = 0;
    while let Some(found) = memchr2(b'\\', b'\r', &text[at..]).map(|found| at + found) {
        at = found + 1;
        if text[found] == b'\r' {
            if text[at] != b'\n' {
                text[found] = b'\n';
            }
            continue;
        }
        let Some(mut read) = splice_end(text, found) else { continue };
        if ends_in_double_byte_backslash(&text[..found]) {
            let message = "this comment ends in a character whose second byte is a backslash, so GCC and Clang \
                           would take the next line as comment too; save the file as UTF-8";
            flaw = flaw.or(Some(Flaw { at: found as u32 - 1, doubt_from: 0, message }));
        }
        let (mut write, mut newlines) = (found, 1);
        loop {
            let stop = read + memchr::memchr3(b'\\', b'\n', b'\r', &text[read..]).unwrap_or(0);
            let next = Some(stop).filter(|&stop| text[stop] == b'\\').map(|stop| splice_end(text, stop));
            let kept = stop + usize::from(next == Some(None));
            text.copy_within(read..kept, write);
            write += kept - read;
            newlines += usize::from(next.flatten().is_some());
            read = next.flatten().unwrap_or(kept);
            if next.is_none() {
                break;
            }
        }
        text[write..write + newlines].fill(b'\n');
        text[write + newlines..read].fill(b' ');
        at = read;
    }
    flaw
}

/// Whether a backslash after `before` is really the second byte of a GBK, Big5 or Shift JIS character that
/// ends a `//` comment.
fn ends_in_double_byte_backslash(before: &[u8]) -> bool {
    if before.last().is_none_or(u8::is_ascii) {
        return false;
    }
    let line = &before[memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1)..];
    memmem::find(line, b"//").is_some() && str::from_utf8(line).is_err()
}

/// The first byte from `at` that is neither blank nor comment.
#[inline]
fn next_line_start(text: &[u8], mut at: usize) -> Result<usize, usize> {
    loop {
        at = scan::white_space_end(text, at);
        at = match text[at..at + 2] {
            [b'/', b'*'] => scan::block_comment_end(text, at).ok_or(at)?,
            [b'/', b'/'] => scan::next_newline(text, at),
            [0x1A | 0x80.., _] if scan::odd_space_len(text, at) != 0 => at + scan::odd_space_len(text, at),
            _ => return Ok(at),
        };
    }
}

/// The first byte from `at`, on the same line, that is neither blank nor comment.
#[inline]
fn skip_blanks(text: &[u8], mut at: usize) -> usize {
    loop {
        at = scan::spaces_end(text, at);
        match scan::comment_end(text, at) {
            Some(end) => at = end,
            None if matches!(text[at], b'\r' | 0x0B | 0x0C) => at += 1,
            None if text[at].is_ascii() || scan::odd_space_len(text, at) == 0 => return at,
            None => at += scan::odd_space_len(text, at),
        }
    }
}

/// The kind of the directive at `at`, the start of a line, and where its operands begin.
#[inline]
fn directive_at(text: &[u8], at: usize) -> Option<(DirectiveKind, usize)> {
    let name = match text[at..at + 2] {
        [b'#', _] => skip_blanks(text, at + 1),
        [b'%', b':'] => skip_blanks(text, at + 2),
        _ => return None,
    };
    let name_end = scan::word_end(text, name);
    Some(match DirectiveKind::named(&text[name..name_end]) {
        DirectiveKind::Unknown if text[name] == b'\n' => (DirectiveKind::Ignored, name),
        kind @ (DirectiveKind::LineMarker | DirectiveKind::Unknown) => (kind, name),
        kind => (kind, skip_blanks(text, name_end)),
    })
}
