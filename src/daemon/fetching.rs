//! Follows one folder, and stores each batch of mail with its cursor.

use std::time::Duration;

use jiff::Timestamp;

use super::stage::{RECONNECT, RELOGIN, Stage, unless_stuck};
use super::{Daemon, Mode, vitals};
use crate::config::Account;
use crate::mailbox::Watch;
use crate::net::Failure;

/// Long enough for the largest mail on a slow line.
const FETCH_STUCK: Duration = Duration::from_hours(1);
const WAIT_STUCK: Duration = Duration::from_mins(30);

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
        let (mut reconnect, mut relogin) = (RECONNECT, RELOGIN);
        loop {
            let mut result = self.catch_up(daemon).await?;
            if result.is_ok() {
                daemon.report(&self.part, None).await?;
                if daemon.mode == Mode::Once {
                    break;
                }
                let wait = unless_stuck(&self.part, WAIT_STUCK, self.watch.wait());
                result = self.stage.idle_during(&daemon.sending, wait).await?;
            }
            let Err(error) = result else {
                reconnect.reset();
                relogin.reset();
                continue;
            };
            daemon.report(&self.part, Some(&error.to_string())).await?;
            let pause = match error {
                Failure::Unreachable(_) => reconnect.next(),
                Failure::Refused(_) => relogin.next(),
                Failure::Setup(_) => {
                    daemon.vitals.note_setup_fault();
                    reconnect.next() * 10
                }
            };
            if daemon.mode == Mode::Once {
                break;
            }
            let _ = self.stage.idle_during(&daemon.sending, tokio::time::timeout(pause, daemon.woken.notified())).await;
        }
        self.watch.close().await;
        self.stage.idle_during(&daemon.sending, std::future::pending()).await
    }

    /// The outer error ends the daemon; the inner one is the server's.
    async fn catch_up(&mut self, daemon: &Daemon) -> anyhow::Result<Result<(), Failure>> {
        loop {
            let cursor = daemon.store.cursor(self.account, self.watch.folder())?;
            let batch = match unless_stuck(&self.part, FETCH_STUCK, self.watch.fetch(cursor.as_ref())).await? {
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
