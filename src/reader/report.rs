//! What mail servers report about a delivery (RFC 3464), and clients about a reading (RFC 8098).

use super::header::{Headers, lines};

const FIELDS: [&str; 5] = ["Final-Recipient", "Action", "Status", "Diagnostic-Code", "Disposition"];
const MAX_RECIPIENTS: usize = 100;

pub(super) fn is_status(media_type: &str) -> bool {
    media_type.starts_with("message/")
        && (media_type.ends_with("delivery-status") || media_type.ends_with("disposition-notification"))
}

/// The headers of a returned mail, without its body.
pub(super) fn is_returned_heading(media_type: &str) -> bool {
    matches!(media_type, "text/rfc822-headers" | "message/global-headers")
}

/// The blocks of fields in a status part: one for the mail, then one for each recipient.
fn blocks(status: &[u8]) -> impl Iterator<Item = Headers<'_>> {
    let mut rest = Some(status);
    let next_block = move || {
        let (block, after) = Headers::split(rest.map(<[u8]>::trim_ascii_start).filter(|rest| !rest.is_empty())?);
        rest = after;
        Some(block)
    };
    std::iter::from_fn(next_block).take(MAX_RECIPIENTS)
}

/// The fields that say who was not reached, and why.
pub(super) fn describe(status: &[u8]) -> String {
    let fields = blocks(status).flat_map(|block| FIELDS.map(|name| Some(format!("{name}: {}\n", block.text(name)?))));
    fields.flatten().collect()
}

/// Not so for a warning that the server is still trying.
pub(super) fn tells_of_failure(status: &[u8]) -> bool {
    blocks(status).any(|block| block.keyword("Action").is_some_and(|action| action == "failed"))
}

/// The first Message-ID line in what a server sent back. Exim and qmail quote the mail in their own text.
pub(super) fn quoted_message_id(returned: &[u8]) -> Option<String> {
    let mut offset = 0;
    lines(returned).find(|line| {
        let is_id = line.get(..11).is_some_and(|name| name.eq_ignore_ascii_case(b"Message-ID:"));
        offset += if is_id { 0 } else { line.len() };
        is_id
    })?;
    Headers::split(returned.get(offset..)?).0.ids("Message-ID").into_iter().next()
}
