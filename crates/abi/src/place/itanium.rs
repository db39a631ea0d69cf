//! Classes under the Itanium C++ ABI, section 2.4, on top of the System V rules for members. The cursor is its `dsize`.

use std::sync::Arc;

use padmap_model::{Gap, Note, Rule, Step};

use super::class::{Base, Class, ClassSpec, CppMember, Piece, PlacedBase};
use super::empties::{Empties, Object, all_lie_at_start};
use super::system_v::{self, Rules};
use super::{Cursor, Member, RecordSpec, TooLarge};
use crate::Target;
use crate::type_layout::Mode;

/// A direct base that is not virtual, by its index, or a virtual base, by its class.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Direct(usize),
    Virtual(u32),
}

/// A virtual base that is the primary base of another, and lies where the first of those does.
struct Claim {
    class: Arc<Class>,
    owner: Owner,
    offset: u64,
}

struct Builder<'b, 'c> {
    rules: Rules<'b>,
    class: &'b mut Class,
    cursor: &'b mut Cursor<'c>,
    claims: Vec<Claim>,
    empties: Empties,
    /// The bytes that must be in the class though later parts may use them.
    reach: u64,
    is_explicit: bool,
    /// The bits that a last Microsoft-style unit had left, which G++ skips once more before a virtual base.
    unit_rest: u64,
    largest_empty_in_unit: u64,
}

/// The virtual bases in inheritance graph order, and who claims each that is primary to another.
fn walk(bases: &[Base]) -> (Vec<Arc<Class>>, Vec<Claim>) {
    let (mut order, mut claims) = (Vec::<Arc<Class>>::new(), Vec::<Claim>::new());
    let mut waiting: Vec<_> = bases
        .iter()
        .enumerate()
        .rev()
        .map(|(index, base)| (&base.class, base.is_virtual, Owner::Direct(index), 0))
        .collect();
    while let Some((class, is_virtual, mut owner, mut offset)) = waiting.pop() {
        if is_virtual {
            if order.iter().any(|known| known.id == class.id) {
                continue;
            }
            order.push(class.clone());
            (owner, offset) = (Owner::Virtual(class.id), 0);
        }
        if let Some(primary) = class.primary.as_ref().filter(|primary| {
            primary.is_virtual && !claims.iter().any(|claim| claim.class.id == primary.class.id)
        }) {
            claims.push(Claim { class: primary.class.clone(), owner, offset });
        }
        let inner = class.bases.iter().rev().filter(|_| class.has_virtual_bases());
        waiting.extend(inner.map(|base| (&base.class, base.is_virtual, owner, offset + base.offset)));
    }
    (order, claims)
}

pub(super) fn place(
    target: &Target,
    spec: &RecordSpec,
    cpp: &ClassSpec,
    members: &[Member],
    class: &mut Class,
    cursor: &mut Cursor,
) -> Result<(), TooLarge> {
    let (virtual_bases, claims) = walk(&cpp.bases);
    // Which members `packed` reaches is settled here.
    let (unpacked, is_packed) = (RecordSpec { packed: false, ..*spec }, spec.packed);
    let rules = Rules::new(target, &unpacked);
    let mut builder = Builder {
        rules,
        class,
        cursor,
        claims,
        empties: Empties::default(),
        reach: 0,
        unit_rest: 0,
        largest_empty_in_unit: cpp.largest_empty_in_unit,
        is_explicit: spec.aligned.is_some(),
    };
    let primary = builder.primary(cpp, &virtual_bases)?;
    for (index, base) in cpp
        .bases
        .iter()
        .enumerate()
        .filter(|&(index, base)| !base.is_virtual && primary != Some(Owner::Direct(index)))
    {
        builder.base(&base.class, Owner::Direct(index), false)?;
    }
    for (index, (member, cpp)) in members.iter().zip(&cpp.members).enumerate() {
        builder.class.begin(Piece::Member(index as u32), builder.cursor)?;
        builder.member(&Member { packed: packs(target, is_packed, member, cpp), ..*member }, cpp);
        builder.class.end(builder.cursor.last_placed(), member.bit_size());
    }
    let data_end = builder.cursor.bit;
    if target.is_gcc() && !spec.is_union() {
        builder.unit_rest = builder.cursor.unit.map_or(0, |unit| unit.end_bit().saturating_sub(data_end));
        // G++ fills up a unit only if its bit-field is the last member.
        if members.last().is_some_and(|last| last.width.is_none()) && builder.cursor.unit.take().is_some() {
            builder.cursor.round_up(1, Gap::UnitEnds);
        }
    }
    builder.cursor.end_members();
    builder.class.base_size = builder.cursor.check_size()?.max(builder.reach);
    builder.class.base_align = builder.cursor.record_align.max(spec.aligned.unwrap_or(1));
    builder.class.is_explicit_as_base = builder.is_explicit;
    builder.class.is_nearly_empty = is_nearly_empty(target, cpp, members, builder.class);
    for base in virtual_bases.iter().filter(|base| primary != Some(Owner::Virtual(base.id))) {
        if !builder.claims.iter().any(|claim| claim.class.id == base.id) {
            builder.base(base, Owner::Virtual(base.id), false)?;
        }
    }
    builder.finish(cpp, members)
}

