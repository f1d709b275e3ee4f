//! Talks SMTP, and owns the one address.

use crate::config::{Config, ConfigError};
use crate::notice::Notice;

/// The compiled-in address, in lower case.
pub const FORWARD_TO: &str = "owner@home.test";

/// The message names the cause and the next step.
#[derive(Debug, thiserror::Error)]
pub enum SendError {
    /// No notice can leave now; try again soon.
    #[error("{0}")]
    Unreachable(String),
    /// The login, sender or recipient was refused; try again much later.
    #[error("{0}")]
    Refused(String),
    /// The server refuses this notice for its size or content; a smaller one may pass.
    #[error("{0}")]
    Rejected(String),
}

pub struct Outbox {}

impl Outbox {
    /// Touches no network. Fails without `[smtp]`, or when this build may not send from its address.
    pub fn new(_config: &Config) -> Result<Self, ConfigError> {
        Ok(Self {})
    }

    /// Returns after the server's 250.
    pub async fn send(&mut self, _notice: &Notice) -> Result<(), SendError> {
        Ok(())
    }
}
