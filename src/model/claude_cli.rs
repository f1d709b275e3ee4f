//! The Claude Code CLI as a back end, so that a subscription can pay. It is an agent with its tools switched off,
//! which the probe checks.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use super::anthropic;
use super::complaint::Complaint;
use super::frame::Frame;
use super::reply::{Blame, Completion, Fault, MAX_REPLY_BYTES, Said};
use crate::config::{ConfigError, ModelConfig};

/// `--json-schema` would add a tool, and `--bare` would ignore the login. The stream lists the tools of each call.
const ARGUMENTS: [&str; 19] = [
    "-p",
    "--output-format",
    "stream-json",
    "--verbose",
    "--safe-mode",
    "--tools",
    "",
    "--strict-mcp-config",
    "--mcp-config",
    r#"{"mcpServers":{}}"#,
    "--disable-slash-commands",
    "--setting-sources",
    "",
    "--no-session-persistence",
    "--max-turns",
    "1",
    "--restricted",
    "--settings",
    r#"{"permissions":{"deny":["Read(//**)"]}}"#,
];
const SETTINGS: [(&str, &str); 3] = [
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    ("CLAUDE_CODE_MAX_RETRIES", "0"),
];
/// What the CLI needs to start and to find its login.
const INHERITED: [&str; 10] = [
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "LANG",
    "TMPDIR",
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "NODE_EXTRA_CA_CERTS",
    "SSL_CERT_FILE",
];

pub struct Cli {
    pub config: ModelConfig,
}

/// What one run printed.
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    succeeded: bool,
}

impl Cli {
    pub fn new(config: &ModelConfig) -> Result<Self, ConfigError> {
        if std::env::var_os("ANTHROPIC_API_KEY").is_some_and(|key| !key.is_empty()) {
            return Err(ConfigError(
                "ANTHROPIC_API_KEY is set, with which the Claude CLI bills per token instead of using your \
                 subscription. Unset it, or use kind \"anthropic\" with a `key_file`."
                    .into(),
            ));
        }
        Ok(Self { config: config.clone() })
    }

    pub fn request(&self, frame: &Frame) -> String {
        json!({ "argv": self.arguments(frame), "stdin": escaped(frame) }).to_string()
    }

    pub fn arguments(&self, frame: &Frame) -> Vec<String> {
        let of_call = ["--system-prompt", &frame.system, "--model", self.config.model_name()];
        ARGUMENTS.into_iter().chain(of_call).map(Into::into).collect()
    }

    pub async fn call(&self, frame: &Frame) -> Result<Output, Fault> {
        self.run(&self.arguments(frame), &escaped(frame)).await
    }

    /// Under sudo the CLI runs as the service does, or `check` would test root's login.
    fn service_user(&self) -> Option<(&Path, u32, u32)> {
        let home = self.config.service_home.as_deref().filter(|_| rustix::process::geteuid().is_root())?;
        home.metadata().ok().map(|folder| (home, folder.uid(), folder.gid()))
    }

    /// Lets the CLI's user open a file or folder of ours.
    pub fn hand_over(&self, path: &Path) -> Result<(), Fault> {
        let Some((_, user, group)) = self.service_user() else { return Ok(()) };
        std::os::unix::fs::lchown(path, Some(user), Some(group)).map_err(no_temporary_folder)
    }

