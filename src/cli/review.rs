//! `mailmoat show`, `retry` and `forget`: one stored mail, named by its ID.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, bail};
use jiff::Timestamp;
use serde_json::json;

use super::row;
use super::terminal::{self, STRONG};
use crate::config::Config;
use crate::entry::Entry;
use crate::feed::FeedFile;
use crate::safe_text::SafeText;
use crate::state_dir::StateDir;
use crate::store::{Found, State, Store};
use crate::terms::{FindingKind, Level};

#[derive(clap::Args)]
pub struct Args {
    /// The mail's ID from a notice or `mailmoat list`, or the start of it
    pub id: String,
}

#[derive(clap::Args)]
pub struct ShowArgs {
    #[command(flatten)]
    mail: Args,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

/// The one stored mail whose ID starts with `id`.
pub fn find(id: &str, config: &Config) -> anyhow::Result<(StateDir, Store, Found)> {
    let id = id.trim().trim_start_matches('#');
    let unknown = || format!("no stored mail has the ID {}. `mailmoat list` shows the IDs.", SafeText::line(id, 40));
    let (state, store) = super::existing_store(config)?.filter(|_| !id.is_empty()).with_context(unknown)?;
    let mut matches = store.find(id)?;
    if let [one, other] = matches.as_slice() {
        bail!(
            "several IDs start like that, such as {} and {}. Type more of it.",
            one.entry.id.as_str(),
            other.entry.id.as_str()
        );
    }
    let found = matches.pop().with_context(unknown)?;
    Ok((state, store, found))
}

pub fn show(args: &ShowArgs, config: &Config) -> anyhow::Result<ExitCode> {
    let (_, store, Found { state, entry, .. }) = find(&args.mail.id, config)?;
    let (out, profile) = (&mut terminal::stdout(), &entry.profile);
    if args.json {
        let mut row = row::outcome_json(&entry);
        row["state"] = json!(state);
        row["explanation"] = json!(profile.sender().explanation());
        row["attachments"] = json!(profile.attachments());
        row["excerpt"] = json!(profile.excerpt());
        row["hidden"] = json!(profile.hidden());
        row::write_json(out, &row)?;
        return Ok(ExitCode::SUCCESS);
    }
    writeln!(out, "{STRONG}Mail {}{STRONG:#}", entry.id.short())?;
    row::write_field(
        out,
        "Arrived",
        format_args!("{} for {}", row::local_time(entry.arrived), SafeText::address(&entry.source)),
    )?;
    row::write_assessment(out, &entry, config.owner.language)?;
    if let Some(label) = &profile.rule().label {
        row::write_field(out, "Contact", SafeText::line(label, 80))?;
    }
    if let Some(outcome) = &entry.outcome {
        row::write_field(
            out,
            "Decision",
            format_args!("{} ({})", outcome.channel().name(), outcome.channel().category()),
        )?;
        row::write_field(out, row::text_label(outcome), outcome.text())?;
        row::write_field(
            out,
            "Judged by",
            SafeText::line(outcome.model().unwrap_or("code alone; no model checked this"), 80),
        )?;
    }
    if let Some((kept, whole)) = profile.shortened {
        let what = "its start, and the sentences with a date, an amount, a request or a change. Code read all of it";
        row::write_field(out, "Shortened", format_args!("bulk mail, to {kept} of {whole} bytes: {what}"))?;
    }
    row::write_field(out, "State", describe(state))?;
    for decision in store.decisions_on(entry.id.as_str())? {
        row::write_field(out, "You said", format_args!("{}, {}", decision.verb.name(), row::local_time(decision.at)))?;
    }
    row::write_block(out, "Start of the text", &profile.excerpt())?;
    row::write_block(out, "Hidden text, which no model got", &profile.hidden())?;
    write_rule(out, &entry)?;
    Ok(ExitCode::SUCCESS)
}

fn describe(state: State) -> &'static str {
    match state {
        State::Fetched => "waits to be assessed, or for DNS",
        State::Waiting => "waits for the model",
        State::ForAlert => "waits for its alert",
        State::ForDigest => "waits for the next digest",
        State::InNotice => "in a notice that waits for the SMTP server",
        State::Reported => "reported",
        State::Own => "one of our own notices, or a command",
        State::Forgotten => "forgotten",
    }
}

