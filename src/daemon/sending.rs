//! Writes each notice when it is due, and empties the outbox.
//!
//! A notice is written only when the ones before it have left, so whatever piles up behind an outage is merged.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::compose::Composer;
use super::delivery::{self, Delivery};
use super::stage::{Backoff, RECONNECT, RELOGIN, unless_stuck};
use super::timetable::{self, AlertFacts, AlertKind, DigestCause, DigestFacts, Due};
use super::{Daemon, Mode, vitals};
use crate::outbox::SendError;
use crate::store::{Kind, Shape, State, Store, StoredNotice};

const HOUR: SignedDuration = SignedDuration::from_hours(1);
const STUCK: Duration = Duration::from_mins(30);
/// After this many failures, the fault may be the notice's own, so another may pass it.
const STUBBORN: u32 = 8;
/// How often a notice is offered again that the server refuses even in its smallest shape.
const PARKED_FOR: Duration = Duration::from_hours(1);

struct Post<'a> {
    daemon: &'a Daemon,
    parked: HashMap<i64, Instant>,
    reconnect: Backoff,
    relogin: Backoff,
    /// Alerts have piled up behind an outage.
    backlog: bool,
    last_tidied: Option<jiff::civil::Date>,
}

/// Returns only in `Mode::Once`.
pub async fn run(daemon: &Daemon) -> anyhow::Result<()> {
    let mut post = Post {
        daemon,
        parked: HashMap::new(),
        reconnect: RECONNECT,
        relogin: RELOGIN,
        backlog: false,
        last_tidied: None,
    };
    let mut paused_until = None;
    loop {
        let settled = daemon.is_settled();
        let mut next_due = None;
        if paused_until.is_none_or(|until| until <= Instant::now()) {
            (next_due, paused_until) = match post.round(settled).await? {
                Round::Done { next_due } => (next_due, None),
                Round::Pause(pause) => (None, Some(Instant::now() + pause)),
            };
        }
        daemon.store.shrink().unwrap_or_else(|error| tracing::warn!("{error}"));
        if settled {
            daemon.outbox.lock().await.close().await;
            post.tidy().await?;
            post.index().await;
            if daemon.mode == Mode::Once {
                return Ok(());
            }
        }
        // The wall clock may jump while we sleep. Each keepalive of a folder wakes this loop, and it looks again.
        let until_due = next_due.map(|due| due.duration_since(Timestamp::now()).try_into().unwrap_or_default());
        let pause = paused_until.map(|until| until.saturating_duration_since(Instant::now())).or(until_due);
        tokio::select! {
            biased;
            () = daemon.woken.notified() => paused_until = None,
            () = daemon.sending.rest(pause) => {}
        }
    }
}

enum Round {
    Done { next_due: Option<Timestamp> },
    Pause(Duration),
}

