//! What is known about one mail, as the store keeps it and notices and commands show it.

use jiff::Timestamp;

use crate::config::Provider;
use crate::facts::Facts;
use crate::mail::MailId;
use crate::profile::Profile;
use crate::route::Outcome;
use crate::screen::Finding;

#[derive(Debug, Clone)]
pub struct Entry {
    pub id: MailId,
    /// The account's address, or the file that the mail was read from.
    pub source: String,
    /// Decides whether there is a link to the original.
    pub provider: Option<Provider>,
    pub arrived: Timestamp,
    pub profile: Profile,
    /// `None` while the mail waits.
    pub outcome: Option<Outcome>,
}

impl Entry {
    /// Code's findings and those of the model and the gate, worst first.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        let mut all: Vec<_> =
            self.profile.findings().iter().chain(self.outcome.iter().flat_map(Outcome::findings)).collect();
        all.sort_by_key(|finding| (finding.level(), finding.kind()));
        all.into_iter()
    }

    /// What code read, and what a model added to it.
    pub fn facts(&self) -> &Facts {
        self.outcome.as_ref().and_then(Outcome::facts).unwrap_or(self.profile.facts())
    }

    pub fn is_suspicious(&self) -> bool {
        self.outcome.as_ref().is_some_and(Outcome::is_suspicious)
    }
}
