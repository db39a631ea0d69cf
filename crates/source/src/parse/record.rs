//! Struct and union specifiers: tags, bodies as a whole, and their layout.

use padmap_abi::{BitFieldRules, Member, Placement, RecordSpec};
use padmap_model::RecordKind;

use super::attribute::Attributes;
use super::types::{Field, Record, RecordId, Shape, Type};
use super::{Parsed, Parser};
use crate::nesting::MAX_NESTING;
use crate::problems::Cause;
use crate::symbol::Symbol;
use crate::token::{Kind, Position, Token};

/// The most members that a record may have, those of its anonymous members included.
const MAX_MEMBERS: u32 = 1 << 22;

/// The records whose bodies are open, and their members so far.
#[derive(Default)]
pub struct Bodies {
    open: Vec<Body>,
    fields: Vec<Field>,
    members: Vec<Member>,
    positions: Vec<Position>,
    /// For each symbol, the last record that was found to have a member of that name, plus one.
    owners: Vec<u32>,
}

struct Body {
    id: RecordId,
    first_member: usize,
    spoiled: Option<Cause>,
}

impl Bodies {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub fn add(&mut self, field: Field, member: Member, at: Position) {
        self.fields.push(field);
        self.members.push(member);
        self.positions.push(at);
    }

    pub fn innermost(&self) -> Option<RecordId> {
        self.open.last().map(|body| body.id)
    }

    pub fn spoil_innermost(&mut self, cause: Cause) {
        if let Some(body) = self.open.last_mut() {
            body.spoiled.get_or_insert(cause);
        }
    }
}

