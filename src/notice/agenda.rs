//! The lines of a digest that are about earlier mail: open items, alerts, and the owner's commands.

use jiff::ToSpan;
use jiff::civil::Date;

use super::Obeyed;
use super::card::{Card, Lead, Size, View};
use crate::command::Verb;
use crate::entry::Entry;
use crate::facts::Money;
use crate::items::Shown;
use crate::terms::words::{notice as said, obeyed};

impl View<'_> {
    /// Its summary is told only if it `is_new`.
    pub fn item(&self, Shown { item, is_last_mention, .. }: &Shown, is_new: bool) -> Card {
        let card = self.card(&item.entry, if is_new { Size::Full } else { Size::Bare });
        let caveat = is_last_mention.then(|| self.words.say(said::LAST_MENTION)).or(card.caveat);
        Card { caveat, ..self.as_open(card, item.due, item.amount) }
    }

    pub fn as_open(&self, card: Card, due: Option<Date>, amount: Option<Money>) -> Card {
        Card { lead: self.deadline(due, amount), verbs: self.offer(&[Verb::Done]), ..card }
    }

    /// With its date, so that a false alert buries no deadline.
    pub fn alerted(&self, entry: &Entry, danger: &'static str) -> Card {
        let deadline = self.deadline(entry.facts().due, entry.facts().amount);
        let text = deadline.map_or_else(|| danger.into(), |deadline| format!("{danger} · {}", deadline.text));
        Card { lead: Some(Lead { text, class: "late" }), verbs: &[], ..self.card(entry, Size::Bare) }
    }

    pub fn obeyed(&self, Obeyed { verb, entry, changed_anything }: &Obeyed) -> Card {
        let text = match changed_anything {
            true => self.words.say(obeyed::TABLE.get(verb.name())).into(),
            false => format!("{} ({})", self.words.say(obeyed::NOTHING), verb.name()),
        };
        let verbs = self.offer(if *changed_anything && *verb != Verb::Undo { &[Verb::Undo] } else { &[] });
        Card { lead: Some(Lead { text, class: "due" }), verbs, ..self.card(entry, Size::Bare) }
    }

    /// A sum is the sender's claim, and so no part of the minimal form.
    fn deadline(&self, due: Option<Date>, amount: Option<Money>) -> Option<Lead> {
        let (words, today) = (self.words, self.now.date());
        let date = due.map(|due| match words.date(due, today) {
            date if due < today => format!("{}: {date}", words.say(said::OVERDUE)),
            date if due == today => format!("{}, {date}", words.say(said::TODAY)),
            date if due == today.saturating_add(1.day()) => format!("{}, {date}", words.say(said::TOMORROW)),
            date => format!("{} {date}", words.weekday(due)),
        });
        let amount = amount.filter(|_| self.form == super::Form::Full).map(|amount| words.money(amount));
        let text = date.into_iter().chain(amount).collect::<Vec<_>>().join(" · ");
        let class = if due.is_some_and(|due| due < today) { "late" } else { "due" };
        (!text.is_empty()).then_some(Lead { text, class })
    }
}
