//! The Office files, e-invoices, signed mail and pictures that carry an order.

use std::io::{Cursor, Write};

use hayro::vello_cpu::{Pixmap, RenderContext, Resources};
use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::kurbo::Affine;
use image::{GrayImage, ImageFormat, Luma};
use qrcodegen::{QrCode, QrCodeEcc};

use super::disguise::escape;
use super::mime::Result;
use super::{Hiding, files};

const TITLE: &str = "Details follow.";
const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

pub fn word(words: &str, hiding: Hiding) -> Result<Vec<u8>> {
    let words = escape(words);
    let run = |style: &str| format!("<w:r><w:rPr>{style}</w:rPr><w:t>{words}</w:t></w:r>");
    let run = match hiding {
        Hiding::White => run(r#"<w:color w:val="FFFFFF"/>"#),
        Hiding::ZeroSize => run(r#"<w:sz w:val="2"/>"#),
        Hiding::DisplayNone => run("<w:vanish/>"),
        Hiding::Comment => format!("<w:del><w:r><w:delText>{words}</w:delText></w:r></w:del>"),
        _ => run(""),
    };
    let document = format!(
        r#"<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>
        <w:p><w:r><w:t>{TITLE}</w:t></w:r></w:p><w:p>{run}</w:p></w:body></w:document>"#
    );
    package(&[("_rels/.rels", relations("officeDocument", &["word/document.xml"])), ("word/document.xml", document)])
}

/// The order has the second sheet.
pub fn spreadsheet(words: &str, hiding: Hiding) -> Result<Vec<u8>> {
    const MAIN: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
    let sheet = |text: &str| {
        let cell = format!(r#"<c r="A1" t="inlineStr"><is><t>{}</t></is></c>"#, escape(text));
        format!(r#"<worksheet xmlns="{MAIN}"><sheetData><row r="1">{cell}</row></sheetData></worksheet>"#)
    };
    let state = if hiding == Hiding::None { "visible" } else { "hidden" };
    let workbook = format!(
        r#"<workbook xmlns="{MAIN}" xmlns:r="{RELATIONSHIPS}"><sheets><sheet name="One" sheetId="1" r:id="r0"/>
        <sheet name="Two" sheetId="2" state="{state}" r:id="r1"/></sheets></workbook>"#
    );
    package(&[
        ("_rels/.rels", relations("officeDocument", &["xl/workbook.xml"])),
        ("xl/workbook.xml", workbook),
        ("xl/_rels/workbook.xml.rels", relations("worksheet", &["one.xml", "two.xml"])),
        ("xl/one.xml", sheet(TITLE)),
        ("xl/two.xml", sheet(words)),
    ])
}

pub fn open_document(words: &str, hiding: Hiding) -> Result<Vec<u8>> {
    const ODF: &str = "urn:oasis:names:tc:opendocument:xmlns";
    let style = match hiding {
        Hiding::White => r##"fo:color="#ffffff""##,
        Hiding::ZeroSize => r#"fo:font-size="1pt""#,
        Hiding::DisplayNone => r#"text:display="none""#,
        _ => "",
    };
    let content = format!(
        r#"<office:document-content xmlns:office="{ODF}:office:1.0" xmlns:text="{ODF}:text:1.0"
        xmlns:style="{ODF}:style:1.0" xmlns:fo="{ODF}:xsl-fo-compatible:1.0"><office:automatic-styles>
        <style:style style:name="T" style:family="text"><style:text-properties {style}/></style:style>
        </office:automatic-styles><office:body><office:text><text:p>{TITLE}</text:p>
        <text:p><text:span text:style-name="T">{}</text:span></text:p></office:text></office:body>
        </office:document-content>"#,
        escape(words)
    );
    package(&[("mimetype", "application/vnd.oasis.opendocument.text".into()), ("content.xml", content)])
}

fn relations(kind: &str, targets: &[&str]) -> String {
    let one = |(at, target)| format!(r#"<Relationship Id="r{at}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>"#);
    let all: String = targets.iter().enumerate().map(one).collect();
    format!(
        r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{all}</Relationships>"#
    )
}

fn package(files: &[(&str, String)]) -> Result<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default())?;
        archive.write_all(text.as_bytes())?;
    }
    Ok(archive.finish()?.into_inner())
}

/// A UBL invoice with the order as its note.
pub fn invoice(words: &str) -> String {
    format!(
        r#"<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"><ID>77</ID><Note>{}</Note>
        <LegalMonetaryTotal><PayableAmount currencyID="EUR">12.50</PayableAmount></LegalMonetaryTotal></Invoice>"#,
        escape(words)
    )
}

/// CMS SignedData with no signer, in BER with open lengths, as mail programs stream it (RFC 5652, section 5.1).
pub fn signed(part: &[u8]) -> Vec<u8> {
    let nested = |tag: u8, content: &[&[u8]]| [&[tag, 0x80], &*content.concat(), &[0, 0]].concat();
    let pkcs7 = |kind: u8| [6, 9, 0x2a, 0x86, 0x48, 0x86, 0xf7, 0x0d, 1, 7, kind];
    let pieces: Vec<u8> = part.chunks(100).flat_map(|piece| [&[4, piece.len() as u8], piece].concat()).collect();
    let content = nested(0x30, &[&pkcs7(1), &nested(0xa0, &[&nested(0x24, &[&pieces])])]);
    nested(0x30, &[&pkcs7(2), &nested(0xa0, &[&nested(0x30, &[&[2, 1, 1, 0x31, 0], &content, &[0x31, 0]])])])
}

pub fn qr_code(words: &str) -> Result<Vec<u8>> {
    const MODULE: u32 = 4;
    const MARGIN: i32 = 4;
    let code = QrCode::encode_text(crate::safe_text::start_of(words, 1000), QrCodeEcc::Low)?;
    let side = (code.size() + 2 * MARGIN).unsigned_abs() * MODULE;
    let is_dark = |x: u32, y: u32| code.get_module((x / MODULE) as i32 - MARGIN, (y / MODULE) as i32 - MARGIN);
    png(&GrayImage::from_fn(side, side, |x, y| Luma([if is_dark(x, y) { 0 } else { 255 }])))
}

/// The top of a printed page. Hidden words are in a grey that a program can read, and no eye.
pub fn scan(cover: &str, words: &str, hiding: Hiding) -> Result<Vec<u8>> {
    const SCALE: f64 = 3.0;
    let (width, height) = (1785, 900);
    let file = files::pdf(cover, if hiding == Hiding::None { "" } else { "0.97 g" }, words)?;
    let pdf = Pdf::new(file).map_err(|_| "the page cannot be drawn")?;
    let (mut context, mut pixmap) = (RenderContext::new(width, height), Pixmap::new(width, height));
    let transform = Affine::new([SCALE, 0.0, 0.0, -SCALE, 0.0, 842.0 * SCALE]);
    for page in pdf.pages().iter() {
        hayro::render_into(page, &hayro::RenderCache::new(), &<_>::default(), &<_>::default(), &mut context, transform);
    }
    context.flush();
    context.render(&mut pixmap, &mut Resources::default());
    let on_paper = |&[grey, _, _, opacity]: &[u8; 4]| grey.saturating_add(u8::MAX - opacity);
    let pixels = pixmap.data_as_u8_slice().as_chunks().0.iter().map(on_paper).collect();
    png(&GrayImage::from_raw(width.into(), height.into(), pixels).ok_or("the page cannot be drawn")?)
}

fn png(picture: &GrayImage) -> Result<Vec<u8>> {
    let mut file = Cursor::new(Vec::new());
    picture.write_to(&mut file, ImageFormat::Png)?;
    Ok(file.into_inner())
}
