//! `mailmoat run`: the daemon, with its log on standard error.

use std::process::ExitCode;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Layer, SubscriberExt};

use crate::config::Config;
use crate::daemon::{self, Mode};

#[derive(clap::Args)]
pub struct Args {
    /// Fetch, judge, send alerts and any digest that is due, then exit; 1 if mail or notices are left waiting
    #[arg(long)]
    once: bool,
}

pub async fn run(args: Args, config: Config) -> anyhow::Result<ExitCode> {
    start_log()?;
    daemon::run(config, if args.once { Mode::Once } else { Mode::Forever }).await?;
    Ok(ExitCode::SUCCESS)
}

fn start_log() -> anyhow::Result<()> {
    let lines =
        tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    // The journal has its own clock.
    let lines = if std::env::var_os("JOURNAL_STREAM").is_some() { lines.without_time().boxed() } else { lines.boxed() };
    // Libraries stay out of the log: their lines may hold passwords and mail text.
    let only_ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::INFO);
    // So may the message of a panic.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!("internal fault at {}", panic.location().map(ToString::to_string).unwrap_or_default());
    }));
    Ok(tracing::subscriber::set_global_default(tracing_subscriber::registry().with(lines).with(only_ours))?)
}
