//! Stepping over what no layout needs, and finding the records that the input's own functions write out.

use super::declaration::Context;
use super::keyword::{CppKeyword, Keyword};
use super::types::{Shape, Type};
use super::{Parsed, Parser};
use crate::preprocess::Origin;
use crate::symbol::Symbol;
use crate::token::{Kind, Position, Token};

impl Parser<'_> {
    /// Whether the group that the current token opens can be stepped over unexpanded.
    pub(super) fn can_skip(&self) -> bool {
        self.may_skip && self.ahead.is_empty() && !self.source.in_input()
    }

    /// From an opening bracket to past its closing one. Any record that is defined on the way is read.
    pub(super) fn skip_group(&mut self) -> Parsed<()> {
        if self.can_skip() {
            return self.skip_unexpanded().map(drop);
        }
        let opener = self.advance();
        self.nested(|this| {
            while !this.token.kind.closes() && this.token.kind != Kind::End {
                this.skip_token()?;
            }
            Ok(())
        })?;
        self.close(opener)
    }

    /// Returns where the group can be read again, if it can.
    pub(super) fn skip_unexpanded(&mut self) -> Parsed<Option<Position>> {
        let opener = self.token;
        self.has_skipped = true;
        self.braces += u32::from(opener.kind == Kind::OpenBrace);
        let (closer, start) = self.source.skip_group(opener.kind);
        self.token.kind = closer;
        self.close(opener).map(|()| start)
    }

    fn close(&mut self, opener: Token) -> Parsed<()> {
        match (opener.kind, self.token.kind) {
            (_, Kind::End) => Err(self.never_closed(opener)),
            (Kind::OpenParen, _) => self.expect(Kind::CloseParen),
            (Kind::OpenBracket, _) => self.expect(Kind::CloseBracket),
            _ => self.expect(Kind::CloseBrace),
        }
    }

    pub(super) fn never_closed(&mut self, opener: Token) -> crate::problems::Cause {
        let message = format!("this '{}' is never closed", opener.kind.punctuation().unwrap_or_default());
        self.source.stopped().unwrap_or_else(|| self.source.problems.hard_error(opener.at, message))
    }

    fn may_open_closure(&self) -> bool {
        self.function != Symbol::EMPTY
            && self.source.toolchain.dialect.language != crate::Language::C
            && matches!(self.previous.kind, Kind::CloseParen | Kind::CloseBracket | Kind::Caret)
    }

    /// One token, one group in brackets, or one type that starts with a tag.
    fn skip_token(&mut self) -> Parsed<()> {
        let kind = self.token.kind;
        match kind {
            Kind::OpenParen if self.function != Symbol::EMPTY && self.peek(1).kind == Kind::OpenBrace => {
                let opener = self.advance();
                self.block()?;
                self.close(opener)
            }
            // A lambda's or a block's body.
            Kind::OpenBrace if self.may_open_closure() => self.block(),
            kind if kind.opens() => self.skip_group(),
            Kind::Stray if !self.at_objective_c_mark() => Err(self.unexpected("a token")),
            _ if matches!(self.keyword(), Some(Keyword::Struct | Keyword::Union | Keyword::Enum)) => {
                self.specifiers(Context::TypeName).map(drop)
            }
            _ => {
                if kind == Kind::Word && self.follows_uses() {
                    self.note_skipped_word();
                }
                self.advance();
                Ok(())
            }
        }
    }

    /// Up to the next `,`, `;` or closing bracket that is not inside brackets.
    pub(super) fn skip_operand(&mut self) -> Parsed<()> {
        while !matches!(self.token.kind, Kind::Comma | Kind::Semicolon | Kind::End)
            && !self.token.kind.closes()
        {
            // A value straight before a declaration: the semicolon between them is missing.
            if self.keyword().is_some_and(Keyword::starts_declaration) && !self.is_cpp() {
                return Err(self.expected(Kind::Semicolon));
            }
            self.skip_token()?;
        }
        Ok(())
    }

    /// function-definition, from after its declarator: declaration* `{` ... `}`
    pub(super) fn function_definition(&mut self, name: Symbol, ty: Type) -> Parsed<()> {
        if self.follows_uses() {
            let result = if let Shape::Function(id) = ty.shape { Some(self.types[id].result) } else { None };
            self.note(|survey| survey.result = result);
            self.note_definition(name);
        }
        if self.token.kind == Kind::OpenBrace && !self.reads_bodies() {
            return self.skip_foreign_body();
        }
        let outer = (std::mem::replace(&mut self.function, name), self.source.problems.lenient);
        let start = self.token.at;
        let read = self.scoped(|this| {
            let parameters = if let Shape::Function(id) = ty.shape {
                this.types.parameters_of(id).to_vec()
            } else {
                Vec::new()
            };
            parameters.iter().for_each(|&parameter| this.bind_parameter(parameter));
            while this.token.kind != Kind::OpenBrace {
                this.declaration(Context::Block, None)?;
            }
            if !this.reads_bodies() {
                return this.skip_foreign_body();
            }
            if this.follows_uses() {
                this.note(|survey| (survey.is_extern, survey.has_section) = (false, false));
                this.note_parameters(&parameters.iter().map(|parameter| parameter.name).collect::<Vec<_>>());
            }
            this.source.problems.lenient = true;
            this.block()
        });
        self.note_false_groups(start);
        (self.function, self.source.problems.lenient) = outer;
        read
    }

    fn reads_bodies(&self) -> bool {
        self.source.in_input()
            || self.follows_uses() && self.source.sources.origin(self.token.at) < Origin::System
    }

    /// A header's function, whose records are not listed.
    pub(super) fn skip_foreign_body(&mut self) -> Parsed<()> {
        if self.can_skip() {
            return self.skip_group();
        }
        let outside = self.braces;
        let opener = self.advance();
        while self.token.kind != Kind::End
            && !(self.token.kind == Kind::CloseBrace && self.braces == outside + 1)
        {
            self.advance();
        }
        self.close(opener)
    }

    /// compound-statement: `{` (declaration | statement)* `}`
    pub(super) fn block(&mut self) -> Parsed<()> {
        let opener = self.advance();
        self.scoped(|this| {
            while !matches!(this.token.kind, Kind::CloseBrace | Kind::End) {
                this.block_item();
            }
            Ok(())
        })?;
        self.close(opener)
    }

    pub(super) fn at_declaration(&mut self) -> bool {
        while self.keyword() == Some(Keyword::Extension) {
            self.advance();
        }
        if self.is_cpp() && self.resolve_name().is_ok() && self.typedef(self.token).is_some() {
            let next = self.peek(1).kind;
            return matches!(next, Kind::Word | Kind::Keyword | Kind::Star | Kind::Amp | Kind::AndAnd)
                || next == Kind::OpenParen && self.peek(2).kind == Kind::Star;
        }
        match self.token.kind {
            Kind::Keyword if self.keyword() == Some(Keyword::Cpp(CppKeyword::Using)) => true,
            Kind::Word if self.typedef(self.token).is_some() => self.peek(1).kind != Kind::Colon,
            // With an unknown type it may still hide another variable of that name.
            Kind::Word => {
                self.names.get(self.token.symbol).is_none()
                    && matches!(self.peek(1).kind, Kind::Word | Kind::Keyword | Kind::Star | Kind::OpenBrace)
            }
            _ => self.keyword().is_some_and(Keyword::starts_declaration) || self.at_standard_attribute(),
        }
    }

    fn block_item(&mut self) {
        if self.follows_uses() {
            let (level, steps, read) = (self.braces, self.steps, self.whole_statement());
            self.note(|survey| {
                (survey.last_value, survey.unread) = (read.ok().flatten(), survey.unread.or(read.err()))
            });
            if read.is_err() && self.recover(level) && self.steps == steps {
                self.advance();
            }
            return;
        }
        if self.at_declaration() {
            return self.declaration_or_recover(Context::Block);
        }
        let level = self.braces;
        if self.statement().is_err() {
            self.recover(level);
        }
    }

    /// Steps to the end of a statement, a label or a block, whichever comes first.
    fn statement(&mut self) -> Parsed<()> {
        loop {
            match self.token.kind {
                Kind::OpenBrace => return self.block(),
                Kind::CloseBrace | Kind::End => return Ok(()),
                Kind::Semicolon | Kind::Colon | Kind::CloseParen | Kind::CloseBracket => {
                    self.advance();
                    return Ok(());
                }
                _ if self.keyword() == Some(Keyword::For) => return self.scoped(Self::for_statement),
                _ if self.at_condition() => return self.scoped(Self::conditional_statement),
                // An unknown macro with no semicolon stands before a declaration.
                _ if self
                    .keyword()
                    .is_some_and(|keyword| keyword.names_type() || keyword == Keyword::Typedef)
                    && self.previous.kind != Kind::Less
                    && !(self.is_cpp() && self.previous.kind != Kind::Word) =>
                {
                    let cause = self.unexpected("';'");
                    self.declaration_after(Context::Block, Some(cause));
                    return Ok(());
                }
                _ => self.skip_token()?,
            }
        }
    }

    fn at_condition(&self) -> bool {
        self.keyword() == Some(Keyword::Statement)
            && matches!(self.source.symbols.bytes(self.token.symbol), b"if" | b"while" | b"switch")
    }

    /// (`if` | `while` | `switch`) `(` ... `)` statement, which is a scope.
    fn conditional_statement(&mut self) -> Parsed<()> {
        self.advance();
        self.skip_arguments()?;
        self.statement()
    }

    /// `for` `(` declaration? ... `)` statement
    fn for_statement(&mut self) -> Parsed<()> {
        self.advance();
        let opener = self.token;
        self.expect(Kind::OpenParen)?;
        if self.at_declaration() {
            self.declaration(Context::Block, None)?;
        }
        while !self.token.kind.closes() && self.token.kind != Kind::End {
            self.skip_token()?;
        }
        self.close(opener)?;
        self.statement()
    }
}
