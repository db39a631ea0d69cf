//! `show` as text: a table for each record, with its holes and cache lines.

use std::io::{self, Write};
use std::ops::Range;

use padmap_model::{Field, Known, Layouts, Record, Role, Unresolved};

use crate::paint::{Canvas, FAINT, FAULT, TITLE, TYPE, WASTE, printable, width};
use crate::picture::Picture;
use crate::words::{Lang, say};
use crate::{View, explain, map};

/// A longer type, such as a function pointer's, pushes its own name along and no other.
const WIDEST_TYPE_COLUMN: usize = 40;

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

struct Columns {
    offset: usize,
    /// Whether offsets have a `:bit` part.
    has_bits: bool,
    size: usize,
    type_name: usize,
    lang: Lang,
}

pub fn write_text(layouts: &Layouts, view: View, out: &mut dyn Write) -> io::Result<()> {
    let (mut canvas, lang) = (Canvas::new(view.color), view.lang);
    let mut rows = Vec::new();
    let (mut padded, mut padding_bits) = (0, 0);
    for record in layouts.records() {
        let gaps = layouts.padding(record);
        let padding: u64 = gaps.iter().map(|gap| gap.end - gap.start).sum();
        rows.clear();
        Rows { layouts, rows: &mut rows }.record(record, gaps, 0, 0, view.expand);
        title(&mut canvas, record, lang);
        table(&mut canvas, &rows, u64::from(layouts.cache_line) * 8, lang);
        summary(&mut canvas, layouts, record, padding, lang);
        if view.map && record.size > 0 {
            map::draw(&mut canvas, &Picture::new(layouts, record, view.expand), lang);
            canvas.put("\n");
        }
        if record.explanation.is_some() {
            reasons(&mut canvas, layouts, record, 2, view);
            canvas.put("\n");
        }
        (padded, padding_bits) = (padded + usize::from(padding > 0), padding.saturating_add(padding_bits));
        canvas.flush_if_large(out)?;
    }
    for record in &layouts.unresolved {
        unresolved(&mut canvas, record, lang);
    }
    let (count, target, padding) = (layouts.listed.len(), &layouts.target, lang.amount(padding_bits));
    let plural = if count == 1 { "" } else { "s" };
    canvas.put(&say!(lang, "{count} record{plural} on {target}", "{target} 上共 {count} 个记录"));
    if let Some(library) = &layouts.library {
        canvas.put(&say!(lang, ", assuming {library}", "（假定使用 {library}）"));
    }
    if let Some(command) = layouts.built_by.as_deref().map(printable) {
        canvas.put(&say!(lang, ", as `{command}` builds them", "（由 `{command}` 编译）"));
    }
    if count > 1 && padded > 0 {
        canvas.put(&say!(
            lang,
            "; {padding} of padding in {padded} of them",
            "；其中 {padded} 个共有 {padding}填充"
        ));
    }
    if let count @ 1.. = layouts.unresolved.len() {
        canvas
            .styled(FAULT, |canvas| canvas.put(&say!(lang, "; {count} unresolved", "；{count} 个未能确定")));
    }
    out.write_all(canvas.put("\n").text.as_bytes())
}

/// The explanation of `record`, and under each member that is opened, that member's own.
fn reasons(canvas: &mut Canvas, layouts: &Layouts, record: &Record, indent: usize, view: View) {
    for section in explain::sections(layouts, record, view.lang) {
        canvas.spaces(indent).styled(TITLE, |canvas| canvas.put(&section.heading)).put("\n");
        for sentence in &section.sentences {
            canvas.spaces(indent + 2).put(sentence).put("\n");
        }
        if let Some((inner, expand)) = section.field.and_then(|field| layouts.opened(field, view.expand)) {
            canvas.spaces(indent + 2).put(
                view.lang.pick(
                    "Inside it, counting from its own start:\n",
                    "其内部（偏移从它自身的起点算起）：\n",
                ),
            );
            reasons(canvas, layouts, inner, indent + 4, View { expand, ..view });
        }
    }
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
            if field.is_transparent() {
                self.fields(inner, gaps, start, indent + 2, expand);
            } else {
                // A base may end early, where the derived class uses its tail.
                let covered = self.layouts.members(inner).map(|member| member.bits()).collect();
                let mut inside = padmap_model::gaps(covered, field.bit_size);
                inside.retain(|gap| gap.end <= field.bit_size);
                self.record(inner, inside, start, indent + 2, expand);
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
            Content::Member(field) => field.bitfield && field.known == Known::All,
            _ => !(self.bits.start | self.bits.end).is_multiple_of(8),
        }
    }

    fn size(&self, lang: Lang) -> (u64, &'static str) {
        match self.bits.end - self.bits.start {
            1 => (1, lang.pick(" bit", " 位")),
            bits if self.is_in_bits() => (bits, lang.pick(" bits", " 位")),
            bits => (bits / 8, ""),
        }
    }
}