impl Post<'_> {
    async fn round(&mut self, settled: bool) -> anyhow::Result<Round> {
        let daemon = self.daemon;
        if let Some(reason) = delivery::veto(&daemon.store)? {
            daemon.report(vitals::SMTP, Some(&reason)).await?;
            return Ok(Round::Pause(Duration::from_secs(60)));
        }
        self.parked.retain(|_, since| since.elapsed() < PARKED_FOR);
        let mut others_pass = false;
        loop {
            let _sending = daemon.state.wait_to_send().await?;
            let mut unsent = daemon.store.unsent()?;
            unsent.retain(|notice| !self.parked.contains_key(&notice.seq));
            unsent.sort_by_key(|notice| notice.attempts >= STUBBORN);
            self.backlog |= unsent.iter().any(|notice| notice.attempts > 0);
            if unsent.len() <= 1 && unsent.iter().all(|notice| notice.attempts >= STUBBORN) {
                match daemon.persist(|store| self.write_next(store, settled)).await? {
                    Due::Now(()) => continue,
                    Due::At(due) if unsent.is_empty() => return self.finish(Some(due)).await,
                    Due::Never if unsent.is_empty() => return self.finish(None).await,
                    _ => {}
                }
            }
            let Some(notice) = unsent.first() else { continue };
            match self.deliver(notice, others_pass).await? {
                Delivery::Sent => {
                    others_pass = true;
                    self.reconnect.reset();
                    self.relogin.reset();
                    if self.parked.is_empty() {
                        daemon.report(vitals::SMTP, None).await?;
                    }
                }
                Delivery::Replaced => {}
                Delivery::Failed(error) => {
                    daemon.report(vitals::SMTP, Some(&error.to_string())).await?;
                    match error {
                        SendError::Unreachable(_) => return Ok(Round::Pause(self.reconnect.next())),
                        SendError::Refused(_) => return Ok(Round::Pause(self.relogin.next())),
                        SendError::Rejected(_) => drop(self.parked.insert(notice.seq, Instant::now())),
                    }
                }
            }
        }
    }

    /// The outbox is empty, so an earlier failure is over, even if another command did the sending.
    async fn finish(&mut self, next_due: Option<Timestamp>) -> anyhow::Result<Round> {
        self.backlog = false;
        if self.parked.is_empty() {
            self.daemon.clear_failure(vitals::SMTP).await?;
        }
        Ok(Round::Done { next_due })
    }

    async fn deliver(&self, notice: &StoredNotice, others_pass: bool) -> anyhow::Result<Delivery> {
        let daemon = self.daemon;
        let mut outbox = daemon.outbox.lock().await;
        let answer = match unless_stuck("sending", STUCK, outbox.send(&daemon.store.notice(notice)?)).await? {
            Err(SendError::Unreachable(why)) if others_pass && notice.attempts >= STUBBORN => {
                Err(SendError::Rejected(why))
            }
            answer => answer,
        };
        let composer = Composer::new(&daemon.config, &daemon.key, &daemon.store)?;
        let replaced = daemon.persist(|store| delivery::record(&composer, store, notice, &answer)).await?;
        Ok(Delivery::of(notice, answer, replaced))
    }

    /// Writes the most pressing notice that is due, or tells when one will be.
    fn write_next(&self, store: &Store, settled: bool) -> anyhow::Result<Due<()>> {
        let config = &self.daemon.config;
        let composer = Composer::new(config, &self.daemon.key, store)?;
        let now = &composer.now;
        if let Some(bounced) = store.bounced()?.first() {
            composer.again(bounced, Shape::Minimal)?;
            store.relist(bounced)?;
            return Ok(Due::Now(()));
        }
        let alert_due = match timetable::alert(&self.alert_facts(store, now.timestamp(), settled)?, config, now) {
            Due::Now(AlertKind::Single) => return composer.single_alert().map(Due::Now),
            Due::Now(AlertKind::RollUp) => return composer.roll_up().map(Due::Now),
            Due::At(due) => Some(due),
            Due::Never => None,
        };
        let facts = self.digest_facts(store, now.timestamp(), settled)?;
        let digest_due = match timetable::digest(&facts, config, now) {
            Due::Now(cause) => return write_digest(&composer, store, &cause, &facts).map(Due::Now),
            Due::At(due) => Some(due),
            Due::Never => None,
        };
        Ok(alert_due.into_iter().chain(digest_due).min().map_or(Due::Never, Due::At))
    }

    fn alert_facts(&self, store: &Store, now: Timestamp, settled: bool) -> anyhow::Result<AlertFacts> {
        Ok(AlertFacts {
            oldest: store.oldest(State::ForAlert)?,
            singles_this_hour: store.written(Kind::Alert, now - HOUR, now)?,
            last_roll_up: store.last_written(Kind::RollUp, now)?,
            backlog: self.backlog && store.count(State::ForAlert)? > 1,
            last_chance: self.daemon.mode == Mode::Once && settled,
        })
    }

    fn digest_facts(&self, store: &Store, now: Timestamp, settled: bool) -> anyhow::Result<DigestFacts> {
        // A small step back of the clock must not repeat a digest, and a large one must not silence them.
        let schedule_served = match store.schedule_served()?.filter(|served| *served < now + HOUR * 3) {
            Some(served) => served,
            None => store.set_schedule_served(now).map(|()| now)?,
        };
        Ok(DigestFacts {
            schedule_served,
            started: now - self.daemon.started.elapsed(),
            urgent_since: store.urgent_since()?,
            caught_up: settled && store.has_caught_up()?,
            digests_this_hour: store.written(Kind::Digest, now - HOUR, now)?,
            last_digest: store.last_written(Kind::Digest, now)?,
            settled,
        })
    }

    /// Searching is no part of a mail's way to the owner, so its index is renewed while nothing waits.
    async fn index(&self) {
        while self.daemon.is_settled() && self.daemon.store.renew_index().is_ok_and(|was_stale| was_stale) {
            tokio::task::yield_now().await;
        }
    }

    /// Retention, once a day.
    async fn tidy(&mut self) -> anyhow::Result<()> {
        let (daemon, now) = (self.daemon, ZonedDateTime::now());
        if self.last_tidied.replace(now.date()) != Some(now.date()) {
            daemon.store.expire(now.timestamp()).unwrap_or_else(|error| tracing::warn!("{error}"));
            daemon.rewrite_feed().await?;
        }
        Ok(())
    }
}

fn write_digest(composer: &Composer, store: &Store, cause: &DigestCause, facts: &DigestFacts) -> anyhow::Result<()> {
    let (now, draft) = (&composer.now, composer.draft()?);
    let had_one_today =
        facts.last_digest.is_some_and(|last| last.to_zoned_datetime(now.time_zone().clone()).date() == now.date());
    if *cause == DigestCause::Schedule {
        store.set_schedule_served(now.timestamp())?;
    }
    match cause {
        DigestCause::Schedule if had_one_today && !draft.has_news() => Ok(()),
        DigestCause::CaughtUp if store.count(State::ForDigest)? == 0 => Ok(store.drop_catch_up()?),
        _ => composer.digest(draft),
    }
}
