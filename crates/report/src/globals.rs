//! `globals`: a binary's variables, the gaps between them, and the cache lines that they share.

use std::io::{self, Write};
use std::ops::Range;

use padmap_model::{Global, Location, SectionGlobals, Text};
use serde::Serialize;

use crate::address::hex;
use crate::json::{SCHEMA, write_value};
use crate::paint::{Canvas, FAINT, TITLE, TYPE, WASTE, width};

/// A longer type pushes its own name along and no other.
const WIDEST_TYPE_COLUMN: usize = 32;
/// A line has no more bytes than this, so only aliases could make a longer list.
const MOST_SHARERS: usize = 256;

#[derive(Serialize)]
struct Row<'a> {
    name: &'a Text,
    address: u64,
    size: u64,
    section: &'a Text,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    size_is_upper_bound: bool,
    #[serde(rename = "type")]
    type_name: Option<&'a Text>,
    align: Option<u32>,
    /// The greatest power of two that its address is sure to be a multiple of.
    aligned_to: u64,
    /// The bytes before it that no variable has.
    gap_before: u64,
    /// `None` where the lines are not known.
    shares_cache_line_with: Option<Vec<&'a Text>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    symbol: &'a Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    function: &'a Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    object: &'a Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: &'a Option<Location>,
}

/// Lines do not end where sections do, so these are of all the sections of one file.
struct Lines<'a> {
    /// Each line in which a variable starts or ends, with that variable; by line.
    edges: Vec<(u64, &'a Global)>,
}

fn first_and_last_line(global: &Global, line: u64) -> Option<Range<u64>> {
    Some(global.address.checked_div(line)?..global.end().checked_sub(1).filter(|_| global.size > 0)? / line)
}

impl<'a> Lines<'a> {
    fn of(sections: &'a [SectionGlobals]) -> Self {
        let mut edges = Vec::new();
        for (section, global) in
            sections.iter().flat_map(|section| section.globals.iter().map(move |global| (section, global)))
        {
            let Some(lines) = first_and_last_line(global, section.cache_line) else { continue };
            edges.push((lines.start, global));
            // Where a size is only a bound, the last line is a guess.
            edges.extend((lines.end > lines.start && !global.size_is_bound).then_some((lines.end, global)));
        }
        edges.sort_by_key(|&(line, global)| (line, global.address));
        Self { edges }
    }

    fn sharers(&self, global: &Global, line_size: u64) -> Vec<&'a Text> {
        let Some(lines) = first_and_last_line(global, line_size) else { return Vec::new() };
        let last = (lines.end > lines.start && !global.size_is_bound).then_some(lines.end);
        let on = |line| {
            self.edges[self.edges.partition_point(|edge| edge.0 < line)..]
                .iter()
                .take_while(move |edge| edge.0 == line)
        };
        let all = [lines.start].into_iter().chain(last).flat_map(on).take(MOST_SHARERS);
        // Two names for one variable share nothing.
        all.filter(|(_, other)| other.address != global.address).map(|(_, other)| &other.name).collect()
    }
}

/// The rows of each section.
fn rows(sections: &[SectionGlobals]) -> impl Iterator<Item = (&SectionGlobals, Vec<Row<'_>>)> {
    sections.chunk_by(|a, b| a.has_final_address && b.has_final_address).flat_map(|together| {
        let lines = Lines::of(together);
        together.iter().map(move |listing| (listing, rows_of(listing, &lines)))
    })
}

fn rows_of<'a>(listing: &'a SectionGlobals, lines: &Lines<'a>) -> Vec<Row<'a>> {
    let mut reached = listing.section.address;
    let row = |global: &'a Global| {
        let gap_before = global.address.saturating_sub(reached);
        reached = reached.max(global.end());
        Row {
            name: &global.name,
            address: global.address,
            size: global.size,
            section: &listing.section.name,
            size_is_upper_bound: global.size_is_bound,
            type_name: global.value.as_ref().map(|value| &value.type_name),
            align: global.align,
            aligned_to: 1 << (global.address | listing.section.align.max(1)).trailing_zeros(),
            gap_before,
            shares_cache_line_with: (listing.cache_line != 0)
                .then(|| lines.sharers(global, listing.cache_line)),
            symbol: &global.symbol,
            function: &global.function,
            object: &listing.object,
            location: &global.location,
        }
    };
    listing.globals.iter().map(row).collect()
}

pub fn write_globals_json(target: &str, sections: &[SectionGlobals], out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Document<'a> {
        schema: u32,
        target: &'a str,
        globals: Vec<Row<'a>>,
    }
    write_value(
        &Document { schema: SCHEMA, target, globals: rows(sections).flat_map(|(_, rows)| rows).collect() },
        out,
    )
}

