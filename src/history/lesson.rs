//! What one mail teaches about one address: names, counts and keyed hashes, and none of its text.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::accounts::{self, NamedAccount, Voice};
use super::{Day, Digest, Key};
use crate::config::Config;
use crate::content::Content;
use crate::mail::address::{local_part, mailbox};
use crate::mail::{Headers, RawMail, domain};
use crate::safe_text::start_of;
use crate::sender::{Sender, Standing};
use crate::terms::lookalike::names::{is_generic, is_role};
use crate::terms::lookalike::{domains, words};
use crate::terms::services::is_freemail;
use crate::terms::words::history::{NEW_ADDRESS, UNSUBSCRIBE};

const NAME_BYTES: usize = 100;
/// RFC 5321, section 4.5.3.1.3.
const ADDRESS_BYTES: usize = 254;
const MAX_LISTED: usize = 12;
const MAX_RECIPIENTS: usize = 20;
/// So much of a mail's start is searched for its writer's company and for announcements.
const SEARCHED_BYTES: usize = 6000;

/// The kind of folder that a mail lies in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Received,
    Sent,
    Junk,
}

/// What became of a lesson's mail.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    Taught,
    /// It alerted, or lay in Junk. It is kept only so that answers to it are known, and the owner can trust it.
    Withheld,
    /// The owner has vouched for it.
    Trusted,
}

/// How far a lesson's address is proven.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Basis {
    Authenticated,
    Unauthenticated,
    /// The owner wrote to it.
    Written,
    /// The address is forged, the owner's or missing, or it has authenticated before and does not now.
    #[default]
    None,
}

/// Its serialised form is part of the store's format.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Lesson {
    /// As [`mailbox`] gives it.
    pub address: String,
    pub day: Day,
    /// Of the Message-ID.
    pub message: Option<Digest>,
    pub(super) basis: Basis,
    pub name: String,
    /// Whether the writer speaks for the domain, and does not just have a mailbox there.
    pub is_staff: bool,
    pub reply_to: Vec<String>,
    /// Of the organisations that it links to.
    pub(super) hosts: Vec<Digest>,
    pub accounts: Vec<NamedAccount>,
    /// Of the addresses and organisations from which the writer says that mail will come.
    pub(super) announced: Vec<Digest>,
    /// Whether the mail drew a warning.
    pub is_doubted: bool,
}

impl Lesson {
    pub fn of_received(sender: &Sender, content: &Content, arrived: Timestamp, key: &Key, config: &Config) -> Self {
        let (heading, address) = (content.heading(), mailbox(start_of(sender.real_address(), ADDRESS_BYTES)));
        let basis = match sender.standing() {
            _ if !sender.address().contains('@') || config.identities().owner.has_address(&address) => Basis::None,
            _ if sender.foreign_login().is_some() => Basis::None,
            Standing::Owner | Standing::Verified => Basis::Authenticated,
            Standing::Failed if sender.enforces_dmarc() && sender.relay().is_none() => Basis::None,
            Standing::Unverified | Standing::Failed => Basis::Unauthenticated,
        };
        let name = start_of(sender.real_name(&heading.name).trim(), NAME_BYTES);
        let text = content.own_text().fold(String::new(), |start, stretch| {
            let room = SEARCHED_BYTES.saturating_sub(start.len());
            start + &start_of(stretch, room).to_lowercase()
        });
        let mut hosts = Vec::new();
        for link in content.links().iter().filter(|link| !link.host.is_empty()).take(100) {
            let host = domain::organisation(&link.host);
            if hosts.len() < MAX_LISTED && !hosts.contains(&host) {
                hosts.push(host);
            }
        }
        let is_staff = !is_freemail(sender.real_domain())
            && (heading.automatic
                || heading.bulk && sender.relay().is_none() && heading.list_id.is_none()
                || speaks_for_domain(&address, name)
                || hosts.contains(&domain::organisation(sender.real_domain()))
                || mentions_domain(&text, sender.real_domain()));
        // Replies to an alias go back through its service.
        let reply_to = heading.reply_to.iter().filter(|_| !sender.is_behind_alias()).map(|to| mailbox(to));
        let announced =
            if basis == Basis::Authenticated { announced(&text, &address, name, is_staff) } else { Vec::new() };
        Self {
            day: Day::of(arrived),
            message: heading.message_id.as_deref().map(|id| key.digest(id)),
            basis,
            name: name.into(),
            is_staff,
            reply_to: reply_to.filter(|to| *to != address).take(3).collect(),
            hosts: hosts.into_iter().map(|host| key.digest(host)).collect(),
            accounts: accounts::named(content, &Voice::TO_OWNER, key, config),
            announced: announced.iter().map(|source| key.digest(source)).collect(),
            is_doubted: false,
            address,
        }
    }

