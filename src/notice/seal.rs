//! Makes a mail of a notice's blocks, with the keyed token by which it is recognised when it comes back.

use std::time::{Duration, UNIX_EPOCH};

use aws_lc_rs::hmac;
use lettre::address::Envelope;
use lettre::message::header::{ContentTransferEncoding, ContentType, HeaderName, HeaderValue};
use lettre::message::{Attachment, Body, Mailbox, MaybeString, MultiPart, SinglePart};
use secrecy::{ExposeSecret, SecretSlice};

use super::page::{self, Block};
use super::wording::{ORIGINAL, ROSTER, Wording};
use super::words::Words;
use super::{Letterhead, Notice, RenderError};
use crate::command::TokenKey;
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

    pub(super) fn salt(&self) -> u64 {
        hmac::sign(&self.hmac(), b"wording").as_ref().first_chunk().map_or(1, |start| u64::from_le_bytes(*start))
    }

    pub fn for_tokens(&self) -> TokenKey {
        TokenKey::new(&self.0)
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
            Self::Original(bytes) => Attachment::new(ORIGINAL.into()).body(
                encode(bytes.to_vec(), ContentTransferEncoding::Base64)?,
                ContentType::parse("application/octet-stream").map_err(RenderError::because)?,
            ),
            Self::Roster(text) => Attachment::new(ROSTER.into())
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
    // It stands in the text too, since providers replace the Message-ID and drop our headers.
    let reference = uuid::Uuid::new_v4().simple().to_string();
    let text = format!("{}ref {reference}\n", page::text(blocks, words)?);
    let html = page::html(subject, blocks, letterhead, &reference)?;
    let leaves = [text.as_bytes(), html.as_bytes()].into_iter().chain(enclosure.map(Enclosure::bytes));
    let token = letterhead.key.token(&mail::fingerprint(subject, leaves));

    let enclosed = enclosure.map_or_default(|enclosure| String::from_utf8_lossy(enclosure.bytes()));
    let texts = [subject, &text, &html, &enclosed, "Attachment", ORIGINAL, ROSTER];
    let wording = Wording::of(texts.into_iter(), letterhead.key);

    let printable = |part: String| encode(part, ContentTransferEncoding::QuotedPrintable);
    let mut body = MultiPart::alternative_plain_html(printable(text)?, printable(html)?);
    if let Some(enclosure) = enclosure {
        body = MultiPart::mixed().multipart(body).singlepart(enclosure.part()?);
    }

    let from: lettre::Address = letterhead.from.as_str().parse().map_err(RenderError::because)?;
    let message_id = format!("mailmoat.{reference}@{}", letterhead.from.domain());
    let header = |name, value: &str| HeaderValue::new(HeaderName::new_from_ascii_str(name), value.into());
    let mut message = lettre::Message::builder();
    if let Some(watched) = letterhead.commands_to.filter(|watched| watched.as_str() != letterhead.from.as_str()) {
        message = message.reply_to(watched.as_str().parse().map_err(RenderError::because)?);
    }
    let message = message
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
    Ok(Notice { message_id, bytes: message.formatted(), wording })
}

/// The random part of one of our Message-IDs.
pub fn reference_in(message_id: &str) -> &str {
    message_id.trim_prefix("mailmoat.").split('@').next().unwrap_or_default()
}

fn encode(part: impl Into<MaybeString>, encoding: ContentTransferEncoding) -> Result<Body, RenderError> {
    Body::new_with_encoding(part, encoding).map_err(|_| RenderError::because(format_args!("{encoding} was refused")))
}
