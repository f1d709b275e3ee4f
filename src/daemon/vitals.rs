//! How each part is doing, as the log and systemd hear of it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use sd_notify::NotifyState;

use crate::config::{Account, Config};
use crate::pipeline::Judge;

pub const PARSER: &str = "parser";
pub const MODEL: &str = "model";
pub const BUDGET: &str = "model budget";
pub const SMTP: &str = "SMTP";
pub const FEED: &str = "feed";
pub const CONFIG: &str = "config";
pub const STORE: &str = "store";

/// An unchanged state is written down this often, so that `status` can tell stale from quiet.
const HEARTBEAT: Duration = Duration::from_secs(60);

pub fn folder_part(account: &Account, folder: &str) -> String {
    format!("{}, {folder}", account.address)
}

/// Whether a part in the store's health table is a watched folder.
pub fn is_folder(part: &str) -> bool {
    part.contains('@')
}

/// Every part that this config has.
pub fn parts<'a>(folders: impl Iterator<Item = &'a str>, judge: &Judge, config: &Config) -> Vec<String> {
    let model = judge.model.iter().flat_map(|_| [MODEL, BUDGET]);
    folders.chain([PARSER, SMTP]).chain(model).chain(config.feed.file.as_ref().map(|_| FEED)).map(Into::into).collect()
}

#[derive(Default)]
pub struct Vitals {
    parts: RefCell<BTreeMap<String, (Instant, Option<String>)>>,
    setup_fault: Cell<bool>,
}

impl Vitals {
    /// Returns whether this is news, or the last word on this part is old.
    pub fn note(&self, part: &str, trouble: Option<&str>) -> bool {
        let last = self.parts.borrow().get(part).cloned();
        let changed = last.as_ref().and_then(|(_, trouble)| trouble.as_deref()) != trouble;
        if !changed && last.is_some_and(|(when, _)| when.elapsed() < HEARTBEAT) {
            return false;
        }
        self.parts.borrow_mut().insert(part.into(), (Instant::now(), trouble.map(Into::into)));
        if changed {
            match trouble {
                Some(message) => tracing::warn!("{part}: {message}"),
                None => tracing::info!("{part}: works again"),
            }
            tell_systemd(&[NotifyState::Status(&self.status_line())]);
        }
        true
    }

    pub fn failing(&self) -> Vec<String> {
        self.parts.borrow().iter().filter(|(_, (_, trouble))| trouble.is_some()).map(|(part, _)| part.clone()).collect()
    }

    pub fn note_setup_fault(&self) {
        self.setup_fault.set(true);
    }

    pub fn has_setup_fault(&self) -> bool {
        self.setup_fault.get()
    }

    fn status_line(&self) -> String {
        match self.failing().as_slice() {
            [] => "Watching for mail".into(),
            parts => format!("Failing: {}. See `mailmoat status`", parts.join("; ")),
        }
    }

    pub fn announce_ready(&self, folders: usize) {
        tracing::info!(folders, "started");
        tell_systemd(&[NotifyState::Ready, NotifyState::Status(&self.status_line())]);
    }

    pub fn announce_stop(&self) {
        tracing::info!("stopping");
        tell_systemd(&[NotifyState::Stopping]);
    }
}

/// Runs on the same thread and in the same future as the loops. So it stops when one of them
/// blocks or spins, and a loop that waits too long for a step ends the process itself.
pub async fn feed_watchdog() -> anyhow::Result<()> {
    let Some(timeout) = sd_notify::watchdog_enabled() else { return std::future::pending().await };
    loop {
        tell_systemd(&[NotifyState::Watchdog]);
        tokio::time::sleep(timeout / 2).await;
    }
}

fn tell_systemd(state: &[NotifyState]) {
    if let Err(error) = sd_notify::notify(state) {
        tracing::warn!("cannot reach systemd: {error}");
    }
}
