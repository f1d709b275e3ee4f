//! Walks the tree once, styling each element and laying it out.

use html5ever::local_name;

use super::super::OverLimit;
use super::super::css::condition::Screen;
use super::super::css::effect::Generated;
use super::super::css::property::{Property, Value};
use super::super::css::selector::Pseudo;
use super::super::dom::{Data, Dom, Element, NodeId};
use super::super::limits::{self, Budget};
use super::super::style::{Cascade, Style, Styles};
use super::boxes::{Boxes, Open};
use super::flow::Source;
use super::rendered::{self, Children};
use super::{Group, Item, Layout};

/// An element whose children are being walked.
struct Frame {
    id: NodeId,
    next: Option<NodeId>,
    styles: Styles,
    children: Children,
    open: Open,
    group: Option<Group>,
    is_struck: bool,
    /// For an ordered list, the number of its next item.
    count: Option<i64>,
}

struct Walk<'a, 'c> {
    dom: &'a Dom,
    cascade: &'c mut Cascade<'a>,
    budget: &'c Budget,
    boxes: Boxes,
    /// The root has an overflow rule, so the body keeps its own.
    root_scrolls: bool,
}

pub fn lay_out<'a>(
    dom: &'a Dom,
    cascade: &mut Cascade<'a>,
    screen: Screen,
    budget: &Budget,
) -> Result<Layout, OverLimit> {
    let (id, styles) = (Dom::DOCUMENT, cascade.start(screen));
    let mut stack = Vec::with_capacity(64);
    stack.push(Frame {
        id,
        next: dom[id].first_child,
        styles,
        children: Children::All,
        open: Open::Nothing,
        group: None,
        is_struck: false,
        count: None,
    });
    let mut walk = Walk { dom, cascade, budget, boxes: Boxes::new(screen.size()), root_scrolls: false };
    while let Some(frame) = stack.last_mut() {
        if let Some(id) = frame.next {
            frame.next = dom[id].next;
            if let Some(entered) = walk.visit(id, frame) {
                stack.push(entered);
            }
        } else if let Some(frame) = stack.pop() {
            walk.leave(frame);
        }
        budget.within(limits::PIECES, walk.boxes.layout.pieces());
        budget.within(limits::NESTING, stack.len().saturating_sub(2));

        budget.check()?;
    }
    Ok(walk.boxes.layout)
}

