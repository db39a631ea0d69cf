//! The names that `--type` asks for.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glob::MatchOptions;
use padmap_model::{Diagnostic, Text, near_names};

use crate::Error;

struct Pattern<'a> {
    text: &'a str,
    /// `None` for a plain name.
    glob: Option<glob::Pattern>,
    matched: AtomicBool,
}

pub struct Patterns<'a> {
    patterns: Vec<Pattern<'a>>,
    /// The names from which to suggest.
    known: Mutex<foldhash::HashSet<Text>>,
}

impl<'a> Pattern<'a> {
    fn new(name: &'a str) -> Result<Self, Error> {
        let name = name.trim();
        let text = ["struct ", "union ", "class "]
            .iter()
            .find_map(|keyword| name.strip_prefix(keyword))
            .unwrap_or(name)
            .trim_start();
        let glob = match glob::Pattern::new(text) {
            Ok(glob) => text.contains(['*', '?', '[']).then_some(glob),
            // Such as `Box<char **>`, or Go's `[]byte`.
            Err(_) if text.contains(['<', ']']) => None,
            Err(error) => return Err(Error::Glob { pattern: name.to_owned(), cause: error.msg }),
        };
        Ok(Self { text, glob, matched: AtomicBool::new(false) })
    }

    fn matches(&self, name: &str, ignores_case: bool) -> bool {
        let options = MatchOptions { case_sensitive: !ignores_case, ..MatchOptions::new() };
        self.text == name
            || ignores_case && self.text.eq_ignore_ascii_case(name)
            || self.glob.as_ref().is_some_and(|glob| glob.matches_with(name, options))
            // Compilers differ on the spaces in `Ring<char *, 5>`.
            || name.ends_with('>') && self.text.bytes().filter(|&byte| byte != b' ').eq(name.bytes().filter(|&byte| byte != b' '))
    }
}

impl<'a> Patterns<'a> {
    pub fn new(names: &'a [String]) -> Result<Self, Error> {
        Ok(Self {
            patterns: names.iter().map(|name| Pattern::new(name)).collect::<Result<_, _>>()?,
            known: Mutex::default(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// Those that may name a template's instance.
    pub fn instances(&self) -> Vec<&'a str> {
        self.patterns.iter().map(|pattern| pattern.text).filter(|text| text.contains('<')).collect()
    }

    pub fn accepts(&self, name: &str, ignores_case: bool) -> bool {
        self.patterns.iter().any(|pattern| pattern.matches(name, ignores_case))
    }

    /// Like [`Self::accepts`], for the name of a record that is defined.
    pub fn offer(&self, name: &str, ignores_case: bool) -> bool {
        self.known.lock().iter_mut().for_each(|known| _ = known.insert(name.into()));
        let matching = self.patterns.iter().filter(|pattern| pattern.matches(name, ignores_case));
        matching.map(|pattern| pattern.matched.store(true, Relaxed)).count() > 0
    }

    /// For a name that may be qualified.
    pub fn offer_any_part(&self, name: &str) -> bool {
        self.offer(name, false) | self.offer(padmap_model::unqualified(name), false)
    }

    pub fn are_all_matched(&self) -> bool {
        self.patterns.iter().all(|pattern| pattern.matched.load(Relaxed))
    }

    /// An error for each pattern that no name that was offered has matched.
    pub fn unmatched(self) -> Vec<Diagnostic> {
        let known = self.known.into_inner().unwrap_or_default();
        let error = |pattern: &Pattern| {
            let near = near_names(pattern.text, known.iter().map(Text::as_str));
            let help = (!near.is_empty()).then(|| format!("did you mean {}?", near.join(", ")));
            Diagnostic {
                help,
                ..Diagnostic::error(format!(
                    "no struct or union that is defined here is named '{}'",
                    pattern.text
                ))
            }
        };
        self.patterns.iter().filter(|pattern| !pattern.matched.load(Relaxed)).map(error).collect()
    }
}
