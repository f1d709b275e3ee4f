//! Hands one stored notice to the outbox and records what came of it, for the daemon and for `digest`.

use anyhow::{Context, bail};
use jiff::Timestamp;

use super::compose::Composer;
use super::vitals;
use crate::config::Config;
use crate::notice;
use crate::outbox::{Outbox, SendError};
use crate::state_dir::StateDir;
use crate::store::{Kind, Shape, Store, StoreError, StoredNotice};
use crate::terms::FORWARD_TO;

/// Why nothing may be sent, after a rebuild with another address.
pub fn veto(store: &Store) -> Result<Option<String>, StoreError> {
    Ok(store.vetoed_address()?.map(|known| {
        format!(
            "nothing is sent: this build sends to {FORWARD_TO}, but until now notices went to {known}. \
             If you meant that, run `mailmoat check --accept-address`; if not, rebuild with MAILMOAT_FORWARD_TO={known}."
        )
    }))
}

/// What became of one notice.
pub enum Delivery {
    Sent,
    /// It was refused, and a smaller one now stands in for it.
    Replaced,
    Failed(SendError),
}

/// Records the server's answer. Runs inside one commit.
pub fn record(
    composer: &Composer,
    store: &Store,
    notice: &StoredNotice,
    answer: &Result<(), SendError>,
) -> anyhow::Result<bool> {
    match (answer, notice.shape) {
        (Ok(()), _) => store.mark_sent(notice, Timestamp::now())?,
        (Err(SendError::Rejected(_)), Shape::WithOriginal | Shape::Full) => {
            composer.again(notice, if notice.shape == Shape::WithOriginal { Shape::Full } else { Shape::Minimal })?;
            store.withdraw(notice)?;
            return Ok(true);
        }
        (Err(_), _) => store.count_failure(notice)?,
    }
    Ok(false)
}

impl Delivery {
    /// `replaced` is what [`record`] returned.
    pub fn of(notice: &StoredNotice, answer: Result<(), SendError>, replaced: bool) -> Self {
        match answer {
            Ok(()) => {
                tracing::info!(notice = notice.seq, kind = ?notice.kind, "sent");
                Self::Sent
            }
            Err(error) if replaced => {
                tracing::warn!(notice = notice.seq, "refused, so a smaller one follows: {error}");
                Self::Replaced
            }
            Err(error) => Self::Failed(error),
        }
    }
}

/// Writes the digest now and sends it, after any notice that was waiting. Returns how many notices left.
pub async fn send_digest(since: Option<Timestamp>, config: &Config) -> anyhow::Result<usize> {
    let mut outbox = Outbox::new(config)?;
    let state = StateDir::create(config.state_dir()?)?;
    let (store, key) = (Store::open(&state)?, notice::Key::new(state.key()?));
    if let Some(reason) = veto(&store)? {
        bail!(reason);
    }
    let _sending = state.wait_to_send().await?;
    let composer = Composer::new(config, &key, &store)?;
    store.commit(|_| match since {
        Some(since) => composer.recap(since),
        None => composer.digest(composer.draft()?),
    })?;

    let (mut sent, mut failure, mut passed_over) = (0, None, 0);
    while let Some(notice) = store.unsent()?.get(passed_over) {
        let answer = outbox.send(&store.notice(notice)?).await;
        let replaced = store.commit(|store| record(&composer, store, notice, &answer))?;
        match Delivery::of(notice, answer, replaced) {
            Delivery::Sent => sent += 1,
            Delivery::Replaced if notice.kind == Kind::Recap => {
                bail!("the server refused the digest. `--preview` prints it.")
            }
            Delivery::Replaced => {}
            Delivery::Failed(error) => {
                passed_over = if matches!(error, SendError::Rejected(_)) { passed_over + 1 } else { usize::MAX };
                failure = Some(error);
            }
        }
    }
    outbox.close().await;
    match failure {
        None => {
            store.mark_working(vitals::SMTP, Timestamp::now())?;
            store.shrink()?;
            Ok(sent)
        }
        Some(error) => {
            state.wake_daemon();
            Err(error).context("a notice stays in the outbox, and leaves with the next `run` or `digest`")
        }
    }
}

/// What `check --send` sends. It is not stored, as nothing depends on it.
pub async fn send_test(config: &Config) -> anyhow::Result<()> {
    let mut outbox = Outbox::new(config)?;
    let state = StateDir::create(config.state_dir()?)?;
    let (store, key) = (Store::open(&state)?, notice::Key::new(state.key()?));
    if let Some(reason) = veto(&store)? {
        bail!(reason);
    }
    let notice = notice::test(&Composer::new(config, &key, &store)?.letterhead())?;
    outbox.send(&notice).await?;
    outbox.close().await;
    Ok(())
}
