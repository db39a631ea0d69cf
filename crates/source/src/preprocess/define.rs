//! Macro definitions. A body stays as bytes until its first use, which for most macros never comes.

use std::ops::{Index, IndexMut, Range};

use super::builtin_macro::BuiltinMacro;
use super::lexer::Lexer;
use super::{Preprocessor, scan};
use crate::symbol::{MacroId, Symbol, Symbols};
use crate::token::{Kind, Position, Token};

#[derive(Clone, Copy)]
pub enum Definition<'a> {
    /// The file's text from just after the macro's name.
    Unread(&'a [u8]),
    Read(Body),
    Builtin(BuiltinMacro),
}

#[derive(Clone, Copy)]
pub struct Body {
    start: u32,
    end: u32,
    /// `None` for a macro without parentheses.
    pub parameters: Option<u16>,
    pub variadic: bool,
    pub pastes: bool,
}

impl Body {
    pub fn tokens(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

pub struct Macro<'a> {
    pub definition: Definition<'a>,
    pub expanding: bool,
    /// The generation in which it was found safe to skip: see `skip.rs`.
    pub safe_in: u32,
}

#[derive(Default)]
pub struct Macros<'a> {
    all: Vec<Macro<'a>>,
    /// The bodies that have been read, end to end.
    pub tokens: Vec<Token>,
    parameter_names: Vec<Symbol>,
}

impl<'a> Index<MacroId> for Macros<'a> {
    type Output = Macro<'a>;

    fn index(&self, id: MacroId) -> &Macro<'a> {
        &self.all[id.get() as usize - 1]
    }
}

impl IndexMut<MacroId> for Macros<'_> {
    fn index_mut(&mut self, id: MacroId) -> &mut Self::Output {
        &mut self.all[id.get() as usize - 1]
    }
}

impl<'a> Macros<'a> {
    fn add(&mut self, definition: Definition<'a>) -> Option<MacroId> {
        self.all.push(Macro { definition, expanding: false, safe_in: 0 });
        MacroId::new(self.all.len() as u32)
    }

    /// Marks the macro as expanding, and returns the token that will undo that.
    pub fn begin_expansion(&mut self, id: MacroId) -> Token {
        self[id].expanding = true;
        Token::new(Kind::MacroEnd, Symbol(id.get() - 1), Position::default())
    }

    pub fn end_expansion(&mut self, marker: Symbol) {
        self.all[marker.index()].expanding = false;
    }

