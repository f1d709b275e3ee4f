//! Makes a mail of a notice's blocks, with the keyed token by which it is recognised when it comes back.

use std::time::{Duration, UNIX_EPOCH};

use aws_lc_rs::hmac;
use lettre::address::Envelope;
use lettre::message::header::{ContentTransferEncoding, ContentType, HeaderName, HeaderValue};
use lettre::message::{Attachment, Body, Mailbox, MaybeString, MultiPart, SinglePart};
use secrecy::{ExposeSecret, SecretSlice};

use super::page::{self, Block};
use super::words::Words;
use super::{Letterhead, Notice, RenderError};
use crate::content::Content;
use crate::mail;

/// This installation's secret, with which it recognises its own notices.
pub struct Key(SecretSlice<u8>);

impl Key {
    pub fn new(secret: SecretSlice<u8>) -> Self {
        Self(secret)
    }

    /// Whether token and content both match.
    pub fn recognises(&self, content: &Content) -> bool {
        content.claimed_token().is_some_and(|(token, fingerprint)| {
            hex::decode(token.trim()).is_ok_and(|tag| hmac::verify(&self.hmac(), &fingerprint, &tag).is_ok())
        })
    }

    fn token(&self, fingerprint: &[u8; 32]) -> String {
        hex::encode(hmac::sign(&self.hmac(), fingerprint))
    }

    fn hmac(&self) -> hmac::Key {
        hmac::Key::new(hmac::HMAC_SHA256, self.0.expose_secret())
    }
}

/// The one file that a notice may carry.
#[derive(Clone, Copy)]
pub enum Enclosure<'a> {
    Original(&'a [u8]),
    /// The mails that the notice only counts, one a line.
    Roster(&'a str),
}

impl<'a> Enclosure<'a> {
    fn bytes(self) -> &'a [u8] {
        match self {
            Self::Original(bytes) => bytes,
            Self::Roster(text) => text.as_bytes(),
        }
    }

    fn part(self) -> Result<SinglePart, RenderError> {
        Ok(match self {
            // As message/rfc822 a client would render it, and load or link what it holds.
            Self::Original(bytes) => Attachment::new("original.eml.txt".into()).body(
                encode(bytes.to_vec(), ContentTransferEncoding::Base64)?,
                ContentType::parse("application/octet-stream").map_err(RenderError::because)?,
            ),
            Self::Roster(text) => Attachment::new("other-mails.txt".into())
                .body(encode(text.to_string(), ContentTransferEncoding::QuotedPrintable)?, ContentType::TEXT_PLAIN),
        })
    }
}

/// `subject` holds our own words only, because clients decode whatever looks like an encoded word in it.
pub fn seal(
    subject: &str,
    blocks: &[Block],
    enclosure: Option<Enclosure>,
    letterhead: &Letterhead,
) -> Result<Notice, RenderError> {
    let words = Words(letterhead.language);
    let (text, html) = (page::text(blocks, words)?, page::html(subject, blocks, words)?);
    let leaves = [text.as_bytes(), html.as_bytes()].into_iter().chain(enclosure.map(Enclosure::bytes));
    let token = letterhead.key.token(&mail::fingerprint(subject, leaves));

    let printable = |part: String| encode(part, ContentTransferEncoding::QuotedPrintable);
    let mut body = MultiPart::alternative_plain_html(printable(text)?, printable(html)?);
    if let Some(enclosure) = enclosure {
        body = MultiPart::mixed().multipart(body).singlepart(enclosure.part()?);
    }

    let from: lettre::Address = letterhead.from.as_str().parse().map_err(RenderError::because)?;
    let message_id = format!("mailmoat.{}@{}", uuid::Uuid::new_v4().simple(), letterhead.from.domain());
    let header = |name, value: &str| HeaderValue::new(HeaderName::new_from_ascii_str(name), value.into());
    let message = lettre::Message::builder()
        // The builder insists on an envelope. It is dropped here, and the outbox makes the real one.
        .envelope(Envelope::new(None, vec![from.clone()]).map_err(RenderError::because)?)
        .from(Mailbox::new(Some("mailmoat".into()), from))
        .subject(subject)
        .date(UNIX_EPOCH + Duration::from_secs(letterhead.now.timestamp().as_second().try_into().unwrap_or(0)))
        .message_id(Some(format!("<{message_id}>")))
        .raw_header(header("Auto-Submitted", "auto-generated"))
        .raw_header(header("X-Auto-Response-Suppress", "All"))
        .raw_header(header("Content-Language", words.code()))
        .raw_header(header("X-Mailmoat-Token", &token))
        .multipart(body)
        .map_err(RenderError::because)?;
    Ok(Notice { message_id, bytes: message.formatted() })
}

fn encode(part: impl Into<MaybeString>, encoding: ContentTransferEncoding) -> Result<Body, RenderError> {
    Body::new_with_encoding(part, encoding).map_err(|_| RenderError::because(format_args!("{encoding} was refused")))
}
