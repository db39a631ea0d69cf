//! Enum specifiers.

use padmap_abi::Scalar;

use super::attribute::Attributes;
use super::cpp::ScopeKind;
use super::declaration::Context;
use super::keyword::Keyword;
use super::types::{Enum, EnumId, Shape, Type};
use super::value::Known;
use super::{Meaning, Parsed, Parser};
use crate::integer::Width;
use crate::problems::Cause;
use crate::symbol::Symbol;
use crate::token::{Kind, Position, Token};

/// The values of an enum so far.
#[derive(Default)]
struct Values {
    least: i128,
    greatest: i128,
    spoiled: Option<Cause>,
    /// Enumerators whose type is settled only at the end.
    unsettled: Vec<Symbol>,
}

impl Values {
    /// The bits that hold every value, and whether one of them is a sign.
    fn width(&self) -> Width {
        let signed = self.least < 0;
        let magnitude = 128 - (self.greatest | !self.least.min(-1)).leading_zeros();
        Width { bits: magnitude + u32::from(signed), signed }
    }
}

impl Parser<'_> {
    /// enum-specifier: `enum` attribute* identifier? (`:` type)? (`{` enumerators `}` attribute*)?
    pub(super) fn enum_specifier(&mut self, before: &mut Attributes) -> Parsed<Type> {
        let mark = self.source.doubt_mark(self.doubts_before_token);
        let at = self.advance().at;
        let mut attributes = Attributes::default();
        let is_scoped = self.is_cpp() && self.keyword() == Some(Keyword::Struct);
        if is_scoped {
            self.advance();
        }
        let tag = self.tag(&mut attributes)?;
        let fixed = self.fixed_type()?.or(is_scoped.then_some(Ok(Scalar::Int)));
        let defines = self.token.kind == Kind::OpenBrace;
        if !defines && tag.symbol == Symbol::EMPTY {
            return Err(self.unexpected("a tag or '{'"));
        }
        let known = match defines || fixed.is_some() && self.is_cpp() {
            _ if self.is_resolved(tag) => self.typedef(tag).map(|ty| ty.shape),
            true => self.tags.get_in_this_scope(tag.symbol).copied(),
            false => self.tags.get(tag.symbol).copied(),
        };
        let id = match known {
            Some(Shape::Enum(id)) => id,
            Some(Shape::Unknown(cause)) => return Err(cause),
            Some(other) => return Err(self.wrong_tag(tag, other)),
            None => self.new_enum(tag.symbol),
        };
        self.types[id].integer = fixed.or(self.types[id].integer);
        if !defines && attributes.matter() && self.target.is_clang() && self.types[id].integer.is_none() {
            let message = "padmap does not model attributes on an enum's forward declaration";
            self.types[id].integer = Some(Err(self.latent(at, message)));
        }
        if !defines {
            return Ok(Shape::Enum(id).into());
        }

        attributes = attributes.then(before.take_declspec());
        self.definitions.push(Shape::Enum(id));
        let earlier = self.types[id].integer.and_then(Result::err);
        let mut values = Values::default();
        let scope =
            if is_scoped { self.new_scope(ScopeKind::Class, Symbol::EMPTY) } else { self.current_scope() };
        self.cpp.enum_scopes.extend(self.is_cpp().then_some((id, scope)));
        let mut read = self.within(scope, |this| this.enumerators(id, fixed, &mut values));
        let doubt = self.source.doubt_since(mark);
        read = read
            .and_then(|()| self.expect(Kind::CloseBrace))
            .and_then(|()| self.trailing_attributes(&mut attributes));
        let aligned_in_cpp = self.is_cpp() && self.target.is_gcc() && attributes.object_align().is_some();
        let refused = aligned_in_cpp.then(|| self.latent(at, "padmap does not model an aligned enum in G++"));
        let spoiled = read.err().or(doubt).or(attributes.spoiled).or(refused).or(earlier);
        let integer =
            spoiled.map_or_else(|| fixed.unwrap_or_else(|| self.enum_integer(&values, &attributes, at)), Err);
        (self.types[id].integer, self.types[id].aligned) =
            (Some(integer), attributes.type_align(self.target.compiler));
        self.settle_enumerators(id, &values);
        read.map(|()| Shape::Enum(id).into())
    }

    fn new_enum(&mut self, tag: Symbol) -> EnumId {
        // To Microsoft's compilers an enum is an `int` even before it is defined.
        let full_name = if self.is_cpp() && tag != Symbol::EMPTY { self.qualify(tag) } else { Symbol::EMPTY };
        let id = self.types.add_enum(Enum {
            tag,
            full_name,
            integer: self.target.abi.microsoft.then_some(Ok(Scalar::Int)),
            aligned: None,
        });
        if tag != Symbol::EMPTY {
            self.bind_tag(tag, Shape::Enum(id));
        }
        id
    }

    /// `:` type. In a record, `enum E : 3` is a bit-field.
    fn fixed_type(&mut self) -> Parsed<Option<Result<Scalar, Cause>>> {
        if self.token.kind != Kind::Colon || self.at_scope_operator(0) {
            return Ok(None);
        }
        let next = self.peek(1);
        let unknown_type = next.kind == Kind::Word
            && (matches!(self.peek(2).kind, Kind::OpenBrace | Kind::Less) || self.at_scope_operator(2))
            || self.at_scope_operator(1);
        if !unknown_type && !self.starts_type_name(next) {
            return Ok(None);
        }
        self.advance();
        let ty = self.specifiers(Context::TypeName)?.ty;
        Ok(Some(match self.types.underlying(ty) {
            Shape::Scalar(scalar) if scalar.is_integer() && ty.realigned.bytes().is_none() => Ok(scalar),
            Shape::Unknown(cause) => Err(cause),
            _ => Err(self.latent(next.at, format!("an enum cannot have '{}' as its type", self.spell(ty)))),
        }))
    }

    fn enum_integer(&mut self, values: &Values, attributes: &Attributes, at: Position) -> Parsed<Scalar> {
        let width = values.width();
        if let Some(cause) = values.spoiled.filter(|_| !self.target.abi.microsoft) {
            return Err(cause);
        }
        if width.bits > 64 && !self.target.abi.microsoft {
            return Err(self.latent(at, "this enum's values need more than 64 bits"));
        }
        let packed = if self.target.is_gcc() && self.target.version.major >= 8 {
            attributes.packed_first
        } else {
            attributes.packed
        };
        let integer = self.target.enum_integer(width.bits, width.signed, packed);
        match self.retyped(integer.into(), attributes).shape {
            Shape::Scalar(scalar) => Ok(scalar),
            Shape::Unknown(cause) => Err(cause),
            _ => Err(self.error(at, "an enum must be an integer")),
        }
    }

    /// `{` (identifier attribute* (`=` constant-expression)? `,`?)*, up to the closing brace.
    fn enumerators(
        &mut self,
        id: EnumId,
        fixed: Option<Result<Scalar, Cause>>,
        values: &mut Values,
    ) -> Parsed<()> {
        self.advance();
        let int = Width { bits: 8 * self.target.abi.int_size, signed: true };
        let retypes_all = self.is_cpp() || self.target.is_gcc() && self.target.version.major >= 13;
        let (mut next, mut ty) = (Ok(0), Type::from(Scalar::Int));
        while self.token.kind != Kind::CloseBrace {
            let mark = self.source.doubt_mark(self.doubts_before_token);
            let name = self.name("an enumerator")?;
            self.attributes(&mut Attributes::default())?;
            let mut value = next;
            if self.eat(Kind::Assign) {
                let (at, given) = (self.token.at, self.operand()?);
                let given = if self.is_cpp() { self.rvalue(given) } else { self.promoted(given) };
                (value, ty) = (self.integer(given, at), self.types.underlying(given.ty).into());
            }
            if let Some(cause) = self.source.doubt_since(mark) {
                value = Err(cause);
            }
            value = value.and_then(|number| self.unless_redeclared(name, number));
            match (fixed, value) {
                (Some(_), _) => ty = Shape::Enum(id).into(),
                // In C++ it has its initialiser's type until the enum ends.
                (None, Ok(number))
                    if self.is_cpp()
                        && !self.target.abi.microsoft
                        && self.types.width(ty, self.target).is_some_and(|width| width.holds(number)) => {}
                (None, Ok(number)) if self.target.abi.microsoft || int.holds(number) => {
                    (value, ty) = (Ok(int.wrap(number)), Scalar::Int.into())
                }
                // Counting on has outgrown the type of the enumerator before.
                (None, Ok(number))
                    if !self.types.width(ty, self.target).is_some_and(|width| width.holds(number)) =>
                {
                    ty = if i64::try_from(number).is_ok() {
                        Scalar::LongLong
                    } else {
                        Scalar::UnsignedLongLong
                    }
                    .into();
                }
                (None, Ok(_)) => {}
                (None, Err(cause)) => ty = Shape::Unknown(cause).into(),
            }
            match value {
                Ok(number) => {
                    (values.least, values.greatest) = (values.least.min(number), values.greatest.max(number))
                }
                Err(cause) => values.spoiled = values.spoiled.or(Some(cause)),
            }
            if fixed.is_none() && (retypes_all || ty.shape != Shape::Scalar(Scalar::Int)) {
                values.unsettled.push(name.symbol);
            }
            let meaning = self.constant_meaning(ty, value.map_or_else(Known::Unknown, Known::Integer), false);
            self.names.bind(name.symbol, meaning);
            self.meanings.enumerators.extend(value.ok().map(|number| (id, name.symbol, number)));
            next = value.map(|number| number.wrapping_add(1));
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        Ok(())
    }

    /// An enumerator that the same scope has with another value has neither.
    fn unless_redeclared(&mut self, name: Token, number: i128) -> Parsed<i128> {
        match self.names.get_in_this_scope(name.symbol) {
            Some(&Meaning::Constant { index, .. }) if matches!(self.constants[index as usize], Known::Integer(earlier) if earlier != number) => {
                Err(self.error(name.at, format!("'{}' already has another value", self.text(name.symbol))))
            }
            _ => Ok(number),
        }
    }

    /// Enumerators that are too large for `int` take their enum's type; since GCC 13, so do all beside
    /// them; in C++, all do.
    fn settle_enumerators(&mut self, id: EnumId, values: &Values) {
        let int = Width { bits: 8 * self.target.abi.int_size, signed: true };
        if int.holds(values.least) && int.holds(values.greatest) && !self.is_cpp() {
            return;
        }
        for &name in &values.unsettled {
            if let Some(Meaning::Constant { ty, .. }) = self.names.get_mut(name) {
                *ty = Shape::Enum(id).into();
            }
        }
    }
}
