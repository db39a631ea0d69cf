//! `check`, as text, JSON, SARIF and Markdown.

use std::io::{self, Write};

use padmap_analysis::check::{Finding, Rule};
use padmap_model::Location;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::json::{SCHEMA, write_value};
use crate::markdown;
use crate::paint::{Canvas, FAINT, TITLE, WASTE, printable};

/// `silenced` counts those that comments, `padmap.toml` or the baseline have left out.
fn summary(findings: &[Finding], silenced: usize) -> String {
    let mut canvas = Canvas::new(false);
    canvas.count(findings.len() as u64, "finding");
    if silenced > 0 {
        canvas.put(", and ").number(silenced as u64).put(" silenced");
    }
    canvas.text
}

pub fn write_findings_text(
    findings: &[Finding],
    silenced: usize,
    color: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut canvas = Canvas::new(color);
    for finding in findings {
        if let Some(location) = &finding.location {
            canvas.styled(TITLE, |canvas| canvas.put(&printable(&location.to_string())).put(": "));
        }
        canvas
            .put(&printable(&finding.message))
            .put(" ")
            .styled(WASTE, |canvas| canvas.put("[").put(finding.rule.name()).put("]"));
        canvas
            .put("\n  ")
            .styled(FAINT, |canvas| canvas.put("mend: "))
            .put(&printable(&finding.mend))
            .put("\n");
        canvas.flush_if_large(out)?;
    }
    out.write_all(canvas.put(&summary(findings, silenced)).put("\n").text.as_bytes())
}

pub fn write_findings_json(findings: &[Finding], silenced: usize, out: &mut dyn Write) -> io::Result<()> {
    let entry = |Finding { rule, record, member, location, bytes, message, mend }: &Finding| json!({ "name": rule.name(), "record": record, "member": member, "location": location, "bytes": bytes, "message": message, "mend": mend });
    write_value(
        &json!({ "schema": SCHEMA, "findings": findings.iter().map(entry).collect::<Value>(), "silenced": silenced }),
        out,
    )
}

pub fn write_findings_markdown(findings: &[Finding], silenced: usize, out: &mut dyn Write) -> io::Result<()> {
    let row = |finding: &Finding| {
        let place = finding.location.as_ref().map(ToString::to_string).unwrap_or_default();
        [
            finding.rule.name().to_owned(),
            place,
            finding.message.clone(),
            finding.bytes.to_string(),
            finding.mend.clone(),
        ]
    };
    let heading = ["Finding", "Where", "What", "Bytes", "Mend"];
    markdown::write(
        &format!("padmap check: {}", summary(findings, silenced)),
        heading,
        findings.iter().map(row),
        out,
    )
}

fn uri(path: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let path = path.replace('\\', "/");
    match path.split_once(":/").filter(|(drive, _)| drive.len() == 1) {
        Some((drive, rest)) => format!("file:///{drive}:/{}", utf8_percent_encode(rest, ESCAPED)),
        None => format!(
            "{}{}",
            if path.starts_with('/') { "file://" } else { "" },
            utf8_percent_encode(&path, ESCAPED)
        ),
    }
}

/// SARIF 2.1.0. `is_complete` is false if some of the input could not be read.
pub fn write_findings_sarif(findings: &[Finding], is_complete: bool, out: &mut dyn Write) -> io::Result<()> {
    let rules = Rule::ALL
        .iter()
        .map(|rule| json!({ "id": rule.name(), "shortDescription": { "text": rule.summary() } }));
    let place = |at: &Location| json!({ "physicalLocation": { "artifactLocation": { "uri": uri(&at.file) }, "region": { "startLine": at.line.max(1) } } });
    let result = |finding: &Finding| {
        // Braces mark arguments in a message, and brackets links.
        let text = format!("{}; {}.", finding.message, finding.mend)
            .replace('{', "{{")
            .replace('}', "}}")
            .replace('[', "\\[")
            .replace(']', "\\]");
        json!({
            "ruleId": finding.rule.name(),
            "ruleIndex": finding.rule as usize,
            "level": if finding.rule == Rule::Padding { "note" } else { "warning" },
            "message": { "text": text },
            "locations": finding.location.iter().map(place).collect::<Value>(),
            "properties": { "bytes": finding.bytes, "record": finding.record, "member": finding.member },
        })
    };
    let run = json!({
        "tool": { "driver": { "name": "padmap", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Value>() } },
        "invocations": [{ "executionSuccessful": is_complete }],
        "results": findings.iter().map(result).collect::<Value>(),
    });
    let schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
    write_value(&json!({ "$schema": schema, "version": "2.1.0", "runs": [run] }), out)
}
