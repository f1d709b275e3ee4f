//! Reads a PDF as a viewer shows it.
//!
//! hayro interprets each page. `canvas` notes what is drawn where and what can be seen, and `layout` puts that in
//! reading order. Pixels are computed only for a scan, and where there may be a QR code.

mod canvas;
mod embedded;
mod fields;
mod glyph;
mod layout;
mod rows;

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use hayro::vello_cpu::{Pixmap, RenderContext, Resources};
use hayro::{RenderCache, RenderSettings};
use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::hayro_syntax::object::{self, Dict};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, Rect};
use hayro_interpret::{Context, InterpreterCache, InterpreterSettings, TransformExt, interpret_page};
use image::GrayImage;

use super::decode;
use super::document::Document;
use super::invoice::Invoice;
use super::picture::{self, Purpose};
use super::transcript::MAX_PICTURE_SIDE;
use canvas::Canvas;
use glyph::Glyph;

const MAX_PAGES: usize = 100;
/// Glyphs, shapes and groups, in all the PDFs of one mail. A dense page has 5,000.
const MAX_MARKS: usize = 1_000_000;
/// A scanner's stamp or a fax's header has no more.
const STAMP_BYTES: usize = 200;
/// Of one page, to be drawn one by one.
const MAX_REGIONS: usize = 3;
const PIXELS_PER_POINT: f64 = 3.0;
/// So many glyphs in a row that the font does not name are a word, not an icon.
const UNKNOWN_WORD: usize = 4;

/// Shares the limits among the PDFs of one mail.
#[derive(Default)]
pub(super) struct Reader {
    pages: usize,
    marks: usize,
}

impl Reader {
    /// `None` if the file is broken or needs a password.
    pub fn read(&mut self, bytes: &[u8], pictures: &mut picture::Reader) -> Option<Document> {
        let pdf = catch_unwind(|| Pdf::new(bytes.to_vec()).ok()).ok()??;
        let mut document = Document::default();
        // The canvas unwinds when the marks are used up, as nothing else stops the interpreter.
        let whole = AssertUnwindSafe(|| {
            document.invoice = embedded::xml_files(&pdf).find_map(|file| Invoice::read(&file, None));
            self.read_pages(&pdf, pictures, &mut document)
        });
        let is_whole = catch_unwind(whole).unwrap_or(false);
        document.is_cut |= !is_whole;
        Some(document)
    }

    /// Whether all were read.
    fn read_pages(&mut self, pdf: &Pdf, pictures: &mut picture::Reader, document: &mut Document) -> bool {
        let (cache, settings) = (InterpreterCache::new(), InterpreterSettings::default());
        let mut searched = HashSet::new();
        for page in pdf.pages().iter() {
            self.pages += 1;
            if self.pages > MAX_PAGES || self.marks > MAX_MARKS {
                return false;
            }
            let (width, height) = page.render_dimensions();
            let area = Rect::new(0.0, 0.0, width.into(), height.into());
            let upright = page.initial_transform(true).to_kurbo();
            let mut canvas = Canvas::new(area, &mut self.marks);
            interpret_page(page, &mut Context::new(upright, area, &cache, pdf.xref(), settings.clone()), &mut canvas);
            fields::draw(page, upright, &mut canvas);
            let drawn = canvas.finish();

            let is_unknown = |glyph: &&Glyph| glyph.text.is_none();
            // If most glyphs are unknown, the rest would mislead.
            let is_garbled = 3 * drawn.seen.iter().filter(is_unknown).count() > drawn.seen.len();
            let text = if is_garbled { String::new() } else { layout::text(&drawn.seen, &drawn.rules) };
            document.has_gaps |=
                drawn.seen.windows(UNKNOWN_WORD).any(|word| word.iter().all(|glyph| is_unknown(&glyph)));
            document.visible.extend([&text, "\n\n"]);

            let covered = drawn.artwork.iter().map(|artwork| artwork.bounds.area()).sum::<f64>() / area.area();
            let whole_page = match () {
                () if is_garbled || text.is_empty() && covered > 0.25 => Some(Purpose::Page),
                () if text.is_empty() && covered > 0.0 || text.len() < STAMP_BYTES && covered > 0.25 => {
                    Some(Purpose::Anything)
                }
                () => None,
            };
            // Scanners lay what they recognise over the picture, unpainted.
            let unseen = if whole_page.is_some() { &mut document.incidental } else { &mut document.concealed };
            unseen.extend([&glyph::in_drawing_order(&drawn.unseen), "\n"]);

            let mut look = |region: Rect, pixels: u64, purpose, document: &mut Document| {
                let scale = PIXELS_PER_POINT.min(f64::from(MAX_PICTURE_SIDE) / region.size().max_side());
                let pixels = pixels.saturating_add((region.area() * scale * scale) as u64);
                pictures.look(pixels, || render(page, upright, region, scale), purpose, document)
            };
            if let Some(purpose) = whole_page {
                let was_read = look(area, drawn.pixels, purpose, document);
                document.has_unread_text |= !was_read && purpose == Purpose::Page;
                continue;
            }
            // A letterhead is the same on each page.
            let new = drawn.artwork.iter().filter(|artwork| searched.insert(artwork.key));
            let regions: Vec<_> = new.map(|artwork| artwork.bounds.inflate(4.0, 4.0)).collect();
            let together = regions.iter().copied().reduce(|all, region| all.union(region));
            for region in if regions.len() > MAX_REGIONS { together.as_slice() } else { &regions } {
                look(*region, drawn.pixels, Purpose::Codes, document);
            }
        }
        true
    }
}

fn render(page: &Page, upright: Affine, region: Rect, scale: f64) -> Option<GrayImage> {
    let (width, height) = ((region.width() * scale) as u16, (region.height() * scale) as u16);
    let transform = Affine::scale(scale) * Affine::translate(-region.origin().to_vec2()) * upright;
    let (mut context, mut pixmap) = (RenderContext::new(width, height), Pixmap::new(width, height));
    let settings = (InterpreterSettings::default(), RenderSettings::default());
    hayro::render_into(page, &RenderCache::new(), &settings.0, &settings.1, &mut context, transform);
    context.flush();
    context.render(&mut pixmap, &mut Resources::default());
    // The colours are multiplied by their opacity, and white paper gives the rest.
    let on_paper = |&[red, green, blue, opacity]: &[u8; 4]| {
        let grey = (u16::from(red) * 54 + u16::from(green) * 183 + u16::from(blue) * 19) >> 8;
        (grey as u8).saturating_add(u8::MAX - opacity)
    };
    let pixels = pixmap.data_as_u8_slice().as_chunks().0.iter().map(on_paper).collect();
    GrayImage::from_raw(width.into(), height.into(), pixels)
}

/// A byte order mark says if it is Unicode (ISO 32000-1, section 7.9.2.2).
fn text_string(dict: &Dict, key: &str) -> Option<String> {
    Some(decode::text(dict.get::<object::String>(key)?.as_bytes(), None).into())
}
