//! Syntax errors: saying what is wrong, and finding the next place from which to read on.

use super::Parser;
use super::declaration::Context;
use super::keyword::Keyword;
use crate::problems::Cause;
use crate::token::{Kind, Token};

impl Parser<'_> {
    /// Reads a declaration. One that fails spoils every record in it, and the record that holds it.
    pub(super) fn declaration_or_recover(&mut self, context: Context) {
        self.declaration_after(context, None);
    }

    /// `inherited` is why some text just before the declaration could not be read.
    pub(super) fn declaration_after(&mut self, context: Context, mut inherited: Option<Cause>) {
        loop {
            let (level, first_definition, start) = (self.braces, self.definitions.len(), self.token);
            let read = if context == Context::Member {
                self.member_declaration(inherited)
            } else {
                self.declaration(context, inherited)
            };
            let Err(cause) = read else { return };
            self.spoil_definitions(first_definition, cause);
            if context == Context::Member {
                self.bodies.spoil_innermost(cause);
            }
            self.source.check_error_count(start.at);

            let stuck = self.token == start && self.previous != start;
            if stuck
                && (self.token.kind != Kind::CloseBrace || context == Context::File)
                && self.token.kind != Kind::OpenBrace
            {
                self.advance();
            }
            // Only a semicolon is missing between two records, and the second is sound.
            let only_semicolon = !stuck && self.previous.kind == Kind::CloseBrace && self.at_definition();
            if !self.recover(level) {
                return;
            }
            inherited = Some(cause).filter(|_| !only_semicolon);
        }
    }

    fn at_definition(&self) -> bool {
        matches!(self.keyword(), Some(Keyword::Struct | Keyword::Union | Keyword::Enum | Keyword::Typedef))
    }

    /// Steps past the next `;` or block at this level of braces. Returns true if it stopped sooner, at what may
    /// define a record.
    pub(super) fn recover(&mut self, level: u32) -> bool {
        let mut parentheses = 0u32;
        loop {
            let here = self.braces <= level;
            match self.token.kind {
                Kind::End => return false,
                Kind::CloseBrace if here => return false,
                Kind::OpenParen => parentheses += 1,
                Kind::CloseParen => parentheses = parentheses.saturating_sub(1),
                _ if here && parentheses == 0 && self.at_definition() => return true,
                _ => {}
            }
            let passed = self.advance();
            let ends_block = passed.kind == Kind::CloseBrace
                && self.braces <= level
                && !matches!(self.token.kind, Kind::Word | Kind::Star | Kind::Comma | Kind::CloseParen);
            if ends_block || passed.kind == Kind::Semicolon && here {
                return false;
            }
        }
    }

    #[cold]
    pub(super) fn expected(&mut self, kind: Kind) -> Cause {
        let starts_declaration =
            self.keyword().is_some_and(Keyword::starts_declaration) || self.typedef(self.token).is_some();
        if kind == Kind::Semicolon && (starts_declaration || self.token.kind == Kind::End) {
            return self.missing_semicolon_before(self.token);
        }
        self.unexpected(&format!("'{}'", kind.punctuation().unwrap_or_default()))
    }

    pub(super) fn missing_semicolon_before(&mut self, token: Token) -> Cause {
        let at = if token == self.token { self.previous.at } else { token.at };
        let cause = self.error(at, format!("a ';' is missing before {}", self.described(token)));
        self.advise(cause, "end the declaration with a semicolon")
    }

    fn described(&self, token: Token) -> String {
        match token.kind {
            Kind::End => "the end of the input".to_owned(),
            _ => format!("'{}'", String::from_utf8_lossy(self.source.symbols.spelling(token))),
        }
    }

    fn advise(&mut self, cause: Cause, help: impl Into<String>) -> Cause {
        if self.source.stopped().is_some() { cause } else { self.source.problems.help(cause, help) }
    }

    #[cold]
    pub(super) fn unexpected(&mut self, wanted: &str) -> Cause {
        let token = self.token;
        if token.kind == Kind::Stray {
            return self.stray(token);
        }
        if self.previous.kind == Kind::CloseBrace
            && wanted == "a name"
            && (token.kind == Kind::End || self.keyword().is_some_and(Keyword::starts_declaration))
        {
            return self.missing_semicolon_before(token);
        }
        let cause = self.error(token.at, format!("expected {wanted}, found {}", self.described(token)));
        let excerpt = self.source.sources.excerpt(token.at);
        match token.kind {
            Kind::Number | Kind::Hash
                if excerpt.text.trim_start().starts_with(|c: char| c.is_ascii_digit()) =>
            {
                self.advise(cause, "if these are a listing's line numbers, take them out")
            }
            _ => cause,
        }
    }

    fn stray(&mut self, token: Token) -> Cause {
        let text = str::from_utf8(self.source.symbols.bytes(token.symbol));
        let (message, help) = match text.map(|text| text.chars().next().unwrap_or_default()) {
            _ if self.source.symbols.bytes(token.symbol).iter().any(|byte| matches!(byte, b'"' | b'\'')) => {
                ("this quote is never closed".to_owned(), None)
            }
            Err(_) => (
                "this byte is neither ASCII nor UTF-8".to_owned(),
                Some(
                    "outside comments and strings, source must be UTF-8; or it is full-width punctuation"
                        .to_owned(),
                ),
            ),
            Ok(wide @ '\u{FF01}'..='\u{FF5E}') => {
                let ascii = char::from((u32::from(wide) - 0xFEE0) as u8);
                (format!("'{wide}' is a full-width character"), Some(format!("write '{ascii}'")))
            }
            Ok(stray) => (format!("stray '{}' in the program", stray.escape_debug()), None),
        };
        let cause =
            self.source.stopped().unwrap_or_else(|| self.source.problems.hard_error(token.at, message));
        help.map_or(cause, |help| self.advise(cause, help))
    }
}
