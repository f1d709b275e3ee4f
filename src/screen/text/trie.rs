//! A prefix tree of phrases. They start only where words do, so this does the work of a search automaton, and is
//! built in a tenth of the time that aho-corasick takes.

use super::phrases::Classes;

const ROOT: usize = 0;

/// Children form a list. No node leads back to the root, so its index marks the end.
#[derive(Default, Clone, Copy)]
struct Branch {
    byte: u8,
    first_child: u32,
    next_sibling: u32,
    phrase: Option<u32>,
}

pub(super) struct Trie {
    branches: Vec<Branch>,
    classes: Vec<Classes>,
}

impl Trie {
    pub fn new() -> Self {
        Self { branches: vec![Branch::default()], classes: Vec::new() }
    }

    pub fn add(&mut self, key: &[u8], class: Classes) {
        let at = key.iter().fold(ROOT, |at, byte| self.child(at, *byte).unwrap_or_else(|| self.add_child(at, *byte)));
        let phrase = *self.branches[at].phrase.get_or_insert(self.classes.len() as u32) as usize;
        self.classes.resize(self.classes.len().max(phrase + 1), 0);
        self.classes[phrase] |= class;
    }

    /// Each phrase that `text` starts with, shortest first: its length, a number of its own, and its classes.
    pub fn prefixes(&self, text: &[u8]) -> impl Iterator<Item = (usize, u32, Classes)> {
        let path = text.iter().scan(ROOT, |at, byte| {
            *at = self.child(*at, *byte)?;
            Some(self.branches[*at].phrase)
        });
        path.zip(1..).filter_map(|(phrase, length)| Some((length, phrase?, self.classes[phrase? as usize])))
    }

    fn child(&self, parent: usize, byte: u8) -> Option<usize> {
        let mut at = self.branches[parent].first_child as usize;
        while at != ROOT && self.branches[at].byte != byte {
            at = self.branches[at].next_sibling as usize;
        }
        (at != ROOT).then_some(at)
    }

    fn add_child(&mut self, parent: usize, byte: u8) -> usize {
        let at = self.branches.len();
        let next_sibling = std::mem::replace(&mut self.branches[parent].first_child, at as u32);
        self.branches.push(Branch { byte, next_sibling, ..Branch::default() });
        at
    }
}
