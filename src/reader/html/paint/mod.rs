//! Decides for each word whether it can be read: large enough, on the page, not cut off, not covered,
//! and different enough from what is behind it.

mod blend;
mod place;
mod stacking;

use std::iter::successors;

use super::css::color::{Color, Rgba};
use super::css::effect::Filter;
use super::css::image::SAMPLES;
use super::geometry::Rect;
use super::layout::{Layout, Run, text_width};
use super::limits::Budget;
use super::style::{Shades, over};
use place::{Page, Placed};
use stacking::{Order, Rank};

/// The font size, in pixels on the screen, below which letters cannot be told apart.
const LEAST_SIZE: f32 = 5.25;
/// In the colour channel that differs most.
const LEAST_CONTRAST: f32 = 30.0 / 255.0;
/// Nobody scrolls further sideways.
const WIDEST_PAGE: f32 = 3000.0;
/// Past this, nobody scrolls across a long blank.
const LONGEST_PAGE: f32 = 40_000.0;
const LONGEST_BLANK: f32 = 10_000.0;
const BAND_HEIGHT: f32 = 256.0;
const BANDS: usize = 1 << 16;

pub struct Painter<'a> {
    layout: &'a Layout,
    page: Page<'a>,
    budget: &'a Budget,
    canvas: Shades,
    has_displaced_paint: bool,
    /// The paints that reach into each horizontal band of the page. Most mail never needs it.
    bands: Option<Vec<Vec<usize>>>,
    /// The lowest text that can be read so far.
    reached: f32,
    /// The paints around and near the current run, from the bottom up, with whether each is around it.
    stack: Vec<(Rank, usize, bool)>,
}

impl<'a> Painter<'a> {
    pub fn new(layout: &'a Layout, budget: &'a Budget) -> Self {
        let page = Page::new(layout);
        let blank = [Color::CANVAS.resolve(Rgba::BLACK, layout.dark); SAMPLES];
        let canvas = layout.canvas.map_or(blank, |canvas| over(canvas, blank));
        let has_displaced_paint = page.paints.iter().any(|paint| page.areas[paint.area].group != 0);
        Self { layout, page, budget, canvas, has_displaced_paint, bands: None, reached: 0.0, stack: Vec::new() }
    }

