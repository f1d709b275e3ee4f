//! The `[[account]]` and `[smtp]` tables.
//!
//! A wrong value fails the parse, which names its line. A missing server or password fails only a command that
//! connects, since `scan` needs neither.

mod server;

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error as _, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::provider::Preset;
use super::{Address, ConfigError, Provider, SecretSource, one_or_many};
use server::Endpoint;
pub use server::{Credentials, Fingerprint, OAuth, Proof, Protocol, Server, ServerUrl, Trust};

const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct Account {
    pub address: Address,
    /// As configured, else as guessed from the IMAP host or the address.
    pub provider: Option<Provider>,
    #[serde(default, deserialize_with = "host_names")]
    pub mx: Vec<String>,
    #[serde(default, deserialize_with = "host_names")]
    pub forwarders: Vec<String>,
    pub user: Option<String>,
    #[serde(default, deserialize_with = "imap_url")]
    imap: Option<ServerUrl>,
    password_file: Option<PathBuf>,
    password_command: Option<Vec<String>>,
    oauth: Option<OAuthTable>,
    ca_file: Option<PathBuf>,
    pin_sha256: Option<Fingerprint>,
    #[serde(default, deserialize_with = "folder_names")]
    folders: Option<Vec<String>>,
    #[serde(default = "one_day")]
    pub backfill_days: u16,
    poll_seconds: Option<NonZeroU16>,
    timeout_seconds: Option<NonZeroU16>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct OAuthTable {
    client_id: String,
    client_secret_file: Option<PathBuf>,
    token_url: Option<Endpoint>,
    auth_url: Option<Endpoint>,
    device_url: Option<Endpoint>,
    #[serde(default, deserialize_with = "scopes")]
    scopes: Option<Vec<String>>,
}

/// A folder to watch, by name or by a special use such as `\All`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Folder {
    pub name: String,
    /// A preset's extra folder may be missing; one that the owner named may not.
    pub required: bool,
}

impl<'de> Deserialize<'de> for Account {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(AccountTable)
    }
}

/// An error from inside a visitor gets the line of its own table, and not that of the first account.
struct AccountTable;

impl<'de> Visitor<'de> for AccountTable {
    type Value = Account;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an [[account]] table")
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Account, A::Error> {
        let mut account = Account::deserialize(MapAccessDeserializer::new(table))?;
        let proofs = [account.password_file.is_some(), account.password_command.is_some(), account.oauth.is_some()];
        at_most_one(&proofs, "`password_file`, `password_command` and [account.oauth]")?;
        at_most_one(&[account.ca_file.is_some(), account.pin_sha256.is_some()], "`ca_file` and `pin_sha256`")?;
        let host = account.imap.as_ref().map(|url| url.host.as_str());
        account.provider = account.provider.or_else(|| Provider::guess(account.address.domain(), host));
        Ok(account)
    }
}

impl Account {
    pub fn server(&self) -> Result<Server, ConfigError> {
        let url = self.imap.clone().or_else(|| preset_url(self.preset()?.imap)).ok_or_else(|| {
            self.lacks("names no IMAP server. Set `imap = \"imaps://HOST\"`, or a `provider` that has a preset.")
        })?;
        let trust = trust(&self.ca_file, self.pin_sha256).unwrap_or(Trust::System);
        Ok(Server { url, trust, patience: seconds(self.timeout_seconds).unwrap_or(PATIENCE) })
    }

    pub fn credentials(&self) -> Result<Credentials, ConfigError> {
        let hint = self.preset().map_or_default(|preset| preset.login_hint);
        let proof = match (self.oauth()?, password(&self.password_file, &self.password_command)) {
            (Some(oauth), _) => Proof::OAuth(Box::new(oauth)),
            (None, Some(proof)) => proof,
            (None, None) if self.provider == Some(Provider::Outlook) => {
                return Err(self.lacks(&format!("has no login. {hint}")));
            }
            (None, None) => return Err(self.lacks("has no password. Set `password_file` or `password_command`.")),
        };
        let address = self.address.as_str();
        let usual_user = match address.rsplit_once('@') {
            Some((local, _)) if self.provider == Some(Provider::Icloud) => local,
            _ => address,
        };
        Ok(Credentials { user: self.user.clone().unwrap_or_else(|| usual_user.into()), proof, hint })
    }

