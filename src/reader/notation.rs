//! How plain text says what a page says by position and type: cells, struck text and raised text.

use std::ops::Range;

pub(super) const CELL: &str = " | ";
/// Before and after.
pub(super) const STRUCK: &str = "~~";

pub(super) fn with_raised(text: &str, raised: &[Range<usize>]) -> String {
    let (mut written, mut done) = (String::with_capacity(text.len()), 0);
    for range in raised {
        let (Some(before), Some(high)) = (text.get(done..range.start), text.get(range.clone())) else { continue };
        written.push_str(before);
        push_raised(&mut written, high);
        done = range.end;
    }
    written + text.get(done..).unwrap_or_default()
}

/// Two raised digits after a whole number are cents. Other raised digits are a mark, and stay apart from a number.
pub(super) fn push_raised(written: &mut String, high: &str) {
    let end = written.get(written.ceil_char_boundary(written.len().saturating_sub(30))..).unwrap_or_default();
    let number = end.rsplit(|c: char| !c.is_ascii_digit() && !".,".contains(c)).next().unwrap_or_default();
    let has_cents = matches!(number.as_bytes(), [.., b'.' | b',', b'0'..=b'9', b'0'..=b'9']);
    let are_cents = matches!(high.as_bytes(), [b'0'..=b'9', b'0'..=b'9']) && !has_cents;
    let (before, after) = match number.as_bytes() {
        [.., b'0'..=b'9', b'.' | b','] if are_cents => ("", ""),
        [.., b'0'..=b'9'] if are_cents => (if number.contains('.') { "," } else { "." }, ""),
        _ if high.starts_with(|c: char| c.is_ascii_digit()) => ("[", "]"),
        _ => ("", ""),
    };
    written.extend([before, high, after]);
}
