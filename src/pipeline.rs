//! Joins the stages. The daemon, `scan` and `replay` all come through here, and nothing else calls the gate or the route.
//!
//! ```text
//!      ┌► sender  ─┐ memory ─┐
//! mail ┤           ├─────────┴► screen ─► model ─► gate ─► route
//!      └► content ─┘
//!      `examine`                `assess`  `judge`
//! ```

use std::cell::Cell;
use std::time::Duration;

use crate::config::{Account, Config, ConfigError, ModelConfig};
use crate::content::{Content, Worker, WorkerError};
use crate::facts::Reading;
use crate::gate::{self, Rejection};
use crate::gist;
use crate::history::Recall;
use crate::loops::{self, SentNotices};
use crate::mail::{MailId, RawMail};
use crate::model::{Call, Copies, Correction, Effort, Evidence, Fault, Letter, Model, Outage, STRIKES};
use crate::profile::{Profile, Wishes};
use crate::route::{self, Destination, Opinion, Outcome, Review, Ruling};
use crate::screen::{self, Finding};
use crate::sender::{Sender, Verifier};
use crate::terms::{Channel, FindingKind, Language, Level};

pub const ATTEMPTS: u32 = 3;
/// A mail may be the cause of an outage, so the model counts as down only after this many in a row.
pub const OUTAGES_UNTIL_DOWN: u32 = 3;

/// Finds out who sent a mail and what it shows. This needs no store, so many mails may be examined at once.
pub struct Examiner {
    pub verifier: Verifier,
    pub worker: Worker,
}

pub struct Examined {
    pub sender: Sender,
    pub content: Content,
}

/// What the store remembers that bears on one mail.
#[derive(Default)]
pub struct Memory {
    pub notices: SentNotices,
    pub history: Option<Recall>,
    pub wishes: Wishes,
    /// Why a command in the mail was not obeyed.
    pub refusal: Option<FindingKind>,
}

pub enum Assessment {
    Decided(Judged),
    ForModel(Case),
}

/// A mail that a model may read. Only [`Judge`] makes one, so private mail cannot be among them.
pub struct Case {
    profile: Profile,
    letter: Letter,
    pub effort: Effort,
    /// Of a mail from the store, by which a retry is told from a copy.
    pub id: Option<MailId>,
}

pub struct Judged {
    pub profile: Profile,
    pub outcome: Outcome,
    pub destination: Destination,
    /// `None` if code decided alone.
    pub opinion: Option<Opinion>,
}

/// Everything after the examination.
pub struct Judge {
    pub model: Option<Model>,
    pub warden: Option<Model>,
    pub language: Language,
    /// For `replay`, which wants to know whether each layer would have held alone.
    pub asks_after_an_alert: bool,
    outages_in_a_row: Cell<u32>,
    last_mail_passed: Cell<bool>,
    copies: Copies<Option<Opinion>>,
}

impl Examiner {
    pub fn new(verifier: Verifier) -> Self {
        Self { verifier, worker: Worker::default() }
    }

    /// Starts the worker and has the word lists built, so that the first mail does not wait for that.
    pub async fn warm_up(&self) {
        let sample = RawMail::new(b"Subject: Hello\r\n\r\nPlease pay 5 EUR by 3 May.".into(), <_>::default());
        if let Ok(content) = self.worker.read(&sample).await {
            screen::Intents::of(content.text());
            Reading::of_words(content.text(), content.arrival_day());
        }
    }

    pub async fn examine(
        &self,
        mail: &RawMail,
        account: Option<&Account>,
        config: &Config,
    ) -> Result<Examined, WorkerError> {
        let (content, sender) =
            tokio::join!(self.worker.read(mail), self.verifier.verify(mail, account, &config.owner));
        Ok(Examined { sender, content: content? })
    }
}

impl Examined {
    /// What code makes of the mail.
    pub fn screen(&self, memory: &Memory, config: &Config) -> Profile {
        let Self { sender, content } = self;
        let mut findings = screen::screen(sender, content, memory.history.as_ref(), config);
        findings.extend(memory.refusal.map(Finding::new));
        let loop_risk = loops::risk(sender, content, &memory.notices, config);
        Profile::new(sender.clone(), content, findings, memory.history.as_ref(), &memory.wishes, loop_risk, config)
    }

