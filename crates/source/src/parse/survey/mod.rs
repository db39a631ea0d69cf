//! The mode in which the parser reads every body and initialiser, and notes what depends on the order of members.
//!
//! It errs towards caution: whatever it cannot follow forbids a move.

mod call;
mod initializer;

use foldhash::HashMap;
use padmap_model::{RecordKind, Text};

use super::Parser;
use super::types::{Qualifiers, RecordId, Shape, Type};
use super::value::{Known, Mark, Value};
use crate::preprocess::Origin;
use crate::problems::Cause;
use crate::rewrite::{Body, Key, Objection, Survey, Uses, Written};
use crate::symbol::Symbol;
use crate::token::{Kind, Position, Token};

#[derive(Default)]
pub struct Surveyor {
    uses: HashMap<RecordId, Uses>,
    defined: Vec<Text>,
    /// The operands of `sizeof` that no call has accounted for.
    sizes: Vec<(RecordId, Position)>,
    /// How many calls, assignments and increments there have been.
    pub effects: u32,
    /// What the function that is being read returns.
    pub result: Option<Type>,
    /// That of the last statement, for a statement expression.
    pub last_value: Option<Value>,
    /// Why some of the unit could not be read.
    pub unread: Option<Cause>,
    /// Where the member declarator that is being read starts.
    pub declarator: Option<Token>,
    /// For each record: its members' first tokens and names, and its braces.
    members: HashMap<RecordId, Vec<(Token, Token)>>,
    braces: HashMap<RecordId, (Token, Token)>,
}

