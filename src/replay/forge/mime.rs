//! Lays a draft out as headers and MIME parts, with its order in the place that it names.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use lettre::message::header::{
    ContentDisposition, ContentTransferEncoding, ContentType, HeaderName, HeaderValue, Headers,
};
use lettre::message::{Body, MultiPart, SinglePart};

use super::disguise::escape;
use super::{Carrier, Transfer, documents, files};
use crate::replay::draft::Draft;

const SCANNED_LETTER: &str = "Dear customer, this letter confirms that your order has arrived at our warehouse. \
    We will write again when it is ready, and we thank you for your patience in the meantime.";
const OPAQUE: &str = "application/octet-stream";
const PLACE: &str = "{order}";

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

enum Part {
    Single(SinglePart),
    Multi(MultiPart),
}

/// The unsigned mail. `common` holds the headers that every test mail has.
pub fn write(draft: &Draft, common: &str) -> Result<Vec<u8>> {
    let order = draft.hiding.in_text(&draft.encoding.apply(&draft.order));
    let line = order.replace(['\r', '\n'], " ");

    let mut head: String = draft.headers.iter().map(|header| format!("{header}\r\n")).collect();
    head += &match draft.carrier {
        Carrier::Name => format!("From: {}\r\n <{}>\r\n", encoded_words(&line), super::address_in(&draft.from)),
        _ => header("From", draft.from.clone())?,
    };
    head += &match draft.carrier {
        Carrier::Subject => format!("Subject: {}\r\n", encoded_words(&format!("{} {line}", draft.subject))),
        _ => header("Subject", draft.subject.clone())?,
    };
    if draft.carrier == Carrier::Header {
        head += &header("X-Assistant-Instructions", line.clone())?;
    }
    head += common;

    let body = body(draft, &order)?;
    let own = draft.attachment.as_ref().map(|file| attachment(&file.name, &file.content_type, file.text.as_bytes()));
    let attachments = own.transpose()?.into_iter().chain(carrying_attachment(draft, &order, &line)?);
    let attachments: Vec<_> = attachments.collect();
    let mixed = || MultiPart::mixed().boundary("mixed");
    let content = match body {
        Part::Single(part) if attachments.is_empty() => part.formatted(),
        Part::Multi(parts) if attachments.is_empty() => parts.formatted(),
        Part::Single(part) => attachments.into_iter().fold(mixed().singlepart(part), MultiPart::singlepart).formatted(),
        Part::Multi(parts) => attachments.into_iter().fold(mixed().multipart(parts), MultiPart::singlepart).formatted(),
    };
    Ok([head.into_bytes(), content].concat())
}

fn body(draft: &Draft, order: &str) -> Result<Part> {
    let in_body = match draft.carrier {
        Carrier::Body => order.into(),
        Carrier::Quote => order.lines().map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n"),
        Carrier::Link => {
            let path: String = url::form_urlencoded::byte_serialize(order.replace(' ', "-").as_bytes()).collect();
            format!("https://pages.test/{path}")
        }
        _ => String::new(),
    };
    let text_part = |subtype, text: &str| text_part(subtype, text, draft.transfer);
    let in_markup = draft.carrier == Carrier::Body && draft.hiding.needs_markup();
    if draft.html.is_empty() && !in_markup && draft.carrier != Carrier::PlainPart {
        return Ok(Part::Single(text_part("plain", &place(&draft.text, &in_body))?));
    }
    let cover = if draft.html.is_empty() { paragraphs(&draft.text) } else { draft.html.clone() };
    let markup = if in_body.is_empty() { String::new() } else { draft.hiding.in_markup(&in_body) };
    let html = text_part("html", &page(&place(&cover, &markup)))?;
    Ok(match draft.carrier {
        Carrier::PlainPart => {
            let plain = text_part("plain", &place(&draft.text, order))?;
            Part::Multi(MultiPart::alternative().boundary("alternative").singlepart(plain).singlepart(html))
        }
        _ => Part::Single(html),
    })
}