pub fn write_globals_csv(sections: &[SectionGlobals], out: &mut dyn Write) -> io::Result<()> {
    let heading = [
        "object",
        "section",
        "name",
        "address",
        "size",
        "size_is_upper_bound",
        "type",
        "aligned_to",
        "gap_before",
    ];
    let cells = |row: Row| {
        let text = |text: Option<&Text>| text.map(ToString::to_string).unwrap_or_default();
        let names = [row.object.as_ref(), Some(row.section), Some(row.name)].map(text);
        let [size, aligned_to, gap] =
            [row.size, row.aligned_to, row.gap_before].map(|number| number.to_string());
        let rest = [
            hex(row.address),
            size,
            row.size_is_upper_bound.to_string(),
            text(row.type_name),
            aligned_to,
            gap,
        ];
        names.into_iter().chain(rest).collect()
    };
    crate::csv::write_rows(&heading, rows(sections).flat_map(|(_, rows)| rows).map(cells), out)
}

pub fn write_globals_text(
    target: &str,
    sections: &[SectionGlobals],
    color: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut canvas = Canvas::new(color);
    for (listing, rows) in rows(sections) {
        section(&mut canvas, listing, &rows);
        canvas.flush_if_large(out)?;
    }
    let all = || sections.iter().flat_map(|section| &section.globals);
    canvas.count(all().count() as u64, "variable").put(" on ").put(target).put("\n");
    if all().any(|global| global.size_is_bound) {
        canvas.put("A size after <= is only an upper bound, the distance to the next symbol: this file's symbols have no sizes.\n");
    }
    out.write_all(canvas.text.as_bytes())
}

fn section(canvas: &mut Canvas, listing: &SectionGlobals, rows: &[Row]) {
    let section = &listing.section;
    let size = |row: &Row| format!("{}{}", if row.size_is_upper_bound { "<=" } else { "" }, row.size);
    let type_name = |row: &Row| row.type_name.map_or(1, |name| width(name));
    let addresses = hex(section.address.saturating_add(section.size)).len().max("address".len()) + 2;
    let sizes = section.size.to_string().len().max(2) + 4;
    let types = rows
        .iter()
        .map(type_name)
        .filter(|&width| width <= WIDEST_TYPE_COLUMN)
        .fold("type".len(), usize::max);

    let object = listing.object.iter().map(|object| format!(" of {object}")).collect::<String>();
    canvas.styled(TITLE, |canvas| canvas.put(&section.name).put(&object));
    canvas.put(&format!("  size {}, align {}\n", section.size, section.align));
    canvas.styled(FAINT, |canvas| {
        canvas
            .right("address", addresses)
            .right("size", sizes)
            .right("aligned", 9)
            .put("  ")
            .left("type", types + 2)
            .put("name")
    });
    canvas.put("\n");
    let mut line = None;
    for row in rows {
        if row.gap_before > 0 {
            canvas.styled(WASTE, |canvas| {
                canvas
                    .right(&hex(row.address - row.gap_before), addresses)
                    .right(&row.gap_before.to_string(), sizes);
                canvas.spaces(11).put("-- gap --")
            });
            canvas.put("\n");
        }
        let own_line = row.address.checked_div(listing.cache_line);
        if let Some(number) = own_line.filter(|_| std::mem::replace(&mut line, own_line) != own_line) {
            let text = format!("  == cache line at {} ==", hex(number * listing.cache_line));
            canvas.styled(FAINT, |canvas| canvas.put(&text)).put("\n");
        }
        canvas
            .right(&hex(row.address), addresses)
            .right(&size(row), sizes)
            .right(&row.aligned_to.to_string(), 9)
            .put("  ");
        canvas.styled(TYPE, |canvas| canvas.put(row.type_name.map_or("?", Text::as_str)));
        canvas.spaces(2 + types.saturating_sub(type_name(row))).put(row.name);
        canvas.styled(FAINT, |canvas| notes(canvas, row)).put("\n");
    }
    let gaps: u64 = rows.iter().map(|row| row.gap_before).sum();
    canvas.put("  ").count(rows.len() as u64, "variable").put(", ").count(gaps, "byte").put(" in gaps\n\n");
}

fn notes<'c>(canvas: &'c mut Canvas, row: &Row) -> &'c mut Canvas {
    if let Some(function) = row.function {
        canvas.put(" in ").put(function).put("()");
    }
    match row.shares_cache_line_with.as_deref().unwrap_or_default() {
        [] => canvas,
        [only] => canvas.put("  (shares a line with ").put(only).put(")"),
        [first, second] => canvas.put("  (shares a line with ").put(first).put(" and ").put(second).put(")"),
        many => canvas.put("  (shares a line with ").number(many.len() as u64).put(" others)"),
    }
}
