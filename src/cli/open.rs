//! `mailmoat open`: what is still to be done, soonest first.

use std::io::{self, Write};
use std::process::ExitCode;

use jiff::ZonedDateTime;
use jiff::civil::Date;
use serde_json::json;

use super::row;
use super::terminal::{self, BAD, FAINT, STRONG};
use crate::config::Config;
use crate::items::{self, Item};
use crate::store::StoredItem;

#[derive(clap::Args)]
pub struct Args {
    /// Print one line of JSON for each item, with the fields of `list`
    #[arg(long)]
    json: bool,
    /// Print a calendar
    #[arg(long, conflicts_with = "json")]
    ics: bool,
}

pub fn run(args: &Args, config: &Config) -> anyhow::Result<ExitCode> {
    let now = ZonedDateTime::now();
    let mut open = super::existing_store(config)?.map_or(Ok(Vec::new()), |(_, store)| store.open_items(u32::MAX))?;
    open.retain(|stored| !stored.item.has_lapsed(now.date(), now.time_zone()));
    open.sort_by_key(|stored| stored.item.place());
    let mut out = terminal::buffered_stdout();
    if args.ics {
        write!(out, "{}", items::calendar(open.iter().map(|stored| (stored.first_id.as_str(), &stored.item))))?;
    } else if args.json {
        open.iter().try_for_each(|stored| write_json(&mut out, stored))?;
    } else {
        open.iter().try_for_each(|stored| write_item(&mut out, &stored.item, now.date()))?;
        out.flush()?;
        terminal::remark(if open.is_empty() { "Nothing is open." } else { "`mailmoat done ID` closes one." });
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn write_json(out: &mut impl Write, StoredItem { item, state, .. }: &StoredItem) -> io::Result<()> {
    let mut row = row::outcome_json(&item.entry);
    row["state"] = json!(state);
    row["due"] = json!(item.due);
    row["amount"] = json!(item.amount.map(|amount| amount.amount()));
    row["currency"] = json!(item.amount.map(|amount| amount.currency()));
    row::write_json(out, &row)
}

fn write_item(out: &mut impl Write, Item { entry, due, amount, .. }: &Item, today: Date) -> io::Result<()> {
    let (colour, date) = match due {
        Some(due) if *due < today => (BAD, format!("{due} overdue")),
        Some(due) => (STRONG, due.strftime("%F %a").to_string()),
        None => (FAINT, "no date".into()),
    };
    let amount = amount.map_or_default(|amount| format!("{} {}", amount.amount(), amount.currency()));
    let (profile, id) = (&entry.profile, entry.id.short());
    let sender = format!("{} {}", profile.name(), profile.address());
    writeln!(
        out,
        "{FAINT}{id}{FAINT:#}  {colour}{date:<18}{colour:#} {amount:>13}  {}: {}",
        sender.trim_start(),
        profile.subject()
    )
}
