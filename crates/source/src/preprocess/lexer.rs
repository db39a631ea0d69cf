//! Bytes to tokens. The text has no line splices left, and is padded: see [`scan`].

use super::scan;
use crate::literal;
use crate::symbol::{Symbol, Symbols};
use crate::token::{Kind, Position, Token};

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    pub text: &'a [u8],
    pub at: usize,
    /// The position of the text's first byte.
    pub base: u32,
}

impl<'a> Lexer<'a> {
    /// A lexer for text that is in no file. Its tokens' positions mean nothing.
    pub fn detached(text: &[u8], symbols: &Symbols<'a>) -> Self {
        let padded = symbols.arena().alloc_slice_fill_copy(text.len() + 1 + scan::PADDING, 0);
        padded[..text.len()].copy_from_slice(text);
        padded[text.len()] = b'\n';
        Self { text: padded, at: 0, base: 0 }
    }

    pub fn position(&self) -> Position {
        Position(self.base + self.at as u32)
    }

    /// The next token of the file; `End` after the last.
    #[inline(always)]
    pub fn next(&mut self, symbols: &mut Symbols<'a>) -> Token {
        self.token::<false>(symbols)
    }

    /// The next token of the line; `End` at its newline.
    pub fn next_in_line(&mut self, symbols: &mut Symbols<'a>) -> Token {
        self.token::<true>(symbols)
    }

    /// The ASCII word that stands exactly here, if one does: the short way to a directive's operand.
    #[inline(always)]
    pub fn plain_word(&mut self, symbols: &mut Symbols<'a>) -> Option<Token> {
        let (at, word) = (self.position(), self.at..scan::word_end(self.text, self.at));
        let is_whole = !word.is_empty()
            && !self.text[word.start].is_ascii_digit()
            && !matches!(self.text[word.end], b'\\' | 0x80..);
        is_whole.then(|| {
            self.at = word.end;
            Token::new(Kind::Word, symbols.intern(self.text, word), at)
        })
    }

    /// Steps over white space and comments.
    #[inline(always)]
    pub fn skip_blanks<const IN_LINE: bool>(&mut self) {
        // Most tokens follow one space or none.
        self.at += usize::from(self.text[self.at] == b' ');
        let byte = self.text[self.at];
        if byte == b'/' || !byte.is_ascii_graphic() {
            self.skip_more_blanks::<IN_LINE>();
        }
    }

    #[inline(always)]
    fn skip_more_blanks<const IN_LINE: bool>(&mut self) {
        let text = self.text;
        loop {
            self.at =
                if IN_LINE { scan::spaces_end(text, self.at) } else { scan::white_space_end(text, self.at) };
            let byte = text[self.at];
            if byte != b'/' && (b' '..0x80).contains(&byte) {
                return;
            }
            self.at = match scan::comment_end(text, self.at) {
                Some(end) => end,
                None if matches!(byte, b'\r' | 0x0B | 0x0C) => self.at + 1,
                None => match scan::odd_space_len(text, self.at) {
                    0 => return,
                    length => self.at + length,
                },
            };
        }
    }

    #[inline(always)]
    fn token<const IN_LINE: bool>(&mut self, symbols: &mut Symbols<'a>) -> Token {
        let before = self.at;
        self.skip_blanks::<IN_LINE>();
        let (text, start, at) = (self.text, self.at, self.position());
        let flags = if start == before { 0 } else { Token::SPACE };
        let kind = match text[start] {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => {
                self.at = scan::word_end(text, start);
                if matches!(text[self.at], b'"' | b'\'' | b'\\' | 0x80..) {
                    return Token { flags, at, ..self.unusual(start, symbols) };
                }
                return Token { kind: Kind::Word, flags, symbol: symbols.intern(text, start..self.at), at };
            }
            b'(' => Kind::OpenParen,
            b')' => Kind::CloseParen,
            b',' => Kind::Comma,
            b';' => Kind::Semicolon,
            b'{' => Kind::OpenBrace,
            b'}' => Kind::CloseBrace,
            b'[' => Kind::OpenBracket,
            b']' => Kind::CloseBracket,
            b'*' if text[start + 1] != b'=' => Kind::Star,
            _ => return Token { flags, at, ..self.less_common(symbols) },
        };
        self.at += 1;
        Token { kind, flags, symbol: Symbol::EMPTY, at }
    }

    fn spelled(&self, kind: Kind, start: usize, symbols: &mut Symbols<'a>) -> Token {
        Token::new(kind, symbols.intern(self.text, start..self.at), Position::default())
    }

