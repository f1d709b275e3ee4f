//! Finds the rules that match an element without trying them all.

use std::collections::HashMap;

use html5ever::local_name;
use selectors::context::{MatchingForInvalidation, NeedsSelectorFlags, QuirksMode, SelectorCaches};
use selectors::matching::{MatchingContext, MatchingMode, matches_selector};
use selectors::parser::{Combinator, Component};

use super::super::css::selector::{Dialect, Pseudo, Selector, Subject};
use super::super::css::sheet::Sheets;
use super::super::dom::Element;

/// A hash of an ID, a class, a tag or the name of an attribute, in any letter case. Equal keys prove nothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key(u32);

impl Key {
    fn new(kind: u8, name: &str) -> Self {
        Self(
            name.bytes().fold(kind.into(), |hash: u32, byte| (hash ^ u32::from(byte | 0x20)).wrapping_mul(0x0100_0193)),
        )
    }

    /// With how rare such keys are.
    fn of_component(component: &Component<Dialect>) -> Option<(u8, Self)> {
        Some(match component {
            Component::ID(id) => (3, Self::new(b'#', &id.0)),
            Component::Class(class) => (2, Self::new(b'.', &class.0)),
            Component::AttributeInNoNamespaceExists { local_name, .. }
            | Component::AttributeInNoNamespace { local_name, .. } => (1, Self::new(b'[', &local_name.0)),
            Component::LocalName(tag) => (0, Self::new(b'<', &tag.name.0)),
            _ => return None,
        })
    }

    fn each_of(element: &Element, mut visit: impl FnMut(Self)) {
        visit(Self::new(b'<', &element.name.local));
        for attribute in &element.attributes {
            visit(Self::new(b'[', &attribute.name.local));
            match attribute.name.local {
                local_name!("id") => visit(Self::new(b'#', &attribute.value)),
                local_name!("class") => {
                    attribute.value.split_ascii_whitespace().for_each(|class| visit(Self::new(b'.', class)))
                }
                _ => {}
            }
        }
    }
}

/// A Bloom filter of keys.
#[derive(Debug, Clone, Copy, Default)]
pub struct Lineage([u64; 8]);

impl Lineage {
    fn add(&mut self, Key(hash): Key) {
        self.0[(hash >> 14) as usize % 8] |= 1 << ((hash >> 8) % 64);
    }

    fn may_hold(&self, Key(hash): Key) -> bool {
        self.0[(hash >> 14) as usize % 8] & (1 << ((hash >> 8) % 64)) != 0
    }
}

struct Entry {
    selector: Selector,
    found: Match,
    /// The rarest key that some ancestor must have.
    ancestor: Option<Key>,
    steps: usize,
}

/// Sorts into the order of the cascade.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Match {
    pub pseudo: Option<Pseudo>,
    pub layer: usize,
    specificity: u32,
    pub rule: usize,
}

#[derive(Default)]
pub struct Index {
    keyed: HashMap<Key, Vec<Entry>>,
    /// Spares most look-ups in `keyed`.
    known: Lineage,
    unkeyed: Vec<Entry>,
    caches: SelectorCaches,
}

impl Index {
    pub fn new(sheets: &Sheets) -> Self {
        let (mut index, ranks) = (Self::default(), sheets.layer_ranks());
        for (number, rule) in sheets.rules.iter().enumerate() {
            for selector in rule.selectors.slice() {
                let (mut own, mut ancestor) = (None::<(u8, Key)>, None::<(u8, Key)>);
                let mut place = Place::Subject;
                for component in selector.iter_raw_match_order() {
                    match (component.as_combinator(), Key::of_component(component), place) {
                        (Some(Combinator::Child | Combinator::Descendant), ..) => place = Place::Ancestor,
                        (Some(combinator), ..) if combinator.is_sibling() => place = Place::Sibling,
                        (_, Some(key), Place::Subject) if own.is_none_or(|best| key.0 > best.0) => own = Some(key),
                        (_, Some(key), Place::Ancestor) if ancestor.is_none_or(|best| key.0 > best.0) => {
                            ancestor = Some(key)
                        }
                        _ => {}
                    }
                }
                let pseudo = selector.pseudo_element().copied();
                let entry = Entry {
                    selector: selector.clone(),
                    found: Match {
                        pseudo,
                        layer: ranks[rule.layer],
                        specificity: selector.specificity(),
                        rule: number,
                    },
                    ancestor: ancestor.map(|(_, key)| key),
                    steps: 2 + selector.len() / 2 + rule.weight / 8,
                };
                match own {
                    _ if pseudo == Some(Pseudo::Other) => {}
                    Some((_, key)) => {
                        index.known.add(key);
                        index.keyed.entry(key).or_default().push(entry);
                    }
                    None => index.unkeyed.push(entry),
                }
            }
        }
        index
    }

    /// Fills `found`, in the order of the cascade, and adds the element to the `lineage` of its ancestors.
    pub fn find(
        &mut self,
        subject: Subject,
        lineage: &mut Lineage,
        applies: impl Fn(usize) -> bool,
        found: &mut Vec<Match>,
    ) {
        found.clear();
        if self.keyed.is_empty() && self.unkeyed.is_empty() {
            return;
        }
        let quirks = if subject.dom.quirks { QuirksMode::Quirks } else { QuirksMode::NoQuirks };
        let ancestors = *lineage;
        let mut try_all = |entries: &[Entry]| {
            for entry in entries.iter().take_while(|_| subject.budget.spend(1)) {
                if !applies(entry.found.rule) || entry.ancestor.is_some_and(|key| !ancestors.may_hold(key)) {
                    continue;
                }
                let mode = if entry.found.pseudo.is_some() {
                    MatchingMode::ForStatelessPseudoElement
                } else {
                    MatchingMode::Normal
                };
                let mut context = MatchingContext::new(
                    mode,
                    None,
                    &mut self.caches,
                    quirks,
                    NeedsSelectorFlags::No,
                    MatchingForInvalidation::No,
                );
                subject.budget.spend(4 + entry.steps);
                if matches_selector(&entry.selector, 0, None, Subject { steps: entry.steps, ..subject }, &mut context) {
                    found.push(entry.found);
                }
            }
        };
        try_all(&self.unkeyed);
        Key::each_of(subject.element, |key| {
            lineage.add(key);
            if self.known.may_hold(key) {
                try_all(self.keyed.get(&key).map_or(&[], Vec::as_slice));
            }
        });
        found.sort_unstable();
        found.dedup();
    }
}

/// Which element a part of a selector speaks of.
#[derive(Clone, Copy)]
enum Place {
    Subject,
    Ancestor,
    Sibling,
}
