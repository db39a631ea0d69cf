//! Identifiers that nothing declares: unknown types, and macros whose definition is missing.

use padmap_abi::Extras;

use super::declaration::Context;
use super::declarator::Declarator;
use super::keyword::Keyword;
use super::specifiers::Specifiers;
use super::types::{Shape, Type};
use super::{Parsed, Parser};
use crate::preprocess::Origin;
use crate::problems::Cause;
use crate::symbol::Symbol;
use crate::token::{Kind, Token};

/// What an undeclared word among specifiers is taken to be.
pub enum Reading {
    /// The name that is being declared, with `int` implied. It is not consumed.
    Name,
    Type,
    Macro(Cause),
    /// PowerPC's `vector`.
    Vector,
}

#[derive(Default)]
pub struct Unknown {
    warned: foldhash::HashSet<Symbol>,
    /// A word such as `PACK_PUSH`, which may stand for a pragma that is still in force.
    pub open_pack: Option<Cause>,
}

/// Which header declares some names that people use without it.
const HOMES: &[(&str, &[&str])] = &[
    (
        "stdint.h",
        &[
            "int8_t",
            "int16_t",
            "int32_t",
            "int64_t",
            "uint8_t",
            "uint16_t",
            "uint32_t",
            "uint64_t",
            "intptr_t",
            "uintptr_t",
        ],
    ),
    ("stddef.h", &["size_t", "ptrdiff_t", "wchar_t", "max_align_t", "offsetof", "NULL"]),
    ("stdbool.h", &["bool", "true", "false"]),
    ("stdalign.h", &["alignas", "alignof"]),
    ("assert.h", &["static_assert"]),
];

fn misspelt_keyword(word: &str) -> Option<&'static str> {
    let keywords = ["struct", "union", "enum", "typedef", "unsigned"];
    keywords.into_iter().find(|keyword| padmap_model::is_typo_of(word, keyword))
}

fn has_part(word: &str, parts: &[&str]) -> bool {
    word.split('_').any(|part| {
        parts
            .iter()
            .any(|wanted| part.trim_end_matches(|c: char| c.is_ascii_digit()).eq_ignore_ascii_case(wanted))
    })
}

