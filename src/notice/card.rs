//! What a notice shows of one mail. The minimal form is decided here, so no template can show more than it may.

use std::collections::BTreeSet;

use jiff::ZonedDateTime;

use super::Form;
use super::link::OriginalLink;
use super::page::{Block, Footer};
use super::words::Words;
use crate::entry::Entry;
use crate::route::{Author, Outcome};
use crate::safe_text::SafeText;
use crate::screen::Finding;
use crate::sender::Standing;
use crate::terms::Channel;
use crate::terms::FindingKind;
use crate::terms::Language;
use crate::terms::words::notice as said;

const ONE_LINE_CHARS: usize = 140;
const ROSTER_SUBJECT_CHARS: usize = 80;
const LABEL_CHARS: usize = 60;
const PATH_CHARS: usize = 300;
const ATTACHMENTS: usize = 3;
const FINDINGS: usize = 5;
const MODELS: usize = 4;

/// How the mails of one notice are shown.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub words: Words,
    pub now: &'a ZonedDateTime,
    pub form: Form,
    /// The most findings that are shown for one mail.
    pub findings: usize,
    /// Whether the notice says once, at its top, that no model checked its mails.
    pub all_quoted: bool,
}

/// How much room a mail gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    Full,
    OneLine,
    /// One line, of which a narrow screen may show only the start.
    Teaser,
}

/// Who sent a mail, and how sure that is.
#[derive(Clone)]
pub struct Origin {
    pub name: Option<SafeText>,
    pub address: Option<SafeText>,
    pub label: Option<SafeText>,
    /// The standing's style.
    pub class: &'static str,
    standing_words: &'static str,
    domain: Option<SafeText>,
    by_provider: Option<&'static str>,
}

impl Origin {
    pub fn standing_text(&self) -> String {
        let domain = self.domain.as_ref().map(|domain| format!(" {domain}")).unwrap_or_default();
        let by_provider = self.by_provider.map(|words| format!(", {words}")).unwrap_or_default();
        format!("{}{domain}{by_provider}", self.standing_words)
    }

    /// The name, or the address of a sender who gives none.
    pub fn title(&self) -> Option<&SafeText> {
        self.name.as_ref().or(self.address.as_ref())
    }

    /// The address, unless it is the title.
    pub fn subtitle(&self) -> Option<&SafeText> {
        self.name.as_ref().and(self.address.as_ref())
    }
}

pub struct Remark {
    pub is_alert: bool,
    pub sentence: &'static str,
    pub detail: Option<SafeText>,
}

pub struct Card {
    pub size: Size,
    pub is_folded: bool,
    /// `None` where the head of the fold says it.
    pub origin: Option<Origin>,
    pub subject: Option<SafeText>,
    /// Whether the subject is that of the thread, but for a "Re:".
    pub subject_is_said: bool,
    /// At most one of these three is there: the model's summary, the sender's own words, or the model's reason.
    pub summary: Option<SafeText>,
    pub quote: Option<SafeText>,
    pub reason: Option<SafeText>,
    pub findings: Vec<Remark>,
    pub more_findings: usize,
    pub attachments: Vec<SafeText>,
    pub more_attachments: usize,
    /// That no model has checked the mail, or none has yet.
    pub caveat: Option<&'static str>,
    pub time: String,
    pub account: Option<SafeText>,
    pub id: String,
    pub link: Option<OriginalLink>,
}

impl Card {
    pub fn is_one_line(&self) -> bool {
        self.size != Size::Full
    }

    pub fn is_teaser(&self) -> bool {
        self.size == Size::Teaser
    }
}

impl<'a> View<'a> {
    pub fn new(language: Language, now: &'a ZonedDateTime, form: Form) -> Self {
        Self { words: Words(language), now, form, findings: FINDINGS, all_quoted: false }
    }

    /// Anything that is not our own words goes through here.
    pub fn foreign(&self, text: impl FnOnce() -> SafeText) -> Option<SafeText> {
        (self.form == Form::Full).then(text).filter(|text| !text.as_str().trim().is_empty())
    }

    pub fn origin(&self, entry: &Entry) -> Origin {
        let (words, profile) = (self.words, &entry.profile);
        let sender = profile.sender();
        Origin {
            name: self.foreign(|| profile.name()),
            address: self.foreign(|| profile.address()).or_else(|| self.placeholder(words.say(said::NO_SENDER))),
            label: profile.rule().label.as_ref().and_then(|label| self.foreign(|| SafeText::line(label, LABEL_CHARS))),
            by_provider: sender.reported_by_provider().then(|| words.say(said::BY_PROVIDER)),
            ..self.standing(entry, self.foreign(|| SafeText::address(sender.domain())))
        }
    }

    /// The standing of senders who share no name, and at most the address or domain `shared`.
    pub fn shared_origin(&self, entry: &Entry, shared: Option<&str>) -> Origin {
        let show = |text: &str| self.foreign(|| SafeText::address(text));
        let domain = shared.and_then(|shared| show(shared.rsplit('@').next()?));
        Origin { address: shared.and_then(show), ..self.standing(entry, domain) }
    }

    fn standing(&self, entry: &Entry, domain: Option<SafeText>) -> Origin {
        let (words, standing) = (self.words, entry.profile.sender().standing());
        // A phisher's own domain verifies too, and green would reassure.
        let class = if entry.is_suspicious() && standing.is_authenticated() { "soft" } else { standing.name() };
        let (standing_words, domain) = match (standing, domain) {
            (Standing::Owner, _) => (words.say(said::STANDING_OWNER), None),
            (Standing::Verified, None) => (words.say(said::CONFIRMED), None),
            (Standing::Verified, domain) => (words.say(said::SENT_BY), domain),
            (Standing::Unverified, _) => (words.say(said::NOT_CONFIRMED), None),
            (Standing::Failed, None) => (words.say(said::REFUTED), None),
            (Standing::Failed, domain) => (words.say(said::NOT_SENT_BY), domain),
        };
        Origin { name: None, address: None, label: None, class, standing_words, domain, by_provider: None }
    }

