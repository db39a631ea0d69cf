//! `compare` as text and as JSON.

use std::io::{self, Write};

use padmap_analysis::compare::{Aspect, Comparison, Difference, RecordComparison};
use padmap_model::{Endian, Known, Member, Record, Unresolved};
use serde::Serialize;
use serde_json::{Value, json};

use crate::json::write_value;
use crate::paint::{Canvas, FAINT, FAULT, PLAIN, TITLE, WASTE, printable, width};

const ABSENT: &str = "absent";
const WRAP: usize = 100;

/// `at 8, 4 bytes`, or for a bit-field `at 8:3, 2 bits`.
pub(crate) fn cell_text(cell: Option<Member>) -> String {
    match cell {
        None => ABSENT.to_owned(),
        Some(Member { field, .. }) if field.known == Known::Nothing => "at ?".to_owned(),
        Some(Member { bit_offset, field, .. }) if field.known == Known::Offset => {
            format!("at {}", bit_offset / 8)
        }
        Some(Member { bit_offset, field, .. }) if field.bitfield => {
            format!(
                "at {}:{}, {} bit{}",
                bit_offset / 8,
                bit_offset % 8,
                field.bit_size,
                if field.bit_size == 1 { "" } else { "s" }
            )
        }
        Some(Member { bit_offset, field, .. }) => {
            format!("at {}, {}", bit_offset / 8, crate::Lang::English.amount(field.bit_size))
        }
    }
}

pub(crate) fn record_value(record: Option<&Record>, aspect: Aspect) -> String {
    match (record, aspect) {
        (None, _) => ABSENT.to_owned(),
        (Some(record), Aspect::Size) => record.size.to_string(),
        (Some(record), Aspect::Alignment) => crate::words::shown(record.align),
        (Some(_), _) => "present".to_owned(),
    }
}

struct Line<'a> {
    cells: Vec<String>,
    differences: Vec<&'a Difference>,
}

/// With `full`, what is the same is shown too.
pub fn write_comparison_text(
    comparison: &Comparison,
    full: bool,
    color: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut canvas = Canvas::new(color);
    for compared in comparison.records.iter().filter(|compared| full || compared.differs()) {
        record(&mut canvas, comparison, compared, full);
        canvas.flush_if_large(out)?;
    }
    for (target, record) in unresolved(comparison) {
        canvas.styled(TITLE, |canvas| canvas.put(&record.title()));
        canvas
            .put("  ")
            .styled(FAULT, |canvas| canvas.put("unresolved"))
            .put(" on ")
            .put(target)
            .put(": ")
            .put(&printable(&record.reason))
            .put("\n");
    }
    if let Some(note) = byte_order_note(comparison) {
        canvas.put(&note).put("\n");
    }
    let (differing, all) =
        (comparison.records.iter().filter(|compared| compared.differs()).count(), comparison.records.len());
    match differing {
        0 => canvas.count(all as u64, "record").put(if all == 1 { " is" } else { " are" }).put(" the same"),
        _ => canvas.number(differing as u64).put(" of ").count(all as u64, "record").put(if differing == 1 {
            " differs"
        } else {
            " differ"
        }),
    };
    canvas.put(" on ").count(comparison.layouts.len() as u64, "target").put("\n");
    out.write_all(canvas.text.as_bytes())
}

pub(crate) fn byte_order_note(comparison: &Comparison) -> Option<String> {
    let (little, big) = (comparison.targets_with(Endian::Little), comparison.targets_with(Endian::Big));
    let counted = if comparison.options.byte_order {
        ""
    } else {
        " That alone is no difference unless you pass --byte-order."
    };
    let others = if little.len() > 3 { "the others".to_owned() } else { little.join(", ") };
    (!little.is_empty() && !big.is_empty()).then(|| {
        format!("Byte order is big-endian on {} and little-endian on {others}.{counted}", big.join(", "))
    })
}

fn unresolved<'a>(comparison: &Comparison<'a>) -> impl Iterator<Item = (&'a str, &'a Unresolved)> + use<'a> {
    comparison
        .layouts
        .iter()
        .flat_map(|layouts| layouts.unresolved.iter().map(|record| (&*layouts.target, record)))
}

