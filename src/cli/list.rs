//! `mailmoat list`: stored mail, oldest first. With `--suspicious` it is the injection log.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use jiff::Timestamp;

use super::row;
use super::terminal::{self, BAD, DOUBTFUL, FAINT, STRONG};
use crate::config::Config;
use crate::entry::Entry;
use crate::safe_text::SafeText;
use crate::store::Filter;
use crate::terms::Channel;

const ON_A_TERMINAL: u32 = 50;
const QUOTE_CHARS: usize = 240;

#[derive(clap::Args)]
pub struct Args {
    /// Only suspicious mail, with its findings and defanged text
    #[arg(long)]
    suspicious: bool,
    /// Only mail with all these words in its sender, subject or summary, in any case and with or without accents
    #[arg(long, value_name = "WORDS", num_args = 1..)]
    search: Vec<String>,
    /// Only mail that arrived on this day or later, such as 2027-01-15
    #[arg(long, value_name = "DATE", value_parser = row::start_of_day)]
    since: Option<Timestamp>,
    /// Only mail of this category
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = PossibleValuesParser::new(categories()))]
    category: Option<String>,
    /// Only senders whose name or address contains this
    #[arg(long, value_name = "TEXT")]
    from: Option<String>,
    /// Only the newest N mails; 0 for all [default: 50 on a terminal, else all]
    #[arg(long, value_name = "N")]
    last: Option<u32>,
    /// Print one line of JSON for each mail
    #[arg(long)]
    json: bool,
}

fn categories() -> BTreeSet<&'static str> {
    Channel::all().map(Channel::category).collect()
}

pub fn run(args: &Args, config: &Config) -> anyhow::Result<ExitCode> {
    let Some((_, store)) = super::existing_store(config)? else {
        terminal::remark(format_args!(
            "Nothing is stored in {} yet. `mailmoat run` fetches mail.",
            config.state_dir()?.display()
        ));
        return Ok(ExitCode::SUCCESS);
    };
    let shortened = args.last.is_none() && !args.json && io::stdout().is_terminal();
    let words = args.search.join(" ");
    let filter = Filter {
        suspicious: args.suspicious,
        from: args.from.as_deref(),
        words: Some(&words),
        category: args.category.as_deref(),
        since: args.since,
        last: args.last.or(shortened.then_some(ON_A_TERMINAL)),
    };
    let (mut out, mut count) = (terminal::buffered_stdout(), 0);
    store.each(&filter, |found| {
        count += 1;
        if args.json {
            let mut json = row::outcome_json(&found.entry);
            json["state"] = serde_json::json!(found.state);
            row::write_json(&mut out, &json)?;
        } else {
            write_mail(&mut out, &found.entry, args.suspicious)?;
        }
        anyhow::Ok(())
    })?;
    out.flush()?;
    match count {
        0 if !args.json => terminal::remark("No such mail is stored."),
        ON_A_TERMINAL if shortened => {
            terminal::remark("These are the newest; `--last 0` lists all. `mailmoat show ID` explains one.")
        }
        _ => {}
    }
    Ok(ExitCode::SUCCESS)
}

fn write_mail(out: &mut impl Write, entry: &Entry, as_log: bool) -> io::Result<()> {
    let profile = &entry.profile;
    let (colour, verdict) = match &entry.outcome {
        None => (DOUBTFUL, "not yet checked".into()),
        Some(outcome) if outcome.is_suspicious() => (BAD, format!("suspicious: {}", outcome.channel().category())),
        Some(outcome) => (STRONG, outcome.channel().category().into()),
    };
    let (id, time, standing) = (entry.id.short(), row::local_time(entry.arrived), profile.sender().standing().name());
    writeln!(out, "{FAINT}{id}  {time}{FAINT:#}  {colour}{verdict}{colour:#}  {} ({standing})", profile.address())?;
    let mut line = |label: &str, text: &str| match text {
        "" => Ok(()),
        _ => writeln!(out, "  {FAINT}{label:<9}{FAINT:#}{text}"),
    };
    line("Subject", profile.subject().as_str())?;
    if let Some(outcome) = &entry.outcome {
        line(row::text_label(outcome), outcome.text().as_str())?;
    }
    line("Findings", &entry.findings().map(|finding| finding.kind().name()).collect::<Vec<_>>().join(", "))?;
    if as_log {
        line("Text", SafeText::line(profile.excerpt().as_str(), QUOTE_CHARS).as_str())?;
        line("Hidden", SafeText::line(profile.hidden().as_str(), QUOTE_CHARS).as_str())?;
    }
    Ok(())
}