    pub fn oauth(&self) -> Result<Option<OAuth>, ConfigError> {
        let Some(table) = &self.oauth else { return Ok(None) };
        let preset = self.preset().and_then(|preset| preset.oauth.as_ref());
        // Another token server knows nothing of the codes that the preset's pages hand out.
        let usual = preset.filter(|_| table.token_url.is_none());
        let pick = |own: &Option<Endpoint>, usual: Option<&str>| match own {
            Some(own) => Some(own.0.clone()),
            None => usual?.parse().ok(),
        };
        let token_url = pick(&table.token_url, usual.map(|usual| usual.token_url))
            .ok_or_else(|| self.lacks("needs `token_url` in [account.oauth], as its provider has no OAuth2 preset."))?;
        let usual_scopes = || preset.iter().flat_map(|preset| preset.scopes).map(ToString::to_string).collect();
        Ok(Some(OAuth {
            account: self.address.clone(),
            client_id: table.client_id.clone(),
            client_secret: table.client_secret_file.clone().map(SecretSource::File),
            token_url,
            auth_url: pick(&table.auth_url, usual.map(|usual| usual.auth_url)),
            device_url: pick(&table.device_url, usual.and_then(|usual| usual.device_url)),
            scopes: table.scopes.clone().unwrap_or_else(usual_scopes),
            // Entra's portal takes no other.
            redirect_host: if self.provider == Some(Provider::Outlook) { "localhost" } else { "127.0.0.1" },
            ca_file: self.ca_file.clone(),
        }))
    }

    pub fn folders(&self) -> Vec<Folder> {
        let folder = |name: &str, required| Folder { name: name.into(), required };
        match &self.folders {
            Some(names) => names.iter().map(|name| folder(name, true)).collect(),
            None => {
                let more = self.preset().into_iter().flat_map(|preset| preset.more_folders);
                std::iter::once(folder("INBOX", true)).chain(more.map(|name| folder(name, false))).collect()
            }
        }
    }

    /// The longest time between two looks at a folder, if the owner set one.
    pub fn poll_interval(&self) -> Option<Duration> {
        seconds(self.poll_seconds)
    }

    pub fn secret_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.password_file.iter().chain(self.oauth.iter().flat_map(|oauth| &oauth.client_secret_file))
    }

    pub(super) fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        let client_secret = self.oauth.iter_mut().flat_map(|oauth| &mut oauth.client_secret_file);
        self.password_file.iter_mut().chain(&mut self.ca_file).chain(client_secret).collect()
    }

    fn preset(&self) -> Option<&'static Preset> {
        self.provider?.preset()
    }

    fn lacks(&self, what: &str) -> ConfigError {
        ConfigError(format!("the account {} {what}", self.address))
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct Smtp {
    pub from: Address,
    #[serde(default, deserialize_with = "smtp_url")]
    url: Option<ServerUrl>,
    user: Option<String>,
    pub password_file: Option<PathBuf>,
    password_command: Option<Vec<String>>,
    ca_file: Option<PathBuf>,
    pin_sha256: Option<Fingerprint>,
    timeout_seconds: Option<NonZeroU16>,
}

impl<'de> Deserialize<'de> for Smtp {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let smtp = Self::deserialize(input)?;
        let proofs = [smtp.password_file.is_some(), smtp.password_command.is_some()];
        at_most_one(&proofs, "`password_file` and `password_command`")?;
        at_most_one(&[smtp.ca_file.is_some(), smtp.pin_sha256.is_some()], "`ca_file` and `pin_sha256`")?;
        Ok(smtp)
    }
}

