//! The part of `init` that finds the mail servers and tries the login.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde::Deserialize;

use super::Setup;
use crate::cli::terminal::{self, GOOD};
use crate::cli::{check, login};
use crate::config::{Account, Address, ConfigError, Provider, ServerUrl, Trust};
use crate::mailbox::Survey;
use crate::net::{self, Failure};
use crate::outbox::{Outbox, SendError};

const PASSWORD_TRIES: usize = 3;
const MAILS_FOR_MX: u16 = 30;
const HEADER_BYTES: u64 = 32 << 10;

#[derive(clap::Args)]
#[group(id = "account")]
#[command(next_help_heading = "Account")]
pub struct Args {
    /// gmail, outlook, gmx, web.de, fastmail, icloud, yahoo, proton, mailbox.org, posteo, postfix or stalwart
    /// [default: guessed from the address]
    #[arg(long)]
    provider: Option<String>,
    /// The IMAP server, as a host name, imaps://HOST:PORT, or imap://HOST:PORT for STARTTLS
    #[arg(long, value_name = "URL")]
    imap: Option<String>,
    /// The SMTP server, as smtps://HOST:PORT or smtp://HOST:PORT [default: the preset's, else the IMAP host]
    #[arg(long, value_name = "URL")]
    smtp: Option<String>,
    /// The login [default: the address]
    #[arg(long)]
    user: Option<String>,
    /// Copy the password from this file, or from standard input for -
    #[arg(long, value_name = "FILE", group = "proof")]
    password_file: Option<PathBuf>,
    /// A command that prints the password, such as "pass show mail"; it is split at spaces, and gets no shell
    #[arg(long, value_name = "COMMAND", group = "proof")]
    password_command: Option<String>,
    /// Trust this private CA
    #[arg(long, value_name = "FILE", conflicts_with = "pin_sha256")]
    ca_file: Option<PathBuf>,
    /// Trust the certificate with this SHA-256, and no other
    #[arg(long, value_name = "HEX")]
    pin_sha256: Option<String>,
    /// One of your own mail servers; may be repeated [default: from the mail that is there]
    #[arg(long, value_name = "HOST")]
    mx: Vec<String>,
    /// A folder to watch; may be repeated [default: the preset's]
    #[arg(long, value_name = "NAME")]
    folder: Vec<String>,
    /// Sign in with OAuth2, under this client id of yours
    #[arg(long, value_name = "ID", group = "proof")]
    oauth_client_id: Option<String>,
    /// Copy the OAuth2 client's secret from this file (Google gives one)
    #[arg(long, value_name = "FILE", requires = "oauth_client_id")]
    oauth_secret_file: Option<PathBuf>,
    /// The token endpoint, where there is no preset
    #[arg(long, value_name = "URL", requires = "oauth_client_id")]
    oauth_token_url: Option<String>,
    /// The device code endpoint
    #[arg(long, value_name = "URL", requires = "oauth_client_id")]
    oauth_device_url: Option<String>,
    /// The sign-in page
    #[arg(long, value_name = "URL", requires = "oauth_client_id")]
    oauth_auth_url: Option<String>,
    /// An OAuth2 scope; may be repeated
    #[arg(long, value_name = "SCOPE", requires = "oauth_client_id")]
    oauth_scope: Vec<String>,
    /// Sign in by a redirect from the browser, even where the provider offers a device code
    #[arg(long)]
    browser: bool,
}

/// An answer to the question of where the mail is.
enum Whereabouts {
    Provider(String),
    Server(ServerUrl),
}

impl Setup {
    /// Fills in the account and the SMTP table. The only connection is a look at the server's certificate.
    pub(super) async fn describe_account(
        &mut self,
        address: &Address,
        args: &Args,
        offline: bool,
    ) -> anyhow::Result<()> {
        self.draft.set("account.address", address.as_str());
        self.draft.set_any("smtp.from", (!self.draft.keeps("smtp")).then(|| address.as_str()));
        self.draft.set_any("account.provider", args.provider.as_deref().map(str::to_lowercase));
        self.draft.set_any("account.imap", args.imap.as_deref().map(|server| with_scheme("imaps", server)));
        self.draft.set_any("smtp.url", args.smtp.as_deref().map(|server| with_scheme("smtps", server)));
        self.draft.set_any("account.user", args.user.clone());
        self.draft.set_any("account.pin_sha256", args.pin_sha256.clone());
        self.draft.set_list("account.mx", &args.mx);
        self.draft.set_list("account.folders", &args.folder);
        if let Some(file) = &args.ca_file {
            self.trust_authority(file)?;
        }
        if self.account()?.server().is_err() {
            let question = "IMAP server, or the provider that hosts it (such as gmail or outlook)";
            match self.dialogue.ask(question, "--imap", None, whereabouts)? {
                Whereabouts::Provider(name) => self.draft.set("account.provider", name),
                Whereabouts::Server(url) => self.draft.set("account.imap", url.to_string()),
            }
        }
        let account = self.account()?;
        if let Some(provider) = account.provider {
            self.draft.set("account.provider", toml::Value::try_from(provider)?);
        }
        terminal::remark(format_args!("Mail is read from {}.", account.server()?.url));
        if !offline {
            self.settle_certificate(&account).await?;
        }
        self.describe_login(&account, args).await
    }

