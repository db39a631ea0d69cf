//! .

#[derive(clap::Args)]
pub struct Command {}

pub fn run(_: Command) -> anyhow::Result<()> {
    anyhow::bail!("this command is not built yet")
}