impl Parser<'_> {
    /// record-specifier: (`struct` | `union`) attribute* identifier? (`{` member-declaration* `}` attribute*)?
    ///
    /// `before` holds the attributes of the specifiers so far.
    pub(super) fn record_specifier(&mut self, kind: RecordKind, before: &mut Attributes) -> Parsed<Type> {
        let mark = self.source.doubt_mark(self.doubts_before_token);
        let Token { at, symbol: keyword, .. } = self.advance();
        let mut attributes = Attributes::default();
        let tag = self.tag(&mut attributes)?;
        if self.is_cpp() {
            attributes.spoiled = self.class_head(tag)?.or(attributes.spoiled);
        }
        if self.token.kind != Kind::OpenBrace {
            return self.record_reference(kind, tag, at, attributes, before);
        }
        let (id, earlier) = self.begin_definition(kind, tag, at, &mut attributes);
        attributes = attributes.then(before.take_declspec());
        let is_class = self.source.symbols.bytes(keyword) == b"class";
        let is_private = self.types[id]
            .enclosing
            .is_some_and(|outer| self.types[outer].in_private_part || self.types[outer].is_private);
        let record = &mut self.types[id];
        (record.is_pod, record.in_private_part, record.is_private) = (!is_class, is_class, is_private);

        // GCC takes the pack that is in force at the closing brace, and the others that at the opening one.
        let mut pack = self.source.pack();
        let ms_struct = self.source.ms_struct().then_some(BitFieldRules::MsStruct);
        let spoiled = attributes.spoiled.or(self.unknown.open_pack).or(self.cpp.enclosed_by);
        self.bodies.open.push(Body { id, first_member: self.bodies.fields.len(), spoiled });
        let open = self.token;
        let mut read = if self.is_cpp() {
            self.class_scope(Shape::Record(id), Self::member_declarations)
        } else {
            self.nested(Self::member_declarations)
        };
        if self.target.is_gcc() {
            pack = self.source.pack();
        }
        self.note_braces(id, open);
        let doubt = self.source.doubt_since(mark);
        attributes.reversed_order = attributes.reversed_order.or(self.source.reversed_storage_order());
        read = read
            .and_then(|()| self.expect(Kind::CloseBrace))
            .and_then(|()| self.trailing_attributes(&mut attributes));

        let record = &mut self.types[id];
        (record.written, record.pack_at) = (record.written.or(attributes.written), pack.at);
        let spec = &mut record.spec;
        spec.pack = pack.value;
        spec.bit_field_rules = attributes.rules.or(spec.bit_field_rules).or(ms_struct);
        spec.packed |= attributes.packed;
        spec.aligned = spec.aligned.max(attributes.type_align(self.target.compiler));
        self.end_definition(
            doubt.or(attributes.spoiled).or(pack.unmodelled).or(read.err()),
            attributes.reversed_order,
        );
        if let Some(earlier) = earlier {
            return read.map(|()| self.redefinition(earlier, id));
        }
        read.map(|()| Shape::Record(id).into())
    }

    /// The attributes and the tag after `struct`, `union` or `enum`. With no tag, the empty symbol.
    pub(super) fn tag(&mut self, attributes: &mut Attributes) -> Parsed<Token> {
        loop {
            self.attributes(attributes)?;
            if self.token.kind != Kind::Word {
                return Ok(Token::bare(Kind::Word, self.token.at));
            }
            let word = self.take_significant();
            // `struct PACKED S {` and `struct ALIGNED(8) S {`, with the macro undefined.
            let is_macro = match self.token.kind {
                Kind::Word if self.is_cpp() && self.text(self.token.symbol) == "final" => false,
                // In C++, `struct S s{};` has an initialiser.
                Kind::Word if self.is_cpp() && self.tags.get(word.symbol).is_some() => false,
                Kind::Word => self.peek(1).kind == Kind::OpenBrace,
                Kind::OpenParen => {
                    self.tags.get(word.symbol).is_none()
                        && !matches!(self.peek(1).kind, Kind::Star | Kind::Caret)
                        && self.at_macro_arguments(0)
                }
                Kind::OpenBrace => {
                    self.is_lost_attribute(word.symbol) && self.is_only_attribute_words(word.symbol)
                }
                _ => false,
            };
            if !is_macro {
                return Ok(word);
            }
            let (tag, word) = if self.token.kind == Kind::Word {
                self.name_and_macro(word, self.token)
            } else {
                (self.token, word)
            };
            let cause = self.unknown_macro(word);
            attributes.spoiled.get_or_insert(cause);
            match self.token.kind {
                Kind::Word => return Ok(Token { symbol: tag.symbol, ..self.advance() }),
                Kind::OpenParen => self.skip_group()?,
                _ => {}
            }
        }
    }

    fn new_record(&mut self, kind: RecordKind, tag: Symbol, at: Position) -> RecordId {
        let id = self.types.add_record(Record {
            kind,
            tag,
            defined: false,
            layout: None,
            fields: 0..0,
            fields_by_name: Default::default(),
            spec: RecordSpec {
                kind,
                packed: false,
                pack: None,
                aligned: None,
                bit_field_rules: None,
                is_cpp: self.is_cpp(),
            },
            at,
            written: Default::default(),
            pack_at: at,
            enclosing: None,
            function: self.function,
            typedefs: Vec::new(),
            first_use: None,
            holds_empty_record: false,
            is_pod: true,
            in_private_part: false,
            is_private: false,
            flattened: (0, 0),
        });
        if tag != Symbol::EMPTY {
            self.bind_tag(tag, Shape::Record(id));
        }
        id
    }

    pub(super) fn wrong_tag(&mut self, tag: Token, earlier: Shape) -> Cause {
        let message =
            format!("'{}' is already the tag of '{}'", self.text(tag.symbol), self.spell(earlier.into()));
        self.error(tag.at, message)
    }

    fn record_reference(
        &mut self,
        kind: RecordKind,
        tag: Token,
        at: Position,
        attributes: Attributes,
        before: &mut Attributes,
    ) -> Parsed<Type> {
        if tag.symbol == Symbol::EMPTY {
            return Err(self.unexpected("a tag or '{'"));
        }
        // `struct S;` alone declares a new type in this scope.
        let alone = self.token.kind == Kind::Semicolon && (self.bodies.is_empty() || self.is_cpp());
        let id = match if alone { self.tags.get_in_this_scope(tag.symbol) } else { self.tags.get(tag.symbol) }
        {
            Some(&Shape::Record(id))
                if self.types[id].kind == kind || self.target.abi.microsoft && !self.types[id].defined =>
            {
                id
            }
            Some(&other) => return Ok(Shape::Unknown(self.wrong_tag(tag, other)).into()),
            None => self.new_record(kind, tag.symbol, at),
        };
        // Attributes on an early mention reach the definition, except in GCC.
        if !self.types[id].defined && !self.target.is_gcc() {
            let attributes = if alone { attributes.then(before.take_declspec()) } else { attributes };
            let record = &mut self.types[id];
            record.written = record.written.or(attributes.written);
            record.spec.packed |= attributes.packed;
            record.spec.aligned = record.spec.aligned.max(attributes.object_align());
            record.spec.bit_field_rules = record.spec.bit_field_rules.or(attributes.rules);
        }
        Ok(Shape::Record(id).into())
    }

    /// Also returns the record that had this tag and a body already, if one did.
    fn begin_definition(
        &mut self,
        kind: RecordKind,
        tag: Token,
        at: Position,
        attributes: &mut Attributes,
    ) -> (RecordId, Option<RecordId>) {
        let (id, earlier) = match self.tags.get_in_this_scope(tag.symbol).copied() {
            Some(Shape::Record(id)) if self.types[id].defined => {
                (self.new_record(kind, tag.symbol, at), Some(id))
            }
            Some(Shape::Record(id)) if self.types[id].kind == kind => (id, None),
            other => {
                attributes.spoiled = other.map(|other| self.wrong_tag(tag, other)).or(attributes.spoiled);
                (self.new_record(kind, tag.symbol, at), None)
            }
        };
        let record = &mut self.types[id];
        (record.defined, record.layout, record.at) = (true, None, at);
        record.enclosing = self.bodies.innermost();
        self.definitions.push(Shape::Record(id));
        (id, earlier)
    }

    /// C23 lets a record be defined again with the same members.
    fn redefinition(&mut self, earlier: RecordId, id: RecordId) -> Type {
        let types = &self.types;
        let contents = |id: RecordId| {
            types[id]
                .fields
                .clone()
                .map(|index| (types.fields[index].name, types.members[index], types.placements[index]))
        };
        if self.source.toolchain.dialect.is_c23()
            && types[earlier].layout == types[id].layout
            && contents(earlier).eq(contents(id))
        {
            self.definitions.retain(|&listed| listed != Shape::Record(id));
            self.tags.bind(types[id].tag, Shape::Record(earlier));
            return Shape::Record(earlier).into();
        }
        let first = self.source.sources.location(types[earlier].at);
        let cause = self.error(
            types[id].at,
            format!(
                "'{}' is defined again; the first definition is at {first}",
                self.spell(Shape::Record(id).into())
            ),
        );
        self.types[id].layout = Some(Err(cause));
        Shape::Record(id).into()
    }

    fn end_definition(&mut self, spoiled: Option<Cause>, reversed_order: Option<Cause>) {
        let Some(Body { id, first_member, spoiled: by_member }) = self.bodies.open.pop() else { return };
        let has_bit_fields = self.bodies.members[first_member..].iter().any(|member| member.width.is_some());
        let spoiled = spoiled
            .or(by_member)
            .or(reversed_order.filter(|_| has_bit_fields))
            .or_else(|| self.check_members(id, first_member).err());

        let (types, bodies) = (&mut self.types, &mut self.bodies);
        let start = types.fields.len();
        types.fields.extend(bodies.fields.drain(first_member..));
        types.members.extend(bodies.members.drain(first_member..));
        bodies.positions.truncate(first_member);
        let (spec, at) = (types[id].spec, types[id].at);
        let layout = match spoiled {
            Some(cause) => Err(cause),
            None => {
                padmap_abi::place(self.target, &spec, &types.members[start..], &mut types.placements, None)
                    .map_err(|_| self.too_large(at, "record"))
            }
        };
        let end = self.types.fields.len();
        self.types.placements.resize(end, Placement { bit_offset: 0, align: 1 });
        (self.types[id].fields, self.types[id].layout) = (start..end, Some(layout));
    }

    /// Looks for what a compiler would reject in the members as a whole.
    fn check_members(&mut self, id: RecordId, first: usize) -> Parsed<()> {
        let end = self.bodies.fields.len();
        let (mut depth, mut count) = (0, 0u32);
        for index in first..end {
            let (field, at) = (self.bodies.fields[index], self.bodies.positions[index]);
            if self.bodies.members[index].flexible
                && index + 1 != end
                && self.types[id].kind == RecordKind::Struct
            {
                return Err(self.error(at, "a flexible array member must come last"));
            }
            count += 1;
            if let (Symbol::EMPTY, Shape::Record(inner)) = (field.name, field.ty.shape) {
                let within = self.types[inner].flattened;
                (depth, count) = (depth.max(within.0 + 1), count + within.1);
            }
            if depth > MAX_NESTING || count > MAX_MEMBERS {
                return Err(self.error(
                    at,
                    format!(
                        "a record may have {MAX_MEMBERS} members, in anonymous members {MAX_NESTING} deep"
                    ),
                ));
            }
            if let Some(name) = self.claim_names(id, field) {
                return Err(self.error(at, format!("there are two members named '{}'", self.text(name))));
            }
        }
        let holds_empty = |field: &Field| matches!(self.types.innermost_element(field.ty).shape, Shape::Record(inner) if self.types[inner].holds_empty_record);
        let is_empty = self.bodies.members[first..].iter().all(|member| member.bit_size() == 0);
        self.types[id].holds_empty_record = is_empty || self.bodies.fields[first..].iter().any(holds_empty);
        self.types[id].flattened = (depth, count);
        if self.is_cpp() { self.check_packed_members(id, first) } else { Ok(()) }
    }

    /// C++ compilers do not pack a member that is no plain old data, each in its own way.
    fn check_packed_members(&mut self, id: RecordId, first: usize) -> Parsed<()> {
        for index in first..self.bodies.fields.len() {
            let is_pod = match self.types.innermost_element(self.bodies.fields[index].ty).shape {
                Shape::Record(held) => self.types[held].is_pod,
                Shape::VaList => !self.target.is_gcc() || self.target.abi.va_list_size.is_none(),
                _ => true,
            };
            self.types[id].is_pod &= is_pod;
            if !is_pod
                && (self.types[id].spec.packed
                    || self.bodies.members[index].packed
                    || self.target.abi.all_packed)
            {
                return Err(self.beyond_plain_structs(
                    self.bodies.positions[index],
                    "packed members that are not plain old data",
                ));
            }
        }
        Ok(())
    }

    /// Marks the names that `field` brings into `record`. Returns one that was marked already.
    fn claim_names(&mut self, record: RecordId, field: Field) -> Option<Symbol> {
        match (field.name, field.ty.shape) {
            (Symbol::EMPTY, Shape::Record(inner)) => self.types[inner]
                .fields
                .clone()
                .find_map(|index| self.claim_names(record, self.types.fields[index])),
            (Symbol::EMPTY, _) => None,
            (name, _) => {
                let owners = &mut self.bodies.owners;
                if owners.len() <= name.index() {
                    owners.resize(name.index() + 1024, 0);
                }
                (std::mem::replace(&mut owners[name.index()], record.0 + 1) == record.0 + 1).then_some(name)
            }
        }
    }

    /// Spoils every record and enum whose body has begun since there were `first`.
    pub(super) fn spoil_definitions(&mut self, first: usize, cause: Cause) {
        for &shape in self.definitions.get(first..).unwrap_or_default() {
            match shape {
                Shape::Record(id) => {
                    self.types[id].layout = self.types[id].layout.map(|layout| layout.and(Err(cause)))
                }
                Shape::Enum(id) => {
                    self.types[id].integer = self.types[id].integer.map(|integer| integer.and(Err(cause)))
                }
                _ => {}
            }
        }
    }
}
