//! `mailmoat backup` and `restore`: the store and its keys, in one file.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

use super::terminal;
use crate::config::Config;
use crate::state_dir::StateDir;
use crate::store::backup;

#[derive(clap::Args)]
pub struct Args {
    /// The backup. It holds mail and keys, so keep it as you keep a password
    file: PathBuf,
}

pub fn back_up(args: &Args, config: &Config) -> anyhow::Result<ExitCode> {
    let folder = config.state_dir()?;
    let nothing = format!("nothing is stored in {} yet. `mailmoat run` fetches mail.", folder.display());
    backup::back_up(&StateDir::existing(folder)?.context(nothing)?, &args.file)?;
    writeln!(terminal::stdout(), "Saved the store and its keys in {}.", args.file.display())?;
    Ok(ExitCode::SUCCESS)
}

pub fn restore(args: &Args, config: &Config) -> anyhow::Result<ExitCode> {
    let had_keys = backup::restore(&StateDir::create(config.state_dir()?)?, &args.file)?;
    let what = if had_keys { "the store and its keys" } else { "the store; the file holds no keys" };
    writeln!(terminal::stdout(), "Restored {what}. Mail that came after the backup is reported again.")?;
    Ok(ExitCode::SUCCESS)
}