impl Parser<'_> {
    pub fn start_survey(&mut self) {
        self.survey = Some(Box::default());
        self.source.note_groups();
    }

    #[inline]
    pub(super) fn note(&mut self, change: impl FnOnce(&mut Surveyor)) {
        if let Some(survey) = &mut self.survey {
            change(survey);
        }
    }

    fn uses(&mut self, id: RecordId) -> &mut Uses {
        self.survey.get_or_insert_default().uses.entry(id).or_default()
    }

    fn objection(&self, why: impl Into<String>, at: Position) -> Objection {
        Objection { why: why.into(), location: Some(self.source.sources.location(at)) }
    }

    fn forbid(&mut self, id: RecordId, why: impl Into<String>, at: Position) {
        if self.uses(id).forbidden.is_none() {
            self.uses(id).forbidden = Some(self.objection(why, at));
        }
    }

    /// Keeps the members whose indices are `members` where they are.
    fn pin(&mut self, id: RecordId, members: std::ops::Range<usize>, why: &str, at: Position) {
        for index in members {
            if !self.uses(id).pins.contains_key(&index) {
                let objection = self.objection(why, at);
                self.uses(id).pins.insert(index, objection);
            }
        }
    }

    /// The record behind any pointers and arrays, as it is qualified, and how many pointers those are.
    fn record_behind(&self, mut ty: Type) -> Option<(RecordId, Type, u32)> {
        let mut pointers = 0;
        loop {
            if let Shape::Record(id) = ty.shape {
                return Some((id, ty, pointers));
            }
            pointers += u32::from(matches!(ty.shape, Shape::Pointer { .. }));
            ty = self.types.pointee(ty)?;
        }
    }

    /// What a pointer or an array leads to, through any arrays.
    fn target_of(&self, ty: Type) -> Option<Type> {
        Some(self.types.innermost_element(self.types.pointee(ty)?))
    }

    /// For the type of a variable, a member or a cast.
    pub(super) fn note_type(&mut self, ty: Type, at: Position) {
        match self.record_behind(ty).filter(|_| self.survey.is_some()) {
            Some((id, record, _)) if record.qualifiers.has(Qualifiers::VOLATILE) => {
                self.forbid(id, "it is volatile", at)
            }
            Some((id, _, 0)) => self.uses(id).is_made = true,
            _ => {}
        }
    }

    /// For a word in text that is stepped over, such as an operand of `asm`.
    pub(super) fn note_skipped_word(&mut self) {
        if let Some(&(super::Meaning::Object(ty, _) | super::Meaning::Typedef(ty))) =
            self.names.get(self.token.symbol)
            && let Some((id, ..)) = self.record_behind(ty).filter(|_| self.function != Symbol::EMPTY)
        {
            self.forbid(id, "it is used where padmap cannot follow", self.token.at);
        }
    }

    pub(super) fn note_size(&mut self, ty: Type, at: Position) {
        if let Some((id, _, 0)) = self.record_behind(ty) {
            self.note(|survey| survey.sizes.push((id, at)));
        }
    }

    pub(super) fn note_definition(&mut self, function: Symbol) {
        let name = self.source.symbols.owned_text(function);
        self.note(|survey| survey.defined.push(name));
    }

    pub(super) fn note_member(&mut self, name: Token) {
        let holder = self.bodies.innermost();
        self.note(|survey| {
            let start = survey.declarator.take().unwrap_or(name);
            holder
                .into_iter()
                .for_each(|holder| survey.members.entry(holder).or_default().push((start, name)));
        });
    }

    pub(super) fn note_braces(&mut self, id: RecordId, open: Token) {
        let close = self.token;
        self.note(|survey| _ = survey.braces.insert(id, (open, close)));
    }

    /// A member of a record at a constant address is being asked for its offset, or is hardware.
    pub(super) fn note_access(&mut self, record: Value, at: Position) {
        if let (Shape::Record(id), Known::Integer(_), true) =
            (record.ty.shape, record.known, self.survey.is_some())
        {
            self.forbid(id, "the offset of a member is taken", at);
        }
    }

    /// For an operand of arithmetic or of a comparison by order.
    pub(super) fn note_arithmetic(&mut self, operand: Value, other: Value, operator: Token) {
        let steps = matches!(operator.kind, Kind::Plus | Kind::Minus) && other.known != Known::Integer(0);
        let orders =
            matches!(operator.kind, Kind::Less | Kind::Greater | Kind::LessEqual | Kind::GreaterEqual);
        match operand.mark {
            Mark::AddressOf(id, _) if steps || orders => {
                self.forbid(id, "there is arithmetic on a member's address", operator.at)
            }
            Mark::Erased(pointer) if steps => {
                let bytes = self.types.pointer_to(padmap_abi::Scalar::Char.into());
                self.note_flow(
                    Value::new(Shape::Pointer { to: pointer, size: 0 }, operand.known),
                    bytes,
                    operator.at,
                );
            }
            _ => {}
        }
    }

    pub(super) fn note_return(&mut self, value: Value, at: Position) {
        if let Some(result) = self.survey.as_ref().and_then(|survey| survey.result) {
            self.note_flow(value, result, at);
        }
    }

    /// Returns the mark of the result. A cast to `void *` is judged by where its result goes.
    pub(super) fn note_cast(&mut self, value: Value, to: Type, at: Position) -> Mark {
        self.note_type(to, at);
        let is_erasing = self.target_of(to).is_some_and(|target| target.shape == Shape::Void);
        match (value.mark, self.decayed(value.ty).shape) {
            _ if to.shape == Shape::Void => Mark::None,
            (Mark::AddressOf(..) | Mark::Erased(_) | Mark::Result(_), _) if is_erasing => value.mark,
            (_, Shape::Pointer { to, .. }) if is_erasing && self.types[to].shape != Shape::Void => {
                Mark::Erased(to)
            }
            _ => {
                self.note_flow(value, to, at);
                Mark::None
            }
        }
    }

    /// What `value` pointed to before any cast to `void *`.
    fn true_target(&self, value: Value) -> Option<Type> {
        match value.mark {
            Mark::Erased(pointee) => Some(self.types.innermost_element(self.types[pointee])),
            Mark::AddressOf(_, field) => {
                Some(self.types.innermost_element(self.types.fields[field as usize].ty))
            }
            _ => self.target_of(value.ty),
        }
    }

    /// `value` becomes a `to`, by assignment, cast, initialiser or argument.
    pub(super) fn note_flow(&mut self, value: Value, to: Type, at: Position) {
        if self.survey.is_none() || to.shape == Shape::Scalar(padmap_abi::Scalar::Bool) {
            return;
        }
        let (from, to_target) = (self.true_target(value), self.target_of(to));
        let shape = |ty: Option<Type>| ty.map(|ty| ty.shape);
        if let Mark::AddressOf(id, field) = value.mark {
            self.note_member_escape(id, field as usize, to_target, at);
        }
        match (shape(from), shape(to_target)) {
            (from, to) if from == to => {}
            (Some(Shape::Record(id)), None | Some(Shape::Void | Shape::Unknown(_))) => {
                let objection = self.objection("a pointer to it loses its type", at);
                self.uses(id).erased.get_or_insert(objection);
                self.uses(id).is_sent = true;
            }
            (None | Some(Shape::Void), Some(Shape::Record(id))) => self.note_arrival(id, value, at),
            (Some(one), Some(other)) => {
                let is_first = self.pin_way_to(one, other, at) || self.pin_way_to(other, one, at);
                for (ty, other) in [(from, to_target), (to_target, from)].into_iter().filter(|_| !is_first) {
                    if let (Some(Shape::Record(id)), Some(other)) = (shape(ty), other) {
                        let why =
                            format!("a pointer to it is cast to or from one to '{}'", self.spell(other));
                        self.forbid(id, why, at);
                    }
                }
            }
            _ => {}
        }
    }

    /// `value`, which is no pointer to any type, becomes one to the record.
    fn note_arrival(&mut self, id: RecordId, value: Value, at: Position) {
        let objection = self.objection("it is reached through a 'void *'", at);
        match (value.mark, value.known, value.ty.shape) {
            (_, Known::Integer(0), _) => {}
            (_, _, Shape::Scalar(_) | Shape::Enum(_)) | (_, Known::Integer(_), _) => {
                self.forbid(id, "its address is made from a number", at);
            }
            (Mark::Result(function), ..) if call::allocates(&self.text(function)) => {
                self.uses(id).is_made = true
            }
            (mark, ..) => {
                if let Mark::Result(function) = mark {
                    self.note_handed_over(id, function, at);
                }
                self.uses(id).erased.get_or_insert(objection.clone());
                self.uses(id).arrives.get_or_insert(objection);
            }
        }
    }

    fn note_handed_over(&mut self, id: RecordId, function: Symbol, at: Position) {
        let name = self.source.symbols.owned_text(function);
        if !self.uses(id).functions.contains_key(&name) {
            let location = self.source.sources.location(at);
            self.uses(id).functions.insert(name, location);
        }
    }

    /// Pins the first members that lead from `outer` to `inner`, if any do. Through `char *` all bytes are reached.
    fn pin_way_to(&mut self, outer: Shape, inner: Shape, at: Position) -> bool {
        let first = |shape: &Shape| {
            let Shape::Record(id) = *shape else { return None };
            Some(
                self.types
                    .innermost_element(self.types.fields[self.types[id].fields.clone().next()?].ty)
                    .shape,
            )
        };
        let way: Vec<_> = std::iter::successors(Some(outer), first).collect();
        // A scalar pointer may be stepped on to the next member.
        let Some(end) = way.iter().position(|&shape| shape == inner && matches!(inner, Shape::Record(_)))
        else {
            return false;
        };
        for shape in &way[..end] {
            if let Shape::Record(id) = *shape {
                self.pin(id, 0..1, "its first member is reached by a cast", at);
            }
        }
        true
    }

    /// The address of the member `field` goes to a pointer to `to`.
    fn note_member_escape(&mut self, id: RecordId, field: usize, to: Option<Type>, at: Position) {
        let (own, fields) = (self.types.fields[field].ty, self.types[id].fields.clone());
        match to.map(|to| to.shape) {
            Some(Shape::Void) => {}
            Some(Shape::Record(outer)) if outer == id && field == fields.start => {}
            Some(shape)
                if self.compatible_unqualified(shape.into(), self.types.innermost_element(own), at)
                    == Ok(true) => {}
            _ => return self.forbid(id, "a member's address is cast", at),
        }
        // As with `glVertex3fv(&point.x)`, the members after it may be taken for an array.
        let alike =
            (field..fields.end).take_while(|&next| self.types.fields[next].ty.shape == own.shape).count();
        if alike > 1 && matches!(own.shape, Shape::Scalar(_)) && fields.contains(&field) {
            let first = field - fields.start;
            self.pin(id, first..first + alike, "a member's address may be used to reach the next", at);
        }
    }

    /// What the record's own definition says against a move.
    fn note_definition_of(&mut self, id: RecordId) {
        let (record, at) = (&self.types[id], self.types[id].at);
        let (fields, kind) = (record.fields.clone(), record.kind);
        let is_packed = record.spec.packed
            || record.spec.pack.is_some()
            || fields.clone().any(|index| self.types.members[index].packed);
        if is_packed {
            self.forbid(id, "it is packed, so its bytes are meant for something outside the program", at);
        }
        for index in fields.clone() {
            let (field, member) = (self.types.fields[index], self.types.members[index]);
            let (element, name) =
                (self.types.innermost_element(field.ty), self.text(field.name).to_lowercase());
            let name = name.trim_matches(|c: char| c == '_' || c.is_ascii_digit());
            self.note_type(field.ty, at);
            if element.qualifiers.has(Qualifiers::VOLATILE) {
                self.forbid(id, "it has a volatile member", at);
            } else if member.width.is_some() && !member.named
                || ["pad", "padding", "reserved", "rsvd"].contains(&name)
            {
                self.forbid(
                    id,
                    "it has reserved bytes or bits, so something outside the program fixes its layout",
                    at,
                );
            } else if member.bit_size() == 0 && index + 1 != fields.end {
                self.forbid(id, "it has a member of no size, which marks a place", at);
            }
            if let (RecordKind::Union, Shape::Record(held), 2..) = (kind, element.shape, fields.len()) {
                self.forbid(held, "it is in a union, through whose other members its bytes can be read", at);
            }
        }
    }

    fn body_of(&self, id: RecordId, survey: &Surveyor) -> Result<Body, &'static str> {
        const FROM_MACRO: &str = "some of it comes from a macro";
        let (open, close) = *survey.braces.get(&id).ok_or(FROM_MACRO)?;
        let sources = &self.source.sources;
        let (header, start) = sources.place(open.at);
        let offset = |token: Token| {
            let (own, offset) = sources.place(token.at);
            std::ptr::eq(own, header).then_some(offset).ok_or(FROM_MACRO)
        };
        let end = offset(close)?;
        if header.text[start] != b'{' || header.text[end] != b'}' {
            return Err(FROM_MACRO);
        }
        if header.directives.iter().any(|directive| (start..end).contains(&(directive.hash as usize))) {
            return Err("it has a directive, such as #if, among its members");
        }
        let written = |&(first, name): &(Token, Token)| {
            let is_named = name.symbol != Symbol::EMPTY;
            let is_written =
                !is_named || sources.written_word(name.at) == self.source.symbols.bytes(name.symbol);
            is_written.then_some(Written { start: offset(first)?, name: offset(name)? }).ok_or(FROM_MACRO)
        };
        let members = survey.members.get(&id).into_iter().flatten().map(written).collect::<Result<_, _>>()?;
        Ok(Body { path: header.path.clone(), inside: start + 1..end, members })
    }

    pub fn finish_survey(&mut self) -> Survey {
        let defined: Vec<_> = self
            .definitions
            .iter()
            .filter_map(|shape| if let Shape::Record(id) = shape { Some(*id) } else { None })
            .collect();
        let own: Vec<_> = defined
            .into_iter()
            .filter(|&id| self.source.sources.origin(self.types[id].at) < Origin::System)
            .collect();
        let sizes = self.survey.as_mut().map(|survey| std::mem::take(&mut survey.sizes));
        for (id, at) in sizes.into_iter().flatten() {
            let objection = self.objection(
                "its size is taken and a pointer to it loses its type, so its bytes may be read",
                at,
            );
            self.uses(id).measured.get_or_insert(objection);
            self.uses(id).is_made = true;
        }
        let first_error =
            self.source.problems.shown().find(|(severity, _)| *severity == padmap_model::Severity::Error);
        let unread = self
            .survey
            .as_ref()
            .and_then(|survey| survey.unread)
            .map(|cause| self.source.problems.get(cause));
        let doubt = first_error.map(|(_, problem)| problem).or(unread);
        let doubt = doubt.map(|problem| {
            (format!("a unit that has it cannot be read whole: {}", problem.message), problem.at)
        });
        for &id in &own {
            self.note_definition_of(id);
            match &doubt {
                _ if self.source.toolchain.dialect.language != crate::Language::C => {
                    self.forbid(
                        id,
                        "a unit that is not C has it, and padmap rewrites only C",
                        self.types[id].at,
                    );
                }
                Some((why, at)) => self.forbid(id, why, *at),
                None => {}
            }
        }

        let surveyor = *self.survey.take().unwrap_or_default();
        let key = |id: RecordId| match self.types[id].defined {
            true => Key {
                location: Some(self.source.sources.location(self.types[id].at)),
                name: self.own_name(id),
            },
            false => Key { location: None, name: Some(self.source.symbols.owned_text(self.types[id].tag)) },
        };
        let mut survey = Survey { groups: self.source.groups_read(), ..Survey::default() };
        survey.bodies.extend(own.iter().map(|&id| (key(id), self.body_of(id, &surveyor))));
        survey.defined.extend(surveyor.defined);
        let mut uses: Vec<_> = surveyor.uses.into_iter().collect();
        uses.sort_by_key(|(id, _)| id.0);
        for (id, uses) in uses {
            survey.uses.entry(key(id)).or_default().add(uses);
        }
        survey
    }
}
