//! OpenDocument's texts and spreadsheets (ISO 26300), as they are with all changes accepted.

use super::package::Package;
use super::style::{Paint, Style, Styles};
use super::writer::Writer;
use crate::reader::document::MIN_POINTS;
use crate::reader::xml::{self, Node};

/// A file says "and so on" for a million empty cells.
const MAX_REPEATS: usize = 64;
const MAX_COLUMNS: usize = 16_384;
/// In points, for a size that is given in percent.
const USUAL_SIZE: f64 = 12.0;

pub(super) fn read(package: &mut Package, writer: &mut Writer) -> Option<()> {
    let (content, shared) = (package.text("content.xml")?, package.text("styles.xml"));
    let content = xml::parse(&content)?;
    let shared = match &shared {
        Some(text) => Some(xml::parse(text)?),
        None => None,
    };
    let (content, shared) = (content.root_element(), shared.as_ref().map(|shared| shared.root_element()));
    let body = xml::first(content, "body/text").or_else(|| xml::first(content, "body/spreadsheet"))?;
    let layout = shared.and_then(|shared| xml::first(shared, "automatic-styles/page-layout"));
    let page = Style::default().on(layout.and_then(|layout| style(layout).paper));
    Walk::new(shared, content).children(body, page, writer);

    // A spreadsheet shows its header only in print.
    if let Some(shared) = shared.filter(|_| xml::name(body) == "text") {
        let (walk, master) = (Walk::new(Some(shared), shared), xml::first(shared, "master-styles/master-page"));
        let margins =
            master.iter().flat_map(Node::children).filter(|margin| margin.attribute("display") != Some("false"));
        margins.for_each(|margin| walk.children(margin, page, writer));
    }
    Some(())
}

struct Walk {
    /// By family and name. The empty name is the family's default.
    styles: Styles,
}

/// The style of a column's cells, and whether it is hidden.
type Column<'a> = (Option<&'a str>, bool);

impl Walk {
    /// `own` is the file whose automatic styles count.
    fn new(shared: Option<Node>, own: Node) -> Self {
        let mut styles = Styles::default();
        let lists = shared.and_then(|shared| xml::first(shared, "styles")).into_iter();
        for node in lists.chain(xml::first(own, "automatic-styles")).flat_map(|list| list.children()) {
            if let Some(family) = node.attribute("family") {
                let name = node.attribute("name");
                let parent =
                    name.map(|_| format!("{family} {}", node.attribute("parent-style-name").unwrap_or_default()));
                styles.add(format!("{family} {}", name.unwrap_or_default()), style(node), parent);
            }
        }
        Self { styles }
    }

    fn style_of(&self, family: &str, node: Node) -> Style {
        self.styles.get(&format!("{family} {}", node.attribute("style-name").unwrap_or_default()))
    }

    fn children(&self, parent: Node, style: Style, writer: &mut Writer) {
        parent.children().for_each(|child| self.element(child, style, writer));
    }

    fn element(&self, node: Node, style: Style, writer: &mut Writer) {
        match xml::name(node) {
            "" if node.is_text() => {
                let is_in_text = node.ancestors().any(|outer| matches!(xml::name(outer), "p" | "h"));
                let text = node.text().filter(|_| is_in_text).unwrap_or_default();
                writer.write(&text.replace(['\r', '\n', '\t'], " "), style);
            }
            "s" => writer.write(" ", style),
            "tab" => writer.tab(style),
            "line-break" => writer.write("\n", style),
            "p" | "h" => {
                let is_hidden =
                    xml::children(node, "hidden-paragraph").any(|field| field.attribute("is-hidden") != Some("false"));
                let own = self.style_of("paragraph", node);
                // The default yields to the style of a spreadsheet's cell.
                let inner = if node.has_attribute("style-name") { style.with(own) } else { own.with(style) };
                self.children(node, inner.removed_if(is_hidden), writer);
                writer.write("\n", style);
            }
            "span" => self.children(node, style.with(self.style_of("text", node)), writer),
            "a" => {
                let (url, style) =
                    (node.attribute("href").unwrap_or_default(), style.with(self.style_of("text", node)));
                writer.link(url, |writer| self.children(node, style, writer));
            }
            "table" => self.table(node, style.with(self.style_of("table", node)), writer),
            "section" => {
                let is_hidden = node.attribute("display").is_some_and(|display| display != "true");
                self.children(node, style.with(self.style_of("section", node)).removed_if(is_hidden), writer);
            }
            "frame" | "custom-shape" | "rect" => {
                let is_speck = ["width", "height"]
                    .iter()
                    .filter_map(|side| points(node.attribute(*side)?))
                    .any(|side| side < MIN_POINTS);
                self.children(node, style.with(self.style_of("graphic", node)).removed_if(is_speck), writer);
            }
            "text-box" | "note-body" => {
                writer.write("\n", style);
                self.children(node, style, writer);
            }
            "image" => node.attribute("href").into_iter().for_each(|path| writer.picture(path, style)),
            "tracked-changes" => self.children(node, style.removed_if(true), writer),
            "hidden-text" if node.attribute("is-hidden") != Some("false") => {
                writer.write(node.attribute("string-value").unwrap_or(&xml::text(node)), style.removed_if(true));
            }
            "annotation" | "desc" | "content-validations" => writer.set_aside(&xml::text(node)),
            "title" if node.parent().is_some_and(|outer| xml::name(outer) == "frame") => {
                writer.set_aside(&xml::text(node))
            }
            "note-citation" | "change-info" | "binary-data" | "script" | "forms" => {}
            _ => self.children(node, style, writer),
        }
    }

