//! Classes under Microsoft's rules, as Clang imitates them.
//!
//! Bases and members are placed first. The hidden pointers are then put in, and what follows each moves on by a multiple
//! of the class's alignment. Virtual bases come last. No tail padding is ever reused.

use padmap_model::{Gap, Note, Step};

use super::class::{Base, Class, ClassSpec, CppMember, Declared, Piece};
use super::empties::{Empties, Object};
use super::microsoft::{self, Rules};
use super::{Cursor, Member, RecordSpec, TooLarge};
use crate::type_layout::Mode;
use crate::{Target, TypeLayout};

const VTORDISP_SIZE: u32 = 4;

/// What the classes that use a class need to know of it.
#[derive(Clone, Debug, Default)]
pub(super) struct Facts {
    /// Whether it starts with a pointer to virtual functions that a derived class can share.
    has_vptr: bool,
    leads_with_nothing: bool,
    ends_with_nothing: bool,
    /// On 32-bit targets it is zero until an attribute asks for something, and then the size is not rounded at the end.
    required_align: u32,
    /// The virtual bases that have one.
    vtordisps: Vec<u32>,
}

struct Builder<'b, 'c> {
    rules: Rules<'b>,
    cpp: &'b ClassSpec,
    class: &'b mut Class,
    cursor: &'b mut Cursor<'c>,
    empties: Empties,
    /// Whether the base before ends with an object of no size.
    follows_nothing: bool,
    /// The bytes that members which overlap need.
    reach: u64,
}

pub(super) fn place(
    target: &Target,
    spec: &RecordSpec,
    cpp: &ClassSpec,
    members: &[Member],
    class: &mut Class,
    cursor: &mut Cursor,
) -> Result<(), TooLarge> {
    class.microsoft.required_align = u32::from(target.abi.pointer_size == 8);
    let mut builder = Builder {
        rules: Rules::new(target, spec),
        cpp,
        class,
        cursor,
        empties: Empties::default(),
        follows_nothing: false,
        reach: 0,
    };
    let mut direct: Vec<_> = cpp.bases.iter().enumerate().filter(|(_, base)| !base.is_virtual).collect();
    let last = direct.last().map(|&(index, _)| index);
    direct.sort_by_key(|(_, base)| !base.class.microsoft.has_vptr);
    for (place, &(index, base)) in direct.iter().enumerate() {
        builder.class.bases[index].offset = builder.base(base, place == 0)?;
    }
    for (index, member) in members.iter().enumerate() {
        builder.class.begin(Piece::Member(index as u32), builder.cursor)?;
        builder.member(members, index, &cpp.members[index]);
        builder.class.end(builder.cursor.last_placed(), member.bit_size());
    }
    builder.cursor.end_members();
    builder.cursor.end_class(builder.reach * 8);

    let shares_vptr = direct.first().is_some_and(|(_, base)| base.class.microsoft.has_vptr);
    let inherits_functions = cpp.bases.iter().any(|base| base.class.traits.is_polymorphic);
    let has_own_vptr = !shares_vptr && cpp.declares_virtual && (cpp.adds_virtual || !inherits_functions);
    let has_own_vbptr =
        builder.class.has_virtual_bases() && !direct.iter().any(|(_, base)| base.class.has_virtual_bases());
    if has_own_vbptr {
        let site = last.map_or(0, |last| builder.class.bases[last].offset + cpp.bases[last].class.base_size);
        builder.inject(Piece::Vbptr, Note::Vbptr, site);
    }
    if has_own_vptr {
        builder.inject(Piece::Vptr, Note::Vptr, 0);
    }
    if has_own_vptr || has_own_vbptr {
        builder.cursor.align_record(builder.capped(target.pointer().align));
    }
    builder.class.microsoft.has_vptr = shares_vptr || has_own_vptr;
    builder.finish()
}

/// Whether `class`, or a base of it that is not virtual, is among `ids`.
fn is_among(class: &Class, ids: &[u32]) -> bool {
    let mut waiting = vec![class];
    std::iter::from_fn(|| {
        waiting.pop().inspect(|class| waiting.extend(class.non_virtual_bases().map(|base| &*base.class)))
    })
    .any(|class| ids.contains(&class.id))
}

impl Builder<'_, '_> {
    fn capped(&self, align: u32) -> u32 {
        align.min(self.rules.pack.unwrap_or(align))
    }

    fn require(&mut self, align: u32) {
        self.class.microsoft.required_align = self.class.microsoft.required_align.max(align);
    }

