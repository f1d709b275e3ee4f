//! What a notice shows of one mail. The minimal form is decided here, so no template can show more than it may.

use std::collections::BTreeSet;

use jiff::ZonedDateTime;

use super::Form;
use super::link::OriginalLink;
use super::page::{Block, Footer};
use super::rank::Mail;
use super::words::Words;
use crate::command::Verb;
use crate::entry::Entry;
use crate::mail::MailId;
use crate::route::{Author, Outcome};
use crate::safe_text::SafeText;
use crate::screen::Finding;
use crate::sender::Standing;
use crate::terms::words::notice as said;
use crate::terms::{Channel, Familiarity, FindingKind, Language, Level, Topic};

const ONE_LINE_CHARS: usize = 140;
/// Of the sender's own sentences, on a phone.
const SHORT_QUOTE_CHARS: usize = 120;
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
    pub names_sources: bool,
}

/// How much room a mail gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    Full,
    OneLine,
    /// One line, of which a narrow screen may show only the start.
    Teaser,
    /// Sender and subject alone, for a mail that an earlier notice has told of.
    Bare,
}

/// Who sent a mail, and how sure that is.
#[derive(Clone)]
pub struct Origin {
    pub name: Option<SafeText>,
    pub address: Option<SafeText>,
    pub label: Option<SafeText>,
    /// The standing's style.
    pub class: &'static str,
    /// Whether the name is enough. Only then is it green.
    pub is_known: bool,
    /// That this is a sender's first mail.
    pub novelty: Option<&'static str>,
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

    /// Beside the address, that it is proven goes without saying.
    pub fn is_in_doubt(&self) -> bool {
        [Standing::Unverified, Standing::Failed].iter().any(|standing| standing.name() == self.class)
    }

    /// The name, or the address of a sender who gives none.
    pub fn title(&self) -> Option<&SafeText> {
        self.name.as_ref().or(self.address.as_ref())
    }

    /// The address, unless it is the title or the name is enough.
    pub fn subtitle(&self) -> Option<&SafeText> {
        self.name.as_ref().and(self.address.as_ref()).filter(|_| !self.is_known)
    }
}

pub struct Remark {
    pub level: Level,
    /// Whether the detail is sentences of ours, and not a quote.
    pub is_explained: bool,
    pub sentence: &'static str,
    pub detail: Option<SafeText>,
}

/// Our own words in front of a mail, such as its due date and amount.
pub struct Lead {
    pub text: String,
    pub class: &'static str,
}

/// The mails on the same matter that a card stands for too.
#[derive(Default)]
pub struct Earlier {
    pub ids: Vec<String>,
    /// Those that differ from the card's.
    pub subjects: Vec<SafeText>,
}

pub struct Card {
    pub size: Size,
    pub is_folded: bool,
    pub lead: Option<Lead>,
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
    pub id: MailId,
    pub link: Option<OriginalLink>,
    pub earlier: Earlier,
    /// The commands for which it has a link.
    pub verbs: &'static [Verb],
    /// What to do before trusting it.
    pub caution: Option<&'static str>,
}

impl Card {
    pub fn is_one_line(&self) -> bool {
        self.size != Size::Full
    }

    pub fn is_teaser(&self) -> bool {
        self.size == Size::Teaser
    }

    pub fn short_quote(&self) -> Option<SafeText> {
        self.quote.as_ref().map(|quote| SafeText::line(quote.as_str(), SHORT_QUOTE_CHARS))
    }

    pub fn attachment_count(&self) -> usize {
        self.attachments.len() + self.more_attachments
    }
}

impl<'a> View<'a> {
    pub fn new(language: Language, now: &'a ZonedDateTime, form: Form) -> Self {
        Self { words: Words(language), now, form, findings: FINDINGS, all_quoted: false, names_sources: true }
    }

    /// Anything that is not our own words goes through here.
    pub fn foreign(&self, text: impl FnOnce() -> SafeText) -> Option<SafeText> {
        (self.form == Form::Full).then(text).filter(|text| !text.as_str().trim().is_empty())
    }

