//! Writes a type as C does.

use padmap_abi::Scalar;
use padmap_model::Text;

use super::types::{Length, Parameters, Qualifiers, Shape, Type, Types};
use crate::symbol::{Symbol, Symbols};

/// `typeof` can double a spelling at each step, so a very long one is cut.
const MAX_LENGTH: usize = 1000;

const QUALIFIER_WORDS: [(Qualifiers, &str); 6] = [
    (Qualifiers::CONST, "const "),
    (Qualifiers::VOLATILE, "volatile "),
    (Qualifiers::RESTRICT, "restrict "),
    (Qualifiers::ATOMIC, "_Atomic "),
    (Qualifiers::UNALIGNED, "__unaligned "),
    (Qualifiers::FAR, "__memx "),
];

pub struct Speller<'s, 'a> {
    pub types: &'s Types,
    pub symbols: &'s Symbols<'a>,
    /// Whether to look through typedefs.
    pub is_canonical: bool,
}

fn push_qualifiers(qualifiers: Qualifiers, out: &mut Text) {
    for (qualifier, word) in QUALIFIER_WORDS {
        if qualifiers.has(qualifier) {
            out.push_str(word);
        }
    }
}

impl Speller<'_, '_> {
    fn seen(&self, ty: Type) -> Type {
        if self.is_canonical { Type::from(ty.shape).qualified(ty.qualifiers) } else { ty }
    }

    pub fn spell(&self, ty: Type) -> Text {
        let ty = self.seen(ty);
        if ty.name != Symbol::EMPTY && ty.qualifiers == ty.named_qualifiers {
            return self.symbols.owned_text(ty.name);
        }
        let mut out = Text::default();
        self.write(ty, &mut out, 0);
        out
    }

    /// The type that `ty` is derived from, unless it is spelled by a name.
    fn inner(&self, ty: Type) -> Option<Type> {
        let inner = match ty.shape {
            _ if ty.name != Symbol::EMPTY => None,
            Shape::Pointer { .. } if ty.qualifiers.has(Qualifiers::WIDE) => None,
            Shape::Function(id) => Some(self.types[id].result),
            Shape::Reference { to, .. } => Some(self.types[to]),
            Shape::MemberPointer(id) => Some(self.types[id].to),
            _ => self.types.pointee(ty),
        };
        inner.map(|inner| self.seen(inner))
    }

    fn needs_parentheses(&self, pointee: Type) -> bool {
        pointee.name == Symbol::EMPTY && matches!(pointee.shape, Shape::Array(_) | Shape::Function(_))
    }

    fn write(&self, ty: Type, out: &mut Text, depth: usize) {
        if out.len() + depth * 16 > MAX_LENGTH {
            return out.push_str("...");
        }
        self.before_name(ty, out, depth);
        out.truncate(out.trim_end().len());
        let mut layer = ty;
        for _ in 0..MAX_LENGTH {
            let Some(inner) = self.inner(layer) else { break };
            self.after_name(layer, inner, out, depth);
            layer = inner;
        }
    }

    /// The base type, and the pointers from the innermost out.
    fn before_name(&self, ty: Type, out: &mut Text, depth: usize) {
        let Some(inner) = self.inner(ty) else {
            push_qualifiers(ty.qualifiers.without(ty.named_qualifiers), out);
            self.base(ty, out);
            return out.push(' ');
        };
        if depth > MAX_LENGTH / 4 {
            return out.push_str("... ");
        }
        self.before_name(inner, out, depth + 1);
        let mark = match ty.shape {
            Shape::Pointer { .. } | Shape::MemberPointer(_) => "*",
            Shape::Reference { is_rvalue, .. } => {
                if is_rvalue {
                    "&&"
                } else {
                    "&"
                }
            }
            _ => return,
        };
        out.push_str(if self.needs_parentheses(inner) { "(" } else { "" });
        if let Shape::MemberPointer(id) = ty.shape {
            self.base(self.seen(self.types[id].class), out);
            out.push_str("::");
        }
        out.push_str(mark);
        push_qualifiers(ty.qualifiers, out);
        out.push_str(match ty.shape {
            Shape::Pointer { size: 4, .. } => "__ptr32 ",
            Shape::Pointer { size: 8, .. } => "__ptr64 ",
            _ => "",
        });
    }

