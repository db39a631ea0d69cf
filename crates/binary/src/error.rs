use std::path::{Path, PathBuf};

use padmap_model::Diagnostic;

/// Why a binary cannot be read. Each message names the cure, and follows the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("it is cut short or damaged ({0}); copy or build it again")]
    Damaged(String),
    #[error("it has no debug info; {0}")]
    NoDebugInfo(&'static str),
    #[error(
        "its debug info has no types; build it with -g, not -g1 or -gline-tables-only, and do not strip it"
    )]
    NoTypes,
    #[error("it has neither symbols nor debug info; use a build that is not stripped")]
    NoSymbols,
    #[error("{what} '{name}' is not found{}; {cure}", stale_note(stale))]
    Missing { what: &'static str, name: String, stale: Option<PathBuf>, cure: &'static str },
    #[error("it comes from another build; use the one that was made with the program")]
    OtherBuild,
    #[error("it is for {own}, not {asked}; a binary settles its own target, so leave out -t")]
    OtherTarget { own: String, asked: String },
    #[error("it holds code for both {0} and {1}; take it apart with `ar x`")]
    MixedTargets(String, String),
    #[error("{0}")]
    Unsupported(&'static str),
    #[error("{0}, which is past padmap's limit")]
    Limit(&'static str),
    #[error("{0}")]
    Outside(String),
    #[error("cannot read it: {0}")]
    Read(#[from] std::io::Error),
    #[error("in {}: {cause}", path.display())]
    Inside { path: PathBuf, cause: Box<Self> },
}

fn stale_note(stale: &Option<PathBuf>) -> String {
    stale.iter().map(|path| format!(" ({} comes from another build)", path.display())).collect()
}

impl Error {
    pub(crate) fn inside(self, path: &Path) -> Self {
        Self::Inside { path: path.to_owned(), cause: Box::new(self) }
    }

    pub(crate) fn diagnostic(&self, path: &Path) -> Diagnostic {
        Diagnostic::error(format!("{}: {self}", path.display()))
    }
}

impl From<gimli::Error> for Error {
    #[cold]
    fn from(error: gimli::Error) -> Self {
        Self::Damaged(match error {
            // Its own message has an address in memory.
            gimli::Error::UnexpectedEof(_) => "its DWARF ends early".to_owned(),
            _ => format!("DWARF: {error}"),
        })
    }
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

impl From<pdb2::Error> for Error {
    fn from(error: pdb2::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}
