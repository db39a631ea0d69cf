//! Runs the placement function again for its events, and says where each rule came from.

use padmap_abi::{Compiler, Piece};
use padmap_model::{Event, Explanation, Gap, Reason, Rule, Source, Step};

use super::Parser;
use super::types::{Qualifiers, RecordId, Shape};
use crate::symbol::Symbol;
use crate::token::Position;

impl Parser<'_> {
    /// `listed` is the record as some name gives it, which a typedef may have changed.
    pub(super) fn explanation(
        &self,
        id: RecordId,
        listed: &padmap_model::Record,
    ) -> Option<Box<Explanation>> {
        let record = &self.types[id];
        let mut events = Vec::new();
        let members = &self.types.members[record.fields.clone()];
        let (own, pieces) = if self.is_cpp() {
            let class = padmap_abi::place_class(
                self.target,
                &record.spec,
                &self.cpp[id].spec,
                members,
                &mut Vec::new(),
                Some(&mut events),
            )
            .ok()?;
            events.sort_by_key(|event| event.member.unwrap_or(u32::MAX));
            (class.layout, class.pieces)
        } else {
            (
                padmap_abi::place(self.target, &record.spec, members, &mut Vec::new(), Some(&mut events))
                    .ok()?,
                Vec::new(),
            )
        };
        let (from, to) = (self.target.align_of(own), listed.align?);
        let realigned = (from != to).then_some(Step::Adjust { from, to, rule: Rule::Typedef });
        let padded =
            Step::Advance { from_bit: own.size * 8, to_bit: listed.size * 8, gap: Gap::Tail { align: to } };
        events.extend(
            realigned
                .into_iter()
                .chain((own.size != listed.size).then_some(padded))
                .map(|step| Event { member: None, step }),
        );
        let pack = self.pack_source(id);
        let reason = |event: Event| {
            let member = event.member.and_then(|index| match pieces.get(index as usize) {
                Some(&(Piece::Member(index), ..)) => Some(index),
                piece => piece.is_none().then_some(index),
            });
            let field = member.map(|index| self.types.fields[record.fields.start + index as usize]);
            let written = field.map_or(record.written, |field| field.written);
            let source = match event.step {
                Step::Own { .. } | Step::Adjust { rule: Rule::AlignedType, .. } => {
                    field.and_then(|field| self.realigning_typedef(field.ty))
                }
                Step::Adjust { rule, .. } | Step::Loose { rule } => match rule {
                    Rule::Pack => pack.clone().map(|(_, source)| source),
                    Rule::Typedef => listed.name.clone().map(|text| Source { text, location: None }),
                    Rule::Aligned => self.attribute_source(written.aligned),
                    Rule::Packed => (self
                        .attribute_source(written.packed)
                        .or_else(|| self.attribute_source(record.written.packed)))
                    .or_else(|| Some(Source { text: "-fpack-struct".into(), location: None })),
                    Rule::Abi | Rule::AlignedType | Rule::MsStruct => None,
                },
                _ => None,
            };
            Reason { event, source }
        };
        Some(Box::new(Explanation { reasons: events.into_iter().map(reason).collect(), pack }))
    }

    fn attribute_source(&self, at: Position) -> Option<Source> {
        let sources = &self.source.sources;
        (at != Position::default())
            .then(|| Source { text: sources.written_call(at).into(), location: Some(sources.location(at)) })
    }

    /// The typedef whose attribute, or the `_Atomic` that, gives `ty`, or its elements, their alignment.
    fn realigning_typedef(&self, mut ty: super::Type) -> Option<Source> {
        while let (Shape::Array(id), None) = (ty.shape, ty.realigned.bytes()) {
            ty = self.types[id].element;
        }
        if ty.realigned.bytes().is_none() && ty.qualifiers.has(Qualifiers::ATOMIC) {
            return Some(Source { text: "_Atomic".into(), location: None });
        }
        (ty.realigned.bytes().is_some() && ty.name != Symbol::EMPTY)
            .then(|| Source { text: self.text(ty.name).into(), location: None })
    }

    fn pack_source(&self, id: RecordId) -> Option<(u32, Source)> {
        let record = &self.types[id];
        if let Some(pack) = record.spec.pack.filter(|&pack| pack <= self.target.abi.greatest_pack) {
            let location = Some(self.source.sources.location(record.pack_at));
            return Some((pack, Source { text: format!("#pragma pack({pack})").into(), location }));
        }
        let pack = self.target.abi.default_pack?;
        let flag = if self.target.compiler == Compiler::Msvc { "/Zp" } else { "-fpack-struct=" };
        Some((pack, Source { text: format!("{flag}{pack}").into(), location: None }))
    }
}
