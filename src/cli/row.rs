//! One mail as the commands print it: a line of JSON, or labelled lines for a person.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::terminal::{BAD, DOUBTFUL, FAINT, GOOD, STRONG};
use crate::entry::Entry;
use crate::facts::Money;
use crate::safe_text::{self, SafeText};
use crate::sender::Standing;
use crate::terms::{Language, Level};

/// The fields that every command's JSON has. They are escaped, and not defanged.
pub fn identity_json(entry: &Entry) -> Value {
    let profile = &entry.profile;
    let mut sender = profile.sender().to_json();
    sender["history"] = json!(profile.history());
    json!({
        "id": entry.id.short(),
        "source": entry.source,
        "time": entry.arrived,
        "from": profile.sender().address(),
        "name": profile.heading().name,
        "subject": profile.heading().subject,
        "sender": sender,
        "findings": entry.findings().map(|finding| finding.kind()).collect::<Vec<_>>(),
    })
}

/// Adds what the owner gets. Those fields are null while the mail waits.
pub fn outcome_json(entry: &Entry) -> Value {
    let (mut row, outcome) = (identity_json(entry), entry.outcome.as_ref());
    row["channel"] = json!(outcome.map(|outcome| outcome.channel().name()));
    row["category"] = json!(outcome.map(|outcome| outcome.channel().category()));
    row["text"] = json!(outcome.map(|outcome| outcome.text()));
    row["model"] = json!(outcome.and_then(|outcome| outcome.model()));
    row["due"] = json!(entry.facts().due);
    row["amount"] = json!(entry.facts().amount.map(Money::amount));
    row["currency"] = json!(entry.facts().amount.map(Money::currency));
    row
}

pub fn write_json(out: &mut impl Write, row: &impl serde::Serialize) -> io::Result<()> {
    writeln!(out, "{}", safe_text::json_line(row)?)
}

pub fn local_time(moment: jiff::Timestamp) -> impl std::fmt::Display {
    moment.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M")
}

/// For `--since`. A date is that day's start in the local zone; a full time is taken as it is.
pub fn start_of_day(text: &str) -> Result<jiff::Timestamp, &'static str> {
    let of_date = |date: jiff::civil::Date| jiff::tz::TimeZone::system().to_timestamp(date.into());
    text.trim().parse().or_else(|_| text.trim().parse().and_then(of_date)).map_err(|_| "write the date like 2027-01-15")
}

pub fn write_field(out: &mut impl Write, label: &str, value: impl std::fmt::Display) -> io::Result<()> {
    writeln!(out, "{FAINT}{label:<12}{FAINT:#}{value}")
}

/// Foreign text of several lines, behind a bar so that it cannot pass for our own.
pub fn write_block(out: &mut impl Write, title: &str, text: &SafeText) -> io::Result<()> {
    if text.as_str().is_empty() {
        return Ok(());
    }
    writeln!(out, "\n{STRONG}{title}{STRONG:#}")?;
    text.as_str().lines().try_for_each(|line| writeln!(out, "{FAINT}│{FAINT:#} {line}"))
}

/// Who sent the mail, why we think so, and what was found.
pub fn write_assessment(out: &mut impl Write, entry: &Entry, language: Language) -> io::Result<()> {
    let (profile, sender) = (&entry.profile, entry.profile.sender());
    write_field(out, "From", format!("{} {}", profile.name(), profile.address()).trim_start())?;
    write_field(out, "Subject", profile.subject())?;
    let colour = match sender.standing() {
        Standing::Owner | Standing::Verified if profile.history() == crate::terms::Familiarity::Known => GOOD,
        Standing::Owner | Standing::Verified => STRONG,
        Standing::Unverified => DOUBTFUL,
        Standing::Failed => BAD,
    };
    write_field(out, "Standing", format_args!("{colour}{}{colour:#}", sender.standing().name()))?;
    sender.explanation().iter().try_for_each(|sentence| write_field(out, "", sentence))?;
    write_field(out, "History", profile.history().name())?;
    for attachment in profile.attachments() {
        let remark = if attachment.read { "read" } else { "not read" };
        write_field(out, "Attachment", format_args!("{} ({remark})", SafeText::line(&attachment.name, 120)))?;
    }
    if let unlisted @ 1.. = profile.attachment_count() - profile.attachments().len() {
        write_field(out, "", format_args!("and {unlisted} more"))?;
    }
    for finding in entry.findings() {
        let (label, colour) = match finding.level() {
            Level::Alert => ("Alert", BAD),
            Level::Warning => ("Warning", DOUBTFUL),
            Level::Note => ("Note", FAINT),
        };
        let name = finding.kind().name();
        write_field(out, label, format_args!("{colour}{name}{colour:#}: {}", finding.explain(language)))?;
    }
    Ok(())
}

/// Says whose words an outcome's text is.
pub fn text_label(outcome: &crate::route::Outcome) -> &'static str {
    use crate::route::Author;
    match outcome.author() {
        Author::Model if outcome.is_suspicious() => "Model",
        Author::Model => "Summary",
        Author::Sender => "Quoted",
        Author::Code => "Reason",
    }
}
