//! From the parser's tables to the model: the records that were asked for, and all that they hold.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use padmap_abi::{Class, Piece, Recipe, TypeLayout};
use padmap_model::{self as model, Encoding, Layouts, Naming, Role, Rules, Text, Unresolved};

use super::Parser;
use super::scalars::Enumerations;
use super::types::{NoLayout, Qualifiers, RecordId, Shape, Type, Use, User};
use crate::preprocess::Origin;
use crate::problems::Cause;
use crate::symbol::Symbol;

/// Which records to list.
#[derive(Clone, Copy)]
pub enum Selection<'s> {
    /// Those outside system headers.
    Own,
    All,
    /// Those, anywhere, with a tag or typedef name that the function accepts.
    Named(&'s (dyn Fn(&str) -> bool + Sync)),
}

/// What to take from a translation unit.
#[derive(Clone, Copy)]
pub struct Request<'s> {
    pub selection: Selection<'s>,
    /// Names such as `Ring<char, 5>`, to instantiate first.
    pub instances: &'s [&'s str],
    /// Whether each record comes with its explanation.
    pub explain: bool,
    /// Whether each struct comes with its rules, so that other orders can be tried.
    pub with_rules: bool,
    /// Given a record's digest, whether no unit before this one has it. The others are left out.
    pub is_new: Option<&'s (dyn Fn(u64) -> bool + Sync)>,
}

/// A record under one name. A typedef that changes its size or alignment makes a second view of it.
struct View {
    id: RecordId,
    name: Symbol,
    naming: Naming,
    aliases: Vec<Symbol>,
    layout: Result<TypeLayout, Cause>,
}

struct Export {
    layouts: Layouts,
    /// For each of the parser's records, its place in the pool.
    places: Vec<Option<model::RecordId>>,
    /// The parser's record for each place in the pool, and whether it is there as a base, without its virtual bases.
    sources: Vec<(RecordId, bool)>,
    as_bases: foldhash::HashMap<RecordId, model::RecordId>,
    enumerations: Enumerations,
}

