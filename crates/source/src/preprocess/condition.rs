//! The expression of `#if`: integers of 64 bits, with every unknown word a zero.

use super::Preprocessor;
use super::lexer::Lexer;
use crate::integer::{self, Width};
use crate::literal;
use crate::nesting::{MAX_NESTING, with_stack};
use crate::problems::Cause;
use crate::symbol::Symbol;
use crate::token::{Kind, Position, Token};

#[derive(Clone, Copy)]
struct Number {
    value: i128,
    signed: bool,
    /// Why the value may be wrong.
    doubt: Option<Cause>,
}

impl Number {
    fn truth(holds: bool, doubt: Option<Cause>) -> Self {
        Self { value: holds.into(), signed: true, doubt }
    }

    fn width(self) -> Width {
        Width { bits: 64, signed: self.signed }
    }

    fn converted(self, signed: bool) -> Self {
        Self { value: Width { bits: 64, signed }.wrap(self.value), signed, ..self }
    }
}

type Evaluated = Result<Number, (Position, String)>;

struct Condition<'p, 'a> {
    source: &'p mut Preprocessor<'a>,
    token: Token,
    /// Why the macro that gave `token` may be wrong.
    token_doubt: Option<Cause>,
    depth: u32,
}

impl<'a> Preprocessor<'a> {
    /// Whether the condition holds, and why that is in doubt if it is.
    pub(super) fn condition(&mut self, line: Lexer<'a>) -> (bool, Option<Cause>) {
        let outer = self.doubts.suspend();
        let result = self.with_line(line, |source| {
            let token = Token::bare(Kind::Comma, Position::default());
            let mut condition = Condition { source, token, token_doubt: None, depth: 0 };
            condition.advance();
            let number = condition.comma(true)?;
            condition.expect(Kind::End).map(|()| number)
        });
        self.doubts.resume(outer);
        match result {
            Ok(number) => (number.value != 0, number.doubt),
            Err((at, message)) => {
                self.directive_error(at, message);
                (false, None)
            }
        }
    }
}

impl Condition<'_, '_> {
    fn advance(&mut self) -> Token {
        if self.token.kind == Kind::End {
            return self.token;
        }
        let next = self.source.next();
        self.source.needs_full_expansion |= next.has(Token::STALE);
        // Doubt in a macro covers the tokens of its expansion, and the first after them in case it has none.
        let still_inside = next.has(Token::FROM_MACRO) || self.token.has(Token::FROM_MACRO);
        self.token_doubt =
            self.source.doubts.take_declaration_doubt().or(self.token_doubt.filter(|_| still_inside));
        std::mem::replace(&mut self.token, next)
    }

    fn unexpected<T>(&self) -> Result<T, (Position, String)> {
        Err((
            self.token.at,
            match self.token.kind {
                Kind::End => "this condition ends too early".to_owned(),
                _ => format!("unexpected '{}' in a condition", self.source.spell(&[self.token])),
            },
        ))
    }

