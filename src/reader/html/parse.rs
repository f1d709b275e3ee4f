//! Runs html5ever within the limits. It is quadratic in the depth of nesting and in the attributes of a tag,
//! so it is fed in small pieces and watched from both sides: the tokens going in and the nodes coming out.

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell};
use std::collections::HashSet;

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use html5ever::{Attribute, LocalName, QualName, TokenizerResult, local_name, ns};

use super::OverLimit;
use super::dom::{Data, Dom, Element, NodeId};
use super::limits::{self, Budget};

const PIECE_BYTES: usize = 8192;

pub fn document(html: &str, budget: &Budget) -> Result<Dom, OverLimit> {
    let sink = Sink {
        dom: RefCell::new(Dom::with_capacity((html.len() / 32).min(1 << 16))),
        budget,
        elements: Cell::new(0),
        newest: Cell::new(Dom::DOCUMENT),
        html_annotations: RefCell::default(),
        nameless: RefCell::new(QualName::new(None, ns!(), local_name!(""))),
    };
    // No mail client runs scripts, so `noscript` holds markup.
    let builder = TreeBuilder::new(sink, TreeBuilderOpts { scripting_enabled: false, ..Default::default() });
    let guard = Guard { builder, progressed: Cell::new(false), names: RefCell::default() };
    // The tokenizer would drop a byte order mark at the start of every piece.
    let tokenizer = Tokenizer::new(guard, TokenizerOpts { discard_bom: false, ..Default::default() });
    let queue = BufferQueue::default();
    let mut rest = html.trim_start_matches('\u{feff}');
    let mut counted = false;
    while !rest.is_empty() {
        budget.check()?;
        let (piece, later) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
        rest = later;
        // Each is looked up in the table of character references.
        budget.spend(20 * memchr::memchr_iter(b'&', piece.as_bytes()).count());
        queue.push_back(piece.into());
        while !matches!(tokenizer.feed(&queue), TokenizerResult::Done) {}
        // A piece without a token is mostly a `data:` URL, but may be a tag that is still growing.
        if !tokenizer.sink.progressed.take() && !counted {
            counted = true;
            // The bound is loose, so it only stops the worst. The guard counts exactly once the tag is complete.
            budget.within(limits::ATTRIBUTES, most_attributes(html) / 16);
        }
    }
    tokenizer.end();
    budget.check()?;
    Ok(tokenizer.sink.builder.sink.finish())
}

/// An upper bound on the attributes of any one tag. Whether a `<` opens a tag depends on the tree, so this follows
/// every reading at once, keeping the highest count for each state of the tokenizer.
fn most_attributes(html: &str) -> usize {
    const TAG: usize = 0;
    const BETWEEN: usize = 1;
    const NAME: usize = 2;
    const AFTER_NAME: usize = 3;
    const BEFORE_VALUE: usize = 4;
    const BARE: usize = 5;
    const DOUBLE: usize = 6;
    const SINGLE: usize = 7;
    // One more than the count; zero means that no reading is in that state.
    let mut counts = [0u32; 8];
    let (mut most, mut previous, mut earlier) = (0, 0, 0);
    for byte in html.bytes() {
        // A run of letters and digits moves no state after its second.
        let settled = [byte, previous, earlier].iter().all(u8::is_ascii_alphanumeric);
        if !settled {
            let mut next = [0; 8];
            next[TAG] = u32::from(byte.is_ascii_alphabetic() && (previous == b'<' || [earlier, previous] == *b"</"));
            for (state, count) in counts.into_iter().enumerate().filter(|&(_, count)| count > 0) {
                let (to, added) = match (state, byte) {
                    (DOUBLE, b'"') | (SINGLE, b'\'') => (BETWEEN, 0),
                    (DOUBLE | SINGLE, _) => (state, 0),
                    (_, b'>') => continue,
                    (NAME | AFTER_NAME, _) if byte.is_ascii_whitespace() => (AFTER_NAME, 0),
                    (BEFORE_VALUE, _) if byte.is_ascii_whitespace() => (state, 0),
                    _ if byte.is_ascii_whitespace() => (BETWEEN, 0),
                    (BEFORE_VALUE, b'"') => (DOUBLE, 0),
                    (BEFORE_VALUE, b'\'') => (SINGLE, 0),
                    (BEFORE_VALUE | BARE, _) => (BARE, 0),
                    (_, b'/') => (BETWEEN, 0),
                    (NAME | AFTER_NAME, b'=') => (BEFORE_VALUE, 0),
                    (TAG | NAME, _) => (state, 0),
                    _ => (NAME, 1),
                };
                next[to] = next[to].max(count + added);
                most = most.max(count + added);
            }
            counts = next;
        }
        (earlier, previous) = (previous, byte);
    }
    most as usize
}

