//! The mail that is being screened, with the questions that several checks ask of it.

use std::cell::OnceCell;

use super::{Intent, Intents};
use crate::config::{Config, Identities};
use crate::content::Content;
use crate::history::{BankAccount, Party, Recall};
use crate::mail::domain;
use crate::safe_text::start_of;
use crate::sender::Sender;
use crate::terms::Familiarity;
use crate::terms::lookalike::names::is_relative;
use crate::terms::lookalike::words;

/// What a mail asks for stands near the start of its text, or of an attachment's.
const REQUEST_BYTES: usize = 30_000;

pub struct Suspect<'a> {
    pub sender: &'a Sender,
    pub content: &'a Content,
    pub history: Option<&'a Recall>,
    pub config: &'a Config,
    pub known: &'a Identities,
    pub familiarity: Familiarity,
    intents: OnceCell<Intents>,
}

impl<'a> Suspect<'a> {
    pub fn new(sender: &'a Sender, content: &'a Content, history: Option<&'a Recall>, config: &'a Config) -> Self {
        let familiarity = Recall::familiarity(history, sender, config);
        Self { sender, content, history, config, known: config.identities(), familiarity, intents: OnceCell::new() }
    }

    pub fn is_authenticated(&self) -> bool {
        self.sender.standing().is_authenticated()
    }

    pub fn is_known(&self) -> bool {
        self.familiarity == Familiarity::Known
    }

    pub fn has(&self, intent: Intent) -> bool {
        let read = || {
            let own = std::iter::once(self.content.heading().subject.as_str()).chain(self.content.own_text());
            Intents::of(&own.fold(String::new(), |text, more| {
                let room = REQUEST_BYTES.saturating_sub(text.len());
                text + start_of(more, room) + "\n\n"
            }))
        };
        self.intents.get_or_init(read).has(intent)
    }

    pub fn asks_for_money(&self) -> bool {
        self.content.facts().is_bill || self.has(Intent::Money) || self.has(Intent::NewBankDetails)
    }

    /// The accounts that it names, and at which neither the owner nor `party` is known to be paid.
    pub fn strange_accounts(&self, party: &Party) -> impl Iterator<Item = &'a BankAccount> {
        self.history.into_iter().flat_map(move |history| {
            // To call an account the owner's proves nothing, but without a request nobody pays into it.
            let payees = history.lesson.accounts.iter().filter(|named| !named.as_owners || self.asks_for_money());
            let is_strange = move |account: &&BankAccount| {
                !party.record().is_paid_at(account) && !history.is_owners(account, self.familiarity)
            };
            payees.map(|named| &named.account).filter(is_strange)
        })
    }

    /// Whether it asks for money or a login, or brings an account that is not `party`'s.
    pub fn makes_demands(&self, party: &Party) -> bool {
        self.strange_accounts(party).next().is_some()
            || self.asks_for_money()
            || self.link_hosts().next().is_some() && self.has(Intent::Login)
    }

    pub fn link_hosts(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.content.links().iter().map(|link| link.host.as_str()).filter(|host| !host.is_empty())
    }

    /// The hosts that it links to, and that `party` neither owns nor usually links to.
    pub fn links_away_from(&self, party: &Party) -> impl Iterator<Item = &'a str> {
        let is_theirs = |host: &&str| {
            party.is_organisation() && domain::same_organisation(host, party.domain())
                || self.history.is_some_and(|history| history.links_to(party, host))
        };
        self.link_hosts().filter(move |host| !is_theirs(host))
    }

    /// Whether these words of a name hold the owner's surname, or a word such as "Mum".
    pub fn names_a_relative(&self, name: &[String]) -> bool {
        let surnames = self.known.owner.names.iter().filter(|own| own.is_full()).filter_map(|own| own.words().last());
        surnames.into_iter().any(|surname| name.contains(surname)) || name.iter().any(|word| is_relative(word))
    }

    /// Whether it opens like "Hi Dad".
    pub fn greets_a_relative(&self) -> bool {
        let first_line = self.content.text().lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
        words(first_line).iter().take(3).any(|word| is_relative(word))
    }
}
