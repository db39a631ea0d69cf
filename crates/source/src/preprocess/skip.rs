//! Steps over a function's body, a parameter list or an initialiser without expanding its macros.
//!
//! Directives are still obeyed, and so is any macro that is not *safe*: one that, itself or through the
//! macros that it names, leaves a bracket open or runs a pragma. Whatever else could go wrong is noticed, and
//! has the whole input read again with every macro expanded.

use super::builtin_macro::BuiltinMacro;
use super::define::Definition;
use super::{Preprocessor, scan};
use crate::symbol::{MacroId, Symbol};
use crate::token::{Kind, Position, Token};

pub struct Skipping {
    /// While this is zero, `__COUNTER__` cannot have been used unseen.
    pub macros_met: u64,
    /// Rises whenever a name on which some macro's safety rested gets a new meaning.
    generation: u32,
    /// Whether pasting might spell the name of a macro that changes the pack.
    pasting_is_unsafe: bool,
    to_visit: Vec<MacroId>,
    visited: Vec<MacroId>,
}

impl Default for Skipping {
    fn default() -> Self {
        Self {
            macros_met: 0,
            generation: 1,
            pasting_is_unsafe: false,
            to_visit: Vec::new(),
            visited: Vec::new(),
        }
    }
}

impl Skipping {
    pub fn forget_safe_macros(&mut self) {
        self.generation += 1;
    }

    pub fn note_header(&mut self, defines_layout_pragma: bool) {
        if defines_layout_pragma && !self.pasting_is_unsafe {
            self.pasting_is_unsafe = true;
            self.forget_safe_macros();
        }
    }
}

/// How deep the skipper stands in brackets.
struct Depth {
    /// Brackets of any kind.
    all: u32,
    parentheses: u32,
    /// `all` and `parentheses` before the outermost call of an unexpanded macro.
    call: Option<(u32, u32)>,
    after_macro: bool,
}

