//! What IMAP and SMTP share: a verified TLS connection with deadlines, and a password or OAuth2 token to log in with.
//! Talks to the configured mail and OAuth2 hosts. Nothing here can switch verification off.

mod advice;
mod login;
pub mod oauth;
mod starttls;
mod stream;
mod tls;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use secrecy::ExposeSecret;

use crate::config::{ConfigError, SecretError, Trust};
use crate::safe_text::SafeText;
pub use advice::advice;
pub use login::{Login, Secret};
pub use stream::{Client, Deadline, Stream};
pub use tls::crypto_provider;

const HTTP_DEADLINE: Duration = Duration::from_secs(30);

/// The message names the cause and the next step, and holds no secret and no mail text.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Failure {
    /// Worth another try soon.
    #[error("{0}")]
    Unreachable(String),
    /// The login was refused, so trying again soon would risk a locked account.
    #[error("{0}")]
    Refused(String),
    /// The config or a file that it names is at fault, or the folder does not exist.
    #[error("{0}")]
    Setup(String),
}

impl From<ConfigError> for Failure {
    fn from(error: ConfigError) -> Self {
        Self::Setup(error.0)
    }
}

impl From<SecretError> for Failure {
    fn from(error: SecretError) -> Self {
        Self::Setup(error.to_string())
    }
}

/// Talks to the host of a URL and to no other: no proxy, and no redirect. It trusts `ca_file` and the system's roots.
pub fn http_client(ca_file: Option<PathBuf>) -> Result<reqwest::Client, Failure> {
    let verifier = tls::CertificateCheck::new(&ca_file.map_or(Trust::System, Trust::CaFile))?.with_system_roots();
    reqwest::Client::builder()
        .tls_backend_preconfigured(Arc::new(verifier).client_config()?)
        .redirect(reqwest::redirect::Policy::none())
        .no_proxy()
        .timeout(HTTP_DEADLINE)
        .build()
        .map_err(|error| Failure::Setup(format!("cannot set up HTTPS: {error}")))
}

/// A server's own words, fit for a message. Some servers quote the command that they refuse.
pub fn server_words(text: &str, secret: Option<&Secret>) -> String {
    let text = secret.map_or_else(|| text.into(), |secret| secret.blanked_in(text));
    SafeText::line(text.trim().trim_end_matches('.'), 200).to_string()
}

impl Secret {
    fn blanked_in(&self, text: &str) -> String {
        let plain = self.value().expose_secret();
        let quoted = plain.replace('\\', "\\\\").replace('"', "\\\"");
        let text = text.replace(&quoted, "…").replace(plain, "…");
        // SASL sends the secret inside a run of base64.
        let is_base64 = |word: &str| {
            let word = word.trim_matches(|c: char| c.is_ascii_punctuation());
            word.len() >= 16
                && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
                && word.bytes().any(|byte| byte.is_ascii_lowercase())
                && word.bytes().filter(u8::is_ascii_uppercase).count() > 3
        };
        text.split(' ').map(|word| if is_base64(word) { "…" } else { word }).collect::<Vec<_>>().join(" ")
    }
}
