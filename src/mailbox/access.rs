//! Keeps a connection to one folder, and lets an account's folders share their luck at logging in.

use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use super::Failure;
use super::commands::Listed;
use super::session::Session;
use crate::config::{Account, Folder};
use crate::net::{self, Login};

/// After this long, a refusal that another folder met says nothing about the password.
const REFUSAL_HOLDS: Duration = Duration::from_secs(30 * 60);

/// Logs in to one account.
pub struct Connector {
    way: Result<(net::Client, Login), Failure>,
    pub account: String,
    pub max_mail_bytes: u64,
    /// Held during a login, so that there is one at a time.
    refusal: Mutex<Option<(Instant, Failure)>>,
}

impl Connector {
    pub fn new(account: &Account, state_dir: &Path, max_mail_bytes: u64) -> Self {
        let way = || Ok((net::Client(account.server()?), Login::new(account.credentials()?, state_dir)));
        Self { way: way(), account: account.address.to_string(), max_mail_bytes, refusal: Mutex::new(None) }
    }

    /// A caller who has not `heard` of the last refusal gets that instead of a try of its own. So each round of
    /// retries costs one wrong password, however many folders there are.
    pub async fn log_in(&self, heard: &mut Option<Instant>) -> Result<Session, Failure> {
        let (server, login) = self.way.as_ref().map_err(Clone::clone)?;
        let mut refusal = self.refusal.lock().await;
        if let Some((when, error)) = &*refusal
            && when.elapsed() < REFUSAL_HOLDS
            && heard.replace(*when) != Some(*when)
        {
            return Err(error.clone());
        }
        let outcome = Session::log_in(server, login, self.max_mail_bytes).await;
        *refusal = match &outcome {
            Err(error @ Failure::Refused(_)) => Some((*heard.insert(Instant::now()), error.clone())),
            _ => None,
        };
        outcome
    }
}

pub struct FolderAccess {
    pub connector: Rc<Connector>,
    pub folder: Folder,
    heard: Option<Instant>,
    session: Option<Session>,
    /// The folder that the session has open.
    open: Option<Listed>,
}

impl FolderAccess {
    pub fn new(connector: Rc<Connector>, folder: Folder) -> Self {
        Self { connector, folder, heard: None, session: None, open: None }
    }

    /// Connects and opens the folder, as far as that is needed. `None` if it is a preset's folder and not there.
    pub async fn try_session(&mut self) -> Result<Option<&mut Session>, Failure> {
        let session = match self.session.take().filter(Session::is_usable) {
            Some(session) => session,
            None => {
                self.open = None;
                self.connector.log_in(&mut self.heard).await?
            }
        };
        let session = self.session.insert(session);
        if self.open.is_none() {
            let folders = if self.folder.name == "INBOX" { vec![Listed::inbox()] } else { session.list().await? };
            match Listed::find(&folders, &self.folder.name) {
                Some(folder) => {
                    session.examine(folder).await?;
                    self.open = Some(folder.clone());
                }
                None if self.folder.required => return Err(missing(&self.folder, &folders)),
                None => return Ok(None),
            }
        }
        Ok(Some(session))
    }

    pub async fn session(&mut self) -> Result<&mut Session, Failure> {
        let gone = Failure::Unreachable(format!("the folder {:?} went away.", self.folder.name));
        self.try_session().await?.ok_or(gone)
    }

    /// The session, if it is ready for a command in the folder.
    pub fn ready(&mut self) -> Option<&mut Session> {
        self.session.as_mut().filter(|session| session.is_usable() && self.open.is_some())
    }

    pub fn is_connected(&self) -> bool {
        self.session.as_ref().is_some_and(Session::is_usable)
    }

    /// Whether the folder is a view of all mail, the owner's own included.
    pub fn shows_everything(&self) -> bool {
        self.open.as_ref().is_some_and(|folder| folder.special_use == Some("\\All"))
    }

    /// Has the folder opened anew before its next use: some servers show changes only then.
    pub fn refresh(&mut self) {
        self.open = None;
    }

    pub fn turn_to(&mut self, folder: &Folder) {
        self.folder = folder.clone();
        self.refresh();
    }

    pub fn disconnect(&mut self) {
        self.session = None;
    }

    pub async fn close(self) {
        if let Some(session) = self.session {
            session.log_out().await;
        }
    }
}

pub fn missing(folder: &Folder, folders: &[Listed]) -> Failure {
    let names: Vec<_> = folders.iter().take(30).map(|folder| format!("{:?}", folder.name())).collect();
    Failure::Setup(format!(
        "there is no folder {:?}. Correct `folders`; the server has {}.",
        folder.name,
        names.join(", ")
    ))
}
