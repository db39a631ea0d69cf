//! What went wrong, and what could not be known.
//!
//! An error is something that a compiler would reject; it is always shown. A latent problem, such as an
//! unknown type, is shown only if it costs a record that was asked for.

use std::num::NonZeroU32;

use padmap_model::Severity;

use crate::token::Position;

/// Reading stops after this many errors.
pub const MAX_ERRORS: usize = 10_000;
const MAX_MESSAGE: usize = 300;

/// The problem that spoils a type, a value or a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cause(NonZeroU32);

impl Cause {
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

pub struct Problem {
    pub at: Position,
    pub message: String,
    pub help: Option<String>,
    /// `None` while it is latent.
    pub severity: Option<Severity>,
}

#[derive(Default)]
pub struct Problems {
    all: Vec<Problem>,
    errors: usize,
    /// While set, errors stay latent: statements are stepped over, not checked.
    pub lenient: bool,
}

impl Problems {
    pub fn latent(&mut self, at: Position, message: impl Into<String>) -> Cause {
        let mut message = message.into();
        if let Some((cut, _)) = message.char_indices().nth(MAX_MESSAGE) {
            message.replace_range(cut.., "...");
        }
        self.all.push(Problem { at, message, help: None, severity: None });
        Cause(NonZeroU32::MIN.saturating_add(self.all.len() as u32 - 1))
    }

    pub fn error(&mut self, at: Position, message: impl Into<String>) -> Cause {
        let cause = self.latent(at, message);
        if !self.lenient {
            self.escalate(cause);
        }
        cause
    }

    /// An error that counts even inside a function.
    pub fn hard_error(&mut self, at: Position, message: impl Into<String>) -> Cause {
        let cause = self.latent(at, message);
        self.escalate(cause);
        cause
    }

    pub fn warning(&mut self, at: Position, message: impl Into<String>) -> Cause {
        let cause = self.latent(at, message);
        self.all[cause.index()].severity = Some(Severity::Warning);
        cause
    }

    pub fn escalate(&mut self, cause: Cause) {
        let before = self.all[cause.index()].severity.replace(Severity::Error);
        self.errors += usize::from(before != Some(Severity::Error));
    }

    pub fn help(&mut self, cause: Cause, help: impl Into<String>) -> Cause {
        self.all[cause.index()].help = Some(help.into());
        cause
    }

    pub fn errors(&self) -> usize {
        self.errors
    }

    pub fn get(&self, cause: Cause) -> &Problem {
        &self.all[cause.index()]
    }

    pub fn shown(&self) -> impl Iterator<Item = (Severity, &Problem)> {
        self.all.iter().filter_map(|problem| Some((problem.severity?, problem)))
    }
}
