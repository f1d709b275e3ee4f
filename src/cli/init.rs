//! `mailmoat init`.

#[derive(clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _path: Option<&std::path::Path>) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("this command is not built yet")
}
