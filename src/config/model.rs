//! The `[model]` and `[warden]` tables.

use std::net::IpAddr;
use std::num::{NonZeroU8, NonZeroU32};
use std::path::PathBuf;
use std::time::Duration;

use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer};
use url::{Host, Url};

use super::ConfigError;

const OLLAMA_PORT: u16 = 11434;
/// Room for the instructions, the reply and a page of mail.
const MIN_CONTEXT_TOKENS: u32 = 2048;
const LOCAL_SUFFIXES: [&str; 7] = [".localhost", ".local", ".lan", ".home", ".home.arpa", ".internal", ".fritz.box"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ModelKind {
    Anthropic,
    Openai,
    Ollama,
    ClaudeCli,
    #[default]
    None,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelConfig {
    pub kind: ModelKind,
    #[serde(default, deserialize_with = "checked_url")]
    pub url: Option<String>,
    pub name: Option<String>,
    pub key_file: Option<PathBuf>,
    pub ca_file: Option<PathBuf>,
    /// For an Anthropic key that spans workspaces.
    pub workspace: Option<String>,
    command: Option<Command>,
    /// For when the URL misleads: a local gateway to a provider, or an own server with a public name.
    hosted: Option<bool>,
    concurrency: Option<NonZeroU8>,
    context_tokens: Option<u32>,
    reply_tokens: Option<NonZeroU32>,
    timeout_seconds: Option<NonZeroU32>,
    /// False for a server that refuses a JSON schema.
    schema: Option<bool>,
    /// US dollars for a million tokens, like the next.
    input_price: Option<f64>,
    output_price: Option<f64>,
    /// Where the Claude CLI keeps its login, if this is the service's config.
    #[serde(skip)]
    pub service_home: Option<PathBuf>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "write a program's path, or a list of a program and its arguments")]
enum Command {
    Program(PathBuf),
    WithArguments(Vec<PathBuf>),
}

impl ModelConfig {
    /// A model of this kind with every default.
    pub fn of_kind(kind: ModelKind) -> Self {
        Self { kind, ..Self::default() }
    }

    /// The model that `--model KIND[:NAME]` means. A `configured` model of that kind lends its other keys.
    pub fn from_flag(flag: &str, configured: Option<&Self>) -> Result<Self, ConfigError> {
        // Ollama's names hold a colon of their own.
        let (kind, name) = flag.split_once(':').unwrap_or((flag, ""));
        let kind = ModelKind::deserialize(kind.to_ascii_lowercase().into_deserializer()).map_err(
            |_: serde::de::value::Error| {
                ConfigError(format!(
                    "{kind:?} is not a kind of model. Write anthropic, openai, ollama, claude-cli or none, \
                     and the model's name after a colon, as in ollama:qwen3:8b."
                ))
            },
        )?;
        let mut config = configured.filter(|model| model.kind == kind).cloned().unwrap_or_else(|| Self::of_kind(kind));
        if !name.is_empty() && config.name.as_deref() != Some(name) {
            // The prices were those of the other model.
            (config.name, config.input_price, config.output_price) = (Some(name.into()), None, None);
        }
        Ok(config)
    }

    /// Names the first key that is missing, or that makes no sense for this kind.
    pub fn validate(&self) -> Result<(), ConfigError> {
        let is_cli = self.kind == ModelKind::ClaudeCli;
        let is_vendor = matches!(self.kind, ModelKind::Anthropic | ModelKind::Openai) && self.url.is_none();
        let needs_name = self.kind == ModelKind::Ollama || (self.kind == ModelKind::Openai && is_vendor);
        let fault = if is_cli && (self.url.is_some() || self.key_file.is_some() || self.ca_file.is_some()) {
            "kind \"claude-cli\" uses the CLI's own login. Remove `url`, `key_file` and `ca_file`."
        } else if !is_cli && self.command.is_some() {
            "`command` is for kind \"claude-cli\" only. Remove it, and name the server with `url`."
        } else if matches!(&self.command, Some(Command::WithArguments(words)) if words.is_empty()) {
            "the model's `command` is an empty list. Name the program, or remove the key."
        } else if self.kind != ModelKind::Anthropic && self.workspace.is_some() {
            "`workspace` is for kind \"anthropic\" only. Remove it."
        } else if self.workspace.as_ref().is_some_and(|id| id.is_empty() || !id.bytes().all(|b| b.is_ascii_graphic())) {
            "the model's `workspace` is an ID that starts with wrkspc_, not a name. Copy it from Anthropic's console."
        } else if is_vendor && self.key_file.is_none() {
            "this model needs an API key. In the config's [model] table, set `key_file` to a file that holds it, \
             or `url` to your own server."
        } else if needs_name && self.name.as_deref().is_none_or(str::is_empty) {
            "this model needs a name. Set `name` in the config's [model] table, or write --model KIND:NAME."
        } else if self.context_tokens.is_some_and(|tokens| tokens < MIN_CONTEXT_TOKENS) {
            "the model's `context_tokens` leaves no room for a mail. Set it to 2048 or more."
        } else if self.input_price.iter().chain(&self.output_price).any(|price| !(0.0..1e6).contains(price)) {
            "the model's `input_price` and `output_price` are US dollars for a million tokens, such as 0.25."
        } else {
            return Ok(());
        };
        Err(ConfigError(fault.into()))
    }

    /// The name that is sent to the back end.
    pub fn model_name(&self) -> &str {
        self.name.as_deref().filter(|name| !name.is_empty()).unwrap_or(match self.kind {
            ModelKind::Anthropic => "claude-haiku-5-5",
            ModelKind::ClaudeCli => "haiku",
            // A server with one model, such as llama-server, takes any name.
            _ => "default",
        })
    }

    /// The configured URL, or the usual one for this kind.
    pub fn base_url(&self) -> Result<Url, ConfigError> {
        let usual = match self.kind {
            ModelKind::Openai => "https://api.openai.com/v1",
            ModelKind::Ollama | ModelKind::None => "http://127.0.0.1:11434",
            ModelKind::Anthropic | ModelKind::ClaudeCli => "https://api.anthropic.com",
        };
        parse_url(self.url.as_deref().unwrap_or(usual)).map_err(|fault| ConfigError(fault.into()))
    }

    /// The Claude CLI, and the arguments that come before ours.
    pub fn command(&self) -> (PathBuf, &[PathBuf]) {
        let words = match &self.command {
            Some(Command::Program(program)) => std::slice::from_ref(program),
            Some(Command::WithArguments(words)) => words,
            None => &[],
        };
        words.split_first().map_or(("claude".into(), &[]), |(program, arguments)| (program.clone(), arguments))
    }

    /// Whether mail text leaves the owner's network.
    pub fn is_hosted(&self) -> bool {
        self.hosted.unwrap_or_else(|| match self.kind {
            ModelKind::Anthropic | ModelKind::ClaudeCli => true,
            // A local Ollama passes these on to its maker's servers.
            _ if [":cloud", "-cloud"].iter().any(|suffix| self.model_name().ends_with(suffix)) => true,
            _ => !self.base_url().is_ok_and(|url| is_local(&url)),
        })
    }

    pub fn concurrency(&self) -> usize {
        let usual = match self.kind {
            // Each call is a process of over 100 MB.
            ModelKind::ClaudeCli => 2,
            _ if self.is_hosted() => 4,
            _ => 1,
        };
        self.concurrency.map_or(usual, |calls| calls.get().into())
    }

    /// `None` where the server refuses a prompt that is too long, so that we need not know.
    pub fn context_tokens(&self) -> Option<u32> {
        self.context_tokens.or(match self.kind {
            ModelKind::Ollama => Some(8192),
            // Ollama's /v1 has this context, and silently drops the start of a longer prompt.
            ModelKind::Openai if self.base_url().is_ok_and(|url| url.port() == Some(OLLAMA_PORT)) => Some(4096),
            _ => None,
        })
    }

    /// The reply needs about 150; the rest is for a model that thinks first.
    pub fn reply_tokens(&self) -> u32 {
        self.reply_tokens.map_or(if self.is_hosted() { 4096 } else { 1024 }, NonZeroU32::get)
    }

    pub fn timeout(&self) -> Duration {
        let usual = if self.is_hosted() { 120 } else { 600 };
        Duration::from_secs(self.timeout_seconds.map_or(usual, NonZeroU32::get).into())
    }

    pub fn sends_schema(&self) -> bool {
        self.schema.unwrap_or(true)
    }

    /// In US dollars, if a price is set.
    pub fn cost(&self, input_tokens: u64, output_tokens: u64) -> Option<f64> {
        let part = |price: Option<f64>, tokens: u64| price.unwrap_or_default() * tokens as f64 / 1e6;
        self.input_price.or(self.output_price)?;
        Some(part(self.input_price, input_tokens) + part(self.output_price, output_tokens))
    }

    /// Whether mail text may travel to `address` without TLS.
    pub fn is_private_address(address: IpAddr) -> bool {
        match address.to_canonical() {
            // 100.64.0.0/10 is where Tailscale puts its hosts.
            IpAddr::V4(v4) => v4.is_loopback() || v4.is_private() || matches!(v4.octets(), [100, 64..=127, ..]),
            IpAddr::V6(v6) => v6.is_loopback() || v6.is_unique_local(),
        }
    }

    pub(super) fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        let program = match &mut self.command {
            Some(Command::Program(program)) => Some(program),
            Some(Command::WithArguments(words)) => words.first_mut(),
            None => None,
        };
        // A bare name is looked up in PATH.
        let program = program.filter(|program| program.components().count() > 1);
        self.key_file.iter_mut().chain(&mut self.ca_file).chain(program).collect()
    }
}

fn checked_url<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    let text = String::deserialize(input)?;
    parse_url(&text).map_err(serde::de::Error::custom)?;
    Ok(Some(text))
}

fn parse_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url =
        url.ok_or("write the model's `url` like \"http://127.0.0.1:8080/v1\" or \"https://llm.example.org/v1\"")?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err("the model's `url` must hold no password. Put the key in a file, and name it with `key_file`.");
    }
    if url.scheme() == "http" && !is_local(&url) {
        return Err("plain http would show your mail to the internet. Use https for the model's `url`, \
             or a loopback or private address such as 127.0.0.1 or 192.168.1.10.");
    }
    Ok(url)
}

/// A name is judged by its form here, and by its addresses when we connect.
fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => ModelConfig::is_private_address(address.into()),
        Some(Host::Ipv6(address)) => ModelConfig::is_private_address(address.into()),
        Some(Host::Domain(name)) => !name.contains('.') || LOCAL_SUFFIXES.iter().any(|suffix| name.ends_with(suffix)),
        None => false,
    }
}