    fn trust_authority(&mut self, file: &Path) -> anyhow::Result<()> {
        let path = self.files.add_certificate(file)?;
        self.draft.set_path("account.ca_file", &path);
        Ok(())
    }

    /// Lets the owner vouch for a certificate that the system does not know, as Proton Bridge's.
    async fn settle_certificate(&mut self, account: &Account) -> anyhow::Result<()> {
        let server = account.server()?;
        if server.trust != Trust::System {
            return Ok(());
        }
        let Some(shown) = net::Client(server).untrusted_certificate().await else { return Ok(()) };
        let doubt = format!("This system does not trust the server's certificate, whose SHA-256 is\n  {shown}");
        if !self.dialogue.is_live {
            bail!("{doubt}\nGive its CA with --ca-file, or compare that value and give it with --pin-sha256.");
        }
        terminal::remark(doubt);
        let question = "The file of its CA, or \"pin\" if you have compared that value";
        let is_usable = |answer: &str| match answer == "pin" || Path::new(answer).is_file() {
            true => Ok(answer.to_string()),
            false => Err("There is no such file. Give its full path."),
        };
        match self.dialogue.ask(question, "--ca-file", None, is_usable)?.as_str() {
            "pin" => self.draft.set("account.pin_sha256", shown.to_string()),
            file => self.trust_authority(Path::new(file))?,
        }
        Ok(())
    }

    async fn describe_login(&mut self, account: &Account, args: &Args) -> anyhow::Result<()> {
        if let Some(command) = &args.password_command {
            self.draft.set("account.password_command", command.split_whitespace().collect::<Vec<_>>());
            return Ok(());
        }
        let takes_oauth_only = account.provider == Some(Provider::Outlook) && args.password_file.is_none();
        let client_id = match &args.oauth_client_id {
            Some(id) => id.clone(),
            None if takes_oauth_only => {
                terminal::remark("Outlook takes OAuth2 only. docs/providers.md shows how to register a client for it.");
                self.dialogue.ask_text("Client id", "--oauth-client-id", None)?
            }
            None => {
                if let Some(preset) = account.provider.and_then(Provider::preset).filter(|_| self.dialogue.is_live) {
                    terminal::remark(preset.login_hint);
                }
                return self.keep_password(args.password_file.as_deref()).await;
            }
        };
        self.draft.set("oauth.client_id", client_id);
        self.draft.set_any("oauth.token_url", args.oauth_token_url.clone());
        self.draft.set_any("oauth.device_url", args.oauth_device_url.clone());
        self.draft.set_any("oauth.auth_url", args.oauth_auth_url.clone());
        self.draft.set_list("oauth.scopes", &args.oauth_scope);
        if let Some(file) = &args.oauth_secret_file {
            self.keep_secret("oauth.client_secret_file", Some(file), ["", "--oauth-secret-file"]).await?;
        }
        Ok(self.account()?.credentials().map(drop)?)
    }

    async fn keep_password(&mut self, file: Option<&Path>) -> anyhow::Result<()> {
        while self.keep_secret("account.password_file", file, ["Password", "--password-file"]).await?.is_none() {}
        Ok(())
    }

    pub(super) async fn try_imap(&mut self, args: &Args) -> anyhow::Result<()> {
        let state_dir = self.config()?.state_dir()?;
        let uses_oauth = login::sign_in(&self.account()?, &state_dir, args.browser).await?;
        let was_typed =
            self.dialogue.is_live && !uses_oauth && args.password_file.is_none() && args.password_command.is_none();
        let mut tries = 0;
        let mut survey = loop {
            let account = self.account()?;
            tries += 1;
            match Survey::of(&account, &state_dir, HEADER_BYTES).await.map_err(|error| without_files(error, &account)) {
                Err(Failure::Refused(why)) if was_typed && tries < PASSWORD_TRIES => {
                    terminal::remark(why);
                    account.secret_files().for_each(|file| self.files.take_back(file));
                    let user = account.credentials()?.user;
                    let corrected = self.dialogue.ask_text("User name", "--user", Some(&user))?;
                    self.draft.set_any("account.user", (corrected != user).then_some(corrected));
                    self.keep_password(None).await?;
                }
                outcome => break outcome.context("no config was written")?,
            }
        };
        terminal::remark(format_args!("{GOOD}IMAP works:{GOOD:#} {}.", check::watched(&survey)));
        if args.mx.is_empty() && self.account()?.provider.and_then(Provider::preset).is_none() {
            self.propose_mx(&mut survey).await?;
        }
        survey.close().await;
        Ok(())
    }

