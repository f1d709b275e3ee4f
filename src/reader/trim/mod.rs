//! Trims what a reply repeats and what a list appends, and marks forwards. In doubt, text stays.

mod copies;
mod footer;

use std::borrow::Cow;
use std::ops::Range;

pub(super) use copies::ends_with_opening;
use copies::{Opening, is_quoted, opening};

use crate::reader::Heading;
use crate::terms::ATTACHMENT_HEADING;
use crate::terms::words::quoting;

/// Stands above every mail that is quoted as a whole.
pub(super) const FORWARDED: &str = "[Forwarded mail, unverified]";
const TRIMMED: &str = "[earlier mails left out]";
/// So much of the mail that is answered stays, because a bare "yes, agreed" says nothing without it.
const CONTEXT_BYTES: usize = 500;

/// What the heading says about the quotes in a body.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::reader) enum Thread {
    #[default]
    Forward,
    Own {
        is_reply: bool,
        is_from_list: bool,
    },
}

pub(super) struct Trimmed {
    pub text: String,
    /// The bytes of the body that are quoted or forwarded.
    pub borrowed: Vec<Range<usize>>,
    pub is_forward: bool,
}

impl Thread {
    pub fn of(heading: &Heading) -> Self {
        // A list puts its tag before the prefix.
        let subject = heading.subject.to_lowercase();
        let prefix = subject.split_once([':', '：']).and_then(|(start, _)| start.rsplit([']', '[']).next());
        let prefix = prefix.unwrap_or_default().trim();
        if quoting::FORWARD_PREFIXES.lists(prefix) || subject.ends_with("(fwd)") {
            return Self::Forward;
        }
        Self::Own { is_reply: quoting::REPLY_PREFIXES.lists(prefix), is_from_list: heading.bulk }
    }

    pub fn trim(self, body: &str) -> Trimmed {
        let mut lines = without_armor(body);
        let is_reply = matches!(self, Self::Own { is_reply: true, .. });
        let openings = |lines: &[&str]| {
            (0..lines.len()).filter_map(|at| Some((at, opening(lines.get(at..)?)?))).collect::<Vec<_>>()
        };
        let borrowed = borrowed(body, &lines, &openings(&lines), self == Self::Forward);
        if matches!(self, Self::Own { is_from_list: true, .. }) {
            footer::trim(&mut lines);
        }
        let openings = openings(&lines);
        // A forward counts unless it is itself part of the history.
        let forward = match openings.first() {
            Some(&(at, Opening::ForwardTitle)) => Some(at),
            Some((_, Opening::Attribution)) if self != Self::Forward => None,
            first if is_reply => first.and(None),
            None if self == Self::Forward => lines.iter().position(|line| is_quoted(line)),
            first => first.map(|(at, _)| *at),
        };
        if let Some(at) = forward {
            let is_title = matches!(openings.first(), Some((_, Opening::ForwardTitle | Opening::Title)));
            lines.splice(at..at + usize::from(is_title), [FORWARDED]);
        } else if let Some(history) = history(&lines, &openings).filter(|_| is_reply) {
            cut_history(&mut lines, history, &openings);
        }
        Trimmed { text: lines.join("\n").trim_end().into(), borrowed, is_forward: forward.is_some() }
    }
}

/// The dates and sums in the history of a reply are old ones. Those of a forward and of attachments count.
pub(super) fn without_copies(text: &str, thread: Thread) -> Cow<'_, str> {
    let lines: Vec<_> =
        if matches!(thread, Thread::Own { is_reply: true, .. }) { text.lines().collect() } else { Vec::new() };
    let is_copy = |at: &usize| matches!(lines.get(*at..).and_then(opening), Some(Opening::Title | Opening::Fields));
    let Some(start) = (0..lines.len()).take_while(|at| lines.get(*at) != Some(&FORWARDED)).find(is_copy) else {
        return text.into();
    };
    let (own, copy) = lines.split_at(start);
    let attached = copy.iter().skip_while(|line| !line.starts_with(ATTACHMENT_HEADING));
    own.iter().chain(attached).copied().collect::<Vec<_>>().join("\n").into()
}