/// Clang goes by its size, and G++ by the words of the specification.
fn is_nearly_empty(target: &Target, cpp: &ClassSpec, members: &[Member], class: &Class) -> bool {
    if !class.is_dynamic() || !target.is_gcc() {
        return class.is_dynamic() && class.base_size == target.pointer().size;
    }
    let is_at_start = |base: &PlacedBase| {
        base.class.traits.is_empty && base.offset == 0 && all_lie_at_start(Object::Base(&base.class))
    };
    class.non_virtual_bases().all(|base| base.class.is_nearly_empty || is_at_start(base))
        && class.non_virtual_bases().filter(|base| base.class.is_nearly_empty).count() < 2
        && cpp.members.iter().zip(members).all(|(cpp, member)| cpp.takes_no_room(member, target))
}

/// G++ goes by where each part ends. It counts most empty parts, and a bit-field as if it started at a byte.
fn gcc_data_size(class: &Class, cpp: &ClassSpec, members: &[Member]) -> u64 {
    let size_of = |base: &PlacedBase| match base.class.traits.is_empty {
        true if !base.is_virtual => base.class.layout.size,
        true if base.class.pieces.is_empty() => 0,
        _ => base.class.base_size,
    };
    let bases =
        class.virtual_bases.iter().chain(class.non_virtual_bases()).map(|base| base.offset + size_of(base));
    let fields = class.pieces.iter().map(|&(piece, bit_offset, bit_size)| match piece {
        Piece::Member(index) => {
            let cpp = &cpp.members[index as usize];
            let held =
                cpp.class.as_ref().filter(|held| cpp.may_overlap && !cpp.is_array && !held.traits.is_empty);
            bit_offset / 8
                + held.map_or(members[index as usize].bit_size().div_ceil(8), |held| held.data_size)
        }
        Piece::Vptr => bit_size / 8,
        _ => 0,
    });
    bases.chain(fields).max().unwrap_or(0)
}

fn packs(target: &Target, is_packed: bool, member: &Member, cpp: &CppMember) -> bool {
    let held = cpp.class.as_ref().filter(|_| !cpp.is_array || target.is_gcc());
    let can_be_packed = held.is_none_or(|held| held.traits.can_be_packed()) || target.has_old_pod_rules();
    member.packed || is_packed && can_be_packed && !(cpp.is_never_pod && target.is_gcc())
}

impl Builder<'_, '_> {
    /// Places the primary base, or else the class's own pointer if it needs one.
    fn primary(&mut self, cpp: &ClassSpec, virtual_bases: &[Arc<Class>]) -> Result<Option<Owner>, TooLarge> {
        let pointer = self.rules.target.pointer();
        let direct = cpp.bases.iter().position(|base| !base.is_virtual && base.class.is_dynamic());
        let nearly_empty = || virtual_bases.iter().filter(|base| base.is_nearly_empty);
        let is_free = |base: &&Arc<Class>| !self.claims.iter().any(|claim| claim.class.id == base.id);
        let (class, owner) = match (direct, nearly_empty().find(is_free).or(nearly_empty().next())) {
            (Some(index), _) => (&cpp.bases[index].class, Owner::Direct(index)),
            (None, Some(base)) => (base, Owner::Virtual(base.id)),
            (None, None) if self.class.is_dynamic() => {
                self.class.begin(Piece::Vptr, self.cursor)?;
                self.cursor.report(Step::Note { note: Note::Vptr });
                let mut align = self.cursor.own(pointer.align);
                align = self.cursor.cap(
                    align,
                    (self.class.traits.is_packed || self.rules.target.abi.all_packed).then_some(1),
                    Rule::Packed,
                );
                align = self.cursor.cap(align, self.rules.pack, Rule::Pack);
                self.cursor.align_record(align);
                self.cursor.take(pointer.size * 8);
                self.class.end(0, pointer.size * 8);
                return Ok(None);
            }
            (None, None) => return Ok(None),
        };
        self.claims.retain(|claim| Owner::Virtual(claim.class.id) != owner);
        self.class.primary = Some(Base { class: class.clone(), is_virtual: direct.is_none() });
        self.base(class, owner, true).map(|()| Some(owner))
    }

