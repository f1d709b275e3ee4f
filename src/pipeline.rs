//! Joins the stages in two steps: code assesses a mail, then a model may judge it.
//! The daemon, `scan` and `replay` all come through here.

use crate::config::{Account, Config, ConfigError, ModelConfig};
use crate::content::{Content, Worker, WorkerError};
use crate::gate::{self, Rejection};
use crate::mail::RawMail;
use crate::model::{Call, Letter, Model, Outage};
use crate::profile::Profile;
use crate::route::{self, Answer, Opinion, Outcome, Review};
use crate::screen;
use crate::sender::{Sender, Verifier};
use crate::terms::Channel;
use crate::terms::Language;

pub const ATTEMPTS: u32 = 3;

/// Everything before the model.
pub struct Assessor {
    verifier: Verifier,
    reader: Worker,
}

pub struct Assessment {
    pub profile: Profile,
    pub letter: Letter,
    pub content: Content,
}

impl Assessor {
    pub fn new(verifier: Verifier) -> Self {
        Self { verifier, reader: Worker::default() }
    }

    pub async fn assess(
        &self,
        mail: &RawMail,
        account: Option<&Account>,
        config: &Config,
    ) -> Result<Assessment, WorkerError> {
        let (content, sender) =
            tokio::join!(self.reader.read(mail), self.verifier.verify(mail, account, &config.owner));
        Ok(Assessment::new(sender, content?, config))
    }
}

impl Assessment {
    pub fn new(sender: Sender, content: Content, config: &Config) -> Self {
        let findings = screen::screen(&sender, &content, config);
        let contact = screen::contact_for(&sender, content.heading(), config);
        let letter = Letter::new(&sender, &content);
        Self { profile: Profile::new(sender, &content, findings, contact), letter, content }
    }
}

/// The model, the gate and the route.
pub struct Judge {
    pub model: Option<Model>,
    pub warden: Option<Model>,
    pub language: Language,
}

impl Judge {
    /// With no `model`, code alone decides.
    pub fn new(model: Option<&ModelConfig>, config: &Config) -> Result<Self, ConfigError> {
        let language = config.owner.language;
        let start = |model: Option<&ModelConfig>| model.map_or(Ok(None), |model| Model::new(model, language));
        let model = start(model)?;
        let warden = start(config.warden.as_ref().filter(|_| model.is_some()))?;
        Ok(Self { model, warden, language })
    }

    /// The outcome, if it needs no model.
    pub fn decide(&self, profile: &Profile, letter: &Letter) -> Option<Outcome> {
        (self.model.is_none() || !route::needs_model(profile))
            .then(|| route::route(profile, letter, None, self.language))
    }

    pub async fn judge(&self, profile: &Profile, letter: &Letter) -> Result<Outcome, Outage> {
        let opinion = if route::needs_model(profile) { self.consult(letter).await? } else { None };
        Ok(route::route(profile, letter, opinion.as_ref(), self.language))
    }

    /// Asks the model, if there is one, until the gate admits a reply or the attempts are used up.
    pub async fn consult(&self, letter: &Letter) -> Result<Option<Opinion>, Outage> {
        let Some(model) = &self.model else { return Ok(None) };
        let (mut answer, mut letter_was_cut) = (Answer::Rejected("no reply"), false);
        let (mut attempts, mut barred_categories) = (0, Vec::new());
        while attempts < ATTEMPTS && !matches!(answer, Answer::Admitted(_)) {
            attempts += 1;
            let reply = model.ask(letter, &barred_categories).await?;
            letter_was_cut = reply.letter_was_cut();
            match gate::admit(&reply, letter) {
                Ok(verdict) => answer = Answer::Admitted(verdict),
                Err(Rejection::Ungrounded(topic)) => answer = Answer::Ungrounded(topic),
                Err(Rejection::Malformed(reason)) => answer.reject(reason),
                // A small model files an honest bill under `payment`, and would do so at every attempt.
                Err(Rejection::Mismatched(category)) => {
                    barred_categories.push(category);
                    answer.reject("the category is one of the other channel");
                }
            }
        }
        let review = self.review(&answer).await?;
        Ok(Some(Opinion { model: model.name().into(), answer, attempts, letter_was_cut, review }))
    }

    /// A warden that is down holds up no mail. One that failed its probe stops everything, as the model would.
    async fn review(&self, answer: &Answer) -> Result<Review, Outage> {
        let (Some(warden), Answer::Admitted(verdict)) = (&self.warden, answer) else { return Ok(Review::NotAsked) };
        if matches!(verdict.channel(), Channel::Suspicious(_)) {
            return Ok(Review::NotAsked);
        }
        match warden.review(verdict.text()).await {
            Ok(reply) => Ok(gate::admit_review(&reply).map_or(Review::Unavailable, Review::Answered)),
            Err(Outage::Down { .. }) => Ok(Review::Unavailable),
            Err(halted) => Err(halted),
        }
    }

    pub fn models(&self) -> impl Iterator<Item = &Model> {
        self.model.iter().chain(&self.warden)
    }

    /// The calls of both models since the last time that this was asked.
    pub fn take_calls(&self) -> Vec<Call> {
        self.models().flat_map(Model::take_calls).collect()
    }
}
