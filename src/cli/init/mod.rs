//! `mailmoat init`: from one mail address to a config that has been tried, or to one more mailbox in it.

mod account;
mod dialogue;
mod draft;
mod files;
mod model;
mod ollama;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use secrecy::{ExposeSecret, SecretString};

use super::terminal::{self, BAD, GOOD};
use crate::config::{Address, Config, ConfigError, SecretSource};
use crate::outbox::Outbox;
use crate::terms::{FORWARD_TO, Language};
use dialogue::Dialogue;
use draft::Draft;
use files::Files;

#[derive(clap::Args)]
#[command(after_help = "At a terminal, init asks for whatever the flags leave open. In a script:\n  \
    mailmoat init --address you@posteo.de --password-file - --model none < password")]
pub struct Args {
    /// The mail address to watch
    #[arg(long)]
    address: Option<String>,
    /// Your name, which outside mail must not use; may be repeated
    #[arg(long)]
    name: Vec<String>,
    /// Of summaries and notices [default: from LANG]
    #[arg(long, value_parser = PossibleValuesParser::new(Language::all().map(Language::code)))]
    language: Option<String>,
    /// A local time for the digest, such as 07:00; may be repeated [default: 07:00 and 18:00]
    #[arg(long, value_name = "TIME")]
    digest_at: Vec<String>,
    /// The DNS server, such as 127.0.0.1:53 [default: the system's]
    #[arg(long, value_name = "IP")]
    dns_server: Option<String>,
    /// Where the store goes [default: /var/lib/mailmoat for the service, else the XDG state folder]
    #[arg(long, value_name = "FOLDER")]
    state_dir: Option<PathBuf>,
    /// Ask nothing, even at a terminal
    #[arg(long, short)]
    yes: bool,
    /// Write the config without connecting to any mail server
    #[arg(long)]
    offline: bool,
    #[command(flatten)]
    account: Box<account::Args>,
    #[command(flatten)]
    model: Box<model::Args>,
}

/// What every step works on.
struct Setup {
    dialogue: Dialogue,
    draft: Draft,
    files: Files,
}

pub async fn run(args: Args, path: Option<&Path>) -> anyhow::Result<ExitCode> {
    let files = Files::at(path)?;
    let draft = files.existing()?.map_or_else(|| Ok(Draft::default()), |text| Draft::after(text, &files.config))?;
    let verb = if draft.is_addition() { "adds a mailbox to" } else { "writes" };
    terminal::remark(format_args!("This {verb} {}. Notices will go to {FORWARD_TO}.", files.config.display()));
    let mut setup = Setup { files, dialogue: Dialogue::new(args.yes), draft };
    setup.take_plain_flags(&args)?;
    let address: Address = match &args.address {
        Some(address) => address.clone().try_into().map_err(ConfigError)?,
        None => setup.dialogue.ask("Mail address to watch", "--address", None, |text| text.to_string().try_into())?,
    };
    let before = setup.config()?;
    if before.accounts.iter().any(|account| account.address == address) {
        let file = setup.files.config.display();
        let next_step = "Edit it and run `mailmoat check`, or name a new file with --config.";
        return Err(ConfigError(format!("{file} has {address} already, and init never overwrites. {next_step}")).into());
    }
    let may_send = Outbox::may_send_from(before.smtp.as_ref().map_or(&address, |smtp| &smtp.from))
        .inspect_err(|error| terminal::remark(format_args!("Note: {error}")));
    if !setup.dialogue.is_live {
        // A missing flag should stop a script before any login.
        setup.choose_model(&args.model).await?;
    }

    setup.describe_account(&address, &args.account, args.offline).await?;
    let mut sending = Ok(());
    if !args.offline {
        setup.try_imap(&args.account).await?;
        if may_send.is_ok() && before.smtp.is_none() {
            sending = setup.try_smtp(&args.account).await;
        }
    }
    if let Err(error) = &sending {
        terminal::remark(format_args!("{BAD}SMTP failed:{BAD:#} {error:#}"));
    }
    if setup.dialogue.is_live {
        if args.name.is_empty() && !setup.draft.keeps("owner") {
            let name = setup.dialogue.ask_text("Your name, to catch mail that poses as you", "--name", Some(""))?;
            setup.draft.set_any("owner.names", (!name.is_empty()).then(|| vec![name]));
        }
        setup.choose_model(&args.model).await?;
    }

    let uses_oauth = setup.config()?.accounts.last().is_some_and(|account| matches!(account.oauth(), Ok(Some(_))));
    setup.files.finish(&setup.draft)?;
    if let unused @ [_, ..] = &*setup.draft.unused() {
        terminal::remark(format_args!("Not changed: {}. For that, edit the file.", unused.join(", ")));
    }
    let out = &mut terminal::stdout();
    writeln!(out, "\n{GOOD}Wrote{GOOD:#} {}. Next:", setup.files.config.display())?;
    if may_send.is_err() {
        writeln!(out, "  rebuild with MAILMOAT_FORWARD_TO set to your address")?;
    } else if sending.is_err() {
        writeln!(out, "  correct its [smtp] table")?;
    }
    let (sudo, start) = match setup.files.is_for_service() {
        true if !before.accounts.is_empty() => ("sudo ", Some("sudo systemctl restart mailmoat")),
        true => ("sudo ", Some("sudo systemctl enable --now mailmoat")),
        false => ("", None),
    };
    let config = path.map_or_default(|path| format!(" --config {}", path.display()));
    if args.offline && uses_oauth {
        writeln!(out, "  {sudo}mailmoat{config} login {address}")?;
    }
    writeln!(out, "  {sudo}mailmoat{config} check --send")?;
    writeln!(out, "  {}", start.map_or_else(|| format!("mailmoat{config} run"), Into::into))?;
    Ok(super::exit_code(sending.is_ok()))
}

