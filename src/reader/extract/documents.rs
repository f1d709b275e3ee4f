//! The part of the walk that reads PDFs, Office files, e-invoices and pictures.

use super::Walk;
use crate::reader::document::Document;
use crate::reader::file::Kind;
use crate::reader::invoice::{Invoice, Page};
use crate::reader::mime::Part;
use crate::reader::picture::{self, Code, Purpose};
use crate::reader::{office, pdf};
use crate::safe_text::secrets;

/// A page with less text than this, in bytes, may say what it has to say in a picture.
const CAPTION_BYTES: usize = 300;

/// What the files of one mail have used of their limits.
#[derive(Default)]
pub(super) struct Documents {
    pdfs: pdf::Reader,
    offices: office::Reader,
    pictures: picture::Reader,
}

impl Walk {
    /// Whether the file was read.
    pub(super) fn document(&mut self, name: &str, kind: Kind, bytes: &[u8], charset: Option<&str>) -> bool {
        let Documents { pdfs, offices, pictures } = &mut self.documents;
        let document = match kind {
            Kind::Pdf => pdfs.read(bytes, pictures),
            Kind::Office => offices.read(bytes, pictures),
            Kind::Picture => Some(pictures.document(bytes, Purpose::Anything)),
            _ => Some(Document { invoice: Invoice::read(bytes, charset), ..Document::default() }),
        };
        document.is_some_and(|document| self.attach_document(name, &document, kind != Kind::Xml))
    }

    /// A picture that belongs to the page whose text starts at `page_start`. It is no attachment.
    pub(super) fn inline_picture(&mut self, part: &Part, page_start: usize) {
        let (name, kind) = self.classify(part);
        if kind == Kind::Picture {
            let has_text = self.transcript.text.len() > page_start + CAPTION_BYTES;
            let purpose = if has_text { Purpose::Illustration } else { Purpose::Anything };
            let document = self.documents.pictures.document(&part.bytes(), purpose);
            self.attach_document(&name, &document, true);
        }
    }

    /// What is made for programs comes first, so that a prompt that is cut still has it.
    fn attach_document(&mut self, name: &str, document: &Document, has_page: bool) -> bool {
        let Document { visible, invoice, codes, .. } = document;
        let transcript = &mut self.transcript;
        transcript.conceal(&document.concealed);
        transcript.set_aside(&document.incidental);
        invoice.iter().for_each(|invoice| transcript.set_aside(&invoice.prose));

        for stated in invoice.iter().map(Invoice::stated).chain(codes.iter().filter_map(Code::stated)) {
            // An invoice often comes both inside a PDF and beside it.
            if !transcript.stated.contains(&stated) {
                transcript.stated.push(stated);
            }
        }
        if transcript.mismatch.is_none() && (invoice.is_some() || !codes.is_empty()) {
            transcript.mismatch = Page::of(document).and_then(|page| page.contradiction());
        }
        for (text, url) in &document.links {
            secrets::host(url).into_iter().for_each(|host| transcript.link(text, &host));
        }
        for code in codes {
            if let Code::Link { host } = code {
                transcript.link("", host);
            }
        }

        let invoice = invoice.iter().map(|invoice| invoice.describe(has_page.then_some(visible)));
        let paragraphs: Vec<_> =
            invoice.chain(codes.iter().map(Code::describe)).chain([visible.trim().into()]).collect();
        let has_text = self.attach_text(name, &paragraphs.join("\n\n"));
        self.transcript.is_cut |= has_text && document.is_cut;
        self.transcript.is_recognised |= document.is_recognised;
        has_text && !document.has_unread_text
    }
}
