//! Runs each command. Results go to standard output, and all else to standard error.

mod arguments;

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use padmap::report::{self, TextOptions};
use padmap::{Diagnostic, Layouts, Target};

use self::arguments::{Arguments, Command, Eval, Format, Show, Sort, Targets, input};

/// The most rows that `--expand` may make of one record.
const MAX_EXPANDED_FIELDS: usize = 1_000_000;

pub enum Outcome {
    Sound,
    /// They have been reported.
    Errors,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Library(#[from] padmap::Error),
    #[error("cannot write the output: {0}")]
    Write(#[from] io::Error),
    #[error(
        "'{0}' opens to more than {MAX_EXPANDED_FIELDS} members; give --expand a depth, as in --expand=2"
    )]
    TooManyRows(String),
}

pub fn run() -> Result<Outcome, Failure> {
    let matches = Arguments::command().get_matches();
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let matches = matches.subcommand().map_or(&matches, |(_, of_command)| of_command);
    match arguments.command.unwrap_or(Command::Show(arguments.show)) {
        Command::Show(arguments) => show(arguments, matches),
        Command::Eval(arguments) => eval(arguments, matches),
        Command::Targets(arguments) => targets(arguments),
    }
}

/// Has `write` write to standard output, in colour if that is a terminal.
fn print(write: impl FnOnce(bool, &mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let color = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    let mut out = AutoStream::new(
        io::stdout().lock(),
        if color { ColorChoice::Always } else { ColorChoice::AlwaysAnsi },
    );
    write(color, &mut out)?;
    out.flush()
}

pub fn complain(diagnostics: &[Diagnostic]) -> Outcome {
    // With standard error gone there is nobody left to tell.
    let _ = report::write_diagnostics(diagnostics, true, &mut anstream::stderr().lock());
    if diagnostics.iter().any(Diagnostic::is_error) { Outcome::Errors } else { Outcome::Sound }
}

fn show(arguments: Show, matches: &ArgMatches) -> Result<Outcome, Failure> {
    let (format, expand) = (arguments.shared.format, arguments.expand.unwrap_or(0));
    let inputs = arguments.inputs.into_iter().map(input).collect();
    let mut report = padmap::show(inputs, &arguments.shared.options(matches))?;
    let layouts = &mut report.layouts;
    match arguments.sort {
        Some(Sort::Size) => layouts.sort_descending(|_, record| record.size),
        Some(Sort::Waste) => layouts.sort_descending(Layouts::padding_bits),
        None => {}
    }
    if let Some(record) = layouts
        .records()
        .find(|record| expand > 0 && !layouts.expands_within(record, expand, MAX_EXPANDED_FIELDS))
    {
        return Err(Failure::TooManyRows(record.names().next().unwrap_or("a record").to_owned()));
    }
    let outcome = complain(&report.diagnostics);
    print(|color, out| match format {
        Format::Text => report::write_text(layouts, TextOptions { color, expand }, out),
        Format::Json => report::write_json(layouts, expand, out),
    })?;
    // The process is about to end, which frees it all at once.
    std::mem::forget(report);
    Ok(outcome)
}

fn eval(arguments: Eval, matches: &ArgMatches) -> Result<Outcome, Failure> {
    let format = arguments.shared.format;
    let evaluation =
        padmap::eval(&arguments.expression, arguments.input.map(input), &arguments.shared.options(matches))?;
    let outcome = complain(&evaluation.diagnostics);
    if let Some(value) = evaluation.value {
        print(|_, out| match format {
            Format::Text => writeln!(out, "{value}"),
            // JSON has no number for an infinity or a NaN.
            Format::Json if value.ends_with(char::is_alphabetic) => {
                writeln!(out, "{{\"value\": \"{value}\"}}")
            }
            Format::Json => writeln!(out, "{{\"value\": {value}}}"),
        })?;
    }
    Ok(outcome)
}

fn targets(arguments: Targets) -> Result<Outcome, Failure> {
    let targets = if arguments.target.is_empty() { Target::all().collect() } else { arguments.target };
    print(|color, out| match arguments.format {
        Format::Text => report::write_targets_text(&targets, color, out),
        Format::Json => report::write_targets_json(&targets, out),
    })?;
    Ok(Outcome::Sound)
}
