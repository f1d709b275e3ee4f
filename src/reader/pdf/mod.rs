//! Reads the text of a PDF, and tells what a viewer paints from what it does not.
//!
//! hayro interprets each page. `canvas` notes what is drawn where, and `lines` joins the glyphs.

mod canvas;
mod lines;

use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::kurbo::Rect;
use hayro_interpret::{Context, InterpreterCache, InterpreterSettings, TransformExt, interpret_page};

use canvas::Canvas;
use lines::Lines;

const MAX_PAGES: usize = 100;
/// Glyphs, shapes and groups, in all the PDFs of one mail. A dense page has 5,000.
const MAX_MARKS: usize = 1_000_000;

#[derive(Default)]
pub(super) struct Text {
    pub visible: String,
    pub concealed: String,
    /// The unpainted text that a scanner lays over the picture of a page.
    pub recognised: String,
    pub is_cut: bool,
}

/// Shares the limits among the PDFs of one mail.
#[derive(Default)]
pub(super) struct Reader {
    pages: usize,
    marks: usize,
}

impl Reader {
    /// `None` if the file is broken or needs a password.
    pub fn read(&mut self, bytes: &[u8]) -> Option<Text> {
        let pdf = std::panic::catch_unwind(|| Pdf::new(bytes.to_vec()).ok()).ok()??;
        let mut text = Text::default();
        // The canvas unwinds when the marks are used up, as nothing else stops the interpreter.
        let pages = std::panic::AssertUnwindSafe(|| self.read_pages(&pdf, &mut text));
        text.is_cut = !std::panic::catch_unwind(pages).unwrap_or(false);
        Some(text)
    }

    /// Whether all were read.
    fn read_pages(&mut self, pdf: &Pdf, text: &mut Text) -> bool {
        let (cache, settings) = (InterpreterCache::new(), InterpreterSettings::default());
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

            let (mut shown, mut hidden) = (Lines::default(), Lines::default());
            let has_picture = canvas.has_picture();
            canvas.sort_glyphs(|glyph, is_seen| if is_seen { shown.add(glyph) } else { hidden.add(glyph) });
            let (shown, hidden) = (shown.into_text(), hidden.into_text());
            let is_scan = has_picture && shown.is_empty();
            if is_scan { &mut text.recognised } else { &mut text.concealed }.extend([&hidden, "\n"]);
            text.visible.extend([&shown, "\n\n"]);
        }
        true
    }
}
