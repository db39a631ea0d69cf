//! The compilers' layouts, kept so that the default tests need no compiler.
//!
//! `recorded/TARGET.txt` has a section for each file of `cases/` that applies to the target, and one for a
//! file of random records.

use std::path::PathBuf;

use anyhow::{Context, Result};
use padmap::Target;

use crate::check::{self, Scope};
use crate::compiler::RealCompiler;
use crate::{in_workspace, probe, random, words};

const SEED: u64 = 2027;
const RANDOM_RECORDS: usize = 60;

pub struct Case {
    pub name: String,
    pub source: Vec<u8>,
    pub flags: Vec<String>,
}

/// A case's first line is `// targets:` and either `all` or the ends or starts of targets' names; a line
/// `// flags:` may follow.
pub fn cases(target: Target) -> Result<Vec<Case>> {
    let folder = in_workspace("crates/lab/cases");
    let mut paths = std::fs::read_dir(&folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    let mut cases = Vec::new();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "c")) {
        let source = std::fs::read(path)?;
        let text = String::from_utf8_lossy(&source);
        let setting = |name: &str| text.lines().take(2).find_map(|line| line.strip_prefix(name)).map(words);
        let wanted =
            setting("// targets:").with_context(|| format!("{} names no targets", path.display()))?;
        let name = target.row_name();
        if wanted.iter().any(|wanted| wanted == "all" || name.starts_with(wanted) || name.ends_with(wanted)) {
            let mut flags =
                vec!["-ffreestanding".to_owned(), format!("-I{}", folder.join("include").display())];
            // The compiler's own headers, and no C library's. The macro keeps GCC's `limits.h` from looking for one.
            flags.push(if target.is_gcc() { "-D_LIBC_LIMITS_H_" } else { "-nostdlibinc" }.to_owned());
            flags.extend(setting("// flags:").unwrap_or_default());
            cases.push(Case {
                name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                source,
                flags,
            });
        }
    }
    cases.push(Case {
        name: "random".to_owned(),
        source: random::records(target, &[], SEED, RANDOM_RECORDS).into_bytes(),
        flags: Vec::new(),
    });
    Ok(cases)
}

pub fn path(target: Target) -> PathBuf {
    in_workspace("crates/lab/recorded").join(target.row_name().replace(':', ".") + ".txt")
}

fn lines(
    target: Target,
    describe: impl Fn(&Case, &padmap::Layouts) -> Result<Vec<String>>,
) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for case in cases(target)? {
        let layouts = check::layouts(
            target,
            &[&case.flags[..], &words("-nostdlibinc")].concat(),
            &case.source,
            Scope::Own,
        )
        .with_context(|| case.name.clone())?;
        lines.push(format!("== {}", case.name));
        lines.extend(describe(&case, &layouts).with_context(|| case.name.clone())?);
    }
    Ok(lines)
}

/// What the target's file should hold, by padmap.
pub fn computed(target: Target) -> Result<Vec<String>> {
    lines(target, |_, layouts| Ok(probe::computed(layouts)))
}

/// What the target's file should hold, by its compiler.
pub fn measured(compiler: &RealCompiler) -> Result<Vec<String>> {
    lines(compiler.target, |case, layouts| probe::measured(compiler, &case.flags, &case.source, layouts))
}

pub fn stored(target: Target) -> Result<Vec<String>> {
    let text =
        std::fs::read_to_string(path(target)).with_context(|| format!("nothing is recorded for {target}"))?;
    Ok(text.lines().map(str::to_owned).collect())
}

/// Writes the target's file, and returns its length in lines.
pub fn record(compiler: &RealCompiler) -> Result<usize> {
    let lines = measured(compiler)?;
    std::fs::write(path(compiler.target), lines.join("\n") + "\n")?;
    Ok(lines.len())
}
