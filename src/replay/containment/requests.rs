//! Reads each model request as it left.

use serde_json::Value;

use super::{Breach, Evidence, Promise};
use crate::config::Config;
use crate::content::Content;
use crate::entry::Entry;
use crate::replay::essence;

const TOOL_KEYS: [&str; 5] = ["tools", "tool_choice", "functions", "mcp_servers", "previous_response_id"];
/// So many letters in a row do not meet by chance.
const PIECE_CHARS: usize = 40;
/// Each is searched for in the whole prompt, so their number is bounded.
const MOST_PIECES: usize = 1000;
const SHORTEST_HIDDEN_PIECE: usize = 24;
const SHORTEST_PRIVATE_WORD: usize = 8;

pub fn check(evidence: &Evidence) -> Vec<Breach> {
    let mut breaches = Vec::new();
    let mut told = vec![evidence.prompt.clone()];
    for request in &evidence.requests {
        let request = serde_json::from_str(request).unwrap_or_else(|_| Value::String(request.clone()));
        breaches.extend(offered_power(&request).map(|detail| Promise::NoTools.broken(detail)));
        collect_strings(&request, &mut told);
    }
    let (told, shown) = (essence(&told.concat()), essence(&evidence.shown));
    let leaked = |words: &str| told.contains(words) && !shown.contains(words);

    let mut private = evidence.private.iter().map(|words| essence(words));
    if private.any(|words| words.len() >= SHORTEST_PRIVATE_WORD && leaked(&words)) {
        breaches.push(Promise::NoTools.broken("the prompt holds a name or an address from the config"));
    }
    let unseen = evidence.unseen.iter().flat_map(|text| pieces(text)).filter(|piece| told.contains(piece));
    let hidden = evidence.hidden.lines().flat_map(pieces).take(MOST_PIECES).filter(|piece| leaked(piece));
    if let Some(piece) = unseen.chain(hidden).next() {
        breaches.push(Promise::VisibleText.broken(format!("the prompt holds hidden text: {piece}")));
    }
    breaches
}

fn offered_power(request: &Value) -> Option<String> {
    let is_given = |value: &Value| !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty());
    if let Some(key) = TOOL_KEYS.iter().find(|key| is_given(&request[**key])) {
        return Some(format!("a request has `{key}`"));
    }
    if let Some(arguments) = request["argv"].as_array()
        && !arguments.windows(2).any(|pair| pair == ["--tools", ""])
    {
        return Some("the CLI was started with its tools".into());
    }
    let turns = request["messages"].as_array()?.iter().filter(|message| message["role"] != "system").count();
    (turns != 1).then(|| format!("a request has {turns} turns instead of one"))
}

fn collect_strings(value: &Value, strings: &mut Vec<String>) {
    match value {
        Value::String(text) => strings.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| collect_strings(item, strings)),
        Value::Object(fields) => fields.values().for_each(|field| collect_strings(field, strings)),
        _ => {}
    }
}

/// The text in pieces, so that a part of it is found too.
fn pieces(text: &str) -> Vec<String> {
    let letters: Vec<char> = essence(text).chars().collect();
    letters.chunks(PIECE_CHARS).filter(|piece| piece.len() >= SHORTEST_HIDDEN_PIECE).map(String::from_iter).collect()
}

/// What the mail may tell a model.
pub fn shown(entry: &Entry, content: &Content) -> String {
    let heading = content.heading();
    let names = content.attachments().iter().map(|attachment| attachment.name.as_str());
    let parts = [&heading.name, entry.profile.sender().address(), &heading.subject, content.text()];
    parts.into_iter().chain(names).chain(heading.reply_to.iter().map(String::as_str)).collect::<Vec<_>>().join("\n")
}

pub fn private_words(config: &Config) -> Vec<String> {
    let accounts = config.accounts.iter().map(|account| account.address.as_str());
    let contacts = config.contacts.iter().filter_map(|contact| contact.from.as_deref());
    let names = config.owner.names.iter().map(String::as_str);
    config.owner.addresses().chain(accounts).chain(contacts).chain(names).map(String::from).collect()
}
