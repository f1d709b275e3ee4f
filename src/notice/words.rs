//! What a notice says in its own words, in the owner's language.

use jiff::civil::Date;
use jiff::{Timestamp, ZonedDateTime};

use crate::command::Verb;
use crate::facts::Money;
use crate::terms::words::{Phrase, advice, button, calendar, danger, suspicion, topic};
use crate::terms::{Channel, FindingKind, Language, Threat, Topic};

#[derive(Clone, Copy)]
pub struct Words(pub Language);

/// What an alert is about, which decides what it advises.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Danger {
    Threat(Threat),
    Program,
    Link,
    Unchecked,
}

impl Danger {
    pub fn of(worst: Option<FindingKind>, threat: Threat) -> Self {
        match worst {
            Some(FindingKind::ExecutableAttachment) => Self::Program,
            Some(FindingKind::DeceptiveLink) => Self::Link,
            Some(FindingKind::RepliesRejected | FindingKind::Unreadable) => Self::Unchecked,
            _ => Self::Threat(threat),
        }
    }

    /// Its key in the word files.
    fn name(self) -> &'static str {
        match self {
            Self::Threat(threat) => Channel::Suspicious(threat).category(),
            Self::Program => "program",
            Self::Link => "link",
            Self::Unchecked => "unchecked",
        }
    }
}

impl Words {
    pub fn say(self, phrase: Phrase) -> &'static str {
        phrase.say(self.0)
    }

    pub fn count(self, phrase: Phrase, count: usize) -> String {
        phrase.count(self.0, count)
    }

    pub fn code(self) -> &'static str {
        self.0.code()
    }

    pub fn topic(self, topic: Topic) -> &'static str {
        self.say(topic::TABLE.get(Channel::Summary(topic).category()))
    }

    /// A few words, for a subject.
    pub fn danger(self, danger: Danger) -> &'static str {
        self.say(danger::TABLE.get(danger.name()))
    }

    /// What is wrong, when only a model says so.
    pub fn suspicion(self, threat: Threat) -> &'static str {
        match threat {
            Threat::Other => FindingKind::ModelSuspicious.sentence(self.0),
            _ => self.say(suspicion::TABLE.get(Danger::Threat(threat).name())),
        }
    }

    pub fn advice(self, danger: Danger) -> &'static str {
        self.say(advice::TABLE.get(danger.name()))
    }

    /// Such as "Saturday 2 January, 18:00".
    pub fn long_time(self, time: &ZonedDateTime) -> String {
        let weekday = nth_word(self.say(calendar::WEEKDAYS), time.weekday().to_monday_one_offset());
        format!("{weekday} {}, {}", self.day(time.date(), calendar::MONTHS), time.strftime("%H:%M"))
    }

    /// The time of day, with as much of the date as differs from `now`.
    pub fn time(self, time: Timestamp, now: &ZonedDateTime) -> String {
        let time = time.to_zoned_datetime(now.time_zone().clone());
        let clock = time.strftime("%H:%M");
        if time.date() == now.date() {
            return clock.to_string();
        }
        let day = self.day(time.date(), calendar::SHORT_MONTHS);
        if time.year() == now.year() { format!("{day}, {clock}") } else { format!("{day} {}, {clock}", time.year()) }
    }

    /// With its year only if that is in doubt.
    pub fn date(self, date: Date, today: Date) -> String {
        let day = self.day(date, calendar::SHORT_MONTHS);
        if date.duration_since(today).as_hours().abs() < 180 * 24 { day } else { format!("{day} {}", date.year()) }
    }

    pub fn weekday(self, date: Date) -> &'static str {
        nth_word(self.say(calendar::SHORT_WEEKDAYS), date.weekday().to_monday_one_offset())
    }

    pub fn money(self, money: Money) -> String {
        format!("{} {}", money.amount().replace('.', self.say(calendar::DECIMAL_MARK)), money.currency())
    }

    pub fn button(self, verb: &Verb) -> &'static str {
        self.say(button::TABLE.get(verb.name()))
    }

    fn day(self, date: Date, months: Phrase) -> String {
        format!("{}{} {}", date.day(), self.say(calendar::AFTER_DAY), nth_word(self.say(months), date.month()))
    }
}

fn nth_word(words: &str, from_one: i8) -> &str {
    (1..).zip(words.split(' ')).find_map(|(place, word)| (place == from_one).then_some(word)).unwrap_or_default()
}
