//! Gives waiting mail to the model, in fair turns and within the day's budget. While the model is down, mail waits.

use std::cell::Cell;
use std::panic::AssertUnwindSafe;
use std::rc::Rc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use jiff::{Timestamp, ZonedDateTime};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;

use super::compose::Composer;
use super::stage::{Backoff, FATAL_ATTEMPTS};
use super::{Daemon, Mode, vitals};
use crate::config::ModelConfig;
use crate::model::{Effort, Model, Outage};
use crate::pipeline::{ATTEMPTS, Assessment, Judged, OUTAGES_UNTIL_DOWN};
use crate::store::{Budget, Queue, State, Store, StoreError, Turn, Turns};

const HOSTED_CALLS_A_DAY: u32 = 1000;
/// With a model this quick, commits are the cost, so several mails are claimed at once.
const QUICK: Duration = Duration::from_millis(20);
const QUICK_CLAIMS: usize = 16;
const MAIL_RETRY: Backoff = Backoff::new(Duration::from_secs(1), Duration::from_mins(5));
const LONGEST_RETRY_AFTER: Duration = Duration::from_hours(6);
const SHORTEST_STUCK: Duration = Duration::from_hours(3);
/// More than the work on one mail can meet.
const TIMEOUTS_UNTIL_STUCK: u32 = 100;
/// Failed calls are charged too. Were they spread over this time, they would use one day's budget.
const OUTAGE_PER_BUDGET: Duration = Duration::from_hours(3 * 24);

/// What the running calls share.
struct Line {
    seats: Semaphore,
    /// The uptime before which no call starts.
    paused_until: Cell<Duration>,
    halted: Cell<bool>,
    quick: Cell<bool>,
}

struct Attempt {
    turn: Turn,
    budget: Option<Budget>,
    effort: Effort,
    /// `None` if the call was not made, because the model had gone down.
    result: Option<Result<Judged, Outage>>,
}

pub async fn run(daemon: &Rc<Daemon>) -> anyhow::Result<()> {
    let concurrency = daemon.judge.model.as_ref().map_or(1, Model::concurrency);
    let line = Rc::new(Line {
        seats: Semaphore::new(concurrency),
        paused_until: Cell::new(Duration::ZERO),
        halted: Cell::new(false),
        quick: Cell::new(false),
    });
    // A run from a timer may have no mail. If it has, the first call brings on the probe.
    if daemon.mode == Mode::Forever {
        probe(daemon, &line).await?;
    }
    let timeouts = daemon.config.model.iter().chain(&daemon.config.warden).map(ModelConfig::timeout);
    let stuck = timeouts.fold(SHORTEST_STUCK, |stuck, timeout| stuck.max(timeout * TIMEOUTS_UNTIL_STUCK));
    let (mut running, mut turns, mut told_of_halt) = (JoinSet::new(), Turns::default(), false);
    let mut done: Vec<Attempt> = Vec::new();
    loop {
        let (uptime, budget, calls) = (daemon.started.elapsed(), budget(daemon), daemon.judge.take_calls());
        let window = match daemon.judge.outages_in_a_row() {
            OUTAGES_UNTIL_DOWN.. => 1,
            _ if line.quick.get() => concurrency.max(QUICK_CLAIMS),
            _ => concurrency,
        };
        let room = if line.is_open(uptime) { window.saturating_sub(running.len()) } else { 0 };
        // The last results and the next attempts share a commit.
        let step = |store: &Store| {
            calls.iter().try_for_each(|call| store.add_call(call, Timestamp::now()))?;
            done.iter().try_for_each(|attempt| record(daemon, store, attempt))?;
            claim(store, &mut turns, budget, uptime, room, daemon.judge.last_mail_passed())
        };
        for turn in daemon.persist(step).await? {
            running.spawn_local(judge(Rc::clone(daemon), Rc::clone(&line), turn, budget));
        }
        if let Some(last) = done.drain(..).rev().find_map(|attempt| attempt.result) {
            report(daemon, last.err().as_ref()).await?;
            daemon.sending.nudge();
            daemon.update_feed().await?;
        }
        if running.is_empty() && line.halted.get() && !std::mem::replace(&mut told_of_halt, true) {
            tell_of_halt(daemon).await?;
        }
        if running.is_empty() {
            let pause = pause(daemon, &line, budget, uptime).await?;
            daemon.judging.idle_during(&daemon.sending, daemon.judging.rest(pause)).await;
        } else {
            done = daemon.judging.gather(&mut running, stuck).await?;
        }
    }
}

async fn probe(daemon: &Daemon, line: &Line) -> anyhow::Result<()> {
    let effort = Effort::default();
    for model in daemon.judge.models() {
        if let Err(outage) = model.probe(&effort).await {
            line.note(&outage, daemon, Duration::ZERO);
            report(daemon, Some(&outage)).await?;
        }
    }
    match (budget(daemon), effort.calls.get()) {
        (Some(budget), calls @ 1..) => daemon.persist(|store| store.charge(budget.day, None, calls.into())).await,
        _ => Ok(()),
    }
}

impl Line {
    fn is_open(&self, uptime: Duration) -> bool {
        !self.halted.get() && uptime >= self.paused_until.get()
    }

    /// `spacing` is how far apart such failures must come to leave most of the budget for mail.
    fn note(&self, outage: &Outage, daemon: &Daemon, spacing: Duration) {
        let retry_after = match outage {
            Outage::Down { retry_after, .. } => *retry_after,
            Outage::Broken(_) => None,
            Outage::Halted(_) => return self.halted.set(true),
        };
        let backoff = Backoff::new(Duration::from_secs(1), spacing.max(Duration::from_mins(1)));
        let own = daemon.judge.outages_in_a_row().checked_sub(OUTAGES_UNTIL_DOWN).map(|earlier| backoff.after(earlier));
        let pause = own.max(retry_after).unwrap_or_default().min(LONGEST_RETRY_AFTER);
        self.paused_until.set(self.paused_until.get().max(daemon.started.elapsed() + pause));
    }
}

