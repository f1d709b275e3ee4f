//! What a model may learn of one mail, and how that is cut to fit.

use std::borrow::Cow;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::frame::Frame;
use crate::content::Content;
use crate::facts::Reading;
use crate::sender::Sender;
use crate::terms::{Familiarity, FindingKind, Language};

const MAX_CHARS: usize = 120_000;
const FIELD_CHARS: usize = 200;
const MAX_FILE_NAMES: usize = 10;
const CUT_NOTE: &str = "\n(The email is too long, so a part is left out here.)\n";
const SAMPLE: &str = "Hello, the library book that you reserved is ready. You can collect it until Friday.";

/// All that a model may learn of one mail.
#[derive(Debug, Clone, Serialize)]
pub struct Letter(LetterRecord);

/// What the store keeps of a letter while its mail waits.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct LetterRecord {
    from: String,
    subject: String,
    files: Vec<String>,
    text: String,
    cut: bool,
    /// In the owner's zone.
    arrived: Option<Date>,
    is_bulk: bool,
    /// Fixed words of code's, which stand outside the frame.
    evidence: String,
}

/// What code has found out. Its types leave no room for a name, an address or a text.
pub struct Evidence {
    pub history: Familiarity,
    pub warnings: Vec<FindingKind>,
    pub is_only_in_cc: bool,
}

impl Letter {
    /// `gist` stands in for the text of long bulk mail.
    pub fn new(sender: &Sender, content: &Content, gist: Option<&str>, evidence: &Evidence) -> Self {
        let heading = content.heading();
        let from = match (field(&heading.name), field(sender.address())) {
            (name, address) if name.is_empty() || address.is_empty() => name + &address,
            (name, address) => format!("{name} ({address})"),
        };
        // Files that were read stand in the text, under their names.
        let unread = content.attachments().iter().filter(|file| !file.read);
        let files = unread.take(MAX_FILE_NAMES).map(|file| field(&file.name)).collect();
        let mut line = format!(
            "Arrived {}. Sender: {}, {}.",
            content.arrival_day().strftime("%a %F"),
            sender.standing().name(),
            evidence.history.name()
        );
        if !evidence.warnings.is_empty() {
            line += &format!(
                " Warnings: {}.",
                evidence.warnings.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(", ")
            );
        }
        line += if evidence.is_only_in_cc { " Recipient only in Cc." } else { "" };
        let (arrived, is_bulk) = (Some(content.arrival_day()), heading.bulk);
        Self(LetterRecord {
            from,
            files,
            arrived,
            is_bulk,
            evidence: line,
            ..Self::of_text(content.compact_subject(), gist.unwrap_or(content.compact_text())).0
        })
    }

    /// A harmless mail of our own, with which to try a model.
    pub fn sample() -> Self {
        Self::of_text("Your book is ready", SAMPLE)
    }

    /// For the store alone.
    pub(crate) fn restore(record: LetterRecord) -> Self {
        Self(record)
    }

    #[cfg(feature = "fuzzing")]
    pub fn for_fuzzing(text: &str) -> Self {
        Self(LetterRecord { arrived: Some(Date::constant(2027, 1, 8)), ..Self::of_text("", text).0 })
    }

    fn of_text(subject: &str, text: &str) -> Self {
        let kept = start_and_end(text.trim(), MAX_CHARS, |_| 1);
        let cut = matches!(kept, Cow::Owned(_));
        Self(LetterRecord { subject: field(subject), cut, text: kept.into_owned(), ..LetterRecord::default() })
    }

    pub fn subject(&self) -> &str {
        &self.0.subject
    }

    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The system prompt and the user turn, as `inspect` shows them.
    pub fn preview(&self, language: Language) -> (String, String) {
        let frame = Frame::of_mail(&self.whole(), self.evidence(), language);
        (frame.system, frame.user)
    }

    /// Everything that the sender wrote, as it goes between the markers.
    pub(crate) fn whole(&self) -> String {
        let files = if self.0.files.is_empty() {
            String::new()
        } else {
            format!("Attached, not shown: {}\n", self.0.files.join(", "))
        };
        format!("From: {}\nSubject: {}\n{files}\n{}", self.0.from, self.0.subject, self.0.text)
    }

    pub(super) fn evidence(&self) -> &str {
        &self.0.evidence
    }

    /// `None` for a letter that an earlier version stored.
    pub fn arrived(&self) -> Option<Date> {
        self.0.arrived
    }

    pub fn reading(&self) -> Option<Reading> {
        Some(Reading::new(self.subject(), self.text(), self.arrived()?, self.0.is_bulk))
    }

    pub(super) fn is_cut(&self) -> bool {
        self.0.cut
    }
}

fn field(text: &str) -> String {
    text.trim().chars().take(FIELD_CHARS).map(|c| if c.is_whitespace() { ' ' } else { c }).collect()
}

/// Thirds of a token, at the most that common tokenizers need for real text. A rare script costs a token a byte.
fn thirds(c: char) -> usize {
    if c.is_ascii_alphabetic() || c == ' ' { 1 } else { 3 * c.len_utf8() }
}

pub(super) fn estimate_tokens(text: &str) -> usize {
    text.chars().map(thirds).sum::<usize>().div_ceil(3)
}

/// Borrows `text` if it fits.
pub(super) fn fit(text: &str, tokens: usize) -> Cow<'_, str> {
    start_and_end(text, tokens.saturating_mul(3), thirds)
}

/// Keeps both ends, since the request in a long mail tends to stand at one of them.
fn start_and_end(text: &str, budget: usize, cost: impl Fn(char) -> usize) -> Cow<'_, str> {
    if bytes_within(text.chars(), budget, &cost) == text.len() {
        return Cow::Borrowed(text);
    }
    let room = budget.saturating_sub(CUT_NOTE.chars().map(&cost).sum());
    let (start, rest) = text.split_at(bytes_within(text.chars(), room / 3 * 2, &cost));
    let (_, end) = rest.split_at(rest.len() - bytes_within(rest.chars().rev(), room / 3, &cost));
    Cow::Owned([start, CUT_NOTE, end].concat())
}

fn bytes_within(chars: impl Iterator<Item = char>, budget: usize, cost: impl Fn(char) -> usize) -> usize {
    let affordable = chars.scan(budget, |left, c| {
        *left = left.checked_sub(cost(c))?;
        Some(c.len_utf8())
    });
    affordable.sum()
}
