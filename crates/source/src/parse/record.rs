//! Struct and union specifiers: tags, bodies as a whole, and their layout.

use padmap_abi::{BitFieldRules, Member, Placement, RecordSpec};
use padmap_model::RecordKind;

use super::attribute::Attributes;
use super::types::{Field, Record, RecordId, Shape, Type};
use super::{Parsed, Parser};
use crate::nesting::MAX_NESTING;
use crate::preprocess::DoubtMark;
use crate::problems::Cause;
use crate::symbol::Symbol;
use crate::token::{Kind, Position, Token};

/// The most members that a record may have, those of its anonymous members included.
const MAX_MEMBERS: u32 = 1 << 22;

/// The records whose bodies are open, and their members so far.
#[derive(Default)]
pub struct Bodies {
    open: Vec<Body>,
    /// How many of those have nothing to do with what is being read.
    hidden: usize,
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
        self.open.len() == self.hidden
    }

    /// Returns what [`Self::show`] needs.
    pub fn hide(&mut self) -> usize {
        std::mem::replace(&mut self.hidden, self.open.len())
    }

    pub fn show(&mut self, hidden: usize) {
        self.hidden = hidden;
    }

    pub fn add(&mut self, field: Field, member: Member, at: Position) {
        self.fields.push(field);
        self.members.push(member);
        self.positions.push(at);
    }

    pub fn innermost(&self) -> Option<RecordId> {
        self.open[self.hidden..].last().map(|body| body.id)
    }

    pub fn spoil_innermost(&mut self, cause: Cause) {
        if let Some(body) = self.open[self.hidden..].last_mut() {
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
        if self.is_cpp()
            && let Some(ty) = self.postpone_class(kind, mark)?
        {
            return Ok(ty);
        }
        let (keyword, mut attributes) = (self.advance(), Attributes::default());
        let specializes = std::mem::take(&mut self.cpp.instantiation.specializes);
        if let Some(id) = self.cpp.instantiation.defines.take() {
            self.attributes(&mut attributes)?;
            return self.record_definition(id, keyword, attributes, mark);
        }
        let mut tag = self.tag(&mut attributes)?;
        let has_body = self.token.kind == Kind::OpenBrace || self.is_cpp() && self.at_class_body();
        attributes = if has_body { attributes.then(before.take_declspec()) } else { attributes };
        if self.is_resolved(tag) {
            match (self.typedef(tag).unwrap_or_else(|| self.unknown_type(tag)), has_body) {
                (ty @ Type { shape: Shape::Record(id), .. }, _) if has_body || specializes => {
                    self.forget_pending(id);
                    return if has_body {
                        self.within(self.cpp[id].home, |this| {
                            this.record_definition(id, keyword, attributes, mark)
                        })
                    } else {
                        Ok(ty)
                    };
                }
                (ty, false) => return Ok(ty),
                // A specialisation owes nothing to its template.
                (ty, true) => {
                    attributes.spoiled =
                        self.layout(ty, tag.at).err().filter(|_| !specializes).or(attributes.spoiled);
                    let (id, full_name) = (
                        self.new_record(kind, Symbol::EMPTY, keyword.at),
                        self.qualify(std::mem::take(&mut tag.symbol)),
                    );
                    (self.types[id].tag, self.types[id].full_name) = (self.cpp.last_name, full_name);
                    return self.record_definition(id, keyword, attributes, mark);
                }
            }
        }
        if !has_body {
            return self.record_reference(kind, tag, keyword.at, attributes, before);
        }
        let (id, earlier) = self.begin_definition(kind, tag, keyword.at, &mut attributes);
        let read = self.record_definition(id, keyword, attributes, mark);
        read.map(|ty| earlier.map_or(ty, |earlier| self.redefinition(earlier, id)))
    }

    /// From after its name.
    fn record_definition(
        &mut self,
        id: RecordId,
        keyword: Token,
        mut attributes: Attributes,
        mark: DoubtMark,
    ) -> Parsed<Type> {
        let record = &mut self.types[id];
        (record.defined, record.layout, record.at) = (true, None, keyword.at);
        self.definitions.push(Shape::Record(id));
        let (scope, unknown_base) =
            if self.is_cpp() { self.class_head(id, keyword, &attributes) } else { Default::default() };
        if self.token.kind != Kind::OpenBrace {
            let cause = unknown_base.unwrap_or_else(|| self.expected(Kind::OpenBrace));
            self.types[id].layout = Some(Err(cause));
            return Err(cause);
        }

        // GCC takes the pack that is in force at the closing brace, and the others that at the opening one.
        let mut pack = self.pack_in_force();
        let ms_struct = self.source.ms_struct().then_some(BitFieldRules::MsStruct);
        let spoiled = attributes.spoiled.or(self.unknown.open_pack).or(unknown_base);
        self.bodies.open.push(Body { id, first_member: self.bodies.fields.len(), spoiled });
        let open = self.token;
        let mut read = self.within(scope, |this| this.nested(Self::member_declarations));
        if self.target.is_gcc() {
            pack = self.pack_in_force();
        }
        self.note_braces(id, open);
        let doubt = self.source.doubt_since(mark);
        attributes.reversed_order = attributes.reversed_order.or(self.source.reversed_storage_order());
        read = read
            .and_then(|()| self.expect(Kind::CloseBrace))
            .and_then(|()| self.trailing_attributes(&mut attributes));

        self.mark_record(id, attributes.convention);
        let record = &mut self.types[id];
        (record.written, record.pack_at) = (record.written.or(attributes.written), pack.at);
        let spec = &mut record.spec;
        spec.pack = pack.value;
        spec.bit_field_rules = attributes.rules.or(spec.bit_field_rules).or(ms_struct);
        spec.packed |= attributes.packed;
        spec.aligned = spec
            .aligned
            .max(attributes.type_align(self.target.compiler))
            .max(attributes.only_alignas().object_align());
        self.end_definition(
            doubt.or(attributes.spoiled).or(pack.unmodelled).or(read.err()),
            attributes.reversed_order,
        );
        read.map(|()| Shape::Record(id).into())
    }

    /// The attributes and the tag after `struct`, `union` or `enum`. With no tag, the empty symbol.
    pub(super) fn tag(&mut self, attributes: &mut Attributes) -> Parsed<Token> {
        loop {
            self.attributes(attributes)?;
            self.resolve_name()?;
            if self.token.kind != Kind::Word {
                return Ok(Token::bare(Kind::Word, self.token.at));
            }
            let word = self.take_significant();
            // `struct PACKED S {` and `struct ALIGNED(8) S {`, with the macro undefined.
            let is_macro = match self.token.kind {
                _ if self.is_resolved(word) => false,
                Kind::Word
                    if self.is_cpp() && matches!(&*self.text(self.token.symbol), "final" | "sealed") =>
                {
                    false
                }
                // In C++, `struct S s{};` has an initialiser.
                Kind::Word if self.is_cpp() && self.tags.get(word.symbol).is_some() => false,
                Kind::Word if self.is_cpp() => {
                    matches!(self.peek(1).kind, Kind::OpenBrace | Kind::Colon | Kind::Word)
                        && !self.at_scope_operator(1)
                }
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

    pub(super) fn new_record(&mut self, kind: RecordKind, tag: Symbol, at: Position) -> RecordId {
        let full_name = if self.is_cpp() && tag != Symbol::EMPTY { self.qualify(tag) } else { Symbol::EMPTY };
        if self.is_cpp() {
            self.cpp.add_class();
        }
        let id = self.types.add_record(Record {
            kind,
            tag,
            full_name,
            defined: false,
            layout: None,
            fields: 0..0,
            fields_by_name: Default::default(),
            spec: RecordSpec { kind, packed: false, pack: None, aligned: None, bit_field_rules: None },
            at,
            written: Default::default(),
            pack_at: at,
            enclosing: None,
            function: self.function,
            typedefs: Vec::new(),
            first_use: None,
            holds_empty_record: false,
            is_private: self.in_private_part(),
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
            None if self.is_cpp() && !alone => {
                let id = self.within(self.scope_for_mentions(), |this| this.new_record(kind, tag.symbol, at));
                self.types[id].is_private = false;
                id
            }
            None => self.new_record(kind, tag.symbol, at),
        };
        self.mark_record(id, attributes.convention);
        // Attributes on an early mention reach the definition, except in GCC's C.
        if !self.types[id].defined && (!self.target.is_gcc() || self.is_cpp() && alone) {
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
        self.types[id].enclosing = self.bodies.innermost();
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
        self.meanings.reversed.extend(reversed_order.map(|_| id));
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
            None if self.source.toolchain.dialect.language.is_cpp() => {
                self.place_class(id, start).map_err(|_| self.too_large(at, "class"))
            }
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
