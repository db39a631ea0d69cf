//! Macro expansion: collecting arguments, substituting them, `#` and `##`.

use std::ops::Range;

use super::Preprocessor;
use super::define::{Body, Definition};
use super::lexer::Lexer;
use super::scan;
use crate::nesting::{MAX_NESTING, with_stack};
use crate::symbol::{MacroId, Symbol};
use crate::token::{Kind, Position, Token};

/// The most tokens that one use of a macro may move, with all that it leads to.
const MAX_EXPANSION: usize = 1 << 25;
/// The same for all uses together, which may move this many more for each byte that has been read.
const MAX_EXPANSIONS: usize = 1 << 26;
const MAX_EXPANSIONS_PER_BYTE: usize = 64;
/// The longest token that `#` or `##` may make.
const MAX_TOKEN_LENGTH: usize = 1 << 22;

struct Argument {
    raw: Range<usize>,
    expanded: Option<Range<usize>>,
}

/// Stacks that nested expansions share, so that none allocates.
#[derive(Default)]
pub struct Workspace {
    argument_tokens: Vec<Token>,
    arguments: Vec<Argument>,
    output: Vec<Token>,
    spelling: Vec<u8>,
    /// How many arguments are being expanded, one inside another.
    pub depth: u32,
    tokens_moved: usize,
    /// By the uses before this one.
    moved_before: usize,
}

impl Workspace {
    /// A directive starts a new count of tokens, unless it stands inside an expansion.
    pub fn begin_line(&mut self, pending: usize) {
        if pending == 0 {
            self.moved_before += std::mem::take(&mut self.tokens_moved);
        }
    }
}

/// One use of a macro.
#[derive(Clone, Copy)]
struct Call {
    name: Token,
    body: Body,
    first_argument: usize,
    /// No argument was written for `...`, so a comma pasted to it goes.
    omits_rest: bool,
}

impl<'a> Preprocessor<'a> {
    /// If the word is a macro in use, pushes its replacement and returns true.
    #[inline(always)]
    pub(super) fn expand_if_macro(&mut self, name: &mut Token) -> bool {
        match self.symbols[name.symbol].definition {
            Some(id) if !name.has(Token::PAINTED) => self.expand(name, id),
            _ => false,
        }
    }

    #[inline(never)]
    fn expand(&mut self, name: &mut Token, id: MacroId) -> bool {
        if self.macros[id].expanding {
            name.flags |= Token::PAINTED;
            return false;
        }
        if self.pending.is_empty() {
            self.expansion.begin_line(0);
            if self.expansion.moved_before > MAX_EXPANSIONS {
                self.check_all_expansions(name.at);
            }
        }
        if self.symbols[name.symbol].unsettled {
            self.note_unsettled_use(*name);
        }
        let body = match self.definition(id) {
            Ok(Definition::Read(body)) => body,
            Ok(Definition::Builtin(builtin)) => return self.expand_builtin(builtin, name),
            Ok(Definition::Unread(_)) => unreachable!("the definition has just been read"),
            Err(flaw) => return self.macro_error(name, &format!("cannot be expanded: {flaw}")),
        };
        match body.parameters {
            None if !body.pastes => {
                self.push_plain_body(*name, id, body);
                true
            }
            Some(_) if !self.take_open_paren() => false,
            _ => self.call(name, id, body),
        }
    }

    fn push_plain_body(&mut self, name: Token, id: MacroId, body: Body) {
        let range = body.tokens();
        self.expansion.tokens_moved += 1 + range.len();
        if !self.check_expansion_size(name, 0) || range.is_empty() {
            return self.pass_space_on(name);
        }
        self.pending.push(self.macros.begin_expansion(id));
        let tokens = &self.macros.tokens[range];
        self.pending.extend(tokens[1..].iter().rev().map(|&token| Token { at: name.at, ..token }));
        self.pending.push(Token { at: name.at, ..tokens[0].spaced_like(name) });
    }

    #[inline(never)]
    fn call(&mut self, name: &mut Token, id: MacroId, body: Body) -> bool {
        let work = &self.expansion;
        let (first_token, first_argument, start) =
            (work.argument_tokens.len(), work.arguments.len(), work.output.len());
        let mut call = Call { name: *name, body, first_argument, omits_rest: false };
        let collected = if body.parameters.is_some() { self.collect_arguments(&mut call) } else { Ok(()) };
        if collected.is_ok() {
            self.substitute(&call, body.tokens());
            self.push_replacement(*name, id, start);
        }
        let work = &mut self.expansion;
        work.tokens_moved += 1 + work.output.len() - start + work.argument_tokens.len() - first_token;
        work.output.truncate(start);
        work.argument_tokens.truncate(first_token);
        work.arguments.truncate(first_argument);
        self.check_expansion_size(*name, 0);
        collected.map_or_else(|message| self.macro_error(name, &message), |()| true)
    }

