//! One company under two suffixes, such as `shop.com` and `shop.de`.

use crate::history::Party;
use crate::mail::domain;
use crate::screen::suspect::Suspect;
use crate::terms::lookalike::domains;
use crate::terms::{Familiarity, Level};

/// How to take a sender whose domain imitates `real`; `None` if that is no finding.
///
/// Anyone can register another suffix and sign for it. So a twin is spared its alert only while it asks for nothing.
pub fn level(mail: &Suspect, real: &str) -> Option<Level> {
    let (host, nobody) = (mail.sender.real_domain(), Party::default());
    let party =
        mail.history.and_then(|history| history.others.iter().find(|party| party.source == domain::organisation(real)));
    let has_authenticated = party.is_some_and(|party| party.own.authenticated.is_some());
    let is_twin = mail.is_authenticated()
        && domains::name(host) == domains::name(real)
        && !mail.known.owner.has_domain(real)
        && (has_authenticated || is_national_pair(host, real));
    let is_vouched_for = mail.history.zip(party).is_some_and(|(history, party)| history.links_to(party, host));
    match mail.familiarity {
        _ if !is_twin => Some(Level::Alert),
        _ if is_vouched_for => None,
        _ if mail.makes_demands(party.unwrap_or(&nobody)) => Some(Level::Alert),
        Familiarity::New => Some(Level::Warning),
        Familiarity::Seen | Familiarity::Known => None,
    }
}

/// `.co`, `.cm` and `.om` are sold as misspellings of `.com`.
fn is_national_pair(one: &str, other: &str) -> bool {
    let is_national = |host: &str| {
        let ending = host.rsplit('.').next().unwrap_or_default();
        ending == "com" || ending.len() == 2 && !matches!(ending, "co" | "cm" | "om")
    };
    is_national(one) && is_national(other)
}
