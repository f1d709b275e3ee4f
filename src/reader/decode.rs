//! Text as a mail client shows it.

pub(super) use crate::mail::charset::text;

/// Joins the lines that the sender's client wrapped (RFC 3676).
pub(super) fn unflow(text: &str, delete_space: bool) -> String {
    let mut joined = String::with_capacity(text.len());
    let mut open_depth = None;
    for line in text.lines() {
        let unquoted = line.trim_start_matches('>');
        let depth = line.len() - unquoted.len();
        let words = unquoted.strip_prefix(' ').unwrap_or(unquoted);
        let is_signature_line = words == "-- ";
        if open_depth != Some(depth) || is_signature_line {
            joined.extend(open_depth.map(|_| '\n'));
            joined.extend(std::iter::repeat_n('>', depth).chain((depth > 0).then_some(' ')));
        }
        match words.strip_suffix(' ').filter(|_| !is_signature_line) {
            Some(without_space) => {
                joined.push_str(if delete_space { without_space } else { words });
                open_depth = Some(depth);
            }
            None => {
                joined.extend([words, "\n"]);
                open_depth = None;
            }
        }
    }
    joined
}
