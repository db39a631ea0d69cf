//! `show` as text: a table for each record, with its holes and cache lines.

use std::io::{self, Write};
use std::ops::Range;

use padmap_model::{Field, Layouts, Naming, Record, Unresolved};

use crate::paint::{Canvas, FAINT, FAULT, TITLE, TYPE, WASTE, printable, width};

/// A longer type, such as a function pointer's, pushes its own name along and no other.
const WIDEST_TYPE_COLUMN: usize = 40;
const FLUSH_SIZE: usize = 1 << 16;

#[derive(Clone, Copy, Debug, Default)]
pub struct TextOptions {
    pub color: bool,
    /// How many levels of named members that are records to open.
    pub expand: u32,
}

enum Content<'a> {
    Member(&'a Field),
    /// A member whose own rows follow.
    Open(&'a Field),
    Close(&'a Field),
    Hole,
    Tail,
}

struct Row<'a> {
    content: Content<'a>,
    bits: Range<u64>,
    indent: usize,
}

#[derive(Default)]
struct Columns {
    offset: usize,
    /// Whether offsets have a `:bit` part.
    has_bits: bool,
    size: usize,
    type_name: usize,
}

pub fn write_text(layouts: &Layouts, options: TextOptions, out: &mut dyn Write) -> io::Result<()> {
    let mut canvas = Canvas::new(options.color);
    let mut rows = Vec::new();
    let (mut padded, mut padding_bits) = (0, 0);
    for record in layouts.records() {
        let gaps = layouts.padding(record);
        rows.clear();
        Rows { layouts, rows: &mut rows }.record(record, gaps.clone(), 0, 0, options.expand);
        title(&mut canvas, record);
        table(&mut canvas, &rows, u64::from(layouts.cache_line) * 8);
        summary(&mut canvas, record, &gaps, layouts.cache_line.into());
        padded += u64::from(!gaps.is_empty());
        padding_bits =
            gaps.iter().fold(padding_bits, |sum: u64, gap| sum.saturating_add(gap.end - gap.start));
        if canvas.text.len() >= FLUSH_SIZE {
            out.write_all(canvas.text.as_bytes())?;
            canvas.text.clear();
        }
    }
    for record in &layouts.unresolved {
        unresolved(&mut canvas, record);
    }
    canvas.count(layouts.listed.len() as u64, "record").put(" on ").put(&layouts.target);
    if layouts.listed.len() > 1 && padded > 0 {
        canvas.put("; ").bits(padding_bits).put(" of padding in ").number(padded).put(" of them");
    }
    if !layouts.unresolved.is_empty() {
        canvas
            .put("; ")
            .styled(FAULT, |canvas| canvas.number(layouts.unresolved.len() as u64).put(" unresolved"));
    }
    out.write_all(canvas.put("\n").text.as_bytes())
}

struct Rows<'r, 'a> {
    layouts: &'a Layouts,
    rows: &'r mut Vec<Row<'a>>,
}

impl<'a> Rows<'_, 'a> {
    /// `gaps` is the record's padding, and `base` its offset in the record that is listed.
    fn record(
        &mut self,
        record: &'a Record,
        mut gaps: Vec<Range<u64>>,
        base: u64,
        indent: usize,
        expand: u32,
    ) {
        gaps.reverse();
        gaps.iter_mut().for_each(|gap| *gap = gap.start + base..gap.end + base);
        self.fields(record, &mut gaps, base, indent, expand);
        for bits in gaps.into_iter().rev() {
            let content = if bits.end == base + record.size * 8 { Content::Tail } else { Content::Hole };
            self.rows.push(Row { content, bits, indent });
        }
    }

    /// `gaps` holds the padding that has no row yet, the first last.
    fn fields(
        &mut self,
        record: &'a Record,
        gaps: &mut Vec<Range<u64>>,
        base: u64,
        indent: usize,
        expand: u32,
    ) {
        for field in &record.fields {
            let start = base + field.bit_offset;
            let bits = start..start + field.bit_size;
            self.holes_before(start, gaps, indent);
            let Some((inner, expand)) = self.layouts.opened(field, expand) else {
                // An unnamed bit-field is padding that has a row of its own.
                if let Some(gap) = gaps.last_mut().filter(|gap| gap.start == start && field.name.is_none()) {
                    gap.start = bits.end.min(gap.end);
                    gaps.pop_if(|gap| gap.is_empty());
                }
                self.rows.push(Row { content: Content::Member(field), bits, indent });
                continue;
            };
            self.rows.push(Row { content: Content::Open(field), bits: bits.clone(), indent });
            match field.name {
                Some(_) => self.record(inner, self.layouts.padding(inner), start, indent + 2, expand),
                None => self.fields(inner, gaps, start, indent + 2, expand),
            }
            self.rows.push(Row { content: Content::Close(field), bits: start..start, indent });
        }
    }

    fn holes_before(&mut self, bit: u64, gaps: &mut Vec<Range<u64>>, indent: usize) {
        while let Some(gap) = gaps.pop_if(|gap| gap.start < bit) {
            self.rows.push(Row { content: Content::Hole, bits: gap.start..gap.end.min(bit), indent });
            gaps.extend(Some(bit..gap.end).filter(|rest| !rest.is_empty()));
        }
    }
}

