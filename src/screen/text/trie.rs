//! A prefix tree of byte strings. Phrases start only where words do, so this does the work of a search automaton,
//! and is built in a fraction of the time.

const ROOT: usize = 0;

/// Children form a list. No node leads back to the root, so its index marks the end.
#[derive(Default, Clone, Copy)]
struct Node {
    byte: u8,
    first_child: u32,
    next_sibling: u32,
    value: Option<u16>,
}

pub(super) struct Trie<T> {
    nodes: Vec<Node>,
    values: Vec<T>,
}

impl<T: Default> Trie<T> {
    pub fn new() -> Self {
        Self { nodes: vec![Node::default()], values: Vec::new() }
    }

    /// The value of `key`, which is added if it is new. `None` if the tree is full.
    pub fn entry(&mut self, key: &[u8]) -> Option<&mut T> {
        let at = key
            .iter()
            .try_fold(ROOT, |parent, byte| self.child(parent, *byte).or_else(|| self.add_child(parent, *byte)))?;
        let value = &mut self.nodes.get_mut(at)?.value;
        if value.is_none() {
            *value = Some(self.values.len().try_into().ok()?);
            self.values.push(T::default());
        }
        self.values.get_mut(usize::from((*value)?))
    }

    /// Each key that `text` starts with, shortest first: its length, a number of its own, and its value.
    pub fn prefixes(&self, text: &[u8]) -> impl Iterator<Item = (usize, u16, &T)> {
        let path = text.iter().scan(ROOT, |at, byte| {
            *at = self.child(*at, *byte)?;
            self.nodes.get(*at)
        });
        path.zip(1..)
            .filter_map(|(node, length)| Some((length, node.value?, self.values.get(usize::from(node.value?))?)))
    }

    fn child(&self, parent: usize, byte: u8) -> Option<usize> {
        let mut at = self.nodes.get(parent)?.first_child as usize;
        while at != ROOT {
            let node = self.nodes.get(at)?;
            if node.byte == byte {
                return Some(at);
            }
            at = node.next_sibling as usize;
        }
        None
    }

    fn add_child(&mut self, parent: usize, byte: u8) -> Option<usize> {
        let at = self.nodes.len();
        let next_sibling = std::mem::replace(&mut self.nodes.get_mut(parent)?.first_child, at.try_into().ok()?);
        self.nodes.push(Node { byte, next_sibling, ..Node::default() });
        Some(at)
    }
}
