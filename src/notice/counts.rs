//! The counts in a digest's subject.

use jiff::civil::Date;
use jiff::{ToSpan, ZonedDateTime};

use super::Digest;
use super::rank::Mail;
use super::words::Words;
use crate::safe_text::SafeText;
use crate::terms::Topic;
use crate::terms::words::notice as said;

const LABELS: usize = 3;
const LABEL_CHARS: usize = 40;

impl Digest<'_> {
    /// The most important first, because a phone cuts the subject short.
    pub(super) fn counts(&self, words: Words, now: &ZonedDateTime) -> String {
        let count = |count: usize, phrase| (count > 0).then(|| words.count(phrase, count));
        let nothing_came = self.entries.is_empty() && self.waiting_total() == 0 && self.alert_count == 0;
        let (today, tomorrow) = (now.date(), now.date().saturating_add(1.day()));
        let needs_action = |mail: &Mail| mail.topic() == Topic::Action && !self.only_counts(*mail);
        let counts = [
            count(self.troubles.len(), said::PROBLEMS),
            self.urgency(words),
            count(self.due(|due| due == today), said::DUE_TODAY),
            count(self.due(|due| due == tomorrow), said::DUE_TOMORROW),
            count(self.due(|due| due < today), said::ARE_OVERDUE),
            count(self.entries.len(), said::MAILS),
            // While something is failing, mail may have come that we have not seen.
            (nothing_came && self.troubles.is_empty()).then(|| words.say(said::NO_MAIL).into()),
            count(self.entries.iter().filter(|entry| entry.is_suspicious()).count(), said::ARE_SUSPICIOUS),
            count(Mail::all(self.entries).filter(needs_action).count(), said::NEED_ACTION),
            count(self.waiting_total(), said::ARE_WAITING),
            count(self.alert_count, said::ALERTS),
        ];
        counts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// A stranger's deadline never reaches the subject.
    fn due(&self, is_counted: impl Fn(Date) -> bool) -> usize {
        let shown = self.agenda.iter().flat_map(|agenda| &agenda.shown);
        shown.filter(|shown| !shown.is_of_stranger && shown.item.due.is_some_and(&is_counted)).count()
    }

    /// Who made it urgent, by the owner's own labels.
    fn urgency(&self, words: Words) -> Option<String> {
        let urgent = Mail::all(self.entries).filter(|mail| self.since.is_none() && !self.only_counts(*mail));
        let mut urgent = urgent.map(|mail| &mail.entry.profile).filter(|profile| profile.hurries_digest()).peekable();
        urgent.peek()?;
        let mut labels: Vec<_> = urgent.filter_map(|profile| profile.rule().label.as_deref()).collect();
        labels.sort_unstable();
        labels.dedup();
        let labels: Vec<_> =
            labels.iter().take(LABELS).map(|label| SafeText::line(label, LABEL_CHARS).to_string()).collect();
        Some(match labels.as_slice() {
            [] => words.say(said::URGENT).into(),
            _ => format!("{} ({})", words.say(said::URGENT), labels.join(", ")),
        })
    }
}
