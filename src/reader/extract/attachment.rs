//! The part of the walk that reads files. One that is broken, or over a limit of its own, is listed as not read.

use super::Walk;
use crate::reader::file::{self, Kind};
use crate::reader::mime::Part;
use crate::reader::transcript::{Attachment, MAX_TEXT_BYTES};
use crate::reader::{OverLimit, decode, tnef};
use crate::terms::ATTACHMENT_HEADING;

/// Enough of a file to tell its kind.
const SNIFFED_BYTES: usize = 128;

impl Walk {
    /// The name and kind of a part. A program is recorded, wherever in the mail it is.
    pub(super) fn classify(&mut self, part: &Part) -> (String, Kind) {
        let name = self.transcript.name(part.file_name().unwrap_or_default());
        let kind = Kind::of(&name, &part.media_type, &part.start(SNIFFED_BYTES));
        // Clients differ in which of the two names they save a file under.
        let other_name = self.transcript.name(part.parameter("name").unwrap_or_default());
        let name = if name.is_empty() { part.media_type.clone() } else { name };
        if kind == Kind::Program {
            self.transcript.programs.push(name.clone());
        } else if Kind::of(&other_name, &part.media_type, &[]) == Kind::Program {
            self.transcript.programs.push(other_name);
        }
        (name, kind)
    }

    pub(super) fn not_read(&mut self, name: String) {
        self.transcript.attachments.push(Attachment { name, read: false });
    }

    pub(super) fn file(
        &mut self,
        name: String,
        kind: Kind,
        bytes: &[u8],
        charset: Option<&str>,
        depth: usize,
    ) -> Result<(), OverLimit> {
        let has_room = self.transcript.text.len() < MAX_TEXT_BYTES;
        let read = match kind {
            Kind::Mail if self.is_report => return self.mail(bytes, depth + 1),
            Kind::Mail => self.mail(bytes, depth + 1).map(|()| true)?,
            Kind::Tnef => self.tnef(bytes, depth + 1)?,
            Kind::Text => {
                let text = decode::text(bytes, charset);
                !text.contains('\0') && self.attach_text(&name, &text)
            }
            Kind::Html => self.html(bytes, charset).is_ok_and(|text| self.attach_text(&name, &text)),
            Kind::Pdf | Kind::Office | Kind::Picture | Kind::Xml => self.document(&name, kind, bytes, charset),
            Kind::Calendar => self.calendar(&decode::text(bytes, charset)),
            Kind::Zip => {
                if let Some(program) = file::program_in_zip(bytes) {
                    let program = self.transcript.name(&program);
                    self.transcript.programs.push(format!("{program} in {name}"));
                }
                false
            }
            Kind::Program | Kind::Signature | Kind::Other => false,
        };
        self.transcript.attachments.push(Attachment { name, read: read && has_room });
        Ok(())
    }

    /// Whether there was any.
    pub(super) fn attach_text(&mut self, name: &str, text: &str) -> bool {
        let text = text.trim_start();
        if !text.is_empty() {
            self.transcript.show_and_prompt(&format!("{ATTACHMENT_HEADING}{name}]\n{text}"));
        }
        !text.is_empty()
    }

    /// Outlook writes the body as plain text beside winmail.dat, so the copy inside counts only where that is missing.
    fn tnef(&mut self, bytes: &[u8], depth: usize) -> Result<bool, OverLimit> {
        let package = tnef::unpack(bytes);
        if !self.has_words_since(0) {
            let html = package.html.map(|html| self.html(html, None)).transpose()?;
            self.body(&html.or(package.text).unwrap_or_default());
        }
        let read = self.has_words_since(0) || !package.files.is_empty();
        for (name, content) in package.files {
            self.unpacked(if name.is_empty() { "file in winmail.dat" } else { &name }, content, depth)?;
        }
        Ok(read)
    }

    /// A file that was inside another.
    pub(super) fn unpacked(&mut self, name: &str, content: &[u8], depth: usize) -> Result<(), OverLimit> {
        self.parser.count_part(depth)?;
        let name = self.transcript.name(name);
        let kind = Kind::of(&name, "", content.get(..SNIFFED_BYTES).unwrap_or(content));
        self.transcript.programs.extend((kind == Kind::Program).then(|| name.clone()));
        self.file(name, kind, content, None, depth)
    }
}
