//! XML as a tree, under limits, and with no DTD and so no entities. Names are matched without their namespace.

use std::borrow::Cow;

use roxmltree::{Document, ParsingOptions};

use super::decode;

const MAX_NODES: u32 = 2_000_000;
const MAX_ATTRIBUTES: u32 = 256;
const MAX_NAMESPACES: u32 = 1 << 20;
/// The readers call themselves for each level.
const MAX_DEPTH: usize = 100;

pub(super) type Node<'a> = roxmltree::Node<'a, 'a>;

/// A byte order mark counts most, then the file's own declaration (XML 1.0, appendix F), then the mail's `charset`.
pub(super) fn decode<'a>(bytes: &'a [u8], charset: Option<&'a str>) -> Cow<'a, str> {
    let declared = || {
        let declaration = std::str::from_utf8(bytes.split(|byte| *byte == b'>').next()?).ok()?;
        declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)
    };
    let label = match bytes {
        [b'<', 0, ..] => Some("utf-16le"),
        [0, b'<', ..] => Some("utf-16be"),
        // Programs that save as UTF-8 often leave the declaration as it was.
        _ if std::str::from_utf8(bytes).is_ok() => None,
        _ => declared().or(charset).filter(|label| !label.to_ascii_lowercase().starts_with("utf-")),
    };
    decode::text(bytes, label)
}

pub(super) fn parse(text: &str) -> Option<Document<'_>> {
    let options = ParsingOptions {
        nodes_limit: MAX_NODES,
        attributes_limit: MAX_ATTRIBUTES,
        namespaces_limit: MAX_NAMESPACES,
        ..ParsingOptions::default()
    };
    let document = Document::parse_with_options(text.trim_matches(|c: char| c <= ' '), options).ok()?;
    is_within(MAX_DEPTH, document.root()).then_some(document)
}

fn is_within(depth: usize, node: Node) -> bool {
    node.children().all(|child| depth > 0 && is_within(depth - 1, child))
}

pub(super) fn name(node: Node<'_>) -> &str {
    node.tag_name().name()
}

/// A `*` at the start of `wanted` stands for any letters.
pub(super) fn children<'a>(node: Node<'a>, wanted: &'a str) -> impl Iterator<Item = Node<'a>> {
    node.children().filter(move |child| match wanted.strip_prefix('*') {
        Some(end) => name(*child).ends_with(end),
        None => name(*child) == wanted,
    })
}

/// Every element at the end of a path such as "Party/Name".
pub(super) fn all<'a>(node: Node<'a>, path: &'a str) -> Vec<Node<'a>> {
    path.split('/').fold(vec![node], |nodes, step| nodes.into_iter().flat_map(|node| children(node, step)).collect())
}

pub(super) fn first<'a>(node: Node<'a>, path: &'a str) -> Option<Node<'a>> {
    match path.split_once('/') {
        Some((step, rest)) => children(node, step).find_map(|child| first(child, rest)),
        None => children(node, path).next(),
    }
}

/// All the text in an element.
pub(super) fn text(node: Node) -> String {
    node.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect()
}

/// The texts at these paths, in their order and without the empty ones.
pub(super) fn texts<'a>(node: Node<'a>, paths: &'a [&str]) -> impl Iterator<Item = String> {
    let elements = paths.iter().flat_map(move |path| all(node, path));
    elements.map(|element| text(element).trim().to_owned()).filter(|text| !text.is_empty())
}
