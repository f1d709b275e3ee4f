//! Signs test mail. The key is public, so a signature means something only beside test DNS that lists it.

use std::sync::LazyLock;

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mail_auth::crypto::Ed25519Key;
use mail_auth::dkim::DkimSigner;
use mail_auth::headers::HeaderWriter;

const SEED: &[u8; 32] = b"mailmoat test key, not a secret!";
const SELECTOR: &str = "test";
const SIGNED_HEADERS: [&str; 10] = [
    "From",
    "To",
    "Reply-To",
    "Subject",
    "Date",
    "Message-ID",
    "List-Id",
    "MIME-Version",
    "Content-Type",
    "Content-Transfer-Encoding",
];

static PUBLIC_KEY: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let pair = Ed25519KeyPair::from_seed_unchecked(SEED).expect("any 32 bytes are a seed");
    pair.public_key().as_ref().to_vec()
});

/// The DNS name at which `domain` publishes the test key.
pub fn key_name(domain: &str) -> String {
    format!("{SELECTOR}._domainkey.{domain}")
}

/// The TXT record for [`key_name`].
pub fn key_record() -> String {
    format!("v=DKIM1; k=ed25519; p={}", STANDARD.encode(&*PUBLIC_KEY))
}

/// `mail`, which has CRLF line ends, under a signature of `domain` that does not expire.
/// A mail with none of the usual headers comes back unsigned.
pub fn sign(mail: &[u8], domain: &str) -> Vec<u8> {
    let key = Ed25519Key::from_seed_and_public_key(SEED, &PUBLIC_KEY).expect("the public key comes from this seed");
    let signer = DkimSigner::from_key(key).domain(domain).selector(SELECTOR).headers(SIGNED_HEADERS);
    let header = signer.sign(mail).map(|signature| signature.to_header()).unwrap_or_default();
    [header.as_bytes(), mail].concat()
}
