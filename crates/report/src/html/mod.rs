//! One page that loads nothing. The records go in as JSON, and `page.js` draws only those on screen.
//!
//! `page.js` declares the shape of the data. Texts repeat a great deal, so each is stored once.

use std::collections::HashMap;
use std::io::{self, Write};

use askama::Template;
use padmap_analysis::compare::{Comparison, RecordComparison};
use padmap_model::{Layouts, Record};
use serde::Serialize;

use crate::View;
use crate::compare::byte_order_note;
use crate::explain::{self, Section};
use crate::picture::{Picture, Segment};
use crate::words::{Lang, say};

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    title: &'a str,
    lang: Lang,
    /// JSON in which `<` is escaped, so that no text can end its element.
    data: String,
    style: &'a str,
    script: &'a str,
}

#[derive(Serialize)]
struct Data<'a> {
    texts: Vec<String>,
    targets: Vec<TargetData<'a>>,
    entries: Vec<Entry>,
    unresolved: Vec<[String; 3]>,
    note: Option<String>,
    grouped: bool,
}

#[derive(Serialize)]
struct TargetData<'a> {
    name: &'a str,
    word: u32,
    line: u32,
    records: Vec<RecordData>,
}

/// A record in the list.
#[derive(Serialize)]
struct Entry {
    search: String,
    /// For each column: its targets, and the record's place among the first one's.
    columns: Vec<(Vec<usize>, String, Option<usize>)>,
    /// For each: the member or nothing, what differs, and why.
    differences: Vec<[usize; 3]>,
}

#[derive(Serialize)]
struct RecordData {
    title: String,
    place: usize,
    size: u64,
    align: Option<u32>,
    padding: u64,
    bits: bool,
    /// Label, type, summary, first bit, bits, the held record or -1, and then the sentences.
    segments: Vec<Vec<i64>>,
    /// Offset, folded bytes, lanes, and then four numbers a piece: segment, first column, columns, lane.
    rows: Vec<Vec<u64>>,
    /// The sentences about the whole.
    whole: Vec<i64>,
}

#[derive(Default)]
struct Texts(HashMap<String, usize>);

impl Texts {
    fn number(&mut self, text: &str) -> usize {
        let next = self.0.len();
        self.0.get(text).copied().unwrap_or_else(|| *self.0.entry(text.to_owned()).or_insert(next))
    }

    fn into_list(self) -> Vec<String> {
        let mut list = vec![String::new(); self.0.len()];
        self.0.into_iter().for_each(|(text, number)| list[number] = text);
        list
    }
}

/// With one target, `comparison` is of that target alone. The records need their explanations.
pub fn write_html(comparison: &Comparison, title: &str, view: View, out: &mut dyn Write) -> io::Result<()> {
    let mut texts = Texts::default();
    let entries: Vec<_> = comparison.records.iter().map(|compared| entry(compared, &mut texts)).collect();
    // With `-t all` most targets only lend their name to another's column.
    let drawn: std::collections::HashSet<_> =
        entries.iter().flat_map(|entry| &entry.columns).map(|column| column.0[0]).collect();
    let target = |(index, layouts): (usize, &'_ Layouts)| {
        let pool = layouts.pool.iter().filter(|_| drawn.contains(&index));
        pool.map(|record| record_data(layouts, record, view.lang, &mut texts)).collect()
    };
    let records: Vec<Vec<RecordData>> = comparison.layouts.iter().enumerate().map(target).collect();
    let targets = comparison.layouts.iter().zip(records);
    let targets = targets.map(|(layouts, records)| TargetData {
        name: &layouts.target,
        word: layouts.word_size,
        line: layouts.cache_line,
        records,
    });
    let unresolved = comparison.layouts.iter().flat_map(|layouts| {
        layouts.unresolved.iter().map(|record| {
            [
                record.title(),
                layouts.target.clone(),
                record
                    .location
                    .as_ref()
                    .map_or(record.reason.clone(), |at| format!("{} ({at})", record.reason)),
            ]
        })
    });
    let data = Data {
        texts: texts.into_list(),
        targets: targets.collect(),
        entries,
        unresolved: unresolved.collect(),
        note: byte_order_note(comparison),
        grouped: comparison.options.grouped,
    };

    let data = serde_json::to_string(&data)?.replace('<', "\\u003c");
    let page = Page {
        title,
        lang: view.lang,
        data,
        style: include_str!("page.css"),
        script: include_str!("page.js"),
    };
    page.write_into(out)
}

