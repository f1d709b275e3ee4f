//! Reads the config again while the daemon runs. A bad one leaves the old one in force.

use anyhow::bail;

use crate::config::Config;
use crate::outbox::Outbox;
use crate::pipeline::{Examiner, Judge};
use crate::sender::Verifier;

/// A config that has been tried as far as that goes without the network.
pub struct Setup {
    pub config: Config,
    pub judge: Judge,
    pub outbox: Outbox,
    pub examiner: Examiner,
    /// Its file as it was read.
    pub text: Option<Vec<u8>>,
}

impl Setup {
    pub fn new(config: Config) -> anyhow::Result<Self> {
        if config.accounts.is_empty() {
            bail!(config.missing("[[account]]", "Add the mailbox to watch."));
        }
        for account in &config.accounts {
            account.server().and(account.credentials())?;
        }
        let choose = "Where mail text goes is your choice: name a model, or set kind = \"none\".";
        let judge = Judge::new(Some(config.model.as_ref().ok_or_else(|| config.missing("[model]", choose))?), &config)?;
        let (outbox, examiner) = (Outbox::new(&config)?, Examiner::new(Verifier::online(&config)?));
        Ok(Self { text: file_of(&config), config, judge, outbox, examiner })
    }

    /// From the file that `running` came from.
    pub fn after(running: &Config) -> anyhow::Result<Self> {
        let config = Config::load(running.path.as_deref())?;
        if config.state_dir()? != running.state_dir()? {
            bail!("`state_dir` changes only with a restart.");
        }
        Self::new(config)
    }
}

pub fn file_of(config: &Config) -> Option<Vec<u8>> {
    std::fs::read(config.path.as_ref()?).ok()
}
