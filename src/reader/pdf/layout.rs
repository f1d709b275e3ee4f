//! Reads a page by position: running text column by column, and all else row by row.

use std::collections::BTreeMap;

use hayro_interpret::kurbo::{Affine, Rect};

use super::glyph::Glyph;
use super::rows::{Cell, Row, Rules, is_mostly_right_to_left, rows};
use crate::reader::runs;

/// In lines: the distance that starts a paragraph, and the one that ends a table or columns.
const PARAGRAPH_GAP: f64 = 2.2;
const BLOCK_GAP: f64 = 4.0;
const MAX_COLUMNS: usize = 5;
const MAX_COLUMN_ROWS: usize = 120;
const MAX_TABLE_COLUMNS: usize = 30;

/// The main direction comes first, then stamps and notes in the margin.
pub(super) fn text(glyphs: &[Glyph], lines: &[Rect]) -> String {
    let mut by_angle = BTreeMap::<_, Vec<_>>::new();
    for glyph in glyphs {
        let degrees = glyph.along.atan2().to_degrees().round() as i32;
        by_angle.entry(degrees.rem_euclid(360)).or_default().push(glyph);
    }
    let mut directions: Vec<_> = by_angle.into_values().collect();
    directions.sort_by_key(|glyphs| std::cmp::Reverse(glyphs.len()));

    let (mut text, mut lines) = (String::new(), lines);
    for glyphs in directions {
        let level = Affine::rotate(-glyphs.first().map_or(0.0, |glyph| glyph.along.atan2()));
        let rules = Rules::new(std::mem::take(&mut lines).iter().map(|line| level.transform_rect_bbox(*line)));
        let mut rows = rows(&glyphs, level, &rules);
        let is_mirrored = is_mostly_right_to_left(rows.iter().flat_map(|row| letters(&row.cells)));
        for row in rows.iter_mut().filter(|_| is_mirrored) {
            row.cells.reverse();
            row.cells.iter_mut().for_each(|cell| (cell.left, cell.right) = (-cell.right, -cell.left));
        }
        Page { text: &mut text, is_mirrored }.write(rows, MAX_COLUMNS);
    }
    text.trim().into()
}

fn letters(cells: &[Cell]) -> impl Iterator<Item = char> {
    cells.iter().flat_map(|cell| cell.text.chars())
}

struct Page<'t> {
    text: &'t mut String,
    /// Whether "left" is the side on which its lines start, the right.
    is_mirrored: bool,
}

impl Page<'_> {
    fn write(&mut self, mut rows: Vec<Row>, columns_left: usize) {
        let (mut at, mut table) = (0, Table::default());
        while let Some(rest @ [row, ..]) = rows.get(at..) {
            if let Some((count, gutter)) = columns(rest).filter(|_| columns_left > 1) {
                let split = |row: &mut Row| {
                    let (left, right) = std::mem::take(&mut row.cells).into_iter().partition(|cell| cell.left < gutter);
                    (Row { cells: left, ..*row }, Row { cells: right, ..*row })
                };
                let sides: (Vec<_>, Vec<_>) = rows.iter_mut().skip(at).take(count).map(split).unzip();
                for mut side in [sides.0, sides.1] {
                    side.retain(|row| !row.cells.is_empty());
                    self.text.push('\n');
                    self.write(side, columns_left - 1);
                }
                (at, table) = (at + count, Table::default());
                continue;
            }
            let mut cells = table.align(&row.cells);
            if !self.is_mirrored && is_mostly_right_to_left(letters(&row.cells)) {
                cells.reverse();
            }
            let gap = rest.get(1).map_or(f64::INFINITY, |next| lines_between(row, next));
            self.text.extend([runs::row(&cells).as_str(), if gap > PARAGRAPH_GAP { "\n\n" } else { "\n" }]);
            if gap > BLOCK_GAP {
                table = Table::default();
            }
            at += 1;
        }
    }
}

