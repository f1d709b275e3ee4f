//! Follows one folder, and stores each batch of mail with its cursor.

use std::time::Duration;

use jiff::Timestamp;

use super::stage::{Backoff, RECONNECT, RELOGIN, Stage, unless_stuck};
use super::{Daemon, Mode, vitals};
use crate::config::Account;
use crate::mailbox::Watch;
use crate::net::Failure;

/// Long enough for the largest mail on a slow line.
pub const FETCH_STUCK: Duration = Duration::from_hours(1);
const WAIT_STUCK: Duration = Duration::from_mins(30);

/// The pauses after an account's failures.
pub struct Retries {
    reconnect: Backoff,
    relogin: Backoff,
}

impl Retries {
    pub const NONE: Self = Self { reconnect: RECONNECT, relogin: RELOGIN };

    pub fn pause_after(&mut self, failure: &Failure) -> Duration {
        match failure {
            Failure::Unreachable(_) => self.reconnect.next(),
            Failure::Refused(_) => self.relogin.next(),
            Failure::Setup(_) => self.reconnect.next() * 10,
        }
    }
}

/// When a wait for news counts as stuck.
pub fn longest_wait(account: &Account) -> Duration {
    WAIT_STUCK + account.poll_interval().unwrap_or_default()
}

pub struct Follower<'a> {
    account: &'a Account,
    watch: Watch,
    stage: &'a Stage,
    part: String,
}

impl<'a> Follower<'a> {
    pub fn new(account: &'a Account, watch: Watch, stage: &'a Stage) -> Self {
        Self { part: vitals::folder_part(account, watch.folder()), account, watch, stage }
    }

    pub fn part(&self) -> &str {
        &self.part
    }

    pub async fn run(mut self, daemon: &Daemon) -> anyhow::Result<()> {
        let mut retries = Retries::NONE;
        loop {
            let outcome = self.catch_up(daemon).await?;
            daemon.report(&self.part, outcome.as_ref().err().map(ToString::to_string).as_deref()).await?;
            if let Err(Failure::Setup(_)) = outcome {
                daemon.vitals.note_setup_fault();
            }
            match outcome {
                _ if daemon.mode == Mode::Once => break,
                Ok(()) => {
                    retries = Retries::NONE;
                    let wait = unless_stuck(&self.part, longest_wait(self.account), self.watch.wait());
                    self.stage.idle_during(&daemon.sending, wait).await?;
                }
                Err(failure) => {
                    let pause = tokio::time::timeout(retries.pause_after(&failure), daemon.woken.notified());
                    let _ = self.stage.idle_during(&daemon.sending, pause).await;
                }
            }
        }
        self.watch.close().await;
        self.stage.idle_during(&daemon.sending, std::future::pending()).await
    }

    /// The outer error ends the daemon; the inner one is the server's.
    async fn catch_up(&mut self, daemon: &Daemon) -> anyhow::Result<Result<(), Failure>> {
        loop {
            let cursor = daemon.store.cursor(self.account, self.watch.folder())?;
            let others = if cursor.is_none() { daemon.store.cursors(self.account)? } else { Vec::new() };
            let batch = match unless_stuck(&self.part, FETCH_STUCK, self.watch.fetch(cursor.as_ref(), &others)).await? {
                Ok(Some(batch)) => batch,
                other => return Ok(other.map(drop)),
            };
            let new =
                daemon.persist(|store| store.add(self.account, self.watch.folder(), &batch, Timestamp::now())).await?;
            if new > 0 {
                tracing::info!(new, "{}: fetched", self.part);
                daemon.assessing.nudge();
            }
            daemon.report(&self.part, None).await?;
        }
    }
}