impl Setup {
    fn config(&self) -> Result<Config, ConfigError> {
        self.draft.parse(&self.files.config)
    }

    fn take_plain_flags(&mut self, args: &Args) -> anyhow::Result<()> {
        let is_new = !self.draft.is_addition();
        let of_service = || (is_new && self.files.is_for_service()).then(|| "/var/lib/mailmoat".into());
        if let Some(folder) = args.state_dir.clone().or_else(of_service) {
            self.draft.set_path("state_dir", &std::path::absolute(folder)?);
        }
        if is_new {
            let locale =
                ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().flat_map(std::env::var).find(|it| !it.is_empty());
            let of_locale = locale.and_then(|locale| locale.split(['_', '.', '@']).next()?.parse::<Language>().ok());
            self.draft.set("owner.language", of_locale.unwrap_or_default().code());
            self.draft.set("digest.at", vec!["07:00", "18:00"]);
        }
        self.draft.set_any("owner.language", args.language.clone());
        self.draft.set_list("owner.names", &args.name);
        self.draft.set_list("digest.at", &args.digest_at);
        self.draft.set_any("dns.server", args.dns_server.clone());
        Ok(self.config().map(drop)?)
    }

    /// Puts a secret from `file`, or else from the terminal, into a file of ours, and names that under `key`.
    /// `None` if the answer is empty.
    async fn keep_secret(
        &mut self,
        key: &'static str,
        file: Option<&Path>,
        [question, flag]: [&str; 2],
    ) -> anyhow::Result<Option<PathBuf>> {
        let secret: SecretString = match file {
            Some(file) => {
                let file = if file == Path::new("-") { Path::new("/dev/stdin") } else { file };
                SecretSource::File(file.into()).read_verbatim().await.map_err(|error| ConfigError(error.to_string()))?
            }
            None => self.dialogue.ask_secret(question, flag)?,
        };
        if secret.expose_secret().is_empty() {
            return Ok(None);
        }
        let name = flag.trim_start_matches('-').trim_end_matches("-file");
        let path = self.files.add_secret(name, &secret)?;
        self.draft.set_path(key, &path);
        Ok(Some(path))
    }
}
