//! The owner's TOML file. It is trusted, but it has no key for the recipient.

mod account;
mod contact;
mod identities;
mod list;
mod load;
mod model;
mod provider;
mod schedule;
mod secret;

use std::net::SocketAddr;
use std::path::PathBuf;

use serde::Deserialize;

use crate::terms::Language;

pub use account::{Account, Credentials, Fingerprint, Folder, OAuth, Proof, Protocol, Server, ServerUrl, Smtp, Trust};
pub use contact::Contact;
pub use identities::{Identities, Identity};
use list::one_or_many;
pub use load::ConfigError;
pub use model::{ModelConfig, ModelKind};
pub use provider::Provider;
pub use schedule::{QuietHours, Schedule};
pub use secret::{SecretError, SecretSource};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    state_dir: Option<PathBuf>,
    pub owner: Owner,
    #[serde(rename = "account")]
    pub accounts: Vec<Account>,
    #[serde(rename = "contact")]
    pub contacts: Vec<Contact>,
    pub smtp: Option<Smtp>,
    pub model: Option<ModelConfig>,
    pub warden: Option<ModelConfig>,
    pub dns: Dns,
    pub history: History,
    pub digest: Digest,
    pub alerts: Alerts,
    pub feed: Feed,
    pub limits: Limits,
    /// The file that this was read from, if there was one.
    #[serde(skip)]
    pub path: Option<PathBuf>,
    #[serde(skip)]
    identities: std::sync::OnceLock<Identities>,
}

impl Config {
    pub fn identities(&self) -> &Identities {
        self.identities.get_or_init(|| Identities::of(self))
    }
}

/// Who may be impersonated.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Owner {
    #[serde(deserialize_with = "one_or_many")]
    pub names: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    addresses: Vec<Address>,
    pub language: Language,
}

impl Owner {
    /// The compiled-in address and the configured ones, in lower case.
    pub fn addresses(&self) -> impl Iterator<Item = &str> {
        std::iter::once(crate::terms::FORWARD_TO).chain(self.addresses.iter().map(Address::as_str))
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dns {
    #[serde(deserialize_with = "name_server")]
    pub server: Option<SocketAddr>,
}

fn name_server<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<SocketAddr>, D::Error> {
    let text = String::deserialize(input)?;
    text.parse()
        .or_else(|_| text.parse().map(|ip| SocketAddr::new(ip, 53)))
        .map(Some)
        .map_err(|_| serde::de::Error::custom("write an IP address, such as \"127.0.0.1:53\""))
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct History {
    /// How much old mail is learned from.
    pub months: u16,
}

impl Default for History {
    fn default() -> Self {
        Self { months: 12 }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Digest {
    pub at: Schedule,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Alerts {
    pub attach_original: bool,
    pub quiet_hours: Option<QuietHours>,
}

impl Default for Alerts {
    fn default() -> Self {
        Self { attach_original: true, quiet_hours: None }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Feed {
    /// A copy of the feed for a user who may not open the store.
    pub file: Option<PathBuf>,
    /// Whether that copy holds framed summaries.
    pub text: bool,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub alerts_per_hour: u32,
    /// When unset, the limit depends on whether the model is hosted.
    pub model_calls_per_day: Option<u32>,
    mail_megabytes: std::num::NonZeroU16,
}

impl Limits {
    /// How much of one mail is read.
    pub fn mail_bytes(&self) -> u64 {
        u64::from(self.mail_megabytes.get()) << 20
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            alerts_per_hour: 10,
            model_calls_per_day: None,
            mail_megabytes: const { std::num::NonZeroU16::new(50).unwrap() },
        }
    }
}

/// One bare mail address from the config, in lower case and with an ASCII domain.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Address(String);

impl Address {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn domain(&self) -> &str {
        self.0.rsplit('@').next().unwrap_or_default()
    }
}

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let malformed = || format!("{text:?} is not one bare address; write it like \"you@example.org\"");
        let address: lettre::Address = text.trim().parse().map_err(|_| malformed())?;
        let domain = idna::domain_to_ascii(address.domain()).map_err(|_| malformed())?;
        Ok(Self(format!("{}@{domain}", address.user().to_lowercase())))
    }
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}