impl Preprocessor<'_> {
    /// Consumes everything up to and with the bracket that closes the one just returned, and returns that
    /// bracket's kind; `End` if there is none. If the group held no macro and no directive, it also returns
    /// where [`Self::reread_group`] can find it.
    pub fn skip_group(&mut self, opener: Kind) -> (Kind, Option<Position>) {
        let (start, limit) = (self.frame.lexer.position(), self.frame.limit);
        let (from_file, macros_met) = (self.pending.is_empty(), self.skipping.macros_met);
        let closer = self.skip_to_closer(opener);
        (
            closer,
            (from_file && limit == self.frame.limit && macros_met == self.skipping.macros_met)
                .then_some(start),
        )
    }

    /// The tokens of a group that was skipped, with its closing bracket.
    pub fn reread_group(&mut self, start: Position) -> Vec<Token> {
        let mut lexer = self.sources.lexer_at(start);
        let mut depth = 1;
        let next = || {
            let token =
                (depth > 0).then(|| lexer.next(&mut self.symbols)).filter(|token| token.kind != Kind::End)?;
            depth += i32::from(token.kind.opens()) - i32::from(token.kind.closes());
            Some(token)
        };
        std::iter::from_fn(next).collect()
    }

    fn skip_to_closer(&mut self, opener: Kind) -> Kind {
        let mut depth =
            Depth { all: 1, parentheses: (opener == Kind::OpenParen).into(), call: None, after_macro: false };
        loop {
            let token = match self.pending.pop() {
                Some(token) => token,
                None => self.next_of_note(&mut depth),
            };
            let after_macro = std::mem::take(&mut depth.after_macro);
            match token.kind {
                Kind::End => return Kind::End,
                Kind::MacroEnd => {
                    self.macros.end_expansion(token.symbol);
                    depth.after_macro = after_macro;
                }
                Kind::Word => self.skip_word(token, &mut depth),
                Kind::OpenParen => {
                    if after_macro {
                        depth.call.get_or_insert((depth.all, depth.parentheses));
                    }
                    (depth.all, depth.parentheses) = (depth.all + 1, depth.parentheses + 1);
                }
                Kind::OpenBrace | Kind::OpenBracket => depth.all += 1,
                Kind::CloseParen | Kind::CloseBrace | Kind::CloseBracket => {
                    depth.all -= 1;
                    depth.parentheses =
                        depth.parentheses.saturating_sub((token.kind == Kind::CloseParen).into());
                    // A macro may drop or repeat a bracket that is unmatched within its arguments.
                    if let Some(before) = depth
                        .call
                        .take_if(|(all, parentheses)| *all >= depth.all || *parentheses >= depth.parentheses)
                    {
                        self.needs_full_expansion |= before != (depth.all, depth.parentheses);
                    }
                    if depth.all == 0 {
                        return token.kind;
                    }
                }
                _ => {}
            }
        }
    }

    fn skip_word(&mut self, mut word: Token, depth: &mut Depth) {
        let Some(id) = self.symbols[word.symbol].definition else { return };
        self.skipping.macros_met += 1;
        if self.macros[id].safe_in == self.skipping.generation || self.is_safe(id) {
            depth.after_macro = true;
        } else {
            self.needs_full_expansion |= depth.call.is_some();
            self.expand_if_macro(&mut word);
        }
    }

    /// The file's next bracket or macro name. Nothing is interned on the way.
    #[inline]
    fn next_of_note(&mut self, depth: &mut Depth) -> Token {
        loop {
            self.frame.lexer.skip_blanks::<false>();
            let lexer = &mut self.frame.lexer;
            let (text, start, at) = (lexer.text, lexer.at, lexer.position());
            if at >= self.frame.limit {
                if !self.pass_limit() {
                    return Token::bare(Kind::End, at);
                }
                continue;
            }
            lexer.at += 1;
            let kind = match text[start] {
                b'(' => Kind::OpenParen,
                b')' => Kind::CloseParen,
                b'{' => Kind::OpenBrace,
                b'}' => Kind::CloseBrace,
                b'[' => Kind::OpenBracket,
                b']' => Kind::CloseBracket,
                b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => {
                    lexer.at = scan::word_end(text, start);
                    if !text[lexer.at].is_ascii() {
                        return self.lex_from(start);
                    }
                    if let Some(symbol) = self.symbols.find_macro(text, start..lexer.at) {
                        return Token::new(Kind::Word, symbol, at);
                    }
                    Kind::Word
                }
                b'0'..=b'9' => {
                    lexer.at = scan::number_end(text, start);
                    Kind::Number
                }
                b'"' | b'\'' => {
                    lexer.at =
                        scan::quoted_end(text, start).unwrap_or_else(|| scan::next_newline(text, start));
                    Kind::String
                }
                // Digraphs, and words beyond ASCII.
                b'<' | b'%' | b':' | 0x80.. => return self.lex_from(start),
                _ => Kind::Stray,
            };
            if kind.opens() || kind.closes() {
                return Token::new(kind, Symbol::EMPTY, Position::default());
            }
            depth.after_macro = false;
        }
    }

    fn lex_from(&mut self, start: usize) -> Token {
        self.frame.lexer.at = start;
        self.next_unexpanded()
    }

    /// Looks through the macro and all that it names. If all are safe, all are marked so.
    fn is_safe(&mut self, id: MacroId) -> bool {
        let generation = self.skipping.generation;
        self.skipping.visited.clear();
        self.skipping.to_visit.clear();
        self.skipping.to_visit.push(id);
        while let Some(id) = self.skipping.to_visit.pop() {
            if std::mem::replace(&mut self.macros[id].safe_in, generation) == generation {
                continue;
            }
            self.skipping.visited.push(id);
            if !self.is_safe_itself(id) {
                for &visited in &self.skipping.visited {
                    self.macros[visited].safe_in = 0;
                }
                return false;
            }
        }
        true
    }

    fn is_safe_itself(&mut self, id: MacroId) -> bool {
        let body = match self.definition(id) {
            Ok(Definition::Read(body)) => body,
            Ok(Definition::Builtin(builtin)) => {
                return !matches!(builtin, BuiltinMacro::Pragma | BuiltinMacro::MicrosoftPragma);
            }
            _ => return false,
        };
        let mut open = 0u32;
        for token in &self.macros.tokens[body.tokens()] {
            match token.kind {
                Kind::Word => {
                    let entry = &mut self.symbols[token.symbol];
                    entry.relied_on = true;
                    self.skipping.to_visit.extend(entry.definition);
                }
                kind if kind.opens() => open += 1,
                kind if kind.closes() && open == 0 => return false,
                kind if kind.closes() => open -= 1,
                _ => {}
            }
        }
        open == 0 && !(body.pastes && self.skipping.pasting_is_unsafe)
    }
}
