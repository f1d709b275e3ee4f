//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::frame::Frame;
use super::http::{Dialect, Form};
use super::reply::{Completion, Said};
use crate::config::ModelConfig;

pub static DIALECT: Dialect =
    Dialect { path, key_header: ("x-api-key", ""), headers, request, needs_other_form: |_| false, completion };

fn headers(config: &ModelConfig) -> Vec<(&'static str, &str)> {
    let workspace = config.workspace.as_deref().map(|id| ("anthropic-workspace-id", id));
    [("anthropic-version", "2023-06-01")].into_iter().chain(workspace).collect()
}

fn path(base: &str) -> String {
    format!("{}/v1/messages", base.trim_end_matches("/messages").trim_end_matches("/v1"))
}

/// Current models refuse `temperature` and a prefilled reply.
fn request(config: &ModelConfig, frame: &Frame, _: Form) -> Value {
    let mut request = json!({
        "model": config.model_name(),
        "max_tokens": config.reply_tokens(),
        "system": frame.system,
        "messages": [{ "role": "user", "content": frame.user }],
    });
    if let Some(schema) = frame.schema.as_ref().filter(|_| config.sends_schema()) {
        request["output_config"] = json!({ "format": { "type": "json_schema", "schema": schema } });
    }
    request
}

fn completion(reply: &Value) -> Option<Completion> {
    let text = text_of(reply["content"].as_array()?);
    let said = if calls_tool(reply) { Said::ToolCall } else { said(reply["stop_reason"].as_str(), text) };
    Some(with_usage(said, &reply["usage"]))
}

/// A thinking block may come first. Several text blocks are joined, so that the gate sees them all.
pub fn text_of(blocks: &[Value]) -> String {
    blocks.iter().filter(|block| block["type"] == "text").filter_map(|block| block["text"].as_str()).collect()
}

pub fn calls_tool(message: &Value) -> bool {
    let mut blocks = message["content"].as_array().into_iter().flatten();
    blocks.any(|block| block["type"].as_str().is_some_and(|kind| kind.ends_with("tool_use")))
}

pub fn said(stop_reason: Option<&str>, text: String) -> Said {
    match stop_reason {
        Some("end_turn") => Said::Text(text),
        Some("refusal") => Said::Refusal,
        Some("max_tokens" | "model_context_window_exceeded") => Said::CutOff,
        Some("tool_use") => Said::ToolCall,
        _ => Said::UNFINISHED,
    }
}

pub fn with_usage(said: Said, usage: &Value) -> Completion {
    let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    Completion::new(said, usage, &inputs, "output_tokens")
}
