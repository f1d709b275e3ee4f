//! Puts glyphs that run in one direction into rows, and parts each row into cells. Gaps are shares of the font size.

use hayro_interpret::kurbo::{Affine, Rect};
use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};

use super::glyph::{Glyph, WORD_GAP};
use crate::reader::runs::{Mark, Runs};

const CELL_GAP: f64 = 1.0;
/// Wider than the blank in "2 450,00".
const NUMBER_GAP: f64 = 0.4;
/// Baselines that are so close are one.
const SAME_LINE: f64 = 0.1;
/// How many of a page's lines are looked at for one place.
const RULES_TRIED: usize = 200;

pub(super) struct Row {
    pub cells: Vec<Cell>,
    pub baseline: f64,
    pub size: f64,
}

pub(super) struct Cell {
    pub text: String,
    pub left: f64,
    pub right: f64,
}

#[derive(Clone, Copy)]
struct Letter<'g> {
    text: &'g str,
    left: f64,
    right: f64,
    baseline: f64,
    size: f64,
    mark: Mark,
}

impl Letter<'_> {
    fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    fn is_digit(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }

    fn middle(&self) -> f64 {
        self.left.midpoint(self.right)
    }

    /// Bold is often made by drawing twice.
    fn repeats(&self, other: &Self) -> bool {
        let reach = (self.right - self.left).abs().min(self.size) * 0.25;
        self.text == other.text && (self.left - other.left).hypot(self.baseline - other.baseline) < reach
    }

    fn continues(&self, last: &Self) -> bool {
        // An accent is drawn over its letter.
        let near = last.left - WORD_GAP * self.size..=last.right + WORD_GAP * self.size;
        let is_level = (self.baseline - last.baseline).abs() < SAME_LINE * self.size;
        is_level && near.contains(&self.left) && !self.is_blank() && !last.is_blank()
    }

    /// Whether half the height of the smaller one is beside the other.
    fn is_beside(&self, other: &Self) -> bool {
        let top = |letter: &Self| letter.baseline - 0.7 * letter.size;
        self.baseline.min(other.baseline) - top(self).max(top(other)) >= 0.35 * self.size.min(other.size)
    }

    /// Like the cents of a price, or the mark of a footnote.
    fn is_raised_after(&self, last: &Self) -> bool {
        let (rise, is_smaller) = ((last.baseline - self.baseline) / last.size, self.size < 0.85 * last.size);
        rise > 0.25 || is_smaller && (rise > 0.12 || self.is_digit() && last.is_digit())
    }
}

/// Letters that were drawn one after the other, and touch. Never empty.
type Word<'w, 'g> = &'w [Letter<'g>];

/// The thin lines of a page: those across it from the top, and those down it from the left.
#[derive(Default)]
pub(super) struct Rules {
    across: Vec<Rect>,
    down: Vec<Rect>,
}

impl Rules {
    pub fn new(lines: impl Iterator<Item = Rect>) -> Self {
        let (mut across, mut down): (Vec<_>, Vec<_>) = lines.partition(|line| line.width() > line.height());
        across.sort_by(|a, b| a.center().y.total_cmp(&b.center().y));
        down.sort_by(|a, b| a.center().x.total_cmp(&b.center().x));
        Self { across, down }
    }

    fn part(&self, last: &Letter, next: &Letter) -> bool {
        let height = next.baseline - 0.3 * next.size;
        let from_last = self.down.iter().skip(self.down.partition_point(|rule| rule.center().x < last.middle()));
        let mut between = from_last.take(RULES_TRIED).take_while(|rule| rule.center().x < next.middle());
        between.any(|rule| (rule.y0..rule.y1).contains(&height))
    }

    /// A line strikes letters if it runs through their middle, and ends where they do.
    fn strike(&self, letters: &mut [Letter], Letter { baseline, size, .. }: Letter) {
        let start = self.across.partition_point(|rule| rule.center().y < baseline - 0.55 * size);
        let rules = self.across.iter().skip(start).take(RULES_TRIED);
        for rule in rules.take_while(|rule| rule.center().y < baseline - 0.15 * size) {
            let is_hit = |letter: &Letter| {
                let rise = (letter.baseline - rule.center().y) / letter.size;
                (rule.x0..rule.x1).contains(&letter.middle()) && (0.15..0.55).contains(&rise) && !letter.is_blank()
            };
            let ends = letters.iter().find(|letter| is_hit(letter)).zip(letters.iter().rfind(|letter| is_hit(letter)));
            if ends.is_some_and(|(first, last)| first.left - rule.x0 < size && rule.x1 - last.right < size) {
                letters.iter_mut().filter(|letter| is_hit(letter)).for_each(|letter| letter.mark = Mark::Struck);
            }
        }
    }
}

