//! Finds the fields of a header block, and decodes only those that are asked for.

use mail_parser::{HeaderForm, HeaderValue};

use super::charset;

/// The longest header block that is read. Mail servers refuse far shorter ones.
pub const MAX_HEADER_BYTES: usize = 1 << 20;

/// The header block of a mail or of one of its parts.
#[derive(Clone, Copy)]
pub struct Headers<'a> {
    block: &'a [u8],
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

    /// The topmost field of this name, still folded and encoded.
    pub fn raw(self, name: &str) -> Option<&'a [u8]> {
        let mut rest = self.block;
        while !rest.is_empty() {
            let end = memchr::memchr_iter(b'\n', rest).find(|at| !matches!(rest.get(at + 1), Some(b' ' | b'\t')));
            let (folded, after) = rest.split_at(end.map_or(rest.len(), |at| at + 1));
            if folded.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()))
                && let Some((found, value)) = field(folded)
                && found.len() == name.len()
            {
                return Some(value);
            }
            rest = after;
        }
        None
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
    let name = name.trim_ascii_end();
    let is_name = !name.is_empty() && name.iter().all(|byte| byte.is_ascii_graphic() && *byte != b'<');
    is_name.then_some((name, value.get(1..)?))
}

/// What stands in the last pair of angle brackets, or else the whole text.
pub fn in_angle_brackets(text: &str) -> &str {
    let inner = text.rsplit_once('<').and_then(|(_, rest)| rest.split_once('>'));
    inner.map_or(text, |(inner, _)| inner).trim()
}