/// Stands between the tokenizer and the tree builder.
struct Guard<'a> {
    builder: TreeBuilder<NodeId, Sink<'a>>,
    progressed: Cell<bool>,
    /// Names that html5ever does not know go into a global table with a fixed number of buckets.
    names: RefCell<HashSet<LocalName>>,
}

impl Guard<'_> {
    fn charge(&self, tag: &Tag) {
        let Sink { budget, dom, newest, .. } = &self.builder.sink;
        let count = tag.attrs.len();
        budget.within(limits::ATTRIBUTES, count);
        budget.spend(8 + count * (8 + count / 8));
        let names = tag.attrs.iter().map(|attribute| &attribute.name.local).chain([&tag.name]);
        for name in names.filter(|name| name.is_dynamic()) {
            let mut seen = self.names.borrow_mut();
            seen.insert(name.clone());
            budget.within(limits::NAMES, seen.len());
        }
        // Each of these is compared with every open one of its name, by copying and sorting the attributes of both.
        let formats = matches!(
            &*tag.name,
            "b" | "big" | "code" | "em" | "font" | "i" | "nobr" | "s" | "small" | "strike" | "strong" | "tt" | "u"
        );
        if formats && tag.kind == TagKind::StartTag {
            let dom = dom.borrow();
            let open = dom.ancestors(newest.get()).filter_map(|id| dom.element(id));
            let copies =
                |other: &Element| if other.name.local == tag.name { 1 + count + other.attributes.len() } else { 0 };
            budget.spend(open.map(|other| 1 + 20 * copies(other)).sum());
        }
    }
}

impl TokenSink for Guard<'_> {
    type Handle = NodeId;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<NodeId> {
        match &token {
            Token::ParseError(_) => {
                self.builder.sink.budget.spend(16);
                return TokenSinkResult::Continue;
            }
            Token::TagToken(tag) => self.charge(tag),
            _ => {}
        }
        self.progressed.set(true);
        if self.builder.sink.budget.spend(4) {
            self.builder.process_token(token, line)
        } else {
            TokenSinkResult::Continue
        }
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

struct Sink<'a> {
    dom: RefCell<Dom>,
    budget: &'a Budget,
    elements: Cell<usize>,
    newest: Cell<NodeId>,
    html_annotations: RefCell<HashSet<NodeId>>,
    /// The answer if html5ever asks for the name of something that is not an element.
    nameless: RefCell<QualName>,
}

impl Sink<'_> {
    fn add(&self, data: Data) -> NodeId {
        self.elements.set(self.elements.get() + 1);
        self.budget.within(limits::ELEMENTS, self.elements.get());
        self.dom.borrow_mut().add(data)
    }

    fn insert(&self, child: NodeOrText<NodeId>, parent: NodeId, next: Option<NodeId>) {
        let mut dom = self.dom.borrow_mut();
        let id = match child {
            NodeOrText::AppendNode(id) => id,
            NodeOrText::AppendText(text) => {
                if let Some(previous) = dom.before(parent, next)
                    && let Data::Text(earlier) = &mut dom[previous].data
                {
                    return earlier.push_tendril(&text);
                }
                dom.add(Data::Text(text))
            }
        };
        dom.insert(id, parent, next);
        self.newest.set(id);
        self.budget.within(limits::NESTING, dom[parent].depth as usize);
    }
}

