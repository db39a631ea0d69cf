//! `diff`, as text, JSON and Markdown.

use std::io::{self, Write};

use padmap_analysis::diff::{Change, Diff, RecordDiff, What};
use serde_json::{Value, json};

use crate::json::{SCHEMA, write_value};
use crate::markdown;
use crate::paint::{Canvas, FAINT, FAULT, TITLE};

fn summary(diff: &Diff) -> String {
    let mut canvas = Canvas::new(false);
    let changed = diff.records.iter().filter(|record| record.differs()).count();
    canvas.count(diff.compared as u64, "record").put(" compared, ").number(changed as u64).put(" changed");
    if diff.unknown_aligns > 0 {
        canvas.put("; cannot tell the alignment of ").number(diff.unknown_aligns as u64);
    }
    canvas.text
}

fn sentence(change: &Change) -> String {
    let note = if change.counts || change.what == What::CannotTell { "" } else { " (allowed)" };
    format!("{}: {}{note}", change.what.name(), change.detail)
}

pub fn write_diff_text(diff: &Diff, color: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut canvas = Canvas::new(color);
    for record in &diff.records {
        canvas.styled(TITLE, |canvas| canvas.put(&record.title));
        canvas.location(record.location.as_ref()).put("\n");
        for change in &record.changes {
            change
                .member
                .iter()
                .fold(canvas.put("  "), |canvas, member| canvas.put(".").put(member).put(" "));
            canvas.styled(if change.counts { FAULT } else { FAINT }, |canvas| canvas.put(&sentence(change)));
            change
                .cause
                .iter()
                .fold(&mut canvas, |canvas, cause| canvas.put(", because ").put(cause))
                .put("\n");
        }
        canvas.put("\n").flush_if_large(out)?;
    }
    out.write_all(canvas.put(&summary(diff)).put("\n").text.as_bytes())
}

pub fn write_diff_json(diff: &Diff, out: &mut dyn Write) -> io::Result<()> {
    let change = |it: &Change| json!({ "member": it.member, "what": it.what.name(), "detail": it.detail, "cause": it.cause, "counts": it.counts });
    let record = |it: &RecordDiff| json!({ "name": it.name, "location": it.location, "same": !it.differs(), "changes": it.changes.iter().map(change).collect::<Value>() });
    let records: Value = diff.records.iter().map(record).collect();
    let document = json!({ "schema": SCHEMA, "same": !diff.differs(), "compared": diff.compared, "unknown_aligns": diff.unknown_aligns, "records": records });
    write_value(&document, out)
}

pub fn write_diff_markdown(diff: &Diff, out: &mut dyn Write) -> io::Result<()> {
    let rows = diff.records.iter().flat_map(|record| {
        record.changes.iter().map(|it| {
            [
                record.title.clone(),
                it.member.clone().unwrap_or_default().into(),
                sentence(it),
                it.cause.clone().unwrap_or_default(),
            ]
        })
    });
    markdown::write(
        &format!("padmap diff: {}", summary(diff)),
        ["Record", "Member", "Change", "Because"],
        rows,
        out,
    )
}
