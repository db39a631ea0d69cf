//! From positions back to files and lines.

use std::cell::Cell;
use std::sync::Arc;

use memchr::{memchr_iter, memrchr};
use padmap_model::{Excerpt, Location};

use super::header::Header;
use super::lexer::Lexer;
use super::scan;
use crate::token::Position;

/// How much of a long line an excerpt keeps on each side of its caret.
const EXCERPT_REACH: usize = 120;

/// Whose text a position lies in, from the nearest to the user to the farthest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Input,
    UserHeader,
    System,
    /// A built-in header whose records need not be a real header's, and are listed only by name.
    StandIn,
}

/// What a file's start, `#line` or a line marker says of the text from `offset` on.
struct Mark {
    offset: usize,
    /// `None` for the header's own path.
    file: Option<Arc<str>>,
    line_shift: i64,
    origin: Origin,
}

struct Inclusion<'a> {
    base: u32,
    header: &'a Header,
    path: std::cell::OnceCell<Arc<str>>,
    marks: Vec<Mark>,
    /// The last offset that was asked for and its line. Questions come mostly in order.
    counted: Cell<(usize, u32)>,
}

impl Inclusion<'_> {
    fn physical_line(&self, offset: usize) -> u32 {
        let (known, line) = self.counted.get();
        let newlines =
            memchr_iter(b'\n', &self.header.text[known.min(offset)..known.max(offset)]).count() as u32;
        let line = if offset < known { line - newlines } else { line + newlines };
        self.counted.set((offset, line));
        line
    }

    fn mark(&self, offset: usize) -> &Mark {
        &self.marks[self.marks.partition_point(|mark| mark.offset <= offset) - 1]
    }
}

#[derive(Default)]
pub struct SourceMap<'a> {
    inclusions: Vec<Inclusion<'a>>,
    next_base: u32,
}

impl<'a> SourceMap<'a> {
    /// The bytes of all inclusions so far.
    pub fn length(&self) -> usize {
        self.next_base as usize
    }

    /// Gives one inclusion of `header` its positions. `None` when they have run out.
    pub fn add(&mut self, header: &'a Header, origin: Origin) -> Option<u32> {
        let base = self.next_base;
        self.next_base = base.checked_add(header.text.len().try_into().ok()?)?;
        let marks = vec![Mark { offset: 0, file: None, line_shift: 0, origin }];
        self.inclusions.push(Inclusion {
            base,
            header,
            path: Default::default(),
            marks,
            counted: Cell::new((0, 1)),
        });
        Some(base)
    }

    fn index(&self, at: Position) -> usize {
        self.inclusions.partition_point(|inclusion| inclusion.base <= at.0) - 1
    }

    fn find(&self, at: Position) -> (&Inclusion<'a>, usize) {
        let inclusion = &self.inclusions[self.index(at)];
        (inclusion, ((at.0 - inclusion.base) as usize).min(scan::end(&inclusion.header.text) - 1))
    }

    /// The file that `at` is in, and its offset there.
    pub fn place(&self, at: Position) -> (&'a Header, usize) {
        let (inclusion, offset) = self.find(at);
        (inclusion.header, offset)
    }

    /// Renames or renumbers the text from the line after `at`.
    pub fn mark(&mut self, at: Position, file: Option<Arc<str>>, next_line: Option<u32>, origin: Origin) {
        let (inclusion, offset) = self.find(at);
        let last = inclusion.mark(offset);
        let line_shift = next_line
            .map_or(last.line_shift, |line| i64::from(line) - i64::from(inclusion.physical_line(offset)) - 1);
        let mark = Mark { offset, file: file.or_else(|| last.file.clone()), line_shift, origin };
        let index = self.index(at);
        self.inclusions[index].marks.push(mark);
    }

    pub fn origin(&self, at: Position) -> Origin {
        let (inclusion, offset) = self.find(at);
        inclusion.mark(offset).origin
    }

    pub fn location(&self, at: Position) -> Location {
        let (inclusion, offset) = self.find(at);
        let mark = inclusion.mark(offset);
        let path = || inclusion.path.get_or_init(|| inclusion.header.path.to_string_lossy().into());
        let line = (i64::from(inclusion.physical_line(offset)) + mark.line_shift).clamp(1, u32::MAX.into());
        Location { file: mark.file.as_ref().unwrap_or_else(path).clone(), line: line as u32 }
    }

    pub(super) fn lexer_at(&self, at: Position) -> Lexer<'a> {
        let (inclusion, offset) = self.find(at);
        Lexer { text: &inclusion.header.text, at: offset, base: inclusion.base }
    }

    /// The word as it stands in the file at `at`, before any macro replaced it.
    pub fn written_word(&self, at: Position) -> &'a [u8] {
        let (inclusion, offset) = self.find(at);
        let text = &inclusion.header.text;
        &text[offset..scan::word_end(text, offset)]
    }

    /// The word at `at` and any short arguments after it, as they stand in the file.
    pub fn written_call(&self, at: Position) -> String {
        const LONGEST: usize = 60;
        let (inclusion, offset) = self.find(at);
        let text = &inclusion.header.text;
        let word_end = scan::word_end(text, offset);
        let mut depth = 0;
        let closes = |&byte: &u8| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth <= 0
        };
        let arguments =
            text[word_end..].iter().take(LONGEST).take_while(|&&byte| byte != b'\n').position(closes);
        let end = word_end + arguments.filter(|_| text[word_end] == b'(').map_or(0, |last| last + 1);
        String::from_utf8_lossy(&text[offset..end]).into_owned()
    }

    pub fn excerpt(&self, at: Position) -> Excerpt {
        let (inclusion, offset) = self.find(at);
        let text = &inclusion.header.text[..];
        let reach = offset.saturating_sub(EXCERPT_REACH);
        let start = memrchr(b'\n', &text[reach..offset]).map_or(reach, |newline| reach + newline + 1);
        let rest = &text[offset..(offset + EXCERPT_REACH).min(scan::end(text))];
        let rest = String::from_utf8_lossy(&rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())]);
        let rest = rest.trim_end();

        let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        let marked = word.max(rest.chars().next().map_or(0, char::len_utf8));
        let before = String::from_utf8_lossy(&text[start..offset]);
        Excerpt {
            location: self.location(at),
            span: before.len()..before.len() + marked,
            text: before.into_owned() + rest,
        }
    }
}