    pub fn subject(&self, entry: &Entry) -> Option<SafeText> {
        self.foreign(|| entry.profile.subject()).or_else(|| self.placeholder(self.words.say(said::NO_SUBJECT)))
    }

    pub fn card(&self, entry: &Entry, size: Size) -> Card {
        let attachments = if self.form == Form::Full { entry.profile.attachments() } else { &[] };
        let mut card = Card {
            size: if self.form == Form::Full { size } else { Size::OneLine },
            is_folded: false,
            origin: Some(self.origin(entry)),
            subject: self.subject(entry),
            subject_is_said: false,
            summary: None,
            quote: None,
            reason: None,
            findings: entry.findings().take(self.findings).map(|finding| self.remark(finding, entry)).collect(),
            more_findings: entry.findings().count().saturating_sub(self.findings),
            attachments: (attachments.iter().take(ATTACHMENTS))
                .filter_map(|attachment| self.foreign(|| SafeText::line(&attachment.name, LABEL_CHARS)))
                .collect(),
            more_attachments: if attachments.is_empty() {
                0
            } else {
                entry.profile.attachment_count().saturating_sub(ATTACHMENTS)
            },
            caveat: None,
            time: self.words.time(entry.arrived, self.now),
            account: self.foreign(|| source(&entry.source)),
            id: entry.id.short().into(),
            link: OriginalLink::of(entry).filter(|_| self.form == Form::Full),
        };
        let Some(outcome) = &entry.outcome else {
            return Card { caveat: Some(self.words.say(said::NOT_YET_CHECKED)), ..card };
        };
        let text = self.foreign(|| match size {
            Size::Full => unbroken(outcome.text()),
            Size::OneLine | Size::Teaser => SafeText::line(outcome.text().as_str(), ONE_LINE_CHARS),
        });
        match (outcome.author(), outcome.is_suspicious()) {
            (Author::Model, true) => card.reason = text,
            // The text repeats the first finding.
            (Author::Code, true) => {}
            (Author::Model | Author::Code, false) => card.summary = text,
            (Author::Sender, _) => {
                card.quote = text;
                card.caveat = (outcome.model().is_none() && !self.all_quoted).then(|| self.words.say(said::UNCHECKED));
            }
        }
        card
    }

    /// One line for each mail that is only counted, so that a flood can take no innocent mail with it unseen.
    pub fn roster<'e>(&self, counted: impl Iterator<Item = &'e Entry>) -> Option<String> {
        let line = |entry: &Entry| {
            let (id, time, profile) = (entry.id.short(), self.words.time(entry.arrived, self.now), &entry.profile);
            let subject = SafeText::line(&profile.heading().subject, ROSTER_SUBJECT_CHARS);
            format!("{id}  {time}  {} ({})  {subject}\n", profile.address(), self.standing(entry, None).standing_text())
        };
        (self.form == Form::Full).then(|| counted.map(line).collect::<String>()).filter(|lines| !lines.is_empty())
    }

    /// Names the models that judged `entries`.
    pub fn footer(&self, entries: &[Entry]) -> Footer {
        let outcomes = || entries.iter().filter_map(|entry| entry.outcome.as_ref());
        let models: BTreeSet<_> = outcomes().filter_map(Outcome::model).collect();
        let has_summary = outcomes().any(|outcome| outcome.author() == Author::Model && !outcome.is_suspicious());
        let remark = if models.is_empty() {
            (!entries.is_empty()).then(|| self.words.say(said::JUDGED_BY_CODE))
        } else {
            (has_summary && self.form == Form::Full).then(|| self.words.say(said::RETOLD))
        };
        let models = models.into_iter().take(MODELS).map(|model| SafeText::line(model, 2 * LABEL_CHARS)).collect();
        Footer { models, remark }
    }

    /// Says why a minimal notice says so little.
    pub fn apology(&self) -> Option<Block> {
        (self.form == Form::Minimal).then(|| Block::Remark(self.words.say(said::SHORTENED).into()))
    }

    /// The model's suspicion is told with its category.
    pub fn sentence(&self, kind: FindingKind, entry: &Entry) -> &'static str {
        match (kind, entry.outcome.as_ref().map(Outcome::channel)) {
            (FindingKind::ModelSuspicious, Some(Channel::Suspicious(threat))) => self.words.suspicion(threat),
            _ => kind.sentence(self.words.0),
        }
    }

    fn remark(&self, finding: &Finding, entry: &Entry) -> Remark {
        Remark {
            is_alert: finding.is_alert(),
            sentence: self.sentence(finding.kind(), entry),
            detail: finding.detail().and_then(|detail| self.foreign(|| unbroken(detail))),
        }
    }

    fn placeholder(&self, words: &str) -> Option<SafeText> {
        self.foreign(|| SafeText::line(words, LABEL_CHARS))
    }
}

/// `SafeText` may hold line breaks, and in plain text a new line could pass for one of ours.
fn unbroken(text: &SafeText) -> SafeText {
    if text.as_str().contains('\n') { SafeText::line(text.as_str(), usize::MAX) } else { text.clone() }
}

/// An account's address, or the path of a file.
fn source(source: &str) -> SafeText {
    if source.contains('@') && !source.contains('/') {
        SafeText::address(source)
    } else {
        SafeText::line(source, PATH_CHARS)
    }
}
