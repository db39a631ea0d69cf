//! Has real tools build binaries, and holds what padmap reads in them against the compiler's own numbers.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use padmap::{Input, Layouts, Options, Record};
use tempfile::TempDir;

use crate::check::{self, Scope};
use crate::compiler::RealCompiler;
use crate::{probe, random};

/// A folder in which a shell script has made something.
pub struct Build(TempDir);

impl Build {
    /// Writes `files`, and runs `script` among them with `compiler` as `$CC`.
    pub fn new(files: &[(&str, &str)], compiler: &str, script: &str) -> Result<Self> {
        let build = Self(tempfile::tempdir()?);
        for (name, text) in files {
            std::fs::write(build.path(name), text)?;
        }
        build.run(compiler, script)?;
        Ok(build)
    }

    /// Returns what `script` prints.
    pub fn run(&self, compiler: &str, script: &str) -> Result<String> {
        let done = Command::new("sh")
            .args(["-ec", script])
            .env("CC", compiler)
            .current_dir(self.0.path())
            .output()?;
        let complaint: String = String::from_utf8_lossy(&done.stderr).chars().take(1000).collect();
        ensure!(
            done.status.success(),
            "this fails with {compiler}; .ci/run lists the packages:\n{script}\n{complaint}"
        );
        Ok(String::from_utf8_lossy(&done.stdout).into_owned())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn input(&self, name: &str) -> Input {
        Input::File(self.path(name))
    }

    /// The records of the file `name`, which must come with no error.
    pub fn layouts(&self, name: &str) -> Result<Layouts> {
        layouts(&self.path(name), &Options::default())
    }
}

pub fn layouts(path: &Path, options: &Options) -> Result<Layouts> {
    let report = padmap::show(vec![Input::File(path.to_owned())], options)?;
    ensure!(!report.has_errors(), "padmap refuses: {}", report.diagnostics[0]);
    Ok(report.layouts)
}

/// Checks that padmap has every size that pahole prints from DWARF. Returns how many those are.
pub fn agrees_with_pahole(path: &Path) -> Result<usize> {
    let layouts = layouts(path, &Options::default())?;
    let ours: HashSet<_> = layouts
        .records()
        .flat_map(|record| record.names().map(|name| format!("{name}\t{}", record.size)))
        .collect();
    let done = Command::new("pahole")
        .args(["-F", "dwarf", "--sizes"])
        .arg(path)
        .output()
        .context("cannot run pahole")?;
    let printed = String::from_utf8_lossy(&done.stdout);
    // The last column counts holes.
    let theirs: HashSet<_> = printed.lines().filter_map(|line| Some(line.rsplit_once('\t')?.0)).collect();
    let missing: Vec<_> = theirs.iter().filter(|&&size| !ours.contains(size)).take(5).collect();
    ensure!(done.status.success() && missing.is_empty(), "padmap lacks {missing:?} in {}", path.display());
    Ok(theirs.len())
}

/// Random records, a variable of each so that every format describes it, and what the compiler says of them.
pub struct Sample {
    compiler: RealCompiler,
    /// Whether the format has no word for `_Atomic`, for a vector or for a typedef's alignment.
    is_lossy: bool,
    source: String,
    from_source: Layouts,
    measured: Vec<String>,
}

/// How many numbers were read, and how many of those the binary does not record.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub records: usize,
    pub members: usize,
    pub unknown_sizes: usize,
}

/// Clang rounds the sizes of atomics and vectors up, which a lossy format cannot show. BTF has no complex numbers.
fn without_lost_types(source: &str) -> String {
    let source = source
        .replace("_Atomic(", "__typeof__(")
        .replace("_Atomic ", "")
        .replace("_Complex long double", "double")
        .replace("_Complex ", "");
    let odd_vectors = [3, 5, 6, 7].map(|count| format!("ext_vector_type({count})"));
    odd_vectors.iter().fold(source, |source, odd| source.replace(odd, "ext_vector_type(4)"))
}

/// Given `aligned` and then `vector_size`, GCC records the typedef as one of the element type.
pub(crate) fn without_misrecorded_vectors(source: &str) -> String {
    let mended = source.lines().map(|line| {
        match (line.find("__attribute__((aligned"), line.find("__attribute__((vector_size")) {
            (Some(aligned), Some(vector)) if aligned < vector => {
                [&line[..aligned], &line[vector..], "\n"].concat()
            }
            _ => [line, "\n"].concat(),
        }
    });
    mended.collect()
}

