//! `mailmoat digest`: sends or prints whatever is not yet reported.

use std::io::Write;
use std::process::ExitCode;

use super::terminal;
use crate::config::Config;
use crate::daemon;

#[derive(clap::Args)]
pub struct Args {
    /// Print the digest, and send nothing
    #[arg(long)]
    preview: bool,
    /// Cover all mail since this day, such as 2027-01-15, and mark nothing as reported
    #[arg(long, value_name = "DATE", value_parser = super::row::start_of_day)]
    since: Option<jiff::Timestamp>,
}

pub async fn run(args: Args, config: Config) -> anyhow::Result<ExitCode> {
    if args.preview {
        let store = super::existing_store(&config)?.map(|(_, store)| store);
        terminal::print_digest(&daemon::preview_digest(store.as_ref(), args.since, &config)?)?;
    } else {
        let notices = daemon::send_digest(args.since, &config).await?;
        let in_all = if notices > 1 { format!(", {notices} notices in all") } else { String::new() };
        writeln!(terminal::stdout(), "Sent the digest to {}{in_all}.", crate::terms::FORWARD_TO)?;
    }
    Ok(ExitCode::SUCCESS)
}
