//! The document tree, as one vector: nothing recurses when it is walked or dropped.

use std::iter::successors;
use std::ops::{Index, IndexMut};

use html5ever::tendril::StrTendril;
use html5ever::{Attribute, LocalName, QualName, ns};

/// Only [`Dom::add`] makes one, so it is always in range.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeId(u32);

#[derive(Debug)]
pub struct Dom {
    nodes: Vec<Node>,
    pub quirks: bool,
    pub body: Option<NodeId>,
    pub has_templates: bool,
    /// The `style`, `meta` and `base` elements, which speak for the whole document.
    pub settings: Vec<NodeId>,
}

#[derive(Debug)]
pub struct Node {
    pub data: Data,
    pub parent: Option<NodeId>,
    pub previous: Option<NodeId>,
    pub next: Option<NodeId>,
    pub first_child: Option<NodeId>,
    pub last_child: Option<NodeId>,
    /// At the time of insertion.
    pub depth: u32,
}

#[derive(Debug)]
pub enum Data {
    /// The document, or the content of a `template`, which is kept as the template's child.
    Fragment,
    Element(Element),
    Text(StrTendril),
    Comment(StrTendril),
}

#[derive(Debug)]
pub struct Element {
    pub name: QualName,
    pub attributes: Vec<Attribute>,
}

impl Element {
    pub fn get(&self, name: &LocalName) -> Option<&str> {
        self.attributes.iter().find(|attribute| attribute.name.local == *name).map(|attribute| &*attribute.value)
    }

    /// For an attribute that each of many descendants looks up: as much of it as can matter.
    pub fn start_of(&self, name: &LocalName) -> Option<&str> {
        self.get(name).and_then(|value| value.get(..value.floor_char_boundary(128)))
    }

    pub fn has(&self, name: &LocalName) -> bool {
        self.get(name).is_some()
    }

    /// Whether the attribute has this value, in any letter case.
    pub fn says(&self, name: &LocalName, value: &str) -> bool {
        self.get(name).is_some_and(|own| own.eq_ignore_ascii_case(value))
    }

    pub fn is_html(&self) -> bool {
        self.name.ns == ns!(html)
    }

    pub fn is_svg(&self) -> bool {
        self.name.ns == ns!(svg)
    }

    /// Whether this is the HTML element of that name.
    pub fn is(&self, name: &LocalName) -> bool {
        self.name.local == *name && self.is_html()
    }
}

impl Dom {
    pub const DOCUMENT: NodeId = NodeId(0);

    pub fn with_capacity(nodes: usize) -> Self {
        let mut dom = Self {
            nodes: Vec::with_capacity(nodes),
            quirks: false,
            body: None,
            has_templates: false,
            settings: Vec::new(),
        };
        dom.add(Data::Fragment);
        dom
    }

    pub fn add(&mut self, data: Data) -> NodeId {
        let id = NodeId(self.nodes.len() as u32);
        let node =
            Node { data, parent: None, previous: None, next: None, first_child: None, last_child: None, depth: 0 };
        self.nodes.push(node);
        id
    }

    /// Moves `id` into `parent`, ahead of `next` or else at the end.
    pub fn insert(&mut self, id: NodeId, parent: NodeId, next: Option<NodeId>) {
        self.detach(id);
        let previous = self.before(parent, next);
        let depth = self[parent].depth + 1;
        let node = &mut self[id];
        (node.parent, node.previous, node.next, node.depth) = (Some(parent), previous, next, depth);
        self.link(parent, previous, Some(id));
        self.link(parent, Some(id), next);
    }

    /// The node that an insertion at this place would follow.
    pub fn before(&self, parent: NodeId, next: Option<NodeId>) -> Option<NodeId> {
        next.map_or(self[parent].last_child, |next| self[next].previous)
    }

    pub fn detach(&mut self, id: NodeId) {
        let node = &mut self[id];
        if let (Some(parent), previous, next) = (node.parent.take(), node.previous.take(), node.next.take()) {
            self.link(parent, previous, next);
        }
    }

    fn link(&mut self, parent: NodeId, left: Option<NodeId>, right: Option<NodeId>) {
        match left {
            Some(left) => self[left].next = right,
            None => self[parent].first_child = right,
        }
        match right {
            Some(right) => self[right].previous = left,
            None => self[parent].last_child = left,
        }
    }

    pub fn element(&self, id: NodeId) -> Option<&Element> {
        match &self[id].data {
            Data::Element(element) => Some(element),
            _ => None,
        }
    }

    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self[id].first_child, |&child| self[child].next)
    }

    pub fn child_elements(&self, id: NodeId) -> impl Iterator<Item = (NodeId, &Element)> {
        self.children(id).filter_map(|child| Some((child, self.element(child)?)))
    }

    pub fn body(&self) -> Option<&Element> {
        self.element(self.body?)
    }

    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        successors(self[id].parent, |&node| self[node].parent)
    }

    /// `root` and all below it, in document order.
    pub fn subtree(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        successors(Some(root), move |&id| {
            let upward = successors(Some(id), |&node| self[node].parent);
            self[id].first_child.or_else(|| upward.take_while(|&node| node != root).find_map(|node| self[node].next))
        })
    }

    pub fn text(&self, id: NodeId) -> Option<&str> {
        match &self[id].data {
            Data::Text(text) => Some(text),
            _ => None,
        }
    }
}

impl Index<NodeId> for Dom {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl IndexMut<NodeId> for Dom {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0 as usize]
    }
}
