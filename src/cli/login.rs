//! `mailmoat login`: signs in with OAuth2.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use super::terminal::{self, GOOD, STRONG};
use crate::config::{Account, Config, ConfigError, Provider};
use crate::mailbox::Survey;
use crate::net::advice;
use crate::net::oauth::{Instruction, Tokens};
use crate::state_dir::StateDir;

#[derive(clap::Args)]
pub struct Args {
    /// The account [default: each one that has an [account.oauth] table]
    address: Option<String>,
    /// Sign in by a redirect from the browser, even where the provider offers a device code
    #[arg(long)]
    browser: bool,
}

pub async fn run(args: Args, config: Config) -> anyhow::Result<ExitCode> {
    let is_named = |account: &&Account| {
        args.address.as_deref().is_none_or(|address| address.trim().eq_ignore_ascii_case(account.address.as_str()))
    };
    let state_dir = config.state_dir()?;
    let mut signed_in = false;
    for account in config.accounts.iter().filter(is_named) {
        if sign_in(account, &state_dir, args.browser).await? {
            Survey::of(account, &state_dir, 0).await?.close().await;
            writeln!(terminal::stdout(), "{GOOD}Signed in{GOOD:#} as {}, and IMAP takes the token.", account.address)?;
            signed_in = true;
        }
    }
    if !signed_in {
        let whose = args.address.map_or_default(|address| format!(" for {address}"));
        let hint = format!("Add one{whose} with your `client_id`. An account with a password needs no login.");
        return Err(config.missing("[account.oauth]", &hint).into());
    }
    // A daemon that is waiting out a refusal tries again at once.
    StateDir::create(state_dir)?.wake_daemon();
    Ok(ExitCode::SUCCESS)
}

/// False if the account does not use OAuth2.
pub async fn sign_in(account: &Account, state_dir: &Path, prefer_browser: bool) -> anyhow::Result<bool> {
    let Some(oauth) = account.oauth()? else { return Ok(false) };
    if oauth.auth_url.is_none() && oauth.device_url.is_none() {
        let message = format!("the account {} needs `device_url` or `auth_url` in [account.oauth].", account.address);
        return Err(ConfigError(message).into());
    }
    let address = &account.address;
    // Microsoft shows these errors in the browser alone, while we wait.
    let hint = |code: &str| {
        let advice = advice(code).filter(|_| account.provider == Some(Provider::Outlook));
        advice.map_or_default(|advice| format!("\n\nThe page may end with {advice}"))
    };
    let show = |instruction: Instruction| {
        terminal::remark(match instruction {
            Instruction::EnterCode { page, code } => format!(
                "To sign in as {address}, open this page on any device:\n\n  {page}\n\n\
                 and enter the code {STRONG}{code}{STRONG:#}. Waiting…{}",
                hint("AADSTS53003")
            ),
            Instruction::Open { page } => format!(
                "To sign in as {address}, open this page:\n\n  {page}\n\n\
                 A browser on another machine ends at an address that does not load. Paste that address here.{}",
                hint("AADSTS50011")
            ),
        });
    };
    Tokens::new(oauth, state_dir).sign_in(prefer_browser, show, pasted_line()).await?;
    Ok(true)
}

/// Never ends if there is no input. Reads only once a line is there, so that none is taken from a later question.
async fn pasted_line() -> String {
    let mut line = String::new();
    while line.trim().is_empty() {
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        let is_waiting = rustix::io::ioctl_fionread(std::io::stdin()).is_ok_and(|bytes| bytes > 0);
        if is_waiting && std::io::stdin().read_line(&mut line).is_err() {
            return std::future::pending().await;
        }
    }
    line
}