    /// Returns its offset.
    fn base(&mut self, Base { class: base, is_virtual }: &Base, is_first: bool) -> Result<u64, TooLarge> {
        let facts = &base.microsoft;
        self.class.begin(
            if *is_virtual { Piece::VirtualBase(base.id) } else { Piece::Base(base.id) },
            self.cursor,
        )?;
        let notes = [
            (is_first && facts.has_vptr, Note::Primary),
            (*is_virtual, Note::Virtual),
            (base.base_size == 0, Note::Empty),
        ];
        notes.into_iter().filter(|note| note.0).for_each(|(_, note)| self.cursor.report(Step::Note { note }));
        if is_first {
            self.class.microsoft.leads_with_nothing = facts.leads_with_nothing;
        }
        if self.needs_gap(base) {
            let gap = if *is_virtual { self.vtordisp_end() } else { self.cursor.bit + 8 };
            self.cursor.advance(gap, Gap::BetweenEmpty);
        }
        let mut align = self.cursor.own(base.layout.align);
        align = self.cursor.cap(align, self.rules.pack, self.rules.pack_rule);
        self.cursor.align_record(align);
        align = self.cursor.raise(align, Some(facts.required_align), padmap_model::Rule::AlignedType);
        self.require(facts.required_align);
        (self.follows_nothing, self.class.microsoft.ends_with_nothing) =
            (facts.ends_with_nothing, facts.ends_with_nothing);

        if self.cpp.has_empty_bases && base.traits.is_empty && base.base_size == 0 && !is_virtual {
            self.cursor.report(Step::Place { bit_offset: 0, bit_size: 0 });
            return Ok(0);
        }
        self.cursor.align_to(align);
        let bit_offset = self.cursor.bit;
        self.cursor.take(base.base_size * 8);
        self.class.end(bit_offset, base.base_size * 8);
        Ok(bit_offset / 8)
    }

    fn needs_gap(&self, base: &Class) -> bool {
        self.follows_nothing && base.microsoft.leads_with_nothing && !self.cpp.has_empty_bases
    }

    /// Where a `vtordisp` would end. It gives the class its alignment.
    fn vtordisp_end(&mut self) -> u64 {
        let align = self.capped(VTORDISP_SIZE).max(self.class.microsoft.required_align);
        self.cursor.align_record(align);
        self.cursor.bit.next_multiple_of(u64::from(align) * 8) + u64::from(VTORDISP_SIZE) * 8
    }

    fn member(&mut self, members: &[Member], index: usize, cpp: &CppMember) {
        let member = &members[index];
        let Some(held) = cpp.class.as_ref().filter(|_| member.width.is_none()) else {
            // A bit-field does not go where an empty member is.
            if member.width.is_some_and(|width| width > 0)
                && self.cursor.unit.is_none()
                && self.cursor.bit < self.reach * 8
                && !self.rules.spec.is_union()
            {
                self.cursor.advance(self.reach * 8, Gap::Overhang);
            }
            let required = microsoft::member(&self.rules, members, index, self.cursor);
            return self.require(required);
        };
        self.class.microsoft.ends_with_nothing = held.microsoft.ends_with_nothing;
        let is_empty = cpp.may_overlap
            && !cpp.is_array
            && held.traits.is_empty
            && !held.pieces.iter().any(|piece| matches!(piece.0, Piece::Member(_)));
        if is_empty {
            self.cursor.report(Step::Note { note: Note::Overlaps });
        }
        let (align, required) = microsoft::member_align(&self.rules, member, self.cursor);
        self.require(required.max(held.microsoft.required_align));
        self.cursor.close_unit(Gap::UnitEnds);
        self.cursor.align_record(align);
        if !is_empty {
            self.cursor.align_to(align);
        }
        let (object, first) = (
            Object::Members(held, member.layout.size / held.layout.size.max(1)),
            if is_empty { 0 } else { self.cursor.bit / 8 },
        );
        let mut offset = first;
        while !self.rules.spec.is_union() && !self.empties.has_room(object, offset) {
            let skips_data = offset == 0 && self.cursor.bit != 0 && !self.cpp.bases.is_empty();
            offset = if skips_data {
                (self.cursor.bit / 8).next_multiple_of(align.into())
            } else {
                offset + u64::from(align)
            };
        }
        self.empties.add(object, offset, if cpp.may_overlap { u64::MAX } else { self.class.largest_empty });
        self.class.hold(member, cpp, offset);
        if is_empty {
            self.reach = self.reach.max(offset + member.layout.size);
            return self.cursor.place_at(offset * 8, member.bit_size(), align);
        }
        if offset != first {
            self.cursor.advance(offset * 8, Gap::SameType);
        }
        self.cursor.place(member.bit_size(), align);
    }

