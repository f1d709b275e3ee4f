//! Checks that no other user can read a secret or stored mail, or change the config.

use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::anyhow;
use rustix::fs::{Access, access};

use super::Report;
use crate::config::Config;

/// What others may not do with a file, and how to stop them.
struct Permission {
    bits: u32,
    danger: &'static str,
    mode: &'static str,
}

const SECRET: Permission = Permission { bits: 0o077, danger: "is open to other users", mode: "600" };
const CONFIG: Permission = Permission { bits: 0o002, danger: "can be changed by any user", mode: "go-w" };

pub(super) fn check(config: &Config, report: &mut Report) -> io::Result<()> {
    let accounts = config.accounts.iter().flat_map(|account| account.secret_files());
    let keys = config.model.iter().chain(&config.warden).flat_map(|model| &model.key_file);
    let secrets = accounts.chain(config.smtp.iter().flat_map(|smtp| &smtp.password_file)).chain(keys);
    let mut faults: Vec<_> = secrets.filter_map(|path| fault(path, &SECRET)).collect();
    faults.extend(config.path.iter().filter_map(|path| fault(path, &CONFIG)));
    match config.state_dir() {
        Ok(state_dir) => faults.extend(state_faults(&state_dir)),
        Err(error) => faults.push(error.to_string()),
    }
    faults.sort();
    faults.dedup();
    if faults.is_empty() {
        return report.outcome("files", Ok("secrets and state are private"));
    }
    faults.into_iter().try_for_each(|fault| report.outcome::<&str>("files", Err(anyhow!(fault))))
}

fn state_faults(folder: &Path) -> Vec<String> {
    let is_there = |path: &&Path| !path.metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound);
    let nearest = folder.ancestors().find(is_there).unwrap_or(folder);
    if !nearest.is_dir() || access(nearest, Access::WRITE_OK | Access::EXEC_OK).is_err() {
        let folder = folder.display();
        return vec![format!("cannot keep state in {folder}. Run the command as its owner, or correct `state_dir`.")];
    }
    // A closed folder protects everything in it.
    if fault(folder, &SECRET).is_none() {
        return Vec::new();
    }
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let holds_secrets = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        ["mailmoat.db", "notice.key", "oauth-"].iter().any(|start| name.starts_with(start))
    };
    files.filter(|path| holds_secrets(path)).filter_map(|path| fault(&path, &SECRET)).collect()
}

/// A missing file is left to the check that needs it.
fn fault(path: &Path, wanted: &Permission) -> Option<String> {
    // systemd shares a credential by an access list, which shows as a group bit.
    let is_credential = std::env::var_os("CREDENTIALS_DIRECTORY").is_some_and(|folder| path.starts_with(folder));
    let mode = path.metadata().ok()?.mode() & 0o777;
    (mode & wanted.bits != 0 && !is_credential).then(|| {
        let path = path.display();
        format!("{path} {} (mode {mode:o}). Run: chmod {} {path}", wanted.danger, wanted.mode)
    })
}
