//! Walks the parts of a mail as a client does, and sorts their text into shown and hidden. Runs in the worker.

mod attachment;
mod documents;
mod invitation;
mod repeats;

use jiff::ZonedDateTime;

use super::file::Kind;
use super::header::Headers;
use super::heading::{Heading, is_from_mail_system};
use super::html::{self, HiddenKind};
use super::mime::{Parser, Part};
use super::transcript::{MAX_TEXT_BYTES, Transcript};
use super::trim::{self, Thread};
use super::{OverLimit, TOKEN_HEADER, decode, fingerprint, report, smime};
use crate::facts::{Facts, Reading};
use crate::safe_text::secrets;
use repeats::Vocabulary;

/// Of all the HTML parts of one mail.
const MAX_HTML_BYTES: usize = 20 << 20;
/// Enough of a text part to fill the transcript, in any encoding.
const ENCODED_TEXT_BYTES: usize = 4 * MAX_TEXT_BYTES;
/// Pictures of this many square pixels carry the message, if there are fewer letters than a caption and a footer have.
const POSTERS: [(f32, usize); 3] = [(9_000.0, 15), (60_000.0, 100), (200_000.0, 300)];
const ENCRYPTED: &str = "encrypted message";

/// `arrived` is in the owner's zone.
pub fn transcribe(mail: &[u8], arrived: ZonedDateTime) -> Result<Transcript, OverLimit> {
    let mut walk = Walk { arrived, ..Walk::default() };
    let root = walk.parser.mail(mail, 0)?;
    let heading = Heading::read(root.headers, &mut String::new());
    walk.thread = Thread::of(&heading);
    walk.transcript.is_forward = walk.thread == Thread::Forward;
    walk.is_report = root.media_type == "multipart/report";
    walk.part(&root)?;

    let letters = walk.transcript.text.chars().filter(|c| c.is_alphabetic()).take(1000).count();
    if POSTERS.iter().any(|(area, most)| walk.unread_area >= *area && letters < *most) {
        walk.not_read("pictures that carry the message".into());
    }

    let mut transcript = walk.transcript;
    transcript.link_written_urls();
    transcript.compact = secrets::mask_text(&transcript.compact, &heading.subject);
    transcript.subject = secrets::mask_subject(&heading.subject, &transcript.compact);
    // What comes back in a report is the owner's own mail.
    if !walk.is_report {
        let text = trim::without_copies(&transcript.compact, walk.thread);
        let reading = Reading::new(&transcript.subject, &text, walk.arrived.date(), heading.bulk);
        transcript.facts = Facts::new(&reading, &transcript.stated);
    }
    transcript.bounced_message_id = bounced_message_id(&root);
    if root.headers.has(TOKEN_HEADER) {
        let leaves: Vec<_> = root.leaves().into_iter().map(Part::bytes).collect();
        let subject = root.headers.text("Subject").unwrap_or_default();
        transcript.fingerprint = Some(fingerprint(&subject, leaves.iter().map(AsRef::as_ref)));
    }
    Ok(transcript.bounded())
}

fn bounced_message_id(root: &Part) -> Option<String> {
    let leaves = root.leaves();
    let failed = match leaves.iter().find(|part| report::is_status(&part.media_type)) {
        Some(status) => report::tells_of_failure(&status.bytes()),
        None => is_from_mail_system(root.headers),
    };
    failed.then(|| leaves.iter().find_map(|part| report::quoted_message_id(&part.start(ENCODED_TEXT_BYTES))))?
}

#[derive(Default)]
struct Walk {
    /// In the owner's zone.
    arrived: ZonedDateTime,
    parser: Parser,
    transcript: Transcript,
    /// Of the mail whose parts are being read, which may be one inside the mail that arrived.
    thread: Thread,
    is_report: bool,
    html_bytes: usize,
    events: usize,
    /// Of the pictures that are never loaded, in square pixels.
    unread_area: f32,
    documents: documents::Documents,
}

impl Walk {
    fn part(&mut self, part: &Part) -> Result<(), OverLimit> {
        match part.media_type.as_str() {
            "multipart/alternative" => self.alternatives(&part.children),
            "multipart/related" => self.related(part),
            "multipart/encrypted" => {
                self.not_read(ENCRYPTED.into());
                part.leaves().into_iter().for_each(|leaf| drop(self.classify(leaf)));
                Ok(())
            }
            _ if part.children.is_empty() => self.leaf(part),
            _ => part.children.iter().try_for_each(|child| self.part(child)),
        }
    }

