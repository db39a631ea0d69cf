//! The `call` command.

use super::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Call {}

pub fn run(_: Call, _: &clap::ArgMatches) -> Result<Outcome, Failure> {
    Err(Failure::Usage("this command is not built yet"))
}