    fn expect(&mut self, kind: Kind) -> Result<(), (Position, String)> {
        if self.token.kind != kind {
            return self.unexpected();
        }
        self.advance();
        Ok(())
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Evaluated) -> Evaluated {
        if self.depth >= MAX_NESTING {
            return Err((self.token.at, format!("this condition nests more than {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let result = with_stack(self.depth, || read(self));
        self.depth -= 1;
        result
    }

    /// `live` is false in an operand that is not evaluated, where nothing is undefined.
    fn comma(&mut self, live: bool) -> Evaluated {
        loop {
            let number = self.conditional(live)?;
            if self.token.kind != Kind::Comma {
                return Ok(number);
            }
            self.advance();
        }
    }

    fn conditional(&mut self, live: bool) -> Evaluated {
        let test = self.binary(1, live)?;
        if self.token.kind != Kind::Question {
            return Ok(test);
        }
        self.advance();
        let then = self.nested(|this| this.comma(live && test.value != 0))?;
        self.expect(Kind::Colon)?;
        let otherwise = self.nested(|this| this.conditional(live && test.value == 0))?;
        let chosen = if test.value != 0 { then } else { otherwise };
        Ok(Number { doubt: test.doubt.or(chosen.doubt), ..chosen.converted(then.signed && otherwise.signed) })
    }

    fn binary(&mut self, least: u8, live: bool) -> Evaluated {
        let mut left = self.unary(live)?;
        while let Some(precedence) = integer::precedence(self.token.kind).filter(|&found| found >= least) {
            let operator = self.advance();
            if let Kind::AndAnd | Kind::OrOr = operator.kind {
                let decisive = operator.kind == Kind::OrOr;
                let decides = |number: Number| (number.value != 0) == decisive;
                let right = self.binary(precedence + 1, live && !decides(left))?;
                let certain = [left, right].iter().any(|&side| decides(side) && side.doubt.is_none());
                let doubt = left.doubt.or(right.doubt).filter(|_| !certain);
                left = Number::truth((decides(left) || decides(right)) == decisive, doubt);
                continue;
            }
            let right = self.binary(precedence + 1, live)?;
            let doubt = left.doubt.or(right.doubt);
            let shift = integer::is_shift(operator.kind);
            left = left.converted(left.signed && (shift || right.signed));
            let operand = if shift { right } else { right.converted(left.signed) };
            let value = match left.width().apply(operator.kind, left.value, operand.value) {
                Ok(value) => value,
                Err(_) if !live || doubt.is_some() => 0,
                Err(_) if shift && operand.value > 0 && self.source.toolchain.target.is_gcc() => {
                    if operator.kind == Kind::ShiftRight { left.value >> 64 } else { 0 }
                }
                Err(message) => return Err((operator.at, message.to_owned())),
            };
            left = Number { value, signed: left.signed || integer::is_comparison(operator.kind), doubt };
        }
        Ok(left)
    }

    fn unary(&mut self, live: bool) -> Evaluated {
        let (token, doubt) = (self.token, self.token_doubt);
        let text = || self.source.symbols.bytes(token.symbol);
        let number = match token.kind {
            Kind::Plus | Kind::Minus | Kind::Tilde | Kind::Bang => {
                self.advance();
                let operand = self.nested(|this| this.unary(live))?;
                let value = match token.kind {
                    Kind::Bang => return Ok(Number::truth(operand.value == 0, operand.doubt.or(doubt))),
                    Kind::Minus => -operand.value,
                    Kind::Tilde => !operand.value,
                    _ => operand.value,
                };
                return Ok(Number {
                    value: operand.width().wrap(value),
                    doubt: operand.doubt.or(doubt),
                    ..operand
                });
            }
            Kind::OpenParen => {
                self.advance();
                let inner = self.nested(|this| this.comma(live))?;
                return self
                    .expect(Kind::CloseParen)
                    .map(|()| Number { doubt: inner.doubt.or(doubt), ..inner });
            }
            Kind::Number => {
                let Some(literal) = literal::integer(text()) else { return self.unexpected() };
                let signed = !literal.unsigned && i64::try_from(literal.value).is_ok();
                Number { value: literal.value as i128, signed, doubt }.converted(signed)
            }
            Kind::Character => {
                let target = &self.source.toolchain.target;
                let Some((value, scalar)) = literal::character(text(), target) else {
                    return self.unexpected();
                };
                Number { value, signed: target.is_signed(scalar), doubt }
            }
            Kind::Word if token.symbol == Symbol::DEFINED => self.defined(doubt)?,
            Kind::Word => {
                let is_true = self.source.toolchain.dialect.has_bool() && text() == b"true";
                Number::truth(is_true, doubt.or_else(|| self.source.unsettled_cause(token)))
            }
            _ => return self.unexpected(),
        };
        self.advance();
        if token.kind == Kind::Word && self.token.kind == Kind::OpenParen {
            let name = self.source.symbols.text(token.symbol);
            return Err((
                token.at,
                format!("'{name}' is used as a macro with arguments, but is not defined"),
            ));
        }
        Ok(number)
    }

    /// `defined NAME` or `defined(NAME)`, up to its last token.
    fn defined(&mut self, doubt: Option<Cause>) -> Evaluated {
        let parenthesised = self.source.take_open_paren();
        self.token = self.source.next_unexpanded();
        let name = self.token;
        if name.kind == Kind::Word && parenthesised {
            self.token = self.source.next_unexpanded();
        }
        if name.kind != Kind::Word || parenthesised && self.token.kind != Kind::CloseParen {
            return self.unexpected();
        }
        Ok(Number::truth(self.source.is_defined(name), doubt.or_else(|| self.source.unsettled_cause(name))))
    }
}
