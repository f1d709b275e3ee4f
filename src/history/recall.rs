//! What the history holds that bears on one mail, and the index by which it is found.

use super::lesson::Basis;
use super::party::{is_own, names_of};
use super::{BankAccount, Digest, Fingerprints, Key, KnownName, Lesson, Party, Record};
use crate::config::Config;
use crate::content::Content;
use crate::mail::address::local_part;
use crate::mail::domain;
use crate::safe_text::start_of;
use crate::sender::Sender;
use crate::terms::Familiarity;
use crate::terms::lookalike::names::{is_generic, is_role};
use crate::terms::lookalike::{domains, words};

/// So much of a mail's start is searched for the companies that it is about.
const TOPIC_BYTES: usize = 1500;
const TOPIC_WORDS: usize = 60;
const MAX_SITES: usize = 20;

/// A key of the index. Only protected records are filed under those that raise suspicion, so a flood of strangers
/// neither slows the search nor hides anybody.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Clue(String);

impl Clue {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn name(key: String) -> Self {
        Self(format!("n{key}"))
    }

    fn domain(key: String) -> Self {
        Self(format!("d{key}"))
    }

    fn disguise(host: &str) -> Self {
        Self(format!("l{}", domains::disguise(host)))
    }

    /// Shared by domains that differ only in their suffix.
    fn twin(host: &str) -> Self {
        Self(format!("t{}", domains::name(host)))
    }

    fn announced(source: Digest) -> Self {
        Self(format!("a{:x}", source.0))
    }

    pub fn owners_account(account: Digest) -> Self {
        Self(format!("o{:x}", account.0))
    }

    /// What the record of an address or a domain is filed under.
    pub fn all_of(source: &str, record: &Record) -> Vec<Self> {
        let is_domain = !source.contains('@');
        let mut clues = Vec::from_iter((is_domain && record.authenticated.is_some()).then(|| Self::twin(source)));
        if record.is_protected() {
            let party = Party { source: source.into(), own: record.clone(), of_domain: None };
            clues.extend(party.names().iter().flat_map(KnownName::keys).map(Self::name));
            clues.extend(hashed_clues(record));
            if is_domain {
                clues.extend(domains::keys(source).into_iter().map(Self::domain).chain([Self::disguise(source)]));
            }
        }
        clues
    }

    /// Far cheaper than [`Self::all_of`], and changes whenever that does.
    pub fn outline(source: &str, record: &Record) -> impl PartialEq + use<> {
        let names = names_of(source, record).map(|name| (name.to_owned(), is_own(name, source, record)));
        let filed = record.is_protected().then(|| (Vec::from_iter(names), Vec::from_iter(hashed_clues(record))));
        (record.authenticated.is_some(), filed)
    }
}

fn hashed_clues(record: &Record) -> impl Iterator<Item = Clue> {
    let announced = record.authenticated.iter().flat_map(|habits| habits.announced.iter());
    let accounts = record.authenticated.iter().chain(&record.written).flat_map(|habits| habits.owners_accounts.iter());
    announced
        .map(|(source, _)| Clue::announced(*source))
        .chain(accounts.map(|(account, _)| Clue::owners_account(*account)))
}

pub struct Recall {
    pub key: Key,
    /// What the mail itself would teach.
    pub lesson: Lesson,
    pub sender: Party,
    /// Those whose name or domain the mail might be using.
    pub others: Vec<Party>,
    /// Those who wrote, or were written to, in the mails that it answers.
    pub thread: Vec<Party>,
    /// Those to whom replies would go.
    pub reply_to: Vec<Party>,
    /// Those who have called one of the mail's accounts the owner's.
    pub witnesses: Vec<Party>,
    /// The mail's own sentences, if it is long bulk mail, and those of its sender's last issues.
    pub sentences: Option<Fingerprints>,
    pub repeats: Fingerprints,
}

impl Recall {
    pub fn new(key: Key, mut lesson: Lesson, sender: Party) -> Self {
        if lesson.basis == Basis::Unauthenticated && sender.record().authenticates_by(lesson.day) {
            lesson.basis = Basis::None;
        }
        let [others, thread, reply_to, witnesses] = Default::default();
        Self { key, lesson, sender, others, thread, reply_to, witnesses, sentences: None, repeats: <_>::default() }
    }

    pub fn familiarity(recall: Option<&Self>, sender: &Sender, config: &Config) -> Familiarity {
        let record = recall.map(|recall| recall.sender.record()).filter(|record| !record.is_empty());
        // What a party's unauthenticated mail has earned, anybody could have sent.
        let is_established =
            |record: &Record| record.written.is_some() || record.authenticated.is_some() && record.has_track_record();
        let is_authenticated = sender.standing().is_authenticated() && sender.foreign_login().is_none();
        if is_authenticated && (record.is_some_and(is_established) || config.identities().covers(sender.real_address()))
        {
            Familiarity::Known
        } else if record.is_some() {
            Familiarity::Seen
        } else {
            Familiarity::New
        }
    }

