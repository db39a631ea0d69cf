//! padmap's C front end: from the bytes of a source file to the layouts of its records.
//!
//! It does no I/O; files arrive through [`Files`]. It holds no layout rule; those are in `padmap-abi`.

mod integer;
mod literal;
mod nesting;
mod parse;
mod preprocess;
mod problems;
pub mod rewrite;
mod symbol;
mod token;
mod toolchain;

use std::path::PathBuf;
use std::sync::{Arc, Once};

use padmap_abi::call::Prototype;
use padmap_model::{Diagnostic, Field, Files, Layouts};

use crate::parse::Parser;
pub use crate::parse::{Missing, Question, Request, Selection};
pub use crate::preprocess::Shelf;
use crate::preprocess::{Found, Header, Library, Preprocessor, Storage};
use crate::rewrite::Survey;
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
    user_files: Vec<Arc<Header>>,
}

impl<T> Reading<T> {
    pub fn with<U>(self, result: U) -> Reading<U> {
        self.map(|_| result)
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Reading<U> {
        Reading {
            result: change(self.result),
            diagnostics: self.diagnostics,
            looks_like_cpp: self.looks_like_cpp,
            user_files: self.user_files,
        }
    }

    /// The files that it read, but for system headers.
    pub fn user_files(&self) -> impl ExactSizeIterator<Item = &std::path::Path> {
        self.user_files.iter().map(|header| &*header.path)
    }
}

/// What a unit is read with.
#[derive(Clone, Copy)]
pub struct Reader<'r> {
    pub toolchain: &'r Toolchain,
    pub files: &'r dyn Files,
    pub shelf: &'r Shelf,
}

/// What one unit has.
pub struct Contents {
    pub layouts: Layouts,
    /// Those of the listed records, if the request has `is_new`.
    pub digests: Vec<u64>,
    /// Empty unless it was asked for.
    pub survey: Survey,
}

/// The selected records of `source`; with `surveys`, also what its functions and initialisers do with them.
pub fn read(source: Source, reader: Reader, request: Request, surveys: bool) -> Reading<Contents> {
    let instances = if reader.toolchain.language().is_cpp() { request.instances } else { &[] };
    let names =
        instances.iter().map(|name| Source { path: "<--type>".into(), bytes: name.as_bytes().into() });
    run(
        [source].into_iter().chain(names).collect(),
        reader,
        if surveys { Purpose::Survey } else { Purpose::Layouts },
        |parser| {
            instances.iter().for_each(|name| parser.request_next_input(name));
            let (layouts, digests) = parser.export(request);
            Contents {
                layouts,
                digests,
                survey: if surveys { parser.finish_survey() } else { Survey::default() },
            }
        },
    )
}

/// The value in decimal of a constant expression that follows `source`; `None` if it has none.
pub fn evaluate(expression: &str, source: Source, reader: Reader) -> Reading<Option<String>> {
    let expression = Source { path: "<expression>".into(), bytes: expression.into() };
    run(vec![source, expression], reader, Purpose::Layouts, |parser| {
        parser.evaluate_next_input().map_err(|cause| parser.source.problems.escalate(cause)).ok()
    })
}

/// A value of the type that `name` means at the end of `source`, and the records that it holds. `None` with no
/// error where `name` is one word that is no type's.
pub fn type_named(name: &str, source: Source, reader: Reader) -> Reading<Option<(Field, Layouts)>> {
    let name = Source { path: "<--type>".into(), bytes: name.into() };
    run(vec![source, name], reader, Purpose::Layouts, |parser| {
        parser.export_next_type()?.map_err(|cause| parser.source.problems.escalate(cause)).ok()
    })
}

/// The prototype that `question` asks for at the end of `source`.
pub fn prototype(question: Question, source: Source, reader: Reader) -> Reading<Result<Prototype, Missing>> {
    let function = Source { path: "<--function>".into(), bytes: question.function.into() };
    let varargs = Source { path: "<--varargs>".into(), bytes: question.varargs.into() };
    run(vec![source, function, varargs], reader, Purpose::Call(question), |parser| parser.prototype(question))
}

#[derive(Clone, Copy)]
enum Purpose<'q> {
    Layouts,
    Survey,
    Call(Question<'q>),
}

/// Parses the first of `sources`, and has `finish` go on from there.
fn run<T>(
    sources: Vec<Source>,
    reader: Reader,
    purpose: Purpose,
    finish: impl Fn(&mut Parser) -> T,
) -> Reading<T> {
    let Reader { toolchain, files, shelf } = reader;
    let library = Library::new(files, toolchain, shelf);
    let inputs: Vec<_> =
        sources.into_iter().map(|source| Arc::new(Header::new(source.path, source.bytes))).collect();
    library.follow(Found { header: Arc::clone(&inputs[0]), directory: None });
    let first = Arc::clone(&inputs[0]);
    let inputs: Vec<&Header> = inputs.iter().map(|input| &**input).collect();

    std::thread::scope(|scope| {
        let _stop_reading_ahead = library.finish_on_drop();
        let started = Once::new();
        // A project keeps the cores busy with its other units.
        if shelf.is_shared() {
            started.call_once(|| {});
        }
        // Where no thread can be had, the preprocessor reads every header itself.
        let start_reading_ahead = || {
            started
                .call_once(|| drop(std::thread::Builder::new().spawn_scoped(scope, || library.read_ahead())))
        };
        let mut may_skip = matches!(purpose, Purpose::Layouts);
        loop {
            let storage = Storage::default();
            let mut parser = Parser::new(
                Preprocessor::new(toolchain, &library, &storage, &inputs, &start_reading_ahead),
                may_skip,
            );
            parser.source.user_files.push(first.clone());
            match purpose {
                Purpose::Layouts => {}
                Purpose::Survey => parser.start_survey(),
                Purpose::Call(question) => parser.seek(question),
            }
            parser.translation_unit();
            let result = finish(&mut parser);
            // An error may come of something hidden in the text that was skipped.
            let suspect = parser.source.needs_full_expansion || parser.source.problems.errors() > 0;
            if !(suspect && parser.has_skipped) {
                return Reading {
                    result,
                    diagnostics: diagnostics(&parser.source),
                    looks_like_cpp: parser.source.looks_like_cpp,
                    user_files: std::mem::take(&mut parser.source.user_files),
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