    /// Reads `(a, b, ...)`, and returns whether it is variadic.
    fn read_parameters(
        &mut self,
        lexer: &mut Lexer<'a>,
        symbols: &mut Symbols<'a>,
    ) -> Result<bool, &'static str> {
        const MALFORMED: &str = "its parameter list is malformed";
        lexer.at += 1;
        loop {
            let mut token = lexer.next_in_line(symbols);
            match token.kind {
                Kind::CloseParen if self.parameter_names.is_empty() => return Ok(false),
                Kind::Ellipsis => self.parameter_names.push(Symbol::VA_ARGS),
                Kind::Word if self.parameter_names.len() < u16::MAX.into() => {
                    self.parameter_names.push(token.symbol);
                    token = lexer.next_in_line(symbols);
                }
                _ => return Err(MALFORMED),
            }
            match token.kind {
                Kind::Ellipsis if lexer.next_in_line(symbols).kind == Kind::CloseParen => return Ok(true),
                Kind::CloseParen => return Ok(false),
                Kind::Comma => {}
                _ => return Err(MALFORMED),
            }
        }
    }

    fn read(&mut self, text: &'a [u8], symbols: &mut Symbols<'a>) -> Result<Body, &'static str> {
        let mut lexer = Lexer { text, at: 0, base: 0 };
        let function_like = text[0] == b'(';
        self.parameter_names.clear();
        let variadic = function_like && self.read_parameters(&mut lexer, symbols)?;
        let start = self.tokens.len();
        let (mut pastes, mut stringize) = (false, None);
        // The index of an open `__VA_OPT__`, and how many parentheses are open in it.
        let mut va_opt = None;
        loop {
            let mut token = lexer.next_in_line(symbols);
            match (token.kind, &mut va_opt) {
                (Kind::End, None) if stringize.is_none() => break,
                (Kind::End, Some(_)) => return Err("its __VA_OPT__ is never closed"),
                (Kind::Hash, _) if function_like => {
                    stringize = Some(token);
                    continue;
                }
                (Kind::HashHash, _) => {
                    self.tokens[start..].last_mut().ok_or("it starts with ##")?.flags |= Token::PASTES;
                    pastes = true;
                    continue;
                }
                (Kind::Word, None) if variadic && token.symbol == Symbol::VA_OPT => {
                    if lexer.next_in_line(symbols).kind != Kind::OpenParen {
                        return Err("its __VA_OPT__ has no parentheses");
                    }
                    token.kind = Kind::VaOpt;
                    va_opt = Some((self.tokens.len(), 0));
                }
                (Kind::Word, _) => {
                    if let Some(index) = self.parameter_names.iter().position(|&name| name == token.symbol) {
                        (token.kind, token.symbol) = (Kind::Parameter, Symbol(index as u32));
                    }
                }
                (Kind::OpenParen, Some((_, depth))) => *depth += 1,
                // The closing parenthesis stays, as a placemarker on which a following `##` can sit.
                (Kind::CloseParen, &mut Some((index, 0))) => {
                    self.tokens[index].symbol = Symbol((self.tokens.len() - index - 1) as u32);
                    (token.kind, va_opt) = (Kind::Placemarker, None);
                }
                (Kind::CloseParen, Some((_, depth))) => *depth -= 1,
                _ => {}
            }
            if let Some(hash) = stringize.take() {
                if !matches!(token.kind, Kind::Parameter | Kind::VaOpt) {
                    return Err("a # in it is not followed by a parameter");
                }
                token = token.spaced_like(hash);
                token.flags |= Token::STRINGIZED;
            }
            token.flags |= Token::FROM_MACRO;
            self.tokens.push(token);
        }
        if self.tokens[start..].last().is_some_and(|last| last.has(Token::PASTES)) {
            return Err("it ends with ##");
        }
        let parameters = function_like.then_some(self.parameter_names.len() as u16);
        Ok(Body { start: start as u32, end: self.tokens.len() as u32, parameters, variadic, pastes })
    }
}

impl<'a> Preprocessor<'a> {
    /// The name that a directive such as `#define` or `#ifdef` starts with.
    #[inline(always)]
    pub(super) fn macro_name(&mut self, lexer: &mut Lexer<'a>) -> Option<Token> {
        if let Some(name) = lexer.plain_word(&mut self.symbols) {
            return Some(name);
        }
        let name = lexer.next_in_line(&mut self.symbols);
        if name.kind != Kind::Word {
            self.directive_error(name.at, "a macro's name is missing here");
        }
        (name.kind == Kind::Word).then_some(name)
    }

    pub(super) fn define(&mut self, lexer: &mut Lexer<'a>) {
        if let Some(name) = self.macro_name(lexer) {
            debug_assert!(lexer.at < scan::end(lexer.text));
            self.define_as(name.symbol, Definition::Unread(&lexer.text[lexer.at..]));
        }
    }

    pub(super) fn define_as(&mut self, name: Symbol, definition: Definition<'a>) {
        let id = self.macros.add(definition);
        self.bind_macro(name, id);
    }

    /// Every change to what a name expands to goes through here.
    pub(super) fn bind_macro(&mut self, name: Symbol, id: Option<MacroId>) {
        self.symbols.set_definition(name, id);
        let entry = &mut self.symbols[name];
        if std::mem::take(&mut entry.relied_on) {
            self.skipping.forget_safe_macros();
        }
        if entry.unsettled || self.doubts.in_doubtful_group() {
            self.settle_or_doubt(name);
        }
    }

    /// Whether writing `name` alone would give something else.
    pub fn is_object_macro(&self, name: Symbol) -> bool {
        self.symbols[name].definition.is_some_and(|id| match self.macros[id].definition {
            Definition::Unread(text) => text[0] != b'(',
            Definition::Read(body) => body.parameters.is_none(),
            Definition::Builtin(_) => false,
        })
    }

    /// The macro's body, read now if it has not been. The error says what is wrong with the definition.
    #[inline]
    pub(super) fn definition(&mut self, id: MacroId) -> Result<Definition<'a>, &'static str> {
        if let Definition::Unread(text) = self.macros[id].definition {
            self.macros[id].definition = Definition::Read(self.macros.read(text, &mut self.symbols)?);
        }
        Ok(self.macros[id].definition)
    }
}
