//! Keeps one account's tokens in the state folder, where only its owner can read them.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};

use crate::config::Address;
use crate::net::{Failure, HTTP_DEADLINE};
use crate::state_dir::{StateDir, private_file};

pub struct Grant {
    pub access: SecretString,
    pub refresh: Option<SecretString>,
    pub renew_at: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct Stored<Text> {
    access_token: Text,
    refresh_token: Option<Text>,
    renew_at: Timestamp,
}

pub struct TokenFile {
    folder: PathBuf,
    path: PathBuf,
}

/// The file, while nobody else uses it.
pub struct Locked<'a> {
    file: &'a TokenFile,
    _lock: File,
}

impl TokenFile {
    pub fn new(state_dir: &Path, account: &Address) -> Self {
        let name = format!("oauth-{}.json", account.as_str().replace('/', "%2f"));
        Self { folder: state_dir.into(), path: state_dir.join(name) }
    }

    pub async fn lock(&self) -> Result<Locked<'_>, Failure> {
        StateDir::create(self.folder.clone()).map_err(|error| Failure::Setup(error.to_string()))?;
        // A file of its own, as the token file is replaced on each write.
        let lock = private_file(&self.path.with_extension("lock")).map_err(|error| self.fault(&error))?;
        let started = Instant::now();
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(Locked { file: self, _lock: lock }),
                Err(TryLockError::Error(error)) => return Err(self.fault(&error)),
                Err(TryLockError::WouldBlock) if started.elapsed() > HTTP_DEADLINE * 2 => {
                    let path = self.path.display();
                    return Err(Failure::Unreachable(format!("another mailmoat keeps {path} locked. Stop it.")));
                }
                Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
    }

    fn fault(&self, error: &io::Error) -> Failure {
        Failure::Setup(format!(
            "cannot use {}: {error}. Check the disk, and run the command as the folder's owner or with sudo.",
            self.path.display()
        ))
    }
}

impl Locked<'_> {
    /// A damaged file is as good as none: signing in replaces it.
    pub fn read(&self) -> Result<Option<Grant>, Failure> {
        let bytes = match std::fs::read(&self.file.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes.map_err(|error| self.file.fault(&error))?,
        };
        Ok(serde_json::from_slice(&bytes).ok().map(|stored: Stored<String>| Grant {
            access: stored.access_token.into(),
            refresh: stored.refresh_token.map(Into::into),
            renew_at: stored.renew_at,
        }))
    }

    pub fn write(&self, grant: &Grant) -> Result<(), Failure> {
        let stored = Stored {
            access_token: grant.access.expose_secret(),
            refresh_token: grant.refresh.as_ref().map(ExposeSecret::expose_secret),
            renew_at: grant.renew_at,
        };
        let replace = || {
            let draft_path = self.file.path.with_extension("new");
            let mut draft = private_file(&draft_path)?;
            draft.set_len(0)?;
            draft.write_all(&serde_json::to_vec(&stored)?)?;
            draft.sync_all()?;
            std::fs::rename(draft_path, &self.file.path)?;
            File::open(&self.file.folder)?.sync_all()
        };
        replace().map_err(|error| self.file.fault(&error))
    }
}