    fn table(&self, table: Node, style: Style, writer: &mut Writer) {
        let repeats = |node: Node, what| node.attribute(what).and_then(|count| count.parse().ok()).unwrap_or(1usize);
        let is_hidden = |node: Node, family| {
            node.attribute("visibility").is_some_and(|state| state != "visible")
                || self.style_of(family, node).is_removed
        };
        let mut parts = Vec::new();
        flatten(table, &mut parts);
        let mut columns: Vec<Column> = Vec::new();
        for column in parts.iter().copied().filter(|part| xml::name(*part) == "table-column") {
            let count = columns.len().saturating_add(repeats(column, "number-columns-repeated")).min(MAX_COLUMNS);
            columns.resize(count, (column.attribute("default-cell-style-name"), is_hidden(column, "table-column")));
        }
        for row in parts.iter().copied().filter(|part| xml::name(*part) == "table-row") {
            let style = style.with(self.style_of("table-row", row)).removed_if(is_hidden(row, "table-row"));
            let (mut cells, mut column) = (Vec::new(), 0usize);
            for cell in xml::children(row, "*table-cell") {
                let (usual, is_hidden) = columns.get(column).copied().unwrap_or_default();
                let name = cell.attribute("style-name").or(row.attribute("default-cell-style-name")).or(usual);
                let own = self.styles.get(&format!("table-cell {}", name.unwrap_or_default()));
                let is_hidden = is_hidden || xml::name(cell) == "covered-table-cell";
                let text = writer.capture(|writer| self.children(cell, style.with(own).removed_if(is_hidden), writer));
                let count = repeats(cell, "number-columns-repeated");
                column = column.saturating_add(count);
                // Only a short text is worth repeating.
                let count = if is_hidden { 0 } else { count.min(MAX_REPEATS).min(1 + 1000 / (1 + text.len())) };
                cells.extend(std::iter::repeat_n(text, count).take(MAX_COLUMNS - cells.len()));
            }
            cells.truncate(cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1));
            if !writer.row(&cells) {
                break;
            }
        }
    }
}

/// The rows and columns of a table, without the groups around them.
fn flatten<'a>(group: Node<'a>, parts: &mut Vec<Node<'a>>) {
    for part in group.children() {
        match xml::name(part) {
            "table-row" | "table-column" => parts.push(part),
            _ => flatten(part, parts),
        }
    }
}

/// A style keeps its properties in one element for text, one for paragraphs, and so on.
fn style(node: Node) -> Style {
    let value = |name: &str| node.children().filter_map(|properties| properties.attribute(name)).next_back();
    let is_set = |name| value(name).map(|value| value != "none");
    let fill = match value("fill") {
        Some("solid") => Some(value("fill-color").and_then(Paint::of_hex).unwrap_or(Paint::Unknown)),
        Some("none") | None => None,
        Some(_) => Some(Paint::Unknown),
    };
    let is_automatic = value("use-window-font-color") == Some("true");
    let is_flat = ["row-height", "column-width"]
        .into_iter()
        .filter_map(|side| points(value(side)?))
        .any(|side| side < MIN_POINTS);
    let is_clear = xml::first(node, "text-properties").and_then(|text| text.attribute("opacity")) == Some("0%");
    Style {
        ink: if is_automatic { Some(Paint::Unknown) } else { value("color").and_then(Paint::of_hex) },
        paper: value("background-color").and_then(Paint::of_hex).or(fill),
        points: value("font-size").and_then(points),
        is_hidden: value("display").map(|display| display != "true").max(is_clear.then_some(true)),
        is_struck: is_set("text-line-through-style"),
        is_raised: value("text-position").map(|place| !place.starts_with(['0', '-']) && !place.starts_with("sub")),
        is_removed: is_flat || value("display") == Some("false"),
    }
}

fn points(length: &str) -> Option<f64> {
    let units = [("pt", 1.0), ("in", 72.0), ("cm", 28.35), ("mm", 2.835), ("px", 0.75), ("%", USUAL_SIZE / 100.0)];
    units.iter().find_map(|(unit, points)| Some(length.strip_suffix(unit)?.parse::<f64>().ok()? * points))
}
