//! A heading and a table, for a pull request's comment.

use std::io::{self, Write};

use crate::paint::printable;

/// GitHub refuses a comment of over 65,536 characters.
const MOST_CHARACTERS: usize = 60_000;

/// Nothing in it is markup, a link or a mention.
fn inert(text: &str) -> String {
    let escaped = |c: char| match c {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        // A word joiner keeps what follows from being a user's name or an issue's number.
        '@' | '#' => format!("{c}&#8288;"),
        '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '!' | '$' => format!("\\{c}"),
        _ => c.to_string(),
    };
    // An underscore inside a word starts no emphasis.
    let word = |word: &str| {
        let stem = word.trim_start_matches(|c: char| !c.is_alphanumeric());
        let start: String = word[..word.len() - stem.len()].chars().map(escaped).collect();
        start.replace('_', "\\_") + &stem.chars().map(escaped).collect::<String>()
    };
    printable(text).split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').map(word).collect()
}

pub fn write<const N: usize>(
    title: &str,
    heading: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (mut table, mut left_out) = (String::new(), 0);
    for row in rows {
        match table.len() < MOST_CHARACTERS {
            true => table += &format!("| {} |\n", row.map(|cell| inert(&cell)).join(" | ")),
            false => left_out += 1,
        }
    }
    writeln!(out, "### {title}")?;
    if !table.is_empty() {
        write!(out, "\n| {} |\n|{}\n{table}", heading.join(" | "), " --- |".repeat(N))?;
    }
    if left_out > 0 { writeln!(out, "\n{left_out} more rows are not shown.") } else { Ok(()) }
}