fn entry(compared: &RecordComparison, texts: &mut Texts) -> Entry {
    let record = compared.record;
    let file = record.location.as_ref().map(|location| &*location.file);
    let search = record
        .names()
        .chain(record.declares.as_deref())
        .chain(file)
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase();
    let columns = compared.columns.iter().map(|column| {
        let place = column.id.map(|id| id.0 as usize);
        (column.targets.clone(), column.label.clone(), place)
    });
    let of_members = compared
        .members
        .iter()
        .flat_map(|member| member.differences.iter().map(|difference| (&*member.name, difference)));
    let differences = compared.differences.iter().map(|difference| ("", difference)).chain(of_members);
    let differences = differences.map(|(name, difference)| {
        [name, difference.aspect.name(), &difference.cause].map(|text| texts.number(text))
    });
    Entry { search, differences: differences.collect(), columns: columns.collect() }
}

fn record_data(layouts: &Layouts, record: &Record, lang: Lang, texts: &mut Texts) -> RecordData {
    let picture = Picture::new(layouts, record, 0);
    let told = Told::new(layouts, record, lang);
    let place = texts.number(&record.location.as_ref().map(ToString::to_string).unwrap_or_default());
    let mut number = |text: &str| texts.number(text) as i64;
    let whole = told.whole.iter().map(|sentence| number(sentence)).collect();
    let segment = |segment: &Segment| {
        let field = segment.field();
        let texts = [&*segment.label, field.map_or("", |field| &field.type_name), &segment.summary(lang)]
            .map(&mut number);
        let held = field.and_then(|field| field.record).map_or(-1, |id| id.0.into());
        let numbers = [segment.bits.start as i64, (segment.bits.end - segment.bits.start) as i64, held];
        texts
            .into_iter()
            .chain(numbers)
            .chain(told.of(segment).iter().map(|sentence| number(sentence)))
            .collect()
    };
    let segments = picture.segments.iter().map(segment).collect();
    let rows = picture.rows.iter().map(|row| {
        let pieces = row.pieces.iter().flat_map(|piece| {
            [
                piece.segment as u64,
                piece.columns.start,
                piece.columns.end - piece.columns.start,
                piece.lane as u64,
            ]
        });
        [row.offset, row.folded.unwrap_or(0), row.lanes as u64].into_iter().chain(pieces).collect()
    });
    let (padding, bits) = (layouts.padding_bits(record), picture.has_bit_fields());
    RecordData {
        title: record.title(),
        place,
        size: record.size,
        align: record.align,
        padding,
        bits,
        segments,
        rows: rows.collect(),
        whole,
    }
}

/// A record's sentences, those of its anonymous members included, by what they are about.
struct Told {
    by_field: HashMap<*const padmap_model::Field, Vec<String>>,
    /// Each member's first bit, in order, with its sentences: they say why there is a hole before it.
    by_start: Vec<(u64, Vec<String>)>,
    whole: Vec<String>,
}

impl Told {
    fn new(layouts: &Layouts, record: &Record, lang: Lang) -> Self {
        let mut told = Self { by_field: HashMap::new(), by_start: Vec::new(), whole: Vec::new() };
        let anonymous = layouts
            .flattened(record)
            .filter_map(|member| Some((member.bit_offset, layouts.opened(member.field, 0)?.0)));
        for (base, holder) in [(0, record)].into_iter().chain(anonymous) {
            for Section { field, heading, sentences } in explain::sections(layouts, holder, lang) {
                let end = field.map_or(holder.size * 8, |field| {
                    field.bit_offset + if field.is_unnamed_bit_field() { field.bit_size } else { 0 }
                });
                let cause =
                    say!(lang, "It comes of placing {heading}.", "它来自对以下内容的安排：{heading}。");
                told.by_start
                    .push((base + end, [cause].into_iter().chain(sentences.iter().cloned()).collect()));
                match field {
                    Some(field) => drop(told.by_field.insert(field, sentences)),
                    None if std::ptr::eq(holder, record) => told.whole = sentences,
                    None => {}
                }
            }
        }
        told.by_start.sort_by_key(|(start, _)| *start);
        told
    }

    fn of(&self, segment: &Segment) -> Vec<String> {
        if let Some(field) = segment.field() {
            return self.by_field.get(&std::ptr::from_ref(field)).cloned().unwrap_or_default();
        }
        // Padding is explained by whatever was placed in it or just after it.
        let first = self.by_start.partition_point(|(start, _)| *start <= segment.bits.start);
        let causes = self.by_start[first..].iter().take_while(|(start, _)| *start <= segment.bits.end);
        causes.take(3).flat_map(|(_, sentences)| sentences.iter().cloned()).collect()
    }
}
