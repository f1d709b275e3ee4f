//! Takes fetched mail through everything before the model. What code can decide alone is decided here.

use std::panic::AssertUnwindSafe;
use std::rc::Rc;
use std::time::Duration;

use futures_util::FutureExt;
use jiff::{SignedDuration, Timestamp};
use tokio::task::JoinSet;

use super::obeying::{self, Heard};
use super::stage::{Backoff, FATAL_ATTEMPTS, RECONNECT};
use super::{Daemon, Mode, vitals};
use crate::command::Voice;
use crate::content::{Content, WorkerError};
use crate::history::Origin;
use crate::mail::RawMail;
use crate::pipeline::{Assessment, Examined, Memory};
use crate::profile::Profile;
use crate::sender::Sender;
use crate::store::{Claim, Fetched, Queue, Store, StoreError};
use crate::terms::{FindingKind, Layer};

/// Many mails may wait for DNS at once, as long as they are small.
const MOST_MAILS: usize = 24;
const MOST_BYTES: usize = 1 << 20;
const STUCK: Duration = Duration::from_mins(20);
const DNS_PATIENCE: SignedDuration = SignedDuration::from_mins(30);
const SENT_PATIENCE: SignedDuration = SignedDuration::from_secs(10);
const SENT_RETRY: Duration = Duration::from_secs(2);
const DNS_RETRY: Backoff = Backoff::new(Duration::from_secs(2), Duration::from_mins(2));

struct Attempt {
    claim: Claim,
    since: Timestamp,
    bytes: usize,
    arrived: Timestamp,
    origin: Origin,
    account: String,
    result: Result<Examined, WorkerError>,
}

pub async fn run(daemon: &Rc<Daemon>) -> anyhow::Result<()> {
    let (mut running, mut bytes, mut restart) = (JoinSet::new(), 0, RECONNECT);
    let mut done: Vec<Attempt> = Vec::new();
    if daemon.mode == Mode::Forever {
        // The mailboxes are still logging in.
        daemon.examiner.warm_up().await;
    }
    loop {
        let uptime = daemon.started.elapsed();
        let trouble = done.iter().find_map(|attempt| attempt.result.as_ref().err()).map(ToString::to_string);
        bytes -= done.iter().map(|attempt| attempt.bytes).sum::<usize>();
        // The last results and the next attempts share a commit.
        let step = |store: &Store| {
            done.iter().try_for_each(|attempt| record(daemon, store, attempt))?;
            if trouble.is_some() { Ok(Vec::new()) } else { claim(daemon, uptime, running.len(), bytes) }
        };
        for fetched in daemon.persist(step).await? {
            bytes += fetched.mail.bytes().len();
            running.spawn_local(examine(Rc::clone(daemon), fetched));
        }
        if !std::mem::take(&mut done).is_empty() {
            daemon.judging.nudge();
            daemon.sending.nudge();
            daemon.update_feed().await?;
            daemon.report(vitals::PARSER, trouble.as_deref()).await?;
        }
        if !running.is_empty() {
            done = daemon.assessing.gather(&mut running, STUCK).await?;
            continue;
        }
        let pause = if trouble.is_some() {
            Some(restart.next())
        } else {
            restart.reset();
            daemon.store.next_due(Queue::Assessing, uptime)?.map(|due| due.saturating_sub(uptime))
        };
        daemon.assessing.idle_during(&daemon.sending, daemon.assessing.rest(pause)).await;
    }
}

fn claim(daemon: &Daemon, uptime: Duration, mut mails: usize, mut bytes: usize) -> Result<Vec<Fetched>, StoreError> {
    let mut claimed = Vec::new();
    while mails < MOST_MAILS {
        // A mail that was in hand during two crashes goes alone, so that no other shares the blame.
        let fits = |size: u32, unfinished: u32| mails == 0 || (unfinished < 2 && bytes + size as usize <= MOST_BYTES);
        let Some(fetched) = daemon.store.claim_fetched(uptime, daemon.held_before(), fits)? else { break };
        (mails, bytes) = (mails + 1, bytes + fetched.mail.bytes().len());
        claimed.push(fetched);
    }
    Ok(claimed)
}

