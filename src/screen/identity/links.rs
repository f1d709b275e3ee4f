//! Links whose text names one site while they lead to another.

use std::collections::HashMap;

use crate::content::{Content, Link};
use crate::mail::domain;
use crate::screen::Finding;
use crate::screen::suspect::Suspect;
use crate::sender::Standing;
use crate::terms::FindingKind;
use crate::terms::lookalike::{Likeness, domains, readable};
use crate::terms::services::{has, is_freemail, is_link_filter};

const MAX_WORDS: usize = 30;
/// Bounds the search for disguised domains, which costs far more than a comparison.
const MAX_DOMAINS_EXAMINED: usize = 100;
/// With no scheme and no `www`, other endings are more often those of a file or a sentence.
const PLAIN_SUFFIXES: &str = "com org net edu gov io de at ch uk fr nl eu test example";

/// The worst link, so that a newsletter full of tracked links has one note.
pub fn check(mail: &Suspect) -> Option<Finding> {
    let Suspect { sender, content, known, history, .. } = mail;
    let is_authenticated = mail.is_authenticated() || sender.is_from_inside();
    let mut examined = HashMap::new();
    let mut disguised = |name: &str| {
        let has_room = examined.len() < MAX_DOMAINS_EXAMINED;
        match examined.get(domain::organisation(name)) {
            None if has_room => {
                *examined.entry(domain::organisation(name).to_owned()).or_insert(disguised_domain(name, mail))
            }
            known => known.copied().flatten(),
        }
    };
    let describe = |kind, shown: &str, host: &str| Finding::with_detail(kind, &format!("{} → {host}", readable(shown)));
    let mut note = None;
    for Link { text, host } in
        content.links().iter().filter(|link| !link.host.is_empty() && !known.owner.has_domain(&link.host))
    {
        if let Some(real) = disguised(host) {
            return Some(describe(FindingKind::DeceptiveLink, real, host));
        }
        for (shown, is_plainly_a_site) in shown_sites(text).filter(|(shown, _)| !domain::same_organisation(shown, host))
        {
            // A company tracks clicks on links to itself, and a newsletter those on links to a mail provider.
            let is_tracking = sender.standing() == Standing::Verified
                && match is_freemail(&shown) {
                    true => content.heading().bulk,
                    false => domain::same_organisation(&shown, sender.real_domain()),
                };
            let is_usual =
                history.is_some_and(|history| history.is_regular() && history.links_to(&history.sender, host));
            let is_senders_own = || domain::same_organisation(host, sender.real_domain());
            let is_established = mail.is_known() && (is_usual || content.heading().bulk || is_senders_own());
            let is_excused =
                is_tracking || is_established || is_authenticated && is_link_filter(host) || known.has_own_domain(host);
            if !is_excused && known.has_domain(&shown) || !is_tracking && disguised(&shown).is_some() {
                return Some(describe(FindingKind::DeceptiveLink, &shown, host));
            }
            let is_normal = is_usual || mail.is_known() && (is_tracking || is_senders_own()) || is_link_filter(host);
            if is_plainly_a_site && note.is_none() && !is_normal {
                note = Some(describe(FindingKind::MismatchedLink, &shown, host));
            }
        }
    }
    note
}

/// The known domain that `name` is made to look the very same as.
fn disguised_domain<'a>(name: &str, mail: &Suspect<'a>) -> Option<&'a str> {
    let parties = mail.history.into_iter().flat_map(|history| &history.others);
    let protected = parties.filter(|party| party.own.is_protected() && !party.source.contains('@'));
    let of_history = || { protected }.find(|party| domains::likeness(name, &party.source) == Likeness::Disguised);
    mail.known.disguised_by(name).or_else(|| of_history().map(|party| party.source.as_str()))
}

/// The organisations that the links lead to.
pub fn sites(content: &Content) -> impl Iterator<Item = String> {
    let mut seen = std::collections::HashSet::new();
    let hosts = content.links().iter().map(|link| domain::organisation(&link.host));
    hosts.filter(move |host| !host.is_empty() && seen.insert(*host)).map(String::from)
}

/// The domains that a link's text names. An address, as in "sent to you@example.org", names no site.
fn shown_sites(text: &str) -> impl Iterator<Item = (String, bool)> {
    text.split_whitespace().filter(|word| word.contains(['.', '。', '．', '․'])).take(MAX_WORDS).filter_map(|word| {
        let word = word.trim_matches(|c: char| !c.is_alphanumeric());
        let after_scheme = word.split_once("://").map(|(_, rest)| rest);
        let authority = after_scheme.unwrap_or(word).split(['/', '?', '#', ':', '\\']).next()?;
        // In a URL, the eye takes what stands before an @ for the host.
        let authority = if after_scheme.is_some() { authority.split('@').next()? } else { authority };
        let site = domain::canonical(authority).filter(|site| site.contains('.'))?;
        let is_plain =
            after_scheme.is_some() || site.starts_with("www.") || has(PLAIN_SUFFIXES, site.rsplit('.').next()?);
        Some((site, is_plain))
    })
}