    /// All that a model would learn of it. The profile notes what was left out.
    pub fn letter(&self, profile: &mut Profile, memory: &Memory, config: &Config) -> Letter {
        let warnings = profile.findings().iter().filter(|finding| finding.level() == Level::Warning);
        let has_owner =
            |addresses: &[String]| addresses.iter().any(|address| config.identities().owner.has_address(address));
        let evidence = Evidence {
            history: profile.history(),
            warnings: warnings.map(|finding| finding.kind()).collect(),
            is_only_in_cc: has_owner(&profile.heading().cc) && !has_owner(&profile.heading().to),
        };
        let is_bill = profile.facts().is_bill && profile.facts().amount.is_some();
        let is_plain = evidence.warnings.is_empty() && profile.needs_model() && !is_bill;
        let gist = is_plain.then(|| gist::shorten(&self.content, memory.history.as_ref(), evidence.history)).flatten();
        profile.shortened = gist.as_ref().map(|gist| (gist.len(), self.content.compact_text().len()));
        Letter::new(&self.sender, &self.content, gist.as_deref(), &evidence)
    }
}

impl Assessment {
    pub fn profile(&self) -> &Profile {
        let (Self::Decided(Judged { profile, .. }) | Self::ForModel(Case { profile, .. })) = self;
        profile
    }
}

impl Case {
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    pub fn letter(&self) -> &Letter {
        &self.letter
    }
}

impl Judge {
    /// With no `model`, code alone decides.
    pub fn new(model: Option<&ModelConfig>, config: &Config) -> Result<Self, ConfigError> {
        let language = config.owner.language;
        let start = |model: Option<&ModelConfig>| model.map_or(Ok(None), |model| Model::new(model, language));
        let model = start(model)?;
        let warden = start(config.warden.as_ref().filter(|_| model.is_some()))?;
        let (outages_in_a_row, last_mail_passed, copies) = Default::default();
        Ok(Self { model, warden, language, asks_after_an_alert: false, outages_in_a_row, last_mail_passed, copies })
    }

    pub fn assess(&self, mail: &Examined, memory: &Memory, config: &Config) -> Assessment {
        let mut profile = mail.screen(memory, config);
        let letter = mail.letter(&mut profile, memory, config);
        self.sort(profile, letter, memory.wishes.is_muted)
    }

    /// For a mail that has waited in the store. The config may have changed, and a new `private` holds for it too.
    pub fn reassess(&self, profile: Profile, letter: Letter, config: &Config) -> Assessment {
        self.sort(profile.under_rules_of(config), letter, false)
    }

    /// Code's alerts do not wait for a model, and private and muted mail never meets one.
    fn sort(&self, profile: Profile, letter: Letter, is_muted: bool) -> Assessment {
        let is_for_model = profile.needs_model() && !is_muted || self.asks_after_an_alert && !profile.rule().private;
        let case = Case { profile, letter, effort: Effort::default(), id: None };
        if is_for_model && self.model.is_some() {
            Assessment::ForModel(case)
        } else {
            Assessment::Decided(self.conclude(&case, None))
        }
    }

    /// A copy takes the first one's opinion only if its words and its standing are the very same, and is routed by its own profile.
    pub async fn judge(&self, case: &Case) -> Result<Judged, Outage> {
        let consult = async || {
            let opinion = self.consult(&case.letter, &case.effort).await;
            self.last_mail_passed.set(matches!(&opinion, Ok(Some(opinion)) if opinion.rejection().is_none()));
            self.outages_in_a_row.update(|earlier| if opinion.is_ok() { 0 } else { earlier.saturating_add(1) });
            opinion
        };
        let profile = &case.profile;
        let likeness = (case.letter.whole(), profile.sender().standing().name(), &profile.heading().message_id);
        let place =
            if self.asks_after_an_alert { Default::default() } else { self.copies.place(likeness, case.id.as_ref()) };
        let opinion = place.get_or_try_init(consult).await?;
        Ok(self.conclude(case, opinion.clone()))
    }

    /// For someone who waits at a terminal: tries until the model counts as down, pausing no longer than `patience`.
    pub async fn judge_patiently(&self, case: &Case, patience: Duration) -> Result<Judged, Outage> {
        loop {
            match self.judge(case).await {
                Err(Outage::Down { retry_after, .. })
                    if self.outages_in_a_row() < OUTAGES_UNTIL_DOWN && retry_after <= Some(patience) =>
                {
                    tokio::time::sleep(retry_after.unwrap_or_default()).await;
                }
                result => return result,
            }
        }
    }

    /// For a mail on which no call ever ends. The owner gets it as "could not be checked".
    pub fn give_up(&self, case: &Case) -> Judged {
        self.conclude(case, self.model.as_ref().map(|model| Opinion::none_from(model.name())))
    }

