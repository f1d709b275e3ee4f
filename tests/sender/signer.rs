//! Signatures with chosen tags, and ARC sets, under the key that [`Cases::publish_key`] publishes.

use aws_lc_rs::digest::{SHA256, digest};
use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::{Cases, under};

fn key() -> Ed25519KeyPair {
    Ed25519KeyPair::from_seed_unchecked(b"another test key, and no secret.").unwrap()
}

impl Cases {
    pub fn publish_key(&mut self, domain: &str, flags: &str) {
        let key = BASE64_STANDARD.encode(key().public_key());
        self.publish(&format!("own._domainkey.{domain}"), format!("v=DKIM1; k=ed25519; {flags} p={key}"));
    }
}

/// The last field of this name, in the relaxed form of RFC 6376. The mails here fold none that is signed.
fn field(mail: &[u8], name: &str) -> String {
    let head = std::str::from_utf8(mail).unwrap().split("\r\n\r\n").next().unwrap();
    let mut fields = head.rsplit("\r\n").filter_map(|line| line.split_once(": "));
    fields
        .find(|(key, _)| key.eq_ignore_ascii_case(name))
        .map(|(_, value)| format!("{name}:{value}\r\n"))
        .unwrap_or_default()
}

fn add_signed(mail: &[u8], name: &str, tags: &str, covered: &str) -> Vec<u8> {
    let value = format!("{tags}; a=ed25519-sha256; s=own; b=");
    let hash = digest(&SHA256, format!("{covered}{name}:{value}").as_bytes());
    under(&format!("{name}: {value}{}", BASE64_STANDARD.encode(key().sign(hash.as_ref()))), mail)
}

fn add_message_signature(mail: &[u8], name: &str, tags: &str, fields: &str) -> Vec<u8> {
    let body = std::str::from_utf8(mail).unwrap().split_once("\r\n\r\n").unwrap().1;
    let tags = format!(
        "{tags}; c=relaxed/simple; h={fields}; bh={}",
        BASE64_STANDARD.encode(digest(&SHA256, body.as_bytes()))
    );
    add_signed(mail, name, &tags, &fields.split(':').map(|name| field(mail, name)).collect::<String>())
}

/// `tags` holds `d=`, and `fields` is the value of `h=`.
pub fn sign(mail: &[u8], tags: &str, fields: &str) -> Vec<u8> {
    add_message_signature(mail, "dkim-signature", &format!("v=1; {tags}"), fields)
}

/// Adds the next ARC set, in which `domain` reports `results`.
pub fn seal(mail: &[u8], domain: &str, results: &str) -> Vec<u8> {
    seal_with(mail, domain, results, "t=1")
}

/// With more `tags` in the set's message signature.
pub fn seal_with(mail: &[u8], domain: &str, results: &str, tags: &str) -> Vec<u8> {
    let number = String::from_utf8_lossy(mail).matches("arc-seal:").count() + 1;
    let reported = under(&format!("arc-authentication-results: i={number}; mx.{domain}; {results}"), mail);
    let signed = add_message_signature(
        &reported,
        "arc-message-signature",
        &format!("i={number}; d={domain}; {tags}"),
        "from:subject",
    );
    let sets = std::str::from_utf8(&signed).unwrap().rsplit("\r\n").filter(|line| line.starts_with("arc-"));
    let covered: String = sets.map(|line| line.replacen(": ", ":", 1) + "\r\n").collect();
    let state = if number == 1 { "none" } else { "pass" };
    add_signed(&signed, "arc-seal", &format!("i={number}; cv={state}; d={domain}"), &covered)
}
