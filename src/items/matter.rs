//! Tells when two mails are about the same thing.

use crate::entry::Entry;

/// What a mail is about, as keys. Each holds its sender's party, so nobody can speak for another's matter.
pub struct Matter<'a>(pub &'a Entry);

impl Matter<'_> {
    /// The same for one mail in two mailboxes. It holds all that an item shows, so it needs no proof of the sender.
    pub fn copy_key(&self) -> Option<String> {
        let (profile, facts) = (&self.0.profile, self.0.facts());
        let (sender, heading) = (profile.sender(), profile.heading());
        let shown = (sender.standing().name(), sender.address(), &heading.subject, facts.due, facts.amount);
        Some(serde_json::json!([heading.message_id.as_ref()?, shown]).to_string())
    }

    /// Its invoice, order and tracking numbers, and its event's UID.
    pub fn reference_keys(&self) -> impl Iterator<Item = String> {
        self.keys("reference", self.0.facts().references())
    }

    /// Its own Message-ID and those that it answers.
    pub fn thread_keys(&self) -> impl Iterator<Item = String> {
        let heading = self.0.profile.heading();
        self.keys("thread", heading.message_id.iter().chain(&heading.references).map(String::as_str))
    }

    pub fn all_keys(&self) -> impl Iterator<Item = String> {
        self.copy_key().into_iter().chain(self.reference_keys()).chain(self.thread_keys())
    }

    /// For two mails that share a key: whether they are two bills all the same, as for one order or in one thread.
    pub fn differs_from(&self, other: &Entry) -> bool {
        let (own, other) = (self.0.facts(), other.facts());
        match (own.invoices(), other.invoices()) {
            ([_, ..], theirs @ [_, ..]) => !own.invoices().iter().any(|number| theirs.contains(number)),
            _ => own.is_bill && other.is_bill && own.amount.zip(other.amount).is_some_and(|(own, other)| own != other),
        }
    }

    fn keys<'k>(&self, kind: &str, names: impl Iterator<Item = &'k str>) -> impl Iterator<Item = String> {
        let profile = &self.0.profile;
        let is_proven = profile.sender().standing().is_authenticated();
        names.filter(move |_| is_proven).map(move |name| format!("{kind} {} {name}", profile.party()))
    }
}