    async fn propose_mx(&mut self, survey: &mut Survey) -> anyhow::Result<()> {
        let mut counts = BTreeMap::<String, usize>::new();
        for place in survey.newest(MAILS_FOR_MX).await? {
            for host in survey.mail(&place).await?.iter().flat_map(crate::sender::own_hosts) {
                *counts.entry(host).or_default() += 1;
            }
        }
        // A rare name may come from a mail that was moved here from another account.
        let most = counts.values().copied().max().unwrap_or(0);
        let hosts: Vec<_> = counts.into_iter().filter(|(_, count)| count * 5 >= most).map(|(host, _)| host).collect();
        if hosts.is_empty() {
            terminal::remark(
                "No mail here shows your server's name yet. Set `mx` in the config once some has arrived.",
            );
            return Ok(());
        }
        terminal::remark(format_args!("Your mail arrives through {}.", hosts.join(", ")));
        if self.dialogue.confirm("Is that your own mail system, whose Received lines can be believed?", true)? {
            self.draft.set_list("account.mx", &hosts);
        }
        Ok(())
    }

    /// Without a preset or a flag, tries both submission ports of the IMAP host, and then asks.
    pub(super) async fn try_smtp(&mut self, args: &Args) -> anyhow::Result<()> {
        let account = self.account()?;
        let is_guess = args.smtp.is_none() && account.provider.and_then(Provider::preset).is_none();
        let imap = account.server()?;
        // The config shares these only with a server of the same name.
        match &imap.trust {
            Trust::CaFile(path) => self.draft.set_path("smtp.ca_file", path),
            Trust::Pin(pin) => self.draft.set("smtp.pin_sha256", pin.to_string()),
            Trust::System => {}
        }
        let mut outcome = self.rehearse().await?;
        if is_guess && matches!(outcome, Err(SendError::Unreachable(_))) {
            let url = ServerUrl { protocol: crate::config::Protocol::Smtp, starttls: false, port: 465, ..imap.url };
            self.draft.set("smtp.url", url.to_string());
            outcome = self.rehearse().await?;
        }
        if let Err(error @ SendError::Unreachable(_)) = &outcome
            && is_guess
            && self.dialogue.is_live
        {
            terminal::remark(error);
            let parse = |answer: &str| ServerUrl::try_from(with_scheme("smtps", answer));
            let url = self.dialogue.ask("SMTP server", "--smtp", None, parse)?;
            self.draft.set("smtp.url", url.to_string());
            outcome = self.rehearse().await?;
        }
        let server = outcome?;
        terminal::remark(format_args!("{GOOD}SMTP works:{GOOD:#} {server} takes notices."));
        self.draft.set_any("smtp.url", is_guess.then_some(server));
        Ok(())
    }

    /// The server's URL, if it would take a notice.
    async fn rehearse(&self) -> Result<Result<String, SendError>, ConfigError> {
        let mut outbox = Outbox::new(&self.config()?)?;
        let outcome = outbox.rehearse().await;
        outbox.close().await;
        Ok(outcome.map(|()| outbox.server().to_string()))
    }

    fn account(&self) -> anyhow::Result<Account> {
        self.config()?.accounts.pop().context("the draft has no account")
    }
}

/// The copy of a refused password is taken back, so the advice must not point to it.
fn without_files(error: Failure, account: &Account) -> Failure {
    let Failure::Refused(why) = error else { return error };
    Failure::Refused(account.secret_files().fold(why, |why, file| why.replace(&format!(" in {}", file.display()), "")))
}

/// Lets a bare host, or a host and port, stand for a URL. The usual STARTTLS ports get that scheme.
fn with_scheme(tls_scheme: &str, server: &str) -> String {
    let is_starttls = [":143", ":587", ":25"].iter().any(|port| server.ends_with(port));
    let scheme = if is_starttls { tls_scheme.trim_end_matches('s') } else { tls_scheme };
    if server.contains("://") { server.into() } else { format!("{scheme}://{server}") }
}

fn whereabouts(answer: &str) -> Result<Whereabouts, &'static str> {
    let name = answer.to_lowercase();
    match Provider::deserialize(toml::Value::from(name.as_str())).map(Provider::preset) {
        Ok(Some(_)) => Ok(Whereabouts::Provider(name)),
        Ok(None) => Err("For a server of your own, give its host name."),
        Err(_) => with_scheme("imaps", answer).try_into().map(Whereabouts::Server),
    }
}
