//! `mailmoat login`.

#[derive(clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _config: crate::config::Config) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("this command is not built yet")
}
