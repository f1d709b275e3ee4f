//! Frames one mail and asks a model about it, with no tools. Talks to the configured host; trusts no reply.

mod anthropic;
mod claude_cli;
mod complaint;
mod copies;
mod frame;
mod http;
mod letter;
mod meter;
mod ollama;
mod openai;
mod probe;
mod reply;
mod writer;

use std::borrow::Cow;

pub(crate) use copies::Copies;
pub use frame::{Correction, frame_summary};
pub(crate) use letter::LetterRecord;
pub use letter::{Evidence, Letter};
pub use meter::{Call, Effort};
pub(crate) use reply::{Fault, Said};
pub use reply::{Outage, RawReply};
pub(crate) use writer::Writer;

use crate::config::{ConfigError, ModelConfig, ModelKind};
use crate::safe_text::SafeText;
use crate::terms::Language;
use frame::Frame;
use meter::{Ledger, Meter};
use reply::{Blame, Completion};

/// A mail is never cut below this. If that much does not fit, the set-up is at fault.
const MIN_MAIL_TOKENS: usize = 500;
/// For the chat template's own tokens.
const TEMPLATE_TOKENS: usize = 64;
/// After so many failures that it may have caused, a mail is reported as "could not be checked".
pub const STRIKES: u32 = 3;
/// Length is what most often makes a model fail, so before its last strike a mail is cut to about a page.
const LAST_TRY_TOKENS: usize = 1500;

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
    ledger: Ledger,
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
            ledger: Ledger::default(),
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
    pub async fn probe(&self, effort: &Effort) -> Result<(), Outage> {
        match &self.backend {
            Backend::Http(_) => Ok(()),
            Backend::Cli(cli) => cli.probe_now(self.meter(effort)).await.map_err(|fault| fault.outage),
        }
    }

    /// One reply, to a frame with a fresh UUID. A mail that is too long is cut until it fits.
    pub(crate) async fn ask(
        &self,
        letter: &Letter,
        correction: &Correction,
        effort: &Effort,
    ) -> Result<RawReply, Fault> {
        let whole = letter.whole();
        let most = if effort.strikes.get() + 1 < STRIKES { usize::MAX } else { LAST_TRY_TOKENS };
        loop {
            let text = letter::fit(&whole, effort.fitting_tokens.get().unwrap_or(self.mail_tokens).min(most));
            let frame = Frame::of_mail(&text, letter.evidence(), self.language).after(correction);
            let result = self.call(&frame, effort).await;
            let is_too_long = match &result {
                Ok(completion) => self.ran_out_of_context(completion),
                Err(fault) => fault.blame == Blame::Length,
            };
            let half = letter::estimate_tokens(&text) / 2;
            if !is_too_long || half < MIN_MAIL_TOKENS {
                return Ok(self.reply(result?.said, &frame, letter.is_cut() || matches!(text, Cow::Owned(_))));
            }
            effort.fitting_tokens.set(Some(half));
        }
    }

    /// The warden's call, which sees the summary and nothing else.
    pub async fn review(&self, summary: &SafeText, effort: &Effort) -> Result<RawReply, Outage> {
        let frame = Frame::of_summary(summary, self.language);
        let completion = self.call(&frame, effort).await.map_err(|fault| fault.outage)?;
        Ok(self.reply(completion.said, &frame, false))
    }

    pub fn keep_requests(&self) {
        self.ledger.keeps_requests.set(true);
    }

    /// The calls since the last time that this was asked, probes included.
    pub fn take_calls(&self) -> Vec<Call> {
        self.ledger.calls.take()
    }

    /// A fault of unknown cause counts only if it comes twice, so that a server that fails now and then blames no mail.
    async fn call(&self, frame: &Frame, effort: &Effort) -> Result<Completion, Fault> {
        let once = async || match &self.backend {
            Backend::Http(endpoint) => endpoint.call(frame, self.meter(effort)).await,
            Backend::Cli(cli) => cli.call(frame, self.meter(effort)).await,
        };
        match once().await {
            // It stays a fault that the mail may have caused, even if the server is gone by now.
            Err(Fault { blame: Blame::Unknown, .. }) => {
                once().await.map_err(|again| Fault { blame: Blame::Unknown, ..again })
            }
            result => result,
        }
    }

    fn meter<'a>(&'a self, effort: &'a Effort) -> Meter<'a> {
        Meter { config: &self.config, ledger: &self.ledger, effort }
    }

    fn reply(&self, said: Said, frame: &Frame, letter_was_cut: bool) -> RawReply {
        RawReply { said: said.unfenced(), frame_id: frame.id, language: self.language, letter_was_cut }
    }

    /// A reply that breaks off before its own limit has hit the end of the context.
    /// A prompt that fills the context was cut by a server that does so in silence, as an older Ollama does.
    fn ran_out_of_context(&self, completion: &Completion) -> bool {
        let broke_off =
            matches!(completion.said, Said::CutOff) && completion.output_tokens < self.config.reply_tokens().into();
        let used = completion.input_tokens.saturating_add(TEMPLATE_TOKENS as u64);
        broke_off || self.config.context_tokens().is_some_and(|context| used >= context.into())
    }
}

fn mail_tokens(config: &ModelConfig, language: Language) -> usize {
    let Some(context) = config.context_tokens() else { return usize::MAX };
    let empty = Frame::of_mail("", "", language);
    let ours = letter::estimate_tokens(&empty.system) + letter::estimate_tokens(&empty.user) + TEMPLATE_TOKENS;
    let after_reply = context - config.reply_tokens().min(context / 4);
    (after_reply as usize).saturating_sub(ours).max(MIN_MAIL_TOKENS)
}
