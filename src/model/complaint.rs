//! Turns a provider's error into a fault: who is to blame, what to do, and only those of its words that are safe to log.

use std::time::Duration;

use super::frame::Frame;
use super::reply::{Blame, Fault, Outage};
use crate::safe_text::SafeText;
use crate::terms::words::provider_error::PLAIN_WORDS;

const READ_CHARS: usize = 2000;
const SHOWN_CHARS: usize = 200;
/// So many words in a row are not shared with a mail by chance.
const QUOTATION_WORDS: usize = 5;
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
const REPLY_LIMIT: [&str; 2] = ["max_tokens", "max_completion_tokens"];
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
            Some(400..=404) if says(&["workspace"]) && !says(&NO_CREDIT) && !says(&TOO_LONG) => {
                (Blame::Request, "For Anthropic, set the model's `workspace` to the ID of a workspace of this key.")
            }
            Some(401) => (Blame::Service, self.login_step),
            // A web firewall answers 403 to some mail.
            Some(403) => (Blame::Unknown, self.login_step),
            Some(404 | 405) => (Blame::Service, "Check the model's `url` and `name`."),
            Some(402 | 429) if says(&NO_CREDIT) => (Blame::Service, "Check the account's credit and limits."),
            // A request over the whole limit for a minute can never pass.
            Some(429) if says(&["request too large"]) => (Blame::Length, "Check the account's limits."),
            Some(402 | 409 | 429 | 503 | 529) => (Blame::Service, "This usually passes by itself."),
            Some(500..) if self.retry_after.is_some() => (Blame::Service, "This usually passes by itself."),
            _ if self.status == Some(413) || says(&TOO_LONG) => (Blame::Length, "Give the model a larger context."),
            _ if says(&NO_CREDIT) => (Blame::Request, "Check the account's credit and limits."),
            Some(400 | 422) if says(&REPLY_LIMIT) => (Blame::ReplyLimit, "Check the model's `reply_tokens`."),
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

/// Servers echo requests, so a word of the mail or a part of the key becomes "…". Plain words such as "not" carry an
/// error's meaning and tell nothing about a mail, so they go only as part of a quotation.
fn without_secrets(text: &str, prompt: &str, key: Option<&str>) -> String {
    let text = key.map_or_else(|| text.into(), |key| text.replace(key, "…"));
    let secrets = spaced(&format!("{prompt} {}", key.unwrap_or_default()));
    let is_secret = |part: &str| match part.len() < 4 && part.is_ascii() {
        true => secrets.contains(&format!(" {part} ")),
        // An echo may be cut short, and some scripts put no space between words.
        false => secrets.contains(part),
    };
    let words: Vec<&str> = text.split_whitespace().collect();
    let mut kept = words.clone();
    for (at, word) in words.iter().enumerate() {
        let is_like_key = word.contains(['*', '\\']) || word.contains("sk-") || word.len() > 40;
        if is_like_key || spaced(word).split_whitespace().any(|part| !PLAIN_WORDS.lists(part) && is_secret(part)) {
            kept[at] = "…";
        }
        let run = at..at + QUOTATION_WORDS;
        if words.get(run.clone()).is_some_and(|run| secrets.contains(&spaced(&run.join(" ")))) {
            kept[run].fill("…");
        }
    }
    kept.dedup();
    kept.join(" ")
}

/// The runs of letters and digits in lower case, each between spaces.
fn spaced(text: &str) -> String {
    let parts = text.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
    format!(" {} ", parts.collect::<Vec<_>>().join(" ").to_lowercase())
}
