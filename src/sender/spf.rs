//! SPF's `check_host` (RFC 7208), over mail-auth's parser and macros.
//!
//! mail-auth's own evaluation cannot take answers from a file, accepts two records, and passes malformed terms.

use std::net::IpAddr;

use futures_util::future::join_all;
use mail_auth::dns::TxtRecordParser;
use mail_auth::spf::{Macro, Mechanism, Qualifier, SpfRecord, Variables};

use super::Check;
use super::dns::{Dns, Unanswered};
use super::{domain, spf_syntax};

// The limits of RFC 7208, section 4.6.4.
const MAX_LOOKUPS: u8 = 10;
const MAX_VOID_LOOKUPS: u8 = 2;
const MAX_NAMES: usize = 10;
const MAX_NAME: usize = 253;
/// Bounds what a record full of macros can expand to.
const MAX_IDENTITY: usize = 512;
const MAX_RECORD: usize = 8192;
const COMMON_INCLUDES: [&str; 8] = [
    "cust-spf.exacttarget.com",
    "sendgrid.net",
    "mailgun.org",
    "servers.mcsv.net",
    "spf.mandrillapp.com",
    "mktomail.com",
    "amazonses.com",
    "_spf.google.com",
];

impl From<Unanswered> for Check {
    fn from(_: Unanswered) -> Self {
        Self::TempError
    }
}

/// The address that SPF checks: the envelope's, or for a bounce the postmaster of the HELO name.
pub fn identity(envelope: &str, helo: &str) -> Option<String> {
    let (local, host) = envelope.rsplit_once('@').unwrap_or(("", if envelope.is_empty() { helo } else { envelope }));
    let host = domain::canonical(host).filter(|host| host.contains('.') && local.len() < MAX_IDENTITY)?;
    Some(format!("{}@{host}", if local.is_empty() { "postmaster" } else { local }))
}

#[derive(Clone, Copy)]
pub struct Evaluation {
    pub check: Check,
    /// A record that was needed is missing, and may have been hidden by an ad-blocking resolver.
    pub has_gap: bool,
}

pub async fn check(dns: &Dns<'_>, client: IpAddr, identity: &str, helo: &str) -> Evaluation {
    let mut variables = Variables::new();
    variables.set_ip(&client);
    variables.set_sender(identity.as_bytes());
    variables.set_helo_domain(helo.get(..MAX_NAME).unwrap_or(helo).as_bytes());
    let mut walk = Walk { dns, client, variables, lookups: 0, void_lookups: 0, has_gap: false };
    let check = walk.check_host(domain::of(identity)).await.unwrap_or_else(|error| error);
    // A forger can name a subdomain that has no record, so there only the resolver's own mark counts.
    Evaluation { check, has_gap: walk.has_gap || check == Check::None && dns.is_blocked(domain::of(identity)).await }
}

/// Whether `domain` lets any server at all send for it.
pub async fn permits_anyone(dns: &Dns<'_>, domain: &str) -> Result<bool, Unanswered> {
    match record(dns, domain).await {
        Ok(spf) => Ok(spf.redirect.is_some() || spf.directives.iter().any(|term| term.qualifier == Qualifier::Pass)),
        Err(Check::TempError) => Err(Unanswered),
        Err(_) => Ok(false),
    }
}

/// What an ad-blocking resolver hides, of the names that many senders' records include.
pub async fn hidden_include(dns: &Dns<'_>) -> Option<&'static str> {
    let answers = join_all(
        COMMON_INCLUDES.map(|name| async move { (name, record(dns, name).await.err(), dns.is_blocked(name).await) }),
    )
    .await;
    // A resolver that knows none of them is cut off from the internet, and no ad blocker.
    let knows_some = answers.iter().any(|(_, error, _)| error.is_none());
    answers
        .into_iter()
        .find(|(_, error, is_blocked)| *is_blocked || knows_some && *error == Some(Check::None))
        .map(|(name, ..)| name)
}

async fn record(dns: &Dns<'_>, domain: &str) -> Result<SpfRecord, Check> {
    let mut records = dns.txt(domain).await?;
    records.retain(|record| record.split(' ').next().is_some_and(|version| version.eq_ignore_ascii_case("v=spf1")));
    match records.as_slice() {
        [] => Err(Check::None),
        [record] if record.len() <= MAX_RECORD => spf_syntax::checked(record)
            .and_then(|record| SpfRecord::parse(record.as_bytes()).ok())
            .ok_or(Check::PermError),
        _ => Err(Check::PermError),
    }
}

struct Walk<'a> {
    dns: &'a Dns<'a>,
    client: IpAddr,
    variables: Variables<'a>,
    lookups: u8,
    void_lookups: u8,
    has_gap: bool,
}

