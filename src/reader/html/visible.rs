//! Writes the visible text compactly: one block or table row a line, and links as their text and host.

use std::fmt::Write;

use html5ever::local_name;
use url::Url;

use super::Anchor;
use super::dom::{Dom, NodeId};
use super::layout::Group;
use crate::reader::notation::{CELL, STRUCK, push_raised};
use crate::safe_text::secrets;

/// Deeper quotes get no more marks, or a sender could make each line as long as the nesting is deep.
const QUOTE_MARKS: usize = 10;
/// More of a link's text than this is not kept a second time, in [`Anchor::text`].
const LINK_TEXT_BYTES: usize = 1000;

const EMPTY_CELLS: usize = 8;
/// Stands for the text of a link that has none.
const PICTURE: &str = "[picture]";

/// What is owed before the next word.
#[derive(Default, Clone, Copy, PartialEq, PartialOrd)]
pub enum Gap {
    #[default]
    None,
    Space,
    Line,
}

pub struct Writer<'a> {
    dom: &'a Dom,
    base: Option<Url>,
    text: String,
    links: Vec<Anchor>,
    gap: Gap,
    line_start: usize,
    quotes: usize,
    marker: Option<Option<i64>>,
    /// Where each open row starts in `text`.
    rows: Vec<usize>,
    /// For each open aside, the length of `text` and the gap before it.
    asides: Vec<(usize, Gap)>,
    /// The depth of a row whose line the next word continues, whatever blocks its cell holds.
    joined_row: Option<usize>,
    /// Where the text of each open link starts.
    open_links: Vec<usize>,
    /// The host of the last link, and a note of it that waits for the end of the word.
    last_host: String,
    host_is_owed: bool,
    /// Whether the innermost open link holds a picture that is no icon.
    has_picture: bool,
    /// The borders of cells that the next word has crossed in its row, and that row's depth.
    borders: (usize, usize),
    /// How many struck elements are open, and whether their mark has been written.
    struck: (usize, bool),
    /// The font size of the last text.
    size: f32,
}

impl<'a> Writer<'a> {
    pub fn new(dom: &'a Dom) -> Self {
        let mut bases =
            dom.settings.iter().filter_map(|&id| dom.element(id)).filter(|element| element.is(&local_name!("base")));
        let base = bases.find_map(|base| base.get(&local_name!("href"))).filter(|href| href.len() <= LINK_TEXT_BYTES);
        Self {
            dom,
            base: base.and_then(|href| Url::parse(href).ok()),
            text: String::new(),
            links: Vec::new(),
            gap: Gap::None,
            line_start: 0,
            quotes: 0,
            marker: None,
            rows: Vec::new(),
            asides: Vec::new(),
            joined_row: None,
            open_links: Vec::new(),
            last_host: String::new(),
            host_is_owed: false,
            has_picture: false,
            borders: (0, 0),
            struck: (0, false),
            size: 0.0,
        }
    }

    pub fn finish(mut self) -> (String, Vec<Anchor>) {
        self.name_host();
        (self.text, self.links)
    }

    pub fn gap(&mut self, gap: Gap) {
        if gap > self.gap {
            self.gap = gap;
        }
    }

    pub fn list_item(&mut self, number: Option<i64>) {
        self.marker = Some(number);
    }

    pub fn length(&self) -> usize {
        self.text.len()
    }

    pub fn picture(&mut self, is_large: bool) {
        self.has_picture |= is_large && !self.open_links.is_empty();
    }

    /// Digits in another `size` do not continue a number: they are cents, or the mark of a footnote.
    pub fn text(&mut self, mut text: &str, size: f32) {
        let last_size = std::mem::replace(&mut self.size, size);
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        let follows_number = || self.text.trim_end_matches(['.', ',']).ends_with(|c: char| c.is_ascii_digit());
        if digits > 0 && self.gap == Gap::None && self.struck == (0, false) && follows_number() {
            if size < 0.9 * last_size {
                let raised;
                (raised, text) = text.split_at(digits);
                push_raised(&mut self.text, raised);
            } else if last_size < 0.9 * size {
                self.gap(Gap::Space);
            }
        }
        for (index, word) in text.split(char::is_whitespace).enumerate() {
            if index > 0 {
                self.gap(Gap::Space);
            }
            if !word.is_empty() {
                self.word(word);
            }
        }
    }

