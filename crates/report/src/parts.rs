//! What lies at one byte of a record or a variable.

use std::io::{self, Write};

use padmap_analysis::parts;
use padmap_model::{Layouts, Part};
use serde_json::{Value, json};

use crate::json::{SCHEMA, write_value};
use crate::paint::{Canvas, TITLE, TYPE, WASTE};
use crate::words::{Lang, position};

/// A line for each of `parts`, which hold byte `offset`.
pub(crate) fn lines(canvas: &mut Canvas, parts: &[Part], offset: u64) {
    for Part { path, type_name, bits, is_certain } in parts {
        let (size, start) = (Lang::English.amount(bits.end - bits.start), position(bits.start));
        canvas.put("  ");
        match type_name {
            None => canvas
                .styled(WASTE, |canvas| canvas.put("padding"))
                .put(if path.is_empty() { "" } else { " in " })
                .put(path),
            Some(name) => canvas.put(path).put(": ").styled(TYPE, |canvas| canvas.put(name)),
        };
        match offset.saturating_sub(bits.start / 8) {
            _ if !is_certain => {
                canvas.put(&format!(", perhaps; it lies within the {size} at offset {start}"))
            }
            0 => canvas.put(&format!(", {size} at offset {start}")),
            into => canvas.put(&format!(", byte {into} of its {size} at offset {start}")),
        };
        canvas.put("\n");
    }
}

/// The members among `parts`, and whether there is padding.
pub(crate) fn json(parts: &[Part]) -> (Value, bool) {
    let member = |part: &Part| {
        let (offset, size) =
            part.is_certain.then(|| (part.bits.start, part.bits.end - part.bits.start)).unzip();
        Some(
            json!({ "path": part.path, "type": part.type_name.as_ref()?, "bit_offset": offset, "bit_size": size }),
        )
    };
    (parts.iter().filter_map(member).collect(), parts.iter().any(|part| part.type_name.is_none()))
}

/// Says for each listed record what is at byte `offset`.
pub fn write_parts_text(layouts: &Layouts, offset: u64, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut canvas = Canvas::new(color);
    for record in layouts.records() {
        canvas
            .styled(TITLE, |canvas| canvas.put(&record.title()))
            .put(&format!(", byte {offset} on {}\n", layouts.target));
        lines(&mut canvas, &parts::in_record(layouts, record, offset), offset);
        if offset >= record.size {
            canvas.put(&format!("  past its end: its size is {}\n", record.size));
        }
    }
    out.write_all(canvas.text.as_bytes())
}

pub fn write_parts_json(layouts: &Layouts, offset: u64, out: &mut dyn Write) -> io::Result<()> {
    let records = layouts.records().map(|record| {
        let (members, padding) = json(&parts::in_record(layouts, record, offset));
        json!({ "name": record.name, "kind": record.kind, "size": record.size, "members": members, "padding": padding })
    });
    let document = json!({
        "schema": SCHEMA,
        "target": layouts.target,
        "offset": offset,
        "records": records.collect::<Value>(),
        "unresolved": layouts.unresolved,
    });
    write_value(&document, out)
}
