//! The `access` command.

use super::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Access {}

pub fn run(_: Access, _: &clap::ArgMatches) -> Result<Outcome, Failure> {
    Err(Failure::Usage("this command is not built yet"))
}
