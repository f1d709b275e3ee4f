//! Excel's workbooks (ECMA-376 part 1, section 18): the values as they were last worked out, sheet by sheet.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use super::number_format::NumberFormat;
use super::package::Package;
use super::style::{Paint, Style};
use super::word::{is_on, switch};
use super::writer::Writer;
use crate::reader::document::{MIN_POINTS, PAPER};
use crate::reader::xml::{self, Node};

const MAX_COLUMNS: usize = 16_384;
/// In letters.
const MIN_WIDTH: f64 = 0.5;
const MAX_TABLES: usize = 20;

/// The runs of a cell's text.
type Text = Vec<(String, Style)>;

#[derive(Default)]
struct Book {
    texts: Vec<Text>,
    styles: Vec<(Style, NumberFormat)>,
    counts_from_1904: bool,
}

pub(super) fn read(package: &mut Package, path: &str, root: Node, writer: &mut Writer) -> Option<()> {
    let relations = package.relations(path);
    let counts_from_1904 =
        xml::first(root, "workbookPr").and_then(|book| book.attribute("date1904")).is_some_and(is_on);
    let mut book = Book { counts_from_1904, ..Book::default() };
    if let Some(path) = relations.of_kind("sharedStrings").next() {
        book.texts = package.with_xml(path, |texts| xml::children(texts, "si").map(text).collect())?;
    }
    if let Some(path) = relations.of_kind("styles").next() {
        book.styles = package.with_xml(path, styles)?;
    }
    let sheets = xml::all(root, "sheets/sheet");
    for sheet in &sheets {
        let style = Style::default().removed_if(sheet.attribute("state").is_some_and(|state| state != "visible"));
        let path = relations.target(*sheet, "id")?;
        let parts = package.relations(path);
        let heading = |table: Node| {
            xml::first(table, "tableStyleInfo")?;
            table.attribute("ref")?.split(':').next()?.trim_start_matches(char::is_alphabetic).parse::<u32>().ok()
        };
        let tables = parts.of_kind("table").take(MAX_TABLES);
        let headings: Vec<_> = tables.filter_map(|path| package.with_xml(path, heading)?).collect();
        if sheets.len() > 1 && style.takes_room() {
            writer.write(&format!("\n[Sheet: {}]\n", sheet.attribute("name").unwrap_or_default()), style);
        }
        package.with_xml(path, |sheet| book.sheet(sheet, style, &headings, writer))?;
        for path in parts.of_kind("comments") {
            package.with_xml(path, |root| {
                xml::texts(root, &["commentList/comment"]).for_each(|note| writer.set_aside(&note))
            });
        }
    }
    Some(())
}

impl Book {
    /// A table's style shades its row of `headings`.
    fn sheet(&self, sheet: Node, style: Style, headings: &[u32], writer: &mut Writer) {
        let is_hidden = |node: Node, size, least| {
            node.attribute("hidden").is_some_and(is_on) || number(node, size).is_some_and(|size: f64| size < least)
        };
        let hidden = xml::all(sheet, "cols/col").into_iter().filter(|column| is_hidden(*column, "width", MIN_WIDTH));
        let mut hidden: Vec<RangeInclusive<usize>> =
            hidden.filter_map(|column| Some(number(column, "min")?..=number(column, "max")?)).collect();
        hidden.sort_by_key(|columns| *columns.start());

        let mut rows = Vec::new();
        for row in xml::all(sheet, "sheetData/row") {
            let is_heading = number(row, "r").is_some_and(|row| headings.contains(&row));
            let style = style.removed_if(is_hidden(row, "ht", MIN_POINTS)).on(is_heading.then_some(Paint::Unknown));
            let (mut cells, mut column) = (HashMap::new(), 0);
            for cell in xml::children(row, "c") {
                column = cell.attribute("r").map_or(column + 1, column_of);
                let nearest = hidden.partition_point(|columns| *columns.start() <= column).wrapping_sub(1);
                let style = style.removed_if(hidden.get(nearest).is_some_and(|columns| columns.contains(&column)));
                let text = writer.capture(|writer| self.cell(cell, style, writer));
                if !text.trim().is_empty() {
                    cells.insert(column, text);
                }
            }
            rows.extend((!cells.is_empty()).then_some(cells));
        }
        let columns: BTreeSet<_> = rows.iter().flat_map(HashMap::keys).copied().collect();
        for mut cells in rows {
            let wanted = if cells.len() == 1 { cells.keys().copied().collect() } else { columns.clone() };
            let row: Vec<_> = wanted.iter().map(|column| cells.remove(column).unwrap_or_default()).collect();
            if !writer.row(&row) {
                break;
            }
        }
    }

