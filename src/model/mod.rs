//! Frames one mail and asks a model about it, with no tools. Talks to the configured host; trusts no reply.

mod anthropic;
mod claude_cli;
mod complaint;
mod frame;
mod http;
mod letter;
mod ollama;
mod openai;
mod probe;
mod reply;
mod writer;

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::hash::BuildHasher;
use std::time::{Duration, Instant};

pub use frame::frame_summary;
pub use letter::Letter;
pub(crate) use letter::LetterRecord;
pub(crate) use reply::Said;
pub use reply::{Outage, RawReply};
pub(crate) use writer::Writer;

use crate::config::{ConfigError, ModelConfig, ModelKind};
use crate::safe_text::SafeText;
use crate::terms::Language;
use frame::Frame;
use reply::{Blame, Completion, Fault};

/// A mail is never cut below this. If that much does not fit, the set-up is at fault.
const MIN_MAIL_TOKENS: usize = 500;
/// For the chat template's own tokens.
const TEMPLATE_TOKENS: usize = 64;
/// Faults of unknown cause with one mail, before we test whether that mail is the cause.
const STRIKES: u8 = 3;
const MAX_SUSPECTS: usize = 1000;
const HARMLESS_MAIL: &str = "From: Ann\nSubject: Lunch\n\nSee you at noon.";

/// One request that was answered.
#[derive(Debug, Clone, Default)]
pub struct Call {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cost_usd: Option<f64>,
    pub duration: Duration,
    /// The request as it left, once [`Model::keep_requests`] was called.
    pub request: Option<String>,
}

enum Backend {
    Http(http::Endpoint),
    Cli(probe::ProbedCli),
}

/// Several calls may run at once on one thread.
pub struct Model {
    backend: Backend,
    config: ModelConfig,
    name: String,
    language: Language,
    /// How much of a mail fits the context.
    mail_tokens: usize,
    calls: RefCell<Vec<Call>>,
    keeps_requests: Cell<bool>,
    /// Faults so far, by the hash of the letter that was being asked about.
    strikes: RefCell<HashMap<u64, u8>>,
}

impl Model {
    /// `None` for `kind = "none"`. Touches no network.
    pub fn new(config: &ModelConfig, language: Language) -> Result<Option<Self>, ConfigError> {
        let http = |dialect| http::Endpoint::new(dialect, config).map(Backend::Http);
        let (kind, backend) = match config.kind {
            ModelKind::None => return Ok(None),
            ModelKind::Anthropic => ("anthropic", http(&anthropic::DIALECT)?),
            ModelKind::Openai => ("openai", http(&openai::DIALECT)?),
            ModelKind::Ollama => ("ollama", http(&ollama::DIALECT)?),
            ModelKind::ClaudeCli => ("claude-cli", Backend::Cli(probe::ProbedCli::new(claude_cli::Cli::new(config)?))),
        };
        config.validate()?;
        let name = match (&config.name, config.kind) {
            (None, ModelKind::Openai | ModelKind::ClaudeCli) => format!("{kind}:{}", config.model_name()),
            _ => config.model_name().into(),
        };
        Ok(Some(Self {
            backend,
            config: config.clone(),
            name,
            language,
            mail_tokens: mail_tokens(config, language),
            calls: RefCell::default(),
            keeps_requests: Cell::new(false),
            strikes: RefCell::default(),
        }))
    }

    /// What the footer of a notice calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether mail text leaves the owner's network.
    pub fn is_hosted(&self) -> bool {
        self.config.is_hosted()
    }

    /// How many calls to make at once.
    pub fn concurrency(&self) -> usize {
        self.config.concurrency()
    }

    /// Runs the probe now, where this kind has one. The daemon calls it at start-up.
    pub async fn probe(&self) -> Result<(), Outage> {
        match &self.backend {
            Backend::Http(_) => Ok(()),
            Backend::Cli(cli) => cli.probe_now().await.map_err(|fault| fault.outage),
        }
    }

