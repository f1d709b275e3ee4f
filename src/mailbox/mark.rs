//! Recognises a mail by a few header fields. No MIME parser runs here, outside the sandbox.

use aws_lc_rs::digest::{Context, SHA256};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde::{Deserialize, Serialize};

/// The FETCH item that [`Mark::of`] and [`delivered`] need.
pub const FIELDS: &str = "BODY.PEEK[HEADER.FIELDS (RECEIVED MESSAGE-ID DATE FROM SUBJECT)]";

/// The same for a mail under any UID and on any server. The top Received line is beyond a sender's reach.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark(u64);

impl Mark {
    pub fn of(mail: &[u8]) -> Self {
        let mut hash = Context::new(&SHA256);
        for name in ["Received", "Message-ID", "Date", "From", "Subject"] {
            field(mail, name).split(u8::is_ascii_whitespace).for_each(|word| hash.update(word));
            hash.update(b"\n");
        }
        Self(hash.finish().as_ref().first_chunk().map_or(0, |bytes| u64::from_be_bytes(*bytes)))
    }
}

/// When the owner's server took the mail. Date counts only for a mail that no server handled.
pub fn delivered(mail: &[u8]) -> Option<Timestamp> {
    let date = match field(mail, "Received") {
        received if received.is_empty() => field(mail, "Date"),
        received => received.rsplit(|byte| *byte == b';').next()?.to_vec(),
    };
    DateTimeParser::new().relaxed_weekday(true).parse_timestamp(date.trim_ascii()).ok()
}

/// The unfolded value of the first field of that name; empty if there is none.
fn field(mail: &[u8], name: &str) -> Vec<u8> {
    let lines = mail.split(|byte| *byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    let mut lines = lines.take_while(|line| !line.is_empty());
    let first = lines.find_map(|line| {
        let (start, rest) = line.split_at_checked(name.len())?;
        rest.strip_prefix(b":").filter(|_| start.eq_ignore_ascii_case(name.as_bytes()))
    });
    let folded = lines.take_while(|line| matches!(line.first(), Some(b' ' | b'\t')));
    first.into_iter().chain(folded).flatten().copied().collect()
}