    /// A client shows the last version that it can, and prefers HTML.
    fn alternatives(&mut self, versions: &[Part]) -> Result<(), OverLimit> {
        let last_with = |media_type: &str| {
            let has_it = |leaf: &&Part| leaf.media_type == media_type && !leaf.is_nothing();
            versions.iter().rposition(|version| version.leaves().iter().any(has_it))
        };
        let start = self.transcript.text.len();
        let mut shown = Vec::new();
        for index in [last_with("text/html"), last_with("text/plain")].into_iter().flatten() {
            if let Some(version) = versions.get(index)
                && !shown.contains(&index)
                && !self.has_words_since(start)
            {
                self.part(version)?;
                self.transcript.plain_part_was_used |= !shown.is_empty() && self.has_words_since(start);
                shown.push(index);
            }
        }
        let mut others =
            versions.iter().enumerate().filter(|(index, _)| !shown.contains(index)).map(|(_, other)| other);
        if shown.is_empty() { others.try_for_each(|other| self.part(other)) } else { self.twins(others, start) }
    }

    fn has_words_since(&self, start: usize) -> bool {
        self.transcript.text.get(start..).is_some_and(|text| text.contains(|c: char| !c.is_whitespace()))
    }

    /// One part is the document, and the others are what it may load (RFC 2387).
    fn related(&mut self, whole: &Part) -> Result<(), OverLimit> {
        let is_start = |part: &Part| {
            whole.parameter("start").is_some_and(|id| part.headers.text("Content-ID").as_deref() == Some(id))
        };
        let root = whole.children.iter().position(is_start).unwrap_or(0);
        let start = self.transcript.text.len();
        whole.children.get(root).map_or(Ok(()), |document| self.part(document))?;
        let mut others = whole.children.iter().enumerate().filter(|(index, _)| *index != root).map(|(_, other)| other);
        if !self.has_words_since(start) {
            return others.try_for_each(|other| self.part(other));
        }
        // Logos and the like are part of the page, not attachments.
        let (pictures, others): (Vec<_>, _) = others.partition(|other| other.media_type.starts_with("image/"));
        pictures.into_iter().for_each(|picture| self.inline_picture(picture, start));
        self.twins(others.into_iter(), start)
    }

