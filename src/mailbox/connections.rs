//! The few connections that an account's folders share. Servers allow about ten, the owner's phone included.

use std::cell::Cell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, Notify, OwnedMutexGuard};

use super::Failure;
use super::session::Session;
use crate::config::Account;
use crate::net::{self, Login};

/// The folders before this one have a connection each, and the others share this one.
pub const SHARED: usize = 2;
/// For old and sent mail, so that neither holds up new mail.
pub const LEARNING: usize = 3;
/// After this long, a refusal says nothing about the password, or about the number of connections.
const REFUSAL_HOLDS: Duration = Duration::from_mins(30);
/// Any other failure holds only for those who were waiting to log in.
const OUTAGE_HOLDS: Duration = Duration::from_millis(500);

pub struct Connections {
    server: Result<(net::Client, Login), Failure>,
    pub(super) account: String,
    pub(super) max_mail_bytes: u64,
    /// Locked during a login, so that there is one at a time.
    failed_login: Mutex<Option<(Instant, Failure)>>,
    slots: [Slot; LEARNING + 1],
}

#[derive(Default)]
struct Slot {
    session: Arc<Mutex<Option<Session>>>,
    is_connected: Cell<bool>,
    /// When the server turned this connection down while it kept another.
    denied: Cell<Option<Instant>>,
    /// Ends an IDLE, as another folder is waiting.
    wanted: Rc<Notify>,
}

/// One folder's turn on a connection.
pub struct Turn {
    slot: usize,
    pub session: OwnedMutexGuard<Option<Session>>,
    pub wanted: Rc<Notify>,
}

impl Turn {
    pub fn is_connected(&self) -> bool {
        self.session.as_ref().is_some_and(Session::is_usable)
    }
}

impl Connections {
    /// Touches no network.
    pub fn new(account: &Account, state_dir: &Path, max_mail_bytes: u64) -> Rc<Self> {
        let server = || Ok((net::Client(account.server()?), Login::new(account.credentials()?, state_dir)));
        Rc::new(Self {
            server: server(),
            account: account.address.to_string(),
            max_mail_bytes,
            failed_login: Mutex::new(None),
            slots: Default::default(),
        })
    }

    /// Whether the last login failed, with no connection left to fall back on.
    pub fn are_down(&self) -> bool {
        self.failed_login.try_lock().is_ok_and(|failed| failed.is_some())
    }

    /// `own`, unless the server has denied it: then the least important connection that it has granted.
    pub(super) fn slot_for(&self, own: usize) -> usize {
        let is_denied = self.slots[own].denied.get().is_some_and(|when| when.elapsed() < REFUSAL_HOLDS);
        self.last_connected().filter(|_| is_denied).unwrap_or(own)
    }

    fn last_connected(&self) -> Option<usize> {
        self.slots.iter().rposition(|slot| slot.is_connected.get())
    }

    /// First come, first served.
    pub(super) async fn await_turn(&self, own: usize) -> Turn {
        let slot = self.slot_for(own);
        let Slot { session, wanted, .. } = &self.slots[slot];
        if session.try_lock().is_err() {
            wanted.notify_one();
        }
        Turn { slot, session: session.clone().lock_owned().await, wanted: wanted.clone() }
    }

    pub(super) fn end(&self, turn: Turn) {
        self.slots[turn.slot].is_connected.set(turn.is_connected());
    }

    /// `turn` with a session that works, or else a turn on another connection.
    pub(super) async fn connect(
        &self,
        own: usize,
        mut turn: Turn,
        heard: &mut Option<Instant>,
    ) -> Result<Turn, Failure> {
        while !turn.is_connected() {
            *turn.session = None;
            self.slots[turn.slot].is_connected.set(false);
            if self.slot_for(own) == turn.slot {
                *turn.session = self.log_in(&self.slots[turn.slot], heard).await?;
            } else {
                drop(turn);
                turn = self.await_turn(own).await;
            }
        }
        Ok(turn)
    }

    /// A caller who has not `heard` of the last failure gets that instead of a try of its own. So each round of
    /// retries costs one wrong password or one time-out, however many folders there are.
    async fn log_in(&self, slot: &Slot, heard: &mut Option<Instant>) -> Result<Option<Session>, Failure> {
        let (server, login) = self.server.as_ref().map_err(Clone::clone)?;
        let mut failed = self.failed_login.lock().await;
        if let Some((when, error)) = &*failed
            && when.elapsed() < if matches!(error, Failure::Refused(_)) { REFUSAL_HOLDS } else { OUTAGE_HOLDS }
            && heard.replace(*when) != Some(*when)
        {
            return Err(error.clone());
        }
        let outcome = Session::log_in(server, login, self.max_mail_bytes).await;
        let has_others = self.last_connected().is_some();
        *failed = None;
        match outcome {
            Ok(session) => {
                // What was denied before an outage is worth another try.
                self.slots.iter().filter(|_| !has_others).chain([slot]).for_each(|slot| slot.denied.set(None));
                slot.is_connected.set(true);
                Ok(Some(session))
            }
            // Servers word "too many connections" in any way, some like a wrong password.
            Err(_) if has_others => {
                slot.denied.set(Some(Instant::now()));
                Ok(None)
            }
            Err(error) => Err(failed.insert((*heard.insert(Instant::now()), error)).1.clone()),
        }
    }

    /// Logs out, if nobody else has a share in the connections.
    pub async fn close(self: Rc<Self>) {
        for slot in Rc::into_inner(self).into_iter().flat_map(|last| last.slots) {
            if let Some(session) = slot.session.lock().await.take() {
                session.log_out().await;
            }
        }
    }
}
