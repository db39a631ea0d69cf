//! The picture of the stack just before the call instruction, with the highest address on top.

use anstyle::Style;
use padmap_abi::call::{Call, Slot};

use super::Value;
use crate::paint::{Canvas, FAINT, PLAIN, WASTE, width};

struct Cell {
    offset: u64,
    size: u64,
    label: String,
    style: Style,
}

/// From the lowest up.
fn cells(call: &Call, values: &[Value]) -> Vec<Cell> {
    let mut used = Vec::new();
    if call.home_size > 0 {
        used.push(Cell { offset: 0, size: call.home_size, label: "(home area)".to_owned(), style: FAINT });
    }
    for Value { label, passing, .. } in values {
        for place in &passing.places {
            let Slot::Stack { offset, size } = place.slot else { continue };
            let mut label = match place.bytes.start {
                _ if passing.by_reference => format!("address of {label}"),
                0 => label.clone(),
                start => format!("{label}, from byte {start}"),
            };
            if let unused @ 1.. = size - (place.bytes.end - place.bytes.start) {
                label += &format!(", and {unused} unused");
            }
            used.push(Cell { offset, size, label, style: PLAIN });
        }
    }
    let end = call.stack_size.next_multiple_of(call.stack_align.into());
    let gaps =
        padmap_model::gaps(used.iter().map(|cell| cell.offset..cell.offset + cell.size).collect(), end);
    let padding = |gap: std::ops::Range<u64>| Cell {
        offset: gap.start,
        size: gap.end - gap.start,
        label: "(padding)".to_owned(),
        style: WASTE,
    };
    used.extend(gaps.into_iter().map(padding));
    used.retain(|cell| cell.size > 0);
    used.sort_by_key(|cell| cell.offset);
    used
}

pub(super) fn draw(call: &Call, values: &[Value], canvas: &mut Canvas) {
    let cells = cells(call, values);
    let Some(top) = cells.last().map(|cell| format!("+{}", cell.offset + cell.size)) else { return };
    let inner = cells.iter().map(|cell| width(&cell.label)).max().unwrap_or(0);
    let (margin, rule) = (top.len() + 2, "─".repeat(inner + 2));
    canvas.right(&top, margin).put(&format!(" ┌{rule}┐\n"));
    for cell in cells.iter().rev() {
        canvas.spaces(margin).put(" │ ").styled(cell.style, |canvas| canvas.left(&cell.label, inner));
        canvas.put(" │ ").count(cell.size, "byte").put("\n").right(&format!("+{}", cell.offset), margin);
        canvas.put(&match cell.offset {
            0 => format!(" └{rule}┘ ← the stack pointer, just before the call\n\n"),
            _ => format!(" ├{rule}┤\n"),
        });
    }
}
