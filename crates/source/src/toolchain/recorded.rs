//! What the compilers answered when asked: their macros, what flags do to those, and their features.
//!
//! `padmap-lab record` writes the files. Each is a run of sections; one starts with a line of `@`, the
//! numbers of the targets that share it (`0-3,7`) and perhaps a label. `targets.txt` gives the numbers.

use memchr::memmem;
use padmap_abi::Target;

const TARGETS: &str = include_str!("data/targets.txt");
const MACROS: &str = include_str!("data/macros.txt");
const FLAG_MACROS: &str = include_str!("data/flag-macros.txt");
const FEATURES: &str = include_str!("data/features.txt");

/// A question that the preprocessor can put to the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Attribute,
    CAttribute,
    Declspec,
    Builtin,
    Feature,
    Extension,
    TargetArch,
    TargetOs,
    TargetVendor,
    TargetEnvironment,
    Module,
}

/// A target's number in the recorded files.
#[derive(Clone, Copy)]
pub(super) struct Row(usize);

impl Row {
    pub fn named(name: &str) -> Option<Self> {
        TARGETS.lines().position(|line| line == name).map(Self)
    }

    /// The target's own row, or for one that no compiler at hand can speak for, the nearest.
    pub fn nearest(target: &Target) -> Self {
        let imitation = || Self::named(&format!("{}:clang", target.platform.triple));
        Self::named(&target.row_name()).or_else(imitation).unwrap_or(Self(0))
    }

    fn is_in(self, ranges: &str) -> bool {
        ranges.split(',').any(|range| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            first.parse().is_ok_and(|first: usize| first <= self.0)
                && last.parse().is_ok_and(|last: usize| self.0 <= last)
        })
    }

    /// The lines of each of this target's sections that has `label`.
    fn sections(self, file: &'static str, label: &str) -> impl Iterator<Item = &'static str> {
        let mut start = 0;
        let ends = memmem::find_iter(file.as_bytes(), "\n@").map(|newline| newline + 1).chain([file.len()]);
        ends.filter_map(move |end| {
            let (heading, lines) =
                file[std::mem::replace(&mut start, end)..end].strip_prefix('@')?.split_once('\n')?;
            let ranges =
                heading.strip_suffix(label)?.strip_suffix(' ').or(label.is_empty().then_some(heading))?;
            self.is_in(ranges).then_some(lines)
        })
    }

    /// `#define` lines.
    pub fn macros(self) -> impl Iterator<Item = &'static str> {
        self.sections(MACROS, "")
    }

    /// `#define` and `#undef` lines. A flag that was tried has a section, though perhaps an empty one.
    pub fn flag_macros(self, flag: &str) -> impl Iterator<Item = &'static str> {
        self.sections(FLAG_MACROS, flag)
    }
}

/// The starts of the builtins of particular CPUs, which run to many thousands and are not recorded.
const CPU_BUILTINS: &[&str] =
    &["__builtin_ia32_", "__builtin_neon_", "__builtin_altivec_", "__builtin_vsx_", "__builtin_aarch64_"];

pub(super) fn answer(target: &Target, query: Query, name: &str) -> Option<u64> {
    let label = match query {
        Query::Module => return Some(0),
        Query::Builtin if CPU_BUILTINS.iter().any(|prefix| name.starts_with(prefix)) => return None,
        Query::Attribute => "__has_attribute",
        Query::CAttribute => "__has_c_attribute",
        Query::Declspec => "__has_declspec_attribute",
        Query::Builtin => "__has_builtin",
        Query::Feature => "__has_feature",
        Query::Extension => "__has_extension",
        Query::TargetArch => "__is_target_arch",
        Query::TargetOs => "__is_target_os",
        Query::TargetVendor => "__is_target_vendor",
        Query::TargetEnvironment => "__is_target_environment",
    };
    let plain = |word: &'_ str| -> String {
        word.strip_prefix("__")
            .and_then(|word| word.strip_suffix("__"))
            .filter(|_| query != Query::Builtin)
            .unwrap_or(word)
            .to_owned()
    };
    let name = name.split("::").map(plain).collect::<Vec<_>>().join("::");
    // A line is a name and, if that is not 1, the answer.
    let found = Row::nearest(target).sections(FEATURES, label).find_map(|lines| {
        memmem::find_iter(lines.as_bytes(), &name)
            .filter(|&at| at == 0 || lines.as_bytes()[at - 1] == b'\n')
            .find_map(|at| match lines[at + name.len()..].lines().next()? {
                "" => Some(1),
                rest => rest.strip_prefix(' ')?.parse().ok(),
            })
    });
    Some(found.unwrap_or(0))
}
