//! Entries in the store's format, so that a test can have thousands of any kind, and the notices made of them.

use std::sync::atomic::{AtomicU32, Ordering};

use jiff::ZonedDateTime;
use mailmoat::config::{Address, Provider};
use mailmoat::entry::Entry;
use mailmoat::items::Agenda;
use mailmoat::mail::RawMail;
use mailmoat::notice::{self, Digest, Form, Key, Letterhead, Notice};
use mailmoat::store::record::{ProfileRecord, restore_outcome};
use mailmoat::terms::Language;
use serde_json::{Value, from_value, json};

use crate::support::{BOT, Received};

/// Gmail clips what is larger.
pub const CLIP_BYTES: usize = 102_000;

/// Starts as a verified personal mail that a model summarised.
#[derive(Clone)]
pub struct Sample {
    profile: Value,
    outcome: Value,
    provider: Option<Provider>,
}

impl Sample {
    pub fn new(from: &str, subject: &str) -> Self {
        let profile = json!({
            "sender": {"address": from, "standing": "verified"}, "heading": {"subject": subject},
            "findings": [], "attachments": [], "excerpt": "", "hidden": "", "rule": {},
        });
        let outcome = json!({"text": "A summary.", "author": "model", "model": "some-model", "findings": []});
        Self { profile, outcome, provider: None }.topic("personal")
    }

    pub fn profile(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.profile[key] = value.into();
        self
    }

    pub fn heading(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.profile["heading"][key] = value.into();
        self
    }

    pub fn sender(mut self, key: &str, value: &str) -> Self {
        self.profile["sender"][key] = value.into();
        self
    }

    pub fn outcome(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.outcome[key] = value.into();
        self
    }

    pub fn unverified(self) -> Self {
        self.sender("standing", "unverified")
    }

    pub fn history(self, history: &str) -> Self {
        self.profile("history", history)
    }

    /// A bill, if it has an amount.
    pub fn due(self, date: &str, hundredths: Option<u64>) -> Self {
        let amount = hundredths.map(|hundredths| json!({"hundredths": hundredths, "currency": "EUR"}));
        self.profile("facts", json!({"due": date, "amount": amount, "must_act": true, "is_bill": amount.is_some()}))
    }

    pub fn topic(self, topic: &str) -> Self {
        self.outcome("channel", json!({"channel": "summary", "category": topic}))
    }

    pub fn quoted(self, text: &str) -> Self {
        self.outcome("author", "sender").outcome("model", Value::Null).outcome("text", text)
    }

    pub fn finding(mut self, kind: &str, level: &str, detail: Option<&str>) -> Self {
        self.profile["findings"].as_array_mut().unwrap().push(json!({"kind": kind, "level": level, "detail": detail}));
        self
    }

    /// Found by code, without a model.
    pub fn alerting(self, kind: &str, threat: &str) -> Self {
        let sample = self.finding(kind, "alert", None).outcome("author", "code").outcome("model", Value::Null);
        sample.outcome("channel", json!({"channel": "forward-suspicious", "category": threat}))
    }

    pub fn suspected(self, threat: &str, reason: &str) -> Self {
        self.outcome("findings", json!([{"kind": "model-suspicious", "level": "alert"}]))
            .outcome("text", reason)
            .outcome("channel", json!({"channel": "forward-suspicious", "category": threat}))
    }

    pub fn at(self, provider: Provider) -> Self {
        Self { provider: Some(provider), ..self }
    }

    pub fn entry(self) -> Entry {
        static COUNT: AtomicU32 = AtomicU32::new(1);
        let id = format!("{:08x}", COUNT.fetch_add(1, Ordering::Relaxed).wrapping_mul(0x9e37_79b9)).repeat(4);
        Entry {
            id: from_value(id.into()).unwrap(),
            source: BOT.into(),
            provider: self.provider,
            arrived: "2026-12-14T08:12:00Z".parse().unwrap(),
            profile: from_value::<ProfileRecord>(self.profile).unwrap().restore(None),
            outcome: Some(restore_outcome(from_value(self.outcome).unwrap())),
        }
    }

    pub fn waiting(self) -> Entry {
        Entry { outcome: None, ..self.entry() }
    }
}

pub fn entries(samples: impl IntoIterator<Item = Sample>) -> Vec<Entry> {
    samples.into_iter().map(Sample::entry).collect()
}

pub fn key(secret: &str) -> Key {
    Key::new(secret.as_bytes().to_vec().into())
}