async fn examine(daemon: Rc<Daemon>, Fetched { claim, account, since, origin, mail }: Fetched) -> Attempt {
    let config = &daemon.config;
    let unreadable = |mail: &RawMail| {
        Ok(Examined { sender: Sender::unchecked(mail), content: Content::unreadable(mail, "checking it crashed") })
    };
    let result = match claim.unfinished {
        ..FATAL_ATTEMPTS => {
            let account = config.accounts.iter().find(|known| known.address.as_str() == account);
            let attempt = AssertUnwindSafe(daemon.examiner.examine(&mail, account, config)).catch_unwind();
            attempt.await.unwrap_or_else(|_| unreadable(&mail))
        }
        FATAL_ATTEMPTS => unreadable(&mail),
        // Even its headers are too much.
        _ => unreadable(&RawMail::new(Vec::new(), mail.arrived())),
    };
    Attempt { claim, since, origin, arrived: mail.arrived(), bytes: mail.bytes().len(), account, result }
}

fn record(
    daemon: &Daemon,
    store: &Store,
    Attempt { claim, since, arrived, origin, account, result, .. }: &Attempt,
) -> Result<(), StoreError> {
    if !store.holds(claim)? {
        return Ok(());
    }
    let Ok(mail @ Examined { content, .. }) = result else { return store.release(claim) };
    if store.takes_back(mail, account, &daemon.key, &daemon.config)? {
        tracing::info!(id = %claim.id.short(), "recognised as our own notice");
        return store.mark_own(claim.seq);
    }
    let refusal = match obeying::obey(daemon, mail, Voice::of(&mail.sender, &daemon.config.owner))? {
        Heard::Obeyed => return store.mark_own(claim.seq),
        Heard::Refused(FindingKind::CommandUnproven) if waits_for_sent(daemon, *since) => {
            return store.delay(claim, daemon.started.elapsed() + SENT_RETRY);
        }
        Heard::Refused(refusal) => Some(refusal),
        Heard::NoCommand => None,
    };
    let memory = Memory { refusal, ..store.recall(&claim.id, mail, *arrived, &daemon.config)? };
    let assessment = daemon.judge.assess(mail, &memory, &daemon.config);
    store.set_profile(claim, assessment.profile())?;
    if waits_for_dns(assessment.profile(), *since) {
        if claim.delays == 0 {
            tracing::warn!(id = %claim.id.short(), "DNS does not answer for this mail; retrying for up to 30 minutes");
        }
        return store.delay(claim, daemon.started.elapsed() + DNS_RETRY.after(claim.delays));
    }
    store.learn(&claim.id, &memory, assessment.profile().findings(), *origin)?;
    if let Some(message_id) = content.bounced_message_id() {
        store.mark_bounced(message_id)?;
    }
    match assessment {
        Assessment::Decided(judged) => store.set_outcome(claim, &judged, Timestamp::now()),
        Assessment::ForModel(case) => store.set_waiting(claim, &case),
    }
}

/// A mail program files its copy only after it has sent the mail.
fn waits_for_sent(daemon: &Daemon, since: Timestamp) -> bool {
    match daemon.mode {
        Mode::Once => !daemon.learning.iter().all(|learner| learner.stage.is_idle()),
        Mode::Forever => Timestamp::now().duration_since(since).abs() < SENT_PATIENCE,
    }
}

/// An alert about the content does not depend on DNS, so it does not wait.
fn waits_for_dns(profile: &Profile, since: Timestamp) -> bool {
    let content_alerts =
        profile.findings().iter().any(|finding| finding.is_alert() && finding.kind().layer() != Layer::Sender);
    profile.sender().awaits_dns() && !content_alerts && Timestamp::now().duration_since(since).abs() < DNS_PATIENCE
}
