//! The command line. Each command has `Args` and `run`; a `ConfigError` exits with 2, any other error with 1.

mod backup;
mod check;
mod decide;
mod digest;
mod feed;
mod init;
mod input;
mod inspect;
mod list;
mod login;
mod open;
mod replay;
mod review;
mod row;
mod run;
mod scan;
mod senders;
mod status;
mod terminal;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::command::Verb;
use crate::config::{Config, ConfigError};
use crate::state_dir::StateDir;
use crate::store::Store;

/// Lets a language model read strangers' mail without giving them anything to work with.
#[derive(Parser)]
#[command(name = "mailmoat", after_help = FIRST_STEPS)]
struct Cli {
    /// The config file [default: ~/.config/mailmoat/config.toml, else /etc/mailmoat/config.toml]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

const FIRST_STEPS: &str = "First steps: `mailmoat init`, `mailmoat check`, then `mailmoat run`.\n\
    Exit status: 0 on success, 1 on a failed job or check, 2 on wrong usage or config.";

#[derive(Subcommand)]
enum Command {
    /// Write a config, or add a mailbox to it, and test the login
    Init(init::Args),
    /// Sign in with OAuth2
    Login(login::Args),
    /// Test every connection, the sandbox and the file permissions
    Check(check::Args),
    /// Watch the mailboxes, and send alerts and digests
    Run(run::Args),
    /// Send the digest now, or print it
    Digest(digest::Args),
    /// Show health, queue and model usage; exits with 1 when something is stale
    Status(status::Args),
    /// List what is still to be done, soonest first
    Open(open::Args),
    /// Close an open item
    Done(review::Args),
    /// Only count the mail of this address or list from now on
    Mute(review::Args),
    /// Say that an alert was false: summarise the mail, and accept what the alert was about
    Trust(review::Args),
    /// Say that a mail was fraud: unlearn it, and alert on its sender's mail
    Distrust(review::Args),
    /// Take back the last of these four for one mail
    Undo(review::Args),
    /// List stored mail and what was decided
    List(list::Args),
    /// Explain the decision on one mail, and print the rule that would change it
    Show(review::ShowArgs),
    /// Show what is known and decided about those who write, and why
    Senders(senders::Args),
    /// Have one mail checked again
    Retry(review::Args),
    /// Delete what is stored about one mail
    Forget(review::Args),
    /// Save the store and its keys in one file; the daemon may be running
    Backup(backup::Args),
    /// Replace the store and its keys by a backup; the daemon must be stopped
    Restore(backup::Args),
    /// Print what arrived for a home assistant, with no word that a sender or a model wrote
    Feed(feed::Args),
    /// Run mail files through the whole pipeline and print the digest; sends and stores nothing
    Scan(scan::Args),
    /// Show everything that happens to mail files before the model
    Inspect(inspect::Args),
    /// Run test attacks through the pipeline and report which layers stopped each; sends nothing
    Replay(replay::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

pub fn main() -> ExitCode {
    crate::content::serve_if_worker();
    let cli = Cli::from_arg_matches(&definition().get_matches()).unwrap_or_else(|error| error.exit());
    match block_on(cli) {
        Ok(code) => code,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::complain(format_args!("{error:#}"));
            if error.chain().any(|cause| cause.is::<ConfigError>()) { ExitCode::from(2) } else { ExitCode::FAILURE }
        }
    }
}

fn definition() -> clap::Command {
    let version = format!("{} (sends to {})", env!("CARGO_PKG_VERSION"), crate::terms::FORWARD_TO);
    Cli::command().version(&*version.leak())
}

fn block_on(cli: Cli) -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = tokio::task::LocalSet::new().block_on(&runtime, dispatch(cli));
    // A host name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    result
}

async fn dispatch(cli: Cli) -> anyhow::Result<ExitCode> {
    let path = cli.config.as_deref();
    let any_config = || Config::load(path);
    let config = || any_config()?.or_ask_for_sudo();
    match cli.command {
        Command::Init(args) => init::run(args, path).await,
        Command::Login(args) => login::run(args, config()?).await,
        Command::Check(args) => check::run(args, config()?).await,
        Command::Run(args) => run::run(args, config()?).await,
        Command::Digest(args) => digest::run(args, config()?).await,
        Command::Status(args) => status::run(&args, &config()?),
        Command::Open(args) => open::run(&args, &config()?),
        Command::Done(args) => decide::run(Verb::Done, &args, &config()?),
        Command::Mute(args) => decide::run(Verb::Mute, &args, &config()?),
        Command::Trust(args) => decide::run(Verb::Trust, &args, &config()?),
        Command::Distrust(args) => decide::run(Verb::Distrust, &args, &config()?),
        Command::Undo(args) => decide::run(Verb::Undo, &args, &config()?),
        Command::List(args) => list::run(&args, &config()?),
        Command::Show(args) => review::show(&args, &config()?),
        Command::Senders(args) => senders::run(&args, &config()?),
        Command::Retry(args) => review::retry(&args, &config()?),
        Command::Forget(args) => review::forget(&args, &config()?).await,
        Command::Backup(args) => backup::back_up(&args, &config()?),
        Command::Restore(args) => backup::restore(&args, &config()?),
        Command::Feed(args) => feed::run(args, config).await,
        Command::Scan(args) => scan::run(args, any_config()?).await,
        Command::Inspect(args) => inspect::run(args, any_config()?).await,
        Command::Replay(args) => replay::run(args, any_config()?).await,
        Command::Completions { shell } => print_completions(shell),
        Command::Man => print_man_page(),
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<ExitCode> {
    // clap_complete panics when a write fails, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut definition(), "mailmoat", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

/// One page, with a section for each command in place of references to pages that are not installed.
fn print_man_page() -> anyhow::Result<ExitCode> {
    let mut root = definition().disable_help_subcommand(true);
    root.build();
    let out = &mut std::io::stdout().lock();
    let page = clap_mangen::Man::new(root.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    writeln!(out, ".SH COMMANDS")?;
    for command in root.get_subcommands() {
        let (page, mut sections) = (clap_mangen::Man::new(command.clone()), Vec::new());
        page.render_synopsis_section(&mut sections)?;
        page.render_description_section(&mut sections)?;
        page.render_options_section(&mut sections)?;
        writeln!(out, ".SS {}", command.get_name())?;
        for line in String::from_utf8(sections)?.lines() {
            writeln!(out, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
        }
    }
    page.render_extra_section(out)?;
    Ok(ExitCode::SUCCESS)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
}

/// The store and its folder, or `None` if no daemon has run yet.
fn existing_store(config: &Config) -> anyhow::Result<Option<(StateDir, Store)>> {
    let Some(state) = StateDir::existing(config.state_dir()?)? else { return Ok(None) };
    let store = Store::open(&state)?;
    Ok(Some((state, store)))
}

fn exit_code(success: bool) -> ExitCode {
    if success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