    /// Hands over the run's text in pieces, each with whether it can be read. Runs must come in document order.
    pub fn judge(&mut self, run: &Run, mut each: impl FnMut(&'a str, bool)) {
        let (text, placed) = (self.layout.text(&run.text), self.page.areas[run.area]);
        let (wide, tall) = placed.matrix.glyph_scale();
        let size = run.ink.size;
        let legible = size * tall >= LEAST_SIZE && size * wide >= LEAST_SIZE / 2.0 && placed.filter.blur < size / 4.0;
        let mut local = run.rect.moved(self.page.shift(run.line), 0.0);
        local.right = local.right.max(local.left + size / 4.0);
        let (rect, clip) = (placed.matrix.bounds(local), self.reachable(&placed, run.lead));
        if !legible || rect.share_in(clip) <= 0.0 || rect.top > LONGEST_PAGE.max(self.reached + LONGEST_BLANK) {
            return each(text, false);
        }
        let rank = self.page.stacking.rank(Order::text(placed.layer, run.order));
        let overlaps = self.gather(run, &placed, rect);
        let mut any = false;
        if !overlaps && placed.group == 0 && rect.left >= clip.left && rect.right <= clip.right {
            any = self.is_readable(run, &placed, rank, rect, clip);
            each(text, any);
        } else {
            let (per_em, mut left) = (local.width() / text_width(text).max(0.01), local.left);
            for word in text.split_inclusive(' ') {
                let right = left + (text_width(word) * per_em).max(size / 4.0);
                let readable =
                    self.is_readable(run, &placed, rank, placed.matrix.bounds(Rect { left, right, ..local }), clip);
                each(word, readable);
                (left, any) = (right, any || readable);
            }
        }
        if any {
            self.reached = self.reached.max(rect.bottom);
        }
    }

    /// The width and height of a picture, if most of it is on the page.
    pub fn picture_size(&self, area: usize) -> Option<(f32, f32)> {
        let placed = &self.page.areas[area];
        let rect = placed.matrix.bounds(self.layout.areas[area].rect);
        (placed.filter.opacity > 0.2 && rect.share_in(self.reachable(placed, 0.0)) > 0.5)
            .then(|| (rect.width(), rect.height()))
    }

    /// The part of the page where text can be seen. A line that is merely long can be followed to its end.
    fn reachable(&self, placed: &Placed, lead: f32) -> Rect {
        let screen = self.layout.areas[0].rect;
        let page = match self.layout.right_to_left {
            _ if placed.pinned => screen,
            true => Rect {
                left: screen.right - WIDEST_PAGE,
                top: 0.0,
                right: screen.right * 1.5 + lead,
                ..Rect::EVERYWHERE
            },
            false => Rect { left: 0.0, top: 0.0, right: WIDEST_PAGE + lead, ..Rect::EVERYWHERE },
        };
        page.intersect(placed.clip())
    }

    /// Fills `stack`, and tells whether it holds paints of areas that are not around the text.
    fn gather(&mut self, run: &Run, placed: &Placed, rect: Rect) -> bool {
        let (page, stack) = (&self.page, &mut self.stack);
        stack.clear();
        for index in successors(placed.backdrop, |&index| page.paints[index].outer) {
            let paint = &page.paints[index];
            stack.push((page.stacking.rank(paint.order), index, true));
            let is_opaque = paint.shades.iter().all(|shade| shade.alpha() == 1.0);
            if is_opaque && !placed.sunk && placed.group == 0 && rect.share_in(paint.rect) > 0.9 {
                break;
            }
        }
        let around = stack.len();
        if placed.group != 0 || self.has_displaced_paint {
            let bands = self.bands.get_or_insert_with(|| bands(page, self.budget));
            let near = bands.get(band((rect.top + rect.bottom) / 2.0)).map_or(&[][..], Vec::as_slice);
            for &index in near.iter().take_while(|_| self.budget.spend(1)) {
                let paint = &page.paints[index];
                let is_around = (paint.area..=self.layout.areas[paint.area].last).contains(&run.area);
                if !is_around && page.areas[paint.area].group != placed.group && rect.share_in(paint.rect) > 0.0 {
                    stack.push((page.stacking.rank(paint.order), index, false));
                }
            }
        }
        self.budget.spend(4 * stack.len());
        stack.sort_unstable();
        stack.len() > around
    }

    fn is_readable(&self, run: &Run, placed: &Placed, rank: Rank, rect: Rect, clip: Rect) -> bool {
        let seen = rect.intersect(clip);
        let enough = seen.height() >= (0.4 * rect.height()).min(4.0) && seen.width() >= 0.35 * rect.width();
        if !enough || !self.budget.spend(10 + 8 * self.stack.len()) {
            return false;
        }
        let (mut behind, mut strength) = (self.canvas, placed.filter.opacity);
        for &(paint_rank, index, is_around) in &self.stack {
            let paint = &self.page.paints[index];
            // Text that nothing has moved is on its container, unless that is far too small for it.
            let unmoved = is_around && self.page.areas[paint.area].group == placed.group;
            let holds =
                unmoved && paint.rect.height() >= seen.height() / 2.0 && paint.rect.width() >= run.ink.size / 4.0;
            let share = seen.share_in(if holds { paint.rect.grown(run.ink.size) } else { paint.rect });
            if paint_rank < rank && share >= if holds { 0.01 } else { 0.5 } {
                // The opacity of a group weakens the text and its backdrop alike, and is counted once.
                let opacity = if is_around { self.page.areas[paint.area].filter.opacity } else { 1.0 };
                behind = over(paint.shades.map(|shade| shade.faded(1.0 / opacity.max(0.01))), behind);
            } else if paint_rank > rank && paint.covers && share >= 0.7 {
                strength *= 1.0 - paint.shades.iter().copied().map(Rgba::alpha).fold(1.0, f32::min);
            }
        }
        let stands_out = |ink: Rgba, behind: Rgba| {
            let painted = blend::blend(placed.blend, filtered(ink, placed.filter).rgb(), behind.rgb());
            let difference = painted.into_iter().zip(behind.rgb()).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
            difference * ink.alpha() * strength >= LEAST_CONTRAST
        };
        run.ink
            .fill
            .into_iter()
            .zip(behind)
            .any(|(fill, behind)| stands_out(fill, behind) || stands_out(run.ink.outline, behind))
    }
}

fn band(y: f32) -> usize {
    ((y / BAND_HEIGHT) as usize).min(BANDS - 1)
}

fn bands(page: &Page, budget: &Budget) -> Vec<Vec<usize>> {
    let mut bands = Vec::new();
    for (index, paint) in page.paints.iter().enumerate().filter(|(_, paint)| paint.rect.area() > 0.0) {
        let (first, last) = (band(paint.rect.top), band(paint.rect.bottom));
        if !budget.spend(2 * last.saturating_sub(first)) {
            break;
        }
        bands.resize(bands.len().max(last + 1), Vec::new());
        bands.iter_mut().take(last + 1).skip(first).for_each(|band| band.push(index));
    }
    bands
}

fn filtered(color: Rgba, filter: Filter) -> Rgba {
    if filter == Filter::NONE {
        return color;
    }
    let grey = blend::luminance(color.rgb());
    Rgba::new(
        color.rgb().map(|channel| (grey + (channel - grey) * filter.saturation) * filter.gain + filter.offset),
        color.alpha(),
    )
}
