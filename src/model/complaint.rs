//! Turns a provider's error into a fault: who is to blame, what to do, and only those of its words that are safe to log.

use std::collections::HashSet;
use std::time::Duration;

use super::frame::Frame;
use super::reply::{Blame, Fault, Outage};
use crate::safe_text::SafeText;

const READ_CHARS: usize = 2000;
const SHOWN_CHARS: usize = 200;
const TOO_LONG: [&str; 10] = [
    "context size",
    "context_size",
    "context length",
    "context_length",
    "context window",
    "prompt is too long",
    "input is too long",
    "request_too_large",
    "request too large",
    "too many tokens",
];
const NO_SCHEMA: [&str; 4] = ["json_schema", "response_format", "output_config", "structured output"];
const NO_CREDIT: [&str; 5] = ["credit balance", "quota", "billing", "usage limit", "spend"];

pub struct Complaint<'a> {
    /// Who complains, in our words.
    pub from: &'a str,
    /// The HTTP status, if there was an error status.
    pub status: Option<u16>,
    /// The provider's own words, which may repeat the key or the mail.
    pub text: &'a str,
    pub retry_after: Option<Duration>,
    /// What to do when the login is refused.
    pub login_step: &'a str,
}

impl Complaint<'_> {
    pub fn into_fault(self, frame: &Frame, key: Option<&str>) -> Fault {
        let text: String = self.text.chars().take(READ_CHARS).collect();
        let lower = text.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
        let (blame, next_step) = match self.status {
            Some(300..=399) => (Blame::Service, "Redirects are not followed: set `url` to the final address."),
            Some(401) => (Blame::Service, self.login_step),
            // A web firewall answers 403 to some mail.
            Some(403) => (Blame::Unknown, self.login_step),
            Some(404 | 405) => (Blame::Service, "Check the model's `url` and `name`."),
            Some(402 | 429) if says(&NO_CREDIT) => (Blame::Service, "Check the account's credit and limits."),
            // A request over the whole limit for a minute can never pass.
            Some(429) if says(&["request too large"]) => (Blame::Length, "Check the account's limits."),
            Some(402 | 409 | 429 | 503 | 529) => (Blame::Service, "This usually passes by itself."),
            _ if self.status == Some(413) || says(&TOO_LONG) => (Blame::Length, "Give the model a larger context."),
            _ if says(&NO_CREDIT) => (Blame::Request, "Check the account's credit and limits."),
            _ if says(&NO_SCHEMA) => {
                (Blame::Request, "If it takes no JSON schema, set `schema = false` for the model.")
            }
            Some(400 | 422) => (Blame::Request, "Check the model's `name` and the account's limits."),
            _ => (Blame::Unknown, "This usually passes by itself."),
        };
        let status = self.status.map_or("with an error".into(), |status| format!("with status {status}"));
        let words = SafeText::line(&without_secrets(&text, &frame.user, key), SHOWN_CHARS);
        let words = if words.as_str().is_empty() { String::new() } else { format!(" ({words})") };
        let message = format!("{} answered {status}{words}. {next_step}", self.from);
        Fault { blame, outage: Outage::Down { message, retry_after: self.retry_after } }
    }
}

/// Servers echo requests. Drops the key, any word like a key, and every word that may have come from the mail.
fn without_secrets(text: &str, prompt: &str, key: Option<&str>) -> String {
    let text = key.map_or_else(|| text.into(), |key| text.replace(key, "…"));
    let is_separator = |c: char| !c.is_alphanumeric();
    let of_prompt: HashSet<&str> = prompt.split(is_separator).collect();
    let words: Vec<&str> = text.split_whitespace().collect();
    let is_echo = |word: &str| word.split(is_separator).any(|part| !part.is_empty() && of_prompt.contains(part));
    let mut kept = Vec::new();
    for (at, word) in words.iter().enumerate() {
        // One short word, such as "is", is shared by chance; two in a row may be a quotation.
        let neighbours = [at.checked_sub(1), Some(at + 1)].into_iter().flatten().filter_map(|at| words.get(at));
        let is_common = word.len() < 4 && word.bytes().all(|byte| byte.is_ascii_lowercase());
        let is_quoted = is_echo(word) && (!is_common || neighbours.copied().any(is_echo));
        let is_like_key = word.contains(['*', '\\']) || word.contains("sk-") || word.len() > 40;
        kept.push(if is_quoted || is_like_key { "…" } else { word });
    }
    kept.dedup();
    kept.join(" ")
}
