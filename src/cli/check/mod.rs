//! `mailmoat check`: tries everything that the daemon depends on, and says what to do about each failure.

mod permissions;
mod sample;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{anyhow, bail};

use super::terminal::{self, BAD, DOUBTFUL, FAINT, GOOD};
use crate::config::{Account, Config, ConfigError, ModelConfig, ModelKind};
use crate::content::Worker;
use crate::mailbox::Survey;
use crate::model::Effort;
use crate::outbox::Outbox;
use crate::pipeline::Judge;
use crate::safe_text::SafeText;
use crate::sender::Verifier;
use crate::state_dir::StateDir;
use crate::terms::FORWARD_TO;

const MAX_FOLDERS_NAMED: usize = 40;

#[derive(clap::Args)]
pub struct Args {
    /// Send a test notice to the compiled-in address
    #[arg(long, conflicts_with = "sample")]
    send: bool,
    /// Show the standing and the would-be alerts of each account's last N mails; asks no model about them
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    sample: Option<u16>,
    /// After a rebuild with another address, allow notices to go there
    #[arg(long)]
    accept_address: bool,
}

pub async fn run(args: Args, config: Config) -> anyhow::Result<ExitCode> {
    let Some(path) = &config.path else { return Err(config.missing("", "").into()) };
    let mut report = Report { out: Box::new(terminal::stdout()), failures: 0, config_is_wrong: false };
    report.outcome("config", Ok(path.display()))?;
    report.outcome("address", address(&config, args.accept_address))?;
    permissions::check(&config, &mut report)?;
    report.outcome("sandbox", Worker::check_sandbox().map_err(Into::into))?;
    match Worker::check_scanner() {
        Ok(languages) => report.outcome("scans", Ok(format!("tesseract reads them, as {languages}")))?,
        Err(why) => report.note("scans", format!("not read, since {why}"))?,
    }

    if config.accounts.is_empty() {
        let error = config.missing("[[account]]", "Add one for each mailbox to watch.");
        report.outcome::<&str>("IMAP", Err(error.into()))?;
    }
    let mut reachable = Vec::new();
    for account in &config.accounts {
        if imap(account, &config, &mut report).await? {
            reachable.push(account);
        }
    }
    report.outcome("SMTP", smtp(&config, args.send).await)?;
    report.outcome("DNS", dns(&config).await)?;
    if let Some(name) = Verifier::online(&config)?.hidden_record().await {
        let advice = "Some honest senders will be unverified. Name one that blocks nothing with `server` in [dns].";
        report.note("DNS", format_args!("an ad-blocking resolver hides the SPF record of {name}. {advice}"))?;
    }
    models(&config, &mut report).await?;

    if let Some(count) = args.sample {
        for account in reachable {
            if let Err(error) = sample::show(account, count, &config, &mut report.out).await {
                report.outcome::<&str>("sample", Err(error))?;
            }
        }
    }
    report.finish()
}

struct Report {
    out: Box<dyn Write>,
    failures: usize,
    config_is_wrong: bool,
}

impl Report {
    fn outcome<T: Display>(&mut self, part: &str, outcome: anyhow::Result<T>) -> io::Result<()> {
        match outcome {
            Ok(detail) => self.line(format_args!("{GOOD}ok  {GOOD:#}"), part, detail),
            Err(error) => {
                self.failures += 1;
                self.config_is_wrong |= error.is::<ConfigError>();
                self.line(format_args!("{BAD}FAIL{BAD:#}"), part, format_args!("{error:#}"))
            }
        }
    }

    fn note(&mut self, part: &str, detail: impl Display) -> io::Result<()> {
        self.line(format_args!("{DOUBTFUL}note{DOUBTFUL:#}"), part, detail)
    }

    fn line(&mut self, mark: impl Display, part: &str, detail: impl Display) -> io::Result<()> {
        match writeln!(self.out, "{mark}  {FAINT}{part:<8}{FAINT:#} {detail}") {
            // The exit code has to tell the truth, even to `check | head -1`.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written,
        }
    }

    fn finish(mut self) -> anyhow::Result<ExitCode> {
        let _ = match self.failures {
            0 => writeln!(self.out, "\nEverything works."),
            1 => writeln!(self.out, "\n1 check failed."),
            count => writeln!(self.out, "\n{count} checks failed."),
        };
        Ok(if self.config_is_wrong { ExitCode::from(2) } else { super::exit_code(self.failures == 0) })
    }
}

fn address(config: &Config, accept: bool) -> anyhow::Result<String> {
    if let Some(state) = StateDir::existing(config.state_dir()?)? {
        let store = crate::store::Store::open(&state)?;
        match store.vetoed_address()? {
            Some(earlier) if accept => {
                store.accept_address()?;
                state.wake_daemon();
                return Ok(format!("notices now go to {FORWARD_TO}, and no longer to {earlier}"));
            }
            Some(earlier) => bail!(
                "this build sends to {FORWARD_TO}, but notices have gone to {earlier}, so nothing is sent. \
                 If you meant the change, run `mailmoat check --accept-address`."
            ),
            None => {}
        }
    }
    Ok(format!("notices go to {FORWARD_TO}"))
}