    /// The virtual bases that lie inside `owner`, each with its offset there.
    fn claimed_by(&self, owner: Owner) -> Vec<(Arc<Class>, u64)> {
        let (mut all, mut waiting) = (Vec::new(), vec![(owner, 0)]);
        while let Some((owner, offset)) = waiting.pop() {
            for claim in self.claims.iter().filter(|claim| claim.owner == owner) {
                all.push((claim.class.clone(), offset + claim.offset));
                waiting.push((Owner::Virtual(claim.class.id), offset + claim.offset));
            }
        }
        all
    }

    /// Finds an offset for `objects`, which lie at their own offsets from it, and moves the cursor there unless they are
    /// an empty object.
    fn find_room(&mut self, objects: &[(Object, u64)], align: u32, own_align: u32, is_empty: bool) -> u64 {
        let fits = |empties: &Empties, offset: u64| {
            objects.iter().all(|&(object, own)| empties.has_room(object, offset + own))
        };
        if is_empty && fits(&self.empties, 0) {
            return 0;
        }
        // G++ lets an empty member into the last byte of some bit-fields.
        let shares_byte =
            is_empty && self.rules.target.is_gcc() && matches!(objects, [(Object::Members(..), _)]);
        let start = if shares_byte { self.cursor.bit / 8 } else { self.cursor.bit.div_ceil(8) };
        let first = start.next_multiple_of(align.into());
        // G++ steps by the type's own alignment, whatever the pack.
        let step = if self.rules.target.is_gcc() { own_align } else { align };
        let mut offsets = (0..).map(|steps| (start + steps * u64::from(step)).next_multiple_of(align.into()));
        let offset = offsets.find(|&offset| fits(&self.empties, offset)).unwrap_or(first);
        if is_empty {
            self.cursor.report(Step::Note { note: Note::Displaced });
        } else {
            self.cursor.align_to(align);
            if offset != first {
                self.cursor.advance(offset * 8, Gap::SameType);
            }
        }
        offset
    }

    fn base(&mut self, base: &Class, owner: Owner, is_primary: bool) -> Result<(), TooLarge> {
        let (is_empty, is_virtual) = (base.traits.is_empty, matches!(owner, Owner::Virtual(_)));
        self.class.begin(
            if is_virtual { Piece::VirtualBase(base.id) } else { Piece::Base(base.id) },
            self.cursor,
        )?;
        let notes = [
            (is_primary, Note::Primary),
            (is_virtual && !is_primary, Note::Virtual),
            (is_empty, Note::Empty),
        ];
        notes.into_iter().filter(|note| note.0).for_each(|(_, note)| self.cursor.report(Step::Note { note }));

        let claimed = self.claimed_by(owner);
        let objects: Vec<_> = [(Object::Base(base), 0)]
            .into_iter()
            .chain(claimed.iter().map(|(class, offset)| (Object::Base(class), *offset)))
            .collect();
        let mut align = self.cursor.own(base.base_align);
        if !is_empty
            || !self.rules.target.is_gcc()
                && !objects.iter().all(|&(object, own)| self.empties.has_room(object, own))
        {
            align = self.cursor.cap(align, self.rules.pack, Rule::Pack);
        }
        if !is_empty && self.unit_rest > 0 {
            self.cursor.advance(self.cursor.bit + std::mem::take(&mut self.unit_rest), Gap::UnitEnds);
        }
        let offset = self.find_room(&objects, align, base.base_align, is_empty);
        let end = if is_empty { u64::MAX } else { self.class.largest_empty };
        objects.iter().for_each(|&(object, own)| self.empties.add(object, offset + own, end));
        self.cursor.align_record(align);
        self.is_explicit |= base.is_explicit_as_base;
        if is_empty {
            self.reach = self.reach.max(offset + base.layout.size);
            self.cursor.report(Step::Place { bit_offset: offset * 8, bit_size: 0 });
        } else {
            self.cursor.take(base.base_size * 8);
            self.note_tail(base, base.base_size);
        }
        self.class.end(offset * 8, if is_empty { 0 } else { base.base_size * 8 });
        match owner {
            Owner::Direct(index) => self.class.bases[index].offset = offset,
            Owner::Virtual(id) => self.class.set_virtual_offset(id, offset),
        }
        claimed.iter().for_each(|(class, own)| self.class.set_virtual_offset(class.id, offset + own));
        Ok(())
    }

