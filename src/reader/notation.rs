//! How plain text says what a page says by position and type: cells, struck text and raised text.

use std::ops::Range;

pub(super) const CELL: &str = " | ";
/// Before and after.
pub(super) const STRUCK: &str = "~~";

/// Two raised digits after a whole number are cents. Other raised digits are a mark, and stay apart from a number.
pub(super) fn with_raised(text: &str, raised: &[Range<usize>]) -> String {
    let (mut written, mut done) = (String::with_capacity(text.len()), 0);
    for range in raised {
        let (Some(before), Some(high)) = (text.get(done..range.start), text.get(range.clone())) else { continue };
        written.push_str(before);
        done = range.end;
        let number = written.rsplit(|c: char| !c.is_ascii_digit() && !".,".contains(c)).next().unwrap_or_default();
        let has_cents = matches!(number.as_bytes(), [.., b'.' | b',', b'0'..=b'9', b'0'..=b'9']);
        let are_cents = matches!(high.as_bytes(), [b'0'..=b'9', b'0'..=b'9']) && !has_cents;
        match number.as_bytes() {
            [.., b'0'..=b'9', b'.' | b','] if are_cents => written.push_str(high),
            [.., b'0'..=b'9'] if are_cents => written.extend([if number.contains('.') { "," } else { "." }, high]),
            _ if high.starts_with(|c: char| c.is_ascii_digit()) => written.extend(["[", high, "]"]),
            _ => written.push_str(high),
        }
    }
    written + text.get(done..).unwrap_or_default()
}
