//! Checks the two halves of a signature apart. mail-auth stops at an expiry that has passed by the clock and at a body
//! that differs, but a mail is judged as of its arrival, and may be cut at the size limit.

use aws_lc_rs::digest::{SHA256, digest};
use aws_lc_rs::signature::{ED25519, RSA_PKCS1_1024_8192_SHA256_FOR_LEGACY_USE_ONLY as RSA, UnparsedPublicKey};
use base64::prelude::{BASE64_STANDARD, Engine};
use mail_auth::crypto::{Algorithm, Ed25519Key};
use mail_auth::dkim::{Canonicalization, DkimSigner, VerifySignature};

use super::tokens::tag;

/// Name and value, with the line end.
pub type Line<'a> = (&'a [u8], &'a [u8]);

/// Whether `hash` is that of the whole body. mail-auth hashes one only for a signer, whose key plays no part.
pub fn signs_body(mail: &[u8], form: Canonicalization, hash: &[u8]) -> bool {
    let key = Ed25519Key::generate_pkcs8().and_then(|key| Ed25519Key::from_pkcs8_der(&key));
    let signer = key.map(|key| DkimSigner::from_key(key).domain("").selector("").headers([""]));
    signer.is_ok_and(|signer| signer.body_canonicalization(form).compute_body_hash(mail).as_bytes() == hash)
}

/// The fields that `h=` names. Each name takes the lowest field that is left (RFC 6376, section 5.4.2).
pub fn named<'a>(fields: &[Line<'a>], names: &[String]) -> Vec<Line<'a>> {
    let mut left = fields.to_vec();
    let take = |name: &String| {
        let at = left.iter().rposition(|(other, _)| other.eq_ignore_ascii_case(name.as_bytes()))?;
        Some(left.remove(at))
    };
    names.iter().filter_map(take).collect()
}

/// Whether the signature that stands in `own` signs `fields` under the key in `record` (RFC 6376, section 3.7).
pub fn signs(fields: &[Line], own: Line, tags: &impl VerifySignature, form: Canonicalization, record: &str) -> bool {
    let unsigned = own.1.split(|byte| *byte == b';').map(|tag| match tag.iter().position(|byte| *byte == b'=') {
        Some(at) if tag.split_at(at).0.trim_ascii() == b"b" => tag.split_at(at + 1).0,
        _ => tag,
    });
    let unsigned = unsigned.collect::<Vec<_>>().join(&b';');
    let lines = fields.iter().copied().chain([(own.0, unsigned.as_slice())]).map(|(name, value)| match form {
        Canonicalization::Simple => [name, b":", value.trim_suffix(b"\r\n")].concat(),
        Canonicalization::Relaxed => {
            let words: Vec<_> = value.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect();
            [name.trim_ascii().to_ascii_lowercase(), words.join(&b' ')].join(&b':')
        }
    });
    let text = lines.collect::<Vec<_>>().join(b"\r\n".as_slice());
    let is_for_mail =
        tag(record, "s").is_none_or(|uses| uses.split(':').any(|one| matches!(one.trim(), "*" | "email")));
    let key = BASE64_STANDARD.decode(tag(record, "p").unwrap_or_default().split_whitespace().collect::<String>());
    key.is_ok_and(|key| match tags.algorithm() {
        _ if !is_for_mail => false,
        Algorithm::RsaSha256 => UnparsedPublicKey::new(&RSA, key).verify(&text, tags.signature()).is_ok(),
        _ => UnparsedPublicKey::new(&ED25519, key).verify(digest(&SHA256, &text).as_ref(), tags.signature()).is_ok(),
    })
}
