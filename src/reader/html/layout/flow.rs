//! Fills one block with lines of text.

use std::rc::Rc;

use super::super::css::property::Property;
use super::super::dom::NodeId;
use super::super::geometry::Rect;
use super::super::style::{Ink, Style};
use super::{Item, Layout, Line, Run};

/// A gap of fewer pixels does not part two words.
pub const WORD_GAP: f32 = 1.3;

/// In ems, for a narrow font.
pub fn text_width(text: &str) -> f32 {
    const HUNDREDTHS: [u8; 256] = {
        let (mut table, mut byte) = ([0; 256], 0);
        while byte < 256 {
            table[byte] = match byte as u8 {
                b' ' | b'i' | b'j' | b'l' | b't' | b'f' | b'r' | b'I' | b'.' | b',' | b':' | b';' | b'\'' | b'!'
                | 0xc2 => 27,
                b'A'..=b'Z' | b'm' | b'w' => 68,
                // The later bytes of a character; combining marks; punctuation, much of which has no width; tags.
                0x80..=0xbf | 0xcc | 0xcd | 0xe2 | 0xef | 0xf3 => 0,
                0xe3..=0xff => 100,
                _ => 47,
            };
            byte += 1;
        }
        table
    };
    text.bytes().map(|byte| u32::from(HUNDREDTHS[usize::from(byte)])).fold(0, u32::saturating_add) as f32 / 100.0
}

/// Vertical margins that touch, and so count as one.
#[derive(Default, Clone, Copy)]
pub struct Gap {
    widest: f32,
    most_negative: f32,
}

impl Gap {
    pub fn new(margin: f32) -> Self {
        Self { widest: margin.max(0.0), most_negative: margin.min(0.0) }
    }

    pub fn and(self, other: Self) -> Self {
        Self { widest: self.widest.max(other.widest), most_negative: self.most_negative.min(other.most_negative) }
    }

    pub fn px(self) -> f32 {
        self.widest + self.most_negative
    }
}

/// How a block arranges its children.
#[derive(Default, Clone, Copy, PartialEq)]
pub enum Arrangement {
    #[default]
    Stack,
    Row,
    FlexRow {
        wraps: bool,
    },
    FlexColumn,
    Grid,
}

/// The inside of a block that is being filled.
#[derive(Default)]
pub struct Flow {
    pub area: usize,
    pub arrangement: Arrangement,
    /// The corner of the content, from the corner of the block.
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: Option<f32>,
    pub align: f32,
    /// `<center>` and `align` move blocks too.
    pub block_align: f32,
    pub indent: f32,
    pub right_to_left: bool,
    pub least_line_height: f32,
    pub never_wraps: bool,
    /// The ink of the block, and what `::first-line` makes of it.
    pub first_line: Option<[Ink; 2]>,
    /// Whether the enclosing table has a width, and whether that fixes the widths of its cells.
    pub table: (bool, bool),
    /// The sizes that a grid leaves to its children.
    pub empty_tracks: (bool, bool),

    pub x: f32,
    pub y: f32,
    pub line: Option<OpenLine>,
    pub has_lines: bool,
    /// The line ends in a box, after which it may break without a space.
    pub after_box: bool,
    /// The margin below the last child.
    pub gap: Gap,
    /// The top margin, while it can still merge with that of a child.
    pub margin_top: Gap,
    pub at_top: bool,
    /// The width that the content needs.
    pub extent: f32,
    /// The lowest edge of any float or grid item.
    pub floor: f32,
    /// A negative margin has pulled the rest of the content over what came before.
    pub pulled: bool,
    pub last_cell: Option<usize>,
    /// The width of the cells so far that surely cannot shrink.
    pub rigid: f32,
    /// The grid lines of the last child that named both, and where it lies.
    pub grid_spot: Option<([Rc<String>; 2], f32)>,
}

#[derive(Clone, Copy)]
pub struct OpenLine {
    pub index: usize,
    pub height: f32,
    pub text_width: f32,
    pub is_first: bool,
}

impl Flow {
    /// Starts a line unless one is open.
    pub fn line(&mut self, lines: &mut Vec<Line>) -> &mut OpenLine {
        self.line.get_or_insert_with(|| {
            let is_first = !self.has_lines;
            self.y += std::mem::take(&mut self.gap).px();
            let indent = if is_first { self.indent } else { 0.0 };
            // From right to left, the indent moves the line after it has been aligned.
            let (x, offset) = if self.right_to_left { (0.0, -indent) } else { (indent, 0.0) };
            (self.x, self.at_top, self.has_lines) = (x, false, true);
            lines.push(Line { container: self.area, width: 0.0, align: self.align, offset });
            OpenLine { index: lines.len() - 1, height: 0.0, text_width: 0.0, is_first }
        })
    }

    pub fn end_line(&mut self, lines: &mut [Line]) {
        if let Some(line) = self.line.take() {
            lines[line.index].width = self.x;
            self.extent = self.extent.max(self.x);
            (self.x, self.y, self.after_box) = (0.0, self.y + line.height, false);
        }
    }

