//! Word's documents (ECMA-376 part 1, section 17), as they are with all changes accepted.

use std::collections::HashSet;

use super::package::{Package, Relations};
use super::style::{Paint, Style, Styles};
use super::writer::Writer;
use crate::reader::document::PAPER;
use crate::reader::xml::{self, Node};

/// In percent. Letters that are squeezed more are a line.
const MIN_WIDTH: f64 = 20.0;

#[derive(Default)]
struct StyleSheet {
    styles: Styles,
    base: Style,
    usual_paragraph: String,
}

pub(super) fn read(package: &mut Package, path: &str, root: Node, writer: &mut Writer) -> Option<()> {
    let relations = package.relations(path);
    // Without its styles, hidden text would pass for visible.
    let sheet = match relations.of_kind("styles").next() {
        Some(path) => package.with_xml(path, style_sheet)?,
        None => StyleSheet::default(),
    };
    let page = sheet.base.on(xml::first(root, "background").and_then(|page| Paint::of_hex(page.attribute("color")?)));
    let mut notes = HashSet::new();
    Walk { sheet: &sheet, relations: &relations, notes: &mut notes }.children(root, page, writer);

    // A header for the first page or for even ones is shown only if that is switched on.
    let has_even_pages = (relations.of_kind("settings").next())
        .and_then(|path| package.with_xml(path, |settings| switch(settings, "evenAndOddHeaders")));
    let mut others = Vec::new();
    for section in root.descendants().filter(|node| xml::name(*node) == "sectPr") {
        let has_title_page = switch(section, "titlePg") == Some(true);
        for margin in xml::children(section, "*erReference") {
            let is_shown = match margin.attribute("type") {
                Some("first") => has_title_page,
                Some("even") => has_even_pages == Some(Some(true)),
                _ => true,
            };
            others.extend(relations.target(margin, "id").map(|path| (path, is_shown)));
        }
    }
    others.extend(relations.of_kind("footnotes").chain(relations.of_kind("endnotes")).map(|path| (path, true)));
    let mut done = HashSet::new();
    for (path, is_shown) in others.into_iter().filter(|other| done.insert(*other)) {
        let mut walk = Walk { sheet: &sheet, relations: &package.relations(path), notes: &mut notes };
        package.with_xml(path, |root| match is_shown {
            true => walk.children(root, page, writer),
            false => set_aside(root, writer),
        });
    }
    for path in relations.of_kind("comments") {
        package.with_xml(path, |comments| set_aside(comments, writer));
    }
    Some(())
}

fn set_aside(root: Node, writer: &mut Writer) {
    let is_paragraph = |node: &Node| xml::name(*node) == "p";
    root.descendants().filter(is_paragraph).for_each(|paragraph| writer.set_aside(&xml::text(paragraph)));
}

struct Walk<'a> {
    sheet: &'a StyleSheet,
    relations: &'a Relations,
    /// The footnotes and endnotes that visible text points to.
    notes: &'a mut HashSet<String>,
}

impl Walk<'_> {
    fn children(&mut self, parent: Node, style: Style, writer: &mut Writer) {
        parent.children().for_each(|child| self.element(child, style, writer));
    }

    fn element(&mut self, node: Node, style: Style, writer: &mut Writer) {
        let named = |path| xml::first(node, path).and_then(|name| name.attribute("val"));
        let id = || node.attribute("id").unwrap_or_default();
        match xml::name(node) {
            "t" | "delText" => writer.write(node.text().unwrap_or_default(), style),
            "tab" | "ptab" => writer.tab(style),
            "br" | "cr" => writer.write("\n", style),
            "noBreakHyphen" => writer.write("-", style),
            "p" => {
                let own = self.sheet.styles.get(named("pPr/pStyle").unwrap_or(&self.sheet.usual_paragraph));
                self.children(node, style.with(own).on(shade(node, "pPr/shd")), writer);
                writer.write("\n", Style { is_hidden: None, ..style });
            }
            "r" => {
                let own = named("rPr/rStyle").map_or_default(|name| self.sheet.styles.get(name));
                self.children(node, style.with(own).with(run_style(node)), writer);
            }
            "tbl" => {
                let own = named("tblPr/tblStyle").map_or_default(|name| self.sheet.styles.get(name));
                self.children(node, style.with(own).on(shade(node, "tblPr/shd")), writer);
            }
            "tr" => {
                let style = style.removed_if(xml::first(node, "trPr/del").is_some());
                let wrapped = xml::all(node, "sdt/sdtContent/tc");
                let mut cells: Vec<_> = xml::children(node, "tc").chain(wrapped).collect();
                cells.sort();
                let text =
                    |cell| writer.capture(|writer| self.children(cell, style.on(shade(cell, "tcPr/shd")), writer));
                let cells: Vec<_> = cells.into_iter().map(text).collect();
                writer.row(&cells);
            }
            "del" | "moveFrom" => self.children(node, style.removed_if(true), writer),
            "hyperlink" if let Some(url) = self.relations.target(node, "id") => {
                writer.link(url, |writer| self.children(node, style, writer));
            }
            "footnoteReference" | "endnoteReference" if style.is_seen() => {
                self.notes.insert(format!("{}{}", xml::name(node).trim_suffix("Reference"), id()));
            }
            kind @ ("footnote" | "endnote") if !node.has_attribute("type") => {
                self.children(node, style.removed_if(!self.notes.contains(&format!("{kind}{}", id()))), writer);
            }
            // The other versions are for older programs.
            "AlternateContent" => {
                node.first_element_child().into_iter().for_each(|first| self.children(first, style, writer))
            }
            "inline" | "anchor" => {
                let about = xml::first(node, "docPr");
                about.and_then(|about| about.attribute("descr")).into_iter().for_each(|text| writer.set_aside(text));
                let is_hidden = about.and_then(|about| about.attribute("hidden")).is_some_and(is_on);
                // 12,700 units make a point.
                let side = |name| xml::first(node, "extent")?.attribute(name)?.parse::<u64>().ok();
                let is_speck = [side("cx"), side("cy")].into_iter().flatten().any(|side| side < 3 * 12_700);
                self.children(node, style.removed_if(is_hidden || is_speck), writer);
            }
            "wsp" => self.children(node, style.on(fill(node)), writer),
            "shape" | "rect" | "roundrect" => {
                let is_hidden =
                    node.attribute("style").is_some_and(|css| css.replace(' ', "").contains("visibility:hidden"));
                let paper = node.attribute("fillcolor").map(|colour| colour.split(' ').next().and_then(Paint::of_hex));
                self.children(
                    node,
                    style.on(paper.map(|paper| paper.unwrap_or(Paint::Unknown))).removed_if(is_hidden),
                    writer,
                );
            }
            "txbxContent" => {
                writer.write("\n", style);
                self.children(node, style, writer);
            }
            "blip" => self.relations.target(node, "embed").into_iter().for_each(|path| writer.picture(path, style)),
            "pPr" | "rPr" | "sdtPr" | "tcPr" | "tblPr" => {}
            _ => self.children(node, style, writer),
        }
    }
}

