//! Links the gathered records to one another, and chooses those to list.

use std::sync::PoisonError;

use foldhash::{HashMap, HashSet};
use padmap_abi::Compiler;
use padmap_model::{Diagnostic, Field, Known, Layouts, Naming, Record, RecordId, Role, Text, Unresolved};

use super::{Alias, Catalog, Draft, Entry, Link, Variable, Wish, extent};

pub struct Finished {
    /// With no target yet.
    pub layouts: Layouts,
    /// Each with its member of the archive, in order.
    pub variables: Vec<(u32, Variable)>,
    pub functions: Vec<crate::Function>,
    pub producer: Text,
    pub problems: Vec<Diagnostic>,
    /// The one that wrote most of the debug info.
    pub compiler: Option<Compiler>,
    /// Whether a typedef that was wished for names a record that was not gathered.
    pub lacks_wished: bool,
}

enum State {
    Waiting(Box<Draft>),
    Linking,
    Done(RecordId),
}

/// What is known of a record in the pool, besides the record.
struct Notes {
    /// Its first draft.
    turn: usize,
    is_listed: bool,
    ignores_case: bool,
    fault: Option<&'static str>,
    nesting: extent::Nesting,
}

#[derive(Default)]
struct Linker {
    states: Vec<State>,
    by_digest: HashMap<u64, usize>,
    by_tag: HashMap<u64, Vec<usize>>,
    /// A record that one unit defines and another only declares makes two drafts of whatever holds it.
    distinct: HashMap<(u64, Vec<Option<RecordId>>), Vec<RecordId>>,
    pool: Vec<Record>,
    notes: Vec<Notes>,
}

impl Catalog<'_> {
    /// `listing` chooses among the records that were gathered.
    pub fn finish(self, listing: Wish) -> Finished {
        let mut contents = self.contents.into_inner().unwrap_or_else(PoisonError::into_inner);
        contents.entries.retain(|(digest, position, _)| contents.claims[digest] == *position);
        contents.entries.sort_unstable_by_key(|&(_, position, _)| position);
        contents.variables.sort_unstable_by_key(|&(position, _)| position);
        contents.problems.sort_by_key(|&(position, _)| position);

        let (mut linker, mut aliases) = (Linker::default(), Vec::new());
        for (digest, _, entry) in contents.entries {
            match entry {
                Entry::Record(draft) => linker.add(digest, draft),
                Entry::Alias(alias) => aliases.push(alias),
            }
        }
        for index in 0..linker.states.len() {
            linker.link(index);
        }
        let mut variables: Vec<_> =
            contents.variables.into_iter().map(|(position, variable)| (position.0[0], variable)).collect();
        for (_, variable) in &mut variables {
            variable.global.value.iter_mut().for_each(|value| linker.fill(value, variable.link));
        }
        contents.functions.sort_unstable_by_key(|&(position, _)| position);
        for (_, (function, links)) in &mut contents.functions {
            let values = function.parameters.iter_mut().chain(&mut function.result);
            values.zip(links).for_each(|(value, link)| linker.fill(value, *link));
        }
        let lacks_wished = matches!(self.wish, Wish::Named(_))
            && aliases.iter().any(|alias| {
                linker.candidates(alias.record).is_empty() && self.wish.names(&alias.name, false)
            });
        linker.name_by_aliases(aliases);
        linker.name_by_members();
        let by_bytes = |&(compiler, bytes): &(Option<Compiler>, usize)| (bytes, compiler.map(Compiler::name));
        Finished {
            layouts: linker.list(listing),
            variables,
            functions: contents.functions.into_iter().map(|(_, (function, _))| function).collect(),
            producer: contents.producer.map(|(_, producer)| producer).unwrap_or_default(),
            problems: contents.problems.into_iter().map(|(_, problem)| problem).collect(),
            compiler: contents.producers.into_iter().max_by_key(by_bytes).and_then(|(compiler, _)| compiler),
            lacks_wished,
        }
    }
}

impl Linker {
    fn add(&mut self, digest: u64, draft: Box<Draft>) {
        self.by_digest.insert(digest, self.states.len());
        if let Some(tag) = draft.tag_digest {
            self.by_tag.entry(tag).or_default().push(self.states.len());
        }
        self.states.push(State::Waiting(draft));
    }

