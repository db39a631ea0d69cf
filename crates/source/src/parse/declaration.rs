//! Declarations of typedefs, variables and functions, and static assertions.

use padmap_abi::Scalar;

use super::declarator::Declarator;
use super::keyword::Keyword;
use super::specifiers::Specifiers;
use super::types::{Length, Parameters, Qualifiers, Record, Shape, Type, User};
use super::value::{Known, Value};
use super::{Meaning, Parsed, Parser};
use crate::literal::between_quotes;
use crate::preprocess::DoubtMark;
use crate::problems::Cause;
use crate::symbol::Symbol;
use crate::token::{Kind, Token};

/// Where specifiers and a declarator stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    File,
    Block,
    Member,
    Parameter,
    TypeName,
}

impl Parser<'_> {
    /// declaration: static-assertion | asm | specifiers (init-declarator (`,` init-declarator)*)? `;`
    ///            | specifiers declarator function-body
    ///
    /// `inherited` spoils what it declares: some text before it could not be read.
    pub(super) fn declaration(&mut self, context: Context, inherited: Option<Cause>) -> Parsed<()> {
        let (mark, first_definition) =
            (self.source.doubt_mark(self.doubts_before_token), self.definitions.len());
        if self.declaration_without_type(mark)?
            || self.is_cpp() && self.cpp_declaration(context)?
            || self.objective_c_declaration()?
        {
            return Ok(());
        }
        self.note(|survey| (survey.is_extern, survey.has_section) = (false, false));
        let specifiers = &mut Specifiers::of(Scalar::Int.into());
        self.read_specifiers(context, specifiers)?;
        specifiers.spoiled = specifiers.spoiled.or(inherited);
        if !specifiers.is_written && self.token.kind != Kind::Word {
            return Err(self.unexpected("a declaration"));
        }
        let defines_type =
            self.definitions.len() > first_definition && self.previous.kind == Kind::CloseBrace;
        if let Some(cause) = specifiers.spoiled {
            self.spoil_definitions(first_definition, cause);
            // A macro that stood for whole declarations needs no semicolon.
            if matches!(self.token.kind, Kind::End | Kind::CloseBrace) {
                return Ok(());
            }
        }
        self.init_declarators(specifiers, context, mark, first_definition, defines_type)
    }

    /// The rest of a declaration, after its specifiers.
    #[inline]
    pub(super) fn init_declarators(
        &mut self,
        specifiers: &Specifiers,
        context: Context,
        mark: DoubtMark,
        first_definition: usize,
        defines_type: bool,
    ) -> Parsed<()> {
        while self.token.kind != Kind::Semicolon {
            let mut declarator = self.declarator(context)?;
            self.check_lost_attribute(specifiers, &mut declarator, defines_type && !specifiers.is_typedef)?;
            if self.init_declarator(specifiers, declarator, mark, defines_type)? {
                return Ok(());
            }
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        if let Some(cause) = self.source.doubt_since(mark) {
            self.spoil_definitions(first_definition, cause);
        }
        self.expect(Kind::Semicolon)
    }

    /// Reads a lone `;`, a static assertion or an `asm`, if one comes next.
    pub(super) fn declaration_without_type(&mut self, mark: DoubtMark) -> Parsed<bool> {
        while self.keyword() == Some(Keyword::Extension) {
            self.advance();
        }
        match self.keyword() {
            Some(Keyword::StaticAssert) => self.static_assertion(mark)?,
            Some(Keyword::Asm) => self.asm()?,
            _ if self.token.kind == Kind::Semicolon => {}
            _ => return Ok(false),
        }
        self.expect(Kind::Semicolon).map(|()| true)
    }

    /// `asm` qualifier* `(` ... `)`
    fn asm(&mut self) -> Parsed<()> {
        while self.token.kind == Kind::Keyword {
            self.advance();
        }
        if self.token.kind == Kind::OpenParen {
            self.skip_group()
        } else {
            Err(self.expected(Kind::OpenParen))
        }
    }

    /// init-declarator: declarator asm? attribute* (`=` initializer)?
    ///
    /// Returns true if it was a function's definition, which ends the declaration.
    fn init_declarator(
        &mut self,
        specifiers: &Specifiers,
        mut declarator: Declarator,
        mark: DoubtMark,
        defines_type: bool,
    ) -> Parsed<bool> {
        // `struct S {...} PACKED name;`: the name that was just read is no name.
        let lost_macro = self.token.kind == Kind::Word && defines_type;
        if !lost_macro {
            self.note_use(
                specifiers,
                &declarator,
                if specifiers.is_typedef { User::Typedef } else { User::Variable },
            );
        }
        let label = if self.keyword() == Some(Keyword::Asm) { self.asm() } else { Ok(()) };
        let mut ty = self.declared_type(specifiers, &mut declarator)?;
        label?;
        if self.token.kind == Kind::Word && !self.is_old_style_definition(ty) {
            return Err(self.stray_word(specifiers, declarator.name, defines_type));
        }
        if let Some(cause) = self
            .source
            .doubt_since(mark)
            .filter(|_| !matches!(ty.shape, Shape::Record(_) | Shape::Function(_)) || !defines_type)
        {
            ty = self.doubted(ty, cause);
        }
        let name = declarator.name;
        if self.seeker.is_some() {
            self.note_declared(name, ty, self.source.doubt_since(mark));
        }
        if specifiers.is_typedef {
            let ty = self.realigned(ty, declarator.attributes.type_align(self.target.compiler));
            let ty = if self.is_cpp() { self.check_lowered_class(ty, name.at) } else { ty };
            self.declare_typedef(name, ty, specifiers);
            return Ok(false);
        }

        let align = declarator.attributes.object_align();
        if self.is_cpp() && !specifiers.is_elsewhere {
            self.complete(ty);
        }
        self.declare_object(name, ty, align);
        if self.token.kind == Kind::OpenBrace
            && (matches!(ty.shape, Shape::Function(_))
                || matches!(ty.shape, Shape::Unknown(_)) && self.previous != name)
            || self.is_old_style_definition(ty)
        {
            return self.function_definition(name.symbol, ty).map(|()| true);
        }
        if self.eat(Kind::Assign) || self.is_cpp() && self.token.kind == Kind::OpenBrace {
            self.initialize(name, ty, align, specifiers)?;
        }
        Ok(false)
    }

    /// A function stays one, so that its body is still found.
    fn doubted(&self, ty: Type, cause: Cause) -> Type {
        if matches!(ty.shape, Shape::Function(_)) { ty } else { Shape::Unknown(cause).into() }
    }

    /// `int f(a) int a; {`
    fn is_old_style_definition(&self, ty: Type) -> bool {
        matches!(ty.shape, Shape::Function(id) if self.types[id].parameters == Parameters::Unspecified)
            && self.function == Symbol::EMPTY
            && !self.is_cpp()
            && (self.keyword().is_some_and(Keyword::starts_declaration) || self.typedef(self.token).is_some())
    }

    /// Two words in a row where one name should be: one of them is a macro that nothing defines.
    fn stray_word(&mut self, specifiers: &Specifiers, first: Token, defines_type: bool) -> Cause {
        let second = self.token;
        if self.previous.kind == Kind::Word && self.typedef(first).is_some() && defines_type {
            return self.missing_semicolon_before(first);
        }
        let [line, next_line] = [self.previous, second].map(|token| self.source.sources.location(token.at));
        if line != next_line
            && [first, second].iter().all(|word| self.text(word.symbol).starts_with(char::is_lowercase))
        {
            return self.missing_semicolon_before(second);
        }
        let (name, word) = self.name_and_macro(first, second);
        let cause = self.unknown_macro(word);
        if specifiers.is_typedef {
            self.declare_typedef(name, Shape::Unknown(cause).into(), specifiers);
        }
        cause
    }

    /// Of two words in a row, which is the name and which the macro, going by how macros are spelled.
    pub(super) fn name_and_macro(&self, first: Token, second: Token) -> (Token, Token) {
        let macro_likeness = |word: Token| {
            let text = self.text(word.symbol);
            (
                self.is_lost_attribute(word.symbol),
                text.contains("attribute"),
                text.starts_with("__") || !text.contains(char::is_lowercase),
            )
        };
        let first_is_macro = match self.previous.kind {
            Kind::Word => macro_likeness(first) >= macro_likeness(second),
            _ => macro_likeness(first) > macro_likeness(second),
        };
        if first_is_macro { (second, first) } else { (first, second) }
    }

    pub(super) fn declare_typedef(&mut self, name: Token, mut ty: Type, specifiers: &Specifiers) {
        if let Some(&Meaning::Typedef(earlier)) = self.names.get_in_this_scope(name.symbol) {
            let layouts =
                [earlier, ty].map(|ty| self.types.layout(ty, self.target).ok().map(|layout| layout.size));
            if matches!(layouts, [Some(before), Some(now)] if before != now) {
                let message = format!("'{}' is declared again as a different type", self.text(name.symbol));
                ty = Shape::Unknown(self.error(name.at, message)).into();
            } else if earlier.shape == ty.shape && ty.realigned.bytes() <= earlier.realigned.bytes() {
                return;
            }
        }
        self.note_typedef(name.symbol, ty);
        // A spoiled typedef still names its record, so that the record can be listed as unresolved.
        let named = match (ty.shape, specifiers.ty.shape) {
            (Shape::Record(id), _) => Some(id),
            (Shape::Unknown(_), Shape::Record(id)) if self.types[id].tag == Symbol::EMPTY => Some(id),
            _ => None,
        };
        // An `_Atomic` record is another type, so such a name counts only for a record that has no other.
        // So is it with a class's or a template's typedef, which is of interest only there.
        let is_inner = self.is_cpp() && (!self.bodies.is_empty() || self.cpp.instantiation.depth > 0);
        let is_alias = |record: &Record| {
            !ty.qualifiers.has(Qualifiers::ATOMIC) && !is_inner
                || record.tag == Symbol::EMPTY && record.typedefs.is_empty()
        };
        if let Some(id) =
            named.filter(|&id| self.types[id].function == self.function && is_alias(&self.types[id]))
        {
            let name = if self.is_cpp() { self.qualify(name.symbol) } else { name.symbol };
            self.types[id].typedefs.push((name, ty));
        }
        if specifiers.is_unsettled {
            ty = Shape::Unknown(self.source.library_unknown(name.at, &self.text(name.symbol))).into();
        }
        self.names.bind(name.symbol, Meaning::Typedef(ty.named(name.symbol)));
    }

    fn declare_object(&mut self, name: Token, ty: Type, align: Option<u32>) {
        // `int a[4]; extern int a[];` leaves the length known.
        let (ty, align) = match (self.names.get_in_this_scope(name.symbol), ty.shape) {
            (Some(&Meaning::Object(earlier, before)), Shape::Array(id))
                if self.types[id].length == Length::Unspecified =>
            {
                (earlier, align.max(before))
            }
            (Some(&Meaning::Object(_, before)), _) => (ty, align.max(before)),
            _ => (ty, align),
        };
        self.names.bind(name.symbol, Meaning::Object(ty, align));
        self.note_variable(name.symbol);
    }

    /// Reads an initialiser, for what it says of the variable: a length, a type or a constant value.
    fn initialize(
        &mut self,
        name: Token,
        ty: Type,
        align: Option<u32>,
        specifiers: &Specifiers,
    ) -> Parsed<()> {
        let constant = specifiers.is_constexpr
            || ty.qualifiers.without(Qualifiers::WIDE.with(Qualifiers::UNICODE)) == Qualifiers::CONST;
        let scalar = constant && self.types.width(ty, self.target).is_some() || specifiers.is_inferred;
        let is_braced = self.token.kind == Kind::OpenBrace;
        let is_plain =
            self.token.kind != Kind::OpenBracket && (!is_braced || self.is_cpp() && !specifiers.is_inferred);
        let meaning = if scalar && is_plain {
            let value = match self.is_cpp() {
                true if is_braced => self.take_inside().map(|tokens| {
                    if tokens.is_empty() { Value::truth(false) } else { self.value_of(&tokens) }
                })?,
                true => self.take_operand().map(|tokens| self.value_of(&tokens))?,
                false => self.assignment()?,
            };
            let value = self.rvalue(value);
            let ty = if specifiers.is_inferred { value.ty.qualified(ty.qualifiers) } else { ty };
            match self.converted(value, ty, name.at).known {
                known @ (Known::Integer(_) | Known::Unknown(_)) if constant => {
                    self.constant_meaning(ty, known, true)
                }
                _ => Meaning::Object(ty, align),
            }
        } else {
            let unknown =
                specifiers.is_inferred.then(|| self.latent(name.at, "padmap does not infer this type"));
            let ty = unknown.map_or(ty, |cause| Shape::Unknown(cause).into());
            let ty = match self.is_cpp() {
                true => self
                    .take_operand()
                    .map(|tokens| self.replay(&tokens, |this| this.initializer(ty)).unwrap_or(ty))?,
                false => self.initializer(ty)?,
            };
            Meaning::Object(ty, align)
        };
        if let Some(bound) = self.names.get_mut(name.symbol) {
            *bound = meaning;
        }
        Ok(())
    }

    pub(super) fn constant_meaning(&mut self, ty: Type, known: Known, is_object: bool) -> Meaning {
        self.constants.push(known);
        Meaning::Constant { ty, index: self.constants.len() as u32 - 1, is_object }
    }

    /// `_Static_assert` `(` constant-expression (`,` string+)? `)`
    fn static_assertion(&mut self, mark: DoubtMark) -> Parsed<()> {
        let at = self.advance().at;
        self.expect(Kind::OpenParen)?;
        let value = self.constant_operand()?;
        let mut message = String::new();
        if self.eat(Kind::Comma) {
            while self.token.kind == Kind::String {
                let string = self.advance();
                if value == Ok(0) {
                    message.push_str(&String::from_utf8_lossy(between_quotes(
                        self.source.symbols.bytes(string.symbol),
                    )));
                }
            }
        }
        match value {
            _ if self.source.doubt_since(mark).is_some() => {}
            Ok(0) => {
                let colon = if message.is_empty() { "" } else { ": " };
                self.source.problems.hard_error(at, format!("static assertion failed{colon}{message}"));
            }
            Ok(_) => {}
            Err(cause) => {
                let why = self.source.problems.get(cause).message.clone();
                self.warning(at, format!("this assertion was not checked: {why}"));
            }
        }
        self.expect(Kind::CloseParen)
    }
}
