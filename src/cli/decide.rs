//! `mailmoat done`, `mute`, `trust`, `distrust` and `undo`.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::bail;
use jiff::Timestamp;

use super::review::{self, Args};
use super::terminal;
use crate::command::Verb;
use crate::config::Config;
use crate::entry::Entry;
use crate::mail::MailId;
use crate::safe_text::SafeText;
use crate::store::{Decision, Effect};
use crate::terms::words::notice::CONFIRM_ACCOUNT;
use crate::terms::{Language, Threat};

pub fn run(verb: Verb, args: &Args, config: &Config) -> anyhow::Result<ExitCode> {
    let (state, store, id, entry) = match review::find(&args.id, config) {
        Ok((state, store, found)) => (state, store, found.entry.id.clone(), Some(found.entry)),
        // What was decided about a sender outlives the mail.
        Err(unknown) => {
            match super::existing_store(config)?.filter(|_| verb == Verb::Undo && args.id.trim().len() >= 8) {
                Some((state, store)) => {
                    let last = store.decisions_on(args.id.trim())?.pop().ok_or(unknown)?;
                    (state, store, last.mail, None)
                }
                None => return Err(unknown),
            }
        }
    };
    let out = &mut terminal::stdout();
    if verb == Verb::Trust && entry.as_ref().is_some_and(changes_account) {
        writeln!(out, "{}", CONFIRM_ACCOUNT.say(Language::default()))?;
        if io::stdin().is_terminal() && !is_confirmed()? {
            bail!("nothing was changed.");
        }
    }
    let effect = store.commit(|store| store.decide(verb, &id, Timestamp::now()))?;
    state.wake_daemon();
    match effect {
        Effect::Nothing => writeln!(out, "Nothing changed: {}", why_nothing(verb, &id))?,
        Effect::Undid(last) => {
            writeln!(out, "Took back `{0} {1}`. To do it again: `mailmoat {0} {1}`", last.verb.name(), id.short())?
        }
        Effect::Made(decision) => {
            let is_judged_again = store.find(id.as_str())?.first().is_some_and(|now| now.entry.outcome.is_none());
            let when = if state.daemon_is_running() { "now" } else { "at the next `mailmoat run`" };
            let again = (verb == Verb::Trust && is_judged_again).then(|| format!(" The mail is summarised {when}."));
            let subject = entry.map(|entry| entry.profile.subject().to_string()).unwrap_or_default();
            writeln!(out, "{}{}", describe(&decision, &subject), again.unwrap_or_default())?;
            writeln!(out, "To take it back: `mailmoat undo {}`", id.short())?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn changes_account(entry: &Entry) -> bool {
    entry.findings().any(|finding| finding.is_alert() && finding.kind().threat() == Threat::Payment)
}

fn is_confirmed() -> io::Result<bool> {
    write!(io::stderr(), "Have you confirmed it? [y/N] ")?;
    Ok(io::stdin().lines().next().transpose()?.is_some_and(|answer| answer.trim().to_lowercase().starts_with('y')))
}

fn why_nothing(verb: Verb, id: &MailId) -> String {
    let id = id.short();
    match verb {
        Verb::Done => format!("mail {id} is no open item. `mailmoat open` lists them."),
        Verb::Mute => "that sender is muted already. `mailmoat senders` says by which mail.".into(),
        Verb::Trust | Verb::Distrust => format!("you have said so of mail {id} already."),
        Verb::Undo => format!("no command for mail {id} stands."),
    }
}

fn describe(decision: &Decision, subject: &str) -> String {
    match (decision.verb, whom(decision)) {
        (Verb::Mute, Some(whom)) => {
            format!("Muted {whom}. Its mail is only counted, unless it alerts or has a due date.")
        }
        (Verb::Trust, Some(whom)) => {
            format!("Trusted {whom}, with what this mail was marked for. Other checks stay on.")
        }
        (Verb::Trust, None) => "Trusted this mail. Nothing proves its sender, so a forgery would still alert.".into(),
        (Verb::Distrust, Some(whom)) => {
            format!("Marked as fraud. What the mail taught is unlearned, and mail from {whom} alerts.")
        }
        (Verb::Distrust, None) => {
            "Marked this mail as fraud. It may be a forgery, so the real sender is not affected.".into()
        }
        _ => format!("Closed: {subject}"),
    }
}

/// The sender or the list that a decision holds for.
pub fn whom(decision: &Decision) -> Option<String> {
    let (kind, name) = decision.about.as_ref()?.split_once(' ')?;
    let name = SafeText::address(name);
    Some(match kind {
        "list" => format!("the list {name}"),
        "unverified" | "failed" => format!("{name} ({kind})"),
        _ => name.to_string(),
    })
}