impl TreeSink for Sink<'_> {
    type Handle = NodeId;
    type Output = Dom;
    type ElemName<'a>
        = Ref<'a, QualName>
    where
        Self: 'a;

    fn finish(self) -> Dom {
        self.dom.into_inner()
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn get_document(&self) -> NodeId {
        Dom::DOCUMENT
    }

    // The tree builder calls this or `same_node` at each step of its searches through the open elements.
    fn elem_name<'a>(&'a self, id: &'a NodeId) -> Ref<'a, QualName> {
        self.budget.spend(1);
        Ref::filter_map(self.dom.borrow(), |dom| Some(&dom.element(*id)?.name))
            .unwrap_or_else(|_| self.nameless.borrow())
    }

    fn same_node(&self, a: &NodeId, b: &NodeId) -> bool {
        self.budget.spend(1);
        a == b
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, flags: ElementFlags) -> NodeId {
        // An unclosed formatting element is copied into each later block, attributes and all.
        self.budget.spend(attributes.iter().map(|attribute| 4 + attribute.value.len() / 2).sum());
        let setting = matches!(name.local, local_name!("style") | local_name!("meta") | local_name!("base"));
        let is_body = name.local == local_name!("body") && name.ns == ns!(html);
        let id = self.add(Data::Element(Element { name, attributes }));
        let mut dom = self.dom.borrow_mut();
        dom.has_templates |= flags.template;
        if is_body {
            dom.body = Some(id);
        }
        if setting {
            dom.settings.push(id);
        }
        if flags.mathml_annotation_xml_integration_point {
            self.html_annotations.borrow_mut().insert(id);
        }
        id
    }

    fn create_comment(&self, text: StrTendril) -> NodeId {
        self.add(Data::Comment(text))
    }

    fn create_pi(&self, _: StrTendril, text: StrTendril) -> NodeId {
        self.create_comment(text)
    }

    fn append(&self, parent: &NodeId, child: NodeOrText<NodeId>) {
        self.insert(child, *parent, None);
    }

    fn append_before_sibling(&self, sibling: &NodeId, child: NodeOrText<NodeId>) {
        let parent = self.dom.borrow()[*sibling].parent;
        if let Some(parent) = parent {
            self.insert(child, parent, Some(*sibling));
        }
    }

    fn append_based_on_parent_node(&self, element: &NodeId, previous: &NodeId, child: NodeOrText<NodeId>) {
        let attached = self.dom.borrow()[*element].parent.is_some();
        if attached { self.append_before_sibling(element, child) } else { self.append(previous, child) }
    }

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn get_template_contents(&self, template: &NodeId) -> NodeId {
        let mut dom = self.dom.borrow_mut();
        dom[*template].first_child.unwrap_or_else(|| {
            let content = dom.add(Data::Fragment);
            dom.insert(content, *template, None);
            content
        })
    }

    fn set_quirks_mode(&self, mode: QuirksMode) {
        self.dom.borrow_mut().quirks = mode == QuirksMode::Quirks;
    }

    fn add_attrs_if_missing(&self, id: &NodeId, attributes: Vec<Attribute>) {
        if let Data::Element(element) = &mut self.dom.borrow_mut()[*id].data {
            for attribute in attributes {
                if self.budget.spend(element.attributes.len()) && !element.has(&attribute.name.local) {
                    element.attributes.push(attribute);
                }
            }
            self.budget.within(limits::ATTRIBUTES, element.attributes.len());
        }
    }

    fn remove_from_parent(&self, id: &NodeId) {
        self.dom.borrow_mut().detach(*id);
    }

    fn reparent_children(&self, from: &NodeId, to: &NodeId) {
        let mut dom = self.dom.borrow_mut();
        while let Some(child) = dom[*from].first_child {
            self.budget.spend(2);
            dom.insert(child, *to, None);
        }
    }

    fn is_mathml_annotation_xml_integration_point(&self, id: &NodeId) -> bool {
        self.html_annotations.borrow().contains(id)
    }

    fn allow_declarative_shadow_roots(&self, _: &NodeId) -> bool {
        false
    }
}
