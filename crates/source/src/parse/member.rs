//! The members of a struct or union.

use padmap_abi::{Member, Scalar};

use super::attribute::Attributes;
use super::declaration::Context;
use super::declarator::Declarator;
use super::specifiers::Specifiers;
use super::types::{Field, Shape, Type, Use, User};
use super::{Parsed, Parser};
use crate::problems::Cause;
use crate::symbol::Symbol;
use crate::token::{Kind, Position, Token};

const MAX_RECORDS: usize = 1_000_000;

impl Parser<'_> {
    /// `{` member-declaration*, up to the closing brace.
    pub(super) fn member_declarations(&mut self) -> Parsed<()> {
        let at = self.advance().at;
        if self.types.records.len() > MAX_RECORDS {
            return Err(self.source.stop(at, format!("this unit has more than {MAX_RECORDS} records")));
        }
        while !matches!(self.token.kind, Kind::CloseBrace | Kind::End) {
            self.declaration_or_recover(Context::Member);
        }
        Ok(())
    }

    /// member-declaration: static-assertion | specifiers (member-declarator (`,` member-declarator)*)? `;`
    pub(super) fn member_declaration(&mut self, inherited: Option<Cause>) -> Parsed<()> {
        let first_definition = self.definitions.len();
        if self.declaration_without_type(self.source.doubt_mark(self.doubts_before_token))? {
            return Ok(());
        }
        let at = self.token.at;
        let (mark, class) = (
            self.source.doubt_mark(self.doubts_before_token),
            self.bodies.innermost().filter(|_| self.is_cpp()),
        );
        if let Some(class) = class
            && self.cpp_member(class)?
        {
            return Ok(());
        }
        let specifiers = self.specifiers(Context::Member)?;
        if let Some(cause) = specifiers.spoiled.or(inherited) {
            self.spoil_definitions(first_definition, cause);
            self.bodies.spoil_innermost(cause);
        }
        let defines_type = self.definitions.len() > first_definition;
        if class.is_some() && (specifiers.is_typedef || specifiers.is_elsewhere) {
            return self.init_declarators(&specifiers, Context::Member, mark, first_definition, defines_type);
        }
        if matches!(self.token.kind, Kind::Semicolon | Kind::CloseBrace) {
            self.member_without_name(&specifiers, defines_type, at)?;
        } else {
            loop {
                if self.member_declarator(&specifiers)? {
                    return Ok(());
                } else if !self.eat(Kind::Comma) {
                    break;
                }
            }
        }
        match self.token.kind {
            Kind::CloseBrace if self.is_cpp() => Err(self.missing_semicolon_before(self.token)),
            Kind::CloseBrace => {
                self.warning(self.previous.at, "the last member has no ';', which only C compilers forgive");
                Ok(())
            }
            _ => self.expect(Kind::Semicolon),
        }
    }

    /// An anonymous member, or a declaration of nothing.
    fn member_without_name(
        &mut self,
        specifiers: &Specifiers,
        defines_type: bool,
        at: Position,
    ) -> Parsed<()> {
        let mut declarator = self.no_declarator();
        declarator.name.at = at;
        let id = match specifiers.ty.shape {
            // A lone unknown word is most likely a macro for some members.
            Shape::Unknown(cause) => return Err(cause),
            Shape::Record(id) => id,
            _ => return Ok(()),
        };
        let untagged =
            defines_type && self.types[id].tag == Symbol::EMPTY && specifiers.ty.name == Symbol::EMPTY;
        if !untagged && !self.source.toolchain.dialect.ms_anonymous_members {
            if !defines_type && !self.is_cpp() {
                self.warning(
                    at,
                    format!(
                        "this declares no member on {}; Microsoft extensions would embed the record",
                        self.target
                    ),
                );
            }
            return Ok(());
        }
        if let (true, Some(holder)) = (untagged, self.bodies.innermost()) {
            self.types[id].first_use =
                Some(Use { user: User::MemberOf(holder), name: Symbol::EMPTY, indirections: Some(0) });
        }
        let mut ty = self.declared_type(specifiers, &mut declarator)?;
        // GCC drops an anonymous member's attributes, and Clang those of an embedded record and of its typedef.
        if self.target.is_gcc() {
            declarator.attributes = declarator.attributes.only_alignas();
        } else if self.target.is_clang() && !untagged {
            (ty, declarator.attributes) = (Type::from(ty.shape).named(ty.name), Attributes::default());
        }
        self.add_member(&declarator, ty, None);
        Ok(())
    }

    /// member-declarator: declarator? (`:` constant-expression)? attribute*
    ///
    /// Returns true if it was a function's definition, which ends the declaration.
    fn member_declarator(&mut self, specifiers: &Specifiers) -> Parsed<bool> {
        let (after_body, first) = (self.previous.kind == Kind::CloseBrace, self.token);
        let mut declarator = if self.token.kind == Kind::Colon {
            self.no_declarator()
        } else {
            self.declarator(Context::Member)?
        };
        self.check_lost_attribute(specifiers, &mut declarator, after_body)?;
        if let Some(holder) = self.bodies.innermost() {
            self.note_use(specifiers, &declarator, User::MemberOf(holder));
        }
        let is_function = self.is_cpp() && self.declares_function(&declarator);
        let width = (!is_function && self.eat(Kind::Colon)).then(|| {
            let at = self.token.at;
            (at, self.conditional().map(|width| self.integer(width, at)))
        });
        let ty = self.declared_type(specifiers, &mut declarator)?;
        if is_function || self.is_cpp() && matches!(ty.shape, Shape::Function(_)) {
            // A constructor has no type, so that was a macro.
            return match (self.bodies.innermost().map(|id| self.types[id].tag), specifiers.ty.shape) {
                (Some(tag), Shape::Unknown(cause)) if tag == declarator.name.symbol => Err(cause),
                _ => self.rest_of_function(),
            };
        }
        let width = width.map(|(at, width)| width.map(|width| (at, width))).transpose()?;
        if self.token.kind == Kind::Word && self.typedef(self.token).is_none() {
            let word =
                if width.is_some() { self.token } else { self.name_and_macro(declarator.name, self.token).1 };
            return Err(self.unknown_macro(word));
        }
        self.note(|survey| survey.declarator = Some(first));
        self.add_member(&declarator, ty, width);
        if self.is_cpp() && (self.eat(Kind::Assign) || self.token.kind == Kind::OpenBrace) {
            let tokens = self.take_operand()?;
            self.note_default(&tokens);
        }
        Ok(false)
    }

    fn add_member(
        &mut self,
        declarator: &Declarator,
        ty: Type,
        width: Option<(Position, Result<i128, Cause>)>,
    ) {
        let Declarator { name, attributes, .. } = declarator;
        let is_private = self.in_private_part();
        self.note_member(*name);
        let flexible = self.types.flexible_layout(ty, self.target);
        let member = flexible.unwrap_or_else(|| self.member_layout(ty, *name)).and_then(|layout| {
            let named = name.symbol != Symbol::EMPTY;
            let width = width.map(|(at, width)| self.bit_field_width(ty, width?, named, at)).transpose()?;
            Ok(Member {
                layout,
                width,
                aligned: attributes.object_align(),
                packed: attributes.packed,
                named,
                flexible: flexible.is_some(),
            })
        });
        if let Some(class) = self.bodies.innermost().filter(|_| self.is_cpp()) {
            self.add_cpp_member(class, *name, ty, attributes);
        }
        match member {
            Ok(member) => self.bodies.add(
                Field { name: name.symbol, ty, written: attributes.written, is_private },
                member,
                name.at,
            ),
            Err(cause) => self.bodies.spoil_innermost(cause),
        }
    }

    fn member_layout(&mut self, ty: Type, name: Token) -> Parsed<padmap_abi::TypeLayout> {
        match ty.shape {
            Shape::Function(_) => Err(self.error(
                name.at,
                format!("'{}' is a function, which a C record cannot hold", self.text(name.symbol)),
            )),
            _ => self.layout(ty, name.at),
        }
    }

    fn bit_field_width(&mut self, ty: Type, width: i128, named: bool, at: Position) -> Parsed<u32> {
        let most = match self.types.width(ty, self.target) {
            // Microsoft and C++ let a `_Bool` bit-field fill its byte.
            _ if ty.shape == Shape::Scalar(Scalar::Bool) && (self.target.abi.microsoft || self.is_cpp()) => 8,
            Some(of_type) => of_type.bits,
            None => {
                return Err(self
                    .error(at, format!("a bit-field must be an integer, and '{}' is not", self.spell(ty))));
            }
        };
        match u32::try_from(width) {
            Ok(0) if named => Err(self.error(at, "a bit-field of zero width cannot have a name")),
            Ok(width) if width <= most => Ok(width),
            _ => Err(self.error(
                at,
                format!("a bit-field of '{}' cannot be {width} bits wide on {}", self.spell(ty), self.target),
            )),
        }
    }
}
