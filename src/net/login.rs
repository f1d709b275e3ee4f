//! Finds the secret for one login.

use std::cell::Cell;
use std::fmt::Display;
use std::path::Path;

use secrecy::{ExposeSecret, SecretString};

use super::Failure;
use super::oauth::Tokens;
use crate::config::{Credentials, Proof, SecretSource};

pub enum Secret {
    Password(SecretString),
    /// For XOAUTH2.
    Token(SecretString),
}

impl Secret {
    pub fn value(&self) -> &SecretString {
        let (Self::Password(value) | Self::Token(value)) = self;
        value
    }
}

pub struct Login {
    user: String,
    source: Source,
    hint: &'static str,
    /// Whether the blanks around the password have turned out to be part of it.
    needs_blanks: Cell<bool>,
}

enum Source {
    Password(SecretSource),
    OAuth(Box<Tokens>),
}

impl Login {
    pub fn new(Credentials { user, proof, hint }: Credentials, state_dir: &Path) -> Self {
        let source = match proof {
            Proof::Password(source) => Source::Password(source),
            Proof::OAuth(oauth) => Source::OAuth(Box::new(Tokens::new(*oauth, state_dir))),
        };
        Self { user, source, hint, needs_blanks: Cell::new(false) }
    }

    pub fn user(&self) -> &str {
        &self.user
    }

    /// Runs `log_in` with the current secret. A token can be withdrawn early, so a refused one is replaced, once.
    /// Blanks around a password are most often a slip, so it is tried without them, and then with them.
    pub async fn attempt<T>(&self, log_in: impl AsyncFn(&Secret) -> Result<T, Failure>) -> Result<T, Failure> {
        match &self.source {
            Source::Password(source) => {
                let verbatim = source.read_verbatim().await?;
                let (verbatim, trimmed) = (verbatim.expose_secret(), verbatim.expose_secret().trim());
                let (first, second) = if self.needs_blanks.get() { (verbatim, trimmed) } else { (trimmed, verbatim) };
                match log_in(&Secret::Password(first.into())).await {
                    Err(Failure::Refused(_)) if first != second => {
                        let outcome = log_in(&Secret::Password(second.into())).await;
                        outcome.inspect(|_| self.needs_blanks.set(second == verbatim))
                    }
                    outcome => outcome,
                }
            }
            Source::OAuth(tokens) => {
                let first = Secret::Token(tokens.access(None).await?);
                match log_in(&first).await {
                    Err(Failure::Refused(_)) => log_in(&Secret::Token(tokens.access(Some(first.value())).await?)).await,
                    outcome => outcome,
                }
            }
        }
    }

    pub fn refused(&self, server: &impl Display, said: &str) -> Failure {
        if let Some(advice) = super::advice(said) {
            return Failure::Refused(format!("{server} refused the login of {}: {advice}", self.user));
        }
        let check = |what: &dyn Display| format!("Check the user name, and the password {what}. {}", self.hint);
        let next_step = match &self.source {
            Source::Password(SecretSource::File(path)) => check(&format_args!("in {}", path.display())),
            Source::Password(SecretSource::Command(_)) => check(&"that password_command prints"),
            Source::OAuth(_) => "Run `mailmoat login`, and sign in as this user.".into(),
        };
        Failure::Refused(format!("{server} refused the login of {}: {said}. {}", self.user, next_step.trim_end()))
    }
}