    /// The distinct records that `link` may mean.
    fn candidates(&mut self, link: Link) -> Vec<RecordId> {
        let drafts = match link {
            Link::None => None,
            Link::Record(digest) => self.by_digest.get(&digest).map(|&index| vec![index]),
            Link::Named(tag) => self.by_tag.get(&tag).cloned(),
        };
        let linked: Option<Vec<_>> = drafts.into_iter().flatten().map(|index| self.link(index)).collect();
        let mut ids = linked.unwrap_or_default();
        ids.sort_unstable_by_key(|id| id.0);
        ids.dedup();
        ids
    }

    /// Gives `field` its record, and its size if it waited for that.
    fn fill(&mut self, field: &mut Field, link: Link) {
        let mut ids = self.candidates(link);
        if ids.iter().any(|id| self.notes[id.0 as usize].fault.is_some()) {
            ids.clear();
        }
        field.record = if let [only] = ids[..] { Some(only) } else { None };
        let mut sizes = ids.iter().map(|id| self.pool[id.0 as usize].size);
        if field.known == Known::Offset
            && let (Link::Named(_), Some(size)) = (link, sizes.next())
            && sizes.all(|other| other == size)
            && let Some(bits) =
                field.dimensions.iter().chain(&[8]).try_fold(size, |all, &by| all.checked_mul(by))
        {
            (field.known, field.bit_size) = (Known::All, bits);
            field.element_size = size;
        }
    }

    /// `None` for a draft that is being linked: it is reached through its own name.
    fn link(&mut self, index: usize) -> Option<RecordId> {
        let mut draft = match std::mem::replace(&mut self.states[index], State::Linking) {
            State::Waiting(draft) => draft,
            State::Linking => return None,
            State::Done(id) => {
                self.states[index] = State::Done(id);
                return Some(id);
            }
        };
        stacker::maybe_grow(64 << 10, 1 << 20, || {
            let fields = draft.record.fields.iter_mut().zip(&draft.links);
            fields.filter(|(_, link)| **link != Link::None).for_each(|(field, &link)| self.fill(field, link));
        });
        let held = draft.record.fields.iter().map(|field| field.record).collect();
        let new = RecordId(self.pool.len() as u32);
        let alike = self.distinct.entry((draft.own_digest, held)).or_default();
        // One compiler may record an alignment where another, given the same line, does not.
        let line = |record: &Record| record.location.as_ref().map(|location| location.line);
        let is_same = |other: &Record| {
            other.align == draft.record.align
                || other.align.and(draft.record.align).is_none() && line(other) == line(&draft.record)
        };
        let id = alike.iter().copied().find(|id| is_same(&self.pool[id.0 as usize])).unwrap_or(new);
        if let Some(same) = self.pool.get_mut(id.0 as usize) {
            same.align = same.align.or(draft.record.align);
        } else {
            alike.push(new);
            let nesting = extent::Nesting::of(&draft.record, |id| self.notes[id.0 as usize].nesting);
            let fault = match draft.has_size {
                true => nesting.fault().or_else(|| extent::settle(&mut draft.record, &self.pool).err()),
                false => Some("its size is found at run time"),
            };
            if fault.is_some() {
                (draft.record.size, draft.record.fields) = (0, Vec::new());
            }
            self.notes.push(Notes {
                turn: index,
                is_listed: false,
                ignores_case: draft.ignores_case,
                fault,
                nesting,
            });
            self.pool.push(draft.record);
        }
        let notes = &mut self.notes[id.0 as usize];
        (notes.turn, notes.is_listed) = (notes.turn.min(index), notes.is_listed || draft.is_own);
        self.states[index] = State::Done(id);
        Some(id)
    }