impl Parser<'_> {
    /// Also returns the digests of those that it lists.
    pub fn export(
        &mut self,
        Request { selection, explain, with_rules, is_new, .. }: Request,
    ) -> (Layouts, Vec<u64>) {
        if let (Selection::Named(accepts), true) = (selection, self.is_cpp()) {
            self.complete_named(accepts);
        }
        let mut export = self.begin_export();
        let (mut views, mut digests) = (Vec::new(), Vec::new());
        let written = self.definitions.len();
        for (number, shape) in
            [&self.definitions[..], &self.cpp.instantiation.definitions].concat().into_iter().enumerate()
        {
            let Shape::Record(id) = shape else { continue };
            // An instance that failed matters only to what holds it, and an empty one is mostly a trait.
            let is_of_use =
                |class: &Arc<Class>| !class.traits.is_empty && matches!(self.types[id].layout, Some(Ok(_)));
            if number >= written
                && !matches!(selection, Selection::Named(_))
                && !self.cpp[id].class.as_ref().is_some_and(is_of_use)
            {
                continue;
            }
            self.views(id, &mut views);
            for (index, view) in views.drain(..).enumerate() {
                if !self.is_selected(&view, selection) {
                    continue;
                }
                match view.layout {
                    Ok(layout) => {
                        if let Some(is_new) = is_new {
                            let digest = self.digest(&view, layout);
                            if !is_new(digest) {
                                continue;
                            }
                            digests.push(digest);
                        }
                        let place = self.add(&view, layout, &mut export);
                        export.layouts.listed.push(place);
                        export.places[id.0 as usize] =
                            export.places[id.0 as usize].or((index == 0).then_some(place));
                    }
                    Err(cause) => export.layouts.unresolved.push(self.unresolved(&view, cause)),
                }
            }
        }
        (self.finish_export(export, explain, with_rules), digests)
    }

    /// Reads the next input as a type name, and describes a value of that type. `None` if it names none.
    pub fn export_next_type(&mut self) -> Option<Result<(model::Field, Layouts), Cause>> {
        Some(self.next_type_name()?.and_then(|ty| {
            self.complete(ty);
            let size = match self.types.layout(ty, self.target) {
                Ok(layout) => layout.size,
                Err(NoLayout::Spoiled(cause)) => return Err(cause),
                Err(NoLayout::Incomplete) => {
                    return Err(
                        self.error(self.previous.at, format!("'{}' has no size here", self.spell(ty)))
                    );
                }
            };
            let mut export = self.begin_export();
            let field = self.field_of_type(ty, size, &mut export);
            Ok((field, self.finish_export(export, false, false)))
        }))
    }

    fn begin_export(&mut self) -> Export {
        self.meanings.enumerators.sort_by_key(|(id, ..)| id.0);
        Export {
            layouts: Layouts {
                target: self.target.to_string(),
                endian: self.target.abi.endian,
                word_size: self.target.abi.pointer_size,
                cache_line: self.target.platform.cache_line,
                stray_packs: self.source.stray_packs(),
                ..Layouts::default()
            },
            places: vec![None; self.types.records.len()],
            sources: Vec::new(),
            as_bases: Default::default(),
            enumerations: Default::default(),
        }
    }

    fn finish_export(&mut self, mut export: Export, explain: bool, with_rules: bool) -> Layouts {
        // Filling in one record's fields may add the records that it holds.
        let mut next = 0;
        while let Some(&(id, is_base)) = export.sources.get(next) {
            let fields = self.exported_fields(id, &mut export);
            export.layouts.pool[next].fields = if self.is_cpp() {
                self.with_hidden_fields(id, fields, is_base, &mut export)
            } else {
                fields
            };
            if self.is_cpp()
                && self.is_modelled(id)
                && self.text(self.types[id].full_name).starts_with("std::")
            {
                export.layouts.library = Some(self.source.toolchain.library.name().into());
            }
            export.layouts.pool[next].explanation =
                (explain && !is_base).then(|| self.explanation(id, &export.layouts.pool[next])).flatten();
            export.layouts.pool[next].rules = with_rules.then(|| {
                let (spec, members) =
                    (self.types[id].spec, self.types.members[self.types[id].fields.clone()].to_vec());
                Rules(Arc::new(Recipe {
                    target: *self.target,
                    spec,
                    members,
                    class: self.is_cpp().then(|| self.cpp[id].spec.clone()),
                }))
            });
            next += 1;
        }
        export.layouts
    }

    /// Instantiates the classes that are asked for by a typedef's name, and lists those that cannot be.
    fn complete_named(&mut self, accepts: &dyn Fn(&str) -> bool) {
        for id in (0..self.types.records.len() as u32).map(RecordId) {
            if self.cpp[id].is_pending()
                && self.types[id].typedefs.iter().any(|typedef| self.is_named(typedef.0, accepts))
            {
                self.complete(Shape::Record(id).into());
            }
            if self.types[id].layout.is_some() && !self.types[id].defined {
                self.cpp.instantiation.definitions.push(Shape::Record(id));
            }
        }
    }

    fn is_named(&self, name: Symbol, accepts: &dyn Fn(&str) -> bool) -> bool {
        self.optional_text(name)
            .is_some_and(|name| accepts(&name) | (name.contains(':') && accepts(model::unqualified(&name))))
    }

    /// Pushes the record's own view, and then any others.
    fn views(&self, id: RecordId, views: &mut Vec<View>) {
        let record = &self.types[id];
        let Some(own) = record.layout else { return };
        let layout_of = |ty: Type| match self.types.layout(ty, self.target) {
            Err(NoLayout::Spoiled(cause)) => own.and(Err(cause)),
            layout => layout.ok().map_or(own, Ok),
        };
        let (name, naming, layout) = match (record.tag, record.typedefs.first(), record.first_use) {
            (Symbol::EMPTY, Some(&(name, ty)), _) => (name, Naming::Typedef, layout_of(ty)),
            (Symbol::EMPTY, None, Some(Use { user: User::Variable, name, .. })) => {
                (name, Naming::Variable, own)
            }
            (Symbol::EMPTY, ..) => (Symbol::EMPTY, Naming::Nameless, own),
            (tag, ..) => (tag, Naming::Tag, own),
        };
        views.push(View { id, name, naming, aliases: Vec::new(), layout });
        let numbers = |layout: Result<TypeLayout, Cause>| {
            layout.ok().map(|layout| (layout.size, self.target.align_of(layout)))
        };
        for &(name, ty) in &record.typedefs {
            let layout = layout_of(ty);
            match views.iter_mut().find(|view| numbers(view.layout) == numbers(layout)) {
                Some(view) => view.aliases.push(name),
                None => views.push(View { id, name, naming: Naming::Typedef, aliases: vec![name], layout }),
            }
        }
    }

    /// Equal for one definition with one layout in any two units.
    fn digest(&self, view: &View, layout: TypeLayout) -> u64 {
        let (header, offset) = self.source.sources.place(self.types[view.id].at);
        let mut hasher = foldhash::quality::FixedState::with_seed(0).build_hasher();
        (header.path.as_os_str(), offset, layout.size, layout.align).hash(&mut hasher);
        let hidden = self.is_cpp().then(|| self.cpp[view.id].class.as_ref()).flatten();
        hidden.iter().flat_map(|class| &class.pieces).for_each(|piece| piece.1.hash(&mut hasher));
        [view.name, self.types[view.id].full_name]
            .iter()
            .chain(&view.aliases)
            .for_each(|&name| self.source.symbols.bytes(name).hash(&mut hasher));
        let mut open = vec![view.id];
        while let Some(id) = open.pop() {
            for index in self.types[id].fields.clone() {
                let (field, bits) = (&self.types.fields[index], self.types.members[index].bit_size());
                (self.source.symbols.bytes(field.name), self.types.placements[index].bit_offset, bits)
                    .hash(&mut hasher);
                if let (Symbol::EMPTY, Shape::Record(inner)) = (field.name, field.ty.shape) {
                    open.push(inner);
                }
            }
        }
        hasher.finish()
    }

    /// The name under which the record is listed first.
    pub(super) fn own_name(&self, id: RecordId) -> Option<Text> {
        let mut views = Vec::new();
        self.views(id, &mut views);
        self.listed_name(views.first()?)
    }

    fn is_selected(&self, view: &View, selection: Selection) -> bool {
        let record = &self.types[view.id];
        let is_anonymous_member = matches!(record.first_use, Some(Use { name: Symbol::EMPTY, .. }));
        match selection {
            _ if is_anonymous_member => false,
            Selection::Own => self.source.sources.origin(record.at) < Origin::System,
            Selection::All => self.source.sources.origin(record.at) < Origin::StandIn,
            // Every name is offered, since the caller may be counting matches.
            Selection::Named(accepts) => {
                let plain = [&view.name]
                    .into_iter()
                    .chain(&view.aliases)
                    .filter(|&&name| self.is_named(name, accepts));
                let requested = self.is_cpp().then(|| {
                    self.listed_name(view).into_iter().chain(self.cpp[view.id].requested_as.clone())
                });
                plain.count()
                    + requested
                        .into_iter()
                        .flatten()
                        .filter(|name| accepts(name) | accepts(model::unqualified(name)))
                        .count()
                    > 0
            }
        }
    }

    pub(super) fn optional_text(&self, symbol: Symbol) -> Option<Text> {
        (symbol != Symbol::EMPTY).then(|| self.source.symbols.owned_text(symbol))
    }

    fn listed_name(&self, view: &View) -> Option<Text> {
        let is_scoped = self.is_cpp() && view.naming == Naming::Tag;
        is_scoped.then(|| self.qualified_name(view.id)).flatten().or_else(|| self.optional_text(view.name))
    }

    fn enclosing_records(&self, id: RecordId) -> impl Iterator<Item = RecordId> {
        std::iter::successors(Some(id), |&inner| self.types[inner].enclosing)
    }

    /// `Outer::Inner`; `None` if a record on the way has no name.
    fn qualified_name(&self, id: RecordId) -> Option<Text> {
        let name = |id: RecordId| {
            let (record, typedef) =
                (&self.types[id], || self.optional_text(self.types[id].typedefs.first()?.0));
            match record.enclosing {
                Some(_) => {
                    self.optional_text(record.tag).or_else(|| Some(model::unqualified(&typedef()?).into()))
                }
                None => self
                    .optional_text(record.full_name)
                    .or_else(|| self.optional_text(record.tag))
                    .or_else(typedef),
            }
        };
        let mut names = self.enclosing_records(id).map(name).collect::<Option<Vec<_>>>()?;
        names.reverse();
        Some(names.join("::").into())
    }

    fn is_within_nested_tag(&self, id: RecordId) -> bool {
        self.enclosing_records(id)
            .any(|id| self.types[id].tag != Symbol::EMPTY && self.types[id].enclosing.is_some())
    }

    /// `struct S`, or in C++ `struct Outer::S`.
    fn tag_spelling(&self, id: RecordId) -> Text {
        let qualified = self.is_cpp().then(|| self.qualified_name(id)).flatten();
        qualified.map_or_else(
            || self.spell(Shape::Record(id).into()),
            |name| format!("{} {name}", self.types[id].kind.keyword()).into(),
        )
    }

    fn aliases(&self, view: &View) -> Vec<Text> {
        view.aliases.iter().filter_map(|&alias| self.optional_text(alias)).collect()
    }

    fn unresolved(&mut self, view: &View, cause: Cause) -> Unresolved {
        self.source.problems.escalate(cause);
        const CURE: &str = "`--compiler CMD` has a real compiler settle it";
        if self.is_cpp()
            && self.source.problems.get(cause).help.as_ref().is_none_or(|help| !help.contains(CURE))
        {
            let earlier = self.source.problems.get(cause).help.iter().map(|help| format!("{help}; or "));
            self.source.problems.help(cause, earlier.collect::<String>() + CURE);
        }
        let problem = self.source.problems.get(cause);
        Unresolved {
            name: self.listed_name(view),
            kind: self.types[view.id].kind,
            aliases: self.aliases(view),
            reason: if self.is_cpp() {
                format!("{}; {CURE}", problem.message)
            } else {
                problem.message.clone()
            },
            location: Some(self.source.sources.location(problem.at)),
        }
    }

    fn add(&self, view: &View, layout: TypeLayout, export: &mut Export) -> model::RecordId {
        let record = &self.types[view.id];
        let (declares, spelling) = match view.naming {
            Naming::Tag => (None, Some(self.tag_spelling(view.id))),
            Naming::Typedef => (None, self.optional_text(view.name)),
            _ => self.path_to(view.id),
        };
        let spelling = spelling.filter(|_| record.function == Symbol::EMPTY && !record.is_private);
        let cpp_spelling = match (view.naming, record.enclosing) {
            _ if record.holds_empty_record && !self.is_cpp() => None,
            (Naming::Tag, Some(_)) => {
                self.qualified_name(view.id).map(|name| format!("{} {name}", record.kind.keyword()).into())
            }
            // Its path may start from a tag that C++ has only inside another record.
            (Naming::Nameless, Some(_)) if self.is_within_nested_tag(view.id) && !self.is_cpp() => None,
            _ => spelling.clone(),
        };
        export.sources.push((view.id, false));
        export.layouts.pool.push(model::Record {
            name: self.listed_name(view),
            naming: view.naming,
            kind: record.kind,
            aliases: self.aliases(view),
            declares: declares.filter(|_| view.naming == Naming::Nameless),
            spelling,
            cpp_spelling,
            function: self.optional_text(record.function),
            size: layout.size,
            align: Some(self.target.align_of(layout)),
            fields: Vec::new(),
            location: Some(self.source.sources.location(record.at)),
            unit: None,
            explanation: None,
            rules: None,
        });
        model::RecordId(export.sources.len() as u32 - 1)
    }

    /// For a record with neither tag nor typedef: `Outer.member`, and a `__typeof__` that names its type.
    fn path_to(&self, mut id: RecordId) -> (Option<Text>, Option<Text>) {
        let (mut path, mut access, mut nameable) = (String::new(), String::new(), true);
        let (root, object) = loop {
            let record = &self.types[id];
            if let Some(name) = Some(record.tag)
                .filter(|&tag| tag != Symbol::EMPTY)
                .or(record.typedefs.first().map(|typedef| typedef.0))
            {
                let spelled = if record.tag == name { self.tag_spelling(id) } else { self.text(name).into() };
                break (name, format!("(*({spelled} *)0)"));
            }
            let Some(Use { user, name, indirections }) =
                record.first_use.filter(|used| used.name != Symbol::EMPTY || !path.is_empty())
            else {
                return (None, None);
            };
            nameable &= indirections.is_some();
            access.insert_str(0, &"[0]".repeat(indirections.unwrap_or(0) as usize));
            match user {
                User::Variable => break (name, self.text(name).into_owned()),
                User::Typedef => break (name, format!("(*({} *)0)", self.text(name))),
                User::MemberOf(holder) => id = holder,
            }
            if name != Symbol::EMPTY {
                let member = format!(".{}", self.text(name));
                path.insert_str(0, &member);
                access.insert_str(0, &member);
            }
        };
        (
            Some(format!("{}{path}", self.text(root)).into()),
            nameable.then(|| format!("__typeof__({object}{access})").into()),
        )
    }

    /// A field with no name, at offset zero, of a type of `size` bytes.
    fn field_of_type(&self, ty: Type, size: u64, export: &mut Export) -> model::Field {
        let element = self.types.innermost_element(ty);
        let (encoding, detail) = self.describe(element, &mut export.enumerations);
        model::Field {
            type_name: self.spell(ty),
            bit_size: size * 8,
            encoding,
            detail,
            element_size: match ty.shape {
                Shape::Array(_) => self.types.element_layout(element, self.target).map_or(0, |it| it.size),
                _ => size,
            },
            is_reference: matches!(element.shape, Shape::Reference { .. }),
            is_atomic: element.qualifiers.has(Qualifiers::ATOMIC),
            dimensions: self.types.dimensions(ty).collect(),
            record: if let Shape::Record(held) = element.shape { self.place_of(held, export) } else { None },
            is_multibyte: match self.types.underlying(element) {
                Shape::Scalar(part) | Shape::Complex(part) | Shape::Vector { element: part, .. } => {
                    self.target.scalar_size(part) > 1
                }
                Shape::BitInt { bits, .. } => bits > 8,
                shape => !matches!(shape, Shape::Record(_)),
            },
            ..Default::default()
        }
    }

    fn exported_fields(&self, id: RecordId, export: &mut Export) -> Vec<model::Field> {
        let is_reversed = self.meanings.reversed.contains(&id);
        let exported = |index: usize| {
            let (field, member) = (self.types.fields[index], self.types.members[index]);
            if self.source.is_object_macro(field.name) {
                export.layouts.shadowed.extend(self.optional_text(field.name));
            }
            let mut typed = self.field_of_type(field.ty, member.layout.size, export);
            typed.name = self.optional_text(field.name);
            (typed.bit_offset, typed.bit_size) = (self.types.placements[index].bit_offset, member.bit_size());
            typed.is_private = field.is_private;
            (typed.align, typed.is_realigned) = (Some(member.wanted_align().0), member.wanted_align().1);
            // GCC leaves pointers and vectors in the target's own order.
            typed.is_reversed = is_reversed
                && !matches!(typed.encoding, None | Some(Encoding::Pointer))
                && !matches!(typed.detail, model::Detail::Vector(..));
            if member.width.is_some() {
                (typed.bitfield, typed.unit_size) = (true, member.layout.size as u8);
                typed.is_multibyte = typed.bit_offset % 8 + typed.bit_size > 8;
            }
            typed
        };
        self.types[id].fields.clone().map(exported).collect()
    }

    /// A class's bases and hidden pointers, among its `members`.
    fn with_hidden_fields(
        &self,
        id: RecordId,
        members: Vec<model::Field>,
        is_base: bool,
        export: &mut Export,
    ) -> Vec<model::Field> {
        let Some(class) = &self.cpp[id].class else { return members };
        let mut members = members.into_iter();
        let field = |&(piece, bit_offset, bit_size): &(Piece, u64, u64)| {
            let (role, name, type_name, encoding) = match piece {
                // G++ may leave out the tail padding of one that overlaps.
                Piece::Member(_) => {
                    return members.next().map(|field| model::Field {
                        bit_size: bit_size.min((class.layout.size * 8).saturating_sub(bit_offset)),
                        ..field
                    });
                }
                Piece::VirtualBase(_) | Piece::Vtordisp if is_base => return None,
                Piece::Base(base) | Piece::VirtualBase(base) => {
                    let record = self.place_as_base(RecordId(base), export);
                    let name = record
                        .and_then(|place| export.layouts[place].name.clone())
                        .unwrap_or("(unnamed)".into());
                    let role = Some(if piece == Piece::Base(base) { Role::Base } else { Role::VirtualBase });
                    return Some(model::Field {
                        name: Some(name.clone()),
                        type_name: name,
                        bit_offset,
                        bit_size,
                        role,
                        record,
                        element_size: bit_size / 8,
                        ..Default::default()
                    });
                }
                Piece::Vptr => (Role::Vptr, "(vptr)", "void *", Encoding::Pointer),
                Piece::Vbptr => (Role::Vbptr, "(vbptr)", "void *", Encoding::Pointer),
                Piece::Vtordisp => (Role::Vtordisp, "(vtordisp)", "int", Encoding::Signed),
            };
            let (name, type_name, role, encoding) =
                (Some(name.into()), type_name.into(), Some(role), Some(encoding));
            Some(model::Field {
                name,
                type_name,
                bit_offset,
                bit_size,
                role,
                encoding,
                element_size: bit_size / 8,
                is_multibyte: true,
                ..Default::default()
            })
        };
        class.pieces.iter().filter_map(field).collect()
    }

    fn place_as_base(&self, id: RecordId, export: &mut Export) -> Option<model::RecordId> {
        let whole = self.place_of(id, export)?;
        if self.cpp[id].class.as_ref().is_none_or(|class| class.virtual_bases.is_empty()) {
            return Some(whole);
        }
        Some(*export.as_bases.entry(id).or_insert_with(|| {
            export.sources.push((id, true));
            export.layouts.pool.push(model::Record { fields: Vec::new(), ..export.layouts[whole].clone() });
            model::RecordId(export.sources.len() as u32 - 1)
        }))
    }

    fn place_of(&self, id: RecordId, export: &mut Export) -> Option<model::RecordId> {
        if export.places[id.0 as usize].is_none() {
            let mut views = Vec::new();
            self.views(id, &mut views);
            let view = views.first()?;
            let layout = view.layout.or(self.types[id].layout?).ok()?;
            export.places[id.0 as usize] = Some(self.add(view, layout, export));
        }
        export.places[id.0 as usize]
    }
}
