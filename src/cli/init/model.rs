//! The part of `init` that picks a model. There is no default: where mail text goes is the owner's choice.

use std::path::PathBuf;

use super::Setup;
use super::ollama::{Advice, Ollama};
use crate::cli::check::destination;
use crate::cli::terminal::{self, DOUBTFUL, STRONG};
use crate::config::{ConfigError, ModelConfig, ModelKind};
use crate::safe_text::SafeText;

const MAX_OLLAMA_MODELS: usize = 12;

#[derive(clap::Args)]
#[group(id = "model-flags")]
#[command(next_help_heading = "Model")]
pub struct Args {
    /// anthropic, openai, ollama, claude-cli or none, and the model's name after a colon
    #[arg(long, value_name = "KIND[:NAME]")]
    model: Option<String>,
    /// The model's server, such as http://127.0.0.1:8080/v1
    #[arg(long, value_name = "URL")]
    model_url: Option<String>,
    /// Copy the API key from this file
    #[arg(long, value_name = "FILE")]
    model_key_file: Option<PathBuf>,
    /// Pull the model into Ollama if it is not there; with no name, the one that suits this machine
    #[arg(long)]
    pull_model: bool,
}

impl Setup {
    pub(super) async fn choose_model(&mut self, args: &Args) -> anyhow::Result<()> {
        if self.draft.keeps("model") {
            self.draft.set_any("model.kind", args.model.clone());
            return Ok(());
        }
        let choice = match &args.model {
            Some(choice) => choice.clone(),
            None => self.offer_models(args).await?,
        };
        let mut model = ModelConfig::from_flag(&choice, None)?;
        model.url = args.model_url.clone();
        self.draft.set("model.kind", choice.split(':').next().unwrap_or_default().to_lowercase());
        let is_asked = self.dialogue.is_live && args.model.is_none();
        if model.kind == ModelKind::Openai && is_asked {
            if model.url.is_none() {
                let check = |url: &str| {
                    let mut model = model.clone();
                    model.url = Some(url.into());
                    model.base_url().map(|_| model.url)
                };
                model.url =
                    self.dialogue.ask("Its URL, such as http://127.0.0.1:8080/v1", "--model-url", None, check)?;
            }
            let default = (!model.is_hosted()).then_some("default");
            model.name = Some(self.dialogue.ask_text("The model's name", "--model", default)?);
        }
        if model.kind == ModelKind::Ollama {
            self.provide_ollama_model(&mut model, args).await?;
        }
        self.draft.set_any("model.url", model.url.clone());
        self.draft.set_any("model.name", model.name.clone());

        let is_api = matches!(model.kind, ModelKind::Anthropic | ModelKind::Openai);
        if args.model_key_file.is_some() || is_api && (model.url.is_none() || is_asked) {
            let question = if model.url.is_none() { "API key" } else { "API key, if it needs one" };
            let file = args.model_key_file.as_deref();
            while self.keep_secret("model.key_file", file, [question, "--model-key-file"]).await?.is_none()
                && model.url.is_none()
            {}
        }
        if model.kind == ModelKind::ClaudeCli {
            if self.files.is_for_service() {
                terminal::remark(
                    "The service needs a drop-in for the Claude CLI: scripts/install --claude-cli adds it.",
                );
            } else if let Some(program) = claude_cli() {
                // A service or a cron job has a shorter PATH.
                self.draft.set_path("model.command", &program);
            }
        }
        if let Some(model) = self.config()?.model {
            model.validate()?;
            terminal::remark(format_args!("{STRONG}{}{STRONG:#}", destination(&model)));
        }
        Ok(())
    }

    /// Nothing is downloaded unasked, and a failed pull loses none of the other answers.
    async fn provide_ollama_model(&self, model: &mut ModelConfig, args: &Args) -> anyhow::Result<()> {
        if !self.dialogue.is_live && !args.pull_model {
            return Ok(());
        }
        let Some(ollama) = Ollama::find(model.url.clone()).await else {
            let message = "Ollama does not answer. Start it, or name its address with --model-url.";
            if args.pull_model {
                return Err(ConfigError(message.into()).into());
            }
            terminal::remark(message);
            return Ok(());
        };
        let name = model.name.get_or_insert_with(|| ollama.advice().name.into());
        if ollama.has(name) {
            return Ok(());
        }
        if args.pull_model || self.dialogue.confirm(&format!("Pull {name} into Ollama now?"), true)? {
            terminal::remark(format_args!("Pulling {name}"));
            let Err(error) = ollama.pull(name).await else { return Ok(()) };
            terminal::remark(format_args!("{DOUBTFUL}The pull failed:{DOUBTFUL:#} {error}."));
        }
        terminal::remark(format_args!("Mail will wait until you run: ollama pull {name}"));
        Ok(())
    }

    /// The choice, as `--model` would give it.
    async fn offer_models(&self, args: &Args) -> anyhow::Result<String> {
        let ollama = Ollama::find(args.model_url.clone()).await;
        let pulled = ollama.iter().flat_map(|ollama| &ollama.models).take(MAX_OLLAMA_MODELS);
        let mut found: Vec<_> = pulled.map(|name| format!("ollama:{name}")).collect();
        found.extend(claude_cli().map(|_| "claude-cli".into()));
        if !self.dialogue.is_live {
            let found = if found.is_empty() { String::new() } else { format!(" Found here: {}.", found.join(", ")) };
            let message =
                format!("--model is needed, as it decides where your mail's text goes; `none` is a choice.{found}");
            return Err(ConfigError(message).into());
        }
        let advice = ollama.as_ref().filter(|ollama| !ollama.has(ollama.advice().name)).map(Ollama::advice);
        found.extend(advice.map(|advice| format!("ollama:{}", advice.name)));
        let choices: Vec<_> = found.into_iter().chain(["anthropic", "openai", "none"].map(Into::into)).collect();
        terminal::remark("\nWhich model may read your mail?");
        for (choice, number) in choices.iter().zip(1..) {
            let mut model = ModelConfig::from_flag(choice, None)?;
            model.url = args.model_url.clone();
            let meaning = match (model.kind, advice) {
                (ModelKind::Openai, _) => "Any OpenAI-compatible server, at home or hosted.".into(),
                (_, Some(Advice { name, download, .. })) if model.model_name() == name => {
                    format!("Recommended; a download of about {download}. {}", destination(&model))
                }
                _ => destination(&model),
            };
            terminal::remark(format_args!("{number:>3}  {:<24} {meaning}", SafeText::line(choice, 60)));
        }
        if ollama.is_none() {
            terminal::remark("For a model on this machine, install Ollama (ollama.com) first, and init can pull one.");
        }
        self.dialogue.ask("Model", "--model", None, |answer| {
            let by_number = answer.parse::<usize>().ok().and_then(|number| choices.get(number.checked_sub(1)?));
            let by_name = || choices.iter().find(|choice| choice.eq_ignore_ascii_case(answer));
            by_number.or_else(by_name).cloned().ok_or("Answer with one of the numbers.")
        })
    }
}

fn claude_cli() -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    let mut programs = std::env::split_paths(&path).filter(|folder| folder.is_absolute()).map(|it| it.join("claude"));
    programs.find(|program| program.is_file() && rustix::fs::access(program, rustix::fs::Access::EXEC_OK).is_ok())
}
