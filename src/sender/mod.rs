//! Works out who sent a mail. Talks to DNS, and trusts only the hops of the account's own provider.

pub mod test_signer;

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::config::{Account, Config, ConfigError, Owner};
use crate::mailbox::RawMail;
use crate::safe_text::SafeText;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Owner,
    Verified,
    Unverified,
    Failed,
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Owner => "owner",
            Self::Verified => "verified",
            Self::Unverified => "unverified",
            Self::Failed => "failed",
        }
    }

    pub fn is_authenticated(self) -> bool {
        matches!(self, Self::Owner | Self::Verified)
    }
}

/// Its serialised form is part of the store's format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sender {
    address: String,
    standing: Standing,
}

impl Sender {
    /// For a mail that could not be assessed at all.
    pub fn unchecked(_mail: &RawMail) -> Self {
        Self { address: String::new(), standing: Standing::Unverified }
    }

    /// The From address that was checked, in lower case; empty if there is none.
    pub fn address(&self) -> &str {
        &self.address
    }

    pub fn domain(&self) -> &str {
        self.address.rsplit('@').next().unwrap_or_default()
    }

    pub fn standing(&self) -> Standing {
        self.standing
    }

    /// Whether the standing rests on the provider's verdict instead of our own checks.
    pub fn reported_by_provider(&self) -> bool {
        false
    }

    /// Whether DNS failed in a way that matters, so that a later try could change the standing.
    pub fn awaits_dns(&self) -> bool {
        false
    }

    /// Which hop, which signature and why, in plain sentences.
    pub fn explanation(&self) -> Vec<SafeText> {
        Vec::new()
    }

    /// The `sender` object of the JSON output: `standing`, `spf`, `dkim`, `dmarc` and more.
    pub fn to_json(&self) -> serde_json::Value {
        serde_json::json!({ "standing": self.standing })
    }
}

/// Several `verify` calls may run at once on one thread.
pub struct Verifier {}

impl Verifier {
    /// Asks the config's DNS server, or the system's.
    pub fn online(_config: &Config) -> Result<Self, ConfigError> {
        Ok(Self {})
    }

    /// Answers from a `--dns` file, and asks nothing of the network.
    pub fn from_file(_path: &Path) -> Result<Self, ConfigError> {
        Ok(Self {})
    }

    /// The same, from the content of such a file.
    pub fn from_json(_json: &str) -> Result<Self, ConfigError> {
        Ok(Self {})
    }

    pub async fn verify(&self, mail: &RawMail, _account: Option<&Account>, _owner: &Owner) -> Sender {
        Sender::unchecked(mail)
    }
}