    pub fn origin(&self, entry: &Entry) -> Origin {
        let (words, profile) = (self.words, &entry.profile);
        let sender = profile.sender();
        let standing = self.standing(entry, self.foreign(|| SafeText::address(sender.domain())));
        let has_warning = entry.findings().any(|finding| finding.level() != Level::Note);
        let is_known = profile.history() == Familiarity::Known && !has_warning && !standing.is_in_doubt();
        let standing = match sender.standing() {
            Standing::Verified if is_known => {
                Origin { standing_words: words.say(said::KNOWN), domain: None, ..standing }
            }
            _ => standing,
        };
        let is_new = profile.history() == Familiarity::New && sender.standing() != Standing::Owner;
        Origin {
            is_known: is_known || sender.standing() == Standing::Owner && !has_warning,
            novelty: is_new.then(|| words.say(said::NEW_SENDER)),
            name: self.foreign(|| profile.name()),
            address: self.foreign(|| profile.address()).or_else(|| self.placeholder(words.say(said::NO_SENDER))),
            label: profile.rule().label.as_ref().and_then(|label| self.foreign(|| SafeText::line(label, LABEL_CHARS))),
            by_provider: sender.reported_by_provider().then(|| words.say(said::BY_PROVIDER)),
            ..standing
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
        let (standing_words, domain) = match (standing, domain) {
            (Standing::Owner, _) => (words.say(said::STANDING_OWNER), None),
            (Standing::Verified, None) => (words.say(said::CONFIRMED), None),
            (Standing::Verified, domain) => (words.say(said::SENT_BY), domain),
            (Standing::Unverified, _) => (words.say(said::NOT_CONFIRMED), None),
            (Standing::Failed, None) => (words.say(said::REFUTED), None),
            (Standing::Failed, domain) => (words.say(said::NOT_SENT_BY), domain),
        };
        Origin {
            name: None,
            address: None,
            label: None,
            class: standing.name(),
            is_known: false,
            novelty: None,
            standing_words,
            domain,
            by_provider: None,
        }
    }

    pub fn subject(&self, entry: &Entry) -> Option<SafeText> {
        self.foreign(|| entry.profile.subject()).or_else(|| self.placeholder(self.words.say(said::NO_SUBJECT)))
    }

    pub fn card(&self, entry: &Entry, size: Size) -> Card {
        let attachments = if self.form == Form::Full && size != Size::Bare { entry.profile.attachments() } else { &[] };
        // A first contact is marked beside the name. An old item keeps its warnings, and an alert's line has its own words.
        let is_told = |finding: &&Finding| match size {
            Size::Bare => finding.level() == Level::Warning && !entry.is_suspicious(),
            _ => finding.kind() != FindingKind::FirstContact,
        };
        let findings: Vec<_> = entry.findings().filter(is_told).collect();
        let changes_account =
            |finding: &&Finding| finding.is_alert() && finding.kind().threat() == crate::terms::Threat::Payment;
        let mut card = Card {
            size: if self.form == Form::Full { size } else { Size::OneLine },
            is_folded: false,
            lead: None,
            earlier: Earlier::default(),
            verbs: self.offer(verbs_for(entry)),
            caution: findings.iter().any(changes_account).then(|| self.words.say(said::CONFIRM_ACCOUNT)),
            origin: Some(self.origin(entry)),
            subject: self.subject(entry),
            subject_is_said: false,
            summary: None,
            quote: None,
            reason: None,
            findings: findings.iter().take(self.findings).map(|finding| self.remark(finding, entry)).collect(),
            more_findings: findings.len().saturating_sub(self.findings),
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
            account: self.foreign(|| source(&entry.source)).filter(|_| self.names_sources),
            id: entry.id.clone(),
            link: OriginalLink::of(entry).filter(|_| self.form == Form::Full),
        };
        let Some(outcome) = &entry.outcome else {
            return Card { caveat: Some(self.words.say(said::NOT_YET_CHECKED)), ..card };
        };
        let text = match size {
            Size::Full => self.foreign(|| unbroken(outcome.text())),
            Size::OneLine | Size::Teaser => self.foreign(|| SafeText::line(outcome.text().as_str(), ONE_LINE_CHARS)),
            Size::Bare => return card,
        };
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

    pub fn add_earlier(&self, card: &mut Card, entry: &Entry, earlier: &[Mail]) {
        let others =
            earlier.iter().filter(|mail| mail.entry.profile.heading().subject != entry.profile.heading().subject);
        let subject = |mail: &Mail| self.foreign(|| SafeText::line(&mail.entry.profile.heading().subject, LABEL_CHARS));
        card.earlier.subjects = others.filter_map(subject).collect();
        card.earlier.subjects.dedup();
        card.earlier.ids = earlier.iter().map(|mail| mail.entry.id.short().into()).collect();
    }

    /// The minimal form has no links.
    pub fn offer(&self, verbs: &'static [Verb]) -> &'static [Verb] {
        if self.form == Form::Full { verbs } else { &[] }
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
            level: finding.level(),
            is_explained: finding.is_explained(),
            sentence: self.sentence(finding.kind(), entry),
            detail: finding.detail().and_then(|detail| self.foreign(|| unbroken(detail))),
        }
    }

    fn placeholder(&self, words: &str) -> Option<SafeText> {
        self.foreign(|| SafeText::line(words, LABEL_CHARS))
    }
}

fn verbs_for(entry: &Entry) -> &'static [Verb] {
    match entry.outcome.as_ref().map(Outcome::channel) {
        Some(Channel::Suspicious(_)) => &[Verb::Trust, Verb::Distrust],
        Some(Channel::Summary(Topic::Newsletter)) => &[Verb::Mute],
        Some(Channel::Summary(Topic::Other)) if entry.profile.heading().bulk => &[Verb::Mute],
        _ => &[],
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