    fn less_common(&mut self, symbols: &mut Symbols<'a>) -> Token {
        let (text, start) = (self.text, self.at);
        let (kind, length) = match text[start..start + 4] {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                self.at = scan::number_end(text, start);
                return self.spelled(Kind::Number, start, symbols);
            }
            [b'\n', ..] => (Kind::End, 0),
            [0, ..] if start >= scan::end(text) => (Kind::End, 0),
            [b'.', b'.', b'.', _] => (Kind::Ellipsis, 3),
            // In C++ it opens arguments, and in C the digraph could not be followed by a colon.
            [b'<', b':', b':', next] if !matches!(next, b':' | b'>') => (Kind::Less, 1),
            [b'<', b'<', b'=', _] => (Kind::ShiftLeftAssign, 3),
            [b'>', b'>', b'=', _] => (Kind::ShiftRightAssign, 3),
            [b'%', b':', b'%', b':'] => (Kind::HashHash, 4),
            [first, second, ..] => match pair(first, second) {
                Some(kind) => (kind, 2),
                None => match single(first) {
                    Some(kind) => (kind, 1),
                    None => return self.unusual(start, symbols),
                },
            },
            _ => unreachable!("the slice has four bytes"),
        };
        self.at += length;
        Token::bare(kind, Position::default())
    }

    /// Literals in quotes, words beyond ASCII, and stray bytes. `start..self.at` is an ASCII word, or empty.
    fn unusual(&mut self, start: usize, symbols: &mut Symbols<'a>) -> Token {
        let text = self.text;
        let quote = text[self.at];
        let closed = || scan::quoted_end(text, self.at);
        let is_prefix = match &text[start..self.at] {
            b"" | b"L" | b"u" | b"U" | b"u8" => true,
            b"R" | b"LR" | b"uR" | b"UR" | b"u8R" => {
                quote == b'"' && closed().is_some_and(|end| text[self.at..end].contains(&b'('))
            }
            _ => false,
        };
        if is_prefix && matches!(quote, b'"' | b'\'') {
            let (kind, end) = match closed() {
                Some(end) => (if quote == b'"' { Kind::String } else { Kind::Character }, end),
                None => (Kind::Stray, scan::next_newline(text, self.at)),
            };
            self.at = end;
            return self.spelled(kind, start, symbols);
        }

        let mut word = text[start..self.at].to_vec();
        while let Some((character, length)) =
            extended_character(&text[self.at..]).filter(|found| continues_word(found.0))
        {
            let ascii = self.at + length..scan::word_end(text, self.at + length);
            word.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            word.extend_from_slice(&text[ascii.clone()]);
            self.at = ascii.end;
        }
        if word.is_empty() {
            self.at += extended_character(&text[start..]).map_or(1, |(_, length)| length);
            return self.spelled(Kind::Stray, start, symbols);
        }
        Token::new(Kind::Word, symbols.intern_copy(&word), Position::default())
    }
}

/// The character beyond ASCII, in UTF-8 or as `\uXXXX`, with which `text` starts, and its length.
fn extended_character(text: &[u8]) -> Option<(char, usize)> {
    let digit_count = match text {
        [b'\\', b'u', ..] => 4,
        [b'\\', b'U', ..] => 8,
        _ => {
            let character =
                text[..4].utf8_chunks().next()?.valid().chars().next().filter(|found| !found.is_ascii())?;
            return Some((character, character.len_utf8()));
        }
    };
    let (value, rest) = literal::digits(&text[2..], 16, digit_count);
    Some((char::from_u32(value).filter(|_| text.len() - rest.len() == 2 + digit_count)?, 2 + digit_count))
}

/// C11 lets a name hold almost anything, full-width punctuation too. Nobody means that, so it is stray.
fn continues_word(character: char) -> bool {
    character.is_alphanumeric()
        || !matches!(character, '\0'..='\u{BF}' | '\u{D7}' | '\u{F7}' | '\u{2000}'..='\u{2BFF}' | '\u{3000}'..='\u{303F}' | '\u{FE30}'..='\u{FFEF}')
}

fn pair(first: u8, second: u8) -> Option<Kind> {
    Some(match &[first, second] {
        b"->" => Kind::Arrow,
        b"++" => Kind::Increment,
        b"--" => Kind::Decrement,
        b"&&" => Kind::AndAnd,
        b"||" => Kind::OrOr,
        b"<<" => Kind::ShiftLeft,
        b">>" => Kind::ShiftRight,
        b"<=" => Kind::LessEqual,
        b">=" => Kind::GreaterEqual,
        b"==" => Kind::Equal,
        b"!=" => Kind::NotEqual,
        b"+=" => Kind::PlusAssign,
        b"-=" => Kind::MinusAssign,
        b"*=" => Kind::StarAssign,
        b"/=" => Kind::SlashAssign,
        b"%=" => Kind::PercentAssign,
        b"&=" => Kind::AmpAssign,
        b"|=" => Kind::PipeAssign,
        b"^=" => Kind::CaretAssign,
        b"##" => Kind::HashHash,
        b"<:" => Kind::OpenBracket,
        b":>" => Kind::CloseBracket,
        b"<%" => Kind::OpenBrace,
        b"%>" => Kind::CloseBrace,
        b"%:" => Kind::Hash,
        _ => return None,
    })
}

fn single(byte: u8) -> Option<Kind> {
    Some(match byte {
        b'#' => Kind::Hash,
        b':' => Kind::Colon,
        b'?' => Kind::Question,
        b'.' => Kind::Dot,
        b'+' => Kind::Plus,
        b'-' => Kind::Minus,
        b'/' => Kind::Slash,
        b'%' => Kind::Percent,
        b'&' => Kind::Amp,
        b'|' => Kind::Pipe,
        b'^' => Kind::Caret,
        b'~' => Kind::Tilde,
        b'!' => Kind::Bang,
        b'<' => Kind::Less,
        b'>' => Kind::Greater,
        b'=' => Kind::Assign,
        _ => return None,
    })
}
