//! Objective-C: its classes are stepped over, and the C inside them is read.

use super::types::{Shape, Type};
use super::{Meaning, Parsed, Parser};
use crate::token::Kind;

impl Parser<'_> {
    fn is_objective_c(&self) -> bool {
        self.source.toolchain.dialect.language.is_objective_c()
    }

    pub(super) fn declare_objective_c_types(&mut self) {
        let pointer = self.types.pointer_to(Shape::Void.into());
        for name in ["id", "SEL", "Class", "instancetype"] {
            let symbol = self.source.symbols.intern_copy(name.as_bytes());
            self.names.bind(symbol, Meaning::Typedef(pointer.named(symbol)));
        }
    }

    pub(super) fn at_objective_c_mark(&self) -> bool {
        self.token.kind == Kind::Stray
            && self.is_objective_c()
            && self.source.symbols.bytes(self.token.symbol) == b"@"
    }

    /// `<NSCopying>` after a type's name.
    #[inline]
    pub(super) fn skip_protocols(&mut self) -> Parsed<()> {
        if self.token.kind == Kind::Less && self.is_objective_c() {
            self.skip_angle_brackets()
        } else {
            Ok(())
        }
    }

    /// Reads an `@` directive or a method, if one comes next. A class's members follow as declarations.
    #[inline]
    pub(super) fn objective_c_declaration(&mut self) -> Parsed<bool> {
        match self.token.kind {
            Kind::Plus | Kind::Minus if self.is_objective_c() => self.method()?,
            _ if self.at_objective_c_mark() => self.directive()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn directive(&mut self) -> Parsed<()> {
        self.advance();
        let directive = self.advance();
        match &*self.text(directive.symbol) {
            "interface" | "implementation" | "protocol" => self.class_heading(directive.symbol),
            "end" | "optional" | "required" => Ok(()),
            "class" => {
                while self.token.kind == Kind::Word {
                    self.declare_class()?;
                    self.eat(Kind::Comma);
                }
                self.expect(Kind::Semicolon)
            }
            _ => {
                while !matches!(self.token.kind, Kind::Semicolon | Kind::End) {
                    self.advance();
                }
                self.expect(Kind::Semicolon)
            }
        }
    }

    /// A class is a type to which only pointers can be held.
    fn declare_class(&mut self) -> Parsed<()> {
        let name = self.name("a class's name")?;
        let cause = self.latent(
            name.at,
            format!(
                "'{}' is an Objective-C class, whose size only the runtime knows",
                self.text(name.symbol)
            ),
        );
        self.names.bind(name.symbol, Meaning::Typedef(Type::from(Shape::Unknown(cause)).named(name.symbol)));
        self.skip_protocols()
    }

    /// name (`(` category `)`)? (`:` superclass)? (`<` protocols `>`)? (`{` variables `}`)?
    fn class_heading(&mut self, directive: crate::symbol::Symbol) -> Parsed<()> {
        if self.text(directive) == "protocol" {
            self.name("a protocol's name")?;
            while self.eat(Kind::Comma) {
                self.name("a protocol's name")?;
            }
        } else {
            self.declare_class()?;
        }
        self.skip_arguments()?;
        if self.eat(Kind::Colon) {
            self.name("a superclass")?;
        }
        while self.token.kind == Kind::Less {
            self.skip_angle_brackets()?;
        }
        if self.token.kind == Kind::OpenBrace { self.skip_group() } else { Ok(()) }
    }

    /// (`+` | `-`) `(` type `)` selector (`;` | `;`? body)
    fn method(&mut self) -> Parsed<()> {
        self.advance();
        self.skip_arguments()?;
        let name = self.token;
        self.scoped(|this| {
            while !matches!(this.token.kind, Kind::Semicolon | Kind::OpenBrace | Kind::End) {
                if this.eat(Kind::Colon) {
                    this.skip_arguments()?;
                    // An argument hides any variable of its name.
                    let cause =
                        this.latent(this.token.at, "padmap does not read the types of a method's arguments");
                    this.names.bind(this.token.symbol, Meaning::Object(Shape::Unknown(cause).into(), None));
                }
                this.advance();
            }
            this.eat(Kind::Semicolon);
            if this.token.kind == Kind::OpenBrace {
                this.function_definition(name.symbol, Shape::Void.into())
            } else {
                Ok(())
            }
        })
    }

    /// From a `<` to past its `>`.
    fn skip_angle_brackets(&mut self) -> Parsed<()> {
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
}
