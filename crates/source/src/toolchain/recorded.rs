//! What the compilers answered when asked: their macros, what flags do to those, and their features.
//!
//! `padmap-lab record` writes the files. Each is a run of sections; one starts with a line of `@`, the
//! numbers of the targets that share it (`0-3,7`) and perhaps a label. `targets.txt` gives the numbers.

use memchr::{memchr_iter, memchr2, memmem};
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
    CppAttribute,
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

/// A label and its lines.
pub(super) type Section = (&'static str, &'static str);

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

    /// Whether a list such as `0-3,7` has this row.
    fn is_in(self, ranges: &[u8]) -> bool {
        let (mut first, mut number) = (None, 0);
        ranges.iter().chain(b",").any(|&byte| {
            let holds = byte == b',' && (first.take().unwrap_or(number)..=number).contains(&self.0);
            first = first.or((byte == b'-').then_some(number));
            number = if byte.is_ascii_digit() { 10 * number + usize::from(byte - b'0') } else { 0 };
            holds
        })
    }

    /// The label and the lines of each of this target's sections.
    fn sections(self, file: &'static str) -> impl Iterator<Item = Section> {
        let mut start = 0;
        let ends = memchr_iter(b'@', file.as_bytes())
            .filter(move |&at| file[..at].ends_with('\n'))
            .chain([file.len()]);
        ends.filter_map(move |end| {
            let section = &file[std::mem::replace(&mut start, end) + 1..end];
            let (ranges, rest) = section.split_at(memchr2(b' ', b'\n', section.as_bytes())?);
            let (label, lines) = self.is_in(ranges.as_bytes()).then(|| rest.split_once('\n'))??;
            Some((label.trim_ascii_start(), lines))
        })
    }

    /// `#define` lines.
    pub fn macros(self) -> impl Iterator<Item = &'static str> {
        self.sections(MACROS).map(|(_, lines)| lines)
    }

    /// `#define` and `#undef` lines, labelled with their flag. A flag that was tried has a section, though
    /// perhaps an empty one.
    pub fn flag_macros(self) -> Vec<Section> {
        self.sections(FLAG_MACROS).collect()
    }

    /// Names, labelled with the question to which the answer for them is not zero.
    pub fn features(self) -> Vec<Section> {
        self.sections(FEATURES).collect()
    }
}

/// The lines of the sections that have `label`.
pub(super) fn labelled<'s>(
    sections: &'s [Section],
    label: &'s str,
) -> impl Iterator<Item = &'static str> + 's {
    sections.iter().filter(move |section| section.0 == label).map(|section| section.1)
}

/// The starts of the builtins of particular CPUs, which run to many thousands and are not recorded.
const CPU_BUILTINS: &[&str] =
    &["__builtin_ia32_", "__builtin_neon_", "__builtin_altivec_", "__builtin_vsx_", "__builtin_aarch64_"];

pub(super) fn answer(features: &[Section], query: Query, name: &str) -> Option<u64> {
    let label = match query {
        Query::Module => return Some(0),
        Query::Builtin if CPU_BUILTINS.iter().any(|prefix| name.starts_with(prefix)) => return None,
        Query::Attribute | Query::CppAttribute => "__has_attribute",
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
    let finder = memmem::Finder::new(&name);
    // A line is a name and, if that is not 1, the answer.
    let found = labelled(features, label).find_map(|lines| {
        finder
            .find_iter(lines.as_bytes())
            .filter(|&at| at == 0 || lines.as_bytes()[at - 1] == b'\n')
            .find_map(|at| match lines[at + name.len()..].lines().next()? {
                "" => Some(1),
                rest => rest.strip_prefix(' ')?.parse().ok(),
            })
    });
    Some(found.unwrap_or(0))
}
