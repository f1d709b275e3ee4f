//! The MIME tree of a mail, under limits on depth and parts.
//!
//! mail-parser decodes the parts, but its tree is not used: it follows the last Content-Type of a part, and takes a
//! boundary in the middle of a line for a real one, so that it finds parts which no client shows.

use std::borrow::Cow;

use mail_parser::Encoding;
use memchr::memmem;

use super::OverLimit;
use super::header::{Headers, Parameters};

const MAX_DEPTH: usize = 50;
const MAX_PARTS: usize = 5000;

pub(super) struct Part<'a> {
    pub headers: Headers<'a>,
    /// Such as "text/plain", in lower case.
    pub media_type: String,
    /// Empty unless this is a multipart.
    pub children: Vec<Part<'a>>,
    /// How many parts and mails enclose this one.
    pub depth: usize,
    content_type: Option<Parameters>,
    disposition: Option<Parameters>,
    body: &'a [u8],
}

/// Counts the parts of one mail, with those of the mails inside it.
#[derive(Default)]
pub(super) struct Parser {
    parts: usize,
}

impl Parser {
    pub fn mail<'a>(&mut self, bytes: &'a [u8], depth: usize) -> Result<Part<'a>, OverLimit> {
        self.part(bytes, depth, "text/plain")
    }

    pub fn count_part(&mut self, depth: usize) -> Result<(), OverLimit> {
        self.parts += 1;
        if self.parts > MAX_PARTS {
            return Err(OverLimit("more than 5,000 MIME parts"));
        }
        if depth > MAX_DEPTH {
            return Err(OverLimit("MIME parts nested more than 50 deep"));
        }
        Ok(())
    }

    fn part<'a>(&mut self, bytes: &'a [u8], depth: usize, default_type: &str) -> Result<Part<'a>, OverLimit> {
        self.count_part(depth)?;
        let (headers, body) = Headers::split(bytes);
        let body = body.ok_or(OverLimit("more than 1 MB of headers"))?;
        let content_type = headers.with_parameters("Content-Type");
        let media_type = content_type.as_ref().map_or(default_type.into(), |given| match given.subtype() {
            Some(subtype) => format!("{}/{subtype}", given.ctype()).to_ascii_lowercase(),
            None if given.ctype().starts_with("application") => "application/octet-stream".into(),
            None => "text/plain".into(),
        });
        let disposition = headers.with_parameters("Content-Disposition");
        let mut part = Part { headers, media_type, children: Vec::new(), depth, content_type, disposition, body };
        if part.media_type.starts_with("multipart/") {
            let default_type = if part.media_type == "multipart/digest" { "message/rfc822" } else { "text/plain" };
            let sections = part.parameter("boundary").map(|boundary| sections(body, boundary)).unwrap_or_default();
            for section in sections {
                part.children.push(self.part(section, depth + 1, default_type)?);
            }
            if part.children.is_empty() {
                part.media_type = "text/plain".into();
            }
        }
        Ok(part)
    }
}

impl<'a> Part<'a> {
    /// A parameter of Content-Type.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.content_type.as_ref()?.attribute(name)
    }

    pub fn file_name(&self) -> Option<&str> {
        self.disposition.as_ref().and_then(|given| given.attribute("filename")).or_else(|| self.parameter("name"))
    }

    /// What follows a delimiter that should have been the last.
    pub fn is_nothing(&self) -> bool {
        self.content_type.is_none() && self.body.trim_ascii().is_empty()
    }

    pub fn is_marked_attachment(&self) -> bool {
        self.disposition.as_ref().is_some_and(Parameters::is_attachment)
    }

    /// The body without its transfer encoding.
    pub fn bytes(&self) -> Cow<'a, [u8]> {
        self.start(usize::MAX)
    }

    /// What the first `encoded_bytes` of the body decode to.
    pub fn start(&self, encoded_bytes: usize) -> Cow<'a, [u8]> {
        let body = self.body.get(..encoded_bytes).unwrap_or(self.body);
        match self.headers.keyword("Content-Transfer-Encoding").as_deref() {
            Some("base64") => Encoding::Base64.decode(body),
            Some("quoted-printable") => Encoding::QuotedPrintable.decode(body),
            _ => body.into(),
        }
    }

    /// The parts that are not multiparts, in order. An attached mail is one of them.
    pub fn leaves(&self) -> Vec<&Self> {
        if self.children.is_empty() { vec![self] } else { self.children.iter().flat_map(Self::leaves).collect() }
    }
}

/// What lies between the delimiter lines (RFC 2046, section 5.1.1). A mail that was cut short has no last one.
fn sections<'a>(body: &'a [u8], boundary: &str) -> Vec<&'a [u8]> {
    let delimiter = format!("--{}", boundary.trim_end());
    let mut sections = Vec::new();
    let mut start = None;
    for at in memmem::find_iter(body, &delimiter) {
        let (before, line) = body.split_at(at);
        if !before.is_empty() && !before.ends_with(b"\n") {
            continue;
        }
        let line = super::header::lines(line).next().unwrap_or_default();
        let ending = line.get(delimiter.len()..).unwrap_or(b"?").trim_ascii();
        if !matches!(ending, b"" | b"--") {
            continue;
        }
        let before = before.strip_suffix(b"\n").map_or(before, |rest| rest.strip_suffix(b"\r").unwrap_or(rest));
        sections.extend(start.map(|start| before.get(start..).unwrap_or_default()));
        if ending == b"--" || sections.len() > MAX_PARTS {
            return sections;
        }
        start = Some(at + line.len());
    }
    sections.extend(start.and_then(|start| body.get(start..)));
    sections
}
