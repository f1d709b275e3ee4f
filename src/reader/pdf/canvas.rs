//! Notes what one page draws, and works out which glyphs can be seen in the end. No pixel is computed.

use hayro_interpret::font::GlyphRun;
use hayro_interpret::kurbo::{BezPath, PathSeg, Point, Rect, Shape};
use hayro_interpret::{
    BlendMode, CacheKey, ClipPath, Device, DrawMode, DrawProps, FillRule, Image, ImageDrawProps, Paint, SoftMask,
};

use super::MAX_MARKS;
use super::glyph::Glyph;
use crate::reader::document::{Colour, MIN_CONTRAST, MIN_POINTS as MIN_HEIGHT, PAPER, contrast};

/// In points.
const MIN_WIDTH: f64 = 1.0;
/// A QR code is at least so many points wide, and its squares take so many steps to draw.
const CODE_SIDE: f64 = 28.0;
const CODE_STEPS: usize = 200;
/// So many comparisons of a glyph with a shape take as long as drawing a mark.
const COMPARISONS_PER_MARK: usize = 200;
/// Each form opens a clip, and entering a form is what takes the time.
const MARKS_PER_CLIP: usize = 4;

/// All that is known of a page without its pixels.
#[derive(Default)]
pub(super) struct Drawn {
    pub seen: Vec<Glyph>,
    pub unseen: Vec<Glyph>,
    /// The bounds of thin lines.
    pub rules: Vec<Rect>,
    pub artwork: Vec<Artwork>,
    /// What it takes to unpack the pictures.
    pub pixels: u64,
}

