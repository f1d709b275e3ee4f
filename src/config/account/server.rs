//! Where a mail server is, which certificate it may show, and how to log in there.

use std::path::PathBuf;
use std::time::Duration;

use aws_lc_rs::digest::{SHA256, digest};
use serde::Deserialize;
use url::{Host, Url};

use crate::config::{Address, SecretSource};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Imap,
    Smtp,
}

/// Always encrypted: by TLS from the first byte, or by STARTTLS.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct ServerUrl {
    pub protocol: Protocol,
    pub starttls: bool,
    /// In lower case; an IPv6 address has no brackets.
    pub host: String,
    pub port: u16,
}

/// RFC 8314, 3.
const SCHEMES: [(&str, Protocol, bool, u16); 4] = [
    ("imaps", Protocol::Imap, false, 993),
    ("imap", Protocol::Imap, true, 143),
    ("smtps", Protocol::Smtp, false, 465),
    ("smtp", Protocol::Smtp, true, 587),
];

impl TryFrom<String> for ServerUrl {
    type Error = &'static str;

    /// The error never quotes `text`, which may hold a password.
    fn try_from(text: String) -> Result<Self, Self::Error> {
        const FORM: &str = "write the server as \"imaps://host:993\" or \"smtps://host:465\", \
                            or for STARTTLS as \"imap://host:143\" or \"smtp://host:587\"";
        if text.contains('@') {
            return Err("a server's URL takes no login; use the keys `user` and `password_file`");
        }
        let url = Url::parse(&text).map_err(|_| FORM)?;
        let (_, protocol, starttls, usual_port) =
            SCHEMES.into_iter().find(|(scheme, ..)| *scheme == url.scheme()).ok_or(FORM)?;
        if !matches!(url.path(), "" | "/") || url.query().is_some() || url.fragment().is_some() {
            return Err(FORM);
        }
        // `Url` normalises the host only for the web's schemes.
        let host = match Host::parse(url.host_str().ok_or(FORM)?).map_err(|_| FORM)? {
            Host::Ipv6(address) => address.to_string(),
            host => host.to_string(),
        };
        Ok(Self { protocol, starttls, host, port: url.port().unwrap_or(usual_port) })
    }
}

impl std::fmt::Display for ServerUrl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { host, port, .. } = self;
        let scheme = SCHEMES.iter().find(|scheme| (scheme.1, scheme.2) == (self.protocol, self.starttls));
        let scheme = scheme.map_or("", |scheme| scheme.0);
        if host.contains(':') { write!(f, "{scheme}://[{host}]:{port}") } else { write!(f, "{scheme}://{host}:{port}") }
    }
}

/// The SHA-256 of a whole certificate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    pub fn of(certificate: &[u8]) -> Self {
        Self(digest(&SHA256, certificate).as_ref().try_into().unwrap_or_default())
    }
}

impl TryFrom<String> for Fingerprint {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(text.replace([':', ' '], ""), &mut bytes)
            .map_err(|_| "write the certificate's SHA-256 as 64 hex digits, with or without colons")?;
        Ok(Self(bytes))
    }
}

impl std::fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// Which certificates count. There is no variant that takes any.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Trust {
    System,
    CaFile(PathBuf),
    Pin(Fingerprint),
}

#[derive(Debug, Clone)]
pub struct Server {
    pub url: ServerUrl,
    pub trust: Trust,
    /// How long a step may make no progress.
    pub patience: Duration,
}

#[derive(Debug, Clone)]
pub struct Credentials {
    pub user: String,
    pub proof: Proof,
    /// The provider's own advice for a refused password.
    pub hint: &'static str,
}

#[derive(Debug, Clone)]
pub enum Proof {
    Password(SecretSource),
    OAuth(Box<OAuth>),
}

/// The `[account.oauth]` table, completed from the preset.
#[derive(Debug, Clone)]
pub struct OAuth {
    pub account: Address,
    pub client_id: String,
    pub client_secret: Option<SecretSource>,
    pub token_url: Url,
    pub auth_url: Option<Url>,
    pub device_url: Option<Url>,
    pub scopes: Vec<String>,
    /// The name of loopback in a redirect URI.
    pub redirect_host: &'static str,
    /// Trusted for the endpoints, beside the system's roots.
    pub ca_file: Option<PathBuf>,
}

/// Tokens travel by HTTPS, or stay on this machine.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Url")]
pub(super) struct Endpoint(pub Url);

impl TryFrom<Url> for Endpoint {
    type Error = &'static str;

    fn try_from(url: Url) -> Result<Self, Self::Error> {
        let is_local = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        match url.scheme() {
            "https" => Ok(Self(url)),
            "http" if is_local => Ok(Self(url)),
            _ => Err("an OAuth2 endpoint must start with https://"),
        }
    }
}
