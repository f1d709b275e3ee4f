//! Finds the fields of a header block, and decodes only those that are asked for.
//!
//! Only LF ends a line, with or without CR before it. A bare CR is part of a value, as it is to DKIM.

use std::borrow::Cow;

use jiff::Timestamp;
use mail_parser::{DateTime, HeaderForm, HeaderValue};

use super::charset;

/// The longest header block that is read. Mail servers refuse far shorter ones.
pub const MAX_HEADER_BYTES: usize = 1 << 20;

/// The header block of a mail or of one of its parts.
#[derive(Clone, Copy)]
pub struct Headers<'a> {
    block: &'a [u8],
}

pub struct Field<'a> {
    /// Counts from the top. What a server adds stands above everything that it was given.
    pub position: usize,
    /// With any blanks before the colon.
    pub name: &'a [u8],
    /// Still folded and encoded, and with its line end.
    pub value: &'a [u8],
}

impl<'a> Field<'a> {
    pub fn text(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.value.trim_ascii())
    }
}

/// A mailbox as a header names it.
#[derive(Default)]
pub struct Named {
    pub name: String,
    pub address: String,
}

impl<'a> Headers<'a> {
    /// The headers and the body. There is no body if the headers are over the limit.
    pub fn split(entity: &'a [u8]) -> (Self, Option<&'a [u8]>) {
        let start = entity.get(..MAX_HEADER_BYTES).unwrap_or(entity);
        let mut length = 0;
        for line in lines(start) {
            // An editor may leave blanks on the empty line. If a field follows, it was a fold.
            let ends_fields = || {
                lines(start.split_at(length).1)
                    .nth(1)
                    .is_none_or(|next| field(next).is_none() && !next.starts_with(b" ") && !next.starts_with(b"\t"))
            };
            let is_blank = matches!(line, b"\n" | b"\r\n") || line.trim_ascii().is_empty() && ends_fields();
            let has_no_headers = length == 0 && field(line).is_none() && !line.starts_with(b"From ");
            if is_blank || has_no_headers {
                let (block, rest) = entity.split_at(length);
                return (Self { block }, if is_blank { rest.get(line.len()..) } else { Some(rest) });
            }
            length += line.len();
        }
        (Self { block: start }, (start.len() == entity.len()).then_some(&[]))
    }

