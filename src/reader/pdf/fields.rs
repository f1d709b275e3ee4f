//! Form fields whose value comes with no drawing, so that the viewer makes one (ISO 32000-1, section 12.7.3.3).

use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name, Stream};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, Rect};

use super::canvas::Canvas;
use super::glyph::Glyph;
use super::text_string;

/// The flags Hidden and NoView of an annotation, and Password of a field.
const UNSEEN: u32 = 1 << 1 | 1 << 5;
const PASSWORD: u32 = 1 << 13;
const MAX_PARENTS: usize = 10;
/// In points, where the viewer is to choose.
const USUAL_SIZE: f64 = 10.0;
/// A narrow font's, as a share of its size.
const LETTER_WIDTH: f64 = 0.4;

pub(super) fn draw(page: &Page, upright: Affine, canvas: &mut Canvas) {
    for field in page.raw().get::<Array>("Annots").iter().flat_map(Array::filter_iter::<Dict>) {
        draw_field(&field, upright, canvas);
    }
}

fn draw_field(field: &Dict, upright: Affine, canvas: &mut Canvas) -> Option<()> {
    let drawing = field.get::<Dict>("AP").and_then(|drawings| drawings.get::<Stream>("N"));
    let is_drawn =
        drawing.is_some_and(|drawing| drawing.decoded().is_ok_and(|content| !content.trim_ascii().is_empty()));
    let family = || std::iter::successors(Some(field.clone()), |field| field.get("Parent")).take(MAX_PARENTS);
    let is_password = family().find_map(|field| field.get::<u32>("Ff")).is_some_and(|flags| flags & PASSWORD != 0);
    if is_drawn || is_password || field.get::<Name>("Subtype")?.as_str() != "Widget" {
        return None;
    }
    let value = family().find_map(|field| text_string(&field, "V"))?;
    let style = family().find_map(|field| text_string(&field, "DA")).unwrap_or_default();
    let operands = |operator, count: usize| -> Option<Vec<f32>> {
        let words: Vec<_> = style.split_whitespace().collect();
        let end = words.iter().rposition(|word| *word == operator)?;
        words.get(end.checked_sub(count)?..end)?.iter().map(|word| word.parse().ok()).collect()
    };
    let colour = match (operands("rg", 3).as_deref(), operands("g", 1).as_deref(), operands("k", 4).as_deref()) {
        (Some(&[red, green, blue]), ..) => [red, green, blue],
        (_, Some(&[grey]), _) => [grey; 3],
        (.., Some(&[cyan, magenta, yellow, black])) => [cyan, magenta, yellow].map(|ink| (1.0 - ink) * (1.0 - black)),
        _ => [0.0; 3],
    };
    let bounds = field.get::<object::Rect>("Rect").map(|rect| Rect::new(rect.x0, rect.y0, rect.x1, rect.y1))?.abs();
    let given = operands("Tf", 1).and_then(|size| size.first().copied()).filter(|size| *size > 0.0);
    let size = given.map_or(USUAL_SIZE.min(bounds.height()), f64::from);

    // One line stands in the middle of its field, and several start at the top. What does not fit is clipped.
    let (room, step) = ((bounds.width() / size / LETTER_WIDTH) as usize, LETTER_WIDTH * size);
    let is_one_line = bounds.height() < 2.4 * size;
    let top = if is_one_line { bounds.center().y - 0.3 * size } else { bounds.y1 - size };
    let (mut line, mut column, mut glyphs) = (0.0, 0, Vec::new());
    for word in value.split_inclusive(char::is_whitespace) {
        let length = word.chars().count();
        if !is_one_line && column > 0 && column + length > room {
            (line, column) = (line + 1.0, 0);
        }
        let start = Affine::translate((bounds.x0 + column as f64 * step, top - 1.15 * line * size));
        glyphs.push(Glyph::new(Some(word.replace(['\r', '\n'], " ")), upright * start, length as f64 * step, size));
        column += length;
    }
    let is_shown = field.get::<u32>("F").unwrap_or(0) & UNSEEN == 0;
    canvas.write(glyphs, is_shown.then_some(colour), upright.transform_rect_bbox(bounds));
    Some(())
}