impl Walk<'_> {
    /// An error is a result too: one that ends the whole check.
    async fn check_host(&mut self, domain: &str) -> Result<Check, Check> {
        let spf = record(self.dns, domain).await?;
        for term in &spf.directives {
            if self.matches(&term.mechanism, domain).await? {
                return Ok(match term.qualifier {
                    Qualifier::Pass => Check::Pass,
                    Qualifier::Fail => Check::Fail,
                    Qualifier::SoftFail => Check::SoftFail,
                    Qualifier::Neutral => Check::Neutral,
                });
            }
        }
        match &spf.redirect {
            Some(target) => self.follow(target, domain).await,
            None => Ok(Check::Neutral),
        }
    }

    async fn follow(&mut self, target: &Macro, domain: &str) -> Result<Check, Check> {
        let target = self.target(target, domain).await?;
        let result = Box::pin(self.check_host(&target)).await;
        self.has_gap |= result == Err(Check::None);
        result.map_err(|error| if error == Check::None { Check::PermError } else { error })
    }

    async fn matches(&mut self, mechanism: &Mechanism, domain: &str) -> Result<bool, Check> {
        let client = self.client;
        Ok(match mechanism {
            Mechanism::All => true,
            Mechanism::Ip4 { addr, mask } => same_network(client, (*addr).into(), *mask, 0),
            Mechanism::Ip6 { addr, mask } => same_network(client, (*addr).into(), 0, *mask),
            Mechanism::Include { macro_string } => self.follow(macro_string, domain).await? == Check::Pass,
            Mechanism::A { macro_string, ip4_mask, ip6_mask } => {
                let target = self.target(macro_string, domain).await?;
                let addresses = self.addresses(&target, client).await?;
                let addresses = self.count_void(addresses)?;
                addresses.into_iter().any(|address| same_network(client, address, *ip4_mask, *ip6_mask))
            }
            Mechanism::Mx { macro_string, ip4_mask, ip6_mask } => {
                let target = self.target(macro_string, domain).await?;
                let servers = self.count_void(self.dns.mail_servers(&target).await?)?;
                if servers.len() > MAX_NAMES {
                    return Err(Check::PermError);
                }
                for server in servers {
                    let addresses = self.addresses(&server, client).await?;
                    if addresses.into_iter().any(|address| same_network(client, address, *ip4_mask, *ip6_mask)) {
                        return Ok(true);
                    }
                }
                false
            }
            Mechanism::Ptr { macro_string } => {
                let target = self.target(macro_string, domain).await?;
                self.confirmed_names().await.iter().any(|name| domain::is_within(name, &target))
            }
            Mechanism::Exists { macro_string } => {
                let target = self.target(macro_string, domain).await?;
                let addresses = self.addresses(&target, IpAddr::from([0; 4])).await?;
                !self.count_void(addresses)?.is_empty()
            }
        })
    }

    /// Expands the name that a term looks up, and counts the lookup.
    async fn target(&mut self, name: &Macro, domain: &str) -> Result<String, Check> {
        self.lookups += 1;
        if self.lookups > MAX_LOOKUPS {
            return Err(Check::PermError);
        }
        if name.needs_ptr() {
            let mut names = self.confirmed_names().await;
            names.sort_by_key(|name| !domain::is_within(name, domain));
            self.variables.set_validated_domain(names.into_iter().next().unwrap_or("unknown".into()).into_bytes());
        }
        self.variables.set_domain(domain.as_bytes().to_vec());
        let expanded = name.eval(&self.variables, domain, false).to_ascii_lowercase();
        let mut name = expanded.strip_suffix('.').unwrap_or(&expanded);
        while name.len() > MAX_NAME {
            name = name.split_once('.').map_or("", |(_, rest)| rest);
        }
        Ok(name.into())
    }

    /// Without the address that a resolver gives for a name that it blocks.
    async fn addresses(&mut self, name: &str, like: IpAddr) -> Result<Vec<IpAddr>, Check> {
        let mut addresses = self.dns.addresses(name, like).await?;
        self.has_gap |= addresses.iter().any(IpAddr::is_unspecified);
        addresses.retain(|address| !address.is_unspecified());
        Ok(addresses)
    }

    fn count_void<T>(&mut self, answer: Vec<T>) -> Result<Vec<T>, Check> {
        self.void_lookups += u8::from(answer.is_empty());
        if self.void_lookups > MAX_VOID_LOOKUPS { Err(Check::PermError) } else { Ok(answer) }
    }

    /// The client's names that lead back to it. The RFC skips over DNS errors here.
    async fn confirmed_names(&self) -> Vec<String> {
        let mut confirmed = Vec::new();
        for name in self.dns.names_of(self.client).await.unwrap_or_default().into_iter().take(MAX_NAMES) {
            if self.dns.addresses(&name, self.client).await.is_ok_and(|addresses| addresses.contains(&self.client)) {
                confirmed.push(name);
            }
        }
        confirmed
    }
}

fn same_network(a: IpAddr, b: IpAddr, ip4_mask: u32, ip6_mask: u128) -> bool {
    match (a, b) {
        (IpAddr::V4(a), IpAddr::V4(b)) => (a.to_bits() ^ b.to_bits()) & ip4_mask == 0,
        (IpAddr::V6(a), IpAddr::V6(b)) => (a.to_bits() ^ b.to_bits()) & ip6_mask == 0,
        _ => false,
    }
}
