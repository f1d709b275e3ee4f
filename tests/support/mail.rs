//! Builds and signs mail, and reads mail that arrived.

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use base64::prelude::{BASE64_STANDARD, Engine};
use mail_auth::crypto::Ed25519Key;
use mail_auth::dkim::DkimSigner;
use mail_auth::headers::HeaderWriter;
use mail_parser::{Message, MessageParser};
use serde_json::{Value, json};

use super::BOT;

/// The address that `dns_for`'s SPF records allow, and that `Lab::deliver` comes from.
pub(super) const SENDER_IP: &str = "192.0.2.10";
const SEED: [u8; 32] = *b"a key for test mail, not secret.";

fn public_key() -> Vec<u8> {
    Ed25519KeyPair::from_seed_unchecked(&SEED).unwrap().public_key().as_ref().to_vec()
}

/// For each domain: the key of `Mail::signed`, SPF for 192.0.2.10 alone, and DMARC with `p=reject`.
pub fn dns_for(domains: &[&str]) -> Value {
    let mut records = json!({});
    for domain in domains {
        let key = BASE64_STANDARD.encode(public_key());
        records[format!("test._domainkey.{domain}")] = format!("v=DKIM1; k=ed25519; p={key}").into();
        records[format!("_dmarc.{domain}")] = "v=DMARC1; p=reject".into();
        records[domain] = format!("v=spf1 ip4:{SENDER_IP} -all").into();
    }
    records
}

/// Starts as a short plain mail to the bot, dated now, with a fresh Message-ID. Values are written as given, in UTF-8.
#[derive(Debug, Clone)]
pub struct Mail {
    headers: Vec<(String, String)>,
    text: Option<String>,
    html: Option<String>,
    attachments: Vec<String>,
}

impl Mail {
    pub fn from(from: &str) -> Self {
        Self { headers: Vec::new(), text: None, html: None, attachments: Vec::new() }
            .header("From", from)
            .header("To", BOT)
            .header("Subject", "Hello")
            .header("Date", &mail_parser::DateTime::from_timestamp(jiff::Timestamp::now().as_second()).to_rfc822())
            .header("Message-ID", &format!("<{}@mail.test>", uuid::Uuid::new_v4()))
            .header("MIME-Version", "1.0")
    }

    /// Sets a header, in place of any of that name.
    pub fn header(self, name: &str, value: &str) -> Self {
        self.without(name).also(name, value)
    }

    /// Adds a header below the others, even if there is one of that name.
    pub fn also(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.headers.retain(|(other, _)| !other.eq_ignore_ascii_case(name));
        self
    }

    pub fn subject(self, subject: &str) -> Self {
        self.header("Subject", subject)
    }

    pub fn text(self, text: &str) -> Self {
        Self { text: Some(text.into()), ..self }
    }

    /// With `text` too, the mail is multipart/alternative.
    pub fn html(self, html: &str) -> Self {
        Self { html: Some(html.into()), ..self }
    }

    pub fn attach(mut self, name: &str, content_type: &str, content: impl AsRef<[u8]>) -> Self {
        let lines: Vec<_> = content.as_ref().chunks(57).map(|chunk| BASE64_STANDARD.encode(chunk)).collect();
        self.attachments.push(format!(
            "Content-Type: {content_type}\nContent-Disposition: attachment; filename=\"{name}\"\n\
             Content-Transfer-Encoding: base64\n\n{}",
            lines.join("\n")
        ));
        self
    }

    /// The unsigned mail, with CRLF line ends.
    pub fn bytes(&self) -> Vec<u8> {
        let part = |kind: &str, body: &str| {
            format!("Content-Type: text/{kind}; charset=utf-8\nContent-Transfer-Encoding: 8bit\n\n{body}")
        };
        let mut body = match (&self.text, &self.html) {
            (Some(text), Some(html)) => multipart("alternative", &[part("plain", text), part("html", html)]),
            (None, Some(html)) => part("html", html),
            (text, None) => part("plain", text.as_deref().unwrap_or("See you on Sunday.")),
        };
        if !self.attachments.is_empty() {
            body = multipart("mixed", &[&[body], self.attachments.as_slice()].concat());
        }
        let headers: String = self.headers.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
        format!("{headers}{body}\n").replace("\r\n", "\n").replace('\n', "\r\n").into_bytes()
    }

    /// The mail with a DKIM signature of `domain` over all its headers.
    pub fn signed(&self, domain: &str) -> Vec<u8> {
        let raw = self.bytes();
        let key = Ed25519Key::from_seed_and_public_key(&SEED, &public_key()).unwrap();
        let names = self.headers.iter().map(|(name, _)| name.as_str()).chain(["Content-Type"]);
        let signature = DkimSigner::from_key(key).domain(domain).selector("test").headers(names).sign(&raw).unwrap();
        [signature.to_header().into_bytes(), raw].concat()
    }
}

fn multipart(kind: &str, parts: &[String]) -> String {
    let parts: String = parts.iter().map(|part| format!("--=_{kind}\n{part}\n")).collect();
    format!("Content-Type: multipart/{kind}; boundary=\"=_{kind}\"\n\n{parts}--=_{kind}--")
}

/// A mail as it lies in a mailbox. Its parts are empty where it has none.
#[derive(Clone, PartialEq, Eq)]
pub struct Received {
    pub raw: Vec<u8>,
}

impl Received {
    pub fn parsed(&self) -> Message<'_> {
        MessageParser::new().parse(&self.raw).expect("a mail")
    }

    pub fn subject(&self) -> String {
        self.parsed().subject().unwrap_or_default().into()
    }

    /// The value as it is written.
    pub fn header(&self, name: &str) -> Option<String> {
        let parsed = self.parsed();
        let field = parsed.headers().iter().find(|field| field.raw_name().eq_ignore_ascii_case(name))?;
        Some(String::from_utf8_lossy(field.raw_value()).trim().into())
    }

    pub fn text(&self) -> String {
        self.parsed().body_text(0).unwrap_or_default().replace("\r\n", "\n")
    }

    pub fn html(&self) -> String {
        self.parsed().body_html(0).unwrap_or_default().into()
    }

    /// Each file's name and content.
    pub fn attachments(&self) -> Vec<(String, Vec<u8>)> {
        let parsed = self.parsed();
        parsed
            .attachments()
            .map(|part| (part.attachment_name().unwrap_or_default().into(), part.decoded().into()))
            .collect()
    }
}

impl std::fmt::Debug for Received {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "Subject: {}\n{}", self.subject(), self.text())
    }
}

impl Received {
    /// The subject of the mail that this notice's link for `verb` writes.
    pub fn command(&self, verb: &str) -> String {
        let html = self.html();
        let (_, link) =
            html.split_once(&format!("?subject=mailmoat%20{verb}%20")).expect("the notice has no such link");
        format!("mailmoat {verb} {}", link.split('"').next().unwrap().replace("%20", " "))
    }

    /// An answer to it, with the notice quoted below `text`.
    pub fn reply(&self, from: &str, text: &str) -> Mail {
        let quoted: String = self.text().lines().map(|line| format!("> {line}\n")).collect();
        let mail = Mail::from(from).subject(&format!("AW: {}", self.subject()));
        mail.header("In-Reply-To", self.header("Message-ID").unwrap().trim()).text(&format!("{text}\n\n{quoted}"))
    }
}