fn style_sheet(root: Node) -> StyleSheet {
    let base = xml::first(root, "docDefaults/rPrDefault").map_or_default(run_style);
    let mut sheet = StyleSheet { base, ..StyleSheet::default() };
    for node in xml::children(root, "style") {
        let name = node.attribute("styleId").unwrap_or_default();
        if node.attribute("type") == Some("paragraph") && node.attribute("default").is_some_and(is_on) {
            sheet.usual_paragraph = name.into();
        }
        let paper = ["pPr/shd", "tblPr/shd", "tcPr/shd"].into_iter().find_map(|path| shade(node, path));
        // A table's style may shade only its heading, or every other row.
        let is_banded = xml::children(node, "tblStylePr").any(|part| shade(part, "tcPr/shd").is_some());
        let style = Style::default().on(if is_banded { Some(Paint::Unknown) } else { paper }).with(run_style(node));
        let parent = xml::first(node, "basedOn").and_then(|parent| parent.attribute("val"));
        sheet.styles.add(name.into(), style, parent.map(Into::into));
    }
    sheet
}

/// What the `rPr` in `parent` sets.
fn run_style(parent: Node) -> Style {
    let Some(run) = xml::first(parent, "rPr") else { return Style::default() };
    let value = |name| xml::first(run, name)?.attribute("val");
    let number = |name| value(name)?.trim_end_matches(['%', 'p', 't']).parse::<f64>().ok();
    let ink = xml::first(run, "color").map(|colour| paint(colour, "val", "themeColor", "themeShade"));
    let highlight = value("highlight").filter(|name| *name != "none").map(|name| match name {
        "white" => Paint::Plain(PAPER),
        "black" => Paint::Plain([0.0; 3]),
        "yellow" => Paint::Plain([1.0, 1.0, 0.0]),
        _ => Paint::Unknown,
    });
    let is_unpainted =
        xml::first(run, "textFill/noFill").is_some() && xml::first(run, "textOutline/solidFill").is_none();
    let is_squeezed = number("w").is_some_and(|percent| percent < MIN_WIDTH);
    let is_in_points = value("sz").is_some_and(|size| size.ends_with("pt"));
    Style {
        ink: ink.map(|ink| ink.unwrap_or(Paint::Unknown)),
        paper: highlight.or_else(|| shade(run, "shd")),
        points: number("sz").map(|size| if is_in_points { size } else { size / 2.0 }),
        is_hidden: if is_unpainted || is_squeezed { Some(true) } else { switch(run, "vanish") },
        is_struck: switch(run, "strike").max(switch(run, "dstrike")),
        is_raised: value("vertAlign").map(|place| place == "superscript"),
        is_removed: false,
    }
}

fn shade(parent: Node, path: &str) -> Option<Paint> {
    let shade = xml::first(parent, path)?;
    match shade.attribute("val") {
        Some("nil") => None,
        Some("clear") | None => paint(shade, "fill", "themeFill", "themeFillShade"),
        Some("solid") => paint(shade, "color", "themeColor", "themeShade").or(Some(Paint::Unknown)),
        Some(_) => Some(Paint::Unknown),
    }
}

/// A colour of the theme beats the copy of it that stands beside it.
fn paint(node: Node, copy: &str, of_theme: &str, darker: &str) -> Option<Paint> {
    match node.attribute(of_theme) {
        Some("background1" | "light1") if !node.has_attribute(darker) => Some(Paint::Plain(PAPER)),
        _ => Paint::of_hex(node.attribute(copy)?),
    }
}

/// Of a text box.
fn fill(shape: Node) -> Option<Paint> {
    let own = xml::first(shape, "spPr/*Fill");
    let colour =
        own.or_else(|| xml::first(shape, "style/fillRef").filter(|fill| fill.attribute("idx") != Some("0")))?;
    let colour = colour.first_element_child()?;
    Some(match colour.attribute("val").filter(|_| !colour.has_children()) {
        Some("bg1" | "lt1") => Paint::Plain(PAPER),
        value => value.and_then(Paint::of_hex).unwrap_or(Paint::Unknown),
    })
}

/// An element that means "on" unless it says otherwise.
pub(super) fn switch(parent: Node, name: &str) -> Option<bool> {
    xml::first(parent, name).map(|switch| switch.attribute("val").is_none_or(is_on))
}

pub(super) fn is_on(value: &str) -> bool {
    !matches!(value, "0" | "false" | "off")
}
