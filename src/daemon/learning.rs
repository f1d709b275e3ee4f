//! Teaches the history from one account: once from its old mail, and from its Sent folders for ever.
//! Nothing that is read here is reported, or given to a model.

use std::cell::Cell;
use std::collections::HashSet;
use std::panic::AssertUnwindSafe;
use std::rc::Rc;
use std::time::{Duration, Instant};

use futures_util::future::select_all;
use futures_util::{FutureExt, StreamExt, stream};
use jiff::{SignedDuration, Timestamp};

use super::fetching::{FETCH_STUCK, Retries, longest_wait};
use super::stage::{Stage, unless_stuck};
use super::{Daemon, Mode, obeying};
use crate::command::Voice;
use crate::config::Account;
use crate::history::Origin;
use crate::mail::RawMail;
use crate::mailbox::{Connections, Cursor, Handover, Past, Watch};
use crate::net::Failure;
use crate::pipeline::Examined;
use crate::store::{Learning, Store, StoreError};

const MONTH: SignedDuration = SignedDuration::from_hours(732);
/// Few, as new mail queues behind them for the parser.
const IN_FLIGHT: usize = 8;
const PROGRESS_EVERY: Duration = Duration::from_secs(5);
/// If DNS fails for so many domains at once, the fault is ours and not theirs.
const DEAD_DOMAINS: usize = 5;
const WHAT: &str = "learning";

/// One account's learner, as the other loops see it.
#[derive(Default)]
pub struct Lessons {
    pub stage: Stage,
    /// Mail that arrived before this waits until the learner has finished or failed.
    pub holds: Cell<Option<Timestamp>>,
}

pub struct Learner<'a> {
    daemon: &'a Daemon,
    account: &'a Account,
    shared: &'a Lessons,
    plan: Learning,
    past: Past,
    sent: Vec<Watch>,
}

/// A failure of the mailbox passes; any other ends the daemon.
type Round = anyhow::Result<Result<(), Failure>>;

macro_rules! attempt {
    ($step:expr) => {
        match unless_stuck(WHAT, FETCH_STUCK, $step).await? {
            Ok(value) => value,
            Err(failure) => return Ok(Err(failure)),
        }
    };
}

/// Must run before any folder is fetched, since it notes where the old mail ends.
fn plan(store: &Store, account: &Account, months: u16) -> Result<Learning, StoreError> {
    store.history_key()?;
    let start_of = |end: Timestamp, months: u16| {
        end.checked_sub(MONTH * i32::from(months)).unwrap_or(Timestamp::MIN).max(Timestamp::UNIX_EPOCH)
    };
    let plan = match store.learning(account)? {
        Some(plan) if plan.months == months || plan.is_finished && plan.months > months => return Ok(plan),
        Some(plan) if plan.is_finished => {
            let period = start_of(plan.period.start, months - plan.months)..plan.period.start;
            Learning { months, period, position: None, is_finished: false, holds_backfill: false, ..plan }
        }
        Some(plan) => Learning { months, period: start_of(plan.period.end, months)..plan.period.end, ..plan },
        None => {
            let (now, stored) = (Timestamp::now(), store.cursors(account)?);
            let cursor = |name: &str| stored.iter().find(|(known, _)| known == name).map(|(_, cursor)| cursor.clone());
            let watched = account.folders().into_iter().map(|folder| {
                let cursor = cursor(&folder.name).unwrap_or_else(|| Cursor::unplaced(account.backfill_days));
                (folder.name, cursor)
            });
            Learning {
                months,
                period: start_of(now, months)..now,
                handover: Handover { watched: watched.collect(), sent: Cursor::unplaced(0) },
                holds_backfill: stored.is_empty(),
                position: None,
                is_finished: false,
                learned: 0,
                total: 0,
                trouble: None,
            }
        }
    };
    let plan = Learning { is_finished: months == 0, ..plan };
    store.set_learning(account, &plan).map(|()| plan)
}

impl<'a> Learner<'a> {
    /// Runs inside a commit.
    pub fn new(
        daemon: &'a Daemon,
        account: &'a Account,
        connections: &Rc<Connections>,
        shared: &'a Lessons,
    ) -> Result<Self, StoreError> {
        let plan = plan(&daemon.store, account, daemon.config.history.months)?;
        // Arrival times are whole seconds.
        let end =
            Timestamp::from_second(plan.period.end.as_second()).ok().map(|end| end + SignedDuration::from_secs(1));
        shared.holds.set(end.filter(|_| plan.holds_backfill && !plan.is_finished));
        Ok(Self { daemon, account, shared, plan, past: Past::new(connections), sent: Vec::new() })
    }

