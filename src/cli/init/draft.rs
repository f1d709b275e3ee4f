//! The config as it grows, and its text with comments.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;

use toml::Value;

use crate::config::{Config, ConfigError};
use crate::terms::FORWARD_TO;

/// A key, its comment, and an example that is shown as a comment while the key has no value.
type Line = (&'static str, &'static str, &'static str);

/// Each table's name in [`Draft::set`], its heading, and its keys.
const LAYOUT: &[(&str, &str, &[Line])] = &[
    ("", "", &[("state_dir", "the store, and any OAuth2 tokens", "")]),
    (
        "owner",
        "[owner]",
        &[
            ("names", "outside mail under these names is an alert", r#"["Ada Example"]"#),
            ("addresses", "your other addresses", r#"["ada@work.example"]"#),
            ("language", "of summaries and notices", r#""en""#),
        ],
    ),
    (
        "account",
        "[[account]]",
        &[
            ("address", "the mailbox to watch; it is never changed", ""),
            ("user", "the login", ""),
            ("provider", "a preset: its servers, and how to read its headers", ""),
            ("imap", "imap:// means STARTTLS", ""),
            ("password_file", "", ""),
            ("password_command", "", ""),
            ("ca_file", "trusted in place of the system's CAs", ""),
            ("pin_sha256", "the one certificate that counts", ""),
            ("mx", "your own servers, whose Received lines are believed", ""),
            ("forwarders", "who forwards your mail here", r#"["old-provider.example"]"#),
            ("folders", "`mailmoat check` names those that are not watched", r#"["INBOX"]"#),
            ("backfill_days", "on first start; older mail is only learned from", "1"),
        ],
    ),
    (
        "oauth",
        "[account.oauth]",
        &[
            ("client_id", "`mailmoat login` signs in again", ""),
            ("client_secret_file", "", ""),
            ("token_url", "", ""),
            ("device_url", "", ""),
            ("auth_url", "", ""),
            ("scopes", "", ""),
        ],
    ),
    (
        "smtp",
        "[smtp]",
        &[
            ("from", "logs in as the account with this address", ""),
            ("url", "smtp:// means STARTTLS", ""),
            ("ca_file", "", ""),
            ("pin_sha256", "", ""),
        ],
    ),
    (
        "model",
        "[model]",
        &[
            ("kind", "anthropic, openai, ollama, claude-cli or none", ""),
            ("url", "", ""),
            ("name", "", ""),
            ("key_file", "", ""),
            ("command", "", ""),
        ],
    ),
    ("dns", "[dns]", &[("server", "in place of the system's", "")]),
    ("digest", "[digest]", &[("at", "local time", "")]),
];

const CONTACT_EXAMPLE: &str = r#"
# A rule for one sender.
# [[contact]]
# label = "school"
# from = "@school.example"
# urgent = true                        # sends a digest at once
"#;

#[derive(Default)]
pub struct Draft {
    values: HashMap<(&'static str, &'static str), Value>,
    /// The text and the tables of a config that is there. It is only added to.
    existing: Option<(String, toml::Table)>,
}

impl Draft {
    pub fn after(existing: String, path: &Path) -> Result<Self, ConfigError> {
        Config::parse(&existing, path)?;
        let tables = toml::from_str(&existing).unwrap_or_default();
        Ok(Self { values: HashMap::new(), existing: Some((existing, tables)) })
    }

    pub fn is_addition(&self) -> bool {
        self.existing.is_some()
    }

    /// Whether this table stays as it is, whatever is set. The keys at the top do, as nothing can follow a table there.
    pub fn keeps(&self, table: &str) -> bool {
        let has = |tables: &toml::Table| table.is_empty() || table != "account" && tables.contains_key(table);
        self.existing.as_ref().is_some_and(|(_, tables)| has(tables))
    }

    /// The keys that were set in vain.
    pub fn unused(&self) -> Vec<String> {
        let unused = self.values.keys().filter(|(table, _)| self.keeps(table));
        let mut names: Vec<_> = unused.map(|(table, key)| format!("{table}.{key}").trim_matches('.').into()).collect();
        names.sort();
        names
    }

    /// `name` is like "account.imap".
    pub fn set(&mut self, name: &'static str, value: impl Into<Value>) {
        self.values.insert(name.split_once('.').unwrap_or(("", name)), value.into());
    }

    pub fn set_any(&mut self, name: &'static str, value: Option<impl Into<Value>>) {
        value.into_iter().for_each(|value| self.set(name, value));
    }

    pub fn set_list(&mut self, name: &'static str, values: &[String]) {
        self.set_any(name, (!values.is_empty()).then(|| values.to_vec()));
    }

    pub fn set_path(&mut self, name: &'static str, path: &Path) {
        self.set(name, path.display().to_string());
    }

    /// What the daemon would make of it. Each step is tested on this, so what was tested is what gets written.
    pub fn parse(&self, path: &Path) -> Result<Config, ConfigError> {
        // The file is not there to look a line up in.
        Config::parse(&self.text(), path).map_err(|error| match error.0.split_once(", line ") {
            Some((_, rest)) => ConfigError(rest.split_once(": ").map_or(rest, |(_, message)| message).into()),
            None => error,
        })
    }

    fn text(&self) -> String {
        self.existing.as_ref().map_or_default(|(text, _)| text.clone()) + &self.new_text()
    }

    /// The whole file, or what goes after the one that is there.
    pub fn new_text(&self) -> String {
        let Some((existing, _)) = &self.existing else {
            return format!(
                "# mailmoat's config. After a change, run `mailmoat check` and restart the daemon.\n\
                 # There is no key for the recipient: it is compiled in, and was {FORWARD_TO} when this was written.\n\
                 {}{CONTACT_EXAMPLE}",
                self.tables()
            );
        };
        let text = if existing.ends_with('\n') { self.tables() } else { format!("\n{}", self.tables()) };
        if existing.contains("\r\n") { text.replace('\n', "\r\n") } else { text }
    }

    fn tables(&self) -> String {
        let mut text = String::new();
        for (table, heading, lines) in LAYOUT {
            if self.keeps(table) || self.values.keys().all(|(set, _)| set != table) {
                continue;
            }
            text += format!("\n{heading}").trim_end();
            text += "\n";
            for (key, comment, example) in *lines {
                let line = match self.values.get(&(table, key)) {
                    Some(value) => format!("{key} = {value}"),
                    None if example.is_empty() => continue,
                    None => format!("# {key} = {example}"),
                };
                let _ = if comment.is_empty() {
                    writeln!(text, "{line}")
                } else {
                    writeln!(text, "{line:<38} # {comment}")
                };
            }
        }
        text
    }
}
