//! Byte-level scanning, shared by the directive index, the lexer and the skipper.
//!
//! Every text ends in a newline and [`PADDING`] zero bytes, so these read sixteen bytes at a time and stop
//! without a test for the end.

use wide::u8x16;

pub const PADDING: usize = 32;

#[inline(always)]
fn chunk(text: &[u8], at: usize) -> u8x16 {
    u8x16::from_array(text[at..at + 16].as_chunks().0[0])
}

#[inline(always)]
fn within(bytes: u8x16, low: u8, high: u8) -> u8x16 {
    let shifted = bytes - u8x16::splat(low);
    shifted.min(u8x16::splat(high - low)).simd_eq(shifted)
}

/// The first position from `at` that `stops` marks.
#[inline(always)]
fn find(text: &[u8], mut at: usize, stops: impl Fn(u8x16) -> u8x16) -> usize {
    loop {
        match stops(chunk(text, at)).to_bitmask() {
            0 => at += 16,
            marks => return at + marks.trailing_zeros() as usize,
        }
    }
}

#[inline(always)]
fn any_of<const N: usize>(bytes: u8x16, wanted: [u8; N]) -> u8x16 {
    wanted.iter().fold(u8x16::splat(0), |marks, &byte| marks | bytes.simd_eq(u8x16::splat(byte)))
}

#[inline(always)]
pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

/// The end of a run of ASCII word characters.
#[inline(always)]
pub fn word_end(text: &[u8], at: usize) -> usize {
    find(text, at, |bytes| {
        !(within(bytes | u8x16::splat(0x20), b'a', b'z')
            | within(bytes, b'0', b'9')
            | any_of(bytes, [b'_', b'$']))
    })
}

/// The end of a run of spaces and tabs.
#[inline(always)]
pub fn spaces_end(text: &[u8], at: usize) -> usize {
    find(text, at, |bytes| !any_of(bytes, [b' ', b'\t']))
}

/// The end of a run of ASCII white space, newlines included.
#[inline(always)]
pub fn white_space_end(text: &[u8], at: usize) -> usize {
    find(text, at, |bytes| !(within(bytes, b'\t', b'\r') | any_of(bytes, [b' '])))
}

#[inline(always)]
pub fn next_newline(text: &[u8], at: usize) -> usize {
    find(text, at, |bytes| any_of(bytes, [b'\n']))
}

/// Where the text ends and its padding begins.
#[inline(always)]
pub fn end(text: &[u8]) -> usize {
    text.len() - PADDING
}

/// The end of the `/*` comment at `at`; `None` if it has none.
#[inline]
pub fn block_comment_end(text: &[u8], at: usize) -> Option<usize> {
    let mut at = at + 2;
    while at < end(text) {
        let marks = (any_of(chunk(text, at), [b'*']) & any_of(chunk(text, at + 1), [b'/'])).to_bitmask();
        if marks != 0 {
            return Some(at + marks.trailing_zeros() as usize + 2);
        }
        at += 16;
    }
    None
}

/// The end of the comment at `at`, if one starts there. An unclosed one runs to the last newline.
#[inline(always)]
pub fn comment_end(text: &[u8], at: usize) -> Option<usize> {
    match text[at..at + 2] {
        [b'/', b'*'] => Some(block_comment_end(text, at).unwrap_or(end(text) - 1)),
        [b'/', b'/'] => Some(next_newline(text, at)),
        _ => None,
    }
}

/// The length of the blank that starts at `at` and is not plain ASCII white space; zero if there is none.
/// Editors and web pages leave these in pasted code.
pub fn odd_space_len(text: &[u8], at: usize) -> usize {
    match text[at..at + 3] {
        [0xC2, 0xA0, _] => 2,
        [0xE2, 0x80, 0x80..=0x8B | 0xAF] | [0xE3, 0x80, 0x80] | [0xEF, 0xBB, 0xBF] => 3,
        // A Latin-1 no-break space, and the end-of-file mark of DOS.
        [0xA0 | 0x1A, ..] => 1,
        _ => 0,
    }
}

/// The end of the literal whose opening quote is at `at`; `None` if its line ends first. An unclosed raw string runs to the
/// last newline.
pub fn quoted_end(text: &[u8], at: usize) -> Option<usize> {
    match raw_string_end(text, at) {
        Some(found) => Some(found.unwrap_or(end(text) - 1)),
        None => plain_end(text, at),
    }
}

fn plain_end(text: &[u8], at: usize) -> Option<usize> {
    let (quote, mut at) = (text[at], at + 1);
    loop {
        at = find(text, at, |bytes| any_of(bytes, [quote, b'\\', b'\n']));
        match text[at] {
            b'\n' => return None,
            b'\\' => at += 1 + usize::from(text[at + 1] != b'\n'),
            _ => return Some(at + 1),
        }
    }
}

/// Up to `most` word characters that end at `at`.
fn word_before(text: &[u8], at: usize, most: usize) -> &[u8] {
    let length = text[..at].iter().rev().take(most).take_while(|&&byte| is_word_byte(byte)).count();
    &text[at - length..at]
}

/// `None` if no raw string has this quote; the error is the quote of one that never ends.
fn raw_string_end(text: &[u8], quote: usize) -> Option<Result<usize, usize>> {
    if text[quote] != b'"' || !matches!(word_before(text, quote, 4), b"R" | b"LR" | b"uR" | b"UR" | b"u8R") {
        return None;
    }
    let rest = &text[quote + 1..];
    let open =
        rest.iter().take(17).position(|byte| b"() \\\n\"".contains(byte)).filter(|&at| rest[at] == b'(')?;
    let closing = [b")", &rest[..open], b"\""].concat();
    Some(
        memchr::memmem::find(&rest[open..], &closing)
            .map(|close| quote + 1 + open + close + closing.len())
            .ok_or(quote),
    )
}

/// The end of the number that starts at `at`.
pub fn number_end(text: &[u8], mut at: usize) -> usize {
    loop {
        at = word_end(text, at);
        match text[at] {
            b'.' => at += 1,
            b'+' | b'-' if matches!(text[at - 1] | 0x20, b'e' | b'p') => at += 1,
            b'\'' if text[at + 1].is_ascii_alphanumeric() => at += 1,
            _ => return at,
        }
    }
}

/// The newline that ends the line round `at`, past any comments and literals that hide one.
/// The error is the start of a comment or a raw string that never ends.
#[inline]
pub fn line_end(text: &[u8], mut at: usize) -> Result<usize, usize> {
    loop {
        at = find(text, at, |bytes| any_of(bytes, [b'\n', b'/', b'"', b'\'']));
        at = match text[at..at + 2] {
            [b'\n', _] => return Ok(at),
            [b'/', b'*'] => block_comment_end(text, at).ok_or(at)?,
            [b'/', b'/'] => next_newline(text, at),
            [b'/', _] => at + 1,
            [b'\'', next]
                if next.is_ascii_alphanumeric()
                    && word_before(text, at, 64).first().is_some_and(u8::is_ascii_digit) =>
            {
                number_end(text, at)
            }
            _ => match raw_string_end(text, at) {
                Some(end) => end?,
                None => plain_end(text, at).unwrap_or_else(|| next_newline(text, at)),
            },
        };
    }
}