    fn word(&mut self, word: &str) {
        let (gap, joins_row) = (std::mem::take(&mut self.gap), self.joined_row.take().is_some());
        if gap != Gap::None || !word.starts_with(char::is_alphanumeric) {
            self.name_host();
        }
        // An empty cell tells which column a number is in. Before words it is more often a margin.
        let is_number = word.starts_with(|c: char| c.is_ascii_digit() || "€$£".contains(c))
            || word.len() > 1 && word.starts_with(['-', '+', '−']) && word.contains(|c: char| c.is_ascii_digit());
        let (borders, _) = std::mem::take(&mut self.borders);
        if self.text.is_empty() || (gap == Gap::Line && !joins_row) {
            if !self.text.is_empty() {
                self.text.push('\n');
            }
            self.line_start = self.text.len();
            self.text.extend(std::iter::repeat_n("> ", self.quotes.min(QUOTE_MARKS)));
            match self.marker {
                Some(Some(number)) => _ = write!(self.text, "{number}. "),
                Some(None) => self.text.push_str("- "),
                None => {}
            }
            let empty_cells = if is_number { borders.saturating_sub(1).min(EMPTY_CELLS) } else { 0 };
            self.text.extend(std::iter::repeat_n(CELL.trim_start(), empty_cells));
        } else if joins_row {
            self.text.push_str(CELL);
            let empty_cells = if is_number { borders.saturating_sub(1).min(EMPTY_CELLS) } else { 0 };
            self.text.extend(std::iter::repeat_n(CELL.trim_start(), empty_cells));
        } else if gap != Gap::None {
            self.text.push(' ');
        }
        if self.struck.0 > 0 && !std::mem::replace(&mut self.struck.1, true) {
            self.text.push_str(STRUCK);
        }
        self.marker = None;
        for start in self.open_links.iter_mut().rev().take_while(|start| **start == usize::MAX) {
            *start = self.text.len();
        }
        self.text.push_str(word);
    }

    fn name_host(&mut self) {
        if std::mem::take(&mut self.host_is_owed) {
            self.text.extend([" (", &self.last_host, ")"]);
        }
    }

    pub fn open(&mut self, group: Group) {
        match group {
            Group::Row => {
                self.gap(Gap::Line);
                self.name_host();
                self.rows.push(self.text.len());
            }
            Group::Cell => {
                self.gap(Gap::Space);
                let (borders, depth) = self.borders;
                if borders == 0 || depth == self.rows.len() {
                    self.borders = (borders + 1, self.rows.len());
                }
                // Cells share a line as long as each holds one line. Columns of a page do not.
                match self.rows.last() {
                    Some(&start) if self.text.len() > start && self.line_start <= start + 1 => {
                        self.joined_row.get_or_insert(self.rows.len());
                    }
                    Some(&start) if self.text.len() > start => self.gap(Gap::Line),
                    _ => {}
                }
            }
            Group::Quote => {
                self.gap(Gap::Line);
                self.quotes += 1;
            }
            Group::Aside => {
                self.asides.push((self.text.len(), self.gap));
                self.gap(Gap::Space);
            }
            Group::Link(_) => self.open_links.push(usize::MAX),
            Group::Struck => self.struck.0 += 1,
        }
    }

    pub fn close(&mut self, group: Group) {
        match group {
            Group::Row => {
                self.gap(Gap::Line);
                if self.borders.1 >= self.rows.len() {
                    self.borders = (0, 0);
                }
                self.joined_row = self.joined_row.filter(|&depth| depth < self.rows.len());
                self.rows.pop();
            }
            Group::Cell => self.gap(Gap::Space),
            Group::Quote => {
                self.gap(Gap::Line);
                self.quotes = self.quotes.saturating_sub(1);
            }
            Group::Aside => match self.asides.pop() {
                Some((length, gap)) if length == self.text.len() => self.gap = gap,
                _ => self.gap(Gap::Space),
            },
            Group::Link(id) => _ = self.close_link(id),
            Group::Struck => {
                self.struck.0 = self.struck.0.saturating_sub(1);
                if self.struck == (0, true) {
                    self.text.push_str(STRUCK);
                    self.struck.1 = false;
                }
            }
        }
    }

    fn close_link(&mut self, id: NodeId) -> Option<()> {
        let (start, has_picture) = (self.open_links.pop()?, std::mem::take(&mut self.has_picture));
        let text = self.text.get(start..).or(has_picture.then_some(""))?;
        let text = text.get(..text.floor_char_boundary(LINK_TEXT_BYTES))?.replace('\n', " ");
        let mut href = self.dom.element(id)?.get(&local_name!("href"))?.trim().to_owned();
        if let Some(base) = &self.base {
            href = base.join(&href).map_or(href, String::from);
        }
        if let Some(host) = short_host(&href) {
            let is_shown = text.split(|c: char| !c.is_alphanumeric() && !".-".contains(c)).any(|part| {
                let part = part.trim_end_matches('.');
                part.strip_prefix("www.").unwrap_or(part).eq_ignore_ascii_case(&host)
            });
            // Text that looks like an address is always told where it really leads.
            let looks_like_address = text
                .as_bytes()
                .windows(3)
                .any(|three| matches!(three, [a, b'.', b] if a.is_ascii_alphanumeric() && b.is_ascii_alphabetic()));
            if !is_shown && (host != self.last_host || looks_like_address) {
                if text.is_empty() {
                    self.gap(Gap::Space);
                    self.word(PICTURE);
                    self.gap(Gap::Space);
                }
                self.name_host();
                self.host_is_owed = true;
            }
            if !is_shown || !self.host_is_owed {
                self.last_host = host;
            }
        }
        self.links.push(Anchor { text, href });
        Some(())
    }
}

/// Without `www.`. Of a name longer than DNS allows, the end tells whose it is.
fn short_host(href: &str) -> Option<String> {
    let host = secrets::host(href)?;
    Some(host.get(host.len().saturating_sub(253)..)?.trim_start_matches("www.").to_owned())
}