    /// The one place where the CLI starts.
    pub async fn run(&self, arguments: &[String], input: &str) -> Result<Output, Fault> {
        let (program, first_arguments) = self.config.command();
        let not_started = |error: std::io::Error| {
            let next_step = "Install the Claude CLI, or set the model's `command` to its path.";
            Fault::new(Blame::Unreached, format!("cannot start {}: {error}. {next_step}", program.display()))
        };
        let folder = tempfile::tempdir().map_err(no_temporary_folder)?;
        self.hand_over(folder.path())?;
        let inherited = INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        let mut command = tokio::process::Command::new(&program);
        command.env_clear().envs(inherited);
        if let Some((home, user, group)) = self.service_user() {
            command.uid(user).gid(group).env("HOME", home).env_remove("USER").env_remove("LOGNAME");
        }
        let mut child = command
            .args(first_arguments)
            .args(arguments)
            .current_dir(folder.path())
            .envs(SETTINGS)
            .env("CLAUDE_CODE_MAX_OUTPUT_TOKENS", self.config.reply_tokens().to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0)
            .spawn()
            .map_err(not_started)?;
        let mut group = Group(child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)));
        let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let write = async {
            if let Some(mut stdin) = stdin {
                // A CLI that exits without reading says why on its other pipes.
                let _ = stdin.write_all(input.as_bytes()).await;
            }
        };
        let talk = async {
            let ((), stdout, stderr) = tokio::join!(write, read(stdout, &group), read(stderr, &group));
            let succeeded = child.wait().await.is_ok_and(|status| status.success());
            Output { stdout, stderr, succeeded }
        };
        let output = tokio::time::timeout(self.config.timeout(), talk).await;
        let output = output.map_err(|_| Fault::too_slow("the Claude CLI", self.config.timeout()))?;
        group.0 = None;
        Ok(output)
    }
}

pub fn no_temporary_folder(error: std::io::Error) -> Fault {
    Fault::new(Blame::Unreached, format!("cannot write a temporary folder for the Claude CLI: {error}. Check TMPDIR."))
}

/// With no tools, the CLI still replaces `@/path` by that file's content.
fn escaped(frame: &Frame) -> String {
    frame.user.replace('@', "(at)")
}

/// The process group of a CLI that has not been waited for. A wrapper's children must end with it.
struct Group(Option<Pid>);

impl Group {
    fn end(&self) {
        if let Some(leader) = self.0 {
            let _ = kill_process_group(leader, Signal::KILL);
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.end();
    }
}

async fn read(pipe: Option<impl AsyncRead + Unpin>, group: &Group) -> String {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        let _ = pipe.take(MAX_REPLY_BYTES as u64 + 1).read_to_end(&mut bytes).await;
    }
    if bytes.len() > MAX_REPLY_BYTES {
        group.end();
    }
    String::from_utf8_lossy_owned(bytes)
}

impl Output {
    fn events(&self) -> impl Iterator<Item = Value> {
        self.stdout.lines().filter_map(|line| serde_json::from_str(line).ok())
    }

    pub fn lists_tools(&self) -> bool {
        let is_filled = |list: &Value| !list.is_null() && *list != json!([]);
        self.events().any(|event| {
            event["subtype"] == "init" && ["tools", "mcp_servers"].iter().any(|key| is_filled(&event[key]))
        })
    }

    pub fn completion(&self, frame: &Frame) -> Result<Completion, Fault> {
        if self.stdout.len() > MAX_REPLY_BYTES {
            return Ok(Completion::uncounted(Said::OVERSIZED));
        }
        let result = self.events().filter(|event| event["type"] == "result").last().unwrap_or_default();
        let text = result["result"].as_str();
        let status = result["api_error_status"].as_u64().and_then(|status| status.try_into().ok());
        // `subtype` says "success" for errors too.
        let is_error = !self.succeeded || result["is_error"] == true || status.is_some() || text.is_none();
        // Older versions give no reason.
        let stop_reason = result["stop_reason"].as_str().or(Some("end_turn"));
        let said = match anthropic::said(stop_reason, text.unwrap_or_default().into()) {
            _ if self.events().any(|event| anthropic::calls_tool(&event["message"])) => Said::ToolCall,
            _ if self.events().any(|event| event["error"] == "max_output_tokens") => Said::CutOff,
            Said::Text(_) | Said::Unusable(_) if is_error => {
                let text = text.unwrap_or(&self.stderr);
                let login_step = "Run `claude` as the user who runs mailmoat, and log in.";
                let status = status.or(text.contains("/login").then_some(401));
                let complaint = Complaint { from: "the Claude CLI", status, text, retry_after: None, login_step };
                return Err(complaint.into_fault(frame, None));
            }
            said => said,
        };
        Ok(Completion { cost_usd: result["total_cost_usd"].as_f64(), ..anthropic::with_usage(said, &result["usage"]) })
    }
}
