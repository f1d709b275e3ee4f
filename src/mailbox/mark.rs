//! Recognises a mail by a few header fields. No MIME parser runs here, outside the sandbox.

use aws_lc_rs::digest::{Context, SHA256};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::mail::Headers;

/// The FETCH item that [`Mark::of`] and [`delivered`] need.
pub const FIELDS: &str = "BODY.PEEK[HEADER.FIELDS (RECEIVED MESSAGE-ID DATE FROM SUBJECT)]";

/// The same for a mail under any UID and on any server. The top Received line is beyond a sender's reach.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark(u64);

impl Mark {
    pub fn of(mail: &[u8]) -> Self {
        let (headers, mut hash) = (Headers::split(mail).0, Context::new(&SHA256));
        for name in ["Received", "Message-ID", "Date", "From", "Subject"] {
            // Stored marks leave out a field with blanks before its colon.
            let field = headers.all(name).find(|field| field.name.len() == name.len());
            field.map_or_default(|field| field.value).split(u8::is_ascii_whitespace).for_each(|word| hash.update(word));
            hash.update(b"\n");
        }
        Self(hash.finish().as_ref().first_chunk().map_or(0, |bytes| u64::from_be_bytes(*bytes)))
    }
}

/// When the owner's server took the mail. Date counts only for a mail that no server handled.
pub fn delivered(mail: &[u8]) -> Option<Timestamp> {
    let headers = Headers::split(mail).0;
    if headers.has("Received") { headers.received_at() } else { headers.date() }
}
