//! OpenAI's Chat Completions, and the servers that copy it.

use serde_json::{Value, json};

use super::frame::Frame;
use super::http::Dialect;
use super::reply::{Completion, Said};
use crate::config::ModelConfig;

/// Local servers default to 0.8, at which a small model raises alerts by chance. Above zero, a retry can differ.
pub const LOCAL_TEMPERATURE: f64 = 0.2;

pub static DIALECT: Dialect =
    Dialect { path, key_header: ("authorization", "Bearer "), headers: &[], request, completion };

fn path(base: &str) -> String {
    format!("{}/chat/completions", if base.is_empty() { "/v1" } else { base.trim_end_matches("/chat/completions") })
}

pub fn messages(frame: &Frame) -> Value {
    json!([{ "role": "system", "content": frame.system }, { "role": "user", "content": frame.user }])
}

fn request(config: &ModelConfig, frame: &Frame) -> Value {
    let mut request = json!({
        "model": config.model_name(),
        "messages": messages(frame),
        "max_completion_tokens": config.reply_tokens(),
    });
    let Some(schema) = &frame.schema else { return request };
    request["response_format"] = if config.sends_schema() {
        json!({ "type": "json_schema", "json_schema": { "name": "verdict", "strict": true, "schema": schema } })
    } else {
        json!({ "type": "json_object" })
    };
    // Hosted reasoning models refuse any temperature.
    if !config.is_hosted() {
        request["temperature"] = LOCAL_TEMPERATURE.into();
    }
    request
}

pub fn calls_tool(message: &Value) -> bool {
    let is_set = |key: &str| !message[key].is_null() && message[key] != json!([]);
    is_set("tool_calls") || is_set("function_call")
}

fn completion(reply: &Value) -> Option<Completion> {
    let choice = reply["choices"].get(0)?;
    let message = choice.get("message")?;
    let said = match (choice["finish_reason"].as_str(), message["content"].as_str()) {
        (Some("error"), _) => return None,
        _ if calls_tool(message) => Said::ToolCall,
        _ if message["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty()) => Said::Refusal,
        (Some("content_filter"), _) => Said::Refusal,
        (Some("length"), _) => Said::CutOff,
        (Some("stop"), Some(text)) => Said::Text(text.into()),
        _ => Said::UNFINISHED,
    };
    Some(Completion::new(said, &reply["usage"], &["prompt_tokens"], "completion_tokens"))
}
