//! A backup is one SQLite file: a copy of the store, with the state folder's keys in a table of their own.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use rusqlite::Connection;
use secrecy::{ExposeSecret, SecretSlice};
use tempfile::NamedTempFile;

use super::{APPLICATION_ID, Scrutiny, Store, StoreError};
use crate::state_dir::StateDir;

/// Where SQLite's file header has it.
const APPLICATION_ID_OFFSET: u64 = 68;

/// Writes the store as it is at one moment, so the daemon may go on.
pub fn back_up(state: &StateDir, target: &Path) -> anyhow::Result<()> {
    let target = std::path::absolute(target)?;
    let unwritable = || format!("cannot write {}. Name a file in a folder that exists and has room", target.display());
    let folder = target.parent().unwrap_or(&target).canonicalize().with_context(unwritable)?;
    ensure!(folder != state.path().canonicalize()?, "a backup belongs outside the state folder. Name another place.");
    ensure!(
        !target.exists() || is_ours(&target),
        "{} is there, and is no backup. Name another file.",
        target.display()
    );

    let store = Store::open_verified(state)?;
    let draft = NamedTempFile::new_in(folder).with_context(unwritable)?;
    store.db.execute("VACUUM INTO ?", [draft.path().to_str().with_context(unwritable)?]).with_context(unwritable)?;
    let copy = Connection::open(draft.path())?;
    copy.execute_batch("CREATE TABLE key_file (name TEXT PRIMARY KEY, bytes BLOB NOT NULL) STRICT")?;
    for (name, bytes) in state.key_files()? {
        copy.execute("INSERT INTO key_file VALUES (?, ?)", (name, bytes.expose_secret()))?;
    }
    drop(copy);
    draft.as_file().sync_all()?;
    draft.persist(&target).with_context(unwritable)?;
    Ok(())
}

/// Puts a backup in the place of the store, which is left as it is if anything is wrong.
/// Returns whether the backup had the keys: a plain copy of the store has none.
pub fn restore(state: &StateDir, backup: &Path) -> anyhow::Result<bool> {
    let mut source = File::open(backup).with_context(|| format!("cannot read {}", backup.display()))?;
    ensure!(is_ours(backup), "{} is no mailmoat backup. Make one with `mailmoat backup FILE`.", backup.display());
    let Some(_alone) = state.lock_for_daemon()?.zip(state.lock_out_everyone()?) else {
        bail!("the store is in use. Stop the daemon and any other mailmoat command first.");
    };
    let draft = state.draft_store().context("cannot write to the state folder")?;
    std::io::copy(&mut source, &mut draft.as_file()).context("cannot copy the backup to the state folder")?;
    let store = Store::open_file(draft.path(), Scrutiny::EveryPage, None).map_err(|error| match error {
        StoreError::Damaged(_, why) => anyhow::anyhow!("{} is damaged ({why}). Nothing was changed.", backup.display()),
        StoreError::Newer(_, format) => StoreError::Newer(backup.into(), format).into(),
        other => other.into(),
    })?;
    store.db.execute_batch("CREATE TABLE IF NOT EXISTS key_file (name, bytes)")?;
    let keys: Vec<(String, SecretSlice<u8>)> =
        store.all("SELECT name, bytes FROM key_file", [], |row| Ok((row.get(0)?, row.get::<_, Vec<u8>>(1)?.into())))?;
    store.db.execute_batch("DROP TABLE key_file")?;
    store.db.close().map_err(|(_, error)| error)?;
    keys.iter().try_for_each(|(name, bytes)| state.restore_key_file(name, bytes))?;
    state.replace_store(draft)?;
    Ok(!keys.is_empty())
}

fn is_ours(path: &Path) -> bool {
    let mut id = [0; 4];
    File::open(path).and_then(|file| file.read_exact_at(&mut id, APPLICATION_ID_OFFSET)).is_ok()
        && id == APPLICATION_ID.to_be_bytes()
}