    pub async fn run(mut self) -> anyhow::Result<()> {
        let (daemon, stage, mut retries) = (self.daemon, &self.shared.stage, Retries::NONE);
        let mut knows_folders = false;
        loop {
            let outcome = self.catch_up(knows_folders).await?;
            knows_folders = outcome.is_ok() && !self.sent.is_empty();
            if self.shared.holds.take().is_some() {
                daemon.assessing.nudge();
            }
            let trouble = outcome.as_ref().err().map(ToString::to_string);
            if trouble != self.plan.trouble {
                self.plan.trouble = trouble;
                daemon.persist(|store| store.set_learning(self.account, &self.plan)).await?;
            }
            let pause = match outcome {
                _ if daemon.mode == Mode::Once => break,
                Ok(()) if !self.sent.is_empty() => {
                    retries = Retries::NONE;
                    let news = select_all(self.sent.iter_mut().map(|watch| Box::pin(watch.wait()))).map(drop);
                    stage.idle_during(&daemon.sending, unless_stuck(WHAT, longest_wait(self.account), news)).await?;
                    continue;
                }
                // A mail program makes the Sent folder when it first needs one.
                Ok(()) => Duration::from_mins(30),
                Err(failure) => retries.pause_after(&failure),
            };
            let _ = stage.idle_during(&daemon.sending, tokio::time::timeout(pause, daemon.woken.notified())).await;
        }
        for watch in self.sent {
            watch.close().await;
        }
        self.past.close().await;
        // No further copy in Sent will come.
        daemon.persist(Store::end_delays).await?;
        daemon.assessing.nudge();
        stage.idle_during(&daemon.sending, std::future::pending()).await
    }

    async fn catch_up(&mut self, knows_folders: bool) -> Round {
        if !knows_folders {
            attempt!(self.past.find_sent(self.account, &mut self.sent));
        }
        if !self.plan.is_finished
            && let Err(failure) = self.learn_past().await?
        {
            return Ok(Err(failure));
        }
        let (daemon, account) = (self.daemon, self.account);
        for watch in &mut self.sent {
            loop {
                let cursor = daemon
                    .store
                    .sent_cursor(account, watch.folder())?
                    .unwrap_or_else(|| self.plan.handover.sent.clone());
                let Some(batch) = attempt!(watch.fetch(Some(&cursor), &[])) else { break };
                let examined = attempt!(examine(daemon, account, batch.mails.iter()));
                let learn = |store: &Store| {
                    for (raw, mail) in
                        batch.mails.iter().zip(&examined).filter_map(|(raw, mail)| Some((raw, mail.as_ref()?)))
                    {
                        obeying::obey(daemon, mail, Voice::in_sent(&mail.sender, &daemon.config.owner))?;
                        store.learn_old(raw, mail, Origin::Sent, &daemon.config)?;
                    }
                    store.set_sent_cursor(account, watch.folder(), &batch.cursor)
                };
                daemon.persist(learn).await?;
                // A trusted mail is judged again.
                daemon.assessing.nudge();
            }
        }
        Ok(Ok(()))
    }

    async fn learn_past(&mut self) -> Round {
        let (daemon, account, mut last_told) = (self.daemon, self.account, Instant::now());
        attempt!(self.past.list(&self.plan.period, &self.plan.handover));
        loop {
            let page = attempt!(self.past.after(self.plan.position));
            let (mails, end) = page.map_or((Vec::new(), None), |page| (page.mails, Some(page.end)));
            let examined = attempt!(examine(daemon, account, mails.iter().map(|old| &old.mail)));
            (self.plan.position, self.plan.is_finished) = (end.unwrap_or(self.plan.position), end.is_none());
            (self.plan.learned, self.plan.total) = self.past.count(self.plan.position);
            let learn = |store: &Store| {
                for (old, mail) in mails.iter().zip(&examined).filter_map(|(old, mail)| Some((old, mail.as_ref()?))) {
                    let origin = if old.is_sent { Origin::Sent } else { Origin::Received };
                    store.learn_old(&old.mail, mail, origin, &daemon.config)?;
                }
                store.set_learning(account, &self.plan)
            };
            daemon.persist(learn).await?;
            let Learning { learned, total, is_finished, .. } = self.plan;
            if total > 0 && (is_finished || last_told.elapsed() >= PROGRESS_EVERY) {
                tracing::info!("{}: learned from {learned} of {total} old mails", account.address);
                last_told = Instant::now();
            }
            if is_finished {
                self.past.finish(!self.sent.is_empty()).await;
                return Ok(Ok(()));
            }
        }
    }
}

/// A mail on which the checks crash teaches nothing.
async fn examine(
    daemon: &Daemon,
    account: &Account,
    mails: impl Iterator<Item = &RawMail>,
) -> Result<Vec<Option<Examined>>, Failure> {
    let one = |mail| AssertUnwindSafe(daemon.examiner.examine(mail, Some(account), &daemon.config)).catch_unwind();
    let results = stream::iter(mails).map(one).buffered(IN_FLIGHT).map(|result| result.ok().transpose());
    let examined: Result<Vec<_>, _> = results.collect::<Vec<_>>().await.into_iter().collect();
    let examined = examined.map_err(|error| Failure::Unreachable(error.to_string()))?;
    let senders = || examined.iter().flatten().map(|mail| &mail.sender);
    let unanswered: HashSet<_> = senders().filter(|sender| sender.awaits_dns()).map(|sender| sender.domain()).collect();
    if unanswered.len() >= DEAD_DOMAINS && !senders().any(|sender| sender.standing().is_authenticated()) {
        return Err(Failure::Unreachable("DNS does not answer.".into()));
    }
    Ok(examined)
}
