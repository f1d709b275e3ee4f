//! The token in a link, which is good for one verb, one mail and one notice.

use aws_lc_rs::{constant_time, hmac};
use secrecy::{ExposeSecret, SecretSlice};

use super::Verb;
use crate::mail::MailId;

const TOKEN_BYTES: usize = 16;

pub struct TokenKey(hmac::Key);

impl TokenKey {
    /// A key of its own, so that nothing else that the secret signs can pass for a token.
    pub fn new(secret: &SecretSlice<u8>) -> Self {
        let derived = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.expose_secret()), b"commands");
        Self(hmac::Key::new(hmac::HMAC_SHA256, derived.as_ref()))
    }

    fn token(&self, verb: Verb, mail: &MailId, reference: &str) -> String {
        let tag = hmac::sign(&self.0, format!("{} {} {reference}", verb.name(), mail.as_str()).as_bytes());
        hex::encode(&tag.as_ref()[..TOKEN_BYTES])
    }

    pub(super) fn made(&self, token: &str, verb: Verb, mail: &MailId, reference: &str) -> bool {
        constant_time::verify_slices_are_equal(token.as_bytes(), self.token(verb, mail, reference).as_bytes()).is_ok()
    }
}

/// The subject of the mail that a link writes. `reference` is the random part of its notice's Message-ID.
pub fn link_subject(verb: Verb, mail: &MailId, reference: &str, key: &TokenKey) -> String {
    format!("mailmoat {} {} {}", verb.name(), mail.short(), key.token(verb, mail, reference))
}