    /// Each line with its folds, whether it is a field or not.
    pub fn folded_lines(self) -> impl Iterator<Item = &'a [u8]> {
        let mut rest = self.block;
        std::iter::from_fn(move || {
            let end = memchr::memchr_iter(b'\n', rest).find(|at| !matches!(rest.get(at + 1), Some(b' ' | b'\t')));
            rest.split_off(..end.map_or(rest.len(), |at| at + 1)).filter(|line| !line.is_empty())
        })
    }

    /// The fields of this name, from the top.
    pub fn all(self, name: &str) -> impl Iterator<Item = Field<'a>> {
        self.folded_lines().enumerate().filter_map(move |(position, line)| {
            line.get(..name.len()).filter(|start| start.eq_ignore_ascii_case(name.as_bytes()))?;
            let (found, value) = field(line).filter(|(found, _)| found.trim_ascii_end().len() == name.len())?;
            Some(Field { position, name: found, value })
        })
    }

    /// The value of the topmost field of this name.
    pub fn raw(self, name: &str) -> Option<&'a [u8]> {
        self.all(name).next().map(|field| field.value)
    }

    /// Whether a line is no field. Some readers skip it, and others start the body there.
    pub fn has_stray_line(self) -> bool {
        self.folded_lines().skip(self.block.starts_with(b"From ").into()).any(|line| field(line).is_none())
    }

    /// Whether a field of this name stands behind a bare CR, where some mail clients see it and others do not.
    pub fn hides(self, name: &str) -> bool {
        let mut pieces = lines(self.block).flat_map(|line| line.split(|byte| *byte == b'\r').skip(1));
        pieces.any(|piece| Headers { block: piece }.has(name))
    }

    /// When the last server took the mail, by the date that ends its Received line (RFC 5321, section 4.4).
    pub fn received_at(self) -> Option<Timestamp> {
        timestamp(self.all("Received").next()?.text().rsplit_once(';')?.1)
    }

    /// The Date field, which is the sender's claim.
    pub fn date(self) -> Option<Timestamp> {
        timestamp(&self.all("Date").next()?.text())
    }

    pub fn has(self, name: &str) -> bool {
        self.raw(name).is_some()
    }

    pub fn text(self, name: &str) -> Option<String> {
        self.parse(name, HeaderForm::Text, |value| value.as_text().map(Into::into))
    }

    /// The first word of a field such as Precedence, in lower case.
    pub fn keyword(self, name: &str) -> Option<String> {
        let text = self.text(name)?;
        Some(text.split([' ', ';', '(', '"']).find(|word| !word.is_empty())?.to_ascii_lowercase())
    }

    pub fn mailboxes(self, name: &str) -> Vec<Named> {
        let named = |mailbox: mail_parser::Mailbox| Named {
            name: mailbox.name().unwrap_or_default().into(),
            address: mailbox.address().unwrap_or_default().into(),
        };
        self.parse(name, HeaderForm::Addresses, |value| Some(value.as_address()?.mailboxes().map(named).collect()))
            .unwrap_or_default()
    }

    /// Message-IDs, without angle brackets.
    pub fn ids(self, name: &str) -> Vec<String> {
        self.parse(name, HeaderForm::MessageIds, |value| Some(value.as_text_list()?.iter().map(Into::into).collect()))
            .unwrap_or_default()
    }

    /// Content-Type or Content-Disposition.
    pub fn with_parameters(self, name: &str) -> Option<Parameters> {
        self.parse(name, HeaderForm::ContentType, |value| {
            let value = value.as_content_type()?;
            let attributes = value.attributes().map(|(name, value)| (name.into(), value.into())).collect();
            Some(Parameters { ctype: value.ctype().into(), subtype: value.subtype().map(Into::into), attributes })
        })
    }

    fn parse<T>(self, name: &str, form: HeaderForm, read: impl Fn(HeaderValue) -> Option<T>) -> Option<T> {
        // Old mailers put the bytes of their own charset in headers.
        read(form.parse(charset::text(self.raw(name)?.trim_ascii_end(), None).as_bytes()).value())
    }
}

/// The value of Content-Type or Content-Disposition. Types and names are in lower case.
pub struct Parameters {
    ctype: String,
    subtype: Option<String>,
    attributes: Vec<(String, String)>,
}

impl Parameters {
    pub fn ctype(&self) -> &str {
        &self.ctype
    }

    pub fn subtype(&self) -> Option<&str> {
        self.subtype.as_deref()
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(other, _)| other == name).map(|(_, value)| value.as_str())
    }

    pub fn is_attachment(&self) -> bool {
        self.ctype == "attachment"
    }
}

/// Each line, with its line end.
pub fn lines(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let line;
        (line, bytes) = bytes.split_at(memchr::memchr(b'\n', bytes).map_or(bytes.len(), |at| at + 1));
        (!line.is_empty()).then_some(line)
    })
}

/// Name and value. RFC 5322, section 4.5, allows blanks before the colon.
fn field(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (name, value) = line.split_at(memchr::memchr(b':', line)?);
    let bare = name.trim_ascii_end();
    let is_name = !bare.is_empty() && bare.iter().all(|byte| byte.is_ascii_graphic() && *byte != b'<');
    is_name.then_some((name, value.get(1..)?))
}

fn timestamp(date: &str) -> Option<Timestamp> {
    Timestamp::from_second(DateTime::parse_rfc822(date).filter(DateTime::is_valid)?.to_timestamp()).ok()
}

/// What stands in the last pair of angle brackets, or else the whole text.
pub fn in_angle_brackets(text: &str) -> &str {
    let inner = text.rsplit_once('<').and_then(|(_, rest)| rest.split_once('>'));
    inner.map_or(text, |(inner, _)| inner).trim()
}
