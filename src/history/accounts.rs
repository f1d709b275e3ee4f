//! The bank accounts that a mail's own words name, and whose it says they are.

use serde::{Deserialize, Serialize};

use super::{Digest, Key};
use crate::config::Config;
use crate::content::Content;
use crate::facts::{PayeeAccount, payee_accounts};
use crate::terms::words::Phrase;
use crate::terms::words::history::{MY_ACCOUNT, PAY_TO, REFUND, YOUR_ACCOUNT};

const MAX_ACCOUNTS: usize = 40;
/// How far before an account the words that introduce it may stand.
const LEAD_BYTES: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct BankAccount {
    pub digest: Digest,
    /// The last four characters, which the owner can check.
    pub ending: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedAccount {
    pub account: BankAccount,
    /// The mail says that it is the owner's, which is only a claim.
    pub as_owners: bool,
}

/// The words that speak of an account as the owner's, and those that speak of it as somebody else's.
pub(super) struct Voice(&'static [Phrase], &'static [Phrase]);

impl Voice {
    pub const TO_OWNER: Self = Self(&[YOUR_ACCOUNT, REFUND], &[MY_ACCOUNT, PAY_TO]);
    pub const OF_OWNER: Self = Self(&[MY_ACCOUNT, REFUND], &[YOUR_ACCOUNT]);

    /// The nearest words decide. The owner's name counts where a holder's would stand.
    fn calls_owners(&self, before: &str, config: &Config) -> bool {
        let lead = before.split_at(before.ceil_char_boundary(before.len().saturating_sub(LEAD_BYTES))).1.to_lowercase();
        let holder = lead.trim_end_matches(' ').rsplit("\n\n").next().unwrap_or_default().lines().rev().take(2);
        let is_holder = |line: &str| {
            line.len() < 60
                && config.owner.names.iter().any(|name| name.contains(' ') && line.contains(&name.to_lowercase()))
        };
        let flowing = lead.split_whitespace().collect::<Vec<_>>().join(" ");
        let nearest = |lists: &[Phrase]| {
            lists
                .iter()
                .flat_map(|list| list.entries())
                .filter_map(|words| Some(flowing.rfind(words)? + words.len()))
                .max()
        };
        match (nearest(self.0), nearest(self.1)) {
            (None, None) => holder.into_iter().any(is_holder),
            (owners, others) => owners > others,
        }
    }
}

/// Quoted and forwarded text is left out.
pub(super) fn named(content: &Content, voice: &Voice, key: &Key, config: &Config) -> Vec<NamedAccount> {
    let stated = content.stated().iter().filter_map(PayeeAccount::of_stated).map(|account| (account, ""));
    let written = content.own_text().flat_map(|text| {
        payee_accounts(text).into_iter().map(|account| {
            let before = text.get(..account.position().start).unwrap_or_default();
            (account, before)
        })
    });
    let mut found: Vec<(PayeeAccount, bool)> = Vec::new();
    for (account, before) in stated.chain(written) {
        if found.len() < MAX_ACCOUNTS && !found.iter().any(|(known, _)| known.canonical() == account.canonical()) {
            found.push((account, voice.calls_owners(before, config)));
        }
    }
    let hashed = |(account, as_owners): (PayeeAccount, bool)| NamedAccount {
        account: BankAccount { digest: key.digest(account.canonical()), ending: account.ending().into() },
        as_owners,
    };
    found.into_iter().map(hashed).collect()
}
