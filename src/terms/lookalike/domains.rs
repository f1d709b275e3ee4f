//! How closely one domain imitates another, and the keys by which an index finds the few that it might.

use super::{Likeness, readable, rough_letter, rough_shape, shape};
use crate::mail::domain;
use crate::terms::services::{is_freemail, is_relay};
use crate::terms::words::identity::LURES;

/// From this length on, two names are seldom one letter apart by chance.
const DISTINCTIVE: usize = 6;
const SHORT: usize = 4;
const LONG: usize = 10;
/// The most pieces between dots and hyphens that a known name is looked for in.
const MAX_PIECES: usize = 5;
/// Of a name, and of a public suffix without its dots.
const NAME_CHARS: usize = 63;
const SUFFIX_CHARS: usize = 7;

/// A domain in three parts: `mail`, `shop`, `co.uk`.
struct Parts {
    subdomain: String,
    name: String,
    suffix: String,
}

impl Parts {
    fn of(whole: &str) -> Self {
        let organisation = domain::organisation(whole);
        let (name, suffix) = organisation.split_once('.').unwrap_or((organisation, ""));
        let subdomain = whole.strip_suffix(organisation).unwrap_or_default();
        Self { subdomain: readable(subdomain), name: readable(name), suffix: readable(suffix) }
    }
}

/// The part of a domain that its holder chose: `shop` for `mail.shop.co.uk`.
pub fn name(whole: &str) -> String {
    Parts::of(whole).name
}

/// The same for two domains whose likeness is [`Likeness::Disguised`].
pub fn disguise(whole: &str) -> String {
    shape(&readable(domain::organisation(whole)))
}

/// What a known domain is filed under: its name, whole and with each letter left out. Two names that are one
/// typo apart have one of these in common.
pub fn keys(known: &str) -> Vec<String> {
    let name = name(known).replace('-', "");
    let mut keys = Vec::new();
    for spelling in [rough_shape(&name), name.chars().map(rough_letter).collect()] {
        let letters = || spelling.chars().take(NAME_CHARS).enumerate();
        let without = |gap| letters().filter(|(at, _)| *at != gap).map(|(_, letter)| letter).collect::<String>();
        keys.push(without(NAME_CHARS));
        keys.extend(letters().map(|(at, _)| without(at)).filter(|key| key.len() + 1 >= SHORT));
    }
    keys.sort();
    keys.dedup();
    keys
}

/// Holds a key of each domain to which the candidate's likeness is at least [`Likeness::Close`].
pub fn probes(candidate: &str) -> Vec<String> {
    let Parts { subdomain, name, .. } = Parts::of(candidate);
    let (whole, bare) = (format!("{subdomain}{name}"), shape(&name).replace('-', ""));
    let pieces: Vec<_> = whole.split(['.', '-']).collect();
    let runs = (1..=MAX_PIECES).flat_map(|length| pieces.windows(length)).map(<[_]>::concat);
    let before_lure = LURES.entries().filter_map(|lure| bare.strip_suffix(lure));
    let after_lure = LURES.entries().filter_map(|lure| bare.strip_prefix(lure));
    let before_suffix = (2..=SUFFIX_CHARS).filter_map(|length| bare.get(..bare.len().checked_sub(length)?));
    let parts = runs.chain(before_lure.chain(after_lure).chain(before_suffix).map(String::from));
    let mut probes: Vec<_> = parts.map(|part| rough_shape(&part)).chain(keys(candidate)).collect();
    probes.sort();
    probes.dedup();
    probes
}

/// Whether the candidate holds the whole name of the known domain, as a company's second domain does too.
pub fn is_extension(candidate: &str, known: &str) -> bool {
    let (theirs, ours) = (name(candidate), name(known));
    let added = theirs.strip_prefix(&ours).or_else(|| theirs.strip_suffix(&ours));
    added.is_some_and(|added| LURES.lists(added.trim_matches('-')))
}

/// Whether the chosen part of a domain holds this word, which is in its rough shape.
pub fn bears(whole: &str, word: &str) -> bool {
    let name = rough_shape(&name(whole));
    if word.len() < SHORT { name.split('-').any(|piece| piece == word) } else { name.replace('-', "").contains(word) }
}