impl Row<'_> {
    fn is_in_bits(&self) -> bool {
        match self.content {
            Content::Member(field) => field.bitfield,
            _ => !(self.bits.start | self.bits.end).is_multiple_of(8),
        }
    }

    fn size(&self) -> (u64, &'static str) {
        match self.bits.end - self.bits.start {
            1 => (1, " bit"),
            bits if self.is_in_bits() => (bits, " bits"),
            bits => (bits / 8, ""),
        }
    }
}

fn digits(number: u64) -> usize {
    number.checked_ilog10().unwrap_or(0) as usize + 1
}

fn title(canvas: &mut Canvas, record: &Record) {
    canvas.styled(TITLE, |canvas| {
        canvas.put(record.kind.keyword());
        match (&record.name, record.naming, &record.declares) {
            (Some(name), Naming::Tag, _) => canvas.put(" ").put(name),
            (Some(name), ..) => canvas.put(" {...} ").put(name),
            (None, _, Some(declares)) => canvas.put(" {...} of ").put(declares),
            (None, _, None) => canvas.put(" {...}"),
        }
    });
    let mut aliases = record.aliases.iter().filter(|&alias| Some(alias) != record.name.as_ref());
    if let Some(first) = aliases.next() {
        aliases.fold(canvas.put(" (").put(first), |canvas, alias| canvas.put(", ").put(alias)).put(")");
    }
    canvas.put("  size ").number(record.size).put(", align ").number(record.align.into());
    canvas.styled(FAINT, |canvas| {
        if let Some(location) = &record.location {
            canvas.put("  ").put(&printable(&location.file)).put(":").number(location.line.into());
        }
        match &record.function {
            Some(function) => canvas.put(" in ").put(function).put("()"),
            None => canvas,
        }
    });
    canvas.put("\n");
}

fn measure(rows: &[Row]) -> Columns {
    let mut columns =
        Columns { offset: "offset".len(), size: "size".len(), type_name: "type".len(), has_bits: false };
    for row in rows {
        let (size, unit) = row.size();
        columns.offset = columns.offset.max(digits(row.bits.start / 8));
        columns.size = columns.size.max(digits(size) + unit.len());
        columns.has_bits |= row.is_in_bits();
        if let Content::Member(field) = row.content {
            let needed = row.indent + width(&field.type_name);
            columns.type_name = columns.type_name.max(if needed <= WIDEST_TYPE_COLUMN { needed } else { 0 });
        }
    }
    columns
}

