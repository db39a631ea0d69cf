//! Expressions, from the comma down to unary operators. Each is typed and, where it can be, evaluated.
//!
//! Evaluation never fails: a value that is no constant says so, and matters only if something needs it. An
//! operand that is not evaluated therefore needs no special care.

use padmap_abi::Scalar;

use super::keyword::Keyword;
use super::types::{Qualifiers, Shape, Type};
use super::value::{Known, Mark, Value};
use super::{Parsed, Parser};
use crate::integer;
use crate::problems::Cause;
use crate::token::{Kind, Position, Token};

impl Parser<'_> {
    /// constant-expression. The outer error is in the syntax; the inner one says why there is no value.
    pub(super) fn constant(&mut self) -> Parsed<Result<i128, Cause>> {
        let at = self.token.at;
        let value = self.assignment()?;
        Ok(self.integer(value, at))
    }

    /// Likewise up to a comma. In C++ what cannot be read only has no value.
    pub(super) fn constant_operand(&mut self) -> Parsed<Result<i128, Cause>> {
        let (at, value) = (self.token.at, self.operand()?);
        Ok(self.integer(value, at))
    }

    pub(super) fn operand(&mut self) -> Parsed<Value> {
        if self.is_cpp() {
            self.take_operand().map(|tokens| self.value_of(&tokens))
        } else {
            self.nested(Self::conditional)
        }
    }

    /// Has `read` read an operand that is not evaluated if `is_dead`.
    #[inline]
    fn unless_dead(&mut self, is_dead: bool, read: impl FnOnce(&mut Self) -> Parsed<Value>) -> Parsed<Value> {
        let outer = self.cpp.is_dead;
        self.cpp.is_dead |= is_dead;
        let value = read(self);
        self.cpp.is_dead = outer;
        value
    }

    /// expression: assignment (`,` assignment)*
    pub(super) fn expression(&mut self) -> Parsed<Value> {
        let mut value = self.assignment()?;
        while self.eat(Kind::Comma) {
            let right = self.assignment()?;
            let right = self.unless_gcc_bit_field(right);
            value = if self.is_cpp() {
                let left = self
                    .if_overloaded(Token::bare(Kind::Comma, self.previous.at), &[value, right])
                    .unwrap_or(value);
                if let Known::Unknown(cause) = left.known { Value::unknown(cause) } else { right }
            } else {
                Value { mark: right.mark, ..self.rvalue(right) }
            };
        }
        Ok(value)
    }

    /// assignment: conditional (assignment-operator assignment)?
    pub(super) fn assignment(&mut self) -> Parsed<Value> {
        let left = self.conditional()?;
        if !self.token.kind.assigns() {
            return Ok(left);
        }
        let Token { kind, at, .. } = self.advance();
        let right = self.nested(Self::assignment)?;
        if let Some(unknown) = self.if_overloaded(Token::bare(kind, at), &[left]) {
            return Ok(unknown);
        }
        if kind == Kind::Assign && self.survey.is_some() {
            self.note_flow(right, left.ty, self.slot_of(left), at);
            self.note(|survey| survey.effects += 1);
        } else {
            self.note_step(left, Token::bare(Kind::Plus, at));
        }
        Ok(Value {
            mark: left.mark,
            ..Value::new(self.unless_gcc_bit_field(left).ty.unqualified(), Known::varies(at))
        })
    }

    /// GCC's C gives a bit-field a type of its own width, which shows wherever it is not promoted.
    pub(super) fn unless_gcc_bit_field(&mut self, value: Value) -> Value {
        if value.place.is_none_or(|place| place.bit_width.is_none()) || !self.target.is_gcc() || self.is_cpp()
        {
            return value;
        }
        Value::unknown(
            self.latent(self.previous.at, "padmap does not model the type that GCC gives a bit-field"),
        )
    }

    /// conditional: binary (`?` expression? `:` conditional)?
    pub(super) fn conditional(&mut self) -> Parsed<Value> {
        let test = self.binary(1)?;
        if self.token.kind != Kind::Question {
            return Ok(test);
        }
        let at = self.advance().at;
        let test = self.promoted(test);
        let then = if self.token.kind == Kind::Colon {
            test
        } else {
            self.unless_dead(test.known.truth() == Some(false), |this| this.nested(Self::expression))?
        };
        self.expect(Kind::Colon)?;
        let otherwise =
            self.unless_dead(test.known.truth() == Some(true), |this| this.nested(Self::conditional))?;
        let arms = [then, otherwise];
        // C++ promotes neither when both have one type.
        let shared = Some(then.ty).filter(|ty| self.is_cpp() && ty.shape == otherwise.ty.shape);
        let (then, otherwise) = (self.promoted(then), self.promoted(otherwise));
        let ty = shared.unwrap_or_else(|| self.conditional_type(then, otherwise));
        arms.into_iter().for_each(|arm| self.note_flow(arm, ty, crate::rewrite::Slot::MEMORY, at));
        Ok(match test.known.truth() {
            Some(holds) => self.converted(if holds { then } else { otherwise }, ty, at),
            None => Value::new(ty, test.known),
        })
    }

    fn conditional_type(&mut self, then: Value, otherwise: Value) -> Type {
        let is_void = |pointee: Type| pointee.shape == Shape::Void;
        let is_null = |value: Value, pointee: Type| {
            is_void(pointee) && pointee.qualifiers == Qualifiers::NONE && value.known == Known::Integer(0)
        };
        match (self.types.pointee(then.ty), self.types.pointee(otherwise.ty)) {
            (Some(a), Some(b)) => match (then.known, otherwise.known) {
                // Whether it is a null pointer constant decides the type.
                (Known::Unknown(cause), _) | (_, Known::Unknown(cause)) if is_void(a) != is_void(b) => {
                    Shape::Unknown(cause).into()
                }
                _ if is_null(then, a) => otherwise.ty,
                _ if is_null(otherwise, b) => then.ty,
                _ => self.types.pointer_to(if is_void(b) {
                    b.qualified(a.qualifiers)
                } else {
                    a.qualified(b.qualifiers)
                }),
            },
            (None, Some(_)) => otherwise.ty,
            _ => self.common_type(then.ty, otherwise.ty).unwrap_or(then.ty),
        }
    }

    /// The binary operators that bind at least as tightly as `least`.
    fn binary(&mut self, least: u8) -> Parsed<Value> {
        let mut left = self.cast()?;
        while let Some(precedence) = integer::precedence(self.token.kind).filter(|&found| found >= least) {
            let operator = self.advance();
            let is_decided = self.is_cpp()
                && matches!(operator.kind, Kind::AndAnd | Kind::OrOr)
                && self.rvalue(left).known.truth() == Some(operator.kind == Kind::OrOr);
            let right = self.unless_dead(is_decided, |this| this.binary(precedence + 1))?;
            left = self.operate(operator, left, right);
            if integer::is_comparison(operator.kind) || matches!(operator.kind, Kind::AndAnd | Kind::OrOr) {
                left = self.as_truth(left);
            }
        }
        Ok(left)
    }

    /// A truth value is an `int` in C and a `bool` in C++.
    fn as_truth(&self, value: Value) -> Value {
        if self.is_cpp() && value.ty.shape == Shape::Scalar(Scalar::Int) {
            Value::new(Scalar::Bool, value.known)
        } else {
            value
        }
    }

    pub(super) fn operate(&mut self, operator: Token, left: Value, right: Value) -> Value {
        let (kind, at) = (operator.kind, operator.at);
        if self.survey.is_some() {
            self.note_arithmetic(left, right, operator);
            self.note_arithmetic(right, left, operator);
        }
        if let Some(unknown) = self.if_overloaded(operator, &[left, right]) {
            return unknown;
        }
        let (left, right) = (self.promoted(left), self.promoted(right));
        if let Kind::AndAnd | Kind::OrOr = kind {
            let decisive = kind == Kind::OrOr;
            return match (left.known.truth(), right.known.truth()) {
                (Some(first), _) if first == decisive => Value::truth(decisive),
                (Some(_), Some(second)) => Value::truth(second),
                _ => Value::new(Scalar::Int, left.known.either(right.known, at)),
            };
        }
        match (self.types.pointee(left.ty), self.types.pointee(right.ty), kind) {
            (Some(pointee), None, Kind::Plus | Kind::Minus) => {
                return self.pointer_plus(left, pointee, right, operator);
            }
            (None, Some(pointee), Kind::Plus) => return self.pointer_plus(right, pointee, left, operator),
            (Some(pointee), Some(_), Kind::Minus) => {
                return self.pointer_difference(left, right, pointee, at);
            }
            _ => {}
        }
        let is_pointer = |value: Value| matches!(value.ty.shape, Shape::Pointer { .. });
        let ty = match self.common_type(left.ty, right.ty) {
            _ if integer::is_shift(kind) || is_pointer(left) => left.ty,
            _ if is_pointer(right) => right.ty,
            Some(ty) => ty,
            None => return Value::unknown(self.error(at, "this operator cannot take these operands")),
        };
        let left = self.converted(left, ty, at);
        let right = if integer::is_shift(kind) { right } else { self.converted(right, ty, at) };
        let known = self.compute(operator, ty, left.known, right.known);
        Value::new(
            if integer::is_comparison(kind) && !matches!(ty.shape, Shape::Vector { .. }) {
                Scalar::Int.into()
            } else {
                ty
            },
            known,
        )
    }

    fn compute(&mut self, operator: Token, ty: Type, left: Known, right: Known) -> Known {
        let (kind, at) = (operator.kind, operator.at);
        match (left, right, self.held_width(ty), ty.shape) {
            (Known::Integer(a), Known::Integer(b), Some(width), _) => {
                width.apply(kind, a, b).map_or_else(|why| Known::Varies(at, why), Known::Integer)
            }
            (Known::Float(_), Known::Float(_), ..) if self.has_excess_precision() => {
                Known::Unknown(self.latent(at, "padmap does not compute with excess precision"))
            }
            (Known::Float(a), Known::Float(b), _, Shape::Scalar(scalar)) => {
                match (integer::compare(kind, a.partial_cmp(&b)), kind) {
                    (Some(holds), _) => Known::Integer(holds.into()),
                    (_, Kind::Plus) => self.float_of(scalar, a + b, at),
                    (_, Kind::Minus) => self.float_of(scalar, a - b, at),
                    (_, Kind::Star) => self.float_of(scalar, a * b, at),
                    (_, Kind::Slash) => self.float_of(scalar, a / b, at),
                    _ => Known::Unknown(self.error(at, "this operator needs integers")),
                }
            }
            (Known::Address(a, from), Known::Address(b, to), ..)
                if a == b && (kind == Kind::Minus || integer::is_comparison(kind)) =>
            {
                self.compute(operator, ty, Known::Integer(from.into()), Known::Integer(to.into()))
            }
            (Known::Address(..), Known::Integer(bytes), ..) if kind == Kind::Plus => left.offset_by(bytes),
            _ => left.either(right, at),
        }
    }

    /// Under a strict standard, GCC evaluates in `long double` where the FPU does.
    fn has_excess_precision(&self) -> bool {
        self.target.is_gcc()
            && !self.source.toolchain.dialect.gnu
            && matches!(self.target.platform.cpu(), "i686" | "m68k")
    }

    /// `sizeof`, which GNU C makes 1 for `void` and for a function.
    fn size_of(&mut self, ty: Type, at: Position) -> Parsed<u64> {
        match ty.shape {
            Shape::Void | Shape::Function(_) => Ok(1),
            _ => self.layout(ty, at).map(|layout| layout.size),
        }
    }

    fn pointer_plus(&mut self, pointer: Value, pointee: Type, count: Value, operator: Token) -> Value {
        let known = match (count.known, self.size_of(pointee, operator.at)) {
            (Known::Integer(0), _) => pointer.known,
            (_, Err(cause)) => Known::Unknown(cause),
            (Known::Integer(count), Ok(size)) => {
                let bytes = count.wrapping_mul(size.into());
                pointer.known.offset_by(if operator.kind == Kind::Minus {
                    bytes.wrapping_neg()
                } else {
                    bytes
                })
            }
            _ => pointer.known.either(count.known, operator.at),
        };
        self.converted(Value::new(pointer.ty, known), pointer.ty, operator.at)
    }

    fn pointer_difference(&mut self, left: Value, right: Value, pointee: Type, at: Position) -> Value {
        let ty = Type::from(self.target.ptrdiff_t());
        let (left, right) = (self.converted(left, ty, at), self.converted(right, ty, at));
        let bytes = self.compute(Token::bare(Kind::Minus, at), ty, left.known, right.known);
        let size = self.size_of(pointee, at).map_or_else(Known::Unknown, |size| Known::Integer(size.into()));
        Value::new(ty, self.compute(Token::bare(Kind::Slash, at), ty, bytes, size))
    }

    pub(super) fn starts_type_name(&self, token: Token) -> bool {
        self.keyword_of(token).is_some_and(Keyword::starts_type_name) || self.typedef(token).is_some()
    }

    pub(super) fn at_type_name(&mut self) -> bool {
        // In C++, `T(x)` and `T{x}` are values.
        if self.is_cpp()
            && self.resolve_name().is_ok()
            && !matches!(self.keyword(), Some(Keyword::Typeof { .. } | Keyword::Attribute | Keyword::Atomic))
        {
            let next = self.peek(1).kind;
            if next == Kind::OpenBrace && self.keyword() != Some(Keyword::Struct)
                || next == Kind::OpenParen
                    && !matches!(self.peek(2).kind, Kind::Star | Kind::Amp)
                    && !self.at_scope_operator(3)
            {
                return false;
            }
        }
        // `(foo_t *)` can only be a type, even if nothing declares `foo_t`.
        let undeclared = self.token.kind == Kind::Word && self.names.get(self.token.symbol).is_none();
        self.starts_type_name(self.token)
            || undeclared && self.peek(1).kind == Kind::Star && self.peek(2).kind == Kind::CloseParen
    }

    /// cast: `(` type-name `)` cast | unary
    fn cast(&mut self) -> Parsed<Value> {
        if self.token.kind != Kind::OpenParen {
            return self.unary();
        }
        let at = self.token.at;
        match self.type_or_operand()? {
            Ok(ty) => {
                let operand = self.nested(Self::cast)?;
                let mark = if self.survey.is_some() { self.note_cast(operand, ty, at) } else { Mark::None };
                let operand = self.rvalue(operand);
                // A cast drops a typedef's alignment in GCC.
                let ty = if self.target.is_gcc() && ty.realigned.bytes().is_some() {
                    ty.shape.into()
                } else {
                    ty.unqualified()
                };
                Ok(Value { mark, ..self.converted(operand, ty, at) })
            }
            // `(foo_t)1`, where nothing declares `foo_t`.
            Err(value)
                if matches!(value.ty.shape, Shape::Unknown(_))
                    && matches!(
                        self.token.kind,
                        Kind::Word | Kind::Number | Kind::Character | Kind::Tilde
                    ) =>
            {
                self.nested(Self::cast).map(|_| value)
            }
            Err(value) => Ok(value),
        }
    }

    /// From a `(`: either a type name in parentheses, or a whole postfix expression.
    fn type_or_operand(&mut self) -> Parsed<Result<Type, Value>> {
        let at = self.advance().at;
        let value = if self.token.kind == Kind::OpenBrace {
            self.block()?;
            self.expect(Kind::CloseParen)?;
            match self.survey.as_mut().and_then(|survey| survey.last_value.take()) {
                Some(last) => Value { mark: last.mark, ..Value::new(last.ty, Known::varies(at)) },
                None => Value::unknown(self.latent(at, "padmap does not evaluate statement expressions")),
            }
        } else if self.at_type_name() {
            let ty = self.nested(Self::type_name)?;
            self.expect(Kind::CloseParen)?;
            if self.token.kind != Kind::OpenBrace {
                return Ok(Ok(ty));
            }
            Value::lvalue(self.initializer(ty)?, Known::varies(at))
        } else {
            let inner = self.nested(Self::expression)?;
            self.expect(Kind::CloseParen)?;
            inner
        };
        self.postfix(value).map(Err)
    }

    /// unary: postfix | unary-operator cast | `sizeof` operand | `_Alignof` operand
    fn unary(&mut self) -> Parsed<Value> {
        let operator = self.token;
        match (operator.kind, self.keyword()) {
            (_, Some(keyword @ (Keyword::Sizeof | Keyword::Alignof { .. }))) => {
                return self.nested(|this| this.size_or_alignment(keyword));
            }
            (
                Kind::Plus
                | Kind::Minus
                | Kind::Tilde
                | Kind::Bang
                | Kind::Star
                | Kind::Amp
                | Kind::AndAnd
                | Kind::Increment
                | Kind::Decrement,
                _,
            )
            | (_, Some(Keyword::Extension | Keyword::RealOrImaginary)) => {}
            _ => {
                let primary = self.primary()?;
                return self.postfix(primary);
            }
        }
        self.advance();
        let operand = self.nested(Self::cast)?;
        match operator.kind {
            Kind::Increment | Kind::Decrement => self.note_step(operand, operator),
            Kind::Amp => self.note_address_taken(operand),
            _ => {}
        }
        let mark = match (operator.kind, operand.mark) {
            (Kind::Amp, Mark::Member(record, field)) => Mark::AddressOf(record, field),
            (Kind::Keyword, mark) => mark,
            _ => Mark::None,
        };
        self.unary_result(operator, operand).map(|value| Value { mark, ..value })
    }

    fn unary_result(&mut self, operator: Token, operand: Value) -> Parsed<Value> {
        let at = operator.at;
        if let Some(unknown) = self.if_overloaded(operator, &[operand]) {
            return Ok(unknown);
        }
        Ok(match (operator.kind, operand.ty.shape) {
            _ if self.keyword_of(operator) == Some(Keyword::Extension) => operand,
            (Kind::Keyword, Shape::Complex(part)) => Value::new(part, Known::varies(at)),
            (Kind::Keyword | Kind::Increment | Kind::Decrement, _) => {
                Value::new(operand.ty, Known::varies(at))
            }
            (Kind::AndAnd, _) => Value::new(self.types.pointer_to(Shape::Void.into()), Known::varies(at)),
            (Kind::Amp, _) => Value::new(self.types.pointer_to(operand.ty), operand.known),
            (Kind::Star, _) => self.dereferenced(operand, at),
            (Kind::Plus, _) => self.promoted(operand),
            (Kind::Bang, _) => {
                let is_zero = self.operate(Token::bare(Kind::Equal, at), operand, Value::truth(false));
                self.as_truth(is_zero)
            }
            (Kind::Minus, _) => self.operate(Token::bare(Kind::Star, at), operand, self.minus_one(operand)),
            _ => self.operate(Token::bare(Kind::Caret, at), operand, self.minus_one(operand)),
        })
    }

    /// A -1 that leaves the type of a promoted `operand` as it is.
    fn minus_one(&self, operand: Value) -> Value {
        let shape = if let Shape::BitInt { .. } = operand.ty.shape {
            operand.ty.shape
        } else {
            Shape::Scalar(Scalar::Int)
        };
        Value::new(shape, Known::Integer(-1))
    }

    pub(super) fn dereferenced(&mut self, pointer: Value, at: Position) -> Value {
        let pointer = self.rvalue(pointer);
        match (self.types.pointee(pointer.ty), pointer.ty.shape) {
            (Some(pointee), _) => Value::lvalue(pointee, pointer.known),
            (None, Shape::Unknown(cause)) => Value::unknown(cause),
            (None, _) => {
                Value::unknown(self.error(at, format!("'{}' is not a pointer", self.spell(pointer.ty))))
            }
        }
    }

    /// (`sizeof` | `_Alignof`) (`(` type-name `)` | unary)
    fn size_or_alignment(&mut self, keyword: Keyword) -> Parsed<Value> {
        let (at, realigned) = (self.advance().at, self.realigned_operands);
        if self.token.kind == Kind::Ellipsis {
            return self.pack_size();
        }
        let sees_through = keyword != Keyword::Sizeof && self.target.is_gcc() && self.at_undone_address();
        let operand =
            if self.token.kind == Kind::OpenParen { self.type_or_operand()? } else { Err(self.unary()?) };
        let (ty, place) = operand.map_or_else(|value| (value.ty, value.place), |ty| (ty, None));
        let (ty, place) =
            if let Shape::Reference { to, .. } = ty.shape { (self.types[to], None) } else { (ty, place) };
        let answer = match (keyword, place.and_then(|place| place.align)) {
            _ if place.is_some_and(|place| place.bit_width.is_some()) => {
                Err(self.error(at, "a bit-field has no size or alignment in bytes"))
            }
            _ if sees_through && operand.is_err_and(|value| matches!(value.known, Known::Address(..))) => {
                Err(self
                    .latent(at, "padmap does not model how GCC sees through '*' to a variable's alignment"))
            }
            (Keyword::Alignof { .. }, Some(align)) => Ok(align.into()),
            (Keyword::Alignof { preferred }, None) => {
                match self.alignment_doubt(realigned, at).filter(|_| operand.is_err()) {
                    Some(cause) => Err(cause),
                    None => self.alignment_of(ty, preferred || operand.is_err(), at).map(u64::from),
                }
            }
            _ => {
                self.note_size(ty, at);
                self.size_of(ty, at)
            }
        };
        Ok(Value::new(
            self.target.abi.size_t,
            answer.map_or_else(Known::Unknown, |answer| Known::Integer(answer.into())),
        ))
    }

    /// Whether the operand here starts `*&` or `*(`.
    fn at_undone_address(&mut self) -> bool {
        let start = usize::from(self.token.kind == Kind::OpenParen);
        self.token_at(start).kind == Kind::Star
            && matches!(self.peek(start + 1).kind, Kind::Amp | Kind::OpenParen)
    }

    fn alignment_of(&mut self, ty: Type, preferred: bool, at: Position) -> Parsed<u32> {
        let layout = match (ty.shape, self.types.flexible_layout(ty, self.target)) {
            (Shape::Void, _) => return Ok(1),
            (_, Some(layout)) => layout?,
            _ => self.layout(ty, at)?,
        };
        Ok(if preferred { layout.preferred_align } else { self.target.align_of(layout) })
    }
}
