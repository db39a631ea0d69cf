//! Syntax errors: saying what is wrong, and finding the next place from which to read on.

use super::Parser;
use super::declaration::Context;
use super::keyword::{CppKeyword, Keyword};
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
            let steps = self.steps;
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

            let stuck = self.steps == steps;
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
        matches!(
            self.keyword(),
            Some(
                Keyword::Struct
                    | Keyword::Union
                    | Keyword::Enum
                    | Keyword::Typedef
                    | Keyword::Cpp(CppKeyword::Namespace | CppKeyword::Template)
            )
        )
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
        if self.at_objective_c_mark() {
            return self.missing_semicolon_before(token);
        }
        if token.kind == Kind::Stray {
            return self.source.stray(token);
        }
        if self.previous.kind == Kind::CloseBrace
            && wanted == "a name"
            && (token.kind == Kind::End || self.keyword().is_some_and(Keyword::starts_declaration))
        {
            return self.missing_semicolon_before(token);
        }
        self.source.looks_like_cpp |=
            token.kind == Kind::String && self.text(self.previous.symbol) == "extern";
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
}