    fn after_name(&self, ty: Type, inner: Type, out: &mut Text, depth: usize) {
        match ty.shape {
            Shape::Array(id) => {
                out.push('[');
                if let Length::Known(length) = self.types[id].length {
                    out.push_str(itoa::Buffer::new().format(length));
                }
                out.push(']');
            }
            Shape::Function(id) => {
                out.push('(');
                let parameters = self.types.parameters_of(id);
                for (index, parameter) in parameters.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { ", " });
                    self.write(self.seen(parameter.ty), out, depth + 1);
                    if out.len() > MAX_LENGTH {
                        break;
                    }
                }
                out.push_str(match self.types[id].parameters {
                    Parameters::Listed { variadic: true, .. } if !parameters.is_empty() => ", ...)",
                    Parameters::Listed { variadic: true, .. } | Parameters::Skipped(_) => "...)",
                    Parameters::Listed { .. } if parameters.is_empty() => "void)",
                    _ => ")",
                });
                let suffix = self.types[id].suffix;
                out.push(' ');
                push_qualifiers(suffix.qualifiers, out);
                out.push_str(["", "& ", "&& "][usize::from(suffix.ampersands)]);
                out.push_str(if suffix.is_noexcept { "noexcept" } else { "" });
                out.truncate(out.trim_end().len());
            }
            _ if self.needs_parentheses(inner) => out.push(')'),
            _ => {}
        }
    }

    fn base(&self, ty: Type, out: &mut Text) {
        let mut tagged = |keyword: &str, tag: Symbol| {
            out.push_str(keyword);
            if tag != Symbol::EMPTY {
                out.push(' ');
                out.push_str(&self.symbols.text(tag));
            }
        };
        match ty.shape {
            _ if ty.name != Symbol::EMPTY => out.push_str(&self.symbols.text(ty.name)),
            Shape::Record(id) if self.types[id].full_name != Symbol::EMPTY => {
                out.push_str(&self.symbols.text(self.types[id].full_name))
            }
            Shape::Record(id) if self.is_canonical && !self.types[id].typedefs.is_empty() => {
                out.push_str(&self.symbols.text(self.types[id].typedefs[0].0))
            }
            Shape::Enum(id) if self.types[id].full_name != Symbol::EMPTY => {
                out.push_str(&self.symbols.text(self.types[id].full_name))
            }
            Shape::Pointer { .. } => out.push_str("std::nullptr_t"),
            Shape::Scalar(_) if ty.qualifiers.has(Qualifiers::WIDE) => out.push_str("wchar_t"),
            Shape::Scalar(scalar) if ty.qualifiers.has(Qualifiers::UNICODE) => out.push_str(match scalar {
                Scalar::UnsignedChar => "char8_t",
                Scalar::UnsignedShort => "char16_t",
                _ => "char32_t",
            }),
            Shape::Record(id) => tagged(self.types[id].kind.keyword(), self.types[id].tag),
            Shape::Enum(id) => tagged("enum", self.types[id].tag),
            Shape::Void => out.push_str("void"),
            Shape::Scalar(scalar) => out.push_str(scalar.name()),
            Shape::Complex(part) => out.extend(["_Complex ", part.name()]),
            Shape::BitInt { bits, signed } => {
                out.push_str(&format!("{}_BitInt({bits})", if signed { "" } else { "unsigned " }))
            }
            Shape::Vector { element, size } => {
                out.push_str(&format!("{} vector_size({size})", element.name()))
            }
            _ => out.push('?'),
        }
    }
}
