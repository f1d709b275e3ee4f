//! Ollama's own API. Its /v1 cannot set the context, and drops the start of a long prompt, instructions first.

use serde_json::{Value, json};

use super::frame::Frame;
use super::http::{Dialect, Form};
use super::openai;
use super::reply::{Completion, Said};
use crate::config::ModelConfig;

pub static DIALECT: Dialect = Dialect {
    path,
    key_header: ("authorization", "Bearer "),
    headers: |_| Vec::new(),
    request,
    needs_other_form: |result| result.as_ref().is_ok_and(|completion| completion.said == Said::EMPTY),
    completion,
};

fn path(base: &str) -> String {
    format!("{}/api/chat", base.trim_end_matches("/chat").trim_end_matches("/api").trim_end_matches("/v1"))
}

fn request(config: &ModelConfig, frame: &Frame, form: Form) -> Value {
    // gpt-oss says nothing if it may not think, and others think until no room is left. A model can have any name.
    let thinks = config.model_name().to_lowercase().contains("gpt-oss") == (form == Form::Likely);
    let mut request = json!({
        "model": config.model_name(),
        "messages": openai::messages(frame),
        "stream": false,
        "think": if thinks { json!("low") } else { json!(false) },
        "truncate": false,
        "shift": false,
        "options": { "num_ctx": config.context_tokens(), "num_predict": config.reply_tokens() },
    });
    if let Some(schema) = &frame.schema {
        request["format"] = if config.sends_schema() { schema.clone() } else { "json".into() };
        request["options"]["temperature"] = openai::LOCAL_TEMPERATURE.into();
    }
    request
}

fn completion(reply: &Value) -> Option<Completion> {
    let message = reply.get("message")?;
    let said = match (reply["done_reason"].as_str(), message["content"].as_str()) {
        _ if openai::calls_tool(message) => Said::ToolCall,
        (_, Some(text)) if text.trim().is_empty() => Said::EMPTY,
        (Some("length"), _) => Said::CutOff,
        (Some("stop") | None, Some(text)) if reply["done"] == true => Said::Text(text.into()),
        _ => Said::UNFINISHED,
    };
    Some(Completion::new(said, reply, &["prompt_eval_count"], "eval_count"))
}