    /// One reply, to a frame with a fresh UUID.
    ///
    /// A mail that is too long is cut until it fits. One that breaks a model which answers other mail gives an
    /// unusable reply, so that the owner hears of it and the queue moves on.
    pub async fn ask(&self, letter: &Letter, barred_categories: &[&str]) -> Result<RawReply, Outage> {
        let whole = letter.whole();
        let (mut tokens, mut model_is_up) = (self.mail_tokens, false);
        loop {
            let text = letter::fit(&whole, tokens);
            let frame = Frame::of_mail(&text, self.language).without(barred_categories);
            let result = self.call(&frame).await;
            tokens = letter::estimate_tokens(&text) / 2;
            let can_cut = tokens >= MIN_MAIL_TOKENS;
            let said = match result {
                Ok(completion) if can_cut && self.ran_out_of_context(&completion) => continue,
                Ok(completion) => completion.said,
                Err(fault) if fault.blame == Blame::Length && can_cut => continue,
                Err(fault) if fault.blame == Blame::Service => return Err(fault.outage),
                Err(_) if model_is_up && can_cut => continue,
                Err(_) if model_is_up => Said::Unusable("the model fails on this mail, and not on others"),
                Err(fault) => {
                    self.suspect(letter, fault).await?;
                    // Once more in full, since the fault may have passed.
                    (tokens, model_is_up) = (letter::estimate_tokens(&text), true);
                    continue;
                }
            };
            return Ok(self.reply(said, &frame, letter.is_cut() || matches!(text, Cow::Owned(_))));
        }
    }

    /// The warden's call, which sees the summary and nothing else.
    pub async fn review(&self, summary: &SafeText) -> Result<RawReply, Outage> {
        let frame = Frame::of_summary(summary, self.language);
        let completion = self.call(&frame).await.map_err(|fault| fault.outage)?;
        Ok(self.reply(completion.said, &frame, false))
    }

    pub fn keep_requests(&self) {
        self.keeps_requests.set(true);
    }

    /// The calls since the last time that this was asked, probes included.
    pub fn take_calls(&self) -> Vec<Call> {
        if let Backend::Cli(cli) = &self.backend {
            cli.take_probes().iter().for_each(|(completion, duration)| self.record(completion, *duration, None));
        }
        self.calls.take()
    }

    async fn call(&self, frame: &Frame) -> Result<Completion, Fault> {
        let started = Instant::now();
        let completion = match &self.backend {
            Backend::Http(endpoint) => endpoint.call(frame).await?,
            Backend::Cli(cli) => cli.call(frame).await?,
        };
        let request = self.keeps_requests.get().then(|| match &self.backend {
            Backend::Http(endpoint) => endpoint.request(frame),
            Backend::Cli(probed) => probed.cli.request(frame),
        });
        self.record(&completion, started.elapsed(), request);
        Ok(completion)
    }

    fn record(&self, completion: &Completion, duration: Duration, request: Option<String>) {
        let Completion { input_tokens, output_tokens, .. } = *completion;
        let cost_usd = self.config.cost(input_tokens, output_tokens).or(completion.cost_usd);
        self.calls.borrow_mut().push(Call { input_tokens, output_tokens, cost_usd, duration, request });
    }

    fn reply(&self, said: Said, frame: &Frame, letter_was_cut: bool) -> RawReply {
        RawReply { said, frame_id: frame.id, language: self.language, letter_was_cut }
    }

    /// A reply that breaks off before its own limit has hit the end of the context.
    /// A prompt that fills the context was cut by a server that does so in silence, as an older Ollama does.
    fn ran_out_of_context(&self, completion: &Completion) -> bool {
        let broke_off =
            matches!(completion.said, Said::CutOff) && completion.output_tokens < self.config.reply_tokens().into();
        let used = completion.input_tokens.saturating_add(TEMPLATE_TOKENS as u64);
        broke_off || self.config.context_tokens().is_some_and(|context| used >= context.into())
    }

    /// Passes `fault` on as an outage, unless it is time to doubt the mail and the model answers a harmless one.
    async fn suspect(&self, letter: &Letter, fault: Fault) -> Result<(), Outage> {
        let key = self.strikes.borrow().hasher().hash_one(letter);
        if fault.blame == Blame::Unknown {
            let mut strikes = self.strikes.borrow_mut();
            if strikes.len() >= MAX_SUSPECTS {
                strikes.clear();
            }
            let count = strikes.entry(key).or_default();
            *count = count.saturating_add(1);
            if *count < STRIKES {
                return Err(fault.outage);
            }
        }
        let control = self.call(&Frame::of_mail(HARMLESS_MAIL, self.language)).await;
        control.map(drop).map_err(|fault| {
            self.strikes.borrow_mut().remove(&key);
            fault.outage
        })
    }
}

fn mail_tokens(config: &ModelConfig, language: Language) -> usize {
    let Some(context) = config.context_tokens() else { return usize::MAX };
    let empty = Frame::of_mail("", language);
    let ours = letter::estimate_tokens(&empty.system) + letter::estimate_tokens(&empty.user) + TEMPLATE_TOKENS;
    let after_reply = context - config.reply_tokens().min(context / 4);
    (after_reply as usize).saturating_sub(ours).max(MIN_MAIL_TOKENS)
}
