//! Initialisers. They are stepped over, except that those of an array with no length are counted.

use padmap_model::RecordKind;

use super::types::{Length, Shape, Type};
use super::{Meaning, Parsed, Parser};
use crate::problems::Cause;
use crate::symbol::Symbol;
use crate::token::{Kind, Position};

/// Where the next initialiser in an array's braces goes: the element, and the way down into it.
pub(super) struct Cursor {
    pub element: Type,
    pub index: u64,
    /// The aggregates whose braces were left out, each with the index of its next part.
    pub inside: Vec<(Type, u64)>,
    pub length: u64,
}

impl Parser<'_> {
    /// initializer: assignment | `{` ... `}`. Returns `ty`, with its length if it lacked one.
    pub(super) fn initializer(&mut self, ty: Type) -> Parsed<Type> {
        if self.follows_uses() {
            return self.survey_initializer(ty);
        }
        // It may define a record, so its groups are read even in a header.
        let may_skip = std::mem::replace(&mut self.may_skip, false);
        let read = self.expanded_initializer(ty);
        self.may_skip = may_skip;
        read
    }

    fn expanded_initializer(&mut self, ty: Type) -> Parsed<Type> {
        let at = self.token.at;
        let element = match ty.shape {
            Shape::Array(id) if self.types[id].length == Length::Unspecified => {
                self.types[id].element.qualified(ty.qualifiers)
            }
            _ if self.token.kind == Kind::OpenBrace => return self.skip_group().map(|()| ty),
            _ => return self.skip_operand().map(|()| ty),
        };
        let length = match self.token.kind {
            Kind::OpenBrace => self.nested(|this| this.count_elements(element))?,
            _ => self.string_length()?,
        };
        Ok(self.array_of(element, length, at))
    }

    fn string_length(&mut self) -> Parsed<Length> {
        let at = self.token.at;
        Ok(match self.assignment()?.ty.shape {
            Shape::Array(id) => self.types[id].length,
            Shape::Unknown(cause) => Length::Unknown(cause),
            _ => Length::Unknown(self.error(at, "an array's initialiser needs braces")),
        })
    }

    /// Whether the initialiser here is a string literal and no more, in any number of parentheses.
    fn at_whole_string(&mut self) -> bool {
        let (mut distance, mut has_string) = (0, false);
        loop {
            let token = self.token_at(distance);
            match token.kind {
                Kind::String => has_string = true,
                Kind::CloseParen if has_string => {}
                Kind::OpenParen if !has_string => {}
                _ if self.keyword_of(token) == Some(super::Keyword::Extension) => {}
                kind => return has_string && matches!(kind, Kind::Comma | Kind::CloseBrace),
            }
            distance += 1;
        }
    }

    /// Names that start with two underscores are the compiler's, and are not declared.
    fn at_undeclared_word(&self) -> bool {
        self.token.kind == Kind::Word
            && self.names.get(self.token.symbol).is_none()
            && !self.text(self.token.symbol).starts_with("__")
    }

    /// `{` (designation? initializer `,`?)* `}`
    fn count_elements(&mut self, element: Type) -> Parsed<Length> {
        let mark = self.source.doubt_mark(self.doubts_before_token);
        self.advance();
        if self.types.width(element, self.target).is_some() && self.at_whole_string() {
            let length = self.string_length()?;
            self.eat(Kind::Comma);
            return self.expect(Kind::CloseBrace).map(|()| length);
        }
        let mut cursor = Ok(Cursor { element, index: 0, inside: Vec::new(), length: 0 });
        while self.token.kind != Kind::CloseBrace {
            cursor = self
                .designation(cursor, true)?
                .and_then(|mut cursor| self.fill(&mut cursor).map(|()| cursor));
            self.skip_operand()?;
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        let length = self.source.doubt_since(mark).map_or(cursor.map(|cursor| cursor.length), Err);
        self.expect(Kind::CloseBrace).map(|()| length.map_or_else(Length::Unknown, Length::Known))
    }

    /// designation: (`[` constant (`...` constant)? `]` | `.` identifier)+ `=`?
    pub(super) fn designation(
        &mut self,
        mut cursor: Result<Cursor, Cause>,
        is_array: bool,
    ) -> Parsed<Result<Cursor, Cause>> {
        let mut first = true;
        while matches!(self.token.kind, Kind::OpenBracket | Kind::Dot) {
            let designator = self.advance();
            let at = designator.at;
            let step = if designator.kind == Kind::Dot {
                Ok(Err(self.name("a member's name")?.symbol))
            } else {
                let mut index = self.constant()?;
                if self.eat(Kind::Ellipsis) {
                    index = self.constant()?;
                }
                self.expect(Kind::CloseBracket)?;
                index.and_then(|index| {
                    u64::try_from(index).map(Ok).map_err(|_| self.error(at, "this index is out of range"))
                })
            };
            if first && !is_array {
                cursor.iter_mut().for_each(|cursor| cursor.inside.clear());
            }
            cursor = cursor.and_then(|mut cursor| {
                self.designate(&mut cursor, step?, first && is_array, at).map(|()| cursor)
            });
            first = false;
        }
        if !first {
            self.eat(Kind::Assign);
        }
        Ok(cursor)
    }

    /// `step` is an index, or else a member's name.
    fn designate(
        &mut self,
        cursor: &mut Cursor,
        step: Result<u64, Symbol>,
        first: bool,
        at: Position,
    ) -> Parsed<()> {
        let ty = self.current(cursor);
        match (step, ty.shape) {
            (Ok(index), _) if first => (cursor.index, cursor.inside) = (index, Vec::new()),
            (Ok(index), Shape::Array(_)) => cursor.inside.push((ty, index)),
            (Err(name), Shape::Record(id)) if !first => {
                self.layout(ty, at)?;
                let holds = |this: &Self, index: usize| match this.types.fields[index] {
                    field if field.name != Symbol::EMPTY => field.name == name,
                    field => {
                        matches!(field.ty.shape, Shape::Record(inner) if this.types.find_field(inner, name).is_some())
                    }
                };
                let fields = self.types[id].fields.clone();
                let index = fields
                    .clone()
                    .find(|&index| holds(self, index))
                    .ok_or_else(|| self.error(at, "there is no such member"))?;
                cursor.inside.push((ty, (index - fields.start) as u64));
                if self.types.fields[index].name == Symbol::EMPTY {
                    return self.designate(cursor, step, false, at);
                }
            }
            (_, Shape::Unknown(cause)) => return Err(cause),
            _ => return Err(self.error(at, "this designator does not suit the type")),
        }
        Ok(())
    }

    /// The part of `ty` at `index` or, past any unnamed bit-fields, the next; and its index.
    pub(super) fn part(&self, ty: Type, index: u64) -> Option<(Type, u64)> {
        match ty.shape {
            Shape::Array(id) => matches!(self.types[id].length, Length::Known(length) if index < length)
                .then_some((self.types[id].element, index)),
            Shape::Record(id) => {
                let fields = self.types[id].fields.clone();
                let takes_value = |&field: &usize| {
                    self.types.members[field].named || self.types.members[field].width.is_none()
                };
                let field = fields.clone().skip(index as usize).find(takes_value)?;
                Some((self.types.fields[field].ty, (field - fields.start) as u64))
            }
            _ => None,
        }
    }

    pub(super) fn current(&self, cursor: &Cursor) -> Type {
        cursor
            .inside
            .last()
            .and_then(|&(ty, index)| self.part(ty, index))
            .map_or(cursor.element, |part| part.0)
    }

    /// Gives the initialiser that starts at the current token its place, and moves the cursor past that.
    fn fill(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let at = self.token.at;
        loop {
            let ty = self.current(cursor);
            let is_text = matches!(ty.shape, Shape::Array(id) if self.types.width(self.types[id].element, self.target).is_some());
            if self.token.kind == Kind::OpenBrace || is_text && self.at_whole_string() {
                break;
            }
            match ty.shape {
                Shape::Unknown(cause) => return Err(cause),
                Shape::Record(_) if self.may_start_record_value() => return Err(self.cannot_count(at)),
                Shape::Array(_) | Shape::Record(_) => {
                    self.layout(ty, at)?;
                    let (_, first) = self.part(ty, 0).ok_or_else(|| self.cannot_count(at))?;
                    cursor.inside.push((ty, first));
                }
                Shape::Vector { .. } | Shape::VaList => return Err(self.cannot_count(at)),
                _ if self.at_undeclared_word() => {
                    let word = self.text(self.token.symbol);
                    let message =
                        format!("unknown word '{word}', which could stand for any number of elements");
                    return Err(self.latent(at, message));
                }
                _ => break,
            }
        }
        self.step_past(cursor);
        Ok(())
    }

    pub(super) fn step_past(&self, cursor: &mut Cursor) {
        cursor.length = cursor.length.max(cursor.index.saturating_add(1));
        while let Some((ty, index)) = cursor.inside.pop() {
            let is_union = matches!(ty.shape, Shape::Record(id) if self.types[id].kind == RecordKind::Union);
            if let Some((_, next)) = self.part(ty, index.saturating_add(1)).filter(|_| !is_union) {
                return cursor.inside.push((ty, next));
            }
        }
        cursor.index = cursor.index.saturating_add(1);
    }

    /// Whether the expression here could be a whole record, and not the first scalar of one.
    fn may_start_record_value(&mut self) -> bool {
        let mut distance = 0;
        while self.token_at(distance).kind == Kind::OpenParen && distance < 8 {
            distance += 1;
        }
        let token = self.token_at(distance);
        let is_aggregate = |ty: Type| !matches!(ty.shape, Shape::Scalar(_) | Shape::Enum(_));
        match (token.kind, self.names.get(token.symbol)) {
            (Kind::Word, Some(&Meaning::Typedef(ty))) => {
                matches!(ty.shape, Shape::Record(_) | Shape::Unknown(_))
            }
            (Kind::Word, Some(&Meaning::Object(ty, _))) => {
                is_aggregate(ty) && self.peek(distance + 1).kind != Kind::Comma
                    || matches!(ty.shape, Shape::Record(_))
            }
            (Kind::Word, meaning) => meaning.is_none(),
            (Kind::Keyword, _) => !matches!(
                self.keyword_of(token),
                Some(
                    super::Keyword::Void
                        | super::Keyword::Scalar(_)
                        | super::Keyword::Modifier(_)
                        | super::Keyword::Sizeof
                )
            ),
            (kind, _) => matches!(kind, Kind::Star | Kind::OpenParen),
        }
    }

    pub(super) fn cannot_count(&mut self, at: Position) -> Cause {
        self.latent(at, "padmap cannot count this array's elements; put each in braces")
    }
}