impl Parser<'_> {
    pub(super) fn read_unknown_word(&mut self, context: Context) -> Parsed<Reading> {
        let word = self.token;
        let declares_objects = matches!(context, Context::File | Context::Block);
        if declares_objects && self.names.get(word.symbol).is_some() && self.peek(1).kind != Kind::Word {
            return Ok(Reading::Name);
        }
        let next = self.peek(1);
        let opens_body =
            next.kind == Kind::OpenBrace || next.kind == Kind::Word && self.peek(2).kind == Kind::OpenBrace;
        let meant = misspelt_keyword(&self.text(word.symbol)).filter(|&meant| match meant {
            "struct" | "union" | "enum" => opens_body,
            _ => self.keyword_of(next).is_some_and(Keyword::names_type),
        });
        if let Some(meant) = meant {
            // Read on as if it were spelled right, so that the record is listed as unresolved.
            let cause = self
                .source
                .problems
                .hard_error(word.at, format!("unknown word '{}'", self.text(word.symbol)));
            self.token = Token {
                kind: Kind::Keyword,
                symbol: self.source.symbols.intern_copy(meant.as_bytes()),
                ..word
            };
            return Ok(Reading::Macro(self.source.problems.help(cause, format!("write '{meant}'"))));
        }
        let reading = match next.kind {
            Kind::Semicolon | Kind::Comma | Kind::Assign | Kind::OpenBracket if declares_objects => {
                self.note_pack_word(word, None);
                return Ok(Reading::Name);
            }
            Kind::OpenParen if self.peek(2).kind != Kind::Star && context != Context::Parameter => {
                if context == Context::File && self.is_old_style_function() {
                    self.note_pack_word(word, None);
                    return Ok(Reading::Name);
                }
                let cause = self.unknown_macro(word);
                self.advance();
                return self.skip_group().map(|()| Reading::Macro(cause));
            }
            Kind::Keyword if self.is_altivec_vector(word, next) => Reading::Vector,
            _ => Reading::Type,
        };
        self.advance();
        Ok(reading)
    }

    fn is_altivec_vector(&self, word: Token, next: Token) -> bool {
        self.target.abi.extras.has(Extras::ALTIVEC)
            && self.text(word.symbol) == "vector"
            && matches!(self.keyword_of(next), Some(Keyword::Scalar(_) | Keyword::Modifier(_)))
    }

    /// Whether `word(...)` declares a function with `int` implied, as `main() {` does, and calls no macro.
    fn is_old_style_function(&mut self) -> bool {
        const MAX_LOOKAHEAD: usize = 200;
        let (mut depth, mut distance) = (1, 2);
        while depth > 0 && distance < MAX_LOOKAHEAD {
            match self.peek(distance).kind {
                Kind::OpenParen => depth += 1,
                Kind::CloseParen => depth -= 1,
                Kind::Word
                | Kind::Keyword
                | Kind::Comma
                | Kind::Star
                | Kind::OpenBracket
                | Kind::CloseBracket
                | Kind::Ellipsis => {}
                _ => return false,
            }
            distance += 1;
        }
        let lower_case = self.text(self.token.symbol).starts_with(|c: char| c.is_lowercase());
        match self.peek(distance) {
            Token { kind: Kind::OpenBrace | Kind::Semicolon | Kind::Comma, .. } => true,
            // The declarations of an old-style definition's parameters.
            after => {
                lower_case
                    && self.peek(2).kind == Kind::Word
                    && matches!(
                        self.keyword_of(after),
                        Some(Keyword::Scalar(_) | Keyword::Modifier(_) | Keyword::Storage)
                    )
            }
        }
    }

    fn with_advice(&mut self, cause: Cause, word: Token, otherwise: Option<&str>) -> Cause {
        let text = self.text(word.symbol);
        let is_cpp_word =
            ["class", "namespace", "template", "using", "public", "private", "virtual", "constexpr"]
                .contains(&&*text);
        self.source.looks_like_cpp |= is_cpp_word || self.tags.get(word.symbol).is_some();
        let advice = match self.tags.get(word.symbol) {
            _ if is_cpp_word => Some("this is C++; pass `-x c++`".to_owned()),
            _ if self.cpp.uses_library && !text.contains(char::is_uppercase) => {
                Some("if it is the C++ library's, padmap has no model of it".to_owned())
            }
            Some(&tag) => Some(format!(
                "in C it needs its keyword: '{}'; for C++, pass `-x c++`",
                self.spell(tag.into())
            )),
            None => HOMES
                .iter()
                .find(|(_, names)| names.contains(&&*text))
                .map(|(header, _)| format!("<{header}> declares it")),
        };
        let advice = advice.or_else(|| match &*text {
            _ if padmap_model::is_typo_of(text.trim_matches('_'), "attribute") => {
                Some("write '__attribute__', with two underscores on each side".to_owned())
            }
            "pragma" | "include" | "define" => Some(format!("a directive starts with '#': write '#{text}'")),
            "__declspec" | "__int64" | "__pragma" => {
                Some(format!("{} lacks Microsoft's extensions; try a *-windows-msvc target", self.target))
            }
            _ => otherwise.map(str::to_owned),
        });
        advice.map_or(cause, |advice| self.source.problems.help(cause, advice))
    }

    pub(super) fn unknown_type(&mut self, word: Token) -> Type {
        let cause = self.source.unsettled_cause(word).unwrap_or_else(|| {
            // After a missing header, or with the C++ library in use, unknown types are no news.
            let expected = self.cpp.uses_library || self.source.is_all_in_doubt();
            let message = format!("unknown type '{}'", self.text(word.symbol));
            let cause = if !expected && self.unknown.warned.insert(word.symbol) {
                self.warning(word.at, message)
            } else {
                self.latent(word.at, message)
            };
            self.with_advice(
                cause,
                word,
                Some("include the header that declares it, or name that with `-- -include FILE`"),
            )
        });
        self.note_pack_word(word, Some(cause));
        Type::from(Shape::Unknown(cause)).named(word.symbol)
    }

    pub(super) fn unknown_value(&mut self, word: Token) -> Cause {
        self.source.unsettled_cause(word).unwrap_or_else(|| {
            let cause = self.latent(word.at, format!("unknown name '{}'", self.text(word.symbol)));
            self.with_advice(cause, word, Some("include the header that defines it, or define it with -D"))
        })
    }

    /// For a word that stands where only a macro could, and that may well mean `packed` or `aligned`.
    pub(super) fn unknown_macro(&mut self, word: Token) -> Cause {
        let cause = self.source.unsettled_cause(word).unwrap_or_else(|| {
            let cause = self.error(
                word.at,
                format!("unknown word '{}', which may change a layout", self.text(word.symbol)),
            );
            self.with_advice(
                cause,
                word,
                Some("if it is a macro, include the header that defines it, or define it with -D"),
            )
        });
        self.note_pack_word(word, Some(cause));
        cause
    }

    /// A missing `PACK_BEGIN` may be a pragma, which would reach every record up to its `PACK_END`.
    fn note_pack_word(&mut self, word: Token, cause: Option<Cause>) {
        let text = self.text(word.symbol);
        if !has_part(&text, &["pack", "packed", "packing"]) {
            return;
        }
        if has_part(&text, &["pop", "end", "stop", "off", "reset", "restore"]) {
            self.unknown.open_pack = None;
        } else if has_part(&text, &["push", "begin", "start", "on", "pragma"]) {
            self.unknown.open_pack = Some(cause.unwrap_or_else(|| {
                self.latent(word.at, format!("unknown word '{text}', which may start a pack"))
            }));
        }
    }

    /// `struct S {...} __packed;` is C, but declares a variable only because a macro is missing. In a system
    /// header, nothing is missing that the compiler would have.
    pub(super) fn check_lost_attribute(
        &mut self,
        specifiers: &Specifiers,
        declarator: &mut Declarator,
        after_body: bool,
    ) -> Parsed<()> {
        let name = declarator.name;
        let stands_alone = after_body && self.previous == name && self.token.kind == Kind::Semicolon;
        if !(stands_alone
            && self.is_lost_attribute(name.symbol)
            && self.source.sources.origin(name.at) < Origin::System)
        {
            return Ok(());
        }
        self.declared_type(specifiers, declarator)?;
        Err(self.unknown_macro(name))
    }

    /// Whether the `(` at `distance` from the current token opens a macro's arguments: no parameter starts so.
    pub(super) fn at_macro_arguments(&mut self, distance: usize) -> bool {
        let first = self.peek(distance + 1);
        first.kind != Kind::CloseParen
            && !self.starts_type_name(first)
            && self.keyword_of(first) != Some(Keyword::Storage)
    }

    /// `struct S {...} ALIGNED(8)`: steps over such a call after a body, if there is one.
    pub(super) fn macro_call_after_body(&mut self) -> Parsed<Option<Cause>> {
        if self.peek(1).kind != Kind::OpenParen || !self.at_macro_arguments(1) {
            return Ok(None);
        }
        let [brace, word] = [self.previous, self.token].map(|token| self.source.sources.location(token.at));
        if brace != word && self.text(self.token.symbol).starts_with(char::is_lowercase) {
            return Err(self.missing_semicolon_before(self.token));
        }
        let word = self.advance();
        let cause = self.unknown_macro(word);
        self.skip_group().map(|()| Some(cause))
    }

    pub(super) fn is_lost_attribute(&self, name: Symbol) -> bool {
        let text = self.text(name);
        (text.starts_with('_') || !text.contains(char::is_lowercase))
            && has_part(&text, &["pack", "packed", "align", "aligned"])
    }

    /// `typedef struct __packed {...} T;` likewise. `_IMAGE_PACK_INFO` is an honest tag.
    pub(super) fn is_only_attribute_words(&self, name: Symbol) -> bool {
        self.text(name)
            .split('_')
            .all(|part| part.is_empty() || has_part(part, &["packed", "attr", "attribute", "struct"]))
    }
}