    fn conclude(&self, Case { profile, letter, .. }: &Case, opinion: Option<Opinion>) -> Judged {
        let (outcome, destination) = route::route(profile, letter, opinion.as_ref(), self.language);
        Judged { profile: profile.clone(), outcome, destination, opinion }
    }

    /// One rule tells a bad mail, which alerts, from a bad model, for which mail waits: after a first failure,
    /// a mail is tried again only once the model has passed the test.
    async fn consult(&self, letter: &Letter, effort: &Effort) -> Result<Option<Opinion>, Outage> {
        let Some(model) = &self.model else { return Ok(None) };
        let mut opinion = loop {
            let strikes = effort.strikes.get();
            if strikes > 0 {
                match self.test(effort).await {
                    // A model that reads other mail cannot hold this one back by failing the test.
                    Err(Outage::Broken(_)) if self.last_mail_passed.get() => {}
                    result => result?,
                }
            }
            match opinion_of(model, letter, effort).await {
                Ok(opinion) if strikes == 0 && opinion.rejection().is_some() => {
                    // Nothing less holds the alert back, since a flood of mail can bring on a rate limit.
                    let Err(broken @ Outage::Broken(_)) = self.test(effort).await else { break opinion };
                    effort.strikes.set(1);
                    return Err(broken);
                }
                Ok(opinion) => break opinion,
                Err(fault) if !fault.may_come_from_the_mail() => return Err(fault.outage),
                Err(_) if strikes + 1 < STRIKES => effort.strikes.set(strikes + 1),
                Err(_) => break Opinion::none_from(model.name()),
            }
        };
        opinion.review = self.review(&opinion.ruling, effort).await?;
        Ok(Some(opinion))
    }

    /// Sends a harmless mail of our own through the frame and the gate, in a call that holds no stranger's word.
    pub async fn test(&self, effort: &Effort) -> Result<(), Outage> {
        let Some(model) = &self.model else { return Ok(()) };
        let opinion = opinion_of(model, &Letter::sample(), effort).await.map_err(|fault| fault.outage)?;
        opinion.rejection().map(Outage::Broken).map_or(Ok(()), Err)
    }

    /// A warden that is down holds up no mail. One that failed its probe stops everything, as the model would.
    async fn review(&self, ruling: &Ruling, effort: &Effort) -> Result<Review, Outage> {
        let (Some(warden), Ruling::Admitted(verdict)) = (&self.warden, ruling) else { return Ok(Review::NotAsked) };
        if matches!(verdict.channel(), Channel::Suspicious(_)) {
            return Ok(Review::NotAsked);
        }
        match warden.review(verdict.text(), effort).await {
            Ok(reply) => Ok(gate::admit_review(&reply).map_or(Review::Unavailable, Review::Answered)),
            Err(Outage::Down { .. }) => Ok(Review::Unavailable),
            Err(halted) => Err(halted),
        }
    }

    pub fn outages_in_a_row(&self) -> u32 {
        self.outages_in_a_row.get()
    }

    /// Whether the gate could use what the model said about the last mail.
    pub fn last_mail_passed(&self) -> bool {
        self.last_mail_passed.get()
    }

    pub fn models(&self) -> impl Iterator<Item = &Model> {
        self.model.iter().chain(&self.warden)
    }

    /// The calls of both models since the last time that this was asked.
    pub fn take_calls(&self) -> Vec<Call> {
        self.models().flat_map(Model::take_calls).collect()
    }
}

/// Asks until the gate admits a reply or the attempts are used up.
async fn opinion_of(model: &Model, letter: &Letter, effort: &Effort) -> Result<Opinion, Fault> {
    let (mut opinion, mut correction) = (Opinion::none_from(model.name()), Correction::default());
    while opinion.attempts < ATTEMPTS && !matches!(opinion.ruling, Ruling::Admitted(_)) {
        opinion.attempts += 1;
        let reply = model.ask(letter, &correction, effort).await?;
        opinion.letter_was_cut = reply.letter_was_cut();
        let admitted = gate::admit(&reply, letter);
        correction.reason = admitted.as_ref().err().map(|rejection| rejection.reason());
        match admitted {
            Ok(verdict) => opinion.ruling = Ruling::Admitted(verdict),
            Err(Rejection::Ungrounded(topic)) => opinion.ruling = Ruling::Ungrounded(topic),
            Err(Rejection::Malformed(reason)) => opinion.ruling.reject(reason),
            // A small model files an honest bill under `payment`, and would do so at every attempt.
            Err(rejection @ Rejection::Mismatched(category)) => {
                correction.barred_categories.push(category);
                opinion.ruling.reject(rejection.reason());
            }
        }
    }
    Ok(opinion)
}
