//! Questions at the terminal. In a script each one takes its default, or fails with the name of its flag.

use std::io::{IsTerminal, Write};

use anyhow::{Context, bail};
use secrecy::SecretString;

use crate::cli::terminal::{self, FAINT, STRONG};
use crate::config::ConfigError;

pub struct Dialogue {
    pub is_live: bool,
}

impl Dialogue {
    pub fn new(wants_no_questions: bool) -> Self {
        Self { is_live: !wants_no_questions && std::io::stdin().is_terminal() }
    }

    /// Asks until `parse` takes the answer.
    pub fn ask<T, E: std::fmt::Display>(
        &self,
        question: &str,
        flag: &str,
        default: Option<&str>,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> anyhow::Result<T> {
        if !self.is_live {
            return default.and_then(|default| parse(default).ok()).ok_or_else(|| unanswered(flag));
        }
        loop {
            let shown = default.filter(|it| !it.is_empty()).map(|it| format!(" {FAINT}[{it}]{FAINT:#}"));
            write!(anstream::stderr(), "{STRONG}{question}{STRONG:#}{}: ", shown.unwrap_or_default())?;
            let mut line = String::new();
            if std::io::stdin().read_line(&mut line).context("cannot read the answer")? == 0 {
                bail!("stopped; nothing was written.");
            }
            match Some(line.trim()).filter(|answer| !answer.is_empty()).or(default).map(&parse) {
                Some(Ok(answer)) => return Ok(answer),
                Some(Err(error)) => terminal::remark(error),
                None => {}
            }
        }
    }

    pub fn ask_text(&self, question: &str, flag: &str, default: Option<&str>) -> anyhow::Result<String> {
        self.ask(question, flag, default, |answer| Ok::<_, &str>(answer.into()))
    }

    pub fn confirm(&self, question: &str, default: bool) -> anyhow::Result<bool> {
        let default = Some(if default { "yes" } else { "no" });
        self.ask(question, "", default, |answer| match answer.to_lowercase().as_str() {
            "y" | "yes" => Ok(true),
            "n" | "no" => Ok(false),
            _ => Err("Answer yes or no."),
        })
    }

    /// Not shown as it is typed.
    pub fn ask_secret(&self, question: &str, flag: &str) -> anyhow::Result<SecretString> {
        if !self.is_live {
            return Err(unanswered(flag));
        }
        Ok(rpassword::prompt_password(format!("{question} (not shown): ")).context("cannot read the answer")?.into())
    }
}

fn unanswered(flag: &str) -> anyhow::Error {
    ConfigError(format!("{flag} is needed. Give it, or run `mailmoat init` at a terminal to be asked.")).into()
}
