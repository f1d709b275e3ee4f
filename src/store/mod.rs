//! Keeps mail, outcomes and notices in SQLite. Talks to one folder; whatever it reads back passes its type's constructor.
//!
//! Every write runs inside [`Store::commit`], so that a step of the daemon is durable as a whole or not at all.

pub mod backup;
mod column;
mod commands;
mod decisions;
mod entries;
mod health;
mod history;
mod items;
mod learning;
mod notices;
mod queue;
mod recall;
pub mod record;
mod reserve;
mod retention;
mod returns;
mod search;
mod turns;

use std::cell::{Cell, OnceCell};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::types::{FromSql, ToSql};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Params, Row, Transaction, TransactionBehavior};

pub use decisions::{Decision, Effect};
pub use entries::{Found, Seq, State};
pub use health::{Health, Usage};
pub use items::StoredItem;
pub use learning::Learning;
pub use notices::{Kind, Mention, Shape, StoredNotice};
pub use queue::{Claim, Fetched, Queue};
pub use search::Filter;
pub use turns::{Budget, Turn, Turns};

use crate::state_dir::{Lock, StateDir, StateError};

/// "moat", which tells our file from any other SQLite file.
const APPLICATION_ID: u32 = 0x6d6f_6174;
/// Entry N takes a store from version N to N + 1. Released entries never change.
const MIGRATIONS: &[&str] = &[include_str!("format-1.sql"), include_str!("format-2.sql")];
const BUSY_TIMEOUT: Duration = Duration::from_secs(20);
const ADDRESS: &str = "address";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(transparent)]
    File(#[from] StateError),
    #[error(
        "the store {0} is damaged ({1}), and was left untouched. Put a backup in its place with `mailmoat restore`, or move it away to start \
         afresh; the mail itself is still on the server."
    )]
    Damaged(PathBuf, String),
    #[error(
        "the store {0} was written by a newer mailmoat (format {1}), and was left untouched. Install that version."
    )]
    Newer(PathBuf, u32),
    #[error(
        "cannot write to the store: {0}. Free some disk space, or check the disk and the state folder's permissions."
    )]
    Unwritable(Box<dyn std::error::Error + Send + Sync>),
    #[error("it is deleted, but stays in the store's log until another program that is reading the store has ended.")]
    StillInLog,
    #[error(
        "the store cannot be read: {0}. Put a backup in its place with `mailmoat restore`, or move it away to start afresh."
    )]
    Sql(rusqlite::Error),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::{CannotOpen, DatabaseBusy, DiskFull, ReadOnly, SystemIoFailure};
        match error.sqlite_error_code() {
            Some(DiskFull | SystemIoFailure | DatabaseBusy | CannotOpen | ReadOnly) => Self::Unwritable(error.into()),
            _ => Self::Sql(error),
        }
    }
}

type Result<T, E = StoreError> = std::result::Result<T, E>;

/// How much of the file is verified before anything is written to it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scrutiny {
    Header,
    EveryPage,
}

pub struct Store {
    db: Connection,
    /// Its folder, and the lock that keeps `restore` from replacing it.
    home: Option<(StateDir, Lock)>,
    /// Whether the log may hold text that was deleted.
    has_deleted: Cell<bool>,
    history_key: OnceCell<crate::history::Key>,
}

impl Store {
    pub fn open(state: &StateDir) -> Result<Self> {
        Self::open_in(state, Scrutiny::Header)
    }

    /// Reads every page first, so that nothing is written to a damaged store.
    pub fn open_verified(state: &StateDir) -> Result<Self> {
        Self::open_in(state, Scrutiny::EveryPage)
    }

    /// For commands that remember as they go, and store nothing.
    pub fn in_memory() -> Result<Self> {
        let store = Self::on(Connection::open_in_memory()?, None);
        store.db.execute_batch("PRAGMA foreign_keys = ON; PRAGMA journal_mode = OFF")?;
        store.migrate()?;
        Ok(store)
    }

    fn on(db: Connection, home: Option<(StateDir, Lock)>) -> Self {
        db.set_prepared_statement_cache_capacity(100);
        Self { db, home, has_deleted: Cell::new(false), history_key: OnceCell::new() }
    }