fn digits(number: u64) -> usize {
    number.checked_ilog10().unwrap_or(0) as usize + 1
}

fn title(canvas: &mut Canvas, record: &Record, lang: Lang) {
    canvas.styled(TITLE, |canvas| canvas.put(&record.title()));
    let mut aliases = record.aliases.iter().filter(|&alias| Some(alias) != record.name.as_ref());
    if let Some(first) = aliases.next() {
        aliases.fold(canvas.put(" (").put(first), |canvas, alias| canvas.put(", ").put(alias)).put(")");
    }
    canvas.put(lang.pick("  size ", "  大小 ")).number(record.size);
    if let Some(align) = record.align {
        canvas.put(lang.pick(", align ", "，对齐 ")).number(align.into());
    }
    canvas.styled(FAINT, |canvas| {
        if let Some(location) = &record.location {
            canvas.put("  ").put(&printable(&location.file)).put(":").number(location.line.into());
        }
        if let Some(unit) = &record.unit {
            canvas.put(lang.pick("  from ", "  来自 ")).put(unit);
        }
        match &record.function {
            Some(function) => canvas.put(" in ").put(function).put("()"),
            None => canvas,
        }
    });
    canvas.put("\n");
}

fn measure(rows: &[Row], lang: Lang) -> Columns {
    let mut columns = Columns {
        offset: "offset".len(),
        size: "size".len(),
        type_name: "type".len(),
        has_bits: false,
        lang,
    };
    for row in rows {
        let (size, unit) = row.size(lang);
        columns.offset = columns.offset.max(digits(row.bits.start / 8));
        columns.size = columns.size.max(digits(size) + width(unit));
        columns.has_bits |= row.is_in_bits();
        if let Content::Member(field) = row.content {
            let needed = row.indent + width(&field.type_name);
            columns.type_name = columns.type_name.max(if needed <= WIDEST_TYPE_COLUMN { needed } else { 0 });
        }
    }
    columns
}

fn table(canvas: &mut Canvas, rows: &[Row], line_bits: u64, lang: Lang) {
    let columns = measure(rows, lang);
    let bit_part = if columns.has_bits { 2 } else { 0 };
    canvas.styled(FAINT, |canvas| {
        canvas
            .right(lang.pick("offset", "偏移"), columns.offset + 2)
            .right(lang.pick("size", "大小"), bit_part + columns.size + 2);
        canvas.put("  ").left(lang.pick("type", "类型"), columns.type_name + 2).put(lang.pick("name", "名称"))
    });
    canvas.put("\n");
    let mut line = 0;
    for row in rows {
        if let Some(reached) = row.bits.start.checked_div(line_bits).filter(|&reached| reached > line) {
            line = reached;
            cache_line(canvas, line, line_bits, row.bits.start, lang);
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
            Content::Hole => canvas.styled(WASTE, |canvas| {
                numbers(canvas, row, &columns).put(lang.pick("-- hole --", "-- 填充 --"))
            }),
            Content::Tail => canvas.styled(WASTE, |canvas| {
                numbers(canvas, row, &columns).put(lang.pick("-- tail padding --", "-- 末尾填充 --"))
            }),
        }
        .put("\n");
    }
}

fn cache_line(canvas: &mut Canvas, line: u64, line_bits: u64, row_start: u64, lang: Lang) {
    let start = line * line_bits / 8;
    let within = if row_start == line * line_bits {
        ""
    } else {
        lang.pick(", inside the row above", "，在上一行之内")
    };
    let text = say!(
        lang,
        "  == cache line {line} starts at {start}{within} ==",
        "  == 缓存行 {line} 从 {start} 开始{within} =="
    );
    canvas.styled(FAINT, |canvas| canvas.put(&text)).put("\n");
}

