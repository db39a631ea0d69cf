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
//! assert_eq!((point.size, point.align), (12, 4));
//! assert_eq!(point.fields[1].bit_offset, 32);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod host;
mod input;
mod selection;

use std::path::PathBuf;

pub use padmap_abi::{Compiler, Target, TargetError};
pub use padmap_model::{
    Diagnostic, Field, Layouts, Location, Naming, Record, RecordId, RecordKind, Severity, Unresolved,
};
pub use padmap_report as report;
pub use padmap_source::ToolchainError;
use padmap_source::{Selection, Toolchain};

use crate::host::Disk;
pub use crate::input::Input;
use crate::selection::Patterns;

/// How to read the inputs, and what to take from them.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `None` for the target that `flags` name, or else this machine.
    pub target: Option<Target>,
    /// A compiler's command line: `-I`, `-D`, `-fshort-enums` and so on.
    pub flags: Vec<String>,
    /// Only the records with these tags or typedef names, which may be globs. They are looked for everywhere.
    pub types: Vec<String>,
    /// Also list the records of system headers.
    pub all: bool,
}

/// Something that stops all the work. What is wrong with the source itself is a [`Diagnostic`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: std::io::Error },
    #[error("{} is {kind}, and padmap reads C source", path.display())]
    NotC { path: PathBuf, kind: &'static str },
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
    fn toolchain(&self) -> Result<Toolchain, Error> {
        Ok(Toolchain::new(self.target, &self.flags, &host::host(), &Disk)?)
    }

    fn forces_c(&self) -> bool {
        self.flags.iter().any(|flag| flag.starts_with("-x"))
    }
}

/// Lays out the records of `inputs`, each of which is a translation unit of its own.
pub fn show(inputs: Vec<Input>, options: &Options) -> Result<Report, Error> {
    let toolchain = options.toolchain()?;
    let patterns = Patterns::new(&options.types)?;
    let accepts = |name: &str| patterns.accepts(name);
    let selection = match options.all {
        _ if !options.types.is_empty() => Selection::Named(&accepts),
        true => Selection::All,
        false => Selection::Own,
    };

    let layouts = Layouts { target: toolchain.target.to_string(), ..Layouts::default() };
    let mut report = Report { layouts, diagnostics: Vec::new() };
    for (index, input) in inputs.into_iter().enumerate() {
        let (layouts, mut diagnostics) =
            padmap_source::read(input.load(options.forces_c())?, &toolchain, &Disk, selection);
        match index {
            0 => report.layouts = layouts,
            _ => report.layouts.merge(layouts),
        }
        diagnostics.retain(|diagnostic| !report.diagnostics.contains(diagnostic));
        report.diagnostics.append(&mut diagnostics);
    }
    report.diagnostics.extend(patterns.unmatched());
    Ok(report)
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
    let (value, diagnostics) =
        padmap_source::evaluate(expression, input.load(options.forces_c())?, &options.toolchain()?, &Disk);
    Ok(Evaluation { value, diagnostics })
}
