//! The `call` command.

use std::path::PathBuf;

use padmap::{Options, report};

use super::arguments::{Format, Shared, input};
use super::{Failure, Outcome, Setting, complain, print, progress};

const EXAMPLES: &str = "\
Examples:
  padmap call draw.h --function grow -t i686-pc-windows-msvc --explain
  padmap call log.h --function trace --varargs 'float, char'
  padmap call vmlinux --function vfs_read
  padmap call --function 'double f(int n, double x)' -t arm-none-eabi -t arm-none-eabihf";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Call {
    /// Source, a project, a binary or saved JSON, or - for standard input; a whole prototype may need none
    input: Option<PathBuf>,
    /// A function's name, an overload such as 'ns::f(int)', or a whole prototype: 'int f(struct S s, double d)'
    #[arg(short, long, value_name = "F")]
    function: String,
    /// The types that are passed for `...`, such as 'double, char'
    #[arg(long, value_name = "TYPES", default_value = "", hide_default_value = true)]
    varargs: String,
    /// Say why each argument lies where it does
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    shared: Shared,
}

pub fn run(arguments: Call, matches: &clap::ArgMatches) -> Result<Outcome, Failure> {
    let Call { input: path, function, varargs, explain, shared } = arguments;
    let format = shared.format.allowed(&[Format::Text, Format::Json])?;
    let Setting { mut targets, given, options, .. } = shared.setting(path.as_slice(), matches)?;
    if options.compiler.is_some() || !options.types.is_empty() {
        return Err(Failure::Usage("call takes neither --compiler nor --type"));
    }
    if format == Format::Json && targets.len() > 1 {
        if given > 0 {
            return Err(Failure::Usage("this format holds one target"));
        }
        targets.truncate(1);
    }
    // Standard input can be read only once.
    let input = path.map(input).map(padmap::Input::buffered).transpose()?;
    let (mut outcome, mut is_first) = (Outcome::Sound, true);
    for index in 0..targets.len().max(1) {
        let options = Options { target: targets.get(index).copied(), ..options.clone() };
        let ask = || padmap::call::call(&function, &varargs, input.clone(), &options);
        let answer = progress::watching(&options.progress, ask)?;
        if complain(&answer.diagnostics) == Outcome::Errors {
            outcome = Outcome::Errors;
        }
        let Some(placed) = answer.placed else { continue };
        print(|color, out| match format {
            Format::Json => report::call::write_json(&placed, explain, out),
            _ => {
                out.write_all(if std::mem::take(&mut is_first) { b"" } else { b"\n" })?;
                report::call::write_text(&placed, explain, color, out)
            }
        })?;
    }
    Ok(outcome)
}
