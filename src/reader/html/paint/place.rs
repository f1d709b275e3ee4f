//! Puts each box on the page, now that all sizes are known: offsets, transforms, clips and the order of painting.

use super::super::css::color::Rgba;
use super::super::css::effect::{Filter, Transform};
use super::super::css::image::{Image, SAMPLES};
use super::super::css::length::Length;
use super::super::css::property::{INSET, MARGIN, Property, Value};
use super::super::geometry::{Matrix, Rect};
use super::super::layout::{Area, AreaKind, Layout, Line, NUDGE, Stretch};
use super::super::style::{Shades, Style};
use super::stacking::{Order, Stacking};

/// A box that scrolls shows all of its content in the end, if it is at least this large.
const USABLE_SCROLLER: f32 = 50.0;

/// What an area passes on to its content.
#[derive(Clone, Copy)]
pub struct Placed {
    /// From the coordinates of its content to those of the page.
    pub matrix: Matrix,
    /// The box, in those coordinates.
    rect: Rect,
    content_width: f32,
    /// From `overflow`, which a positioned box can escape.
    overflow: Rect,
    /// From `clip` and `clip-path`, which nothing escapes.
    mask: Rect,
    /// The containing blocks of absolute and of fixed boxes.
    anchors: [usize; 2],
    pub filter: Filter,
    pub blend: &'static str,
    /// The nearest area around that may overlap others, or 0.
    pub group: usize,
    pub layer: usize,
    in_atom: bool,
    /// Some layer around it lies below its parent's content.
    pub sunk: bool,
    pub pinned: bool,
    /// The nearest paint of an area around; and the same, leaving out inline areas, which are not behind blocks.
    pub backdrop: Option<usize>,
    block_backdrop: Option<usize>,
}

impl Placed {
    pub fn clip(&self) -> Rect {
        self.overflow.intersect(self.mask)
    }
}

/// A filled rectangle on the page.
pub struct Paint {
    pub area: usize,
    pub rect: Rect,
    pub shades: Shades,
    pub order: Order,
    /// Whether it is sure enough of its place to count as covering text.
    pub covers: bool,
    pub outer: Option<usize>,
}

pub struct Page<'a> {
    layout: &'a Layout,
    pub areas: Vec<Placed>,
    pub paints: Vec<Paint>,
    pub stacking: Stacking,
}