fn lines_between(upper: &Row, lower: &Row) -> f64 {
    (lower.baseline - upper.baseline) / upper.size.max(lower.size)
}

/// If running text starts here in two columns: how many rows it has, and where the second column begins.
fn columns(rows: &[Row]) -> Option<(usize, f64)> {
    let cells = || rows.iter().take(2).flat_map(|row| row.cells.iter().take(MAX_COLUMNS));
    let margin = cells().map(|cell| cell.right).reduce(f64::min)?;
    let starts = cells().filter(|cell| cell.left > margin && is_prose(cell));
    let size = rows.first()?.size;
    // The first line of a paragraph may be indented.
    starts.flat_map(|cell| [cell.left - 2.0 * size, cell.left - 0.5 * size]).find_map(|gutter| {
        let is_clear = |row: &Row| !row.cells.iter().any(|cell| (cell.left..cell.right).contains(&gutter));
        let near = 1 + rows
            .array_windows()
            .take(MAX_COLUMN_ROWS)
            .take_while(|[a, b]| lines_between(a, b) <= BLOCK_GAP)
            .count();
        let block = rows.get(..rows.iter().take(near).take_while(|row| is_clear(row)).count())?;
        let (left, right): (Vec<_>, Vec<_>) =
            block.iter().map(|row| row.cells.split_at(row.cells.partition_point(|cell| cell.left < gutter))).unzip();
        (is_running_text(&left) && is_running_text(&right)).then_some((block.len(), gutter))
    })
}

fn is_prose(cell: &Cell) -> bool {
    let has_letters = cell.text.chars().filter(|c| c.is_alphabetic()).nth(17).is_some();
    has_letters && !cell.text.ends_with(':')
}

/// Unlike the cells of a table, its sentences go on in the next line.
fn is_running_text(lines: &[&[Cell]]) -> bool {
    let filled = lines.iter().filter(|cells| !cells.is_empty());
    let prose = filled.clone().filter(|cells| cells.iter().all(is_prose));
    let goes_on = |cell: &Cell| cell.text.starts_with(|c: char| c.is_alphabetic() && !c.is_uppercase());
    let (count, continued) = (prose.clone().count(), prose.filter(|cells| cells.iter().any(goes_on)).count());
    count >= 3 && 2 * count > filled.count() && 4 * continued >= count
}

/// The left and right edges of the columns above, by which the empty cells of a row are known.
#[derive(Default)]
struct Table(Vec<(f64, f64)>);

impl Table {
    fn align<'c>(&mut self, cells: &'c [Cell]) -> Vec<&'c str> {
        let texts = cells.iter().map(|cell| cell.text.as_str());
        if cells.len() >= self.0.len().max(3) {
            self.0 = cells.iter().take(MAX_TABLE_COLUMNS).map(|cell| (cell.left, cell.right)).collect();
            return texts.collect();
        }
        let Some(places) = cells.iter().map(|cell| self.column(cell)).collect::<Option<Vec<_>>>() else {
            self.0.clear();
            return if cells.len() >= 3 { self.align(cells) } else { texts.collect() };
        };
        if cells.len() < 2 || places.first() != Some(&0) || !places.is_sorted_by(|a, b| a < b) {
            return texts.collect();
        }
        let mut aligned = vec![""; self.0.len()];
        places.into_iter().zip(texts).for_each(|(place, text)| aligned[place] = text);
        aligned
    }

    /// The one that overlaps it, or else the nearest. `None` if it spans several.
    fn column(&self, cell: &Cell) -> Option<usize> {
        let overlaps = self.0.iter().map(|(left, right)| right.min(cell.right) - left.max(cell.left));
        let best = overlaps.clone().enumerate().max_by(|(_, a), (_, b)| a.total_cmp(b))?.0;
        (overlaps.filter(|overlap| *overlap > 0.0).count() < 2).then_some(best)
    }
}