    /// Whether there is room for `more` tokens.
    #[inline(always)]
    fn check_expansion_size(&mut self, name: Token, more: usize) -> bool {
        if self.expansion.tokens_moved + self.expansion.output.len() + more > MAX_EXPANSION {
            self.stop_expanding(name.at);
        }
        self.stopped.is_none()
    }

    #[cold]
    fn check_all_expansions(&mut self, at: Position) {
        let most =
            MAX_EXPANSIONS.saturating_add(self.sources.length().saturating_mul(MAX_EXPANSIONS_PER_BYTE));
        if self.expansion.moved_before > most {
            self.stop(at, format!("the input's macros expand to more than {most} tokens in all"));
        }
    }

    #[cold]
    fn stop_expanding(&mut self, at: Position) {
        self.stop(at, format!("this macro's expansion takes more than {MAX_EXPANSION} tokens"));
    }

    /// Leaves the name in the text, where it is an unknown word.
    pub(super) fn macro_error(&mut self, name: &mut Token, message: &str) -> bool {
        if self.stopped.is_none() {
            let cause = self
                .problems
                .hard_error(name.at, format!("macro '{}' {message}", self.symbols.text(name.symbol)));
            self.doubt_declaration(cause);
        }
        name.flags |= Token::PAINTED;
        false
    }

    fn push_replacement(&mut self, name: Token, id: MacroId, start: usize) {
        if self.stopped.is_some() {
            return;
        }
        self.pending.push(self.macros.begin_expansion(id));
        for index in (start..self.expansion.output.len()).rev() {
            let token = self.expansion.output[index];
            let token = if index == start { token.spaced_like(name) } else { token };
            match token.kind {
                Kind::Placemarker => self.pass_space_on(token),
                _ => self.pending.push(token),
            }
        }
    }

    /// The space before something that vanishes belongs to what follows, as `#` will show.
    fn pass_space_on(&mut self, vanished: Token) {
        if let Some(next) = self.pending.iter_mut().rev().take(8).find(|token| token.kind != Kind::MacroEnd) {
            next.flags |= vanished.flags & Token::SPACE;
        }
    }

    /// Consumes a `(` if one comes next. Looking for it runs no directive and leaves no file.
    pub(super) fn take_open_paren(&mut self) -> bool {
        while let Some(&token) = self.pending.last() {
            match token.kind {
                Kind::MacroEnd => self.macros.end_expansion(token.symbol),
                Kind::OpenParen => {}
                _ => return false,
            }
            self.pending.pop();
            if token.kind == Kind::OpenParen {
                return true;
            }
        }
        let mut lexer = self.frame.lexer;
        lexer.skip_blanks::<false>();
        let found = lexer.text[lexer.at] == b'(';
        if found {
            self.frame.lexer.at = lexer.at + 1;
        }
        found
    }

    fn collect_arguments(&mut self, call: &mut Call) -> Result<(), String> {
        let wanted = usize::from(call.body.parameters.unwrap_or(0));
        let mut start = self.expansion.argument_tokens.len();
        let (mut depth, mut given) = (0u32, 0);
        loop {
            let mut token = self.next_unexpanded_inlined();
            match token.kind {
                Kind::End => {
                    self.pending.push(token);
                    return Err("has no closing parenthesis".to_owned());
                }
                Kind::OpenParen => depth += 1,
                Kind::CloseParen if depth > 0 => depth -= 1,
                Kind::Comma if depth > 0 || call.body.variadic && given + 1 == wanted => {}
                Kind::Comma | Kind::CloseParen => {
                    let end = self.expansion.argument_tokens.len();
                    self.expansion.arguments.push(Argument { raw: start..end, expanded: None });
                    (start, given) = (end, given + 1);
                    if token.kind == Kind::Comma {
                        continue;
                    }
                    break;
                }
                // The expansion that it came from may end before the argument is looked at again.
                Kind::Word
                    if self.symbols[token.symbol].definition.is_some_and(|id| self.macros[id].expanding) =>
                {
                    token.flags |= Token::PAINTED;
                }
                _ => {}
            }
            self.expansion.argument_tokens.push(token);
        }

        let nothing = given == 1 && self.expansion.arguments[call.first_argument].raw.is_empty();
        let forgiving = self.toolchain.target.abi.microsoft;
        call.omits_rest = call.body.variadic && (given < wanted || nothing && self.toolchain.dialect.gnu);
        let suits = given == wanted || nothing && wanted == 0 || call.body.variadic && given + 1 == wanted;
        if !suits && !forgiving {
            return Err(format!("takes {wanted} arguments, but is given {given}"));
        }
        self.expansion.arguments.extend((given..wanted).map(|_| Argument { raw: 0..0, expanded: None }));
        Ok(())
    }

