//! Opens and closes the box of each element: its size, and its place in the enclosing flow.

use super::super::css::color::Color;
use super::super::css::image::SAMPLES;
use super::super::css::property::{BORDER, MARGIN, PADDING, Property};
use super::super::geometry::Rect;
use super::super::style::Style;
use super::flow::{Arrangement, Flow, Gap, WORD_GAP, grid_lines};
use super::size::{Size, constrain, cuts_cell};
use super::{Area, AreaKind, Group, Item, Layout, Line, Stretch};

/// A box that is moved by less cannot come to lie over a line of text.
pub const NUDGE: f32 = 4.0;
/// A table gives a narrower cell whatever room is left, whatever it asks for.
const NARROW_CELL: f32 = 60.0;

pub struct Boxes {
    pub layout: Layout,
    /// The block that is being filled.
    pub flow: Flow,
    /// The innermost open area, which may be inline.
    pub area: usize,
}

/// How a box takes part in the flow around it.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Block,
    Atom,
    Float,
    /// A table cell, or a flex item in a row.
    Cell,
    OutOfFlow,
}

/// What [`Boxes::close`] needs to know.
pub enum Open {
    Nothing,
    Inline { has_area: bool, x: f32, y: f32, after: f32 },
    Block(Box<OpenBlock>),
}

pub struct OpenBlock {
    outer: Flow,
    role: Role,
    display: &'static str,
    margin: [f32; 4],
    /// Padding and border.
    frame: [f32; 4],
    width: Size,
    height: Size,
    shrinks: bool,
    merges_margins: bool,
    has_thick_border: bool,
    /// Its first item, which stands for the gap before it.
    item: usize,
}

fn is_table_part(display: &str) -> bool {
    display.starts_with("table") || display == "inline-table"
}

impl Boxes {
    pub fn new((width, height): (f32, f32)) -> Self {
        let screen = Area { rect: Rect::new(0.0, 0.0, width, height), last: usize::MAX, ..Area::default() };
        let layout = Layout { areas: vec![screen], lines: vec![Line::default()], ..Layout::default() };
        Self { layout, flow: Flow { width, height: Some(height), ..Flow::default() }, area: 0 }
    }

    /// `replaced` is the size of a picture or the like, where the style gives none.
    pub fn open(&mut self, style: &Style, replaced: Option<(f32, f32)>) -> Open {
        let display = style.word(Property::Display);
        let role = match (self.flow.arrangement, display) {
            (_, "contents") => return Open::Nothing,
            _ if style.is_out_of_flow() => Role::OutOfFlow,
            (Arrangement::FlexRow { .. }, _) => Role::Cell,
            (Arrangement::FlexColumn | Arrangement::Grid, _) => Role::Block,
            _ if !matches!(style.word(Property::Float), "" | "none") => Role::Float,
            (_, "table-cell") => Role::Cell,
            (_, "" | "inline" | "ruby-text") if replaced.is_none() => return self.open_inline(style),
            _ if display.is_empty() || display.starts_with("inline") => Role::Atom,
            _ => Role::Block,
        };
        Open::Block(self.open_block(style, role, display, replaced))
    }

    pub fn close(&mut self, open: Open, style: &Style) {
        match open {
            Open::Nothing => {}
            Open::Inline { has_area, x, y, after } => {
                self.advance(after);
                if has_area {
                    let Flow { left, top, width, .. } = self.flow;
                    let bottom = self.flow.y + self.flow.line.map_or(0.0, |line| line.height);
                    let (from, to) =
                        if self.flow.y == y && self.flow.line.is_some() { (x, self.flow.x) } else { (0.0, width) };
                    let rect = Rect { left: from, top: y, right: to, bottom: bottom.max(y + style.units.em) };
                    self.close_area(rect.moved(left, top));
                }
            }
            Open::Block(open) => self.close_block(*open, style),
        }
    }

    fn open_area(&mut self, style: &Style, kind: AreaKind) {
        let has_halo = !style.shadows(Property::BoxShadow).is_empty() || !style.shadows(Property::Outline).is_empty();
        let kept = (has_halo || style.has_effects()).then(|| Box::new(style.clone()));
        let (background, displaced) = (style.background(), self.flow.pulled);
        self.layout.areas.push(Area { parent: self.area, kind, background, displaced, style: kept, ..Area::default() });
        self.area = self.layout.areas.len() - 1;
    }

    fn close_area(&mut self, rect: Rect) {
        let last = self.layout.areas.len() - 1;
        let area = &mut self.layout.areas[self.area];
        (area.rect, area.last) = (rect, last);
        self.area = area.parent;
    }

