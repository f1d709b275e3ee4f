//! Turns a mail into the text that a person would see.
//!
//! Trusts nothing. Only the header block is read in this process; all else is parsed by a worker in a
//! sandbox, whose replies are bounded and checked like mail.

mod worker;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::facts::{Facts, Stated};
use crate::mail::{Headers, Heading, RawMail, TOKEN_HEADER};
use crate::reader::transcript::Transcript;
pub use crate::reader::transcript::{Attachment, Link};
use crate::safe_text::secrets;
pub use worker::{Sandbox, Worker, WorkerError, serve_if_worker};

#[derive(Debug, Clone)]
pub struct Content {
    heading: Heading,
    arrival_day: Date,
    token: Option<String>,
    transcript: Transcript,
    /// The concealed text, then the incidental.
    hidden: String,
    mail_is_cut: bool,
    why_unreadable: Option<String>,
}

impl Content {
    /// For a mail of which only the headers can be told. `why` is our own words.
    pub fn unreadable(mail: &RawMail, why: &str) -> Self {
        Self::new(mail, Err(why.into()))
    }

    fn new(mail: &RawMail, parsed: Result<Transcript, String>) -> Self {
        let headers = Headers::split(mail.bytes()).0;
        let mut concealed = String::new();
        let heading = Heading::read(headers, &mut concealed);
        let (mut transcript, why_unreadable) = match parsed {
            Ok(transcript) => (transcript, None),
            Err(why) => {
                (Transcript { subject: secrets::mask_subject(&heading.subject, ""), ..<_>::default() }, Some(why))
            }
        };
        transcript.concealed.insert_str(0, &concealed);
        Self {
            heading,
            arrival_day: TimeZone::system().to_datetime(mail.arrived()).date(),
            token: headers.text(TOKEN_HEADER).map(|token| token.split_whitespace().collect()),
            hidden: [transcript.concealed.as_str(), &transcript.incidental].concat().trim_end().into(),
            transcript,
            mail_is_cut: mail.is_cut(),
            why_unreadable,
        }
    }

    pub fn heading(&self) -> &Heading {
        &self.heading
    }

    /// All visible text, with that of attachments.
    pub fn text(&self) -> &str {
        &self.transcript.text
    }

    /// The stretches of that text which are neither quoted nor forwarded.
    pub fn own_text(&self) -> impl Iterator<Item = &str> {
        self.transcript.own_text()
    }

    /// The secrets of the notices that it is or quotes, by the "ref" with which each ends.
    pub fn notice_references(&self) -> impl Iterator<Item = &str> {
        let after_label =
            memchr::memmem::find_iter(self.text().as_bytes(), b"ref").filter_map(|at| self.text().get(at + 3..));
        let words = after_label.filter_map(|rest| rest.trim_start_matches([' ', '\n', '>', '\u{a0}']).get(..32));
        words.filter(|word| word.bytes().all(|byte| byte.is_ascii_hexdigit())).take(5)
    }

    /// By its subject, or by a copied mail in its text.
    pub fn is_forward(&self) -> bool {
        self.transcript.is_forward
    }

    /// What its e-invoices, payment codes and invitations say.
    pub fn stated(&self) -> &[Stated] {
        &self.transcript.stated
    }

    /// In the owner's zone. Words such as "tomorrow" count from it.
    pub fn arrival_day(&self) -> Date {
        self.arrival_day
    }

    /// Its deadline and its amount, as code reads them.
    pub fn facts(&self) -> &Facts {
        &self.transcript.facts
    }

    /// The visible text for the prompt: codes masked, URLs cut to their host, repeated history and footers trimmed.
    pub fn compact_text(&self) -> &str {
        &self.transcript.compact
    }

    /// The subject for the prompt: codes masked, URLs cut to their host.
    pub fn compact_subject(&self) -> &str {
        &self.transcript.subject
    }

    /// Everything that was taken out.
    pub fn hidden(&self) -> &str {
        &self.hidden
    }

    /// The hidden text that someone took the trouble to hide, one stretch a line.
    pub fn concealed(&self) -> &str {
        &self.transcript.concealed
    }

    /// The hidden text that ordinary mail has too: preheader, comments, alt text, what only the plain twin says.
    pub fn incidental(&self) -> &str {
        &self.transcript.incidental
    }

    pub fn attachments(&self) -> &[Attachment] {
        &self.transcript.attachments
    }

    /// The names of the attachments that run when they are opened, also from inside a zip file.
    pub fn programs(&self) -> &[String] {
        &self.transcript.programs
    }

    pub fn links(&self) -> &[Link] {
        &self.transcript.links
    }

    /// What an e-invoice or a payment code says, if the page that carries it says something else.
    pub fn invoice_mismatch(&self) -> Option<&str> {
        self.transcript.mismatch.as_deref()
    }

    /// Whether some of the text was recognised in a picture.
    pub fn text_is_recognised(&self) -> bool {
        self.transcript.is_recognised
    }

    /// Whether the HTML shows no text, so that its plain twin was read.
    pub fn plain_part_was_used(&self) -> bool {
        self.transcript.plain_part_was_used
    }

    /// Whether there was more text, or more of a PDF, than the limits allow.
    pub fn text_is_cut(&self) -> bool {
        self.transcript.is_cut
    }

    pub fn mail_is_cut(&self) -> bool {
        self.mail_is_cut
    }

    /// The limit or fault that left nothing but the heading.
    pub fn why_unreadable(&self) -> Option<&str> {
        self.why_unreadable.as_deref()
    }

    /// If this is a report of failed delivery, the Message-ID of the mail that bounced.
    pub fn bounced_message_id(&self) -> Option<&str> {
        self.transcript.bounced_message_id.as_deref()
    }

    /// The mail's `X-Mailmoat-Token` header, with the fingerprint of its subject and all its decoded leaf parts.
    pub fn claimed_token(&self) -> Option<(&str, [u8; 32])> {
        self.token.as_deref().zip(self.transcript.fingerprint).filter(|_| !self.mail_is_cut)
    }
}