    /// The key that the sender's party has once this mail is learned.
    pub fn party_key(&self) -> &str {
        let founds_it = self.lesson.is_staff && self.sender.of_domain.as_ref().is_some_and(Record::is_empty);
        if founds_it { self.sender.domain() } else { self.sender.key() }
    }

    /// Whether the mail is the kind that its party always sends: authenticated, unless that party never is.
    pub fn is_credible(&self) -> bool {
        self.lesson.basis != Basis::None
    }

    /// Whether the sender has a track record, and this mail may draw on it.
    pub fn is_regular(&self) -> bool {
        self.is_credible() && self.sender.record().has_track_record()
    }

    /// The words of the display name, or of a person's address where there is none.
    pub fn shown_name(&self) -> Vec<String> {
        match self.lesson.name.as_str() {
            "" if !is_role(&self.lesson.address) => {
                words(&local_part(&self.lesson.address).replace(|c: char| c.is_ascii_digit(), " "))
            }
            name => words(name),
        }
    }

    /// The capitalised words of the subject, and those of the text's start.
    pub fn topic(content: &Content) -> [Vec<String>; 2] {
        [&content.heading().subject, content.own_text().find(|text| !text.trim().is_empty()).unwrap_or_default()].map(
            |text| {
                let pieces = start_of(text, TOPIC_BYTES).split(|c: char| !c.is_alphanumeric());
                let capitalised = pieces.filter(|word| word.len() > 2 && word.contains(char::is_uppercase));
                capitalised.flat_map(words).filter(|word| !is_generic(word)).take(TOPIC_WORDS).collect()
            },
        )
    }

    /// What to look up for [`Self::others`], most telling first. `sites` are those that its links show or lead to.
    pub fn clues<'a>(&self, content: &Content, sites: impl Iterator<Item = String> + 'a) -> Vec<Clue> {
        let mut clues: Vec<_> = KnownName::probes(&self.shown_name()).into_iter().map(Clue::name).collect();
        let (address, host) = (&self.lesson.address, domain::of(&self.lesson.address));
        if self.sender.of_domain.as_ref().is_some_and(|record| !(record.has_track_record() && self.is_credible())) {
            clues.extend(domains::probes(host).into_iter().map(Clue::domain));
        }
        clues.extend(self.sender.of_domain.as_ref().map(|_| Clue::twin(host)));
        clues.extend(self.reply_to.iter().map(|party| Clue::disguise(party.domain())));
        if !self.is_regular() {
            clues.extend([address, domain::organisation(host)].map(|source| Clue::announced(self.key.digest(source))));
            clues.extend(sites.take(MAX_SITES).map(|site| Clue::disguise(&site)));
            if !content.links().is_empty() {
                clues.extend(Self::topic(content).into_iter().flatten().map(Clue::name));
            }
        }
        let mut seen = std::collections::BTreeSet::new();
        clues.retain(|clue| seen.insert(clue.clone()));
        clues
    }

    /// The addresses to look up for [`Self::reply_to`]: those that are not usual for the sender.
    pub fn unusual_reply_to(&self) -> impl Iterator<Item = &str> {
        let habits = self.sender.habits();
        let is_usual = move |to: &String| habits.is_some_and(|habits| habits.reply_to.of(to).is_usual());
        self.lesson.reply_to.iter().filter(move |to| !is_usual(to) && !self.sender.has_address(to)).map(String::as_str)
    }

    /// The protected party that has said that it will write from the sender's address.
    pub fn announcer(&self) -> Option<&Party> {
        let has_announced =
            |party: &&Party| party.own.is_protected() && self.has_announced(party, &self.lesson.address);
        self.others.iter().filter(|party| party.key() != self.sender.key()).find(has_announced)
    }

    pub fn has_announced(&self, party: &Party, address: &str) -> bool {
        party.own.authenticated.as_ref().filter(|habits| !habits.announced.is_empty()).is_some_and(|habits| {
            let sources = [address, domain::organisation(domain::of(address))];
            sources.iter().any(|source| habits.announced.of(&self.key.digest(source)).is_usual())
        })
    }

    /// Whether `party` usually links to this host.
    pub fn links_to(&self, party: &Party, host: &str) -> bool {
        party.habits().is_some_and(|habits| habits.hosts.of(&self.key.digest(domain::organisation(host))).is_usual())
    }

    /// Whether Sent, or two known parties, call it the owner's. This mail's sender may be one of them.
    pub fn is_owners(&self, account: &BankAccount, familiarity: Familiarity) -> bool {
        let says_so = |habits: &Option<super::Habits>| {
            habits.as_ref().is_some_and(|habits| !habits.owners_accounts.of(&account.digest).is_empty())
        };
        let known =
            self.witnesses.iter().filter(|party| party.record().is_established() && says_so(&party.own.authenticated));
        let mut parties: Vec<_> = known.map(Party::key).collect();
        let is_claimed = self.lesson.accounts.iter().any(|named| named.as_owners && named.account == *account);
        parties.extend((is_claimed && familiarity == Familiarity::Known).then(|| self.sender.key()));
        parties.sort_unstable();
        parties.dedup();
        parties.len() > 1 || self.witnesses.iter().any(|party| says_so(&party.own.written))
    }
}
