//! The state folder: the store's file, the notice key, the locks and the pipe that wakes the daemon.

use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use aws_lc_rs::rand::{SecureRandom, SystemRandom};
use rustix::fs::{FallocateFlags, FileType, Mode};
use secrecy::{ExposeSecret, ExposeSecretMut, SecretSlice};
use tempfile::NamedTempFile;
use tokio::net::unix::pipe;

const STORE: &str = "mailmoat.db";
const WAKEUP_PIPE: &str = "wakeups";
const KEY: &str = "notice.key";
const RESERVE: &str = "reserve";
const RESERVE_BYTES: u64 = 8 << 20;
const KEY_BYTES: usize = 32;

#[derive(Debug, thiserror::Error)]
#[error("cannot use {0}: {1}. Run the command as the user who owns that folder, or with sudo.")]
pub struct StateError(PathBuf, io::Error);

type Result<T> = std::result::Result<T, StateError>;

#[derive(Clone)]
pub struct StateDir(PathBuf);

/// Held until it is dropped, or the process ends.
pub struct Lock {
    _file: File,
}

impl StateDir {
    pub fn create(path: PathBuf) -> Result<Self> {
        match DirBuilder::new().recursive(true).mode(0o700).create(&path) {
            Ok(()) => Ok(Self(path)),
            Err(error) => Err(StateError(path, error)),
        }
    }