    /// Puts a pointer in at `site`, or as soon after as it is aligned. The members follow it, and any bases from there on.
    fn inject(&mut self, piece: Piece, note: Note, site: u64) {
        let (pointer, class) = (self.rules.target.pointer(), &mut *self.class);
        let own_align = pointer.align.min(self.rules.pack.unwrap_or(pointer.align));
        let (offset, align) = (
            site.next_multiple_of(own_align.into()),
            self.cursor.record_align.max(class.microsoft.required_align),
        );
        let shift = (offset + pointer.size - site).next_multiple_of(align.into());
        let moves: Vec<_> = class
            .pieces
            .iter()
            .map(|&(piece, bit, _)| matches!(piece, Piece::Member(_)) || bit >= site * 8)
            .collect();
        class
            .pieces
            .iter_mut()
            .zip(&moves)
            .filter(|(_, moves)| **moves)
            .for_each(|(piece, _)| piece.1 += shift * 8);
        class.bases.iter_mut().filter(|base| base.offset >= site).for_each(|base| base.offset += shift);
        class.held.iter_mut().for_each(|held| held.offset += shift);

        let index = moves.iter().position(|&moves| moves).unwrap_or(moves.len());
        class.pieces.insert(index, (piece, offset * 8, pointer.size * 8));
        let steps = [
            Step::Note { note },
            Step::Advance {
                from_bit: site * 8,
                to_bit: offset * 8,
                gap: Gap::Alignment { align: own_align },
            },
            Step::Place { bit_offset: offset * 8, bit_size: pointer.size * 8 },
            Step::Advance {
                from_bit: (offset + pointer.size) * 8,
                to_bit: (site + shift) * 8,
                gap: Gap::Injected { align },
            },
        ];
        let members = class.pieces.iter().filter(|piece| matches!(piece.0, Piece::Member(_))).count();
        self.cursor.inject(index, &steps, shift * 8, &moves, members);
    }

    fn finish(mut self) -> Result<(), TooLarge> {
        let rounding = self.capped(self.cursor.record_align);
        self.cursor.round_up(rounding, Gap::Tail { align: rounding });
        self.class.base_size = self.cursor.check_size()?;
        self.require(self.rules.spec.aligned.unwrap_or(0));
        self.virtual_bases()?;

        self.cursor.end_class(0);
        let required = self.class.microsoft.required_align;
        let strictest = self.cursor.own(self.cursor.record_align);
        let align = self.cursor.raise(strictest, Some(required), padmap_model::Rule::Aligned);
        let rounding = self.capped(align).max(required);
        if required != 0 && !self.cursor.bit.is_multiple_of(u64::from(rounding) * 8) {
            self.cursor.round_up(rounding, Gap::Tail { align: rounding });
        }
        if self.cursor.bit == 0 {
            if !(self.cpp.has_empty_bases && self.class.traits.is_empty) {
                (self.class.microsoft.leads_with_nothing, self.class.microsoft.ends_with_nothing) =
                    (true, true);
            }
            self.cursor.advance(if required != 0 { u64::from(align) * 8 } else { 8 }, Gap::NeverEmpty);
        }
        let layout = TypeLayout::new(self.cursor.check_size()?, align, Mode::Block);
        self.class.layout = TypeLayout {
            required_align: required.max(1),
            explicit: self.rules.spec.aligned.is_some(),
            ..layout
        };
        Ok(())
    }

    fn virtual_bases(&mut self) -> Result<(), TooLarge> {
        let (all, special) = (self.class.virtual_bases.clone(), &self.cpp.special);
        all.iter().for_each(|base| self.require(base.class.microsoft.required_align));
        // While one of its own is running, an overriding function needs to be told where its base is.
        let can_see_itself_unfinished = special.constructor().max(special.destructor) != Declared::No;
        self.follows_nothing = false;
        for base in all.into_iter().map(|base| Base { class: base.class, is_virtual: true }) {
            let is_inherited =
                self.cpp.bases.iter().any(|direct| direct.class.microsoft.vtordisps.contains(&base.class.id));
            if is_inherited || can_see_itself_unfinished && is_among(&base.class, &self.cpp.overridden) {
                self.class.microsoft.vtordisps.push(base.class.id);
                self.class.begin(Piece::Vtordisp, self.cursor)?;
                self.cursor.report(Step::Note { note: Note::Vtordisp });
                // It lies just before its base.
                let align = self.capped(base.class.layout.align).max(base.class.microsoft.required_align);
                let (end, size) = (
                    self.vtordisp_end().next_multiple_of(u64::from(align) * 8),
                    u64::from(VTORDISP_SIZE) * 8,
                );
                self.cursor.advance(end - size, Gap::Alignment { align: self.capped(VTORDISP_SIZE) });
                self.cursor.take(size);
                self.class.end(end - size, size);
                self.follows_nothing = false;
            }
            let offset = self.base(&base, false)?;
            self.class.set_virtual_offset(base.class.id, offset);
        }
        Ok(())
    }
}