    fn cell(&self, cell: Node, around: Style, writer: &mut Writer) {
        let usual = Default::default();
        let (own, format) = self.styles.get(number(cell, "s").unwrap_or(0)).unwrap_or(&usual);
        let value = xml::first(cell, "v").and_then(|value| value.text()).unwrap_or_default();
        let style = around.with(*own);
        let mut write = |text: &Text| {
            text.iter().for_each(|(run, own)| writer.write(run, style.with(*own).removed_if(format.hides_text)));
        };
        match (cell.attribute("t").unwrap_or("n"), value.parse()) {
            ("s", _) => value.parse().ok().and_then(|index: usize| self.texts.get(index)).into_iter().for_each(write),
            ("inlineStr", _) => xml::children(cell, "is").for_each(|inline| write(&text(inline))),
            ("n", Ok(number)) => {
                writer.write(&format.apply(number, self.counts_from_1904), style.removed_if(format.hides_numbers));
            }
            _ => writer.write(value, style.removed_if(format.hides_text)),
        }
    }
}

fn number<T: std::str::FromStr>(node: Node, attribute: &str) -> Option<T> {
    node.attribute(attribute)?.parse().ok()
}

/// 28 for "AB7".
fn column_of(cell: &str) -> usize {
    let letters = cell.bytes().take_while(u8::is_ascii_uppercase);
    letters.fold(0, |column, letter| MAX_COLUMNS.min(26 * column + usize::from(letter - b'A') + 1))
}

fn text(item: Node) -> Text {
    let run = |run| Some((xml::first(run, "t")?.text()?.into(), xml::first(run, "rPr").map_or_default(font)));
    [item].into_iter().chain(xml::children(item, "r")).filter_map(run).collect()
}

fn styles(root: Node) -> Vec<(Style, NumberFormat)> {
    let fonts: Vec<_> = xml::all(root, "fonts/font").into_iter().map(font).collect();
    let fills: Vec<_> = xml::all(root, "fills/fill").into_iter().map(fill).collect();
    let format =
        |format: Node| Some((number(format, "numFmtId")?, NumberFormat::parse(format.attribute("formatCode")?)));
    let formats: HashMap<u32, _> = xml::all(root, "numFmts/numFmt").into_iter().filter_map(format).collect();
    let style = |style| {
        let font = fonts.get(number(style, "fontId").unwrap_or(0)).copied().unwrap_or_default();
        let format = number(style, "numFmtId").unwrap_or(0);
        let format = formats.get(&format).cloned().unwrap_or_else(|| NumberFormat::built_in(format));
        (font.on(fills.get(number(style, "fillId").unwrap_or(0)).copied().flatten()), format)
    };
    xml::all(root, "cellXfs/xf").into_iter().map(style).collect()
}

fn font(font: Node) -> Style {
    Style {
        ink: xml::first(font, "color").map(paint),
        points: xml::first(font, "sz").and_then(|size| number(size, "val")),
        is_struck: switch(font, "strike"),
        is_raised: xml::first(font, "vertAlign").map(|place| place.attribute("val") == Some("superscript")),
        ..Style::default()
    }
}

fn fill(fill: Node) -> Option<Paint> {
    let pattern = fill.first_element_child()?;
    match pattern.attribute("patternType") {
        Some("solid") => Some(xml::first(pattern, "fgColor").map_or(Paint::Unknown, paint)),
        Some("none") | None if xml::name(pattern) == "patternFill" => None,
        _ => Some(Paint::Unknown),
    }
}

/// Of the colours of the theme and the palette, only white and black are known.
fn paint(colour: Node) -> Paint {
    let tint: f32 = number(colour, "tint").unwrap_or(0.0);
    match (number(colour, "theme"), number(colour, "indexed")) {
        (Some(0), _) | (_, Some(1 | 9 | 65)) => Paint::Plain(PAPER.map(|white| white + tint.min(0.0))),
        (Some(1), _) | (_, Some(0 | 8)) => Paint::Plain([tint.max(0.0); 3]),
        _ => colour.attribute("rgb").and_then(Paint::of_hex).unwrap_or(Paint::Unknown),
    }
}