    /// Runs `work`, which expands macros, inside another macro's expansion.
    pub(super) fn nested<T>(&mut self, at: Position, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.expansion.depth >= MAX_NESTING {
            self.stop(at, format!("macro arguments nest more than {MAX_NESTING} deep"));
        }
        self.expansion.depth += 1;
        let result = with_stack(self.expansion.depth, || work(self));
        self.expansion.depth -= 1;
        result
    }

    /// The argument with its macros expanded, as if it were the rest of the file.
    fn expanded_argument(&mut self, call: &Call, parameter: usize) -> Range<usize> {
        let index = call.first_argument + parameter;
        let Argument { raw, expanded } = &self.expansion.arguments[index];
        if let Some(expanded) = expanded {
            return expanded.clone();
        }
        let tokens = &self.expansion.argument_tokens[raw.clone()];
        let is_macro =
            |token: &Token| token.kind == Kind::Word && self.symbols[token.symbol].definition.is_some();
        let mut result = raw.clone();
        if self.stopped.is_none() && tokens.iter().any(is_macro) {
            self.pending.push(Token::bare(Kind::End, call.name.at));
            self.pending.extend(tokens.iter().rev());
            self.expansion.tokens_moved += tokens.len();
            let start = self.expansion.argument_tokens.len();
            self.nested(call.name.at, |this| {
                loop {
                    match this.next() {
                        token if token.kind == Kind::End => break,
                        token => this.expansion.argument_tokens.push(token),
                    }
                }
            });
            result = start..self.expansion.argument_tokens.len();
        }
        self.expansion.arguments[index].expanded = Some(result.clone());
        result
    }

    /// Appends to the output what the body's tokens in `range` become.
    fn substitute(&mut self, call: &Call, range: Range<usize>) {
        let mut index = range.start;
        let mut pasting = false;
        while index < range.end {
            let mut item = self.macros.tokens[index];
            index += 1;
            item.at = call.name.at;
            if !pasting && !item.has(Token::PASTES) && !matches!(item.kind, Kind::Parameter | Kind::VaOpt) {
                self.expansion.output.push(item);
                continue;
            }
            let inner = index..index + if item.kind == Kind::VaOpt { item.symbol.index() } else { 0 };
            if item.kind == Kind::VaOpt {
                item.flags |= self.macros.tokens[inner.end].flags & Token::PASTES;
                index = inner.end + 1;
            }
            if self.drops_comma(call, item, pasting) {
                self.expansion.output.pop();
                self.expansion.output.push(Token::bare(Kind::Placemarker, item.at));
            }
            // GNU's `, ## __VA_ARGS__` pastes nothing.
            let after_comma = pasting && self.is_rest_after_comma(call, item);
            let start = self.expansion.output.len();
            self.push_item(call, item, inner, pasting || item.has(Token::PASTES));
            if pasting && !after_comma {
                self.paste(start);
            }
            pasting = item.has(Token::PASTES);
        }
    }

    fn is_rest_after_comma(&self, call: &Call, item: Token) -> bool {
        call.body.variadic
            && item.kind == Kind::Parameter
            && !item.has(Token::STRINGIZED)
            && Some(item.symbol.0 as u16 + 1) == call.body.parameters
            && self.expansion.output.last().is_some_and(|last| last.kind == Kind::Comma)
    }

    fn drops_comma(&self, call: &Call, item: Token, pasting: bool) -> bool {
        self.is_rest_after_comma(call, item)
            && (pasting && call.omits_rest
                || self.toolchain.target.abi.microsoft
                    && self.expansion.arguments[call.first_argument + item.symbol.index()].raw.is_empty())
    }

