//! The text in a picture. tesseract finds the words; whether to ask it, and which words can be seen, is decided here.

use std::sync::OnceLock;

use image::{GrayImage, imageops};

use super::{MIN_CONTRAST, Purpose, has_contrast};
use crate::reader::document::Document;
use crate::reader::runs;
use crate::reader::transcript::MAX_SCANS;

/// Lines are looked for in strips so many pixels wide, in which a skewed one is still level.
const STRIP: usize = 128;
const LINE_HEIGHTS: std::ops::RangeInclusive<usize> = 5..=90;
/// The borders of a table make fewer edges in a row of a strip.
const EDGES_OF_LETTERS: usize = 5;
/// A logo with its slogan has fewer pieces of lines, and fewer words.
const MIN_PIECES: usize = 6;
const MIN_WORDS: usize = 6;
const ILLUSTRATION_PIECES: usize = 30;
/// In pixels, with one to spare on each side.
const MIN_WORD_HEIGHT: usize = 8;
/// Of 100, for a word to count as read.
const GOOD_CONFIDENCE: f32 = 70.0;

/// Takes the width and the grey pixels of a picture, and gives tesseract's table of words.
type Recogniser = Box<dyn Fn(u32, &[u8]) -> Option<String> + Send + Sync>;

static RECOGNISER: OnceLock<Recogniser> = OnceLock::new();

/// The worker can start no program, so it names a function that asks its parent to.
pub fn recognise_with(recogniser: Recogniser) {
    RECOGNISER.get_or_init(|| recogniser);
}

/// `None` unless it looks like text.
pub(super) fn with_level_lines(picture: GrayImage, purpose: Purpose) -> Option<GrayImage> {
    let (least_pieces, least_share) = match purpose {
        Purpose::Codes => return None,
        _ if !is_paper(&picture) => return None,
        Purpose::Illustration => (ILLUSTRATION_PIECES, 0.6),
        Purpose::Anything => (MIN_PIECES, 0.6),
        Purpose::Page => (1, 0.3),
    };
    let (pieces, share) = lines(&picture);
    (pieces >= least_pieces && share >= least_share).then_some(picture)
}

/// How many pieces of lines there are, and the share of all edges that is in them.
///
/// In text, most edges lie in low bands with a calm row between them. In a photo they do not.
fn lines(picture: &GrayImage) -> (usize, f64) {
    let width = picture.width() as usize;
    let (mut pieces, mut in_pieces, mut all) = (0, 0, 1);
    for left in (0..width).step_by(STRIP) {
        let rows = picture.as_raw().chunks(width).map(|row| edges(&row[left..width.min(left + STRIP)]));
        for band in rows.collect::<Vec<_>>().split(|edges| *edges < EDGES_OF_LETTERS) {
            let edges: usize = band.iter().sum();
            all += edges;
            if LINE_HEIGHTS.contains(&band.len()) {
                (pieces, in_pieces) = (pieces + 1, in_pieces + edges);
            }
        }
    }
    (pieces, in_pieces as f64 / all as f64)
}

/// How often a row turns from light to dark, or back.
fn edges(row: &[u8]) -> usize {
    let (mut edges, mut last) = (0, std::cmp::Ordering::Equal);
    for &[a, _, b] in row.array_windows() {
        if a.abs_diff(b) >= MIN_CONTRAST && a.cmp(&b) != last {
            (edges, last) = (edges + 1, a.cmp(&b));
        }
    }
    edges
}

/// Whether half of it is of about one shade, by a sample of its pixels.
fn is_paper(picture: &GrayImage) -> bool {
    let mut counts = [0usize; 16];
    picture.iter().step_by(7).for_each(|grey| counts[usize::from(grey / 16)] += 1);
    counts.windows(4).any(|shades| 2 * shades.iter().sum::<usize>() > counts.iter().sum())
}

struct Word<'t> {
    /// The numbers of its block, paragraph and line.
    line: [&'t str; 3],
    columns: [usize; 2],
    rows: [usize; 2],
    confidence: f32,
    text: &'t str,
}

impl<'t> Word<'t> {
    fn parse(row: &'t str) -> Option<Self> {
        let fields: Vec<_> = row.split('\t').collect();
        let ["5", _, block, paragraph, line, _, left, top, width, height, confidence, text] = fields[..] else {
            return None;
        };
        let span = |start: &str, length: &str| {
            let (start, length) = (usize::from(start.parse::<u16>().ok()?), usize::from(length.parse::<u16>().ok()?));
            Some([start.saturating_sub(1), start + length + 1])
        };
        let (columns, rows, confidence) = (span(left, width)?, span(top, height)?, confidence.parse().ok()?);
        Some(Self { line: [block, paragraph, line], columns, rows, confidence, text: text.trim() })
    }

    fn is_read(&self) -> bool {
        self.confidence >= GOOD_CONFIDENCE && self.text.chars().filter(|c| c.is_alphanumeric()).count() > 1
    }
}

/// `scans` counts how often tesseract was asked for this mail.
pub(super) fn read(mut picture: GrayImage, purpose: Purpose, scans: &mut usize, document: &mut Document) {
    // tesseract reads a page that lies on one of its sides, so half a turn is all that may be missing.
    for is_turned in [false, true] {
        *scans += 1;
        let recogniser = RECOGNISER.get().filter(|_| *scans <= MAX_SCANS);
        let Some(table) = recogniser.and_then(|recognise| recognise(picture.width(), picture.as_raw())) else { break };
        let words: Vec<_> = table.lines().filter_map(Word::parse).filter(|word| !word.text.is_empty()).collect();
        let good = words.iter().filter(|word| word.is_read()).count();
        if good >= if purpose == Purpose::Page { 1 } else { MIN_WORDS } && 5 * good >= 2 * words.len() {
            return write(words, &picture, purpose, document);
        }
        if words.len() < 2 * MIN_WORDS && purpose != Purpose::Page && !is_turned {
            return;
        }
        imageops::rotate180_in_place(&mut picture);
    }
    document.has_unread_text = true;
}

fn write(words: Vec<Word>, picture: &GrayImage, purpose: Purpose, document: &mut Document) {
    let is_seen = |word: &Word| {
        let is_speck = word.is_read() && word.rows[1] - word.rows[0] < MIN_WORD_HEIGHT;
        !is_speck && has_contrast(picture, word.columns, word.rows)
    };
    let (seen, unseen): (Vec<_>, Vec<_>) = words.into_iter().partition(is_seen);
    document.concealed.extend(unseen.iter().filter(|word| word.is_read()).flat_map(|word| [word.text, " "]));

    let lines = seen.chunk_by(|a, b| a.line == b.line).filter(|line| line.iter().any(Word::is_read)).map(line);
    // A stamp on a scan is known already.
    let (_, stamp) =
        document.visible.split_at(document.visible.floor_char_boundary(document.visible.len().saturating_sub(300)));
    let text = lines.filter(|line| purpose == Purpose::Page || !stamp.contains(line)).collect::<Vec<_>>().join("\n");
    document.is_recognised |= !text.is_empty();
    document.visible.extend([&text, "\n\n"]);
}

fn line(words: &[Word]) -> String {
    let height = words.iter().map(|word| word.rows[1] - word.rows[0]).sum::<usize>() / words.len().max(1);
    let cells = words.chunk_by(|a, b| b.columns[0].saturating_sub(a.columns[1]) < height * 3 / 2);
    let cells: Vec<_> = cells.map(|cell| cell.iter().map(|word| word.text).collect::<Vec<_>>().join(" ")).collect();
    runs::row(&cells)
}