impl Sample {
    pub fn new(compiler: RealCompiler, seed: u64, count: usize, is_lossy: bool) -> Result<Self> {
        let mut source = random::records(compiler.target, &[], seed, count);
        if compiler.target.is_gcc() {
            source = without_misrecorded_vectors(&source);
        }
        if is_lossy {
            source = without_lost_types(&source);
        }
        let from_source = check::layouts(compiler.target, &[], source.as_bytes(), Scope::Own)?;
        let measured = probe::measured(&compiler, &[], source.as_bytes(), &from_source)?;
        check::same_lines(compiler.target, &probe::computed(&from_source), &measured)?;
        for (index, (name, record)) in probe::nameable(&from_source).enumerate() {
            if record.name.is_some() {
                writeln!(source, "static __attribute__((used)) {name} variable{index};")?;
            }
        }
        Ok(Self { compiler, is_lossy, source, from_source, measured })
    }

    /// Runs `script`, which makes the file `out` of `a.c` and `b.c`. Both have all the records.
    pub fn check(&self, script: &str) -> Result<Tally> {
        let (a, b) = (
            format!("{}int main(void) {{ return 0; }}\n", self.source),
            format!("{}int other;\n", self.source),
        );
        let build =
            Build::new(&[("a.c", &a), ("b.c", &b)], &(self.compiler.command.join(" ") + " -w"), script)?;
        let read = || self.compare(&build.layouts("out")?);
        read().with_context(|| format!("{} with `{script}`", self.compiler.target))
    }

    fn compare(&self, binary: &Layouts) -> Result<Tally> {
        let (source, mut tally) = (&self.from_source, Tally::default());
        let mut by_name: HashMap<&str, Vec<&Record>> = HashMap::new();
        for record in binary.records() {
            let names: HashSet<_> = record.names().collect();
            names.into_iter().for_each(|name| by_name.entry(name).or_default().push(record));
        }
        // A record with no name is found through the member that has it.
        let mut twins: HashMap<*const Record, &Record> = HashMap::new();
        let mut waiting = Vec::new();
        for (name, record) in source.records().filter_map(|record| Some((record.name.as_deref()?, record))) {
            match by_name.get(name).map(Vec::as_slice) {
                Some(&[twin]) => waiting.push((record, twin)),
                other => anyhow::bail!("{name} is listed {} times", other.map_or(0, <[_]>::len)),
            }
        }
        while let Some((record, twin)) = waiting.pop() {
            twins.insert(record, twin);
            let pairs = source.members(record).zip(binary.members(twin));
            let held = pairs
                .filter_map(|(own, other)| Some((&source[own.field.record?], &binary[other.field.record?])));
            waiting.extend(held.filter(|(own, _)| own.name.is_none()));
        }

        // What the binary does not record is taken from the source, which agrees with the compiler.
        let mut lines = Vec::new();
        for (name, record) in probe::nameable(source) {
            let twin =
                twins.get(&std::ptr::from_ref(record)).with_context(|| format!("{name} is missing"))?;
            let own_sizes =
                source.members(record).map(|member| member.field.bit_size).chain(std::iter::repeat(0));
            let members = binary.members(twin).zip(own_sizes).map(|(member, own_size)| {
                tally.members += 1;
                tally.unknown_sizes += usize::from(member.field.known_size().is_none());
                let name = member.field.name.clone().unwrap_or_default();
                (
                    name,
                    member.known_offset().unwrap_or(u64::MAX),
                    member.field.known_size().unwrap_or(own_size),
                )
            });
            // Where a typedef's alignment is not recorded, it is only another name for its record.
            let align = twin.align.filter(|_| twin.name == record.name || !self.is_lossy);
            lines.push(probe::line(name, twin.size, align.or(record.align).map_or(0, u64::from), members));
            tally.records += 1;
        }
        check::same_lines(self.compiler.target, &lines, &self.measured)?;
        // BTF and CodeView also lack some arithmetic types, such as `_BitInt`.
        ensure!(
            tally.unknown_sizes * if self.is_lossy { 20 } else { 50 } <= tally.members,
            "too many sizes are unknown: {tally:?}"
        );
        Ok(tally)
    }
}
