//! The commands that describe the command line itself.

use clap::CommandFactory;

use super::arguments::Arguments;
use super::{Failure, Outcome, print};

pub fn completions(shell: clap_complete::Shell) -> Result<Outcome, Failure> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "padmap", &mut script);
    print(|_, out| out.write_all(&script))?;
    Ok(Outcome::Sound)
}

pub fn man(name: Option<&str>) -> Result<Outcome, Failure> {
    let mut all = Arguments::command().disable_help_subcommand(true);
    all.build();
    let command = name.map_or(Some(&all), |name| all.find_subcommand(name));
    let command = command.ok_or(Failure::Usage("there is no such command; `padmap --help` lists them"))?;
    print(|_, out| clap_mangen::Man::new(command.clone()).render(out))?;
    Ok(Outcome::Sound)
}