pub fn likeness(candidate: &str, known: &str) -> Likeness {
    if domain::same_organisation(candidate, known) {
        return Likeness::None;
    }
    let (theirs, ours) = (Parts::of(candidate), Parts::of(known));
    match by_name(&theirs, &ours, is_freemail(known)).max(by_embedding(&theirs, &ours, is_freemail(known))) {
        Likeness::None => Likeness::None,
        _ if is_freemail(candidate) || is_relay(candidate) => Likeness::None,
        likeness => likeness,
    }
}

fn by_name(theirs: &Parts, ours: &Parts, is_shared: bool) -> Likeness {
    let length = ours.name.chars().count();
    let same_suffix = shape(&theirs.suffix) == shape(&ours.suffix);
    let close_if = |is_close: bool| if is_close { Likeness::Close } else { Likeness::Faint };
    if theirs.name == ours.name {
        // A provider's name is often a plain word, as in web.de and mail.com.
        return if same_suffix { Likeness::Disguised } else { close_if(length >= SHORT + usize::from(is_shared)) };
    }
    if shape(&theirs.name) == shape(&ours.name) {
        return if same_suffix { Likeness::Disguised } else { close_if(length >= SHORT) };
    }
    let [their_rough, our_rough] = [theirs, ours].map(|parts| rough_shape(&parts.name).replace('-', ""));
    let is_foreign = ours.name.is_ascii() && !theirs.name.chars().all(|c| c.is_ascii_alphabetic());
    if their_rough == our_rough {
        return close_if(length > SHORT || length == SHORT && is_foreign && same_suffix);
    }
    let typos = strsim::osa_distance(&theirs.name, &ours.name).min(strsim::osa_distance(&their_rough, &our_rough));
    match typos {
        1 if same_suffix => close_if(length >= DISTINCTIVE || length >= SHORT && is_slip(&theirs.name, &ours.name)),
        1 => close_if(length >= DISTINCTIVE + 2),
        2 if length >= LONG => Likeness::Faint,
        _ => Likeness::None,
    }
}

/// Two letters swapped or one doubled, which seldom makes another real name.
fn is_slip(theirs: &str, ours: &str) -> bool {
    let letters = |name: &str| name.chars().collect::<std::collections::BTreeSet<_>>();
    let without_doubles = |name: &str| {
        let mut chars: Vec<_> = name.chars().collect();
        chars.dedup();
        chars
    };
    let is_swap =
        theirs.len() == ours.len() && letters(theirs) == letters(ours) && strsim::levenshtein(theirs, ours) == 2;
    is_swap || theirs.len() > ours.len() && without_doubles(theirs) == without_doubles(ours)
}

/// `shop.test.evil.test`, `shop-test.example` and `shop-login.test` for `shop.test`.
fn by_embedding(theirs: &Parts, ours: &Parts, is_shared: bool) -> Likeness {
    let pieces =
        |text: &str| shape(text).split(['.', '-']).filter(|piece| !piece.is_empty()).map(String::from).collect();
    let (whole, name): (Vec<_>, Vec<_>) = (pieces(&format!("{}.{}", ours.name, ours.suffix)), pieces(&ours.name));
    let all: Vec<_> = pieces(&format!("{}{}", theirs.subdomain, theirs.name));
    let holds = |run: &[String]| !run.is_empty() && all.windows(run.len()).any(|window| window == run);
    let (their_name, our_name) = (shape(&theirs.name).replace('-', ""), name.concat());
    let is_split = !theirs.subdomain.is_empty() && our_name.len() >= DISTINCTIVE && all.concat() == our_name;
    if holds(&whole) || is_split || our_name.len() >= SHORT && their_name == whole.concat() {
        return Likeness::Close;
    }
    let added = their_name.strip_prefix(&our_name).or_else(|| their_name.strip_suffix(&our_name));
    match added.is_some_and(|added| LURES.lists(added)) {
        true if our_name.len() > SHORT || our_name.len() == SHORT && theirs.name.contains('-') && !is_shared => {
            Likeness::Close
        }
        true => Likeness::Faint,
        false if holds(&name) && our_name.len() >= SHORT => Likeness::Faint,
        false => Likeness::None,
    }
}
