//! Checks the two halves of a signature apart. mail-auth stops at an expiry that has passed by the clock and at a body
//! that differs, but a mail is judged as of its arrival, and may be cut at the size limit.

use aws_lc_rs::digest::{Context, SHA1_FOR_LEGACY_USE_ONLY as SHA1, SHA256, digest};
use aws_lc_rs::signature::{
    ED25519, RSA_PKCS1_1024_8192_SHA1_FOR_LEGACY_USE_ONLY as RSA_SHA1,
    RSA_PKCS1_1024_8192_SHA256_FOR_LEGACY_USE_ONLY as RSA, UnparsedPublicKey,
};
use base64::prelude::{BASE64_STANDARD, Engine};
use mail_auth::crypto::Algorithm;
use mail_auth::dkim::{Canonicalization, VerifySignature};

use super::tokens::tag;
use crate::mail::header::lines;

/// Name and value, with the line end.
pub type Line<'a> = (&'a [u8], &'a [u8]);

/// Whether `hash` is that of the whole body (RFC 6376, sections 3.4.3 and 3.4.4).
pub fn signs_body(body: &[u8], algorithm: Algorithm, form: Canonicalization, hash: &[u8]) -> bool {
    let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t');
    let mut context = Context::new(if algorithm == Algorithm::RsaSha1 { &SHA1 } else { &SHA256 });
    let (mut empty_lines, mut is_empty, mut text) = (0, true, Vec::new());
    for line in lines(body) {
        text.clear();
        text.extend(line.trim_suffix(b"\n").trim_suffix(b"\r"));
        if form == Canonicalization::Relaxed {
            text.iter_mut().filter(|byte| is_blank(byte)).for_each(|byte| *byte = b' ');
            text.dedup_by(|one, other| is_blank(one) && is_blank(other));
            text.pop_if(|byte| is_blank(byte));
        }
        if text.is_empty() {
            empty_lines += 1;
            continue;
        }
        (0..std::mem::take(&mut empty_lines)).for_each(|_| context.update(b"\r\n"));
        text.extend(b"\r\n");
        context.update(&text);
        is_empty = false;
    }
    if is_empty && form == Canonicalization::Simple {
        context.update(b"\r\n");
    }
    context.finish().as_ref() == hash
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
        Algorithm::RsaSha1 => UnparsedPublicKey::new(&RSA_SHA1, key).verify(&text, tags.signature()).is_ok(),
        Algorithm::RsaSha256 => UnparsedPublicKey::new(&RSA, key).verify(&text, tags.signature()).is_ok(),
        _ => UnparsedPublicKey::new(&ED25519, key).verify(digest(&SHA256, &text).as_ref(), tags.signature()).is_ok(),
    })
}
