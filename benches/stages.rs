//! Times each stage on a signed HTML newsletter, beside the bare libraries on the same mail.
//!
//! `cargo bench` uses a generated newsletter of 60 KB; `cargo bench -- FILE.html...` uses those bodies instead.
//! The stages take turns, so a busy machine slows all of them alike and the ratio holds.

use std::borrow::Borrow;
use std::hash::Hash;
use std::hint::black_box;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use lettre::message::{Body, header::ContentTransferEncoding};
use mail_auth::dkim::DomainKey;
use mail_auth::dns::{DnsCache, NoCache, TxtRecordParser};
use mail_auth::hickory_resolver::config::{ResolverConfig, ResolverOpts};
use mail_auth::{AuthenticatedMessage, DkimResult, MessageAuthenticator, Parameters, ResolverCache, TxtRecord};
use mailmoat::config::Config;
use mailmoat::content::Worker;
use mailmoat::mail::RawMail;
use mailmoat::pipeline::{Examined, Memory};
use mailmoat::replay::signer;
use mailmoat::sender::{Standing, Verifier};
use mailmoat::terms::Language;

const ROUNDS: usize = 300;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let _ = tokio_rustls::rustls::crypto::CryptoProvider::install_default((*mailmoat::net::crypto_provider()).clone());
    let files: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    println!("| Mail | KB | Bare libraries | Verify | Extract | Ratio | Screen | Frame | Quote |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    if files.is_empty() {
        measure("generated", &newsletter()).await;
    }
    for file in &files {
        measure(file.rsplit('/').next().unwrap(), &String::from_utf8_lossy(&std::fs::read(file).unwrap())).await;
    }
}

async fn measure(name: &str, html: &str) {
    let (mail, config) = (signed(html), Config::default());
    let dns = serde_json::json!({
        signer::key_name("shop.test"): signer::key_record(),
        "_dmarc.shop.test": "v=DMARC1; p=reject",
    });
    let verifier = Verifier::from_json(&dns.to_string()).unwrap();
    let verify = || verifier.verify(&mail, None, &config.owner).now_or_never().unwrap();
    let content = Worker::of_program(env!("CARGO_BIN_EXE_mailmoat")).read(&mail).await.unwrap();
    let sender = verify();
    assert!(sender.standing() == Standing::Verified && content.why_unreadable().is_none());
    let examined = Examined { sender, content };
    let profile = examined.screen(&Memory::default(), &config);
    let write_letter = || examined.letter(&mut profile.clone(), &Memory::default(), &config);
    let letter = write_letter();
    let floor = Floor::new();

    let [bare, verify, extract, screen, frame, quote] = medians([
        &|| drop(black_box(floor.read(mail.bytes()))),
        &|| drop(black_box(verify())),
        &|| drop(black_box(mailmoat::reader::transcribe(mail.bytes(), Default::default()))),
        &|| drop(black_box(examined.screen(&Memory::default(), &config))),
        &|| drop(black_box(write_letter().preview(Language::default()))),
        &|| drop(black_box(mailmoat::quote::quote(&letter))),
    ])
    .map(|time| time.as_micros());
    let (kilobytes, ratio) = (mail.bytes().len() / 1000, (verify + extract) as f64 / bare as f64);
    print!("| {name} | {kilobytes} | {bare} µs | {verify} µs | {extract} µs | {ratio:.2} ");
    println!("| {screen} µs | {frame} µs | {quote} µs |");
}

fn medians<const N: usize>(stages: [&dyn Fn(); N]) -> [Duration; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..ROUNDS {
        for (stage, times) in stages.iter().zip(&mut times) {
            let start = Instant::now();
            stage();
            times.push(start.elapsed());
        }
    }
    times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1)
}

/// MIME, DKIM and the text nodes of the HTML, with no CSS.
struct Floor {
    authenticator: MessageAuthenticator,
    key: TxtRecord,
}

impl Floor {
    fn new() -> Self {
        let authenticator = MessageAuthenticator::new(ResolverConfig::default(), ResolverOpts::default()).unwrap();
        Self { authenticator, key: DomainKey::parse(signer::key_record().as_bytes()).unwrap().into() }
    }

    fn read(&self, mail: &[u8]) -> String {
        let signed = AuthenticatedMessage::parse(mail).unwrap();
        let results = self.authenticator.verify_dkim(Parameters::new(&signed).with_cache(self)).now_or_never();
        assert_eq!(results.unwrap()[0].result(), &DkimResult::Pass);
        let message = mail_parser::MessageParser::new().parse(mail).unwrap();
        scraper::Html::parse_document(&message.body_html(0).unwrap()).root_element().text().collect()
    }
}

/// Answers every question with the one key, so the network is never asked.
impl DnsCache for Floor {
    type Txt = Self;
    type Mx = NoCache;
    type Ipv4 = NoCache;
    type Ipv6 = NoCache;
    type Ptr = NoCache;

    fn txt(&self) -> Option<&Self> {
        Some(self)
    }

    fn mx(&self) -> Option<&NoCache> {
        None
    }

    fn ipv4(&self) -> Option<&NoCache> {
        None
    }

    fn ipv6(&self) -> Option<&NoCache> {
        None
    }

    fn ptr(&self) -> Option<&NoCache> {
        None
    }
}

impl ResolverCache<Box<str>, TxtRecord> for Floor {
    fn get<Q: Hash + Eq + ?Sized>(&self, _: &Q) -> Option<TxtRecord>
    where
        Box<str>: Borrow<Q>,
    {
        Some(self.key.clone())
    }

    fn remove<Q: Hash + Eq + ?Sized>(&self, _: &Q) -> Option<TxtRecord>
    where
        Box<str>: Borrow<Q>,
    {
        None
    }

    fn insert(&self, _: Box<str>, _: TxtRecord, _: Instant) {}
}

fn signed(html: &str) -> RawMail {
    let head = "From: Shop <news@shop.test>\r\nTo: owner@home.test\r\nSubject: Our winter range\r\nMIME-Version: 1.0\r\n\
        Content-Type: text/html; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n";
    let body = Body::new_with_encoding(html.to_string(), ContentTransferEncoding::QuotedPrintable).unwrap();
    RawMail::new(signer::sign(&[head.as_bytes(), body.as_ref()].concat(), "shop.test"), jiff::Timestamp::now())
}

/// Nested tables, a style sheet, inline styles that differ, a preheader and tracking links.
fn newsletter() -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let words: Vec<_> =
        "our new winter coats and boots arrive this week with warm wool for every small garden".split(' ').collect();
    let rules: String =
        (0..60).map(|n| format!(".c{n} p, td.c{n} > a {{ margin: 0 0 {n}px; color: #333 }}\n")).collect();
    let mut html = format!("<!doctype html><style>{rules}</style><div style='display:none'>Warm again</div>");
    while html.len() < 55_000 {
        let text = (0..30).map(|_| words[random.usize(..words.len())]).collect::<Vec<_>>().join(" ");
        let mut block =
            format!("<p>{text}.</p><a href='https://click.shop.test/{:0120x}'>Read more</a>", random.u128(..));
        for _ in 0..3 {
            block = format!(
                "<table role='presentation' width='100%' cellpadding='0' cellspacing='0'><tr><td class='c{}' \
                 style='font-family:Helvetica,Arial,sans-serif;padding:{}px 24px;font-size:{}px;line-height:24px;\
                 color:#333333;background-color:#ffffff'>{block}</td></tr></table>\n",
                random.u8(..60),
                random.u8(..24),
                random.u8(13..18),
            );
        }
        html += &block;
    }
    html
}