fn budget(daemon: &Daemon) -> Option<Budget> {
    daemon.judge.model.as_ref()?;
    let by_default = daemon.judge.models().any(Model::is_hosted).then_some(HOSTED_CALLS_A_DAY);
    let calls = daemon.config.limits.model_calls_per_day.or(by_default)?;
    Some(Budget { day: ZonedDateTime::now().date(), calls })
}

fn claim(
    store: &Store,
    turns: &mut Turns,
    budget: Option<Budget>,
    uptime: Duration,
    most: usize,
    model_works: bool,
) -> Result<Vec<Turn>, StoreError> {
    let mut claimed = Vec::new();
    while claimed.len() < most
        && let Some(turn) = store.claim_turn(turns, budget, uptime, model_works)?
    {
        // Paid in advance, so that a crash makes no call free, and calls side by side see each other.
        budget.map_or(Ok(()), |budget| store.charge(budget.day, Some(&turn), ATTEMPTS.into()))?;
        claimed.push(turn);
    }
    Ok(claimed)
}

async fn judge(daemon: Rc<Daemon>, line: Rc<Line>, turn: Turn, budget: Option<Budget>) -> Attempt {
    let mut case = match daemon.judge.reassess(turn.profile.clone(), turn.letter.clone(), &daemon.config) {
        Assessment::Decided(judged) => {
            return Attempt { turn, budget, effort: Effort::default(), result: Some(Ok(judged)) };
        }
        Assessment::ForModel(case) => case,
    };
    case.effort.strikes.set(turn.strikes);
    case.id = Some(turn.claim.id.clone());
    let _seat = line.seats.acquire().await;
    let give_up = || Ok(daemon.judge.give_up(&case));
    let result = if turn.claim.unfinished >= FATAL_ATTEMPTS {
        Some(give_up())
    } else if line.is_open(daemon.started.elapsed()) {
        let start = Instant::now();
        let result = AssertUnwindSafe(daemon.judge.judge(&case)).catch_unwind().await.unwrap_or_else(|_| give_up());
        if case.effort.calls.get() > 0 {
            line.quick.set(result.is_ok() && start.elapsed() < QUICK);
        }
        let spacing = budget.and_then(|budget| (OUTAGE_PER_BUDGET * case.effort.calls.get()).checked_div(budget.calls));
        Some(result.inspect_err(|outage| line.note(outage, &daemon, spacing.unwrap_or_default())))
    } else {
        None
    };
    Attempt { turn, budget, effort: case.effort, result }
}

fn record(daemon: &Daemon, store: &Store, attempt: &Attempt) -> Result<(), StoreError> {
    let Attempt { turn, budget, effort, result } = attempt;
    if let Some(budget) = budget {
        store.charge(budget.day, Some(turn), i64::from(effort.calls.get()) - i64::from(ATTEMPTS))?;
    }
    if !store.holds(&turn.claim)? {
        return Ok(());
    }
    match result {
        None => store.release(&turn.claim),
        Some(Ok(judged)) => store.set_outcome(&turn.claim, judged, Timestamp::now()),
        Some(Err(_)) => {
            // The owner wants to hear of this mail now, even if only as "not yet checked".
            if turn.claim.delays == 0 && turn.profile.hurries_digest() {
                store.mark_urgent(Timestamp::now())?;
            }
            store.set_strikes(&turn.claim, effort.strikes.get())?;
            store.delay(&turn.claim, daemon.started.elapsed() + MAIL_RETRY.after(turn.claim.delays))
        }
    }
}

/// How long to rest when no mail could be claimed.
async fn pause(
    daemon: &Daemon,
    line: &Line,
    budget: Option<Budget>,
    uptime: Duration,
) -> anyhow::Result<Option<Duration>> {
    if !line.is_open(uptime) {
        return Ok(line.paused_until.get().checked_sub(uptime).filter(|_| !line.halted.get()));
    }
    let retry = daemon.store.next_due(Queue::Judging, uptime)?.map(|due| due.saturating_sub(uptime));
    if daemon.judge.model.is_none() || retry.is_some() {
        return Ok(retry);
    }
    let waiting = daemon.store.count(State::Waiting)? > 0;
    let used_up = budget.filter(|_| waiting).map(|budget| {
        format!(
            "some mail waits until tomorrow: today's {} model calls, or its sender's share of them, are used up. \
             To allow more, raise `model_calls_per_day` under [limits].",
            budget.calls
        )
    });
    match &used_up {
        Some(message) => daemon.report(vitals::BUDGET, Some(message)).await?,
        None => daemon.clear_failure(vitals::BUDGET).await?,
    }
    if !waiting && daemon.judge.outages_in_a_row() == 0 {
        daemon.clear_failure(vitals::MODEL).await?;
    }
    // Looking again now and then finds the new day, whatever the clock did meanwhile.
    Ok(used_up.map(|_| Duration::from_mins(10)))
}

async fn report(daemon: &Daemon, outage: Option<&Outage>) -> anyhow::Result<()> {
    if daemon.judge.model.is_none() {
        return Ok(());
    }
    daemon.report(vitals::MODEL, outage.map(ToString::to_string).as_deref()).await
}

async fn tell_of_halt(daemon: &Daemon) -> anyhow::Result<()> {
    daemon.persist(|store| Composer::new(&daemon.config, &daemon.key, store)?.halted()).await?;
    daemon.sending.nudge();
    Ok(())
}
