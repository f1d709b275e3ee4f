//! Gets one folder opened, on whichever connection is its turn.

use std::rc::Rc;
use std::time::{Duration, Instant};

use super::Failure;
use super::connections::{Connections, SHARED, Turn};
use super::folders::Listed;
use super::session::Session;
use crate::config::{Account, Folder};

/// A turn lasts from the first use of a session to [`Self::end_turn`].
pub struct FolderAccess {
    pub connections: Rc<Connections>,
    pub folder: Folder,
    /// The folder as the server listed it, if it did.
    pub listed: Option<Listed>,
    pub slot: usize,
    /// Whether no other folder is meant to use the connection, so that this one may wait on it.
    pub has_slot_alone: bool,
    pub max_mail_bytes: u64,
    heard: Option<Instant>,
    turn: Option<Turn>,
    is_stale: bool,
}

/// How a wait on the connection ended.
pub enum Waited {
    /// Look at the folder now.
    News,
    /// IDLE has run its course, or the connection is gone.
    Quiet,
    CannotIdle,
}

impl FolderAccess {
    /// For each watched folder, INBOX first.
    pub fn all(account: &Account, connections: &Rc<Connections>) -> Vec<Self> {
        let mut folders = account.folders();
        folders.sort_by_key(|folder| folder.name != "INBOX");
        let count = folders.len();
        let access = |(rank, folder): (usize, Folder)| Self {
            has_slot_alone: rank < SHARED || count == SHARED + 1,
            ..Self::new(connections, folder, rank.min(SHARED))
        };
        folders.into_iter().enumerate().map(access).collect()
    }

    pub fn new(connections: &Rc<Connections>, folder: Folder, slot: usize) -> Self {
        Self {
            connections: connections.clone(),
            folder,
            listed: None,
            slot,
            has_slot_alone: false,
            max_mail_bytes: connections.max_mail_bytes,
            heard: None,
            turn: None,
            is_stale: false,
        }
    }

    /// Whether the connection was there already.
    pub async fn begin_turn(&mut self) -> bool {
        if self.turn.is_none() {
            self.turn = Some(self.connections.await_turn(self.slot).await);
        }
        self.is_connected()
    }

    pub fn end_turn(&mut self) {
        self.turn.take().into_iter().for_each(|turn| self.connections.end(turn));
    }

    /// The session, whichever folder it has open.
    pub async fn connect(&mut self) -> Result<&mut Session, Failure> {
        self.begin_turn().await;
        if let Some(turn) = self.turn.take() {
            self.turn = Some(self.connections.connect(self.slot, turn, &mut self.heard).await?);
        }
        let session = self.turn.as_mut().and_then(|turn| turn.session.as_mut());
        session.ok_or_else(|| Failure::Unreachable("the connection is gone.".into()))
    }

    /// Connects and opens the folder, as far as that is needed. False if it is not there and need not be.
    pub async fn open(&mut self) -> Result<bool, Failure> {
        let (folder, known, is_stale) = (self.folder.clone(), self.listed.take(), std::mem::take(&mut self.is_stale));
        let session = self.connect().await?;
        let known = known.or_else(|| (folder.name == "INBOX").then(Listed::inbox));
        let outcome = match &known {
            Some(listed) if session.has_open(listed) && !is_stale => Some(Ok(())),
            Some(listed) => Some(session.examine(listed).await),
            None => None,
        };
        self.listed = match outcome {
            // It may have been renamed since it was listed.
            None | Some(Err(Failure::Setup(_))) => {
                let folders = session.list().await?;
                let Some(listed) = Listed::find(&folders, &folder.name) else {
                    return if folder.required { Err(missing(&folder, &folders)) } else { Ok(false) };
                };
                session.examine(listed).await?;
                Some(listed.clone())
            }
            Some(outcome) => outcome.map(|()| known)?,
        };
        Ok(true)
    }

    /// The session, with the folder open.
    pub async fn session(&mut self) -> Result<&mut Session, Failure> {
        if !self.open().await? {
            return Err(Failure::Unreachable(format!("the folder {:?} went away.", self.folder.name)));
        }
        self.connect().await
    }

    /// Whether the folder's connection is its own, by plan and by the server's leave.
    pub fn may_idle(&self) -> bool {
        self.has_slot_alone && self.connections.slot_for(self.slot) == self.slot
    }

    /// Gives way at once to a folder that needs the connection.
    pub async fn idle(&mut self, longest: Duration) -> Waited {
        self.begin_turn().await;
        let (Some(turn), Some(listed)) = (&mut self.turn, &self.listed) else { return Waited::CannotIdle };
        let Some(session) = turn.session.as_mut().filter(|session| session.is_usable()) else { return Waited::Quiet };
        let mut has_news = !session.has_open(listed);
        if !has_news && !session.folder.has_news && session.can("IDLE") {
            let interrupt = async {
                turn.wanted.notified().await;
                has_news = true;
            };
            // If the connection has died, the next fetch makes a new one, and reports it if that fails.
            let _ = session.idle(longest, interrupt).await;
        }
        match (has_news || session.folder.has_news, session.can("IDLE")) {
            (true, _) => Waited::News,
            (false, true) => Waited::Quiet,
            (false, false) => Waited::CannotIdle,
        }
    }

    pub fn is_connected(&self) -> bool {
        self.turn.as_ref().is_some_and(Turn::is_connected)
    }

    /// Whether the folder is a view of all mail, the owner's own included.
    pub fn shows_everything(&self) -> bool {
        self.listed.as_ref().is_some_and(|folder| folder.special_use == Some("\\All"))
    }

    /// Has the folder opened anew before its next use: some servers show changes only then.
    pub fn refresh(&mut self) {
        self.is_stale = true;
    }

    /// Opens another folder. False if that is gone or barred.
    pub async fn turn_to(&mut self, listed: &Listed) -> Result<bool, Failure> {
        (self.folder, self.listed) = (listed.folder(), Some(listed.clone()));
        match self.open().await {
            Err(Failure::Setup(_)) if self.is_connected() => Ok(false),
            outcome => outcome,
        }
    }

    pub fn move_to(&mut self, slot: usize) {
        if std::mem::replace(&mut self.slot, slot) != slot {
            self.end_turn();
        }
    }

    /// Leaves a borrowed connection alone.
    pub async fn log_out(&mut self) {
        if self.connections.slot_for(self.slot) == self.slot {
            self.begin_turn().await;
            if let Some(session) = self.turn.as_mut().and_then(|turn| turn.session.take()) {
                session.log_out().await;
            }
        }
        self.end_turn();
    }

    pub fn disconnect(&mut self) {
        self.turn.iter_mut().for_each(|turn| *turn.session = None);
    }

    pub async fn close(mut self) {
        self.end_turn();
        self.connections.close().await;
    }
}

fn missing(folder: &Folder, folders: &[Listed]) -> Failure {
    let names: Vec<_> = folders.iter().take(30).map(|folder| format!("{:?}", folder.name())).collect();
    Failure::Setup(format!(
        "there is no folder {:?}. Correct `folders`; the server has {}.",
        folder.name,
        names.join(", ")
    ))
}