    fn open_inline(&mut self, style: &Style) -> Open {
        let side = |sides: [Property; 2]| sides.iter().filter_map(|&side| style.px(side, self.flow.width)).sum::<f32>();
        let before = side([Property::MarginLeft, Property::PaddingLeft]);
        let after = side([Property::MarginRight, Property::PaddingRight]);
        self.advance(before);
        self.flow.pulled |= before.min(after) < -NUDGE;
        let has_area = style.has_effects() || style.background().is_some();
        let y = self.flow.y + self.flow.gap.px();
        if has_area {
            self.open_area(style, AreaKind::Inline);
            self.layout.areas[self.area].line = self.flow.line.map_or(self.layout.lines.len(), |line| line.index);
        }
        Open::Inline { has_area, x: self.flow.x, y, after }
    }

    fn advance(&mut self, by: f32) {
        if by != 0.0 {
            self.flow.line(&mut self.layout.lines);
            self.flow.x += by;
            if by >= 2.0 * WORD_GAP {
                self.layout.items.push(Item::Space(true));
            }
        }
    }

    fn open_block(
        &mut self,
        style: &Style,
        role: Role,
        display: &'static str,
        replaced: Option<(f32, f32)>,
    ) -> Box<OpenBlock> {
        let outer = &mut self.flow;
        if role == Role::Block {
            outer.end_line(&mut self.layout.lines);
        }
        let is_row = display.starts_with("table-") && display != "table-cell";
        let sides =
            |sides: [Property; 4]| sides.map(|side| style.px(side, outer.width).filter(|_| !is_row).unwrap_or(0.0));
        let margin = if display == "table-cell" { [0.0; 4] } else { sides(MARGIN) };
        let border =
            if matches!(style.word(Property::BorderStyle), "" | "none" | "hidden") { [0.0; 4] } else { sides(BORDER) };
        let padding = sides(PADDING);
        let frame: [f32; 4] = std::array::from_fn(|side| padding[side].max(0.0) + border[side]);
        let (across, down) = (frame[1] + frame[3], frame[0] + frame[2]);
        let mut width =
            Size::read(style, [Property::Width, Property::MinWidth, Property::MaxWidth], Some(outer.width), across);
        let mut height =
            Size::read(style, [Property::Height, Property::MinHeight, Property::MaxHeight], outer.height, down);
        constrain(style, outer, &mut width, &mut height);

        let mut kind = if role == Role::Block && outer.arrangement == Arrangement::Stack {
            AreaKind::Block
        } else {
            AreaKind::Atom
        };
        if let Some((own_width, own_height)) = replaced {
            kind = AreaKind::Picture { guessed: width.given.is_none() || height.given.is_none() };
            height.given = height.given.or(Some(width.given.map_or(own_height, |_| width.or(0.0) / 2.0)));
            width.given = width.given.or(Some(own_width));
        } else if display == "table-cell" {
            kind = AreaKind::Block;
        }
        let used = if role == Role::Cell && outer.line.is_some() {
            outer.x.clamp(0.0, outer.width.max(0.0) / 2.0)
        } else {
            0.0
        };
        let room = (outer.width - used - margin[1] - margin[3] - across).max(0.0);
        let inner_width = match display {
            "table-cell" if !cuts_cell(style, outer, width) => {
                width.given.filter(|&given| given >= NARROW_CELL).unwrap_or(room)
            }
            _ if is_row => room,
            _ => width.or(room),
        };
        let is_plain = matches!(display, "block" | "list-item") && !style.has_overflow_rule();
        let merges_margins =
            role == Role::Block && is_plain && outer.arrangement == Arrangement::Stack && self.area != 0;
        let is_table = matches!(display, "table" | "inline-table");
        let (align, block_align) = alignment(style);
        let flow = Flow {
            area: self.layout.areas.len(),
            arrangement: arrangement(style, display),
            left: frame[3],
            top: frame[0],
            width: inner_width,
            height: height.given.map(|_| height.or(0.0)),
            align: if display == "table-row" { 0.0 } else { align },
            block_align,
            indent: if is_row { 0.0 } else { style.px(Property::TextIndent, inner_width).unwrap_or(0.0) },
            least_line_height: style.line_height(),
            never_wraps: !style.wraps(),
            right_to_left: style.word(Property::Direction) == "rtl",
            first_line: outer.first_line.filter(|_| role == Role::Block && !outer.has_lines),
            table: if is_table {
                (width.given.is_some(), style.word(Property::TableLayout) == "fixed")
            } else {
                outer.table
            },
            empty_tracks: (style.word(Property::GridColumns) == "empty", style.word(Property::GridRows) == "empty"),
            margin_top: Gap::new(margin[0]),
            at_top: merges_margins && frame[0] == 0.0,
            ..Flow::default()
        };
        let shrinks = role != Role::Block || is_table || style.word(Property::Width).ends_with("content");
        outer.pulled |= margin.iter().any(|&side| side < -NUDGE);

        self.open_area(style, kind);
        let area = &mut self.layout.areas[self.area];
        area.frame = across;
        let item = self.layout.items.len();
        self.layout.items.push(match role {
            _ if display == "table-row" => Item::Open(Group::Row),
            Role::Cell => Item::Open(Group::Cell),
            Role::Block => Item::Break,
            _ => Item::Space(true),
        });
        if matches!(flow.arrangement, Arrangement::FlexRow { .. }) {
            self.layout.items.push(Item::Open(Group::Row));
        }
        let outer = std::mem::replace(&mut self.flow, flow);
        let has_thick_border = border.iter().any(|&side| side > 2.0 * NUDGE);
        Box::new(OpenBlock {
            outer,
            role,
            display,
            margin,
            frame,
            width,
            height,
            shrinks,
            merges_margins,
            has_thick_border,
            item,
        })
    }

