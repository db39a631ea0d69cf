//! The macros that the compiler computes: `__LINE__`, `__has_include`, `_Pragma` and their kin.

use padmap_abi::Compiler::{self, Clang, Gcc, Msvc};

use super::Preprocessor;
use super::define::Definition;
use crate::literal::between_quotes;
use crate::token::{Kind, Token};
use crate::toolchain::Query;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinMacro {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    /// A string as long as the real one, since output must not depend on the clock.
    Clock(&'static Clock),
    Pragma,
    MicrosoftPragma,
    HasInclude {
        next: bool,
    },
    Has(Query),
    IsIdentifier,
    /// A question whose answer is not recorded.
    Unanswered,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Clock(&'static str);

const ALL: &[Compiler] = &[Gcc, Clang, Msvc];
const GNU: &[Compiler] = &[Gcc, Clang];

/// Each with the compilers that have it, and the first GCC that does.
const BUILTINS: &[(&str, BuiltinMacro, &[Compiler], u32)] = {
    use BuiltinMacro::*;
    &[
        ("__FILE__", File, ALL, 0),
        ("__FILE_NAME__", FileName, GNU, 12),
        ("__BASE_FILE__", BaseFile, GNU, 0),
        ("__LINE__", Line, ALL, 0),
        ("__COUNTER__", Counter, ALL, 0),
        ("__INCLUDE_LEVEL__", IncludeLevel, GNU, 0),
        ("__DATE__", Clock(&self::Clock("Jan  1 1970")), ALL, 0),
        ("__TIME__", Clock(&self::Clock("00:00:00")), ALL, 0),
        ("__TIMESTAMP__", Clock(&self::Clock("Thu Jan  1 00:00:00 1970")), ALL, 0),
        ("_Pragma", Pragma, ALL, 0),
        ("__has_include", HasInclude { next: false }, ALL, 0),
        ("__has_include_next", HasInclude { next: true }, ALL, 0),
        ("__has_attribute", Has(Query::Attribute), GNU, 0),
        ("__has_c_attribute", Has(Query::CAttribute), GNU, 11),
        ("__has_cpp_attribute", Has(Query::CppAttribute), &[Gcc], 0),
        ("__has_declspec_attribute", Has(Query::Declspec), &[Clang], 0),
        ("__has_builtin", Has(Query::Builtin), GNU, 10),
        ("__has_feature", Has(Query::Feature), GNU, 14),
        ("__has_extension", Has(Query::Extension), GNU, 14),
        ("__is_target_arch", Has(Query::TargetArch), &[Clang], 0),
        ("__is_target_os", Has(Query::TargetOs), &[Clang], 0),
        ("__is_target_vendor", Has(Query::TargetVendor), &[Clang], 0),
        ("__is_target_environment", Has(Query::TargetEnvironment), &[Clang], 0),
        ("__building_module", Has(Query::Module), &[Clang], 0),
        ("__is_identifier", IsIdentifier, &[Clang], 0),
        ("__has_warning", Unanswered, &[Clang], 0),
        ("__has_constexpr_builtin", Unanswered, &[Clang], 0),
        ("__has_embed", Unanswered, GNU, 15),
    ]
};

impl Preprocessor<'_> {
    pub(super) fn define_builtin_macros(&mut self) {
        let target = &self.toolchain.target;
        let offered = BUILTINS.iter().filter(|(.., compilers, first_gcc)| {
            compilers.contains(&target.compiler) && (!target.is_gcc() || target.version.major >= *first_gcc)
        });
        let microsoft =
            self.toolchain.dialect.ms_keywords.then_some(("__pragma", BuiltinMacro::MicrosoftPragma));
        let of_cpp = self
            .toolchain
            .dialect
            .language
            .is_cpp()
            .then_some(("__has_cpp_attribute", BuiltinMacro::Has(Query::CppAttribute)));
        for (name, builtin) in offered.map(|row| (row.0, row.1)).chain(microsoft).chain(of_cpp) {
            let symbol = self.symbols.intern_copy(name.as_bytes());
            self.define_as(symbol, Definition::Builtin(builtin));
        }
    }

    /// Like [`Self::expand_if_macro`], but a value replaces `name` in place.
    pub(super) fn expand_builtin(&mut self, builtin: BuiltinMacro, name: &mut Token) -> bool {
        let file = || self.sources.location(name.at).file;
        let number = match builtin {
            BuiltinMacro::File => return self.become_string(name, &file()),
            BuiltinMacro::FileName => {
                return self.become_string(name, file().rsplit(['/', '\\']).next().unwrap_or_default());
            }
            BuiltinMacro::BaseFile => {
                return self.become_string(
                    name,
                    &self.includes.input.unwrap_or(self.frame.header).path.to_string_lossy(),
                );
            }
            BuiltinMacro::Clock(Clock(text)) => return self.become_string(name, text),
            // Inside an argument a pragma waits, since the macro may drop or repeat it.
            BuiltinMacro::Pragma | BuiltinMacro::MicrosoftPragma if self.expansion.depth > 0 => return false,
            BuiltinMacro::Pragma | BuiltinMacro::MicrosoftPragma => {
                return self.pragma_operator(builtin, name);
            }
            // In a call that spans lines, GCC takes the first and the others the last.
            BuiltinMacro::Line
                if name.has(Token::FROM_MACRO) && !self.toolchain.target.is_gcc() && !self.in_directive =>
            {
                self.sources.location(self.frame.lexer.position()).line.into()
            }
            BuiltinMacro::Line => self.sources.location(name.at).line.into(),
            BuiltinMacro::IncludeLevel => self.includers.len() as u64,
            BuiltinMacro::Counter => {
                name.flags |= if self.skipping.macros_met != 0 { Token::STALE } else { 0 };
                self.counter += 1;
                self.counter - 1
            }
            _ => match self.answer(builtin, *name) {
                Some(answer) => answer,
                None => return self.macro_error(name, "needs one operand in parentheses"),
            },
        };
        (name.kind, name.symbol) = (Kind::Number, self.symbols.intern_copy(number.to_string().as_bytes()));
        false
    }

    fn become_string(&mut self, name: &mut Token, text: &str) -> bool {
        let quoted = format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
        (name.kind, name.symbol) = (Kind::String, self.symbols.intern_copy(quoted.as_bytes()));
        false
    }

    /// The tokens between the parentheses that follow.
    fn operand(&mut self, expand: impl Fn(&[Token]) -> bool) -> Option<Vec<Token>> {
        if !self.take_open_paren() {
            return None;
        }
        let (mut tokens, mut depth) = (Vec::new(), 0);
        loop {
            let token = if expand(&tokens) {
                self.nested(self.frame.lexer.position(), Self::next)
            } else {
                self.next_unexpanded()
            };
            match token.kind {
                Kind::End => {
                    self.pending.push(token);
                    return None;
                }
                Kind::CloseParen if depth == 0 => return Some(tokens),
                Kind::CloseParen => depth -= 1,
                Kind::OpenParen => depth += 1,
                _ => {}
            }
            tokens.push(token);
        }
    }

    fn answer(&mut self, builtin: BuiltinMacro, name: Token) -> Option<u64> {
        let gcc = self.toolchain.target.is_gcc();
        let operand = self.operand(|so_far| match builtin {
            // A name that is written out in angle brackets is not expanded.
            BuiltinMacro::HasInclude { .. } => {
                so_far.first().is_none_or(|first| first.has(Token::FROM_MACRO))
            }
            BuiltinMacro::Has(query) => {
                gcc || matches!(query, Query::Attribute | Query::CAttribute | Query::Declspec)
            }
            _ => false,
        })?;
        let text = self.spell(&operand).replace(' ', "");
        let known = match builtin {
            BuiltinMacro::HasInclude { next } => {
                return self.has_include(&operand, next, name).map(u64::from);
            }
            BuiltinMacro::Has(query) => self.toolchain.answer(query, &text),
            BuiltinMacro::IsIdentifier => Some((!crate::parse::is_keyword(&text, self.toolchain)).into()),
            _ => None,
        };
        if known.is_none() {
            let question = self.symbols.text(name.symbol);
            let cause = self.problems.latent(
                name.at,
                format!("padmap does not know this compiler's answer to {question}({text})"),
            );
            self.doubt_declaration(cause);
        }
        Some(known.unwrap_or(1))
    }

    fn pragma_operator(&mut self, builtin: BuiltinMacro, name: &mut Token) -> bool {
        let text = match (builtin, self.operand(|_| true).as_deref()) {
            (BuiltinMacro::MicrosoftPragma, Some(tokens)) => self.spell(tokens),
            (_, Some([string])) if string.kind == Kind::String => {
                let quoted = String::from_utf8_lossy(between_quotes(self.symbols.bytes(string.symbol)));
                quoted.replace("\\\"", "\"").replace("\\\\", "\\")
            }
            _ => return self.macro_error(name, "needs a string in parentheses"),
        };
        self.pragma(super::Lexer::detached(text.as_bytes(), &self.symbols), name.at);
        true
    }

    /// The tokens as text, with a space wherever they had one.
    pub(super) fn spell(&self, tokens: &[Token]) -> String {
        let mut text = Vec::new();
        for &token in tokens {
            if token.has(Token::SPACE) && !text.is_empty() {
                text.push(b' ');
            }
            text.extend_from_slice(self.symbols.spelling(token));
        }
        String::from_utf8_lossy(&text).into_owned()
    }
}
