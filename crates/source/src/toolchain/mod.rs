//! What a compiler brings to a translation unit: its dialect, predefined macros and header search.

mod built_in;
mod flags;
mod predefined;
mod recorded;
mod search;

use std::path::Path;
use std::sync::OnceLock;

use padmap_abi::{AbiFlagError, Compiler, Target, TargetError};

use self::flags::Flags;
pub use self::recorded::Query;
pub use self::search::{Directory, SearchPath};
use crate::Files;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ToolchainError {
    #[error(transparent)]
    Target(#[from] TargetError),
    #[error(transparent)]
    Abi(#[from] AbiFlagError),
    #[error("padmap has no row for this machine; name a target with -t (`padmap targets` lists them)")]
    UnknownHost,
    #[error("the flag '{0}' needs a value")]
    MissingValue(String),
    #[error("'{0}' names no C standard that padmap knows")]
    UnknownStandard(String),
    #[error("the target is {asked}, but the compiler flags say {flags}")]
    TwoTargets { asked: String, flags: String },
    #[error("cannot read the response file {0}")]
    ResponseFile(String),
    #[error("'{0}' asks for a language that padmap does not read; it reads C")]
    Language(String),
    #[error("padmap cannot obey '{0}'")]
    Unsupported(String),
}

/// The variety of C that is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    /// The year of the standard.
    pub standard: u16,
    pub gnu: bool,
    /// `__declspec`, `__int64`, `__pragma` and the like.
    pub ms_keywords: bool,
    pub declspec: bool,
    /// A tagged or typedef'd record with no member name is an anonymous member.
    pub ms_anonymous_members: bool,
    pub hosted: bool,
}

impl Dialect {
    pub fn is_c23(&self) -> bool {
        self.standard >= 2023
    }
}

/// A compiler with its command line.
#[derive(Debug)]
pub struct Toolchain {
    pub target: Target,
    pub(crate) dialect: Dialect,
    pub(crate) search: SearchPath,
    /// The compiler's own macros, as directives.
    pub(crate) predefined: String,
    /// `-D`, `-U` and `-include`, as directives.
    pub(crate) command_line: String,
    /// Flags whose effect on predefined macros is not recorded, each with the start of the names at stake.
    unsettled: Vec<(String, String)>,
    features: OnceLock<Vec<recorded::Section>>,
}

/// What the machine that runs padmap contributes.
#[derive(Clone, Debug, Default)]
pub struct Host {
    pub target: Option<Target>,
    /// Where Microsoft's headers are, as the `INCLUDE` variable says.
    pub msvc_includes: Vec<std::path::PathBuf>,
}

impl Toolchain {
    /// Reads a compiler's `arguments`. The target is `target`, or else theirs, or else the host's.
    pub fn new(
        target: Option<Target>,
        arguments: &[String],
        host: &Host,
        files: &dyn Files,
    ) -> Result<Self, ToolchainError> {
        let arguments = flags::unwrap(arguments, files, 0)?;
        let target = flags::choose_target(target, &arguments, host)?;
        let flags = Flags::parse(&arguments, &target)?;
        let mut target = target.with_flags(&flags.others)?;
        let dialect = flags.dialect(&target);

        let predefined::Predefined { text: predefined, unsettled } =
            predefined::macros(&target, &dialect, &flags);
        if flags.others.iter().any(|flag| flag.starts_with("-m")) {
            target.enable_cpu_features(|name| predefined::value(&predefined, name).is_some());
        }
        let search = SearchPath::new(&target, &flags, host, files);
        let mut command_line = flags.definitions;
        if target.compiler == Compiler::Gcc
            && dialect.hosted
            && search.has_library_file(Path::new("stdc-predef.h"), files)
        {
            command_line.push_str("#include <stdc-predef.h>\n");
        }
        command_line.push_str(&flags.forced_includes);
        Ok(Self { target, dialect, search, predefined, command_line, unsettled, features: OnceLock::new() })
    }

    /// The flag that leaves it unknown whether the compiler defines this macro.
    #[inline]
    pub(crate) fn unsettling_flag(&self, name: &[u8]) -> Option<&str> {
        self.unsettled.iter().find(|(_, prefix)| name.starts_with(prefix.as_bytes())).map(|(flag, _)| &**flag)
    }

    /// The compiler's answer to `__has_attribute(name)` or the like; `None` if it is not known.
    pub(crate) fn answer(&self, query: Query, name: &str) -> Option<u64> {
        recorded::answer(
            self.features.get_or_init(|| recorded::Row::nearest(&self.target).features()),
            query,
            name,
        )
    }

    pub(crate) fn is_built_in_header(&self, name: &str) -> bool {
        self.search
            .directories
            .iter()
            .any(|directory| matches!(directory, Directory::BuiltIn(set) if set.text(name, self).is_some()))
    }
}
