//! `mailmoat senders`: what is known of those who write, and why.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use serde_json::{Value, json};

use super::row;
use super::terminal::{self, FAINT, GOOD, STRONG};
use crate::config::Config;
use crate::history::{Habits, Party, Tally};
use crate::mail::address::mailbox;
use crate::mail::domain;
use crate::safe_text::SafeText;
use crate::terms::Familiarity;

const NAME_CHARS: usize = 60;

#[derive(clap::Args)]
pub struct Args {
    /// Only those whose name or address contains this
    text: Option<String>,
    /// Remove all that is known of the party with this address or domain
    #[arg(long, value_name = "ADDRESS", conflicts_with = "text")]
    forget: Option<String>,
    /// Print one line of JSON for each party
    #[arg(long, conflicts_with = "forget")]
    json: bool,
}

pub fn run(args: &Args, config: &Config) -> anyhow::Result<ExitCode> {
    let Some((_, store)) = super::existing_store(config)? else {
        terminal::remark("Nobody is known yet. `mailmoat run` learns from your mail.");
        return Ok(super::exit_code(args.forget.is_none()));
    };
    let mut out = terminal::buffered_stdout();
    if let Some(typed) = args.forget.as_deref().map(undefanged) {
        let bare = typed.trim_start_matches('@');
        let source = if bare.contains('@') { mailbox(bare) } else { domain::canonical(bare).unwrap_or_default() };
        let unknown =
            || format!("nothing is known of {}. `mailmoat senders` lists the parties.", SafeText::address(&typed));
        let key = store.commit(|store| store.forget_party(&source))?.with_context(unknown)?;
        store.erase_deleted()?;
        writeln!(out, "{} is forgotten, and its next mail counts as its first.", SafeText::address(&key))?;
    } else {
        let (mut count, text) = (0, args.text.as_deref().map_or_default(undefanged));
        store.each_party(&text, |party| {
            count += 1;
            let description = Description::of(&party, config);
            anyhow::Ok(if args.json {
                row::write_json(&mut out, &description.to_json())
            } else {
                description.write(&mut out)
            }?)
        })?;
        for decision in store.decisions_about_senders()? {
            let Some(about) = decision.about.as_ref().filter(|about| about.contains(&text)) else { continue };
            let (verb, id, at) = (decision.verb.name(), decision.mail.short(), decision.at);
            count += 1;
            if args.json {
                let party = about.split_once(' ').map(|(_, name)| name);
                row::write_json(&mut out, &json!({"party": party, "decision": verb, "id": id, "time": at}))?;
            } else {
                let (whom, past) = (super::decide::whom(&decision).unwrap_or_default(), verb.trim_suffix("e"));
                writeln!(
                    out,
                    "{STRONG}{whom}{STRONG:#}\n  {past}ed on {}; `mailmoat undo {id}` takes that back",
                    row::local_time(at)
                )?;
            }
        }
        if count == 0 && !args.json {
            terminal::remark("No such sender is known.");
        }
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

/// People copy addresses from a notice.
fn undefanged(text: &str) -> String {
    text.trim().to_lowercase().replace("[at]", "@").replace("[.]", ".")
}

struct Description<'a> {
    party: &'a Party,
    history: Familiarity,
    why: &'static str,
}

impl<'a> Description<'a> {
    fn of(party: &'a Party, config: &Config) -> Self {
        let record = party.record();
        let (history, why) = match &record.authenticated {
            None if record.unauthenticated.is_some() => (Familiarity::Seen, "its mail is never authenticated"),
            _ if record.is_trusted => (Familiarity::Known, "you trusted it"),
            _ if config.identities().covers(party.key()) => (Familiarity::Known, "it is a contact"),
            _ if record.written.is_some() => (Familiarity::Known, "you wrote to it"),
            _ if record.has_track_record() => (Familiarity::Known, "it has written over weeks with no alert"),
            _ => (Familiarity::Seen, "it has not yet written on 3 days over 2 weeks"),
        };
        Self { party, history, why }
    }

    fn payees(&self) -> impl Iterator<Item = (&str, Tally)> {
        let payees = self.party.record().payment_habits().into_iter().flat_map(|habits| habits.payees.iter());
        payees.filter(|(_, tally)| tally.is_usual()).map(|(account, tally)| (account.ending.as_str(), tally))
    }

    fn reply_to(&self) -> impl Iterator<Item = &String> {
        let all = self.party.habits().into_iter().flat_map(|habits| habits.reply_to.iter());
        all.filter(|(_, tally)| tally.is_usual()).map(|(address, _)| address)
    }

    fn to_json(&self) -> Value {
        let (party, mails) = (self.party, self.party.habits().map(|habits| habits.mails));
        json!({
            "party": party.key(),
            "name": party.name(),
            "history": self.history,
            "why": self.why,
            "mails": mails.map_or(0, |mails| mails.mails),
            "first": mails.map(|mails| mails.first.date()),
            "last": mails.map(|mails| mails.last.date()),
            "written_to": party.record().written.as_ref().map_or(0, |written| written.mails.mails),
            "account_endings": self.payees().map(|(ending, _)| ending).collect::<Vec<_>>(),
            "reply_to": self.reply_to().collect::<Vec<_>>(),
        })
    }

    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let (party, colour) = (self.party, if self.history == Familiarity::Known { GOOD } else { FAINT });
        let name = Some(party.name())
            .filter(|name| *name != party.key())
            .map_or_default(|name| format!("  {}", SafeText::line(name, NAME_CHARS)));
        writeln!(out, "{STRONG}{}{STRONG:#}{name}", SafeText::address(party.key()))?;
        writeln!(out, "  {colour}{}{colour:#}: {}", self.history.name(), self.why)?;
        let period =
            |Habits { mails, .. }: &Habits| format!("{}, {} to {}", mails.mails, mails.first.date(), mails.last.date());
        let lines = (party.habits().map(|habits| format!("mails from it: {}", period(habits))).into_iter())
            .chain(party.record().written.iter().map(|written| format!("mails to it: {}", period(written))))
            .chain(self.payees().map(|(ending, tally)| format!("account ending {ending}, named in {}", tally.mails)))
            .chain(self.reply_to().map(|address| format!("replies go to {}", SafeText::address(address))));
        lines.into_iter().try_for_each(|line| writeln!(out, "  {line}"))
    }
}
