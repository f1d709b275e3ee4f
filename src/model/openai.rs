//! OpenAI's Chat Completions, and the servers that copy it.

use serde_json::{Value, json};

use super::anthropic;
use super::frame::Frame;
use super::http::{Dialect, Form};
use super::reply::{Blame, Completion, Said};
use crate::config::ModelConfig;

/// Local servers default to 0.8, at which a small model raises alerts by chance. Above zero, a retry can differ.
pub const LOCAL_TEMPERATURE: f64 = 0.2;

pub static DIALECT: Dialect = Dialect {
    path,
    key_header: ("authorization", "Bearer "),
    headers: |_| Vec::new(),
    request,
    needs_other_form: |result| result.as_ref().is_err_and(|fault| fault.blame == Blame::ReplyLimit),
    completion,
};

fn path(base: &str) -> String {
    format!("{}/chat/completions", if base.is_empty() { "/v1" } else { base.trim_end_matches("/chat/completions") })
}

pub fn messages(frame: &Frame) -> Value {
    json!([{ "role": "system", "content": frame.system }, { "role": "user", "content": frame.user }])
}

fn request(config: &ModelConfig, frame: &Frame, form: Form) -> Value {
    // OpenAI's reasoning models refuse the old name. Mistral refuses the new one, and Ollama ignores it and runs on.
    let is_openai = config.base_url().is_ok_and(|url| url.host_str() == Some("api.openai.com"));
    let limit = if is_openai == (form == Form::Likely) { "max_completion_tokens" } else { "max_tokens" };
    let mut request = json!({
        "model": config.model_name(),
        "messages": messages(frame),
        limit: config.reply_tokens(),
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
    let said = match (choice["finish_reason"].as_str(), choice.get("message")) {
        // Gemini adds a reason after a colon, and may send no message.
        (Some(reason), _) if reason.starts_with("content_filter") => Said::Refusal,
        (Some("error"), _) | (_, None) => return None,
        (_, Some(message)) if calls_tool(message) => Said::ToolCall,
        (_, Some(message)) if message["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty()) => Said::Refusal,
        (Some("length" | "model_length"), _) => Said::CutOff,
        (Some("stop"), Some(message)) => text_of(message).map_or(Said::EMPTY, Said::Text),
        _ => Said::UNFINISHED,
    };
    Some(Completion::new(said, &reply["usage"], &["prompt_tokens"], "completion_tokens"))
}

/// Mistral sends `content` in parts. LM Studio files a reply that follows a schema under the model's reasoning,
/// which counts only where there is no content, since it often holds a draft.
fn text_of(message: &Value) -> Option<String> {
    let mut texts = ["content", "reasoning_content", "reasoning"].into_iter().filter_map(|key| match &message[key] {
        Value::Array(parts) => Some(anthropic::text_of(parts)),
        text => text.as_str().map(String::from),
    });
    texts.find(|text| !text.trim().is_empty())
}