/// From the top. `level` turns the page so that these glyphs run to the right.
pub(super) fn rows(glyphs: &[&Glyph], level: Affine, rules: &Rules) -> Vec<Row> {
    let letter = |glyph: &&'_ Glyph| {
        let (origin, end) = (level * glyph.origin, level * (glyph.origin + glyph.advance));
        (origin.x, end.x, origin.y, glyph.height())
    };
    let mut letters: Vec<_> = (glyphs.iter().map(|glyph| (glyph.text.as_deref().unwrap_or(" "), letter(glyph))))
        .map(|(text, (left, right, baseline, size))| Letter { text, left, right, baseline, size, mark: Mark::None })
        .collect();
    letters.dedup_by(|next, last| next.repeats(last));
    let mut words: Vec<Word> = letters.chunk_by(|last, next| next.continues(last)).collect();
    words.sort_by(|a, b| a[0].baseline.total_cmp(&b[0].baseline));

    // Each row is measured by its fullest line, so that a large word does not join the lines beside it.
    let mut rows: Vec<(Letter, usize, Vec<Word>)> = Vec::new();
    let mut rest = words.as_slice();
    while let Some(top) = rest.first().map(|word| word[0]) {
        let is_level = |word: &&Word| word[0].baseline - top.baseline < SAME_LINE * top.size.min(word[0].size);
        let line;
        (line, rest) = rest.split_at(rest.iter().take_while(is_level).count().max(1));
        let inked = || line.iter().filter(|word| !word[0].is_blank());
        let weight = inked().map(|word| word.len()).sum();
        let sample = inked().max_by_key(|word| word.len()).map_or(top, |word| word[0]);
        match rows.last_mut().filter(|(measure, ..)| measure.is_beside(&sample)) {
            Some((measure, most, words)) => {
                words.extend(line);
                if weight > *most {
                    (*measure, *most) = (sample, weight);
                }
            }
            None if weight > 0 => rows.push((sample, weight, line.to_vec())),
            None => {}
        }
    }
    rows.into_iter().map(|(measure, _, words)| row(words, measure, rules)).collect()
}

fn row(mut words: Vec<Word>, measure: Letter, rules: &Rules) -> Row {
    words.sort_by(|a, b| a[0].left.total_cmp(&b[0].left));
    words.dedup_by(|next, last| next.len() == last.len() && next.iter().zip(*last).all(|(a, b)| a.repeats(b)));
    let mut letters = words.concat();
    rules.strike(&mut letters, measure);

    let mut cells: Vec<Vec<Letter>> = Vec::new();
    let mut has_blank = false;
    for (index, mut next) in letters.iter().copied().enumerate() {
        if next.is_blank() {
            has_blank = true;
            continue;
        }
        let follows_blank = std::mem::take(&mut has_blank);
        let Some((last, cell)) = cells.last_mut().and_then(|cell| Some((*cell.last()?, cell))) else {
            cells.push(vec![next]);
            continue;
        };
        let gap = (next.left - last.right) / last.size.max(next.size);
        let digits = letters.iter().skip(index).take(4).take_while(|letter| letter.is_digit()).count();
        // A box for each letter, as on a form, is no cell.
        let is_boxed = cell.len() == 1 || cell.iter().nth_back(1).is_some_and(|before| rules.part(before, &last));
        let would_merge = last.is_digit()
            && next.is_digit()
            && (gap < -NUMBER_GAP
                || gap <= WORD_GAP && last.is_raised_after(&next)
                || gap > NUMBER_GAP && digits == 3 && !follows_blank);
        let is_alone = letters.get(index + 1).is_none_or(|after| !after.continues(&next) || rules.part(&next, after));
        if gap > CELL_GAP || would_merge || rules.part(&last, &next) && !(is_boxed && is_alone) {
            cells.push(vec![next]);
            continue;
        }
        if follows_blank || gap > WORD_GAP || gap < -CELL_GAP {
            let mark = if last.mark == Mark::Struck { next.mark } else { Mark::None };
            cell.push(Letter { text: " ", mark, ..last });
        } else if next.mark == Mark::None {
            let stays_raised = last.mark == Mark::Raised && !last.is_raised_after(&next);
            next.mark = if stays_raised || next.is_raised_after(&last) { Mark::Raised } else { Mark::None };
        }
        cell.push(next);
    }
    Row { cells: cells.into_iter().filter_map(cell).collect(), baseline: measure.baseline, size: measure.size }
}

fn cell(mut letters: Vec<Letter>) -> Option<Cell> {
    let (left, right) = (letters.first()?.left, letters.last()?.right);
    if letters.iter().any(|letter| letter.text.chars().any(is_right_to_left)) {
        letters = in_reading_order(&letters);
    }
    let mut runs = Runs::default();
    letters.iter().for_each(|letter| runs.push(letter.text, letter.mark));
    Some(Cell { text: runs.finish(), left, right })
}

fn is_right_to_left(c: char) -> bool {
    !c.is_ascii() && matches!(bidi_class(c), BidiClass::R | BidiClass::AL)
}

pub(super) fn is_mostly_right_to_left(text: impl Iterator<Item = char>) -> bool {
    text.filter(|c| c.is_alphabetic()).map(|c| if is_right_to_left(c) { 1 } else { -1 }).sum::<isize>() > 0
}

/// Unicode's reordering (UAX #9) also leads back from what is seen to what is read.
fn in_reading_order<'g>(letters: &[Letter<'g>]) -> Vec<Letter<'g>> {
    // Seen from the left, an Arabic word comes before the number that it follows, and must not change its class.
    let stand_in = |c| if is_right_to_left(c) { 'א' } else { c };
    let seen: String = letters.iter().map(|letter| letter.text.chars().next().map_or(' ', stand_in)).collect();
    let base = if is_mostly_right_to_left(seen.chars()) { Level::rtl() } else { Level::ltr() };
    let levels = ParagraphBidiInfo::new(&seen, Some(base)).reordered_levels_per_char(0..seen.len());
    let order = ParagraphBidiInfo::reorder_visual(&levels);
    let mut read: Vec<_> = order.into_iter().filter_map(|index| letters.get(index).copied()).collect();
    // Some fonts name a bracket by its look, and some by its meaning.
    if read.iter().find(|letter| matches!(letter.text, "(" | ")")).is_some_and(|first| first.text == ")") {
        for letter in &mut read {
            letter.text = match letter.text {
                "(" => ")",
                ")" => "(",
                text => text,
            };
        }
    }
    read
}