fn lines<'a>(comparison: &Comparison, compared: &'a RecordComparison, full: bool) -> Vec<Line<'a>> {
    let columns = &compared.columns;
    let line = |name: &str, cells: Vec<String>, differences| Line {
        cells: [name.to_owned()].into_iter().chain(cells).collect(),
        differences,
    };
    let headings = columns
        .iter()
        .map(|column| if comparison.options.grouped { &column.label } else { &column.layouts.target });
    let mut lines = vec![line("", headings.cloned().collect(), Vec::new())];
    for aspect in [Aspect::Presence, Aspect::Size, Aspect::Alignment] {
        let differences: Vec<_> =
            compared.differences.iter().filter(|difference| difference.aspect == aspect).collect();
        if !differences.is_empty() || full && aspect != Aspect::Presence {
            lines.push(line(
                aspect.name(),
                columns.iter().map(|column| record_value(column.record, aspect)).collect(),
                differences,
            ));
        }
    }
    for member in compared.members.iter().filter(|member| full || !member.differences.is_empty()) {
        let name =
            if member.name.starts_with('(') { member.name.clone() } else { format!(".{}", member.name) };
        lines.push(line(
            &name,
            member.cells.iter().map(|&cell| cell_text(cell)).collect(),
            member.differences.iter().collect(),
        ));
    }
    lines
}

fn record(canvas: &mut Canvas, comparison: &Comparison, compared: &RecordComparison, full: bool) {
    canvas.styled(TITLE, |canvas| canvas.put(&compared.record.title()));
    canvas.put(if compared.differs() { " differs" } else { " is the same" });
    canvas.location(compared.record.location.as_ref()).put("\n");

    let lines = lines(comparison, compared, full);
    let widths: Vec<_> = (0..=compared.columns.len())
        .map(|column| lines.iter().map(|line| width(&line.cells[column])).max().unwrap_or(0))
        .collect();
    for (index, line) in lines.iter().enumerate() {
        canvas
            .put("  ")
            .styled(if index == 0 { FAINT } else { PLAIN }, |canvas| canvas.columns(&line.cells, &widths))
            .put("\n");
        for Difference { aspect, cause } in &line.differences {
            canvas
                .put("      ")
                .styled(WASTE, |canvas| canvas.put(aspect.name()).put(": ").put(&printable(cause)))
                .put("\n");
        }
    }
    for column in compared.columns.iter().filter(|_| comparison.options.grouped) {
        let mut line = format!("  {}:", column.label);
        for &target in &column.targets {
            let name = &comparison.layouts[target].target;
            if line.len() + name.len() >= WRAP {
                canvas.put(&std::mem::replace(&mut line, "   ".to_owned())).put("\n");
            }
            line.extend([" ", name]);
        }
        canvas.put(&line).put("\n");
    }
    canvas.put("\n");
}

/// An array whose items are made one at a time, as it is written.
struct Streamed<F>(F);

impl<F: Fn() -> I, I: Iterator<Item = Value>> Serialize for Streamed<F> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

pub fn write_comparison_json(comparison: &Comparison, full: bool, out: &mut dyn Write) -> io::Result<()> {
    let differences = |differences: &[Difference]| -> Value {
        differences
            .iter()
            .map(|difference| json!({ "what": difference.aspect.name(), "cause": difference.cause }))
            .collect()
    };
    let record = |compared: &RecordComparison| {
        let columns = compared.columns.iter().map(|column| {
            let targets: Vec<_> =
                column.targets.iter().map(|&target| &comparison.layouts[target].target).collect();
            let (size, align) = column.record.map(|record| (record.size, record.align)).unzip();
            json!({ "label": column.label, "targets": targets, "size": size, "align": align })
        });
        let members =
            compared.members.iter().filter(|member| full || !member.differences.is_empty()).map(|member| {
                let cells = |value: fn(Member) -> Option<u64>| {
                    member.cells.iter().map(|cell| cell.and_then(value)).collect::<Vec<_>>()
                };
                json!({
                    "name": member.name,
                    "bit_offsets": cells(|cell| cell.known_offset()),
                    "bit_sizes": cells(|cell| cell.field.known_size()),
                    "differences": differences(&member.differences),
                })
            });
        json!({
            "name": compared.record.name,
            "kind": compared.record.kind,
            "same": !compared.differs(),
            "columns": columns.collect::<Value>(),
            "differences": differences(&compared.differences),
            "members": members.collect::<Value>(),
        })
    };
    #[derive(Serialize)]
    struct Document<R> {
        schema: u32,
        same: bool,
        targets: Value,
        records: R,
        unresolved: Value,
    }
    let document = Document {
        schema: crate::json::SCHEMA,
        same: !comparison.differs() && unresolved(comparison).next().is_none(),
        targets: comparison
            .layouts
            .iter()
            .map(|layouts| json!({ "target": layouts.target, "endian": layouts.endian }))
            .collect(),
        records: Streamed(|| comparison.records.iter().map(record)),
        unresolved: unresolved(comparison)
            .map(|(target, record)| json!({ "target": target, "name": record.name, "reason": record.reason }))
            .collect(),
    };
    write_value(&document, out)
}
