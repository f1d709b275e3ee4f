//! The `[[account]]` and `[smtp]` tables.

use std::path::PathBuf;

use serde::Deserialize;

use super::{Address, Provider};

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Account {
    pub address: Address,
    pub provider: Option<Provider>,
    #[serde(default)]
    pub mx: Vec<String>,
    #[serde(default)]
    pub forwarders: Vec<String>,
    pub user: Option<String>,
    pub imap: Option<String>,
    pub password_file: Option<PathBuf>,
    pub password_command: Option<Vec<String>>,
    pub ca_file: Option<PathBuf>,
    pub folders: Option<Vec<String>>,
    pub backfill_days: Option<u32>,
}

impl Account {
    pub(super) fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        self.password_file.iter_mut().chain(&mut self.ca_file).collect()
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Smtp {
    pub from: Address,
    pub url: Option<String>,
    pub user: Option<String>,
    pub password_file: Option<PathBuf>,
    pub password_command: Option<Vec<String>>,
    pub ca_file: Option<PathBuf>,
}

impl Smtp {
    pub(super) fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        self.password_file.iter_mut().chain(&mut self.ca_file).collect()
    }
}
