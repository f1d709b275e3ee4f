//! Trims what a reply repeats and what a list appends. A forward, and the quotes that a reply answers, stay.

use crate::reader::Heading;
use crate::terms::words::{Phrase, quoting};

/// Stands above every mail that is quoted as a whole.
pub(super) const FORWARDED: &str = "[Forwarded mail, unverified]";
const TRIMMED: &str = "[earlier mails left out]";
/// So much of the mail that is answered stays, because a bare "yes, agreed" says nothing without it.
const CONTEXT_BYTES: usize = 500;
const FOOTER_LINES: usize = 12;
const FOOTER_BYTES: usize = 700;

/// What the heading says about the quotes in a body.
#[derive(Clone, Copy, Default)]
pub(in crate::reader) enum Thread {
    #[default]
    Forward,
    Own {
        is_reply: bool,
        is_from_list: bool,
    },
}

impl Thread {
    pub fn of(heading: &Heading) -> Self {
        // A list puts its tag before the prefix.
        let subject = heading.subject.to_lowercase();
        let prefix =
            subject.split_once(':').and_then(|(start, _)| start.rsplit([']', '[']).next()).unwrap_or_default().trim();
        if quoting::FORWARD_PREFIXES.lists(prefix) || subject.ends_with("(fwd)") {
            return Self::Forward;
        }
        Self::Own { is_reply: quoting::REPLY_PREFIXES.lists(prefix), is_from_list: heading.bulk }
    }

    pub fn trim(self, body: &str) -> String {
        let mut lines = without_armor(body);
        let forward = lines.iter().position(|line| is_titled(line, quoting::FORWARD_TITLES));
        match self {
            Self::Own { is_reply, is_from_list } => {
                if is_from_list {
                    lines.truncate(footer_start(&lines).unwrap_or(lines.len()));
                }
                // A forward counts unless it is itself part of the history.
                match history(&lines).filter(|quoted| is_reply && forward.is_none_or(|at| at > quoted.start + 1)) {
                    Some(quoted) => cut_history(&mut lines, quoted),
                    None if is_reply => mark_forward(&mut lines, forward),
                    None => return Self::Forward.trim(&lines.join("\n")),
                }
            }
            Self::Forward => {
                let start = forward.or_else(|| (0..lines.len()).find(|at| starts_unquoted_copy(&lines, *at)));
                mark_forward(&mut lines, start);
            }
        }
        lines.join("\n").trim_end().into()
    }
}

fn mark_forward(lines: &mut Vec<&str>, start: Option<usize>) {
    if let Some(at) = start.filter(|at| *at < lines.len()) {
        let is_title = lines.get(at).is_some_and(|line| is_titled(line, quoting::FORWARD_TITLES));
        lines.splice(at..at + usize::from(is_title), [FORWARDED]);
    }
}

/// The lines of a body, without PGP's blocks of base64.
fn without_armor(body: &str) -> Vec<&str> {
    let mut in_armor = false;
    let is_prose = |line: &&str| {
        let is_edge = line.starts_with("-----BEGIN PGP ") || line.starts_with("-----END PGP ");
        if is_edge {
            in_armor = line.starts_with("-----BEGIN") && !line.contains("SIGNED MESSAGE");
        }
        let is_data = in_armor && (!line.contains(' ') || line.starts_with("Version: "));
        !is_edge && !is_data
    };
    body.lines().filter(is_prose).collect()
}

/// Whether the line is one of `titles`, with any dashes around it.
fn is_titled(line: &str, titles: Phrase) -> bool {
    let title = line.trim_matches([' ', '-', '_', ':', '>', '*']);
    (12..50).contains(&title.len()) && title.len() < line.len() && titles.lists(&title.to_lowercase())
}

fn is_ruler(line: &str) -> bool {
    line.len() >= 2 && line.bytes().all(|byte| b"-_=*~ ".contains(&byte))
}

/// The last ruler that has the list's own few lines below it.
fn footer_start(lines: &[&str]) -> Option<usize> {
    let mut footer = String::new();
    for (at, line) in lines.iter().enumerate().skip(1).rev().take(FOOTER_LINES) {
        if is_ruler(line) && quoting::LIST_FOOTER.entries().any(|word| footer.contains(word)) {
            // A mail that is mostly "footer" has its message there.
            let above: usize = lines.iter().take(at).map(|line| line.len()).sum();
            return (above * 4 > footer.len()).then_some(at);
        }
        if footer.len() + line.len() > FOOTER_BYTES {
            return None;
        }
        footer.push_str(&line.to_lowercase());
    }
    None
}

/// Outlook does not mark quotes. It writes a title, or the From, Sent and Subject of the earlier mail.
fn starts_unquoted_copy(lines: &[&str], at: usize) -> bool {
    let is_field = |line: &str, labels: Phrase| {
        line.split_once(':').is_some_and(|(label, _)| labels.lists(&label.trim_matches(['*', ' ']).to_lowercase()))
    };
    let below = |labels| lines.iter().skip(at + 1).take(8).any(|line| is_field(line, labels));
    lines.get(at).is_some_and(|line| {
        !line.starts_with('>') && is_titled(line, quoting::ORIGINAL_TITLES)
            || is_field(line, quoting::FROM_LABELS) && below(quoting::DATE_LABELS) && below(quoting::SUBJECT_LABELS)
    })
}

/// The earlier mails below a reply. Quotes with an answer below them are not history.
fn history(lines: &[&str]) -> Option<std::ops::Range<usize>> {
    let is_quoted = |line: &&str| line.starts_with('>');
    let quoted = match (0..lines.len()).find(|at| starts_unquoted_copy(lines, *at)) {
        Some(start) => start..lines.len(),
        None => {
            let end = lines.iter().rposition(is_quoted)? + 1;
            let (above, below) = lines.split_at(end);
            let is_signature = below.iter().find(|line| !line.is_empty()).is_none_or(|line| is_ruler(line));
            let start = above.iter().rposition(|line| !line.is_empty() && !is_quoted(line))? + 1;
            is_signature.then_some(start..end)?
        }
    };
    // With no words of its own, or with answers written into the copy, the copy is the message.
    let own = lines.get(..quoted.start)?.iter().filter(|line| !is_quoted(line) && !line.ends_with(':'));
    let own = own.map(|line| line.to_lowercase()).collect::<Vec<_>>().join(" ");
    (own.contains(char::is_alphanumeric) && !quoting::ANSWERS_BELOW.entries().any(|words| own.contains(words)))
        .then_some(quoted)
}

fn cut_history(lines: &mut Vec<&str>, quoted: std::ops::Range<usize>) {
    let mut bytes = 0;
    let cut = quoted.clone().find(|at| {
        let line = lines.get(*at).copied().unwrap_or_default();
        let is_older = line.starts_with(">>") || line.starts_with("> >");
        let is_over = bytes > CONTEXT_BYTES || bytes > 0 && bytes + line.len() > 2 * CONTEXT_BYTES;
        bytes += line.len();
        is_older || is_over
    });
    if let Some(cut) = cut {
        lines.splice(cut..quoted.end, [TRIMMED]);
    }
}
