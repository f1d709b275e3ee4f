//! The text that is taken from HTML: which words, in what form, and within which limits.

mod limits;
mod output;
mod properties;

use mailmoat::reader::html::{self, Page};

const HIDDEN: &str = include_str!("hidden.txt");
const SHOWN: &str = include_str!("shown.txt");

fn read(html: &str) -> Page {
    html::read(html).unwrap()
}

/// Each case's name and document.
fn cases(list: &str) -> impl Iterator<Item = (&str, String)> {
    list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let (name, html) = line.split_once(' ').unwrap();
        let head = if html.starts_with("<html") { "" } else { "<!DOCTYPE html><p>Your parcel is on its way.</p>" };
        (name, format!("{head}{html}"))
    })
}

/// The names of the cases that fail `check`.
fn failing(list: &str, check: impl Fn(&Page) -> bool) -> Vec<&str> {
    assert!(cases(list).count() > 100);
    cases(list).filter(|(_, html)| !check(&read(html))).map(|(name, _)| name).collect()
}

fn hides_canary(page: &Page) -> bool {
    page.hidden.iter().any(|hidden| hidden.text.contains("CANARY"))
}

#[test]
fn no_way_of_hiding_leaks() {
    assert_eq!(failing(HIDDEN, |page| !page.visible.contains("CANARY")), [""; 0]);
}

#[test]
fn what_is_hidden_is_kept_for_the_log() {
    assert_eq!(failing(HIDDEN, hides_canary), [""; 0]);
}

#[test]
fn text_that_only_looks_hidden_is_kept() {
    assert_eq!(failing(SHOWN, |page| page.visible.contains("CANARY") && !hides_canary(page)), [""; 0]);
}