impl<'a> Walk<'a, '_> {
    fn visit(&mut self, id: NodeId, parent: &mut Frame) -> Option<Frame> {
        match &self.dom[id].data {
            _ if !parent.children.include(self.dom, id) => self.skip(id),
            Data::Text(text) => {
                self.budget.spend(parent.styles.own.weight);
                let source = Source {
                    node: id,
                    area: self.boxes.area,
                    style: &parent.styles.own,
                    in_svg: parent.children == Children::Lettering,
                };
                self.boxes.flow.text(source, text, &mut self.boxes.layout);
            }
            Data::Element(element) => return self.enter(id, element, parent),
            Data::Comment(_) | Data::Fragment => self.skip(id),
        }
        None
    }

    fn enter(&mut self, id: NodeId, element: &'a Element, parent: &mut Frame) -> Option<Frame> {
        let mut styles = self.cascade.styles(id, element, &parent.styles.own);
        let display = styles.own.word(Property::Display);
        let collapsed = display.starts_with("table-row") && styles.own.word(Property::Visibility) == "collapse";
        if matches!(display, "none" | "table-column" | "table-column-group") || collapsed {
            self.skip(id);
            return None;
        }
        self.labels(element);
        if element.is(&local_name!("br")) {
            self.boxes.flow.line_break(&parent.styles.own, &mut self.boxes.layout);
            return None;
        }
        if element.is(&local_name!("html")) || element.is(&local_name!("body")) {
            self.style_page(&mut styles.own, parent.id == Dom::DOCUMENT);
        }
        let style = &styles.own;
        let group = match element.name.local {
            local_name!("blockquote") => Some(Group::Quote),
            local_name!("a") if element.has(&local_name!("href")) => Some(Group::Link(id)),
            _ => None,
        };
        self.boxes.layout.items.extend(group.map(Item::Open));
        let is_struck = style.word(Property::TextDecoration) == "line-through";
        self.boxes.layout.items.extend(is_struck.then_some(Item::Open(Group::Struck)));
        let open = self.boxes.open(style, rendered::replaced_size(element, style));
        if element.is(&local_name!("img")) && style.is_visible() {
            self.boxes.layout.items.push(Item::Picture(id, self.boxes.area));
        }
        if display == "list-item" {
            self.boxes.layout.items.push(Item::Marker(parent.count));
            parent.count = parent.count.map(|count| count.saturating_add(1));
        }
        if let (Open::Block(_), Some(first_line)) = (&open, styles.pseudo(Pseudo::FirstLine)) {
            self.boxes.flow.first_line = Some([style.ink(false), first_line.ink(false)]);
        }
        let children = Children::of(self.dom, id, element, &styles, parent.children);
        if children == Children::All {
            self.generate(id, styles.pseudo(Pseudo::Before));
        }
        if let Some(text) = rendered::input_text(element) {
            self.text(id, style, text);
        }
        let start = || element.get(&local_name!("start")).and_then(|start| start.trim().parse().ok()).unwrap_or(1);
        let count = element.is(&local_name!("ol")).then(start);
        Some(Frame { id, next: self.dom[id].first_child, styles, children, open, group, is_struck, count })
    }

    fn leave(&mut self, frame: Frame) {
        if frame.children == Children::All {
            self.generate(frame.id, frame.styles.pseudo(Pseudo::After));
        }
        self.boxes.close(frame.open, &frame.styles.own);
        self.boxes.layout.items.extend(frame.is_struck.then_some(Item::Close(Group::Struck)));
        self.boxes.layout.items.extend(frame.group.map(Item::Close));
    }

    /// The root gives its background and its overflow rule to the screen. If it has none, the body does.
    fn style_page(&mut self, style: &mut Style, is_root: bool) {
        let layout = &mut self.boxes.layout;
        if layout.canvas.is_none() {
            layout.canvas = style.take_background();
        }
        layout.right_to_left = style.word(Property::Direction) == "rtl";
        if is_root {
            (layout.dark, self.root_scrolls) = (style.dark, style.has_overflow_rule());
        }
        if style.has_overflow_rule() && (is_root || !self.root_scrolls) {
            style.drop_overflow_rule();
        }
    }

    fn text(&mut self, node: NodeId, style: &Style, text: &str) {
        self.boxes.flow.text(
            Source { node, area: self.boxes.area, style, in_svg: false },
            text,
            &mut self.boxes.layout,
        );
    }

    /// `::before` and `::after`
    fn generate(&mut self, id: NodeId, style: Option<&Style>) {
        let Some(style) = style.filter(|style| style.word(Property::Display) != "none") else { return };
        let (Some(Value::Content(parts)), Some(element)) = (style.get(Property::Content), self.dom.element(id)) else {
            return;
        };
        let open = self.boxes.open(style, None);
        for part in parts.iter() {
            let text = match part {
                Generated::Text(text) => text,
                Generated::Attribute(name) => element.get(name).unwrap_or_default(),
                Generated::Picture => "",
            };
            if self.budget.spend(style.weight + 2 * text.len()) {
                self.text(id, style, text);
            }
        }
        self.boxes.close(open, style);
    }

    /// Keeps the text of a subtree that has no boxes.
    fn skip(&mut self, root: NodeId) {
        let dom = self.dom;
        let parts_words = |id: Option<NodeId>| {
            id.and_then(|id| dom.element(id)).is_some_and(|element| !rendered::is_phrasing(element))
        };
        for id in dom.subtree(root) {
            let (layout, parent) = (&mut self.boxes.layout, dom[id].parent.and_then(|parent| dom.element(parent)));
            if id != root && parts_words(dom[id].previous) || parts_words(Some(id)) {
                layout.items.push(Item::Space(false));
            }
            match &dom[id].data {
                Data::Text(text) if text.trim_ascii().is_empty() => layout.items.push(Item::Space(false)),
                Data::Text(_) if parent.is_some_and(|parent| parent.name.local == local_name!("style")) => {}
                Data::Text(text) if parent.is_some_and(rendered::is_markup) => self.markup(text),
                Data::Text(text) => {
                    let range = layout.keep(text);
                    layout.items.push(Item::Unrendered(id, range));
                }
                Data::Comment(text)
                    if text.starts_with("[if") || text.starts_with("[endif") || text.starts_with("<![endif") =>
                {
                    self.markup(&conditional_text(text));
                }
                Data::Comment(text) => self.markup(text),
                Data::Element(element) => self.labels(element),
                Data::Fragment => {}
            }
        }
        if parts_words(Some(root)) {
            self.boxes.layout.items.push(Item::Space(false));
        }
    }

    fn labels(&mut self, element: &Element) {
        for attribute in &element.attributes {
            let is_label =
                matches!(attribute.name.local, local_name!("alt") | local_name!("title") | local_name!("aria-label"));
            if is_label
                || (attribute.name.local == local_name!("value") && element.says(&local_name!("type"), "hidden"))
            {
                self.markup(&attribute.value);
            }
        }
    }

    fn markup(&mut self, text: &str) {
        if !text.trim_ascii().is_empty() {
            let range = self.boxes.layout.keep(text);
            self.boxes.layout.items.push(Item::Markup(range));
        }
    }
}

/// The words of an Outlook-only block, without its condition, tags and styles.
fn conditional_text(comment: &str) -> String {
    let mut text = String::new();
    for part in comment.split('<') {
        let (tag, after) = part.split_once('>').unwrap_or_else(|| part.split_once(']').unwrap_or(("", part)));
        if !tag.starts_with("style") && !tag.starts_with("o:PixelsPerInch") {
            text.extend(after.split("&nbsp;").flat_map(|words| [words, " "]));
        }
    }
    text
}