impl<'a> Page<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        let rect = layout.areas.first().map(|screen| screen.rect).unwrap_or_default();
        let mut areas = Vec::with_capacity(layout.areas.len());
        areas.push(Placed {
            matrix: Matrix::IDENTITY,
            rect,
            content_width: rect.width(),
            overflow: Rect::EVERYWHERE,
            mask: Rect::EVERYWHERE,
            anchors: [0; 2],
            filter: Filter::NONE,
            blend: "",
            group: 0,
            layer: 0,
            in_atom: false,
            sunk: false,
            pinned: false,
            backdrop: None,
            block_backdrop: None,
        });
        let mut page = Self { layout, areas, paints: Vec::new(), stacking: Stacking::new() };
        for (index, area) in layout.areas.iter().enumerate().skip(1) {
            let placed = page.place(index, area);
            page.areas.push(placed);
        }
        page.stacking.finish();
        page
    }

    /// How far alignment moves a line to the right.
    pub fn shift(&self, line: usize) -> f32 {
        let shift = |line: &Line| {
            Some(line.offset + line.align * (self.areas.get(line.container)?.content_width - line.width).max(0.0))
        };
        self.layout.lines.get(line).and_then(shift).unwrap_or(0.0)
    }

    fn place(&mut self, index: usize, area: &Area) -> Placed {
        let mut placed = self.areas[area.parent];
        let mut rect = area.rect.moved(self.shift(area.line), 0.0);
        if let Some(Stretch { margins, least, most }) = area.stretch {
            rect.right = rect.left + (placed.content_width - margins).min(most).max(least);
        }
        if area.displaced {
            placed.group = index;
        }
        let layer = placed.layer;
        if let Some(style) = &area.style {
            rect = self.position(index, style, rect, &mut placed);
        }
        placed.rect = rect;
        if area.kind != AreaKind::Inline {
            placed.matrix = placed.matrix.moved(rect.left, rect.top);
            placed.rect = rect.moved(-rect.left, -rect.top);
            placed.content_width = rect.width() - area.frame;
        }
        if area.kind == AreaKind::Block {
            placed.backdrop = placed.block_backdrop;
        }
        if let Some(style) = &area.style {
            self.apply_effects(index, area.kind, style, &mut placed);
        }
        placed.in_atom = placed.layer == layer && (placed.in_atom || area.kind == AreaKind::Atom);
        let order = match area.kind {
            _ if placed.layer != layer => Order::base(placed.layer),
            AreaKind::Block if !placed.in_atom => Order::block(layer, index),
            _ => Order::inline(layer, index),
        };
        self.paint(index, area, order, &mut placed);
        if let Some(style) = area.style.as_deref().filter(|_| area.kind != AreaKind::Inline) {
            clip_content(style, &mut placed);
        }
        placed
    }

    /// Returns the box in the coordinates that it leaves in `placed`.
    fn position(&self, index: usize, style: &Style, rect: Rect, placed: &mut Placed) -> Rect {
        let position = style.word(Property::Position);
        let offsets = |container: Rect| {
            let wholes = [container.height(), container.width()];
            std::array::from_fn::<_, 4, _>(|side| style.px(INSET[side], wholes[side % 2]))
        };
        if position == "relative" {
            let [top, right, bottom, left] = offsets(placed.rect);
            let (x, y) = (
                left.or(right.map(|right| -right)).unwrap_or(0.0),
                top.or(bottom.map(|bottom| -bottom)).unwrap_or(0.0),
            );
            placed.matrix = placed.matrix.moved(x, y);
            if x.abs().max(y.abs()) > NUDGE {
                placed.group = index;
            }
        }
        if !style.is_out_of_flow() {
            return rect;
        }
        let anchor = placed.anchors[usize::from(position == "fixed")];
        let container = &self.areas[anchor];
        let (x, y) = placed.matrix.point(rect.left, rect.top);
        let (x, y) = container.matrix.undo(x, y);
        let [top, right, bottom, left] = offsets(container.rect);
        let margin = MARGIN.map(|side| style.px(side, container.rect.width()).unwrap_or(0.0));
        let axis = |flowed: f32,
                    own: f32,
                    [start, end]: [Option<f32>; 2],
                    [before, after]: [f32; 2],
                    (from, whole): (f32, f32),
                    size| {
            let size = match (style.get(size), start, end) {
                (Some(Value::Length(size)), ..) if size.is_relative() => size.px(style.units, whole),
                (Some(Value::Length(_)), ..) => own,
                (_, Some(start), Some(end)) => (whole - start - end - before - after).max(0.0),
                _ => own,
            };
            let at = start.map(|start| from + start + before).or(end.map(|end| from + whole - end - after - size));
            (at.unwrap_or(flowed + before), size)
        };
        let (across, down) =
            ((container.rect.left, container.rect.width()), (container.rect.top, container.rect.height()));
        let (x, width) = axis(x, rect.width(), [left, right], [margin[3], margin[1]], across, Property::Width);
        let (y, height) = axis(y, rect.height(), [top, bottom], [margin[0], margin[2]], down, Property::Height);
        let most = |property, whole| style.px(property, whole).unwrap_or(f32::MAX);
        (placed.matrix, placed.overflow, placed.group) = (container.matrix, container.overflow, index);
        placed.pinned |= position == "fixed" && anchor == 0;
        Rect::new(
            x,
            y,
            width.min(most(Property::MaxWidth, across.1).max(rect.width())),
            height.min(most(Property::MaxHeight, down.1).max(rect.height())),
        )
    }

    fn apply_effects(&mut self, index: usize, kind: AreaKind, style: &Style, placed: &mut Placed) {
        let transform = if kind == AreaKind::Inline { None } else { transform(style, placed.rect) };
        if let Some(transform) = transform {
            placed.matrix = placed.matrix.times(transform);
            placed.group = index;
        }
        let mut is_clipped = false;
        for property in [Property::ClipPath, Property::Clip] {
            if let Some(Value::Shape(shape)) =
                style.get(property).filter(|_| property == Property::ClipPath || style.is_out_of_flow())
            {
                let bounds = shape.bounds(style.units, placed.rect.width(), placed.rect.height());
                placed.mask =
                    placed.mask.intersect(placed.matrix.bounds(bounds.moved(placed.rect.left, placed.rect.top)));
                is_clipped = true;
            }
        }
        let mut filter =
            if let Some(Value::Filter(filter)) = style.get(Property::Filter) { **filter } else { Filter::NONE };
        filter.opacity *= style.number(Property::Opacity).unwrap_or(1.0) * mask_opacity(style);
        placed.filter = filter.then(placed.filter);
        let blend = style.word(Property::BlendMode);
        let blends = !matches!(blend, "" | "normal");
        if blends {
            placed.blend = blend;
        }

        let is_positioned = !matches!(style.word(Property::Position), "" | "static");
        let contains = transform.is_some() || matches!(style.word(Property::Contain), "paint" | "strict");
        if contains {
            placed.anchors = [index; 2];
        } else if is_positioned {
            placed.anchors[0] = index;
        }
        let level = style.number(Property::ZIndex).filter(|_| is_positioned || kind == AreaKind::Atom);
        let isolates = level.is_some() || contains || is_clipped || blends || filter != Filter::NONE;
        let isolates =
            isolates || style.word(Property::Isolation) == "isolate" || style.word(Property::Position) == "fixed";
        if is_positioned || isolates {
            placed.layer = self.stacking.add(placed.layer, level.unwrap_or(0.0) as i32, isolates);
            placed.sunk |= level.is_some_and(|level| level < 0.0);
        }
    }

    fn paint(&mut self, index: usize, area: &Area, order: Order, placed: &mut Placed) {
        let mut add = |rect: Rect, shades: Shades, covers: bool, placed: &Placed| {
            let rect = placed.matrix.bounds(rect).intersect(placed.clip());
            let shades = shades.map(|shade| super::filtered(shade, placed.filter).faded(placed.filter.opacity));
            let covers = covers && matches!(placed.blend, "" | "normal");
            self.paints.push(Paint { area: index, rect, shades, order, covers, outer: placed.backdrop });
            self.paints.len() - 1
        };
        let mut background = area.background;
        if let Some(style) = area.style.as_deref().filter(|style| style.is_visible()) {
            for halo in
                [Property::BoxShadow, Property::Outline].into_iter().flat_map(|property| style.shadows(property))
            {
                if !halo.inset && halo.spread + halo.x.abs().max(halo.y.abs()) - halo.blur > 2.0 * NUDGE {
                    // It reaches over the neighbours, and is no backdrop for the content.
                    placed.group = index;
                    add(
                        placed.rect.moved(halo.x, halo.y).grown(halo.spread - halo.blur),
                        [style.resolve(halo.color); SAMPLES],
                        true,
                        placed,
                    );
                }
            }
            if let Some(Value::Filter(filter)) = style.get(Property::BackdropFilter)
                && (filter.blur > NUDGE || filter.gain.abs() < 0.1)
            {
                background = background.or(Some(Image::Picture.shades(|_| Rgba::CLEAR)));
            }
        }
        if let AreaKind::Picture { guessed } = area.kind {
            // A picture of unknown size may reach further, which can only make text readable.
            let rect = placed.rect.grown(if guessed { 200.0 } else { 0.0 });
            let covers =
                !guessed && area.style.as_ref().is_some_and(|style| style.is_out_of_flow() && style.is_visible());
            add(rect, Image::Picture.shades(|_| Rgba::CLEAR), covers, placed);
        }
        if let Some(shades) = background {
            placed.backdrop = Some(add(placed.rect, shades, true, placed));
        }
        if area.kind != AreaKind::Inline {
            placed.block_backdrop = placed.backdrop;
        }
    }
}

