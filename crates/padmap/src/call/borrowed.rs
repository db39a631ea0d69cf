//! Lends the types of a binary or of saved JSON to a prototype, which is read as source.

use std::fmt::Write;

use padmap_model::Text;
use padmap_source::Source;

use crate::input::Loaded;
use crate::{Error, Input, Options, Typed, typed};

/// The words that may stand before a type's name, and those of C's own types.
const QUALIFIERS: &[&str] = &["const", "volatile", "extern", "static", "inline", "register"];
const KEYWORDS: &[&str] = &[
    "void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Bool", "_Complex",
    "__int128", "bool", "wchar_t",
];
const TAGS: &[&str] = &["struct", "union", "enum"];

/// A tag, and the type that it stands for or why there is none.
pub type Borrowed = (Text, Result<Typed, String>);

/// Source that declares a record for each type that `text` passes by value, and what those stand for.
pub fn borrow(text: &str, input: &Loaded, options: &Options) -> Result<(Source, Vec<Borrowed>), Error> {
    let mut source = Input::standard_headers().source()?;
    let (mut declarations, mut types) = (String::new(), Vec::new());
    for (keyword, name) in names(text) {
        let spelled = [keyword, name].join(" ");
        let typed = match typed::in_loaded(spelled.trim(), std::slice::from_ref(input), options)? {
            (Some(typed), _) => Ok(typed),
            // It may be a word that names no type at all.
            _ if keyword.is_empty() => continue,
            (None, mut problems) => Err(problems.pop().map(|problem| problem.message).unwrap_or_default()),
        };
        let tag = if keyword.is_empty() { format!("__padmap_{name}") } else { name.to_owned() };
        let _ = match keyword {
            "" => writeln!(declarations, "#undef {name}\ntypedef struct {tag} {name};"),
            _ => writeln!(declarations, "{keyword} {tag};"),
        };
        types.push((tag.into(), typed));
    }
    source.bytes.extend(declarations.bytes());
    Ok((source, types))
}

/// The words of `text` that may name a type and have no star after them, each with any `struct` before it.
fn names(text: &str) -> Vec<(&str, &str)> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut names = Vec::new();
    for part in text.split(['(', ',']) {
        let plain = part.trim_start();
        let head = &plain[..plain.find(|c: char| !is_word(c) && !c.is_whitespace()).unwrap_or(plain.len())];
        let mut words = head.split_whitespace().filter(|word| !QUALIFIERS.contains(word));
        let found = match (words.next(), words.next()) {
            _ if plain[head.len()..].starts_with(['*', '{']) => continue,
            (Some(keyword), Some(tag)) if TAGS.contains(&keyword) => (keyword, tag),
            (Some(word), _)
                if !KEYWORDS.contains(&word)
                    && !["_Float", "__float"].iter().any(|start| word.starts_with(start)) =>
            {
                ("", word)
            }
            _ => continue,
        };
        names.extend((!names.contains(&found)).then_some(found));
    }
    names
}
