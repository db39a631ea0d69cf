//! The `decode` command.

use super::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Decode {}

pub fn run(_: Decode, _: &clap::ArgMatches) -> Result<Outcome, Failure> {
    Err(Failure::Usage("this command is not built yet"))
}
