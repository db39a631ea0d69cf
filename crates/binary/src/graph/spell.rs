//! Writes a type as C does, unless its language has given it a name.

use padmap_model::Text;

use super::{Encoding, Graph, Kind, Length, Node, Qualifier, Sigil, TypeId};

/// Parameters can double a spelling at each step, so only this many types are written.
const MOST_PARTS: u32 = 200;

const QUALIFIER_WORDS: [(Qualifier, &str); 4] = [
    (Qualifier::Const, "const "),
    (Qualifier::Volatile, "volatile "),
    (Qualifier::Restrict, "restrict "),
    (Qualifier::Atomic, "_Atomic "),
];

/// Empties the set `qualifiers` into words.
fn take_words(qualifiers: &mut u8) -> Text {
    let taken = std::mem::take(qualifiers);
    QUALIFIER_WORDS
        .iter()
        .filter(|(qualifier, _)| taken >> *qualifier as u8 & 1 != 0)
        .map(|&(_, word)| word)
        .collect()
}

impl Graph<'_> {
    /// `ns::Outer::Inner`. What a function declares goes by its own name.
    pub(super) fn qualified_name(&self, id: TypeId) -> Text {
        let name = |node: &Node| match node.kind {
            _ if !node.name.is_empty() => node.name.text(),
            Kind::Namespace => "(anonymous namespace)".into(),
            _ => "(unnamed)".into(),
        };
        if self[id].scope == TypeId::VOID {
            return name(&self[id]);
        }
        let scopes: Vec<_> = self.scopes(id).filter(|scope| scope.kind != Kind::Subprogram).collect();
        let mut text = Text::default();
        scopes.into_iter().rev().for_each(|scope| text.extend([&name(scope), "::"]));
        text + &name(&self[id])
    }

    pub(super) fn spell(&self, id: TypeId) -> Text {
        self.spell_within(id, &mut MOST_PARTS.clone())
    }

    fn spell_within(&self, id: TypeId, parts_left: &mut u32) -> Text {
        // The declarator grows from the inside out, as the chain goes from the outside in.
        let (mut declarator, mut qualifiers, mut base) = (Text::default(), 0, Text::const_new("..."));
        for (id, node) in self.chain(id) {
            let Some(left) = parts_left.checked_sub(1) else { break };
            *parts_left = left;
            let mut add_suffix = |suffix: &[&str]| {
                if !declarator.is_empty() && !declarator.starts_with(['[', '(']) {
                    declarator = ["(", declarator.trim_end(), ")"].into_iter().collect();
                }
                declarator.extend(suffix.iter().copied());
            };
            match node.kind {
                Kind::Same => {}
                Kind::Qualified(qualifier) => qualifiers |= 1 << qualifier as u8,
                Kind::Pointer(sigil) if node.name.is_empty() => {
                    declarator.insert_str(0, &take_words(&mut qualifiers));
                    declarator.insert_str(
                        0,
                        match sigil {
                            Sigil::Pointer => "*",
                            Sigil::Reference => "&",
                            Sigil::RvalueReference => "&&",
                        },
                    );
                }
                Kind::MemberPointer { .. } => {
                    let class = self.first_unless(node.scope, |kind| kind == Kind::Same);
                    declarator
                        .insert_str(0, &(self.qualified_name(class) + "::*" + &take_words(&mut qualifiers)));
                }
                Kind::Array(_) if node.name.is_empty() => {
                    let mut digits = itoa::Buffer::new();
                    add_suffix(&["[", self.length_of(node).map_or("", |length| digits.format(length)), "]"]);
                }
                Kind::Function { variadic } if node.name.is_empty() => {
                    add_suffix(&["(", &self.parameters(node, variadic, parts_left), ")"]);
                }
                _ => {
                    base = self.base(id, parts_left);
                    break;
                }
            }
        }
        let space = if declarator.is_empty() || declarator.starts_with('[') { "" } else { " " };
        [&take_words(&mut qualifiers), &base, space, declarator.trim_end()].into_iter().collect()
    }

    fn parameters(&self, function: &Node, variadic: bool, parts_left: &mut u32) -> Text {
        let parameters = self.members_of(function).iter().take(*parts_left as usize);
        let mut list: Vec<_> =
            parameters.map(|parameter| self.spell_within(parameter.ty, parts_left)).collect();
        match (variadic, list.is_empty()) {
            (true, false) => list.push("...".into()),
            (false, true) if function.dialect.has_keywords => list.push("void".into()),
            _ => {}
        }
        list.join(", ").into()
    }

    fn base(&self, id: TypeId, parts_left: &mut u32) -> Text {
        let node = &self[id];
        let keyword = match node.kind {
            Kind::Record(kind) | Kind::Declared(kind) => kind.keyword(),
            Kind::Enum => "enum",
            _ if !node.name.is_empty() => return self.qualified_name(id),
            Kind::Void => return "void".into(),
            Kind::Vector(Length::Count(_)) => {
                let size = self.size_of(id).unwrap_or_default();
                return format!("{} vector_size({size})", self.spell_within(node.target, parts_left)).into();
            }
            Kind::Scalar(Encoding::Set) => {
                return Text::from("set of ") + &self.spell_within(node.target, parts_left);
            }
            // Such as a range of Pascal's.
            Kind::Scalar(_) | Kind::Typedef if node.target != TypeId::VOID => {
                return self.spell_within(node.target, parts_left);
            }
            _ => return "?".into(),
        };
        match node.dialect.has_keywords {
            _ if node.name.is_empty() => keyword.into(),
            true => [keyword, " ", &self.qualified_name(id)].into_iter().collect(),
            false => self.qualified_name(id),
        }
    }
}