    fn note_tail(&mut self, class: &Class, taken: u64) {
        let end =
            class.pieces.iter().map(|&(_, offset, size)| (offset + size).div_ceil(8)).max().unwrap_or(0);
        match class.layout.size {
            size if taken < size && !class.has_virtual_bases() => {
                self.cursor.report(Step::Note { note: Note::TailFree { size, taken } })
            }
            size if end < size && taken == size => self.cursor.report(Step::Note { note: Note::TailKept }),
            _ => {}
        }
    }

    fn member(&mut self, member: &Member, cpp: &CppMember) {
        let overlaps = cpp.may_overlap && !cpp.is_array;
        let Some(held) = cpp.class.as_ref().filter(|held| overlaps || held.has_empty_part()) else {
            self.is_explicit |= system_v::member(&self.rules, member, self.cursor);
            return;
        };
        let (is_empty, is_union) = (overlaps && held.traits.is_empty, self.rules.spec.is_union());
        if overlaps {
            self.cursor.report(Step::Note { note: Note::Overlaps });
        }
        let mut step = held.layout.preferred_align;
        let (align, is_explicit) = match is_empty && self.rules.target.is_gcc() {
            // No pack reaches it, and an attribute does not round its first offset.
            true => {
                let own = self.cursor.own(held.layout.align);
                step = member.aligned.unwrap_or(step);
                self.cursor.align_record(member.aligned.unwrap_or(own));
                (own, held.layout.explicit || member.aligned.is_some())
            }
            false => system_v::ordinary_align(&self.rules, member, self.cursor),
        };
        let object = Object::Members(held, member.layout.size / held.layout.size.max(1));
        let offset = if is_union { 0 } else { self.find_room(&[(object, 0)], align, step, is_empty) };
        let end = match overlaps {
            true if self.rules.target.is_gcc() && !is_empty => self.largest_empty_in_unit + 1,
            true => u64::MAX,
            false => self.class.largest_empty,
        };
        self.empties.add(object, offset, end);
        self.class.hold(member, cpp, offset);
        self.is_explicit |= is_explicit;
        if is_empty {
            self.reach = self.reach.max(offset + member.layout.size);
            if !self.rules.target.is_gcc() && !self.cursor.bit.is_multiple_of(8) {
                self.cursor.round_up(1, Gap::UnitEnds);
            }
            return self.cursor.place_at(offset * 8, member.bit_size(), align);
        }
        let taken = if overlaps { held.data_size } else { member.layout.size };
        self.cursor.place(taken * 8, align);
        if !self.rules.target.is_gcc() {
            self.cursor.must_reach((offset + member.layout.size) * 8);
        }
        self.note_tail(held, taken);
    }

    fn finish(self, cpp: &ClassSpec, members: &[Member]) -> Result<(), TooLarge> {
        let Self { rules, class, cursor, claims, reach, is_explicit, .. } = self;
        for Claim { class: base, .. } in &claims {
            let offset = class
                .virtual_bases
                .iter()
                .find(|placed| placed.class.id == base.id)
                .map_or(0, |placed| placed.offset);
            class.begin(Piece::VirtualBase(base.id), cursor)?;
            cursor.report(Step::Note { note: Note::Claimed });
            cursor.report(Step::Place { bit_offset: offset * 8, bit_size: base.base_size * 8 });
            class.end(offset * 8, base.base_size * 8);
        }
        class.data_size = match rules.target.is_gcc() {
            true => gcc_data_size(class, cpp, members),
            false => cursor.bit.div_ceil(8).max(class.base_size),
        };
        cursor.end_class(reach * 8);
        if cursor.bit == 0 && class.traits.is_empty {
            cursor.advance(8, Gap::NeverEmpty);
        }
        let is_block = !cpp.bases.is_empty() || !class.traits.is_trivially_copyable;
        class.layout =
            system_v::finish(&rules, members, is_explicit, is_block.then_some(Mode::Block), cursor)?;
        // Where virtual bases add nothing to the size, G++ lets the class stand for itself as a base.
        let is_own_base =
            rules.target.is_gcc() && rules.target.version.major >= 9 && class.base_size == class.layout.size;
        if is_own_base && class.is_explicit_as_base == is_explicit {
            class.base_align = class.layout.preferred_align;
        }
        if class.traits.keeps_tail(rules.target) {
            (class.base_size, class.data_size) = (class.layout.size, class.layout.size);
        }
        Ok(())
    }
}
