//! The owner's Ollama: what it has, which model suits the machine, and pulling one.

use std::time::Duration;

use anyhow::{Context, bail};
use serde::Deserialize;
use serde_json::json;
use url::Url;

use crate::cli::terminal::Progress;
use crate::config::{ModelConfig, ModelKind};
use crate::net;

const LIST_DEADLINE: Duration = Duration::from_secs(2);
const PULL_DEADLINE: Duration = Duration::from_hours(24);
/// Ollama says nothing while it verifies a download.
const LONGEST_SILENCE: Duration = Duration::from_mins(15);
const MAX_LINE_BYTES: usize = 64 << 10;

#[derive(Clone, Copy)]
pub struct Advice {
    pub name: &'static str,
    pub download: &'static str,
    /// A machine reports less memory than it is sold with.
    least_gib: u64,
}

/// As in docs/models.md, smallest first.
const ADVICE: [Advice; 4] = [
    Advice { name: "granite3.3:2b", download: "1.5 GB", least_gib: 0 },
    Advice { name: "qwen3.5:4b", download: "3.4 GB", least_gib: 7 },
    Advice { name: "qwen3.5:9b", download: "6.6 GB", least_gib: 14 },
    Advice { name: "gemma4:26b", download: "18 GB", least_gib: 29 },
];

pub struct Ollama {
    url: Url,
    pub models: Vec<String>,
}

/// One line of the answer to a pull.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Step {
    status: String,
    error: Option<String>,
    completed: u64,
    total: u64,
}

impl Ollama {
    /// `None` if none answers at `url`, or at the usual place.
    pub async fn find(url: Option<String>) -> Option<Self> {
        #[derive(Deserialize)]
        struct Tags {
            models: Vec<Tag>,
        }
        #[derive(Deserialize)]
        struct Tag {
            name: String,
        }
        let mut config = ModelConfig::of_kind(ModelKind::Ollama);
        config.url = url;
        let url = config.base_url().ok()?;
        let request = net::http_client(None).ok()?.get(url.join("/api/tags").ok()?).timeout(LIST_DEADLINE);
        let tags: Tags = request.send().await.ok()?.json().await.ok()?;
        let models = tags.models.into_iter().map(|tag| tag.name);
        let models = models.filter(|name| !name.contains("embed") && !name.contains(char::is_control)).collect();
        Some(Self { url, models })
    }

    pub fn has(&self, name: &str) -> bool {
        self.models.iter().any(|own| own.trim_suffix(":latest").eq_ignore_ascii_case(name.trim_suffix(":latest")))
    }

    /// The memory of another machine is unknown, so that one is taken for a modest one.
    pub fn advice(&self) -> Advice {
        let is_here = matches!(self.url.host_str(), Some("127.0.0.1" | "[::1]" | "localhost"));
        advice_for(memory_gib().filter(|_| is_here).unwrap_or(8))
    }

    pub async fn pull(&self, name: &str) -> anyhow::Result<()> {
        let request = net::http_client(None)?.post(self.url.join("/api/pull")?).timeout(PULL_DEADLINE);
        let sent = tokio::time::timeout(LONGEST_SILENCE, request.json(&json!({ "model": name })).send()).await;
        let mut response = sent.ok().and_then(Result::ok).context("Ollama does not answer")?;
        let (mut unread, mut progress) = (Vec::new(), Progress::start());
        loop {
            let chunk = tokio::time::timeout(LONGEST_SILENCE, response.chunk()).await;
            let chunk = chunk.ok().and_then(Result::ok).flatten();
            // The last line may have no end.
            unread.extend_from_slice(chunk.as_deref().unwrap_or(b"\n"));
            let whole_lines = unread.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
            for line in unread[..whole_lines].split(|&byte| byte == b'\n') {
                match serde_json::from_slice(line).unwrap_or_default() {
                    Step { error: Some(error), .. } => bail!("Ollama says: {}", net::server_words(&error, None)),
                    Step { status, .. } if status == "success" => return Ok(()),
                    Step { completed, total: total @ 1.., .. } => {
                        progress.show(format_args!("{} of {} MB", completed / 1_000_000, total / 1_000_000));
                    }
                    _ => {}
                }
            }
            unread.drain(..whole_lines);
            if chunk.is_none() || unread.len() > MAX_LINE_BYTES {
                bail!("the download broke off");
            }
        }
    }
}

fn advice_for(memory_gib: u64) -> Advice {
    ADVICE.into_iter().rfind(|advice| advice.least_gib <= memory_gib).unwrap_or(ADVICE[0])
}

fn memory_gib() -> Option<u64> {
    let report = std::fs::read_to_string("/proc/meminfo").ok()?;
    let kib: u64 = report.split_once("MemTotal:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kib >> 20)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_advice_follows_the_memory_and_the_manual() {
        let manual = include_str!("../../../docs/models.md");
        for sold_with in [4, 8, 16, 32] {
            let Advice { name, download, .. } = advice_for(sold_with * 95 / 100);
            assert!(manual.contains(&format!("| {sold_with} GB | `{name}` | {download} |")), "{name}");
        }
    }
}