/// The `[[contact]]` rule that would change the decision, or why there is none.
fn write_rule(out: &mut impl Write, entry: &Entry) -> io::Result<()> {
    let (sender, rule) = (entry.profile.sender(), entry.profile.rule());
    writeln!(out, "\n{STRONG}To change this{STRONG:#}")?;
    if entry.findings().any(|finding| matches!(finding.kind(), FindingKind::OwnerName | FindingKind::OwnerSpoofed)) {
        writeln!(
            out,
            "If you sent this yourself, add the address to `addresses` under [owner], and check the account's `mx`."
        )?;
    }
    if entry.is_suspicious() {
        writeln!(
            out,
            "If the alert was false: `mailmoat trust {0}`. If it was fraud: `mailmoat distrust {0}`.",
            entry.id.short()
        )?;
    }
    // The rule is printed as it is, so that it can be pasted. Only a plain name is safe for that.
    let is_plain = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || "@.-_+=".contains(c));
    let is_proven = sender.standing().is_authenticated() || sender.is_from_own_network();
    let by_address =
        is_proven.then(|| sender.address()).filter(is_plain).map(|address| format!("from = \"{address}\""));
    let by_list = sender.proven_list().filter(is_plain).map(|list| format!("list = \"{list}\""));
    let Some(key) = by_address.clone().or(by_list.clone()) else {
        return writeln!(
            out,
            "No [[contact]] rule can match this mail: rules need an authenticated, plain address or list.\n\
             If it was forwarded to you, name the forwarder in the account's `forwarders`."
        );
    };
    let alerts = entry.findings().map(|finding| finding.kind()).filter(|kind| kind.level() == Level::Alert);
    let mut allow: Vec<_> = alerts.chain(rule.allow.iter().copied()).collect();
    allow.sort();
    allow.dedup();
    if entry.is_suspicious() {
        writeln!(
            out,
            "Only if you know and trust this sender: with this rule in the config, such mail goes into the digest."
        )?;
        writeln!(out, "\n[[contact]]\n{key}\nallow = {}", json!(allow))?;
    } else {
        writeln!(
            out,
            "This rule in the config sends a digest at once for such mail. `private = true` keeps it from the model."
        )?;
        writeln!(out, "\n[[contact]]\n{key}\nurgent = true")?;
    }
    by_address
        .and(by_list)
        .map_or(Ok(()), |list| writeln!(out, "\nFor all mail of its list, write {list} in place of `from`."))
}

pub fn retry(args: &Args, config: &Config) -> anyhow::Result<ExitCode> {
    let (state, store, found) = find(&args.id, config)?;
    store.commit(|store| {
        if store.raw_size(found.seq)?.is_none() {
            bail!(
                "the original of this mail is no longer stored. Save it from your mail client, and use `mailmoat scan`."
            );
        }
        store.retry(found.seq)?;
        Ok(store.park(found.seq)?)
    })?;
    state.wake_daemon();
    let when = if state.daemon_is_running() { "now" } else { "at the next `mailmoat run`" };
    writeln!(terminal::stdout(), "Mail {} is checked again {when}.", found.entry.id.short())?;
    Ok(ExitCode::SUCCESS)
}

pub async fn forget(args: &Args, config: &Config) -> anyhow::Result<ExitCode> {
    let (state, store, found) = find(&args.id, config)?;
    let sending = state.wait_to_send().await?;
    store.commit(|store| store.forget(found.seq, Timestamp::now()))?;
    drop(sending);
    state.wake_daemon();
    if let Some(mut feed) = FeedFile::new(&config.feed).filter(|_| !state.daemon_is_running()) {
        feed.update(&store)?;
    }
    store.erase_deleted()?;
    writeln!(terminal::stdout(), "Mail {} is forgotten. The mailbox is unchanged.", found.entry.id.short())?;
    Ok(ExitCode::SUCCESS)
}