    /// One for each recipient, if the owner wrote the mail and meant to start or keep up a correspondence.
    pub fn of_sent(mail: &RawMail, sender: &Sender, content: &Content, key: &Key, config: &Config) -> Vec<Self> {
        let (headers, heading) = (Headers::split(mail.bytes()).0, content.heading());
        // Some providers file under Sent whatever claims the owner's address.
        let is_owners = sender.has_no_outside_edge() || sender.standing() == Standing::Owner;
        let unsubscribes = |text: &str| {
            let text = text.to_lowercase();
            UNSUBSCRIBE.entries().any(|word| text.contains(word))
        };
        let first_line = content.text().lines().next().filter(|line| line.len() < 60).unwrap_or_default();
        if !is_owners || heading.automatic || unsubscribes(&heading.subject) || unsubscribes(first_line) {
            return Vec::new();
        }
        let mut accounts = accounts::named(content, &Voice::OF_OWNER, key, config);
        accounts.retain(|named| named.as_owners);
        let recipients = ["To", "Cc", "Bcc"].into_iter().flat_map(|name| headers.mailboxes(name));
        let lessons = recipients.take(MAX_RECIPIENTS).filter_map(|recipient| {
            let host = domain::canonical(domain::of(&recipient.address)).filter(|_| recipient.address.contains('@'))?;
            let address = mailbox(&format!("{}@{host}", start_of(local_part(&recipient.address), 64)));
            let name = start_of(recipient.name.trim(), NAME_BYTES);
            (!config.identities().owner.has_address(&address) && !unsubscribes(&recipient.address)).then(|| Self {
                day: Day::of(mail.arrived()),
                message: heading.message_id.as_deref().map(|id| key.digest(id)),
                basis: Basis::Written,
                name: if name.contains('@') { String::new() } else { name.into() },
                is_staff: !is_freemail(&host) && speaks_for_domain(&address, name),
                accounts: accounts.clone(),
                address,
                ..Self::default()
            })
        });
        lessons.collect()
    }

    /// The domain whose record it adds to, besides that of its address.
    pub fn domain(&self) -> Option<&str> {
        organisation_of(&self.address)
    }
}

/// Nothing for a domain that is listed as freemail.
pub(super) fn organisation_of(address: &str) -> Option<&str> {
    Some(domain::organisation(domain::of(address))).filter(|name| !name.is_empty() && !is_freemail(name))
}

fn speaks_for_domain(address: &str, name: &str) -> bool {
    let name = words(name);
    is_role(address)
        || name.iter().any(|word| domains::bears(domain::of(address), word))
        || !name.is_empty() && name.iter().all(|word| is_generic(word))
}

/// As a signature does. Anybody's mail may hold their own address.
fn mentions_domain(text: &str, host: &str) -> bool {
    let name = domains::name(host);
    let piece = name.split('-').max_by_key(|piece| piece.len()).unwrap_or_default();
    piece.len() >= 4 && text.split_whitespace().any(|word| word.contains(piece) && !word.contains('@'))
}

/// A company must say that an address is new, as it also names those of frauds in its warnings. For a person it is
/// enough that the address has their name.
fn announced(text: &str, address: &str, name: &str, is_staff: bool) -> Vec<String> {
    if !text.contains('@') {
        return Vec::new();
    }
    let flowing = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let (says_so, name) = (NEW_ADDRESS.entries().any(|words| flowing.contains(words)), words(name));
    let has_name = |other: &str| {
        let other = words(other).concat();
        name.iter().any(|word| word.len() > 2 && !is_generic(word) && other.contains(word))
    };
    let pieces =
        flowing.split(|c: char| !c.is_alphanumeric() && !"@.-_+".contains(c)).map(|piece| piece.trim_matches('.'));
    let others = pieces
        .filter(|piece| piece.contains('@'))
        .take(MAX_LISTED)
        .filter_map(|piece| Some(mailbox(&format!("{}@{}", local_part(piece), domain::canonical(domain::of(piece))?))));
    let others = others.filter(|other| other != address && (says_so || !is_role(address) && has_name(other)));
    others
        .flat_map(|other| {
            let whole = organisation_of(&other).filter(|_| says_so && is_staff && is_role(&other)).map(String::from);
            whole.into_iter().chain([other])
        })
        .collect()
}
