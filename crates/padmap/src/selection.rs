//! The names that `--type` asks for.

use std::cell::{Cell, RefCell};

use padmap_model::{Diagnostic, Text, near_names};

use crate::Error;

struct Pattern<'a> {
    text: &'a str,
    glob: glob::Pattern,
    matched: Cell<bool>,
}

pub struct Patterns<'a> {
    patterns: Vec<Pattern<'a>>,
    /// Every name that was offered, from which to suggest.
    seen: RefCell<Vec<Text>>,
}

impl<'a> Patterns<'a> {
    pub fn new(names: &'a [String]) -> Result<Self, Error> {
        let pattern = |name: &'a String| {
            let name = name.trim();
            let text =
                name.strip_prefix("struct ").or(name.strip_prefix("union ")).unwrap_or(name).trim_start();
            let glob = glob::Pattern::new(text)
                .map_err(|error| Error::Glob { pattern: name.to_owned(), cause: error.msg })?;
            Ok(Pattern { text, glob, matched: Cell::new(false) })
        };
        Ok(Self {
            patterns: names.iter().map(pattern).collect::<Result<_, Error>>()?,
            seen: RefCell::default(),
        })
    }

    pub fn accepts(&self, name: &str) -> bool {
        self.seen.borrow_mut().push(name.into());
        self.patterns
            .iter()
            .filter(|pattern| pattern.glob.matches(name))
            .map(|pattern| pattern.matched.set(true))
            .count()
            > 0
    }

    /// An error for each pattern that has accepted nothing.
    pub fn unmatched(&self) -> Vec<Diagnostic> {
        let seen = self.seen.borrow();
        let error = |pattern: &Pattern| {
            let near = near_names(pattern.text, seen.iter().map(Text::as_str));
            let help = (!near.is_empty()).then(|| format!("did you mean {}?", near.join(", ")));
            Diagnostic {
                help,
                ..Diagnostic::error(format!(
                    "no struct or union that is defined here is named '{}'",
                    pattern.text
                ))
            }
        };
        self.patterns.iter().filter(|pattern| !pattern.matched.get()).map(error).collect()
    }
}
