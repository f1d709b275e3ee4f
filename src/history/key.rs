//! Keyed hashes, by which the history knows a thing again without holding it.

use aws_lc_rs::hmac::{self, HMAC_SHA256};
use secrecy::{ExposeSecret, SecretSlice};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest(pub i64);

#[derive(Clone)]
pub struct Key(std::rc::Rc<hmac::Key>);

impl Key {
    /// Derived from the installation's secret, so that no digest can serve as a notice's token.
    pub fn new(secret: &SecretSlice<u8>) -> Self {
        let derived = hmac::sign(&hmac::Key::new(HMAC_SHA256, secret.expose_secret()), b"history");
        Self(std::rc::Rc::new(hmac::Key::new(HMAC_SHA256, derived.as_ref())))
    }

    pub fn digest(&self, text: &str) -> Digest {
        let tag = hmac::sign(&self.0, text.as_bytes());
        Digest(tag.as_ref().first_chunk().map_or(0, |start| i64::from_le_bytes(*start)))
    }
}
