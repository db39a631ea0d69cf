//! What the listed records need for their JSON to stand alone: the other records that they hold, and their enums.

use std::collections::HashMap;
use std::sync::Arc;

use padmap_model::{Detail, Enumeration, Field, Layouts, Record, RecordId, Text};
use serde::Serialize;

#[derive(Serialize)]
pub struct EnumJson<'a> {
    /// Its name, or else its first enumerator's, with a number if another has that.
    id: Text,
    name: &'a Option<Text>,
    signed: bool,
    enumerators: &'a [(Text, i128)],
}

#[derive(Default)]
pub struct Tables<'a> {
    pub held: Vec<&'a Record>,
    pub enums: Vec<EnumJson<'a>>,
    /// Places in `enums`. Each unit has its own copy of an enum, which is compared only once.
    by_address: HashMap<*const Enumeration, usize>,
    by_contents: HashMap<&'a Enumeration, usize>,
    namesakes: HashMap<&'a str, u32>,
}

impl<'a> Tables<'a> {
    pub fn of(layouts: &'a Layouts) -> Self {
        let (mut tables, mut is_seen) = (Self::default(), vec![false; layouts.pool.len()]);
        layouts.listed.iter().for_each(|id| is_seen[id.0 as usize] = true);
        // An anonymous member's record is written in its place, but may be a named member's too.
        let mut is_written = is_seen.clone();
        let is_first = |done: &mut [bool], id: &RecordId| !std::mem::replace(&mut done[id.0 as usize], true);
        let (mut reached, mut next): (Vec<_>, _) = (layouts.records().collect(), 0);
        while let Some(&record) = reached.get(next) {
            for field in &record.fields {
                if let Detail::Enum(enumeration) = &field.detail {
                    tables.add(enumeration);
                }
                reached.extend(field.record.filter(|id| is_first(&mut is_seen, id)).map(|id| &layouts[id]));
                let named =
                    field.record.filter(|id| !field.is_transparent() && is_first(&mut is_written, id));
                tables.held.extend(named.map(|id| &layouts[id]));
            }
            next += 1;
        }
        if layouts.pool.iter().flat_map(|record| &record.fields).any(Field::is_base) {
            tables.drop_partial_copies(&reached);
        }
        tables
    }

    /// A class with virtual bases is there again without them, as the base of another.
    fn drop_partial_copies(&mut self, reached: &[&'a Record]) {
        let mut most_fields = HashMap::new();
        let key = |record: &'a Record| (&record.name, &record.location, &record.unit, record.size);
        for record in reached {
            let most = most_fields.entry(key(record)).or_insert(0);
            *most = record.fields.len().max(*most);
        }
        self.held.retain(|record| record.name.is_none() || record.fields.len() == most_fields[&key(record)]);
    }

    fn add(&mut self, enumeration: &'a Arc<Enumeration>) {
        self.by_address.entry(Arc::as_ptr(enumeration)).or_insert_with(|| {
            *self.by_contents.entry(enumeration).or_insert_with(|| {
                let Enumeration { name, is_signed, enumerators } = &**enumeration;
                let label =
                    name.as_ref().or(enumerators.first().map(|first| &first.0)).map_or("enum", |it| it);
                let id = match *self.namesakes.entry(label).and_modify(|count| *count += 1).or_insert(1) {
                    1 => label.into(),
                    number => format!("{label}#{number}").into(),
                };
                self.enums.push(EnumJson { id, name, signed: *is_signed, enumerators });
                self.enums.len() - 1
            })
        });
    }

    pub fn id_of(&self, enumeration: &Arc<Enumeration>) -> &Text {
        &self.enums[self.by_address[&Arc::as_ptr(enumeration)]].id
    }
}
