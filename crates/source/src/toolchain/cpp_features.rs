//! What compilers and libraries say of themselves in C++, as the lab records it.
//!
//! A line has its source, a name, and the value under each of [`STANDARDS`], or `-` where there is none.

const FEATURES: &str = include_str!("data/cpp-features.txt");
const STANDARDS: [u16; 6] = [1998, 2011, 2014, 2017, 2020, 2023];

/// The names that `source` has under `standard`, each with its value if it has one.
fn rows(source: &str, standard: u16) -> impl Iterator<Item = (&'static str, Option<&'static str>)> {
    let column = STANDARDS.partition_point(|&known| known < standard);
    FEATURES.lines().filter_map(move |line| {
        let mut words = line.strip_prefix(source)?.strip_prefix(' ')?.split(' ');
        Some((words.next()?, words.nth(column).filter(|&value| value != "-")))
    })
}

/// `#define` lines.
pub(super) fn macros(source: &str, standard: u16) -> String {
    rows(source, standard)
        .filter_map(|(name, value)| Some(["#define ", name, " ", value?, "\n"]))
        .flatten()
        .collect()
}

/// `None` if C++ has no answer of its own.
pub(super) fn answer(compiler: &str, question: &str, name: &str, standard: u16) -> Option<u64> {
    let (_, value) = rows(&format!("{compiler}:{question}"), standard).find(|row| row.0 == name)?;
    Some(value.and_then(|value| value.trim_end_matches('L').parse().ok()).unwrap_or(0))
}
