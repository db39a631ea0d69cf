//! Where every byte of a C type lies, for any compiler and CPU, without that compiler.
//!
//! ```
//! use padmap::{Input, Options};
//!
//! let source = Input::text("point.h", "struct Point { char tag; double x; };");
//! let options = Options { target: Some("i686-unknown-linux-gnu".parse()?), ..Options::default() };
//! let report = padmap::show(vec![source], &options)?;
//!
//! let point = report.layouts.record("Point").expect("it is resolved");
//! assert_eq!((point.size, point.align), (12, Some(4)));
//! assert_eq!(point.fields[1].bit_offset, 32);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod binary;
mod host;
mod input;
mod selection;

use std::path::PathBuf;
use std::sync::Arc;

pub use padmap_abi::{Compiler, Target, TargetError};
pub use padmap_analysis::{compare, parts};
pub use padmap_binary::Error as BinaryError;
pub use padmap_model::{
    Address, Diagnostic, Endian, Event, Explanation, Field, Gap, Global, Image, ImageFormat, Known, Layouts,
    Location, Mapping, Member, Naming, Part, Place, Progress, Reason, Record, RecordId, RecordKind, Role,
    Rule, Section, SectionGlobals, Severity, Step, Unresolved, VariableAt,
};
pub use padmap_report as report;
pub use padmap_source::ToolchainError;
use padmap_source::{Language, Reading, Request, Selection, Source, Toolchain};
use rayon::prelude::*;

pub use crate::binary::{DebugInfo, Globals, globals, image, place};
use crate::host::Disk;
pub use crate::input::Input;
use crate::input::Loaded;
use crate::selection::Patterns;

/// How to read the inputs, and what to take from them.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `None` for the target that `flags` name, or else this machine. A binary has its own, and this only
    /// chooses among the parts of a fat file.
    pub target: Option<Target>,
    /// A compiler's command line: `-I`, `-D`, `-fshort-enums` and so on.
    pub flags: Vec<String>,
    /// Only the records with these tags or typedef names, which may be globs. They are looked for everywhere.
    pub types: Vec<String>,
    /// Also list the records of system headers.
    pub all: bool,
    /// Give each record from source its [`Explanation`].
    pub explain: bool,
    pub debug_info: DebugInfo,
    /// Advanced as binaries are read, for another thread to watch.
    pub progress: Arc<Progress>,
}

