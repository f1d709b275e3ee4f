//! Joins the runs of a document's text, and writes struck and raised ones as they are written for HTML.

use std::borrow::Borrow;
use std::ops::Range;

use super::notation::{CELL, STRUCK, with_raised};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Mark {
    #[default]
    None,
    Struck,
    Raised,
}

#[derive(Default)]
pub(super) struct Runs {
    text: String,
    raised: Vec<Range<usize>>,
    /// Blanks wait here, so that they stay outside the marks.
    blanks: String,
    is_struck: bool,
}

impl Runs {
    pub fn push(&mut self, run: &str, mark: Mark) {
        let (words, trailing) = run.split_at(run.trim_end().len());
        let (leading, words) = words.split_at(words.len() - words.trim_start().len());
        self.blanks.push_str(leading);
        if !words.is_empty() {
            if self.is_struck && (mark != Mark::Struck || self.blanks.contains('\n')) {
                self.end_struck();
            }
            self.text.push_str(&std::mem::take(&mut self.blanks));
            if mark == Mark::Struck && !std::mem::replace(&mut self.is_struck, true) {
                self.text.push_str(STRUCK);
            }
            let range = self.text.len()..self.text.len() + words.len();
            match self.raised.last_mut() {
                _ if mark != Mark::Raised => {}
                Some(last) if last.end == range.start => last.end = range.end,
                _ => self.raised.push(range),
            }
            self.text.push_str(words);
        }
        self.blanks.push_str(trailing);
    }

    pub fn finish(mut self) -> String {
        self.end_struck();
        with_raised(&self.text, &self.raised) + &self.blanks
    }

    fn end_struck(&mut self) {
        if std::mem::take(&mut self.is_struck) {
            self.text.push_str(STRUCK);
        }
    }
}

pub(super) fn row(cells: &[impl Borrow<str>]) -> String {
    cells.join(CELL)
}