fn clip_content(style: &Style, placed: &mut Placed) {
    let (rect, mut clip) = (placed.rect, Rect::EVERYWHERE);
    let [x, y] = [Property::OverflowX, Property::OverflowY].map(|axis| style.word(axis));
    let contains = matches!(style.word(Property::Contain), "paint" | "strict");
    // An axis without a rule scrolls if the other one has a rule other than `clip`.
    let reach = |own: &str, other: &str, size: f32| match (own, other) {
        _ if contains => Some(size),
        ("hidden" | "clip", _) => Some(size),
        ("" | "visible", "" | "visible" | "clip") => None,
        _ => Some(if size >= USABLE_SCROLLER { Rect::EVERYWHERE.right } else { size }),
    };
    if let Some(width) = reach(x, y, rect.width()) {
        (clip.left, clip.right) = (0.0, width);
    }
    if let Some(height) = reach(y, x, rect.height()) {
        (clip.top, clip.bottom) = (0.0, height);
    }
    if !style.word(Property::Display).starts_with("table-row") {
        placed.overflow = placed.overflow.intersect(placed.matrix.bounds(clip));
    }
    if let Some(view) = style.view_box {
        let scale =
            if view.area() > 0.0 { (rect.width() / view.width()).min(rect.height() / view.height()) } else { 0.0 };
        let centred = placed
            .matrix
            .moved((rect.width() - view.width() * scale) / 2.0, (rect.height() - view.height() * scale) / 2.0);
        placed.matrix = centred.times(Matrix::scale(scale, scale)).moved(-view.left, -view.top);
        placed.rect = Rect::new(0.0, 0.0, view.width(), view.height());
    }
}