    /// Appends one token of the body, an argument, or the contents of `__VA_OPT__`.
    fn push_item(&mut self, call: &Call, item: Token, inner: Range<usize>, is_pasted: bool) {
        let start = self.expansion.output.len();
        match item.kind {
            Kind::Parameter => {
                let tokens = match is_pasted || item.has(Token::STRINGIZED) {
                    true => self.expansion.arguments[call.first_argument + item.symbol.index()].raw.clone(),
                    false => self.expanded_argument(call, item.symbol.index()),
                };
                if self.check_expansion_size(call.name, tokens.len()) {
                    self.expansion.output.extend_from_slice(&self.expansion.argument_tokens[tokens]);
                }
            }
            Kind::VaOpt => {
                let rest = usize::from(call.body.parameters.unwrap_or(1)) - 1;
                if !self.expanded_argument(call, rest).is_empty() {
                    self.substitute(call, inner);
                }
            }
            _ => self.expansion.output.push(Token { flags: item.flags & !Token::PASTES, ..item }),
        }
        if item.has(Token::STRINGIZED) {
            self.stringize(start, item.at);
        }
        match self.expansion.output.get_mut(start) {
            Some(first) => *first = first.spaced_like(item),
            None => self.expansion.output.push(Token::bare(Kind::Placemarker, item.at).spaced_like(item)),
        }
    }

    /// Replaces the output from `start` with one string.
    fn stringize(&mut self, start: usize, at: Position) {
        let Workspace { output, spelling, .. } = &mut self.expansion;
        spelling.clear();
        spelling.push(b'"');
        let (mut flags, mut space) = (Token::FROM_MACRO, false);
        for token in output.drain(start..) {
            space |= token.has(Token::SPACE);
            if token.kind == Kind::Placemarker || spelling.len() > MAX_TOKEN_LENGTH {
                continue;
            }
            if std::mem::take(&mut space) && spelling.len() > 1 {
                spelling.push(b' ');
            }
            flags |= token.flags & Token::STALE;
            for &byte in self.symbols.spelling(token) {
                if matches!(byte, b'"' | b'\\') && matches!(token.kind, Kind::String | Kind::Character) {
                    spelling.push(b'\\');
                }
                spelling.push(byte);
            }
        }
        spelling.push(b'"');
        output.push(Token { kind: Kind::String, flags, symbol: self.symbols.intern_copy(spelling), at });
        self.check_token_length(at);
    }

    fn check_token_length(&mut self, at: Position) {
        self.expansion.tokens_moved += self.expansion.spelling.len() / 8;
        if self.expansion.spelling.len() > MAX_TOKEN_LENGTH {
            self.stop(at, format!("this macro makes a token of more than {MAX_TOKEN_LENGTH} bytes"));
        }
    }

    /// Joins the output's token at `right` to the one before it.
    fn paste(&mut self, right: usize) {
        let (first, second) = (self.expansion.output[right - 1], self.expansion.output[right]);
        let joined = match (first.kind, second.kind) {
            (_, Kind::Placemarker) => first,
            (Kind::Placemarker, _) => second.spaced_like(first),
            _ => {
                let Some((kind, symbol)) = self.join(first, second) else { return };
                let flags = first.flags & Token::SPACE
                    | (first.flags | second.flags) & Token::STALE
                    | Token::FROM_MACRO;
                Token { kind, flags, symbol, at: first.at }
            }
        };
        self.expansion.output[right - 1] = joined;
        self.expansion.output.remove(right);
    }

    fn join(&mut self, first: Token, second: Token) -> Option<(Kind, Symbol)> {
        let spelling = &mut self.expansion.spelling;
        spelling.clear();
        spelling.extend_from_slice(self.symbols.spelling(first));
        spelling.extend_from_slice(self.symbols.spelling(second));
        self.check_token_length(first.at);
        let spelling = &self.expansion.spelling;
        if self.stopped.is_some() {
            return None;
        }
        if first.kind == Kind::Word
            && (second.kind == Kind::Word || spelling.iter().all(|&byte| scan::is_word_byte(byte)))
        {
            return Some((Kind::Word, self.symbols.intern_copy(spelling)));
        }
        let mut lexer = Lexer::detached(spelling, &self.symbols);
        let token = lexer.next_in_line(&mut self.symbols);
        if lexer.at == spelling.len() && !matches!(token.kind, Kind::End | Kind::Stray) {
            return Some((token.kind, token.symbol));
        }
        // Microsoft's preprocessor leaves such tokens side by side.
        if !self.toolchain.target.abi.microsoft {
            let message =
                format!("pasting gives '{}', which is not one token", String::from_utf8_lossy(spelling));
            let cause = self.problems.hard_error(first.at, message);
            self.doubt_declaration(cause);
        }
        None
    }
}
