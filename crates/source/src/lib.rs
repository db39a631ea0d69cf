//! padmap's C front end: from the bytes of a source file to the layouts of its records.
//!
//! It does no I/O; files arrive through [`Files`]. It holds no layout rule; those are in `padmap-abi`.

mod integer;
mod literal;
mod nesting;
mod parse;
mod preprocess;
mod problems;
mod symbol;
mod token;
mod toolchain;

use std::path::PathBuf;
use std::sync::{Arc, Once};

use padmap_model::{Diagnostic, Files, Layouts};

use crate::parse::Parser;
pub use crate::parse::{Request, Selection};
use crate::preprocess::{Found, Header, Library, Preprocessor, Storage};
pub use crate::toolchain::{Host, Language, Toolchain, ToolchainError};

/// The most diagnostics of each severity that are returned.
const MAX_DIAGNOSTICS: usize = 30;

/// A source file. Its path is for messages, and for finding the headers beside it.
#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

/// What came of reading one source.
pub struct Reading<T> {
    pub result: T,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether something that was refused as C would make sense as C++.
    pub looks_like_cpp: bool,
}

/// The layouts of the selected records of `source`.
pub fn read(source: Source, toolchain: &Toolchain, files: &dyn Files, request: Request) -> Reading<Layouts> {
    run(vec![source], toolchain, files, |parser| parser.export(request))
}

/// The value in decimal of a constant expression that follows `source`; `None` if it has none.
pub fn evaluate(
    expression: &str,
    source: Source,
    toolchain: &Toolchain,
    files: &dyn Files,
) -> Reading<Option<String>> {
    let expression = Source { path: "<expression>".into(), bytes: expression.into() };
    run(vec![source, expression], toolchain, files, |parser| {
        parser.evaluate_next_input().map_err(|cause| parser.source.problems.escalate(cause)).ok()
    })
}

/// Parses the first of `sources`, and has `finish` go on from there.
fn run<T>(
    sources: Vec<Source>,
    toolchain: &Toolchain,
    files: &dyn Files,
    finish: impl Fn(&mut Parser) -> T,
) -> Reading<T> {
    let library = Library::new(files, toolchain);
    let inputs: Vec<_> =
        sources.into_iter().map(|source| Arc::new(Header::new(source.path, source.bytes))).collect();
    library.follow(Found { header: Arc::clone(&inputs[0]), directory: None });
    let inputs: Vec<&Header> = inputs.iter().map(|input| &**input).collect();

    std::thread::scope(|scope| {
        let _stop_reading_ahead = library.finish_on_drop();
        let started = Once::new();
        // Where no thread can be had, the preprocessor reads every header itself.
        let start_reading_ahead = || {
            started
                .call_once(|| drop(std::thread::Builder::new().spawn_scoped(scope, || library.read_ahead())))
        };
        let mut may_skip = true;
        loop {
            let storage = Storage::default();
            let mut parser = Parser::new(
                Preprocessor::new(toolchain, &library, &storage, &inputs, &start_reading_ahead),
                may_skip,
            );
            parser.translation_unit();
            let result = finish(&mut parser);
            // An error may come of something hidden in the text that was skipped.
            let suspect = parser.source.needs_full_expansion || parser.source.problems.errors() > 0;
            if !(suspect && parser.has_skipped) {
                return Reading {
                    result,
                    diagnostics: diagnostics(&parser.source),
                    looks_like_cpp: parser.source.looks_like_cpp,
                };
            }
            may_skip = false;
        }
    })
}

fn diagnostics(source: &Preprocessor) -> Vec<Diagnostic> {
    let mut shown = Vec::new();
    let mut counts = [0, 0];
    for (severity, problem) in source.problems.shown() {
        counts[severity as usize] += 1;
        if counts[severity as usize] <= MAX_DIAGNOSTICS {
            let excerpt = Some(source.sources.excerpt(problem.at));
            shown.push(Diagnostic {
                severity,
                message: problem.message.clone(),
                help: problem.help.clone(),
                excerpt,
            });
        }
    }
    if let Some(more @ 1..) = source.problems.errors().checked_sub(MAX_DIAGNOSTICS) {
        shown.push(Diagnostic::error(format!("{more} more errors are not shown")));
    }
    shown
}
