//! How closely one domain imitates another.

use super::services::{is_freemail, is_relay};
use crate::mail::domain;
use crate::terms::lookalike::{Likeness, readable, rough_shape, shape};
use crate::terms::words::identity::LURES;

/// From this length on, two names are seldom one letter apart by chance.
const DISTINCTIVE: usize = 6;
const SHORT: usize = 4;
const LONG: usize = 10;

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
