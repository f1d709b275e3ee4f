//! A mail's identity.

use serde::{Deserialize, Serialize};

use super::RawMail;

/// A mail's identity: a hash of its bytes, because Message-IDs go missing and repeat.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MailId(String);

impl MailId {
    pub fn of(mail: &RawMail) -> Self {
        let hash = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, mail.bytes());
        Self(hex::encode(&hash.as_ref()[..16]))
    }

    pub(crate) fn stored(hex: String) -> Self {
        Self(hex)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// What the owner reads, and types after `show`.
    pub fn short(&self) -> &str {
        self.0.get(..8).unwrap_or(&self.0)
    }
}