/// Every line behind a quote mark, and all that follows the opening of a copy that has no marks.
fn borrowed(body: &str, lines: &[&str], openings: &[(usize, Opening)], is_forward: bool) -> Vec<Range<usize>> {
    let is_marked =
        |at: usize| lines.iter().skip(at + 1).find(|line| !line.is_empty()).is_some_and(|line| is_quoted(line));
    let unmarked = openings.iter().find(|(at, opening)| {
        let is_in_quote = lines.get(*at).is_some_and(|line| is_quoted(line));
        !is_in_quote
            && !is_marked(*at)
            && (is_forward || *opening != Opening::Attribution || lines.get(*at).is_some_and(|line| line.contains('@')))
    });
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let is_borrowed = |(at, line): &(usize, &&str)| is_quoted(line) || unmarked.is_some_and(|(start, _)| at >= start);
    for range in lines.iter().enumerate().filter(is_borrowed).filter_map(|(_, line)| body.substr_range(line)) {
        match ranges.last_mut() {
            Some(last) if body.get(last.end..range.start).is_some_and(|between| between.trim().is_empty()) => {
                last.end = range.end
            }
            _ => ranges.push(range.start..range.end),
        }
    }
    ranges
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

/// The earlier mails below a reply. Quotes between which the answers stand are no history.
fn history(lines: &[&str], openings: &[(usize, Opening)]) -> Option<Range<usize>> {
    let is_unmarked = |(at, opening): &&(usize, Opening)| {
        *opening != Opening::Attribution && lines.get(*at).is_some_and(|line| !is_quoted(line))
    };
    let quoted = match openings.iter().find(is_unmarked) {
        Some((start, _)) => *start..lines.len(),
        None => {
            let end = lines.iter().rposition(|line| is_quoted(line))? + 1;
            let (above, below) = lines.split_at(end);
            let start = above.iter().rposition(|line| !line.is_empty() && !is_quoted(line))? + 1;
            // Below the only quote, which an answer stands above, there is a signature or a disclaimer.
            let is_only_quote = !above.iter().take(start).any(|line| is_quoted(line));
            let is_last = below.iter().find(|line| !line.is_empty()).is_none_or(|line| line.starts_with(['-', '_']));
            (is_last || is_only_quote).then_some(start..end)?
        }
    };
    // With no words of its own, or with answers written into the copy, the copy is the message.
    let is_own = |line: &&&str| !is_quoted(line) && !line.ends_with([':', ',']);
    let own =
        lines.get(..quoted.start)?.iter().filter(is_own).map(|line| line.to_lowercase()).collect::<Vec<_>>().join(" ");
    (own.contains(char::is_alphanumeric) && !quoting::ANSWERS_BELOW.entries().any(|words| own.contains(words)))
        .then_some(quoted)
}

fn cut_history(lines: &mut Vec<&str>, quoted: Range<usize>, openings: &[(usize, Opening)]) {
    let line = |at: usize| lines.get(at).copied().unwrap_or_default();
    let mut bytes = 0;
    let cut = quoted.clone().find(|at| {
        let is_older = line(*at).starts_with(">>") || line(*at).starts_with("> >");
        let is_over = bytes > CONTEXT_BYTES || bytes > 0 && bytes + line(*at).len() > 2 * CONTEXT_BYTES;
        bytes += line(*at).len();
        is_older || is_over
    });
    let Some(cut) = cut else { return };
    // Nothing tells an answer from the unmarked copy that it was typed into, but it follows a question.
    let older = openings.iter().map(|(at, _)| *at).find(|at| *at > quoted.start + 3).unwrap_or(quoted.end);
    let filled: Vec<_> =
        (cut.saturating_sub(1)..older).filter(|at| !line(*at).is_empty() && !is_quoted(line(*at))).collect();
    let mut kept: Vec<_> =
        filled.array_windows().filter(|[one, _]| line(*one).contains('?')).flatten().copied().collect();
    kept.dedup();
    let rest: Vec<_> = std::iter::once(TRIMMED).chain(kept.into_iter().filter(|at| *at >= cut).map(line)).collect();
    lines.splice(cut..quoted.end, rest);
}
