//! Notes what one page draws, and works out which glyphs can be seen in the end. No pixel is computed.

use hayro_interpret::font::{self, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Shape, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, FillRule, Image, ImageDrawProps, Paint, SoftMask,
};

use super::MAX_MARKS;
use super::lines::Glyph;

const UNITS_PER_EM: f64 = 1000.0;
/// In points. The smallest small print has four.
const MIN_HEIGHT: f64 = 2.5;
const MIN_WIDTH: f64 = 1.0;
/// The least difference from the background, in any of red, green and blue, from 0 to 1.
const MIN_CONTRAST: f32 = 0.08;
const PAPER: Colour = [1.0; 3];
/// So many comparisons of a glyph with a shape take as long as drawing a mark.
const COMPARISONS_PER_MARK: usize = 200;
/// Each form opens a clip, and entering a form is what takes the time.
const MARKS_PER_CLIP: usize = 4;

type Colour = [f32; 3];

#[derive(Clone, Copy)]
struct Ink {
    /// `None` for a picture, a pattern or a blend, which may be anything.
    colour: Option<Colour>,
    opacity: f32,
}

/// A filled shape or a picture.
struct Patch {
    bounds: Rect,
    /// `None` if it fills its bounds.
    outline: Option<(BezPath, FillRule)>,
    ink: Ink,
}

struct Run {
    glyphs: Vec<Glyph>,
    /// Fill and stroke. Neither for text that is not painted.
    inks: Vec<Ink>,
    clip: Rect,
    patches_below: usize,
}

#[derive(Clone, Copy)]
struct Clip {
    bounds: Rect,
    is_rectangle: bool,
}

#[derive(Clone, Copy)]
struct Group {
    opacity: f32,
    is_masked: bool,
    is_blended: bool,
}

pub(super) struct Canvas<'m> {
    clip: Clip,
    outer_clips: Vec<Clip>,
    group: Group,
    outer_groups: Vec<Group>,
    patches: Vec<Patch>,
    runs: Vec<Run>,
    has_picture: bool,
    marks: &'m mut usize,
}

impl<'m> Canvas<'m> {
    pub fn new(page: Rect, marks: &'m mut usize) -> Self {
        Self {
            clip: Clip { bounds: page, is_rectangle: true },
            outer_clips: Vec::new(),
            group: Group { opacity: 1.0, is_masked: false, is_blended: false },
            outer_groups: Vec::new(),
            patches: Vec::new(),
            runs: Vec::new(),
            has_picture: false,
            marks,
        }
    }

    pub fn has_picture(&self) -> bool {
        self.has_picture
    }

    /// Calls `sort` with each glyph, and whether it can be seen.
    pub fn sort_glyphs(mut self, mut sort: impl FnMut(&Glyph, bool)) {
        let glyphs: usize = self.runs.iter().map(|run| run.glyphs.len()).sum();
        let segments: usize =
            self.patches.iter().flat_map(|patch| &patch.outline).map(|(path, _)| path.elements().len()).sum();
        self.spend(glyphs.saturating_mul(self.patches.len() + segments) / COMPARISONS_PER_MARK);
        for run in &self.runs {
            run.glyphs.iter().for_each(|glyph| sort(glyph, self.can_see(run, glyph)));
        }
    }

    fn can_see(&self, run: &Run, glyph: &Glyph) -> bool {
        let centre = glyph.centre();
        let width = glyph.along.hypot();
        // A slanted em is as high as its area says.
        let is_legible = width >= MIN_WIDTH && glyph.along.cross(glyph.up).abs() / width >= MIN_HEIGHT;
        let is_in_view = run.clip.contains(centre) && run.clip.size().min_side() >= MIN_HEIGHT;
        let (below, above) = self.patches.split_at(run.patches_below);
        let paint_over = |colour, patches: &[Patch]| {
            patches.iter().filter(|patch| patch.covers(centre)).fold(colour, |colour, patch| patch.ink.over(colour))
        };
        let background = paint_over(Some(PAPER), below);
        let shines_through: f32 =
            above.iter().filter(|patch| patch.covers(centre)).map(|patch| 1.0 - patch.ink.opacity).product();
        let contrast = |ink: &Ink| match ink.colour.zip(background) {
            Some((ink, background)) => ink.iter().zip(background).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max),
            None => 1.0,
        };
        is_legible
            && is_in_view
            && run.inks.iter().any(|ink| contrast(ink) * ink.opacity * shines_through >= MIN_CONTRAST)
    }

    fn spend(&mut self, marks: usize) {
        *self.marks = self.marks.saturating_add(marks);
        if *self.marks > MAX_MARKS {
            std::panic::resume_unwind(Box::new(()));
        }
    }

    fn ink(&self, paint: &Paint) -> Ink {
        let (colour, opacity) = match paint {
            Paint::Color(colour) => {
                let [red, green, blue, alpha] = colour.to_rgba().components();
                (Some([red, green, blue]), alpha)
            }
            Paint::Pattern(_) => (None, 1.0),
        };
        Ink { colour, opacity: opacity * self.group.opacity }
    }

    /// A patch that is not `is_solid` may change the background, but is not known to cover anything.
    fn add_patch(&mut self, bounds: Rect, outline: Option<(BezPath, FillRule)>, ink: Ink, is_solid: bool) {
        let bounds = bounds.intersect(self.clip.bounds);
        let is_solid = is_solid && self.clip.is_rectangle && !self.group.is_masked && !self.group.is_blended;
        if bounds.size().min_side() >= MIN_HEIGHT && ink.opacity >= MIN_CONTRAST {
            self.patches.push(Patch {
                bounds,
                outline,
                ink: if is_solid { ink } else { Ink { colour: None, opacity: 0.0 } },
            });
        }
    }

    fn fill(&mut self, path: BezPath, props: &DrawProps, rule: FillRule) {
        let is_solid = props.soft_mask.is_none()
            && props.blend_mode == BlendMode::Normal
            && matches!(props.paint, Paint::Color(_));
        let path = props.transform * path;
        self.add_patch(
            path.bounding_box(),
            (!is_rectangle(&path)).then_some((path, rule)),
            self.ink(&props.paint),
            is_solid,
        );
    }
}