impl Smtp {
    /// The server and the login. What the table leaves out comes from the account of `user` or `from`.
    pub fn submission(&self, accounts: &[Account]) -> Result<(Server, Option<Credentials>), ConfigError> {
        let login = self.user.as_deref().unwrap_or(self.from.as_str());
        let account = accounts.iter().find(|account| {
            account.address.as_str().eq_ignore_ascii_case(login) || account.user.as_deref() == Some(login)
        });
        let imap = account.and_then(|account| account.server().ok());
        let domain = account.map_or(&self.from, |account| &account.address).domain();
        let provider = account.map_or_else(|| Provider::guess(domain, None), |account| account.provider);
        let preset = provider.and_then(Provider::preset);

        let of_preset = || preset_url(preset?.smtp(domain));
        let beside_imap = || {
            let host = imap.as_ref()?.url.host.clone();
            Some(ServerUrl { protocol: Protocol::Smtp, starttls: true, host, port: 587 })
        };
        let url = self.url.clone().or_else(of_preset).or_else(beside_imap).ok_or_else(|| {
            ConfigError("[smtp] names no server. Set `url = \"smtps://HOST\"`, or send from an account.".into())
        })?;
        let shared_trust = imap.filter(|imap| imap.url.host == url.host).map(|imap| imap.trust);
        let trust = trust(&self.ca_file, self.pin_sha256).or(shared_trust).unwrap_or(Trust::System);

        let proof = match (password(&self.password_file, &self.password_command), account) {
            (None, Some(account)) => Some(account.credentials()?.proof),
            (own, _) => own,
        };
        if proof.is_none() && self.user.is_some() {
            return Err(ConfigError("[smtp] has a `user` but no password. Set `password_file`.".into()));
        }
        // iCloud alone takes another name for SMTP than for IMAP.
        let account_user = account.filter(|_| provider != Some(Provider::Icloud)).and_then(|it| it.user.as_deref());
        let user = self.user.as_deref().or(account_user).unwrap_or(login).into();
        let hint = preset.map_or_default(|preset| preset.login_hint);
        let server = Server { url, trust, patience: seconds(self.timeout_seconds).unwrap_or(PATIENCE) };
        Ok((server, proof.map(|proof| Credentials { user, proof, hint })))
    }

    pub(super) fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        self.password_file.iter_mut().chain(&mut self.ca_file).collect()
    }
}

fn preset_url(url: &str) -> Option<ServerUrl> {
    url.to_string().try_into().ok()
}

fn password(file: &Option<PathBuf>, command: &Option<Vec<String>>) -> Option<Proof> {
    file.clone().map(SecretSource::File).or_else(|| command.clone().map(SecretSource::Command)).map(Proof::Password)
}

fn trust(ca_file: &Option<PathBuf>, pin: Option<Fingerprint>) -> Option<Trust> {
    pin.map(Trust::Pin).or_else(|| ca_file.clone().map(Trust::CaFile))
}

fn seconds(count: Option<NonZeroU16>) -> Option<Duration> {
    count.map(|count| Duration::from_secs(count.get().into()))
}

fn one_day() -> u16 {
    1
}

fn at_most_one<E: serde::de::Error>(given: &[bool], keys: &str) -> Result<(), E> {
    if given.iter().filter(|given| **given).count() > 1 {
        Err(E::custom(format!("keep only one of {keys}")))
    } else {
        Ok(())
    }
}

fn imap_url<'de, D: Deserializer<'de>>(input: D) -> Result<Option<ServerUrl>, D::Error> {
    url_for(Protocol::Imap, input, "this must start with imaps:// or imap://")
}

fn smtp_url<'de, D: Deserializer<'de>>(input: D) -> Result<Option<ServerUrl>, D::Error> {
    url_for(Protocol::Smtp, input, "this must start with smtps:// or smtp://")
}

fn url_for<'de, D: Deserializer<'de>>(
    protocol: Protocol,
    input: D,
    wrong: &str,
) -> Result<Option<ServerUrl>, D::Error> {
    let url = ServerUrl::deserialize(input)?;
    if url.protocol == protocol { Ok(Some(url)) } else { Err(D::Error::custom(wrong)) }
}

fn scopes<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Vec<String>>, D::Error> {
    one_or_many(input).map(Some)
}

/// In lower case and ASCII, as Received lines have them.
fn host_names<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let normal = |name: &String| {
        idna::domain_to_ascii(name.trim().trim_end_matches('.'))
            .ok()
            .filter(|name| !name.is_empty() && !name.contains(['/', '@', ',', ' ']))
            .ok_or_else(|| D::Error::custom("write bare host names, such as [\"mx.example.org\"]"))
    };
    one_or_many::<_, String>(input)?.iter().map(normal).collect()
}

fn folder_names<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Vec<String>>, D::Error> {
    let mut names = Vec::new();
    for name in one_or_many::<_, String>(input)? {
        if name.is_empty() || name.contains(char::is_control) {
            return Err(D::Error::custom("a folder's name is empty or holds a control character"));
        }
        let name = if name.eq_ignore_ascii_case("INBOX") { "INBOX".into() } else { name };
        if !names.contains(&name) {
            names.push(name);
        }
    }
    if names.is_empty() {
        return Err(D::Error::custom("name at least one folder, or leave `folders` out"));
    }
    Ok(Some(names))
}