fn table(canvas: &mut Canvas, rows: &[Row], line_bits: u64) {
    let columns = measure(rows);
    let bit_part = if columns.has_bits { 2 } else { 0 };
    canvas.styled(FAINT, |canvas| {
        canvas.right("offset", columns.offset + 2).right("size", bit_part + columns.size + 2);
        canvas.put("  ").left("type", columns.type_name + 2).put("name")
    });
    canvas.put("\n");
    let mut line = 0;
    for row in rows {
        if let Some(reached) = row.bits.start.checked_div(line_bits).filter(|&reached| reached > line) {
            line = reached;
            cache_line(canvas, line, line_bits, row.bits.start);
        }
        match row.content {
            Content::Member(field) => member(numbers(canvas, row, &columns), field, row, &columns),
            Content::Open(field) => {
                numbers(canvas, row, &columns).styled(TYPE, |canvas| canvas.put(&field.type_name)).put(" {")
            }
            Content::Close(field) => {
                canvas.spaces(columns.offset + bit_part + columns.size + 6 + row.indent).put("}");
                field.name.iter().fold(&mut *canvas, |canvas, name| canvas.put(" ").put(name))
            }
            Content::Hole => canvas.styled(WASTE, |canvas| numbers(canvas, row, &columns).put("-- hole --")),
            Content::Tail => {
                canvas.styled(WASTE, |canvas| numbers(canvas, row, &columns).put("-- tail padding --"))
            }
        }
        .put("\n");
    }
}

fn cache_line(canvas: &mut Canvas, line: u64, line_bits: u64, row_start: u64) {
    canvas.styled(FAINT, |canvas| {
        canvas.put("  == cache line ").number(line).put(" starts at ").number(line * line_bits / 8);
        canvas.put(if row_start == line * line_bits { " ==" } else { ", inside the row above ==" })
    });
    canvas.put("\n");
}

fn numbers<'c>(canvas: &'c mut Canvas, row: &Row, columns: &Columns) -> &'c mut Canvas {
    let (offset, (size, unit)) = (row.bits.start / 8, row.size());
    canvas.spaces(2 + columns.offset - digits(offset)).number(offset);
    match (row.is_in_bits(), columns.has_bits) {
        (true, _) => canvas.put(":").number(row.bits.start % 8),
        (false, true) => canvas.spaces(2),
        (false, false) => canvas,
    };
    canvas.spaces(2 + columns.size - digits(size) - unit.len()).number(size).put(unit).spaces(2 + row.indent)
}

fn member<'c>(canvas: &'c mut Canvas, field: &Field, row: &Row, columns: &Columns) -> &'c mut Canvas {
    canvas.styled(TYPE, |canvas| canvas.put(&field.type_name));
    canvas.spaces(2 + columns.type_name.saturating_sub(row.indent + width(&field.type_name)));
    canvas.put(field.name.as_deref().unwrap_or("(unnamed)"));
    match field.bit_size {
        _ if !field.bitfield => canvas,
        0 => canvas,
        1 => canvas.styled(FAINT, |canvas| canvas.put("  (bit ").number(row.bits.start).put(")")),
        _ => canvas.styled(FAINT, |canvas| {
            canvas.put("  (bits ").number(row.bits.start).put("-").number(row.bits.end - 1).put(")")
        }),
    }
}

fn summary(canvas: &mut Canvas, record: &Record, gaps: &[Range<u64>], line_size: u64) {
    let padding: u64 = gaps.iter().map(|gap| gap.end - gap.start).sum();
    canvas.put("  ").bits(record.size * 8 - padding).put(" of data, ");
    if padding == 0 {
        canvas.put("no padding");
    } else {
        let percent =
            (u128::from(padding) * 100 + u128::from(record.size) * 4) / (u128::from(record.size) * 8);
        canvas.styled(WASTE, |canvas| {
            canvas.bits(padding).put(" of padding (").number(percent as u64).put("%)")
        });
    }
    if line_size != 0 && record.size > line_size {
        canvas.put(", ").count(record.size.div_ceil(line_size), "cache line").put(" of ").number(line_size);
    }
    canvas.put("\n\n");
}

fn unresolved(canvas: &mut Canvas, record: &Unresolved) {
    canvas.styled(TITLE, |canvas| {
        canvas.put(record.kind.keyword()).put(" ").put(record.name.as_deref().unwrap_or("{...}"))
    });
    canvas
        .put("  ")
        .styled(FAULT, |canvas| canvas.put("unresolved:"))
        .put(" ")
        .put(&printable(&record.reason));
    if let Some(location) = &record.location {
        canvas.styled(FAINT, |canvas| canvas.put("  ").put(&printable(&location.to_string())));
    }
    canvas.put("\n\n");
}
