//! Chooses which mails stand for many, so that a flood cannot crowd out the one mail that differs from it.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, RandomState};

use crate::entry::Entry;
use crate::terms::FindingKind;
use crate::terms::{Channel, Topic};

/// How many mails of one kind are shown for one sender.
const EXAMPLES: usize = 3;

/// An entry with its position in the list that it came from.
#[derive(Clone, Copy)]
pub struct Mail<'a> {
    pub index: usize,
    pub entry: &'a Entry,
}

/// An address together with its standing, so that a forgery never counts as the sender whom it names.
pub type SenderKey<'a> = (&'static str, &'a str);

impl<'a> Mail<'a> {
    pub fn all(entries: &'a [Entry]) -> impl Iterator<Item = Self> {
        entries.iter().enumerate().map(|(index, entry)| Self { index, entry })
    }

    pub fn sender(self) -> SenderKey<'a> {
        let sender = self.entry.profile.sender();
        (sender.standing().name(), sender.address())
    }

    /// The registered domain, because subdomains cost nothing.
    pub fn domain(self) -> SenderKey<'a> {
        let sender = self.entry.profile.sender();
        (sender.standing().name(), psl::domain_str(sender.domain()).unwrap_or(sender.domain()))
    }

    pub fn is_authenticated(self) -> bool {
        self.entry.profile.sender().standing().is_authenticated()
    }

    pub fn topic(self) -> Topic {
        match self.entry.outcome.as_ref().map(|outcome| outcome.channel()) {
            Some(Channel::Summary(topic)) => topic,
            _ => Topic::Other,
        }
    }

    /// Sorts the worst alert first, and ordinary mail by topic.
    pub fn urgency(self) -> (bool, Option<FindingKind>, Topic) {
        let worst = self.alerts().next();
        (worst.is_none(), worst, self.topic())
    }

    fn alerts(self) -> impl Iterator<Item = FindingKind> {
        self.entry.findings().filter(|finding| finding.is_alert()).map(|finding| finding.kind())
    }
}

/// Counts how often each key has come up.
#[derive(Default)]
struct Tally {
    hasher: RandomState,
    counts: HashMap<u64, usize>,
}

impl Tally {
    fn earlier(&mut self, key: impl Hash) -> usize {
        let count = self.counts.entry(self.hasher.hash_one(key)).or_default();
        *count += 1;
        *count - 1
    }
}

/// At most `limit` of `mails`, the most unusual first. Kinds of mail take turns, and within a kind so do domains,
/// senders and subjects.
pub fn examples<'a>(mails: &[Mail<'a>], limit: usize) -> Vec<Mail<'a>> {
    let [mut subjects, mut senders, mut domains, mut kinds]: [Tally; 4] = Default::default();
    let mut ranked = Vec::new();
    for &mail in mails {
        let category = mail.entry.outcome.as_ref().map(|outcome| outcome.channel().category());
        let kind = (category, mail.alerts().collect::<Vec<_>>());
        // A counter in the subject makes no new subject.
        let subject: String = mail.entry.profile.heading().subject.chars().filter(|c| c.is_alphabetic()).collect();
        let of_subject = subjects.earlier((&kind, mail.sender(), subject));
        let of_sender = senders.earlier((&kind, mail.sender(), of_subject));
        if of_subject + of_sender < EXAMPLES {
            let of_domain = domains.earlier((&kind, mail.domain(), of_subject, of_sender));
            let of_kind = kinds.earlier((&kind, mail.is_authenticated(), of_subject, of_sender, of_domain));
            ranked.push(((of_subject, of_sender, of_domain, of_kind, mail.urgency()), mail));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().take(limit).map(|(_, mail)| mail).collect()
}

/// The mails of each key, in the order in which the keys first come up.
pub fn group_by<'a, K: Hash + Eq>(
    mails: impl IntoIterator<Item = Mail<'a>>,
    mut key: impl FnMut(Mail<'a>) -> K,
) -> Vec<Vec<Mail<'a>>> {
    let mut places = HashMap::new();
    let mut groups: Vec<Vec<Mail>> = Vec::new();
    for mail in mails {
        let place = *places.entry(key(mail)).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.push(mail),
            None => groups.push(vec![mail]),
        }
    }
    groups
}