    /// The top of the previous grid item, if this one names the same row and column.
    pub fn shared_grid_spot(&self, style: &Style) -> Option<f32> {
        self.grid_spot.as_ref().filter(|(lines, _)| grid_lines(style).as_ref() == Some(lines)).map(|&(_, y)| y)
    }

    /// Whether something this wide has to go on the next line.
    pub fn is_full(&self, width: f32) -> bool {
        self.line.is_some_and(|line| (self.after_box || line.text_width > 0.0) && self.x + width > self.width + 0.5)
    }

    /// `<br>`, or a line end that is preserved.
    pub fn line_break(&mut self, style: &Style, layout: &mut Layout) {
        let least = self.least_line_height.max(style.line_height());
        let line = self.line(&mut layout.lines);
        line.height = line.height.max(least);
        self.end_line(&mut layout.lines);
        layout.items.push(Item::Break);
    }

    pub fn text(&mut self, source: Source, text: &str, layout: &mut Layout) {
        let white_space = source.style.word(Property::WhiteSpace);
        if !matches!(white_space, "pre" | "pre-wrap" | "pre-line" | "break-spaces" | "preserve") {
            return self.words(source, text, false, layout);
        }
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                self.line_break(source.style, layout);
            }
            self.words(source, line, white_space != "pre-line", layout);
            if layout.is_too_large() {
                return;
            }
        }
    }

    fn words(&mut self, source: Source, mut text: &str, keeps_spaces: bool, layout: &mut Layout) {
        if self.line.is_none() && !keeps_spaces {
            text = text.trim_ascii_start();
        }
        if text.is_empty() {
            return;
        }
        let style = source.style;
        if !keeps_spaces && text.trim_ascii_start().is_empty() {
            // Most text nodes are the indentation between tags.
            let gap = style.units.em / 4.0;
            self.x += gap;
            return layout.items.push(Item::Space(gap >= WORD_GAP));
        }
        let own_ink = style.ink(source.in_svg);
        let spacing = style.px(Property::LetterSpacing, own_ink.size).unwrap_or(0.0);
        let word_spacing = style.px(Property::WordSpacing, own_ink.size).unwrap_or(0.0);
        let wraps = style.wraps();
        let line_height = self.least_line_height.max(style.line_height());
        let mut continues = false;
        while !text.is_empty() && !layout.is_too_large() {
            let after_space = text.trim_ascii_start();
            let spaces = text.len() - after_space.len();
            let (word, rest) = after_space
                .split_at(after_space.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(after_space.len()));
            text = rest;

            let ink_on = |flow: &Self| match flow.first_line {
                Some([usual, first]) if usual == own_ink && flow.line.map_or(!flow.has_lines, |line| line.is_first) => {
                    first
                }
                _ => own_ink,
            };
            let size = ink_on(self).size;
            let gap =
                (if keeps_spaces { spaces } else { spaces.min(1) }) as f32 * (size / 4.0 + spacing + word_spacing);
            let letters = if spacing == 0.0 { 0.0 } else { word.chars().count() as f32 };
            let width = (text_width(word) * size + letters * spacing).max(0.0);
            // Scripts without spaces wrap anywhere, so a long word takes lines rather than width.
            let rows = if wraps && !word.is_ascii() {
                (width / self.width.max(4.0 * size).max(1.0)).ceil().max(1.0)
            } else {
                1.0
            };
            if wraps && (spaces > 0 || self.after_box) && !word.is_empty() && self.is_full(gap + width) {
                self.end_line(&mut layout.lines);
                continues = false;
            } else {
                self.line(&mut layout.lines);
                self.x += gap;
                continues &= gap.abs() < 4.0 * size + 1.0;
            }
            if spaces > 0 && (!continues || word.is_empty()) {
                layout.items.push(Item::Space(gap.abs() >= WORD_GAP || self.line.is_none()));
            }
            if word.is_empty() {
                break;
            }

            let (mut ink, width) = (ink_on(self), width / rows);
            let line = self.line(&mut layout.lines);
            let (index, lead) = (line.index, line.text_width);
            line.height = line.height.max(line_height * rows);
            line.text_width += width + if continues { gap } else { 0.0 };
            let left = self.left + self.x;
            (self.x, self.after_box) = (self.x + width, false);
            if continues && let Some(Item::Run(run)) = layout.items.last_mut() {
                layout.text.extend([" ", word]);
                (run.text.end, run.rect.right) = (layout.text.len(), left + width);
                continue;
            }
            let rect = Rect::new(left, self.top + self.y + line_height / 2.0 - 0.35 * size, width, 0.7 * size);
            if spacing < -0.35 * size {
                // The letters lie on top of one another.
                ink.size = 0.0;
            }
            let (text, order) = (layout.keep(word), layout.areas.len());
            layout.items.push(Item::Run(Run {
                node: source.node,
                text,
                area: source.area,
                line: index,
                rect,
                lead,
                order,
                ink,
            }));
            continues = true;
        }
    }
}

pub fn grid_lines(style: &Style) -> Option<[Rc<String>; 2]> {
    Some([style.name(Property::GridRow)?.clone(), style.name(Property::GridColumn)?.clone()])
}

/// Where text comes from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub node: NodeId,
    pub area: usize,
    pub style: &'a Style,
    pub in_svg: bool,
}
