//! `mailmoat status`: health, queue and model usage, from the store alone.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Context;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use serde::Serialize;

use super::row::{self, local_time};
use super::terminal::{self, BAD, GOOD};
use crate::config::{Account, Config};
use crate::daemon;
use crate::state_dir::StateDir;
use crate::store::{Health, Learning, State, Store, Usage};

/// Longer than any keepalive, DNS wait or roll-up, and than the period of an hourly `run --once`.
const STALE: SignedDuration = SignedDuration::from_mins(75);

/// With less, the daemon cannot set its reserve aside again, and takes no mail in.
const LEAST_ROOM: u64 = 8 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Status {
    healthy: bool,
    running: bool,
    parts: Vec<Part>,
    waiting: u32,
    for_digest: u32,
    unsent: usize,
    next_digest: Timestamp,
    model_today: Usage,
    model_30_days: Usage,
}

#[derive(Serialize)]
struct Part {
    name: String,
    ok: bool,
    detail: String,
}

impl Part {
    fn new(name: &str, ok: bool, detail: String) -> Self {
        Self { name: name.into(), ok, detail }
    }
}

pub fn run(args: &Args, config: &Config) -> anyhow::Result<ExitCode> {
    let folder = config.state_dir()?;
    let (state, store) = super::existing_store(config)?.with_context(|| {
        format!("mailmoat has not run yet: there is no store in {}. Start `mailmoat run`.", folder.display())
    })?;
    let status = Status::read(&store, config, &state)?;
    let out = &mut terminal::stdout();
    match if args.json { row::write_json(out, &status) } else { status.write(out) } {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        // The exit code has to tell the truth, even to `status | head -1`.
        _ => Ok(super::exit_code(status.healthy)),
    }
}

impl Status {
    fn read(store: &Store, config: &Config, state: &StateDir) -> anyhow::Result<Self> {
        let now = ZonedDateTime::now();
        let is_stale = |since: Timestamp| now.timestamp().duration_since(since) > STALE;
        let poll_interval = config.accounts.iter().filter_map(Account::poll_interval).max().unwrap_or_default();
        let is_unpolled = |last: Timestamp| is_stale(last + poll_interval);
        let mut parts: Vec<_> = store.health()?.into_iter().map(|health| part(health, is_unpolled)).collect();
        parts.extend(full_disk(state));
        for account in &config.accounts {
            parts.extend(store.learning(account)?.and_then(|learning| progress(account, learning)));
        }
        if !parts.iter().any(|part| daemon::is_folder(&part.name)) {
            parts.push(Part::new("polling", false, "no folder has been polled yet".into()));
        }

        let waiting = store.count(State::Fetched)? + store.count(State::Waiting)?;
        parts.push(match store.oldest(State::Fetched)?.into_iter().chain(store.oldest(State::Waiting)?).min() {
            Some(since) => Part::new(
                "queue",
                !is_stale(since),
                format!("{waiting} waiting, the oldest since {}", local_time(since)),
            ),
            None => Part::new("queue", true, "empty".into()),
        });

        let (unsent, owed) = (store.unsent()?, store.count(State::ForAlert)?);
        let quiet = config.alerts.quiet_hours.as_ref().is_some_and(|quiet| quiet.end(&now).is_some());
        let overdue = unsent.iter().any(|notice| notice.attempts > 0 || is_stale(notice.created))
            || (!quiet && store.oldest(State::ForAlert)?.is_some_and(is_stale));
        parts.push(match (store.vetoed_address()?, unsent.len(), owed) {
            (Some(_), ..) => Part::new("outbox", false, "the address has changed; see `mailmoat check`".into()),
            (None, 0, 0) => Part::new("outbox", true, "empty".into()),
            (None, notices, owed) => {
                Part::new("outbox", !overdue, format!("notices unsent: {notices}; alerts held: {owed}"))
            }
        });

        let served = store.schedule_served()?.unwrap_or(now.timestamp());
        Ok(Self {
            healthy: parts.iter().all(|part| part.ok),
            running: state.daemon_is_running(),
            parts,
            waiting,
            for_digest: store.count(State::ForDigest)?,
            unsent: unsent.len(),
            next_digest: config.digest.at.next_after(served, now.time_zone()),
            model_today: store.usage_since(now.start_of_day()?.timestamp())?,
            model_30_days: store.usage_since(now.timestamp() - SignedDuration::from_hours(30 * 24))?,
        })
    }

    fn write(&self, out: &mut impl Write) -> std::io::Result<()> {
        let width = self.parts.iter().map(|part| part.name.chars().count()).max().unwrap_or(0);
        for Part { name, ok, detail } in &self.parts {
            let (colour, word) = if *ok { (GOOD, "ok") } else { (BAD, "FAIL") };
            writeln!(out, "{colour}{word:<4}{colour:#}  {name:<width$}  {detail}")?;
        }
        writeln!(out)?;
        row::write_field(out, "Daemon", if self.running { "running" } else { "not running" })?;
        row::write_field(
            out,
            "Next digest",
            format_args!("{}; mails so far: {}", local_time(self.next_digest), self.for_digest),
        )?;
        for (period, usage) in [("Today", &self.model_today), ("30 days", &self.model_30_days)] {
            row::write_field(out, period, usage)?;
        }
        Ok(())
    }
}

/// New mail is served all the same, so this is never unhealthy.
fn progress(account: &Account, Learning { learned, total, is_finished, trouble, .. }: Learning) -> Option<Part> {
    let count = match (is_finished, total) {
        (true, 0) if trouble.is_none() => return None,
        (true, _) => format!("learned from {total} old mails"),
        (false, 0) => "looking for old mail".into(),
        (false, _) => format!("learning, {learned} of {total} old mails so far"),
    };
    let trouble = trouble.map_or_default(|trouble| format!("; paused: {trouble}"));
    Some(Part::new("history", true, format!("{}: {count}{trouble}", account.address)))
}

/// The daemon may have no room left to say so itself.
fn full_disk(state: &StateDir) -> Option<Part> {
    let disk = rustix::fs::statvfs(state.path()).ok().filter(|disk| disk.f_blocks > 0)?;
    let is_full = disk.f_bavail.saturating_mul(disk.f_frsize) < LEAST_ROOM || disk.f_files > 0 && disk.f_favail == 0;
    is_full.then(|| Part::new("disk", false, format!("{} is full. Free some disk space.", state.path().display())))
}

fn part(Health { part, worked, failing }: Health, is_stale: impl Fn(Timestamp) -> bool) -> Part {
    match (failing, worked) {
        (Some((since, message)), _) => Part::new(&part, false, format!("since {}: {message}", local_time(since))),
        (None, Some(last)) if daemon::is_folder(&part) && is_stale(last) => {
            Part::new(&part, false, format!("not polled since {}. Is `mailmoat run` running?", local_time(last)))
        }
        (None, last) => Part::new(&part, true, last.map_or_default(|last| format!("last worked {}", local_time(last)))),
    }
}