impl<'a> Device<'a> for Canvas<'_> {
    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        self.spend(1 + path.elements().len() / 16);
        if let DrawMode::Fill(rule) | DrawMode::FillAndStroke(rule, _) = mode {
            self.fill(path.clone(), &props, *rule);
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        self.spend(1);
        self.has_picture = true;
        let is_solid = match &image {
            Image::Raster(picture) => {
                !["SMask", "Mask", "SMaskInData"].iter().any(|key| picture.stream().dict().contains_key(key.as_bytes()))
            }
            Image::Stencil(_) => false,
        };
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        self.add_patch(
            props.transform.transform_rect_bbox(pixels),
            None,
            Ink { colour: None, opacity: self.group.opacity },
            is_solid,
        );
    }

    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        self.spend(run.glyphs().len());
        // Nothing tells what a mask lets through.
        let is_painted = !matches!(mode, DrawMode::Invisible) && props.soft_mask.is_none() && !self.group.is_masked;
        let ink = is_painted.then(|| self.ink(&props.paint));
        let glyphs: Vec<_> =
            run.glyphs().iter().map(|glyph| place(glyph, props.transform * glyph.transform())).collect();
        let start = |glyphs: &[Glyph]| glyphs.first().map(|glyph| (glyph.origin, glyph.text.clone(), glyphs.len()));
        match self.runs.last_mut() {
            // Text that is filled and stroked comes twice.
            Some(last)
                if matches!(mode, DrawMode::Stroke(_))
                    && last.inks.len() == 1
                    && start(&last.glyphs) == start(&glyphs) =>
            {
                last.inks.extend(ink)
            }
            _ => self.runs.push(Run {
                glyphs,
                inks: ink.into_iter().collect(),
                clip: self.clip.bounds,
                patches_below: self.patches.len(),
            }),
        }
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.spend(MARKS_PER_CLIP);
        self.outer_clips.push(self.clip);
        self.clip.bounds = self.clip.bounds.intersect(clip.path.bounding_box());
        self.clip.is_rectangle &= is_rectangle(&clip.path);
    }

    fn pop_clip(&mut self) {
        self.clip = self.outer_clips.pop().unwrap_or(self.clip);
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'a>>,
        blend: BlendMode,
        _: bool,
        _: bool,
    ) {
        self.spend(1);
        self.outer_groups.push(self.group);
        self.group.opacity *= opacity;
        self.group.is_masked |= mask.is_some();
        self.group.is_blended |= blend != BlendMode::Normal;
    }

    fn pop_transparency_group(&mut self) {
        self.group = self.outer_groups.pop().unwrap_or(self.group);
    }
}

impl Ink {
    fn over(self, below: Option<Colour>) -> Option<Colour> {
        let colour = self.colour?;
        let mut mixed = if self.opacity < 1.0 { below? } else { colour };
        mixed.iter_mut().zip(colour).for_each(|(mixed, ink)| *mixed += (ink - *mixed) * self.opacity);
        Some(mixed)
    }
}

impl Patch {
    fn covers(&self, point: Point) -> bool {
        self.bounds.contains(point)
            && self.outline.as_ref().is_none_or(|(path, rule)| match rule {
                FillRule::NonZero => path.winding(point) != 0,
                FillRule::EvenOdd => path.winding(point) % 2 != 0,
            })
    }
}

fn is_rectangle(path: &BezPath) -> bool {
    path.elements().len() <= 6 && path.area().abs() >= path.bounding_box().area() * 0.99
}

fn place(glyph: &font::Glyph, transform: Affine) -> Glyph {
    let text = glyph.as_unicode().map(|text| match text {
        BfString::Char(c) => c.to_string(),
        BfString::String(text) => text,
    });
    let (width, em) = match glyph {
        font::Glyph::Outline(outline) => (outline.advance_width(), UNITS_PER_EM),
        // Such a font has a scale of its own, which shows only in its widths.
        font::Glyph::Type3(drawn) => {
            (drawn.advance_width(), f64::from(drawn.advance_width().unwrap_or(0.0)).max(UNITS_PER_EM))
        }
    };
    let origin = transform * Point::ZERO;
    let vector = |x: f64, y: f64| -> Vec2 { transform * Point::new(x, y) - origin };
    Glyph {
        text,
        origin,
        advance: vector(width.map_or(em / 2.0, f64::from), 0.0),
        along: vector(em, 0.0),
        up: vector(0.0, em),
    }
}