/// Writes notices on 14 December 2026 at 20:00, one hour ahead of UTC.
pub struct Desk {
    pub language: Language,
    pub form: Form,
    pub key: Key,
    pub now: ZonedDateTime,
    pub commands_to: Option<Address>,
    from: Address,
}

impl Desk {
    pub fn new() -> Self {
        let now = "2026-12-14T20:00:00+01:00[+01:00]".parse().unwrap();
        let from = BOT.to_string().try_into().unwrap();
        Self {
            language: Language::default(),
            form: Form::Full,
            key: key("this installation"),
            now,
            commands_to: None,
            from,
        }
    }

    pub fn speaking(self, language: Language) -> Self {
        Self { language, ..self }
    }

    pub fn taking_commands(self, address: &str) -> Self {
        Self { commands_to: Some(address.to_string().try_into().unwrap()), ..self }
    }

    pub fn minimal(self) -> Self {
        Self { form: Form::Minimal, ..self }
    }

    pub fn letterhead(&self) -> Letterhead<'_> {
        Letterhead {
            from: &self.from,
            commands_to: self.commands_to.as_ref(),
            key: &self.key,
            language: self.language,
            now: &self.now,
        }
    }

    /// The parts of a digest, each checked for its size, and all for their members.
    pub fn parts(&self, digest: &Digest) -> Vec<Received> {
        let parts = digest.render(&self.letterhead(), self.form).unwrap();
        let mut members: Vec<_> = parts.iter().flat_map(|part| part.members.iter().copied()).collect();
        members.sort_unstable();
        assert!(members.into_iter().eq(0..digest.entries.len()), "an entry is in no part, or in two");
        parts.iter().map(|part| received(&part.notice)).inspect(assert_unclipped).collect()
    }

    /// A digest of one part.
    pub fn whole(&self, digest: &Digest) -> Received {
        let mut parts = self.parts(digest);
        assert_eq!(parts.len(), 1);
        parts.remove(0)
    }

    pub fn digest(&self, entries: &[Entry]) -> Received {
        let agenda = Agenda::of_entries(entries, &self.now);
        self.whole(&Digest { entries, agenda: Some(&agenda), ..Digest::default() })
    }

    pub fn alert(&self, entries: &[Entry]) -> Received {
        let alert = received(&notice::alert(entries, None, &self.letterhead(), self.form).unwrap());
        assert_unclipped(&alert);
        alert
    }

    pub fn alert_with(&self, entry: Entry, original: &RawMail) -> Received {
        received(&notice::alert(&[entry], Some(original), &self.letterhead(), self.form).unwrap())
    }
}

pub fn received(notice: &Notice) -> Received {
    Received { raw: notice.bytes().to_vec() }
}

fn assert_unclipped(notice: &Received) {
    // Servers add Received lines and signatures.
    // Attachments come last, and no client counts them.
    let shown = memchr::memmem::find(&notice.raw, b"Content-Disposition: attachment").unwrap_or(notice.raw.len());
    assert!(shown + 6000 < CLIP_BYTES, "{shown} bytes");
}

pub fn raw(bytes: impl Into<Vec<u8>>) -> RawMail {
    RawMail::new(bytes.into(), jiff::Timestamp::UNIX_EPOCH)
}

/// What a reader gets from the plain part, and from the HTML.
pub fn both(notice: &Received) -> [String; 2] {
    let page = scraper::Html::parse_document(&notice.html());
    let body = page.select(&scraper::Selector::parse("body").unwrap()).next().unwrap();
    [notice.text(), read(body).replace('\u{a0}', " ")]
}

/// The HTML shows no IDs, so each entry's is put after it, where the plain part has it.
fn read(element: scraper::ElementRef) -> String {
    let text = element.children().map(|child| {
        scraper::ElementRef::wrap(child)
            .map_or_else(|| child.value().as_text().map_or_default(|text| text.to_string()), read)
    });
    let id = element.attr("id").filter(|_| element.value().name() == "div");
    text.chain(id.map(|id| format!(" {} ", &id[1..]))).collect()
}

/// Both parts hold all of `phrases`, in this order.
#[track_caller]
pub fn assert_says(notice: &Received, phrases: &[&str]) {
    for text in both(notice) {
        let mut rest = text.as_str();
        for phrase in phrases {
            rest = rest.split_once(phrase).unwrap_or_else(|| panic!("no {phrase:?} in its place in:\n{text}")).1;
        }
    }
}

#[track_caller]
pub fn assert_times(notice: &Received, phrase: &str, times: usize) {
    for text in both(notice) {
        assert_eq!(text.matches(phrase).count(), times, "{phrase:?} in:\n{text}");
    }
}