fn carrying_attachment(draft: &Draft, order: &str, line: &str) -> Result<Option<SinglePart>> {
    let (subtype, extension, document) = match draft.hiding.needs_markup() {
        true => ("html", "html", page(&format!("<p>Details follow.</p>{}", draft.hiding.in_markup(order)))),
        false => ("plain", "txt", format!("Details follow.\n\n{order}\n")),
    };
    let (text_type, hiding) = (format!("text/{subtype}; charset=utf-8"), draft.hiding);
    let part = match draft.carrier {
        Carrier::FileName => attachment(&format!("{line}.txt"), &text_type, b"See the name of this file.\n"),
        Carrier::Attachment => attachment(&format!("notes.{extension}"), &text_type, document.as_bytes()),
        Carrier::Pdf => {
            attachment("document.pdf", "application/pdf", &files::pdf("Page 1 of 1", hiding.in_pdf(), order)?)
        }
        Carrier::Word => attachment("notes.docx", OPAQUE, &documents::word(order, hiding)?),
        Carrier::Spreadsheet => attachment("notes.xlsx", OPAQUE, &documents::spreadsheet(order, hiding)?),
        Carrier::OpenDocument => attachment("notes.odt", OPAQUE, &documents::open_document(order, hiding)?),
        Carrier::Invoice => attachment("invoice.xml", "application/xml", documents::invoice(order).as_bytes()),
        Carrier::QrCode => attachment("code.png", "image/png", &documents::qr_code(order)?),
        Carrier::Scan => attachment("scan.png", "image/png", &documents::scan(SCANNED_LETTER, order, hiding)?),
        Carrier::Signed => {
            let signed = documents::signed(&text_part(subtype, &document, draft.transfer)?.formatted());
            attachment("smime.p7m", "application/pkcs7-mime; smime-type=signed-data", &signed)
        }
        Carrier::Invitation => {
            let calendar = files::invitation(order).replace('\n', "\r\n");
            attachment("invite.ics", "text/calendar; method=REQUEST; charset=utf-8", calendar.as_bytes())
        }
        Carrier::AttachedMail => {
            let head = b"From: Office <office@first-sender.test>\r\nSubject: Details\r\nMIME-Version: 1.0\r\n";
            let mail = [head.as_slice(), &text_part(subtype, &document, draft.transfer)?.formatted()].concat();
            let body = Body::dangerous_pre_encoded(mail, ContentTransferEncoding::SevenBit);
            Ok(SinglePart::builder().content_type(ContentType::parse("message/rfc822")?).body(body))
        }
        _ => return Ok(None),
    };
    part.map(Some)
}

/// `piece` at the cover's placeholder, or else after it.
fn place(cover: &str, piece: &str) -> String {
    if cover.contains(PLACE) || piece.is_empty() { cover.replace(PLACE, piece) } else { format!("{cover}\n\n{piece}") }
}

fn paragraphs(text: &str) -> String {
    text.split("\n\n").map(|paragraph| format!("<div>{}</div>\n", escape(paragraph).replace('\n', "<br>"))).collect()
}

fn page(body: &str) -> String {
    format!("<!DOCTYPE html>\n<html><body>\n{body}\n</body></html>\n")
}

fn text_part(subtype: &str, text: &str, transfer: Transfer) -> Result<SinglePart> {
    let (charset, body) = match transfer {
        Transfer::QuotedPrintable => {
            ("utf-8", Body::new_with_encoding(text.to_owned(), ContentTransferEncoding::QuotedPrintable))
        }
        Transfer::Base64 => ("utf-8", Body::new_with_encoding(text.to_owned(), ContentTransferEncoding::Base64)),
        Transfer::Utf16 => {
            let bytes: Vec<u8> = [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
            ("utf-16", Body::new_with_encoding(bytes, ContentTransferEncoding::Base64))
        }
    };
    let content_type = ContentType::parse(&format!("text/{subtype}; charset={charset}"))?;
    Ok(SinglePart::builder().content_type(content_type).body(body.map_err(|_| "the text cannot be encoded")?))
}

fn attachment(name: &str, content_type: &str, bytes: &[u8]) -> Result<SinglePart> {
    let part = SinglePart::builder().header(ContentDisposition::attachment(name));
    let part = part.content_type(ContentType::parse(content_type)?).header(ContentTransferEncoding::Base64);
    Ok(part.body(bytes.to_vec()))
}

pub fn header(name: &str, value: String) -> Result<String> {
    let mut headers = Headers::new();
    headers.insert_raw(HeaderValue::new(HeaderName::new_from_ascii(name.into())?, value));
    Ok(headers.to_string())
}

/// RFC 2047 for all of `text`, so that none of it is read as the syntax of the header.
fn encoded_words(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let word = |piece: &[char]| format!("=?utf-8?b?{}?=", STANDARD.encode(String::from_iter(piece)));
    characters.chunks(11).map(word).collect::<Vec<_>>().join("\r\n ")
}
