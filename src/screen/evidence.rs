//! Says what the history holds, in words that the owner can check.

use super::suspect::Suspect;
use super::{Finding, FindingKind};
use crate::history::{BankAccount, Day, Party, Tally};
use crate::terms::words::{Phrase, calendar, evidence as said};
use crate::terms::{Language, Level};

pub struct Evidence<'a> {
    mail: &'a Suspect<'a>,
    language: Language,
    sentences: Vec<String>,
}

impl<'a> Evidence<'a> {
    pub fn new(mail: &'a Suspect<'a>) -> Self {
        Self { mail, language: mail.config.owner.language, sentences: Vec::new() }
    }

    /// Such as "Kestrel Tiling has written 4 times since September, always from kestreltiling.test".
    pub fn correspondence(self, party: &Party) -> Self {
        let (name, source) = (party.name(), party.key());
        match (party.habits(), &party.record().written) {
            (Some(habits), _) => {
                self.counted(said::HAS_WRITTEN, habits.mails, &[("{name}", name), ("{source}", source)])
            }
            (None, Some(written)) => self.counted(said::WRITTEN_TO, written.mails, &[("{source}", source)]),
            (None, None) => self,
        }
    }

    pub fn came_from(self, source: &str) -> Self {
        self.say(said::CAME_FROM, &[("{source}", source)])
    }

    pub fn replies_go_to(self, address: &str) -> Self {
        self.say(said::REPLIES_GO_TO, &[("{source}", address)])
    }

    pub fn links_to(self, host: &str) -> Self {
        self.say(said::LINKS_TO, &[("{source}", host)])
    }

    pub fn accounts(self, party: &Party, (usual, tally): (&BankAccount, Tally), new: &BankAccount) -> Self {
        let words = [("{name}", party.name()), ("{ending}", usual.ending.as_str())];
        self.counted(said::USUAL_ACCOUNT, tally, &words).say(said::THIS_ACCOUNT, &[("{ending}", &new.ending)])
    }

    pub fn finding(self, kind: FindingKind, level: Level) -> Finding {
        Finding::with_evidence(kind, level, &self.sentences.join(". "))
    }

    fn counted(self, phrase: Phrase, tally: Tally, words: &[(&str, &str)]) -> Self {
        let (times, since) = (said::TIMES.count(self.language, tally.mails as usize), self.month(tally.first));
        self.say(phrase, &[&[("{times}", times.as_str()), ("{month}", since.as_str())], words].concat())
    }

    fn say(mut self, phrase: Phrase, words: &[(&str, &str)]) -> Self {
        let fill = |sentence: String, (gap, word): &(&str, &str)| sentence.replace(gap, &word.replace('{', "("));
        self.sentences.push(words.iter().fold(phrase.say(self.language).to_owned(), fill));
        self
    }

    /// With its year, if that is in doubt.
    fn month(&self, day: Day) -> String {
        let (date, months) = (day.date(), calendar::MONTHS.say(self.language).split(' '));
        let name =
            (1..).zip(months).find_map(|(number, name)| (number == date.month()).then_some(name)).unwrap_or_default();
        let is_recent = self.mail.history.is_some_and(|history| history.lesson.day.0 - day.0 < 300);
        if is_recent { name.into() } else { format!("{name} {}", date.year()) }
    }
}