    /// `None` if no daemon has run here yet.
    pub fn existing(path: PathBuf) -> Result<Option<Self>> {
        match path.join(STORE).try_exists() {
            Ok(exists) => Ok(exists.then_some(Self(path))),
            Err(error) => Err(StateError(path, error)),
        }
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The store's file, made empty if need be.
    pub fn store_file(&self) -> Result<PathBuf> {
        // SQLite gives its side files the mode and owner of this one. Closing a handle would drop
        // the locks of another connection in this process, so an existing store is not opened here.
        self.with_file(STORE, |path| match rustix::fs::access(path, rustix::fs::Access::WRITE_OK) {
            Err(rustix::io::Errno::NOENT) => private_file(path).map(drop),
            other => Ok(other?),
        })?;
        Ok(self.0.join(STORE))
    }

    /// Made on first use. It is kept out of the store, like every secret.
    pub fn key(&self) -> Result<SecretSlice<u8>> {
        self.with_file(KEY, |path| {
            let mut file = private_file(path)?;
            file.lock()?;
            let mut secret = SecretSlice::from(vec![0; KEY_BYTES]);
            if file.metadata()?.len() >= KEY_BYTES as u64 {
                file.read_exact(secret.expose_secret_mut())?;
            } else {
                SystemRandom::new()
                    .fill(secret.expose_secret_mut())
                    .map_err(|_| io::Error::other("no random numbers"))?;
                file.write_all(secret.expose_secret())?;
                file.sync_all()?;
            }
            Ok(secret)
        })
    }

    /// `None` while another daemon runs on this folder.
    pub fn lock_for_daemon(&self) -> Result<Option<Lock>> {
        self.try_lock("daemon.lock")
    }

    /// One process sends at a time. Every step of the other one has a deadline, so this wait ends.
    pub async fn wait_to_send(&self) -> Result<Lock> {
        loop {
            match self.try_lock("send.lock")? {
                Some(lock) => return Ok(lock),
                None => tokio::time::sleep(std::time::Duration::from_millis(100)).await,
            }
        }
    }

    /// Held by everyone who has the store open.
    pub fn lock_for_use(&self) -> Result<Lock> {
        self.with_file("", |path| {
            File::open(path).and_then(|folder| folder.lock_shared().map(|()| Lock { _file: folder }))
        })
    }

    /// `None` while anyone has the store open.
    pub fn lock_out_everyone(&self) -> Result<Option<Lock>> {
        self.with_file("", |path| try_lock(File::open(path)?))
    }

    fn try_lock(&self, name: &str) -> Result<Option<Lock>> {
        self.with_file(name, |path| try_lock(private_file(path)?))
    }

    /// Sets room aside, unless it is there already. Not every file system can, and those go without.
    pub fn keep_reserve(&self) -> io::Result<()> {
        let file = private_file(&self.0.join(RESERVE))?;
        if file.metadata()?.len() == RESERVE_BYTES {
            return Ok(());
        }
        match rustix::fs::fallocate(&file, FallocateFlags::empty(), 0, RESERVE_BYTES) {
            Ok(()) | Err(rustix::io::Errno::OPNOTSUPP) => Ok(()),
            Err(error) => file.set_len(0).and(Err(error.into())),
        }
    }

    pub fn release_reserve(&self) {
        // It is gone already, or the write that needed the room says what is wrong.
        let _ = std::fs::remove_file(self.0.join(RESERVE));
    }

    /// The name and content of the key, and of each file of OAuth2 tokens.
    pub fn key_files(&self) -> Result<Vec<(String, SecretSlice<u8>)>> {
        self.with_file("", |folder| {
            let names = folder.read_dir()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
            let read = |name: String| std::fs::read(folder.join(&name)).map(|bytes| (name, bytes.into()));
            names.filter(|name| name == KEY || is_token_file(name)).map(read).collect()
        })
    }

    /// Tokens that are there stay: a provider may have replaced those of the backup.
    pub fn restore_key_file(&self, name: &str, bytes: &SecretSlice<u8>) -> Result<()> {
        self.with_file(name, |path| {
            if name == KEY || is_token_file(name) && !path.exists() {
                let mut file = private_file(path)?;
                file.write_all(bytes.expose_secret())?;
                file.sync_all()?;
            }
            Ok(())
        })
    }

    pub fn draft_store(&self) -> io::Result<NamedTempFile> {
        tempfile::Builder::new().make_in(&self.0, private_file)
    }

    /// The old store's log goes first: SQLite would play it into the new one.
    pub fn replace_store(&self, draft: NamedTempFile) -> Result<()> {
        self.with_file(STORE, |path| {
            draft.as_file().sync_all()?;
            for side_file in ["-wal", "-shm"].map(|ending| self.0.join(format!("{STORE}{ending}"))) {
                if side_file.exists() {
                    std::fs::remove_file(side_file)?;
                }
            }
            draft.persist(path)?;
            File::open(&self.0)?.sync_all()
        })
    }

    /// The daemon's end of the pipe through which other commands tell it that the store has changed.
    pub fn listen_for_wakeups(&self) -> Result<pipe::Receiver> {
        self.with_file(WAKEUP_PIPE, |path| {
            if path.symlink_metadata().is_ok() {
                std::fs::remove_file(path)?;
            }
            rustix::fs::mknodat(rustix::fs::CWD, path, FileType::Fifo, Mode::RUSR | Mode::WUSR, 0)?;
            // Open for writing too, so that the pipe does not end when a command closes it.
            pipe::Receiver::from_file(private_file(path)?)
        })
    }

    pub fn wake_daemon(&self) {
        if let Ok(mut wakeups) = self.open_wakeup_pipe() {
            // A full pipe will wake it already.
            let _ = wakeups.write(b"!");
        }
    }

    pub fn daemon_is_running(&self) -> bool {
        self.open_wakeup_pipe().is_ok()
    }

    /// Fails when nobody listens.
    fn open_wakeup_pipe(&self) -> io::Result<File> {
        let wakeups = OpenOptions::new()
            .write(true)
            .custom_flags(libc::O_NONBLOCK | libc::O_NOFOLLOW)
            .open(self.0.join(WAKEUP_PIPE))?;
        let is_pipe = FileType::from_raw_mode(wakeups.metadata()?.mode()) == FileType::Fifo;
        if is_pipe { Ok(wakeups) } else { Err(io::ErrorKind::InvalidInput.into()) }
    }

    fn with_file<T>(&self, name: &str, action: impl FnOnce(&Path) -> io::Result<T>) -> Result<T> {
        let path = self.0.join(name);
        action(&path).map_err(|error| StateError(path, error))
    }
}

fn is_token_file(name: &str) -> bool {
    name.starts_with("oauth-") && name.ends_with(".json") && !name.contains('/')
}

fn try_lock(file: File) -> io::Result<Option<Lock>> {
    match file.try_lock() {
        Ok(()) => Ok(Some(Lock { _file: file })),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Opens a file for reading and writing, and creates it with mode 0600 if need be.
/// Under root it goes to the owner of its folder, so that an operator's command does not lock the service out.
pub fn private_file(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    let file = options.read(true).write(true).create(true).mode(0o600).custom_flags(libc::O_NOFOLLOW).open(path)?;
    if rustix::process::geteuid().is_root()
        && let Some(folder) = path.parent()
    {
        let (folder, own) = (folder.metadata()?, file.metadata()?);
        if own.uid() != folder.uid() && own.nlink() == 1 {
            std::os::unix::fs::fchown(&file, Some(folder.uid()), Some(folder.gid()))?;
        }
    }
    Ok(file)
}