    /// Parts that are not shown. Their files are attachments, and what they say beyond the shown text is hidden.
    fn twins<'a>(&mut self, twins: impl Iterator<Item = &'a Part<'a>>, shown_from: usize) -> Result<(), OverLimit> {
        let mut shown = None;
        for leaf in twins.flat_map(Part::leaves) {
            let is_text = leaf.media_type.starts_with("text/") && leaf.media_type != "text/calendar";
            if !is_text || leaf.file_name().is_some() {
                self.leaf(leaf)?;
                continue;
            }
            let bytes = leaf.start(ENCODED_TEXT_BYTES);
            let mut text = decode::text(&bytes, leaf.parameter("charset"));
            if leaf.media_type.ends_with("html") {
                text = self.lay_out(&text)?.visible.replace('\n', "\n\n").into();
            }
            let text = super::invisible::strip(&text, &mut self.transcript.concealed);
            let shown =
                shown.get_or_insert_with(|| Vocabulary::of(self.transcript.text.get(shown_from..).unwrap_or_default()));
            for paragraph in shown.beyond(&text) {
                self.transcript.set_aside(paragraph);
            }
        }
        Ok(())
    }

    fn leaf(&mut self, part: &Part) -> Result<(), OverLimit> {
        let (name, kind) = self.classify(part);
        let charset = part.parameter("charset");
        let is_body = part.file_name().is_none() && !part.is_marked_attachment();
        match (kind, part.media_type.as_str()) {
            (_, status) if report::is_status(status) => {
                self.transcript.show_and_prompt(&report::describe(&part.start(ENCODED_TEXT_BYTES)));
            }
            (_, heading) if report::is_returned_heading(heading) => self.mail(&part.bytes(), part.depth + 1)?,
            (Kind::Other, declared) if declared.ends_with("pkcs7-mime") || name.to_lowercase().ends_with(".p7m") => {
                self.signed(part, name)?;
            }
            (Kind::Text, _) if is_body => {
                let bytes = part.start(ENCODED_TEXT_BYTES);
                let mut text = decode::text(&bytes, charset);
                let is = |name, value| part.parameter(name).is_some_and(|given| given.eq_ignore_ascii_case(value));
                if is("format", "flowed") {
                    text = decode::unflow(&text, is("delsp", "yes")).into();
                }
                self.body(&text);
            }
            (Kind::Html, _) if is_body => {
                let text = self.html(&part.bytes(), charset)?;
                self.body(&text);
            }
            (Kind::Signature, _) => {}
            (Kind::Other | Kind::Program, _) => self.not_read(name),
            (Kind::Text, _) => self.file(name, kind, &part.start(ENCODED_TEXT_BYTES), charset, part.depth)?,
            _ => self.file(name, kind, &part.bytes(), charset, part.depth)?,
        }
        Ok(())
    }

    fn body(&mut self, text: &str) {
        let shown = self.transcript.show(text);
        if shown.starts_with("-----BEGIN PGP MESSAGE-----") || shown.contains("\n-----BEGIN PGP MESSAGE-----") {
            self.not_read(ENCRYPTED.into());
        }
        let (trimmed, start) = (self.thread.trim(&shown), self.transcript.text.len() - shown.len());
        self.transcript.borrowed.extend(trimmed.borrowed.iter().map(|range| start + range.start..start + range.end));
        self.transcript.is_forward |= trimmed.is_forward;
        self.transcript.prompt(&trimmed.text);
    }

    /// A signed mail, or a signed file such as `invoice.pdf.p7m`.
    fn signed(&mut self, part: &Part, name: String) -> Result<(), OverLimit> {
        let Some(content) = smime::signed_content(&part.bytes()) else {
            let is_signed = part.parameter("smime-type").is_some_and(|kind| kind.eq_ignore_ascii_case("signed-data"));
            self.not_read(if is_signed { name } else { ENCRYPTED.into() });
            return Ok(());
        };
        if Headers::split(&content).0.has("Content-Type") {
            let root = self.parser.mail(&content, part.depth + 1)?;
            return self.part(&root);
        }
        self.unpacked(name.trim_suffix(".p7m"), &content, part.depth + 1)
    }

    /// A mail inside the mail. Nothing about it was verified.
    fn mail(&mut self, bytes: &[u8], depth: usize) -> Result<(), OverLimit> {
        let root = self.parser.mail(bytes, depth)?;
        let (text_start, earlier) = (self.transcript.text.len(), self.transcript.borrowed.len());
        let label = if self.is_report { "[Returned mail, unverified]" } else { trim::FORWARDED };
        self.transcript.show_and_prompt(&format!("{label}\n{}", envelope(root.headers)));
        let prompt_length = self.transcript.compact.len();
        let outer = std::mem::replace(&mut self.thread, Thread::Forward);
        self.part(&root)?;
        self.thread = outer;
        self.transcript.borrowed.truncate(earlier);
        self.transcript.borrowed.push(text_start..self.transcript.text.len());
        // The owner wrote what came back, so the heading is all that a summary needs.
        if self.is_report {
            self.transcript.compact.truncate(prompt_length);
        }
        Ok(())
    }

    /// The visible text of a document. Its hidden text and links go straight to the transcript.
    fn html(&mut self, bytes: &[u8], charset: Option<&str>) -> Result<String, OverLimit> {
        let page = self.lay_out(&decode::text(bytes, charset.or_else(|| meta_charset(bytes))))?;
        for hidden in &page.hidden {
            let is_copied_preheader = || {
                hidden.text.len() <= html::PREHEADER_LETTERS
                    && page.visible.get(..hidden.at).is_some_and(trim::ends_with_opening)
            };
            match hidden.kind {
                HiddenKind::Concealed if is_copied_preheader() || is_id(&hidden.text) => {
                    self.transcript.set_aside(&hidden.text)
                }
                HiddenKind::Concealed => self.transcript.conceal(&hidden.text),
                HiddenKind::Preheader | HiddenKind::Markup | HiddenKind::OtherScreen => {
                    self.transcript.set_aside(&hidden.text)
                }
            }
        }
        for anchor in &page.links {
            if let Some(host) = secrets::host(&anchor.href) {
                self.transcript.link(&anchor.text, &host);
            }
        }
        self.unread_area += page.unread_area;
        Ok(page.visible)
    }

    fn lay_out(&mut self, document: &str) -> Result<html::Page, OverLimit> {
        self.html_bytes += document.len();
        if self.html_bytes > MAX_HTML_BYTES {
            return Err(OverLimit("more than 20 MB of HTML"));
        }
        html::read(document)
    }
}

/// Ticket systems and forges hide one, to find it in the answer. It has next to no words.
fn is_id(text: &str) -> bool {
    let is_key = |word: &&str| word.len() > 3 && word.contains(|c: char| c.is_ascii_digit() || c == '@');
    let (keys, words): (Vec<_>, Vec<_>) = text.split(' ').take(20).partition(is_key);
    text.len() < 200 && !keys.is_empty() && words.len() <= 3
}

/// The lines that a client shows above an attached mail.
fn envelope(headers: Headers) -> String {
    let line = |name| Some(format!("{name}: {}\n", super::start_of(&headers.text(name)?, 1000).replace('\n', " ")));
    ["From", "To", "Date", "Subject"].into_iter().filter_map(line).collect()
}

/// The charset that a document names in its first kilobyte.
fn meta_charset(html: &[u8]) -> Option<&str> {
    let start = html.get(..1024).unwrap_or(html);
    let at = start.windows(8).position(|window| window.eq_ignore_ascii_case(b"charset="))?;
    let mut words = start.get(at + 8..)?.split(|byte| !byte.is_ascii_alphanumeric() && !b"-_".contains(byte));
    let label = std::str::from_utf8(words.find(|word| !word.is_empty())?).ok();
    // A label that could be read as ASCII is not written in UTF-16.
    label.filter(|label| !label.to_ascii_lowercase().starts_with("utf-16"))
}
