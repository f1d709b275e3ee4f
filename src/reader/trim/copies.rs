//! Finds where a body copies another mail. The shape of the lines decides, so that it works in any language.

use crate::terms::words::{Phrase, quoting};

/// How many lines the fields of a copied mail may take.
const HEADING_LINES: usize = 10;
const LABEL_BYTES: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Opening {
    /// Such as "---- Forwarded message ----", in words that we know to mean that.
    ForwardTitle,
    /// Any other title above a copy.
    Title,
    /// From, Sent, To and Subject, as Outlook writes them.
    Fields,
    /// "On Monday, Ann <ann@post.test> wrote:"
    Attribution,
}

/// How a copied mail opens at the first of `lines`, if one does.
pub fn opening(lines: &[&str]) -> Option<Opening> {
    let line = unquoted(lines.first()?);
    if line.len() > 300 {
        return None;
    }
    let has_author_below = || {
        lines.iter().skip(1).take(HEADING_LINES).any(|line| field(line).is_some_and(|(_, value)| value.contains('@')))
    };
    let is_between_dashes = line.starts_with("--") && line.ends_with("--") && line.contains(char::is_alphabetic);
    if is_titled(line, quoting::FORWARD_TITLES) {
        Some(Opening::ForwardTitle)
    } else if is_titled(line, quoting::ORIGINAL_TITLES) || is_between_dashes && has_author_below() {
        Some(Opening::Title)
    } else if opens_fields(lines) {
        Some(Opening::Fields)
    } else {
        let names_a_time = has_year(line) || has_clock(line);
        (line.ends_with([':', '：']) && names_a_time && (line.contains('@') || is_quoted_below(lines)))
            .then_some(Opening::Attribution)
    }
}

/// Whether the last lines of `text` are those that a client writes above a copy.
pub fn ends_with_opening(text: &str) -> bool {
    let mut lines: Vec<_> = text.lines().rev().take(HEADING_LINES).collect();
    let is_heading = lines.first().is_some_and(|last| field(last).is_some() || last.ends_with(':'));
    lines.reverse();
    is_heading && (0..lines.len()).any(|at| lines.get(at..).and_then(opening).is_some())
}

pub fn is_quoted(line: &str) -> bool {
    line.starts_with('>')
}

fn is_quoted_below(lines: &[&str]) -> bool {
    lines.iter().skip(1).take(3).find(|line| !line.is_empty()).is_some_and(|line| is_quoted(line))
}

fn unquoted(line: &str) -> &str {
    line.trim_start_matches(['>', ' ', '\t']).trim_end()
}

/// Whether the line is one of `titles`, with dashes or a colon around it.
fn is_titled(line: &str, titles: Phrase) -> bool {
    let title = line.trim_matches([' ', '-', '_', ':', '：', '*', '\u{a0}']);
    (6..80).contains(&title.len()) && title.len() < line.len() && titles.lists(&title.to_lowercase())
}

fn field(line: &str) -> Option<(&str, &str)> {
    let line = unquoted(line);
    let colon = line.get(..line.floor_char_boundary(LABEL_BYTES))?.find([':', '：'])?;
    let (label, value) = line.split_at(colon);
    let label = label.trim_matches(['*', ' ', '\u{a0}']);
    let is_label = !label.is_empty() && label.split(' ').count() <= 3 && !label.contains(|c: char| c.is_ascii_digit());
    (is_label && !value.starts_with("://")).then(|| (label, value.trim_start_matches([':', '：', '*', ' ', '|'])))
}

/// A booking has From, To and Date too. But a copy's first field names a person, and its date has a time of day.
fn opens_fields(lines: &[&str]) -> bool {
    let Some((label, author)) = lines.first().and_then(|line| field(line)) else { return false };
    let is_from = quoting::FROM_LABELS.lists(&label.to_lowercase());
    if !is_from && !(author.contains('@') && author.contains(['<', '['])) {
        return false;
    }
    let fields: Vec<_> = lines.iter().skip(1).take(HEADING_LINES).filter_map(|line| field(line)).collect();
    let has = |labels: Phrase| fields.iter().any(|(label, _)| labels.lists(&label.to_lowercase()));
    let is_dated = fields.iter().any(|(_, value)| has_year(value) && has_clock(value));
    match author.contains('@') {
        true => fields.len() >= 2 && (is_dated || is_from && has(quoting::SUBJECT_LABELS)),
        false => !has_clock(author) && has(quoting::SUBJECT_LABELS) && (is_dated || has(quoting::SENT_LABELS)),
    }
}

fn has_year(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_digit())
        .any(|number| matches!(number.as_bytes(), [b'1', b'9', _, _] | [b'2', b'0', _, _]))
}

fn has_clock(text: &str) -> bool {
    text.as_bytes().windows(4).any(|four| matches!(four, [b'0'..=b'9', b':' | b'.' | b'h', b'0'..=b'5', b'0'..=b'9']))
}