fn transform(style: &Style, rect: Rect) -> Option<Matrix> {
    let lists = [Property::Translate, Property::Rotate, Property::Scale, Property::Transform]
        .map(|property| style.get(property));
    let mut steps = lists
        .into_iter()
        .filter_map(|list| if let Value::Transforms(steps) = list? { Some(steps.iter()) } else { None })
        .flatten()
        .peekable();
    steps.peek()?;
    let point = |x: &Length, y: &Length| (x.px(style.units, rect.width()), y.px(style.units, rect.height()));
    let (x, y) = match style.get(Property::TransformOrigin) {
        Some(Value::Point(origin)) => point(&origin[0], &origin[1]),
        _ => (rect.width() / 2.0, rect.height() / 2.0),
    };
    let (mut matrix, mut turned_away, mut eye) = (Matrix::IDENTITY.moved(x, y), false, f32::MAX);
    for step in steps {
        matrix = match step {
            Transform::Move(x, y) => {
                let (x, y) = point(x, y);
                matrix.moved(x, y)
            }
            Transform::Perspective(distance) => {
                eye = *distance;
                matrix
            }
            Transform::Lift(z) => {
                let scale = if *z < eye { eye / (eye - z) } else { 0.0 };
                matrix.times(Matrix::scale(scale, scale))
            }
            Transform::Matrix(step) => matrix.times(*step),
            Transform::Tilt(step) => {
                turned_away ^= step.determinant() < 0.0;
                matrix.times(*step)
            }
        };
    }
    Some(if turned_away && style.word(Property::Backface) == "hidden" {
        Matrix::scale(0.0, 0.0)
    } else {
        matrix.moved(-x, -y)
    })
}

/// A mask from a file is never loaded, and so lets nothing through.
fn mask_opacity(style: &Style) -> f32 {
    let Some(Value::Images(images)) = style.get(Property::MaskImage) else { return 1.0 };
    let gradients =
        images.iter().filter(|image| matches!(image, Image::Gradient(_)) && style.word(Property::MaskSize) != "empty");
    gradients.flat_map(|image| image.shades(|color| style.resolve(color))).map(Rgba::alpha).fold(0.0, f32::max)
}
