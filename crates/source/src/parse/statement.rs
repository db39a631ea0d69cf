//! Statements in full, which only a survey reads.

use super::attribute::Attributes;
use super::declaration::Context;
use super::keyword::Keyword;
use super::value::Value;
use super::{Parsed, Parser};
use crate::token::Kind;

impl Parser<'_> {
    /// Returns the value of an expression statement.
    pub(super) fn whole_statement(&mut self) -> Parsed<Option<Value>> {
        // Labels and `else if` chains are loops here, since they can be thousands long.
        loop {
            self.attributes(&mut Attributes::default())?;
            let word = match self.keyword() {
                Some(Keyword::Statement) => self.source.symbols.bytes(self.token.symbol),
                Some(Keyword::For) => return self.scoped(Self::whole_for).map(|()| None),
                _ if self.token.kind == Kind::OpenBrace => return self.block().map(|()| None),
                _ if self.token.kind == Kind::CloseBrace || self.eat(Kind::Semicolon) => return Ok(None),
                _ if self.token.kind == Kind::Word && self.peek(1).kind == Kind::Colon => b"default",
                _ if self.at_declaration() || self.keyword() == Some(Keyword::Asm) => {
                    return self.declaration(Context::Block, None).map(|()| None);
                }
                _ => {
                    let value = self.expression()?;
                    return self.expect(Kind::Semicolon).map(|()| Some(value));
                }
            };
            let at = self.advance().at;
            match word {
                b"case" | b"default" => {
                    while word == b"case" && (self.conditional().map(|_| self.eat(Kind::Ellipsis))?) {}
                    self.expect(Kind::Colon)?;
                }
                b"while" | b"switch" => drop(self.parenthesised(Self::expression)?),
                b"if" => {
                    self.parenthesised(Self::expression)?;
                    self.nested(Self::whole_statement)?;
                    if self.source.symbols.bytes(self.token.symbol) != b"else" || !self.eat(Kind::Keyword) {
                        return Ok(None);
                    }
                }
                // The `while` that follows reads as a loop with an empty body.
                b"do" => drop(self.nested(Self::whole_statement)?),
                b"return" if self.token.kind != Kind::Semicolon => {
                    let value = self.expression()?;
                    self.note_return(value, at);
                }
                b"goto" if self.token.kind == Kind::Star => drop(self.expression()?),
                b"goto" | b"__label__" => while self.eat(Kind::Word) || self.eat(Kind::Comma) {},
                _ => {}
            }
        }
    }

    /// `for` `(` (declaration | expression? `;`) expression? `;` expression? `)` statement
    fn whole_for(&mut self) -> Parsed<()> {
        self.advance();
        self.expect(Kind::OpenParen)?;
        self.whole_statement()?;
        self.whole_statement()?;
        if self.token.kind != Kind::CloseParen {
            self.expression()?;
        }
        self.expect(Kind::CloseParen)?;
        self.whole_statement().map(drop)
    }
}