    fn close_block(&mut self, open: OpenBlock, style: &Style) {
        let OpenBlock {
            outer,
            role,
            display,
            margin,
            frame,
            width,
            height,
            shrinks,
            merges_margins,
            has_thick_border,
            item,
        } = open;
        let mut inner = std::mem::replace(&mut self.flow, outer);
        inner.end_line(&mut self.layout.lines);
        let passes_gap = merges_margins && frame[2] == 0.0 && height.given.is_none();
        let content_height = (inner.y + if passes_gap { 0.0 } else { inner.gap.px() }).max(inner.floor).max(0.0);
        let natural = if shrinks { inner.extent } else { inner.width };
        let (own_width, own_height) = match display {
            "table-cell" if cuts_cell(style, &self.flow, width) => (width.or(natural), height.at_least(content_height)),
            _ if is_table_part(display) => (width.at_least(natural).max(inner.extent), height.at_least(content_height)),
            _ => (width.or(natural), height.or(content_height)),
        };
        let (across, down) = (frame[1] + frame[3], frame[0] + frame[2]);
        let size = (own_width + across, own_height + down);
        let margins = margin[1] + margin[3];
        let follows_parent = !shrinks && width.given.is_none();

        if let Some(cell) = inner.last_cell.filter(|_| display == "table-row") {
            let cell = &mut self.layout.areas[cell];
            cell.stretch = cell.style.is_none().then_some(Stretch {
                margins: cell.rect.left,
                least: cell.rect.width(),
                most: f32::MAX,
            });
        }
        let area = &mut self.layout.areas[self.area];
        area.displaced |= content_height > size.1 + inner.least_line_height / 2.0;
        // A box that is nothing but border looks like one that is filled.
        if has_thick_border && own_width * own_height == 0.0 && style.is_visible() {
            area.background =
                Some([style.color(Property::BorderColor).unwrap_or(style.resolve(Color::CURRENT)); SAMPLES]);
        }
        area.stretch =
            follows_parent.then_some(Stretch { margins, least: width.least + across, most: width.most + across });
        let (x, y) = if role == Role::Block {
            let needs = if follows_parent { width.or(inner.extent) + across } else { size.0 };
            self.flow.extent = self.flow.extent.max(needs + margins);
            let below = Gap::new(margin[2]).and(if passes_gap { inner.gap } else { Gap::default() });
            self.stack(style, size, margin, [inner.margin_top, below])
        } else {
            self.line_up(style, role, size, margin)
        };
        let sticks_out = inner.extent > self.flow.width + NARROW_CELL && !style.has_overflow_rule();
        if role == Role::Cell
            && (sticks_out || (width.given.is_some() && style.number(Property::FlexShrink) == Some(0.0)))
        {
            self.flow.rigid += size.0;
        }
        self.close_area(Rect::new(self.flow.left + x, self.flow.top + y, size.0, size.1));

        if matches!(inner.arrangement, Arrangement::FlexRow { .. }) {
            self.layout.items.push(Item::Close(Group::Row));
        }
        let parts_words = size.0 + margins >= WORD_GAP && role != Role::OutOfFlow;
        if let Some(opening @ Item::Space(_)) = self.layout.items.get_mut(item).filter(|_| !parts_words) {
            *opening = Item::Open(Group::Aside);
        }
        self.layout.items.push(match role {
            _ if display == "table-row" => Item::Close(Group::Row),
            Role::Cell => Item::Close(Group::Cell),
            Role::Block => Item::Break,
            _ if parts_words => Item::Space(true),
            _ => Item::Close(Group::Aside),
        });
    }