/// Something that stops all the work. What is wrong with the source itself is a [`Diagnostic`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: std::io::Error },
    #[error("{}: {cause}", path.display())]
    Binary { path: PathBuf, cause: BinaryError },
    #[error("{} is a binary, and this needs source", .0.display())]
    NotSource(PathBuf),
    #[error("{} is not an ELF, PE or Mach-O file", .0.display())]
    NotBinary(PathBuf),
    #[error("{} is for {own}, and the inputs before it are for {others}; give them one at a time", path.display())]
    MixedTargets { path: PathBuf, own: String, others: String },
    #[error("'{pattern}' is not a glob: {cause}")]
    Glob { pattern: String, cause: &'static str },
    #[error(transparent)]
    Toolchain(#[from] ToolchainError),
}

/// The layouts that the input settles, and what is wrong with it.
#[derive(Clone, Debug)]
pub struct Report {
    pub layouts: Layouts,
    pub diagnostics: Vec<Diagnostic>,
}

impl Report {
    /// True whenever a record is unresolved, too.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// A constant expression's value, if it has one, and what is wrong with it or with the input before it.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// In decimal.
    pub value: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Options {
    fn toolchain(&self, language: Language) -> Result<Toolchain, Error> {
        Ok(Toolchain::new(self.target, language, &self.flags, &host::host(), &Disk)?)
    }

    /// Has `read` read `source` in its language. One that names none is C, unless it is plainly C++.
    fn read<T>(
        &self,
        source: Source,
        read: impl Fn(Source, &Toolchain) -> Reading<T>,
    ) -> Result<Reading<T>, Error> {
        let named = input::language(&source.path);
        let toolchain = self.toolchain(named.unwrap_or(Language::C))?;
        if named.is_some()
            || self.flags.iter().any(|flag| flag.starts_with("-x") || flag.starts_with("-std="))
        {
            return Ok(read(source, &toolchain));
        }
        let as_c = read(source.clone(), &toolchain);
        let errors = |reading: &Reading<T>| {
            reading.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count()
        };
        if !as_c.looks_like_cpp || errors(&as_c) == 0 {
            return Ok(as_c);
        }
        let as_cpp = read(source, &self.toolchain(Language::Cpp)?);
        Ok(if errors(&as_cpp) <= errors(&as_c) { as_cpp } else { as_c })
    }
}

/// Lays out the records of `inputs`, each of which is a translation unit of its own or a binary.
pub fn show(inputs: Vec<Input>, options: &Options) -> Result<Report, Error> {
    show_loaded(inputs.into_iter().map(Input::load), options)
}

fn show_loaded(
    inputs: impl Iterator<Item = Result<Loaded, Error>>,
    options: &Options,
) -> Result<Report, Error> {
    let patterns = Patterns::new(&options.types)?;
    let accepts = |name: &str| patterns.offer(name, false);
    let selection = match options.all {
        _ if !patterns.is_empty() => Selection::Named(&accepts),
        true => Selection::All,
        false => Selection::Own,
    };
    let request = Request { selection, explain: options.explain };

    let mut report = Report { layouts: Layouts::default(), diagnostics: Vec::new() };
    let mut binaries = Vec::new();
    for (index, input) in inputs.enumerate() {
        let (path, layouts, diagnostics) = match input? {
            Loaded::Source(source) => {
                let path = source.path.clone();
                let reading = options.read(source, |source, toolchain| {
                    padmap_source::read(source, toolchain, &Disk, request)
                })?;
                (path, reading.result, reading.diagnostics)
            }
            Loaded::Binary(binary) => {
                let reading = binary::layouts(&binary, &patterns, false, options)?;
                let path = binary.path.clone();
                binaries.extend((!patterns.are_all_matched()).then_some(binary));
                (path, reading.result, reading.diagnostics)
            }
        };
        match index {
            0 => report.layouts = layouts,
            _ if is_for_one_cpu(&report.layouts, &layouts) => report.layouts.merge(layouts),
            _ => {
                return Err(Error::MixedTargets { path, own: layouts.target, others: report.layouts.target });
            }
        }
        add_new(&mut report.diagnostics, diagnostics);
    }
    // Only now are all their names needed, to suggest from.
    for binary in binaries.iter().filter(|_| !patterns.are_all_matched()) {
        binary::layouts(binary, &patterns, true, options)?;
    }
    report.diagnostics.extend(patterns.unmatched());
    Ok(report)
}

/// An object file seldom says what system it is for, so only the CPUs are compared.
fn is_for_one_cpu(one: &Layouts, other: &Layouts) -> bool {
    let cpu = |layouts: &Layouts| {
        let known = layouts.target.parse().ok().map(|target: Target| target.platform.family().to_owned());
        (
            known.unwrap_or_else(|| layouts.target.split('-').take(1).collect()),
            layouts.endian,
            layouts.word_size,
        )
    };
    one.target == other.target || cpu(one) == cpu(other)
}

fn add_new(diagnostics: &mut Vec<Diagnostic>, mut more: Vec<Diagnostic>) {
    more.retain(|diagnostic| !diagnostics.contains(diagnostic));
    diagnostics.append(&mut more);
}

/// Lays out `inputs` on each of `targets`, as [`compare::Comparison::new`] wants them. `options.target` is
/// not used.
pub fn show_each(
    inputs: Vec<Input>,
    targets: &[Target],
    options: &Options,
) -> Result<(Vec<Layouts>, Vec<Diagnostic>), Error> {
    let inputs = inputs.into_iter().map(Input::load).collect::<Result<Vec<_>, _>>()?;
    let on_target = |&target: &Target| {
        show_loaded(inputs.iter().cloned().map(Ok), &Options { target: Some(target), ..options.clone() })
    };
    let reports = targets.par_iter().map(on_target).collect::<Result<Vec<_>, _>>()?;

    // What is wrong on some targets only says on which.
    let mut diagnostics = Vec::new();
    reports.iter().for_each(|report| add_new(&mut diagnostics, report.diagnostics.clone()));
    // A `--type` that only some targets define is a difference, not an error.
    diagnostics.retain(|diagnostic| {
        diagnostic.excerpt.is_some() || reports.iter().all(|report| report.diagnostics.contains(diagnostic))
    });
    for diagnostic in &mut diagnostics {
        let affected: Vec<_> = reports
            .iter()
            .filter(|report| report.diagnostics.contains(diagnostic))
            .map(|report| &*report.layouts.target)
            .collect();
        match affected[..] {
            _ if affected.len() == reports.len() => {}
            [only] if diagnostic.message.contains(only) => {}
            [only] => diagnostic.message += &format!(" (on {only})"),
            _ => diagnostic.message += &format!(" (on {} and {} more)", affected[0], affected.len() - 1),
        }
    }
    Ok((reports.into_iter().map(|report| report.layouts).collect(), diagnostics))
}

/// Evaluates a C constant expression as if it stood at the end of `input`.
///
/// With no input it may use what `<stddef.h>`, `<stdint.h>`, `<limits.h>` and their kin declare.
pub fn eval(expression: &str, input: Option<Input>, options: &Options) -> Result<Evaluation, Error> {
    let input = input.unwrap_or_else(|| {
        let headers = ["stddef", "stdint", "limits", "float", "stdbool", "stdalign", "stdarg"];
        let includes =
            headers.map(|name| format!("#if __has_include(<{name}.h>)\n#include <{name}.h>\n#endif\n"));
        Input::text("<built-in>", includes.concat())
    });
    let reading = options.read(input.source()?, |source, toolchain| {
        padmap_source::evaluate(expression, source, toolchain, &Disk)
    })?;
    Ok(Evaluation { value: reading.result, diagnostics: reading.diagnostics })
}