    /// A typedef that changes a record's alignment is listed as a record of its own.
    fn name_by_aliases(&mut self, aliases: Vec<Alias>) {
        let mut given = HashSet::default();
        for Alias { name, record: link, align } in aliases {
            let [id] = self.candidates(link)[..] else { continue };
            let (record, notes) = (&mut self.pool[id.0 as usize], &self.notes[id.0 as usize]);
            // Go and Pascal give every record a typedef of its own name, which in Pascal has the case that was written.
            let repeats_tag = |tag: &Text| {
                notes.ignores_case && tag.eq_ignore_ascii_case(&name) || *tag == name && name.contains('.')
            };
            if record.name.as_ref().is_some_and(repeats_tag) {
                record.name = Some(name);
                continue;
            }
            if !given.insert((id, name.clone())) {
                continue;
            }
            // An alignment that another typedef gave the record is not this one's.
            let is_anothers = record.naming == Naming::Typedef && record.name.as_ref() != Some(&name);
            if align == record.align || align.is_none() && !is_anothers {
                record.aliases.push(name);
                continue;
            }
            let view = Record {
                name: Some(name.clone()),
                naming: Naming::Typedef,
                spelling: Some(name.clone()),
                cpp_spelling: Some(name.clone()),
                aliases: vec![name],
                align,
                ..record.clone()
            };
            self.notes.push(Notes { ..*notes });
            self.pool.push(view);
        }
    }

    /// Says of each nameless record which member has it. One that is only ever part of another is not listed.
    fn name_by_members(&mut self) {
        let mut is_part = vec![false; self.pool.len()];
        // Whatever holds a record stands after it.
        let mut paths: Vec<Option<Text>> = vec![None; self.pool.len()];
        let mut declares = paths.clone();
        for (index, record) in self.pool.iter().enumerate().rev() {
            let path = record.name.clone().or(paths[index].take());
            for (field, held) in
                record.fields.iter().filter_map(|field| Some((field, field.record?.0 as usize)))
            {
                let is_nameless = self.pool[held].name.is_none();
                is_part[held] |= field.role == Some(Role::Variant) || is_nameless && field.name.is_none();
                match (&field.name, &path) {
                    (Some(name), Some(path)) if is_nameless => {
                        declares[held] = Some([path, ".", name].into_iter().collect());
                        paths[held].clone_from(&declares[held]);
                    }
                    (None, Some(_)) if is_nameless && declares[held].is_none() => {
                        paths[held].clone_from(&path)
                    }
                    _ => {}
                }
            }
        }
        for (index, declares) in declares.into_iter().enumerate() {
            self.notes[index].is_listed &= !is_part[index] || declares.is_some();
            self.pool[index].declares = declares;
        }
    }

    fn list(mut self, wish: Wish) -> Layouts {
        let is_wished = |index: &usize| {
            let (record, notes) = (&self.pool[*index], &self.notes[*index]);
            // Every name is offered, since the caller may be counting matches.
            let matches = || record.names().filter(|name| wish.names(name, notes.ignores_case)).count();
            notes.is_listed && (matches!(wish, Wish::All) || matches() > 0)
        };
        let mut chosen: Vec<_> = (0..self.pool.len()).filter(is_wished).collect();
        chosen.sort_by_key(|&index| self.notes[index].turn);

        let mut namesakes: HashMap<&str, u32> = HashMap::default();
        chosen
            .iter()
            .filter_map(|&index| self.pool[index].name.as_deref())
            .for_each(|name| *namesakes.entry(name).or_default() += 1);
        let shares_name =
            |record: &Record| record.name.as_deref().is_some_and(|name| namesakes.get(name) > Some(&1));
        let shared: Vec<_> = self.pool.iter().map(shares_name).collect();
        self.pool
            .iter_mut()
            .zip(shared)
            .filter(|(_, shared)| !shared)
            .for_each(|(record, _)| record.unit = None);

        let mut layouts = Layouts::default();
        for index in chosen {
            let record = &self.pool[index];
            match self.notes[index].fault {
                None => layouts.listed.push(RecordId(index as u32)),
                Some(fault) => layouts.unresolved.push(Unresolved {
                    name: record.name.clone(),
                    kind: record.kind,
                    aliases: record.aliases.clone(),
                    reason: fault.to_owned(),
                    location: record.location.clone(),
                }),
            }
        }
        Layouts { pool: self.pool, ..layouts }
    }
}
