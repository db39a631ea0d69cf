const MOST_SUGGESTIONS: usize = 4;
const LEAST_SIMILARITY: f64 = 0.55;

/// The few candidates that look most like `wanted`, best first.
pub fn near_names<'a>(wanted: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let wanted = wanted.to_lowercase();
    let similarity = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let by_edits = strsim::normalized_damerau_levenshtein(&wanted, &candidate);
        if candidate.contains(&wanted) || strsim::damerau_levenshtein(&wanted, &candidate) <= 1 {
            by_edits.max(LEAST_SIMILARITY + by_edits / 3.0)
        } else {
            by_edits
        }
    };
    let mut scored: Vec<_> = candidates.into_iter().map(|name| (similarity(name), name)).collect();
    scored.retain(|(score, _)| *score >= LEAST_SIMILARITY);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.dedup();
    scored.into_iter().take(MOST_SUGGESTIONS).map(|(_, name)| name).collect()
}

/// Whether `typed` is `meant` but for its case and a slip, or for a long word two.
pub fn is_typo_of(typed: &str, meant: &str) -> bool {
    typed.len().abs_diff(meant.len()) <= 2
        && strsim::damerau_levenshtein(&typed.to_lowercase(), meant) <= 1 + meant.len() / 9
}