    /// Places a block below what is there.
    fn stack(
        &mut self,
        style: &Style,
        (width, height): (f32, f32),
        margin: [f32; 4],
        [above, below]: [Gap; 2],
    ) -> (f32, f32) {
        let (flow, area) = (&mut self.flow, &mut self.layout.areas[self.area]);
        let align = match [Property::MarginLeft, Property::MarginRight].map(|side| style.word(side) == "auto") {
            [true, true] => 0.5,
            [true, false] => 1.0,
            [false, true] => 0.0,
            [false, false] => flow.block_align,
        };
        if align > 0.0 && width + margin[1] + margin[3] < flow.width {
            area.line = self.layout.lines.len();
            self.layout.lines.push(Line {
                container: flow.area,
                width: width + margin[1] + margin[3],
                align,
                offset: 0.0,
            });
        }
        if let Some(y) = flow.shared_grid_spot(style) {
            (flow.floor, area.displaced) = (flow.floor.max(y + height), true);
            return (margin[3], y);
        }
        if flow.arrangement == Arrangement::Grid {
            flow.grid_spot = grid_lines(style).map(|lines| (lines, flow.y + flow.gap.and(above).px()));
        }
        flow.has_lines = true;
        if flow.at_top {
            flow.margin_top = flow.margin_top.and(flow.gap).and(above);
            flow.gap = Gap::default();
        } else {
            flow.gap = flow.gap.and(above);
        }
        let y = flow.y + flow.gap.px();
        if height > 0.0 {
            (flow.y, flow.gap, flow.at_top) = (y + height, Gap::default(), false);
        }
        flow.gap = flow.gap.and(below);
        (margin[3], y)
    }

    /// Places a box on the current line.
    fn line_up(&mut self, style: &Style, role: Role, (width, height): (f32, f32), margin: [f32; 4]) -> (f32, f32) {
        let (flow, lines, area) = (&mut self.flow, &mut self.layout.lines, &mut self.layout.areas[self.area]);
        if role == Role::OutOfFlow {
            // Where it would have been. Its offsets and margins are applied once its container has a size.
            let below = flow.line.filter(|_| style.word(Property::Display) == "block").map(|line| line.height);
            return (below.map_or(flow.x, |_| 0.0), flow.y + flow.gap.px() + below.unwrap_or(0.0));
        }
        let (outer_width, outer_height) = (width + margin[1] + margin[3], height + margin[0] + margin[2]);
        let is_cell = role == Role::Cell && flow.arrangement != Arrangement::FlexRow { wraps: true };
        if !is_cell && flow.is_full(outer_width) && !flow.never_wraps {
            flow.end_line(lines);
        }
        if role == Role::Float && flow.line.is_some() && flow.x + outer_width > flow.width + 0.5 {
            flow.end_line(lines);
            flow.y = flow.y.max(flow.floor);
        }
        let line = flow.line(lines);
        area.line = line.index;
        if role != Role::Float {
            line.height = line.height.max(outer_height);
        }
        if role == Role::Float && style.word(Property::Float) == "right" {
            area.line = lines.len();
            lines.push(Line { container: flow.area, width: outer_width, align: 1.0, offset: 0.0 });
            (flow.floor, flow.extent) = (flow.floor.max(flow.y + outer_height), flow.extent.max(outer_width));
            return (margin[3], flow.y + margin[0]);
        }
        // The widths of cells are guesses, so they overlap rather than stick out.
        let x = if is_cell { flow.x.min(flow.width - outer_width).max(flow.rigid) } else { flow.x };
        (flow.x, flow.floor) = (flow.x.max(x + outer_width), flow.floor.max(flow.y + outer_height));
        flow.after_box = true;
        if role == Role::Cell {
            flow.last_cell = Some(self.area);
        }
        (x + margin[3], flow.y + margin[0])
    }
}

fn arrangement(style: &Style, display: &str) -> Arrangement {
    match display {
        "table-row" => Arrangement::Row,
        "flex" | "inline-flex" if style.word(Property::FlexDirection).starts_with("column") => Arrangement::FlexColumn,
        "flex" | "inline-flex" => Arrangement::FlexRow { wraps: style.word(Property::FlexWrap).starts_with("wrap") },
        "grid" | "inline-grid" => Arrangement::Grid,
        _ => Arrangement::Stack,
    }
}

/// For lines, and for blocks.
fn alignment(style: &Style) -> (f32, f32) {
    let start = f32::from(style.word(Property::Direction) == "rtl");
    match style.word(Property::TextAlign) {
        "-webkit-center" => (0.5, 0.5),
        "-webkit-right" => (1.0, 1.0),
        "-webkit-left" => (0.0, 0.0),
        "center" => (0.5, start),
        "right" => (1.0, start),
        "left" => (0.0, start),
        "end" => (1.0 - start, start),
        _ => (start, start),
    }
}