/// Whether the account could be read.
async fn imap(account: &Account, config: &Config, report: &mut Report) -> io::Result<bool> {
    let visit = async {
        // As a `ConfigError`, which a survey would not pass on.
        account.server().and(account.credentials())?;
        Survey::of(account, &config.state_dir()?, 0).await.map_err(|error| anyhow!("{}: {error}", account.address))
    };
    let survey = match visit.await {
        Ok(survey) => survey,
        Err(error) => return report.outcome::<&str>("IMAP", Err(error)).map(|()| false),
    };
    report.outcome("IMAP", Ok(format!("{} at {}: {}", account.address, survey.server, watched(&survey))))?;
    if !survey.has_idle {
        report.note("IMAP", "the server has no IDLE, so it is polled; `poll_seconds` says how often.")?;
    } else if survey.limits_connections {
        report.note("IMAP", "the server grants few connections, so folders share one, and are polled.")?;
    } else if let count @ 1.. = survey.polled {
        report.outcome("IMAP", Ok(format!("the last {count} folders share one connection, and are polled")))?;
    }
    if survey.sent.is_empty() {
        report.note("history", "there is no Sent folder, so those whom you write to are not learned from it.")?;
    }
    if let names @ [_, ..] = &*[&*survey.sent, &*survey.archives].concat() {
        report.outcome("history", Ok(format!("also learns from {}", some_of(names))))?;
    }
    if !survey.unwatched.is_empty() {
        let names = some_of(&survey.unwatched);
        report.note("IMAP", format!("not watched: {names}. If filters file new mail there, add them to `folders`."))?;
    }
    survey.close().await;
    Ok(true)
}

pub fn watched(survey: &Survey) -> String {
    let describe = |(name, count): &(String, u32)| {
        format!("{} has {count} {}", quoted(name), if *count == 1 { "mail" } else { "mails" })
    };
    survey.watched.iter().map(describe).collect::<Vec<_>>().join(", ")
}

fn some_of(folders: &[String]) -> String {
    let names = folders.iter().take(MAX_FOLDERS_NAMED).map(|name| quoted(name));
    let rest = folders.get(MAX_FOLDERS_NAMED..).filter(|rest| !rest.is_empty());
    names.chain(rest.map(|rest| format!("and {} more", rest.len()))).collect::<Vec<_>>().join(", ")
}

/// Fit to paste into `folders`, and with no character that a terminal would act on.
fn quoted(folder: &str) -> String {
    format!("{folder:?}")
}

async fn smtp(config: &Config, send: bool) -> anyhow::Result<String> {
    let mut outbox = Outbox::new(config)?;
    if send {
        crate::daemon::send_test(config).await?;
        return Ok(format!("{} took a test notice for {FORWARD_TO}; see that it arrives", outbox.server()));
    }
    outbox.rehearse().await?;
    outbox.close().await;
    Ok(format!("{} takes mail for {FORWARD_TO}; --send sends a test notice", outbox.server()))
}

async fn dns(config: &Config) -> anyhow::Result<String> {
    let server = config.dns.server.map_or("the system's resolver".into(), |server| server.to_string());
    let domain = FORWARD_TO.rsplit('@').next().unwrap_or_default();
    let domain = config.accounts.first().map_or(domain, |account| account.address.domain());
    if !Verifier::online(config)?.answers(domain).await {
        bail!(
            "{server} did not answer a TXT query for {domain}, so no sender can be verified. \
             Mend it, or name another with `server` in [dns]."
        );
    }
    Ok(format!("{server} answers"))
}

async fn models(config: &Config, report: &mut Report) -> io::Result<()> {
    let Some(model) = &config.model else {
        let error = config.missing("[model]", "Add one; `kind = \"none\"` runs without a model.");
        return report.outcome::<&str>("model", Err(error.into()));
    };
    let warden = config.warden.as_ref().filter(|_| model.kind != ModelKind::None);
    for (part, settings) in [("model", Some(model)), ("warden", warden)] {
        let Some(settings) = settings else { continue };
        let outcome = ask(settings, config).await;
        if settings.kind == ModelKind::ClaudeCli && outcome.is_ok() {
            report.outcome("probe", Ok("the Claude CLI has no tools, and reads no files for a mail"))?;
        }
        report.outcome(part, outcome)?;
    }
    Ok(())
}

/// Sends a harmless mail of our own through the frame and the gate.
async fn ask(settings: &ModelConfig, config: &Config) -> anyhow::Result<String> {
    let mut judge = Judge::new(Some(settings), config)?;
    judge.warden = None;
    let Some(model) = &judge.model else { return Ok(destination(settings)) };
    model.probe(&Effort::default()).await?;
    judge.test(&Effort::default()).await?;
    let name = SafeText::line(model.name(), 80);
    let seconds = judge.take_calls().last().map_or(0.0, |call| call.duration.as_secs_f64());
    Ok(format!("{name} answered in {seconds:.1} s. {}", destination(settings)))
}

/// Says plainly who gets to read the mail.
pub fn destination(model: &ModelConfig) -> String {
    let url = model.base_url().ok();
    let host = url.as_ref().and_then(|url| url.host_str()).unwrap_or_default();
    match model.kind {
        ModelKind::None => "No model: mail text goes nowhere, and only code checks it.".into(),
        ModelKind::ClaudeCli => "The text of your mail goes to Anthropic, through the Claude CLI.".into(),
        _ if !model.is_hosted() => format!("The text of your mail goes to {host}, and stays in your network."),
        _ if model.model_name().ends_with("cloud") => "The text of your mail goes to Ollama's cloud.".into(),
        _ => format!("The text of your mail leaves your network, and goes to {host}."),
    }
}