fn numbers<'c>(canvas: &'c mut Canvas, row: &Row, columns: &Columns) -> &'c mut Canvas {
    let (offset, (size, unit)) = (row.bits.start / 8, row.size(columns.lang));
    let known = if let Content::Member(field) = row.content { field.known } else { Known::All };
    match known {
        Known::Nothing => canvas.right("?", 2 + columns.offset),
        _ => canvas.spaces(2 + columns.offset - digits(offset)).number(offset),
    };
    match (row.is_in_bits(), columns.has_bits) {
        (true, _) => canvas.put(":").number(row.bits.start % 8),
        (false, true) => canvas.spaces(2),
        (false, false) => canvas,
    };
    match known {
        Known::All => canvas.spaces(2 + columns.size - digits(size) - width(unit)).number(size).put(unit),
        _ => canvas.right("?", 2 + columns.size),
    }
    .spaces(2 + row.indent)
}

fn member<'c>(canvas: &'c mut Canvas, field: &Field, row: &Row, columns: &Columns) -> &'c mut Canvas {
    canvas.styled(TYPE, |canvas| canvas.put(&field.type_name));
    canvas.spaces(2 + columns.type_name.saturating_sub(row.indent + width(&field.type_name)));
    let lang = columns.lang;
    canvas.put(match field.role {
        Some(Role::Base) => lang.pick("(base)", "(基类)"),
        Some(Role::VirtualBase) => lang.pick("(virtual base)", "(虚基类)"),
        _ => field.name.as_deref().unwrap_or(lang.pick("(unnamed)", "(无名)")),
    });
    let doubt = match field.known {
        Known::All => None,
        Known::Offset => Some(lang.pick("  (its size is not recorded)", "  (大小未记录)")),
        Known::Nothing => Some(lang.pick("  (placed at run time)", "  (位置在运行时确定)")),
    };
    if let Some(doubt) = doubt {
        return canvas.styled(FAINT, |canvas| canvas.put(doubt));
    }
    match field.bit_size {
        _ if !field.bitfield => canvas,
        0 => canvas,
        1 => canvas.styled(FAINT, |canvas| {
            canvas.put(lang.pick("  (bit ", "  (位 ")).number(row.bits.start).put(")")
        }),
        _ => canvas.styled(FAINT, |canvas| {
            canvas
                .put(lang.pick("  (bits ", "  (位 "))
                .number(row.bits.start)
                .put("-")
                .number(row.bits.end - 1)
                .put(")")
        }),
    }
}

/// The bits that may be a member's or padding, as a binary does not say which.
fn unsettled_bits(layouts: &Layouts, record: &Record, padding: u64) -> u64 {
    if layouts.members(record).all(|member| member.field.known == Known::All) {
        return 0;
    }
    let settled = layouts.members(record).filter(|member| member.field.known == Known::All);
    let gaps = padmap_model::gaps(settled.map(|member| member.bits()).collect(), record.size * 8);
    gaps.iter().map(|gap| gap.end - gap.start).sum::<u64>() - padding
}

fn summary(canvas: &mut Canvas, layouts: &Layouts, record: &Record, padding: u64, lang: Lang) {
    let (line_size, unsettled) = (u64::from(layouts.cache_line), unsettled_bits(layouts, record, padding));
    canvas
        .put("  ")
        .amount(record.size * 8 - padding - unsettled, lang)
        .put(lang.pick(" of data, ", "数据，"));
    if padding == 0 {
        canvas.put(lang.pick("no padding", "没有填充"));
    } else {
        let percent =
            (u128::from(padding) * 100 + u128::from(record.size) * 4) / (u128::from(record.size) * 8);
        canvas.styled(WASTE, |canvas| {
            canvas
                .amount(padding, lang)
                .put(lang.pick(" of padding (", "填充 ("))
                .number(percent as u64)
                .put("%)")
        });
    }
    if unsettled > 0 {
        canvas
            .put(lang.pick(", and ", "，另有 "))
            .amount(unsettled, lang)
            .put(lang.pick(" that may be either", "无法确定"));
    }
    if line_size != 0 && record.size > line_size {
        let lines = record.size.div_ceil(line_size);
        canvas.put(&say!(
            lang,
            ", {lines} cache lines of {line_size}",
            "，占 {lines} 个 {line_size} 字节的缓存行"
        ));
    }
    canvas.put("\n\n");
}

fn unresolved(canvas: &mut Canvas, record: &Unresolved, lang: Lang) {
    canvas.styled(TITLE, |canvas| canvas.put(&record.title()));
    canvas
        .put("  ")
        .styled(FAULT, |canvas| canvas.put(lang.pick("unresolved:", "未能确定:")))
        .put(" ")
        .put(&printable(&record.reason));
    if let Some(location) = &record.location {
        canvas.styled(FAINT, |canvas| canvas.put("  ").put(&printable(&location.to_string())));
    }
    canvas.put("\n\n");
}
