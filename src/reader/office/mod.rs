//! Word, Excel and OpenDocument files: zip archives of XML (ECMA-376, ISO 26300).

mod excel;
mod number_format;
mod open_document;
mod package;
mod style;
mod word;
mod writer;

use super::document::Document;
use super::picture::{self, Purpose};
use super::xml;
use package::Package;
use writer::Writer;

/// Shares the limit on unpacked bytes among the files of one mail.
#[derive(Default)]
pub(super) struct Reader {
    unpacked: usize,
}

impl Reader {
    /// `None` if the file is broken, of another kind, or over a limit.
    pub fn read(&mut self, bytes: &[u8], pictures: &mut picture::Reader) -> Option<Document> {
        let mut package = Package::open(bytes, &mut self.unpacked)?;
        let mut writer = Writer::default();
        match package.relations("").of_kind("officeDocument").next() {
            Some(path) => {
                let text = package.text(path)?;
                let main = xml::parse(&text)?;
                match xml::name(main.root_element()) {
                    "document" => word::read(&mut package, path, main.root_element(), &mut writer)?,
                    "workbook" => excel::read(&mut package, path, main.root_element(), &mut writer)?,
                    _ => return None,
                }
            }
            None => open_document::read(&mut package, &mut writer)?,
        }
        let (mut document, shown_pictures) = writer.finish();
        let purpose = if document.visible.trim().is_empty() { Purpose::Anything } else { Purpose::Codes };
        for picture in shown_pictures.iter().filter_map(|path| package.bytes(path)) {
            pictures.read(&picture, purpose, &mut document);
        }
        Some(document)
    }
}