/// A picture, or the drawings that are fine enough to be a QR code or letters.
pub(super) struct Artwork {
    pub bounds: Rect,
    /// The same for the same artwork in the same place.
    pub key: u128,
}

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
    drawn: Drawn,
    /// The fine shapes, and their steps.
    detail: Option<(Artwork, usize)>,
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
            drawn: Drawn::default(),
            detail: None,
            marks,
        }
    }

    /// Adds text that the viewer draws, in no colour if it does not.
    pub fn write(&mut self, glyphs: Vec<Glyph>, colour: Option<Colour>, clip: Rect) {
        self.spend(glyphs.iter().flat_map(|glyph| &glyph.text).map(String::len).sum());
        let inks = Vec::from_iter(colour.map(|colour| Ink { colour: Some(colour), opacity: 1.0 }));
        self.runs.push(Run { glyphs, inks, clip: clip.intersect(self.clip.bounds), patches_below: self.patches.len() });
    }

    pub fn finish(mut self) -> Drawn {
        let glyphs: usize = self.runs.iter().map(|run| run.glyphs.len()).sum();
        let segments: usize =
            self.patches.iter().flat_map(|patch| &patch.outline).map(|(path, _)| path.elements().len()).sum();
        self.spend(glyphs.saturating_mul(self.patches.len() + segments) / COMPARISONS_PER_MARK);
        for mut run in std::mem::take(&mut self.runs) {
            for glyph in std::mem::take(&mut run.glyphs) {
                if self.can_see(&run, &glyph) { &mut self.drawn.seen } else { &mut self.drawn.unseen }.push(glyph);
            }
        }
        if let Some((detail, CODE_STEPS..)) = self.detail.take() {
            self.add_artwork(detail);
        }
        self.drawn
    }

    fn can_see(&self, run: &Run, glyph: &Glyph) -> bool {
        let centre = glyph.centre();
        let is_legible = glyph.along.hypot() >= MIN_WIDTH && glyph.height() >= MIN_HEIGHT;
        let is_in_view = run.clip.contains(centre) && run.clip.size().min_side() >= MIN_HEIGHT;
        let (below, above) = self.patches.split_at(run.patches_below);
        let paint_over = |colour, patches: &[Patch]| {
            patches.iter().filter(|patch| patch.covers(centre)).fold(colour, |colour, patch| patch.ink.over(colour))
        };
        let background = paint_over(Some(PAPER), below);
        let shines_through: f32 =
            above.iter().filter(|patch| patch.covers(centre)).map(|patch| 1.0 - patch.ink.opacity).product();
        is_legible
            && is_in_view
            && run
                .inks
                .iter()
                .any(|ink| contrast(ink.colour, background) * ink.opacity * shines_through >= MIN_CONTRAST)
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

    fn add_artwork(&mut self, Artwork { bounds, key }: Artwork) {
        let bounds = bounds.intersect(self.clip.bounds);
        if bounds.size().min_side() >= CODE_SIDE {
            self.drawn.artwork.push(Artwork { bounds, key: (key, bounds).cache_key() });
        }
    }

    fn add_detail(&mut self, bounds: Rect, key: u128, steps: usize) {
        let (detail, all_steps) = self.detail.get_or_insert((Artwork { bounds, key: 0 }, 0));
        *detail = Artwork { bounds: detail.bounds.union(bounds), key: (detail.key, (bounds, key)).cache_key() };
        *all_steps += steps;
    }

    /// Notes the lines that may part cells or strike text, and the small shapes that may make up a code.
    fn trace(&mut self, path: &BezPath, is_stroked: bool) {
        let (bounds, steps) = (path.bounding_box(), path.elements().len());
        let (short, long) = (bounds.size().min_side(), bounds.size().max_side());
        if is_stroked && steps < CODE_STEPS {
            let lines = path.segments().filter(|segment| matches!(segment, PathSeg::Line(_)));
            let lines = lines.map(|line| line.bounding_box());
            self.drawn.rules.extend(lines.filter(|line| line.size().min_side() < CODE_SIDE / 2.0));
        } else if short < MIN_HEIGHT && long > MIN_HEIGHT {
            self.drawn.rules.push(bounds);
        }
        if steps >= CODE_STEPS || !is_stroked && (0.7..CODE_SIDE / 2.0).contains(&short) && long < 20.0 * short {
            self.add_detail(bounds, path.area().to_bits().into(), steps);
        }
    }

    fn fill(&mut self, path: BezPath, props: &DrawProps, rule: FillRule) {
        let is_solid = props.soft_mask.is_none()
            && props.blend_mode == BlendMode::Normal
            && matches!(props.paint, Paint::Color(_));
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
        let (path, ink) = (props.transform * path, self.ink(&props.paint));
        if contrast(ink.colour, Some(PAPER)) * ink.opacity >= MIN_CONTRAST && !matches!(mode, DrawMode::Invisible) {
            self.trace(&path, matches!(mode, DrawMode::Stroke(_)));
        }
        if let DrawMode::Fill(rule) | DrawMode::FillAndStroke(rule, _) = mode {
            self.fill(path, &props, *rule);
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        self.spend(1);
        let is_solid = match &image {
            Image::Raster(picture) => {
                !["SMask", "Mask", "SMaskInData"].iter().any(|key| picture.stream().dict().contains_key(key.as_bytes()))
            }
            Image::Stencil(_) => false,
        };
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let bounds = props.transform.transform_rect_bbox(pixels);
        self.add_patch(bounds, None, Ink { colour: None, opacity: self.group.opacity }, is_solid);
        if bounds.size().min_side() >= CODE_SIDE {
            self.add_artwork(Artwork { bounds, key: image.cache_key() });
        } else {
            // Some scanners store a page in strips, and some programs a code square by square.
            self.add_detail(bounds, image.cache_key(), CODE_STEPS / 10);
        }
        // A scan in black and white is large, and quick to unpack.
        let has_shades =
            matches!(&image, Image::Raster(picture) if picture.stream().dict().get("BitsPerComponent") != Some(1u8));
        self.drawn.pixels = self.drawn.pixels.saturating_add(pixels.area() as u64 / if has_shades { 1 } else { 8 });
    }

    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        self.spend(run.glyphs().len());
        // Nothing tells what a mask lets through.
        let is_painted = !matches!(mode, DrawMode::Invisible) && props.soft_mask.is_none() && !self.group.is_masked;
        let ink = is_painted.then(|| self.ink(&props.paint));
        let glyphs: Vec<_> =
            run.glyphs().iter().map(|glyph| Glyph::place(glyph, props.transform * glyph.transform())).collect();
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