    fn open_in(state: &StateDir, scrutiny: Scrutiny) -> Result<Self> {
        let open = || Self::open_file(&state.store_file()?, scrutiny, Some((state.clone(), state.lock_for_use()?)));
        match open() {
            // Even reading needs room, for SQLite's side files.
            Err(StoreError::Unwritable(_)) => state.release_reserve(),
            opened => return opened,
        }
        // Another command may have been first, and the room comes a moment after the name is gone.
        std::thread::sleep(Duration::from_millis(200));
        open()
    }

    fn open_file(path: &Path, scrutiny: Scrutiny, home: Option<(StateDir, Lock)>) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let store = Self::on(Connection::open_with_flags(path, flags)?, home);
        store.db.busy_timeout(BUSY_TIMEOUT)?;
        // Closing would otherwise fold the log into a file that we may yet refuse.
        store.db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        let version = store.checked_version(path, scrutiny).map_err(|error| match error {
            StoreError::Sql(cause) => StoreError::Damaged(path.into(), cause.to_string()),
            other => other,
        })?;
        store.db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        if version == 0 {
            store.db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL")?;
        }
        store.db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;
             PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 8388608;",
        )?;
        if (version as usize) < MIGRATIONS.len() {
            store.commit(Self::migrate)?;
        }
        Ok(store)
    }

    fn checked_version(&self, path: &Path, scrutiny: Scrutiny) -> Result<u32> {
        let damaged = |why: &str| Err(StoreError::Damaged(path.into(), why.into()));
        self.db.execute_batch("PRAGMA cache_size = -512")?;
        let (application, version, tables): (u32, u32, u32) = self.db.query_row(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
             FROM pragma_application_id, pragma_user_version",
            [],
            |row| row.try_into(),
        )?;
        if application != APPLICATION_ID && tables > 0 {
            return damaged("it is another program's database");
        }
        if version as usize > MIGRATIONS.len() {
            return Err(StoreError::Newer(path.into(), version));
        }
        if scrutiny == Scrutiny::EveryPage && self.one::<String>("PRAGMA quick_check(1)", [])? != "ok" {
            return damaged("its pages do not add up");
        }
        Ok(version)
    }

    fn migrate(&self) -> Result<()> {
        // Read again under the write lock: another process may have been first.
        let version: u32 = self.one("PRAGMA user_version", [])?;
        for migration in MIGRATIONS.iter().skip(version as usize) {
            self.db.execute_batch(migration)?;
        }
        self.db.pragma_update(None, "application_id", APPLICATION_ID)?;
        self.db.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?;
        if version == 0 {
            self.set(ADDRESS, crate::terms::FORWARD_TO)?;
        }
        Ok(())
    }

    /// Runs `writes` as one durable commit.
    pub fn commit<T, E: From<StoreError>>(&self, writes: impl FnOnce(&Self) -> Result<T, E>) -> Result<T, E> {
        let transaction =
            Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate).map_err(StoreError::from)?;
        let value = writes(self)?;
        transaction.commit().map_err(StoreError::from)?;
        Ok(value)
    }

    /// The address that this store has sent to, if this build's is another. Nothing may be sent then.
    pub fn vetoed_address(&self) -> Result<Option<String>> {
        Ok(self.setting::<String>(ADDRESS)?.filter(|known| known != crate::terms::FORWARD_TO))
    }

    pub fn accept_address(&self) -> Result<()> {
        self.set(ADDRESS, crate::terms::FORWARD_TO)
    }

    fn setting<T: FromSql>(&self, name: &str) -> Result<Option<T>> {
        self.optional("SELECT value FROM setting WHERE name = ?", [name], |row| row.get(0))
    }

    fn set(&self, name: &str, value: impl ToSql) -> Result<()> {
        self.run("INSERT OR REPLACE INTO setting VALUES (?, ?)", (name, value)).map(drop)
    }

    /// Returns the number of rows changed.
    fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.db.prepare_cached(sql)?.execute(params)?)
    }

    fn one<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<T> {
        Ok(self.db.prepare_cached(sql)?.query_row(params, |row| row.get(0))?)
    }

    fn optional<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.db.prepare_cached(sql)?.query_row(params, read).optional()?)
    }

    fn all<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        Ok(self.db.prepare_cached(sql)?.query_map(params, read)?.collect::<rusqlite::Result<_>>()?)
    }
}
