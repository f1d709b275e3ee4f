//! Writes the config and its secrets. It replaces nothing, and takes back what it wrote unless the config follows.

use std::fs::{DirBuilder, File, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::Context;
use secrecy::{ExposeSecret, SecretString};

use super::draft::Draft;
use crate::config::{Config, ConfigError};

const SYSTEM_FOLDER: &str = "/etc/mailmoat";

pub struct Files {
    pub config: PathBuf,
    folder: PathBuf,
    written: Vec<PathBuf>,
}

impl Files {
    /// Root sets up the service, unless it names a config folder of its own.
    pub fn at(explicit: Option<&Path>) -> anyhow::Result<Self> {
        let is_for_service = rustix::process::geteuid().is_root() && std::env::var_os("XDG_CONFIG_HOME").is_none();
        // A config in the home folder would hide the system's.
        let own = Config::user_file().filter(|own| !is_for_service || own.exists());
        let config = explicit.map(Into::into).or(own).unwrap_or_else(|| Path::new(SYSTEM_FOLDER).join("config.toml"));
        let config = std::path::absolute(config)?;
        let folder = config.parent().unwrap_or(Path::new("/")).to_path_buf();
        let nearest = folder.ancestors().find(|folder| folder.exists()).unwrap_or(&folder);
        rustix::fs::access(nearest, rustix::fs::Access::WRITE_OK).map_err(io::Error::from).with_context(|| {
            format!(
                "run the command with sudo, or name another file with --config: cannot write in {}",
                nearest.display()
            )
        })?;
        Ok(Self { config, folder, written: Vec::new() })
    }

    /// The text of the config, if there is one.
    pub fn existing(&self) -> Result<Option<String>, ConfigError> {
        let mut text = String::new();
        let file = File::options().read(true).append(true).open(&self.config);
        match file.and_then(|mut file| file.read_to_string(&mut text)) {
            Ok(_) => Ok(Some(text)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(ConfigError(format!(
                "cannot add to {}: {error}. Run the command as its owner, or name a new file with --config.",
                self.config.display()
            ))),
        }
    }

    pub fn is_for_service(&self) -> bool {
        self.folder == Path::new(SYSTEM_FOLDER)
    }

    pub fn add_secret(&mut self, name: &str, secret: &SecretString) -> anyhow::Result<PathBuf> {
        self.add(&self.folder.join("secrets"), name, format!("{}\n", secret.expose_secret()).as_bytes(), false)
    }

    /// The service cannot see into home folders, so it gets a copy.
    pub fn add_certificate(&mut self, path: &Path) -> anyhow::Result<PathBuf> {
        let path = std::path::absolute(path)?;
        if !self.is_for_service() || path.starts_with("/etc") {
            return Ok(path);
        }
        let text = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        if text.contains("PRIVATE KEY") {
            return Err(
                ConfigError(format!("{} holds a private key. Give the certificate alone.", path.display())).into()
            );
        }
        self.add(&self.folder.clone(), "ca.pem", text.as_bytes(), true)
    }

    pub fn take_back(&mut self, path: &Path) {
        if self.written.iter().any(|written| written == path) {
            let _ = std::fs::remove_file(path);
        }
    }

    pub fn finish(&mut self, draft: &Draft) -> anyhow::Result<()> {
        let text = draft.new_text();
        let outcome = match draft.is_addition() {
            true => append(&self.config, text.as_bytes()),
            false => self.create(&self.config, text.as_bytes(), self.is_for_service()),
        };
        outcome.with_context(|| format!("cannot write {}", self.config.display()))?;
        self.written.clear();
        Ok(())
    }

    /// Under `name`, or with a number after it if that is taken.
    fn add(&mut self, folder: &Path, name: &str, content: &[u8], is_public: bool) -> anyhow::Result<PathBuf> {
        let (mut path, mut number) = (folder.join(name), 1);
        while path.symlink_metadata().is_ok() {
            number += 1;
            path = folder.join(format!("{name}-{number}"));
        }
        self.create(&path, content, is_public).with_context(|| format!("cannot write {}", path.display()))?;
        self.written.push(path.clone());
        Ok(path)
    }

    fn create(&self, path: &Path, content: &[u8], is_public: bool) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o755).create(&self.folder)?;
        match DirBuilder::new().mode(0o700).create(path.parent().unwrap_or(&self.folder)) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
        let mut file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
        if is_public {
            file.set_permissions(Permissions::from_mode(0o644))?;
        }
        file.write_all(content).and_then(|()| file.sync_all()).inspect_err(|_| drop(std::fs::remove_file(path)))
    }
}

/// In place, which keeps the file's owner and mode, and any link to it.
fn append(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = File::options().append(true).open(path)?;
    let length = file.metadata()?.len();
    file.write_all(content).and_then(|()| file.sync_all()).inspect_err(|_| drop(file.set_len(length)))
}

impl Drop for Files {
    fn drop(&mut self) {
        for path in &self.written {
            let _ = std::fs::remove_file(path);
        }
    }
}
