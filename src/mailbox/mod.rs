//! Reads mail from an IMAP server, and never changes it. Trusts the server for UIDs and arrival times only.

pub mod files;
mod raw;

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::config::Account;
pub use raw::RawMail;

/// How far one folder has been read. The store keeps it as JSON, in the same commit as the mail.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {}

/// Mail in UID order, and the cursor to store with it. With no mail, only the cursor has moved.
pub struct Batch {
    pub mails: Vec<RawMail>,
    pub cursor: Cursor,
}

/// The message names the cause and the next step, and holds no secret and no mail text.
#[derive(Debug, thiserror::Error)]
pub enum MailboxError {
    /// Worth another try soon.
    #[error("{0}")]
    Unreachable(String),
    /// The login was refused, so trying again soon would risk a locked account.
    #[error("{0}")]
    Refused(String),
    /// The config or a file that it names is at fault, or the folder does not exist.
    #[error("{0}")]
    Setup(String),
}

/// Follows one folder. After an error the next call connects anew; the caller backs off in between.
pub struct Watch {}

impl Watch {
    /// One watch for each of the account's folders. Touches no network.
    pub fn all(_account: &Account, _state_dir: &Path, _max_mail_bytes: u64) -> Vec<Self> {
        Vec::new()
    }

    /// The folder as the config or the preset names it: the key of its cursor.
    pub fn folder(&self) -> &str {
        "INBOX"
    }

    /// The next few megabytes of mail after `stored`, or `None` when there is nothing new.
    pub async fn fetch(&mut self, _stored: Option<&Cursor>) -> Result<Option<Batch>, MailboxError> {
        Ok(None)
    }

    /// Returns when there may be new mail, and within a few minutes at the latest.
    pub async fn wait(&mut self) -> Result<(), MailboxError> {
        Ok(())
    }

    pub async fn close(self) {}
}
