//! The C++ that plain structs need: tags as type names, records as scopes, `using`, and linkage blocks.
//!
//! Any other feature of a class is refused by name. Any other declaration is stepped over.

use foldhash::HashMap;

use super::declaration::Context;
use super::keyword::{CppKeyword, Keyword};
use super::specifiers::Specifiers;
use super::types::{Shape, Type};
use super::{Meaning, Parsed, Parser};
use crate::problems::Cause;
use crate::symbol::Symbol;
use crate::token::{Kind, Position, Token};

#[derive(Default)]
pub struct Cpp {
    /// The namespace or template that is being read, which spoils every record in it.
    pub enclosed_by: Option<Cause>,
    /// Whether `using namespace std` has been seen.
    pub uses_library: bool,
    /// What each record and scoped enum declares.
    members: HashMap<(Shape, Symbol), Meaning>,
}

impl Parser<'_> {
    pub(super) fn beyond_plain_structs(&mut self, at: Position, what: &str) -> Cause {
        let cause = self.latent(at, format!("padmap does not lay out C++ {what}"));
        self.source.problems.help(cause, "in C++ it reads plain structs, as C has them")
    }

    /// Whether `::` starts at `distance` from the current token.
    #[inline]
    pub(super) fn at_scope_operator(&mut self, distance: usize) -> bool {
        self.is_cpp() && self.token_at(distance).kind == Kind::Colon && {
            let second = self.peek(distance + 1);
            second.kind == Kind::Colon && !second.has(Token::SPACE)
        }
    }

    /// In C++ a tag is a type's name too, unless a variable or function of its scope has that name.
    pub(super) fn bind_tag(&mut self, tag: Symbol, shape: Shape) {
        self.tags.bind(tag, shape);
        if self.is_cpp() && self.names.get_in_this_scope(tag).is_none() {
            self.names.bind(tag, Meaning::Typedef(Type::from(shape).named(tag)));
        }
    }

    /// Reads a body as a scope, and keeps its names for `owner::name`.
    pub(super) fn class_scope(
        &mut self,
        owner: Shape,
        read: impl FnOnce(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        self.scoped(|this| {
            let read = read(this);
            this.cpp.members.extend(this.names.this_scope().map(|(name, &meaning)| ((owner, name), meaning)));
            read
        })
    }

    /// What the name `A::B::c` at the current token means, and the distance to its last word.
    fn look_up_qualified(&mut self) -> (Option<Meaning>, usize) {
        let global = self.token.kind == Kind::Colon;
        let mut distance = if global { 2 } else { 0 };
        let first = self.token_at(distance).symbol;
        let mut meaning =
            if global { self.names.get_outermost(first) } else { self.names.get(first) }.copied();
        // What the library takes from C it has under the same names.
        let mut in_std = meaning.is_none() && self.text(first) == "std";
        while self.at_scope_operator(distance + 1) && self.peek(distance + 3).kind == Kind::Word {
            distance += 3;
            let name = self.peek(distance).symbol;
            meaning = match meaning {
                _ if std::mem::take(&mut in_std) => self
                    .names
                    .get_outermost(name)
                    .filter(|_| self.text(name).ends_with("_t") || self.text(name) == "FILE"),
                Some(Meaning::Typedef(owner)) => self.cpp.members.get(&(owner.shape, name)),
                _ => None,
            }
            .copied();
        }
        (meaning, distance)
    }

    /// Steps to the last word of a qualified name. The inner error is that the name is unknown; it is then
    /// consumed, with any template arguments.
    pub(super) fn qualified(&mut self) -> Parsed<Result<Meaning, Cause>> {
        let at = self.token.at;
        let (meaning, distance) = self.look_up_qualified();
        let mut written: Vec<_> = (0..distance).map(|_| self.advance()).collect();
        if let Some(meaning) = meaning {
            return Ok(Ok(meaning));
        }
        written.push(self.advance());
        let name: String = written
            .iter()
            .map(|&token| String::from_utf8_lossy(self.source.symbols.spelling(token)))
            .collect();
        let what = match self.token.kind {
            _ if name.starts_with("std::") => format!("library classes, such as '{name}'"),
            Kind::Less => format!("templates, such as '{name}'"),
            _ => format!("types from namespaces or templates, such as '{name}'"),
        };
        let cause = self.beyond_plain_structs(at, &what);
        while self.token.kind == Kind::Less || self.at_scope_operator(0) && self.peek(2).kind == Kind::Word {
            if self.token.kind == Kind::Less {
                self.skip_angle_brackets()?
            } else {
                (0..3).for_each(|_| _ = self.advance())
            }
        }
        Ok(Err(cause))
    }

    /// Whether the qualified name here is a type, or if it is unknown, stands as one.
    pub(super) fn at_qualified_type(&mut self) -> bool {
        match self.look_up_qualified() {
            (Some(meaning), _) => matches!(meaning, Meaning::Typedef(_)),
            (None, distance) => {
                matches!(self.peek(distance + 1).kind, Kind::Word | Kind::Less | Kind::Star | Kind::Amp)
            }
        }
    }

    /// Reads a qualified name or a template's use as a type, if one comes next.
    pub(super) fn cpp_type_name(&mut self) -> Parsed<Option<Type>> {
        let is_template = self.token.kind == Kind::Word
            && self.peek(1).kind == Kind::Less
            && !self.source.toolchain.dialect.language.is_objective_c();
        if !is_template && !self.at_scope_operator(0) && !self.at_scope_operator(1) {
            return Ok(None);
        }
        Ok(Some(match self.qualified()? {
            Ok(Meaning::Typedef(ty)) if !is_template => {
                self.advance();
                ty
            }
            Ok(_) => {
                let at = self.advance().at;
                if is_template {
                    self.skip_angle_brackets()?;
                }
                Shape::Unknown(self.beyond_plain_structs(at, "templates")).into()
            }
            Err(cause) => Shape::Unknown(cause).into(),
        }))
    }

    /// From a `<` to past its `>`.
    pub(super) fn skip_angle_brackets(&mut self) -> Parsed<()> {
        let mut depth = 0;
        loop {
            match self.token.kind {
                Kind::Less => depth += 1,
                Kind::Greater => depth -= 1,
                Kind::ShiftRight => depth -= 2,
                Kind::OpenParen | Kind::OpenBracket => {
                    self.skip_group()?;
                    continue;
                }
                Kind::End | Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace => {
                    return Err(self.expected(Kind::Greater));
                }
                _ => {}
            }
            self.advance();
            if depth <= 0 {
                return Ok(());
            }
        }
    }

    /// Reads a declaration that only C++ has, if one comes next.
    pub(super) fn cpp_declaration(&mut self, context: Context) -> Parsed<bool> {
        while self.keyword() == Some(Keyword::Storage) && self.peek(1).kind == Kind::String {
            self.advance();
            self.advance();
            if self.token.kind == Kind::OpenBrace {
                return self.declarations_in_braces().map(|()| true);
            }
        }
        if self.keyword() == Some(Keyword::Storage)
            && self.keyword_of(self.ahead[0]) == Some(Keyword::Cpp(CppKeyword::Namespace))
        {
            self.advance();
        }
        let at = self.token.at;
        match self.keyword() {
            Some(Keyword::Cpp(CppKeyword::Using)) => self.using()?,
            Some(Keyword::Cpp(CppKeyword::Namespace)) => {
                while !matches!(self.token.kind, Kind::OpenBrace | Kind::Semicolon | Kind::End) {
                    self.advance();
                }
                if self.token.kind == Kind::OpenBrace {
                    self.refusing_records(at, "types in namespaces", Self::declarations_in_braces)?;
                }
            }
            Some(Keyword::Cpp(CppKeyword::Template)) => self.template(context)?,
            // A constructor or destructor that is defined outside its class.
            _ if context == Context::File
                && self.token.kind == Kind::Word
                && self.at_scope_operator(1)
                && !self.at_qualified_type() =>
            {
                self.skip_cpp_declaration()?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn declarations_in_braces(&mut self) -> Parsed<()> {
        self.advance();
        self.nested(|this| {
            while !matches!(this.token.kind, Kind::CloseBrace | Kind::End) {
                this.external_declaration();
            }
            this.expect(Kind::CloseBrace)
        })
    }

    /// Reads something in a scope of its own, so that its records are listed as unresolved and its names stay in.
    fn refusing_records(
        &mut self,
        at: Position,
        what: &str,
        read: impl FnOnce(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        let cause = self.beyond_plain_structs(at, what);
        let outer =
            (self.cpp.enclosed_by.replace(cause), std::mem::replace(&mut self.source.problems.lenient, true));
        let read = self.scoped(read);
        (self.cpp.enclosed_by, self.source.problems.lenient) = outer;
        read
    }

    fn template(&mut self, context: Context) -> Parsed<()> {
        let at = self.advance().at;
        if self.token.kind == Kind::Less {
            self.skip_angle_brackets()?;
        }
        if !matches!(self.keyword(), Some(Keyword::Struct | Keyword::Union)) {
            return self.skip_cpp_declaration();
        }
        self.refusing_records(at, "templates", |this| {
            this.declaration_or_recover(if context == Context::Member { Context::Block } else { context });
            Ok(())
        })
    }

    /// `using namespace N;`, `using N::name;` or `using name = type;`
    fn using(&mut self) -> Parsed<()> {
        self.advance();
        if self.token.kind != Kind::Word || self.peek(1).kind != Kind::Assign {
            self.cpp.uses_library = true;
            return self.skip_cpp_declaration();
        }
        let name = self.advance();
        self.advance();
        let ty = self.type_name()?;
        self.declare_typedef(name, ty, &Specifiers::of(ty));
        self.expect(Kind::Semicolon)
    }

    /// Whether what follows some specifiers declares an operator, or a class's member outside its class.
    pub(super) fn at_cpp_declarator(&mut self) -> bool {
        let mut distance = 0;
        while matches!(self.token_at(distance).kind, Kind::Star | Kind::Amp | Kind::AndAnd) {
            distance += 1;
        }
        let first = self.token_at(distance);
        self.keyword_of(first) == Some(Keyword::Cpp(CppKeyword::OfFunction))
            || first.kind == Kind::Word && self.at_scope_operator(distance + 1)
    }

    /// Whether the `(` here opens parameters, and not a constructor's arguments.
    pub(super) fn at_cpp_parameters(&mut self) -> bool {
        let first = self.peek(1);
        let undeclared = first.kind == Kind::Word && self.names.get(first.symbol).is_none();
        matches!(first.kind, Kind::CloseParen | Kind::Ellipsis | Kind::OpenBracket)
            || undeclared
            || self.starts_type_name(first)
            || self.keyword_of(first) == Some(Keyword::Storage)
    }

    /// Steps past the next `;`, or past a function's body.
    pub(super) fn skip_cpp_declaration(&mut self) -> Parsed<()> {
        loop {
            match self.token.kind {
                Kind::End | Kind::CloseBrace | Kind::Semicolon => return self.expect(Kind::Semicolon),
                Kind::OpenBrace => {
                    self.skip_foreign_body()?;
                    // Braces that initialise a member have more after them.
                    if !matches!(self.token.kind, Kind::Comma | Kind::OpenBrace) {
                        return Ok(());
                    }
                }
                _ => _ = self.advance(),
            }
        }
    }

    /// What stands between a class's name and its body. Returns the refusal of any of it.
    pub(super) fn class_head(&mut self, tag: Token) -> Parsed<Option<Cause>> {
        if self.token.kind == Kind::Word
            && self.text(self.token.symbol) == "final"
            && matches!(self.peek(1).kind, Kind::OpenBrace | Kind::Colon)
        {
            self.advance();
        }
        let kind = self.token.kind;
        let what = match kind {
            Kind::Less => "templates",
            Kind::Colon if self.peek(1).kind == Kind::Colon => "classes that are defined outside their scope",
            Kind::Colon => "classes with base classes",
            _ => return Ok(None),
        };
        let cause = self.beyond_plain_structs(tag.at, what);
        while !matches!(self.token.kind, Kind::OpenBrace | Kind::CloseBrace | Kind::Semicolon | Kind::End) {
            self.advance();
        }
        if self.token.kind == Kind::OpenBrace { Ok(Some(cause)) } else { Err(cause) }
    }

    /// Reads a member that is no field, if one comes next.
    pub(super) fn cpp_member(&mut self) -> Parsed<bool> {
        let at = self.token.at;
        let is_constructor = self.typedef(self.token).is_some()
            && self.peek(1).kind == Kind::OpenParen
            && self.peek(2).kind != Kind::Star;
        let what = match (self.keyword(), &*self.text(self.token.symbol)) {
            (Some(Keyword::Typedef | Keyword::Cpp(CppKeyword::Using)), _) => {
                return self.declaration(Context::Block, None).map(|()| true);
            }
            // Compilers keep members in their order whatever their access.
            (Some(Keyword::Cpp(CppKeyword::Access)), _) => {
                let label = self.advance().symbol;
                if let Some(id) = self.bodies.innermost() {
                    self.types[id].in_private_part = self.text(label) != "public";
                    self.types[id].is_pod &= !self.types[id].in_private_part;
                }
                return self.expect(Kind::Colon).map(|()| true);
            }
            (Some(Keyword::Cpp(CppKeyword::Virtual)), _) => "classes with virtual functions",
            (Some(Keyword::Constexpr), _) | (Some(Keyword::Storage), "static") => {
                "classes with static members"
            }
            (Some(Keyword::Cpp(_)), _) | (Some(Keyword::Storage), "inline") => {
                "classes with member functions"
            }
            _ if is_constructor || self.token.kind == Kind::Tilde => {
                "classes with constructors or destructors"
            }
            _ => return Ok(false),
        };
        self.refuse_member(at, what).map(|()| true)
    }

    pub(super) fn refuse_member(&mut self, at: Position, what: &str) -> Parsed<()> {
        let cause = self.beyond_plain_structs(at, what);
        self.bodies.spoil_innermost(cause);
        self.skip_cpp_declaration()
    }

    /// Whether G++ lets a typedef lower a class's alignment depends on when the class is next looked at.
    pub(super) fn check_lowered_class(&mut self, ty: Type, at: Position) -> Type {
        let own = self
            .types
            .layout(ty.shape.into(), self.target)
            .ok()
            .filter(|_| matches!(ty.shape, Shape::Record(_)));
        match own.zip(ty.realigned.bytes()) {
            Some((own, align)) if align < own.preferred_align && self.target.is_gcc() => {
                Shape::Unknown(self.beyond_plain_structs(at, "typedefs that lower a class's alignment"))
                    .into()
            }
            _ => ty,
        }
    }

    /// Brings a field's name into its class's scope, unless it is more than a field.
    pub(super) fn declare_cpp_member(&mut self, name: Token, ty: Type) -> Parsed<()> {
        let what = match self.token.kind {
            _ if matches!(ty.shape, Shape::Function(_))
                || self.previous.kind == Kind::CloseParen && self.token.kind == Kind::OpenBrace =>
            {
                "classes with member functions"
            }
            Kind::Assign | Kind::OpenBrace => "classes with default member initialisers",
            _ => {
                if name.symbol != Symbol::EMPTY {
                    self.names.bind(name.symbol, Meaning::Object(ty, None));
                }
                return Ok(());
            }
        };
        Err(self.beyond_plain_structs(name.at, what))
    }
}
