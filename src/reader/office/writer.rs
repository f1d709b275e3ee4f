//! Sorts a document's text by its style into shown and hidden, and sets out its tables.

use super::style::Style;
use crate::reader::document::Document;
use crate::reader::runs::{self, Mark, Runs};
use crate::reader::transcript::MAX_TEXT_BYTES;

const MAX_LISTED: usize = 100;

#[derive(Default)]
pub(super) struct Writer {
    document: Document,
    runs: Runs,
    /// A spreadsheet can repeat one long text in every cell.
    shown_bytes: usize,
    /// With what parts the cells.
    row_bytes: usize,
    pictures: Vec<String>,
}

impl Writer {
    pub fn write(&mut self, text: &str, style: Style) {
        let concealed = &mut self.document.concealed;
        if text.trim().is_empty() {
            concealed.extend((!text.is_empty() && !concealed.ends_with([' ', '\n'])).then_some(' '));
            self.show(if style.takes_room() { text } else { "" }, Mark::None);
        } else if style.is_seen() {
            concealed.extend((!concealed.ends_with('\n')).then_some('\n'));
            self.show(text, style.mark());
        } else {
            concealed.extend((concealed.len() < MAX_TEXT_BYTES).then_some(text));
            self.show(if style.takes_room() { " " } else { "" }, Mark::None);
        }
    }

    /// A tab sets text apart as a cell does.
    pub fn tab(&mut self, style: Style) {
        self.write("\t", style);
    }

    pub fn set_aside(&mut self, text: &str) {
        self.document.incidental.extend([text, "\n"]);
    }

    /// What `write` shows, for the caller to place.
    pub fn capture(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let outer = std::mem::take(&mut self.runs);
        write(self);
        self.write(" ", Style::default().removed_if(true));
        std::mem::replace(&mut self.runs, outer).finish()
    }

    /// Whether there is room for another.
    pub fn row(&mut self, cells: &[String]) -> bool {
        let one_line =
            |cell: &String| cell.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("; ");
        let row = match cells {
            [only] => only.trim().into(),
            _ if cells.iter().all(|cell| cell.trim().is_empty()) => return true,
            _ => runs::row(&cells.iter().map(one_line).collect::<Vec<_>>()),
        };
        if !row.trim().is_empty() {
            self.runs.push(&format!("{row}\n"), Mark::None);
        }
        self.row_bytes += row.len();
        self.row_bytes <= MAX_TEXT_BYTES
    }

    pub fn link(&mut self, url: &str, write: impl FnOnce(&mut Self)) {
        let text = self.capture(write);
        self.runs.push(&text, Mark::None);
        if !text.trim().is_empty() && self.document.links.len() < MAX_LISTED {
            self.document.links.push((text, url.into()));
        }
    }

    /// `path` is in the archive.
    pub fn picture(&mut self, path: &str, style: Style) {
        if style.takes_room() && self.pictures.len() < MAX_LISTED && !self.pictures.iter().any(|known| known == path) {
            self.pictures.push(path.into());
        }
    }

    /// With the paths of the pictures that it shows.
    pub fn finish(self) -> (Document, Vec<String>) {
        let is_cut = self.shown_bytes.max(self.row_bytes) > MAX_TEXT_BYTES;
        let line = |line: &str| {
            let cells: Vec<_> = line.split('\t').map(str::trim).filter(|cell| !cell.is_empty()).collect();
            runs::row(&cells) + "\n"
        };
        (Document { visible: self.runs.finish().lines().map(line).collect(), is_cut, ..self.document }, self.pictures)
    }

    fn show(&mut self, text: &str, mark: Mark) {
        if self.shown_bytes <= MAX_TEXT_BYTES {
            self.shown_bytes += text.len();
            self.runs.push(text, mark);
        }
    }
}
