//! A scripted HTTP server on loopback that speaks like an OpenAI-compatible model.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    pub path: String,
    /// With names in lower case.
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Request {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).expect("a JSON request")
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(other, _)| other == name).map(|(_, value)| value.as_str())
    }

    /// Whether this asks about the harmless mail by which a bad mail is told from a bad model.
    pub fn is_test_mail(&self) -> bool {
        self.body.contains(mailmoat::model::Letter::sample().text())
    }

    /// The text of the last message.
    pub fn user_turn(&self) -> String {
        let body = self.json();
        body["messages"].as_array().and_then(|all| all.last()?["content"].as_str()).expect("a user turn").into()
    }
}

#[derive(Debug, Clone)]
pub enum Reply {
    /// A finished chat completion with this content. The test mail gets a good summary in its place.
    Content(String),
    /// Any status, extra header lines (each ending in CRLF), and body.
    Http(u16, String, String),
    /// No answer, until the client gives up.
    Hang,
    /// Half of a good answer, then a closed connection.
    Cut,
}

impl Reply {
    pub fn content(content: &str) -> Self {
        Self::Content(content.into())
    }

    pub fn summary(category: &str, text: &str) -> Self {
        Self::Content(json!({"channel": "summary", "category": category, "text": text}).to_string())
    }

    pub fn suspicious(category: &str, text: &str) -> Self {
        Self::Content(json!({"channel": "forward-suspicious", "category": category, "text": text}).to_string())
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::Http(status, String::new(), body.to_string())
    }

    pub fn error(status: u16) -> Self {
        Self::json(status, json!({"error": {"message": "a scripted failure"}}))
    }

    /// A chat completion with any message, which the test mail gets too.
    pub fn message(message: Value, finish_reason: &str) -> Self {
        let choice = json!({"index": 0, "finish_reason": finish_reason, "message": message});
        let usage = json!({"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120});
        Self::json(200, json!({"model": "mock", "choices": [choice], "usage": usage}))
    }

    fn wire(&self) -> String {
        match self {
            Self::Http(status, headers, body) => format!(
                "HTTP/1.1 {status} Scripted\r\nContent-Type: application/json\r\nContent-Length: {}\r\n{headers}\r\n{body}",
                body.len()
            ),
            Self::Content(content) => Self::message(json!({"role": "assistant", "content": content}), "stop").wire(),
            Self::Cut => {
                let whole = Self::summary("other", "This reply never ends.").wire();
                whole[..whole.len() - 100].into()
            }
            Self::Hang => String::new(),
        }
    }
}

type Script = Arc<dyn Fn(&Request) -> Reply + Send + Sync>;

struct Shared {
    script: Script,
    requests: Vec<Request>,
}

/// Lives until the test's process ends. A script may block: each connection has its own thread.
pub struct MockModel {
    port: u16,
    shared: Arc<Mutex<Shared>>,
}

impl MockModel {
    /// `script` answers each POST. Anything else gets a 404.
    pub fn new(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::serve(0, only_posts(script))
    }

    pub fn always(reply: Reply) -> Self {
        Self::new(move |_| reply.clone())
    }

    /// Gives `reply` about every mail but the test mail, which gets `to_test`.
    pub fn about_mail(reply: Reply, to_test: Reply) -> Self {
        Self::new(move |request| if request.is_test_mail() { to_test.clone() } else { reply.clone() })
    }

    /// Gives the replies in turn, and then the last one for ever.
    pub fn sequence(replies: impl IntoIterator<Item = Reply>) -> Self {
        let left = Mutex::new(Vec::from_iter(replies));
        Self::new(move |_| {
            let mut left = left.lock().unwrap();
            if left.len() > 1 { left.remove(0) } else { left[0].clone() }
        })
    }

    /// A server for any HTTP API: `script` answers every request. Port 0 picks a free one.
    pub fn serve(port: u16, script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind(("127.0.0.1", port)).unwrap();
        let shared = Arc::new(Mutex::new(Shared { script: Arc::new(script), requests: Vec::new() }));
        let mock = Self { port: listener.local_addr().unwrap().port(), shared: shared.clone() };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || converse(&stream, &shared));
            }
        });
        mock
    }

    /// From now on, answers each POST with `reply`.
    pub fn switch_to(&self, reply: Reply) {
        self.shared.lock().unwrap().script = Arc::new(only_posts(move |_| reply.clone()));
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/v1", self.port)
    }

    /// The `[model]` table for this server.
    pub fn config(&self) -> String {
        format!("[model]\nkind = \"openai\"\nurl = \"{}\"\nname = \"mock\"\n", self.url())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.shared.lock().unwrap().requests.clone()
    }

    /// The POST requests so far, without those about the test mail.
    pub fn calls(&self) -> Vec<Request> {
        self.requests().into_iter().filter(|request| request.method == "POST" && !request.is_test_mail()).collect()
    }
}

fn only_posts(script: impl Fn(&Request) -> Reply) -> impl Fn(&Request) -> Reply {
    move |request| if request.method == "POST" { script(request) } else { Reply::error(404) }
}

fn converse(mut stream: &TcpStream, shared: &Mutex<Shared>) -> Option<()> {
    let mut input = BufReader::new(stream);
    loop {
        let request = read_request(&mut input)?;
        let script = {
            let mut shared = shared.lock().unwrap();
            shared.requests.push(request.clone());
            shared.script.clone()
        };
        let reply = match script(&request) {
            Reply::Content(_) if request.is_test_mail() => Reply::summary("other", "A book is ready."),
            reply => reply,
        };
        stream.write_all(reply.wire().as_bytes()).ok()?;
        if matches!(reply, Reply::Cut) {
            return None;
        }
    }
}

fn read_request(input: &mut impl BufRead) -> Option<Request> {
    let mut head = input.by_ref().lines().map_while(io::Result::ok).take_while(|line| !line.is_empty());
    let first = head.next()?;
    let mut words = first.split(' ').map(String::from);
    let headers =
        head.filter_map(|line| line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().into())));
    let mut request =
        Request { method: words.next()?, path: words.next()?, headers: headers.collect(), body: String::new() };
    let length = request.header("content-length").map_or(Ok(0), str::parse).ok()?;
    input.take(length).read_to_string(&mut request.body).ok()?;
    // A client that died while it sent has made no request.
    (request.body.len() as u64 == length).then_some(request)
}

/// Servers that differ from OpenAI's, as their documentation and bug reports describe them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StandIn {
    /// Refuses `max_completion_tokens`, and sends its content in parts.
    Mistral,
    /// Refuses `max_tokens`, as OpenAI's reasoning models do behind a gateway.
    OpenAiGateway,
    /// Files a reply that follows a schema under `reasoning_content`.
    LmStudio,
    /// Enforces no schema, so its model writes a code fence.
    Mlx,
    /// Blocks a mail with the word "prohibited".
    Gemini,
    /// Its model loops on a mail with the word "loop", and only `max_tokens` stops it.
    OllamaV1,
    /// Says nothing unless it may think.
    OllamaGptOss,
    /// Says nothing if it may.
    OllamaQwen,
    /// Its key spans workspaces.
    Anthropic,
}

impl StandIn {
    pub fn kind(self) -> &'static str {
        match self {
            Self::OllamaGptOss | Self::OllamaQwen => "ollama",
            Self::Anthropic => "anthropic",
            _ => "openai",
        }
    }

    /// A server whose model means to say `verdict`.
    pub fn start(self, verdict: &str) -> MockModel {
        let verdict = verdict.to_owned();
        MockModel::new(move |request| self.reply(request, &verdict))
    }

    fn reply(self, request: &Request, verdict: &str) -> Reply {
        let body = request.json();
        let has = |key: &str| body.get(key).is_some();
        let says = |message| Reply::message(message, "stop");
        let refuses =
            |message| Reply::json(400, json!({"error": {"type": "invalid_request_error", "message": message}}));
        match self {
            Self::Mistral if has("max_completion_tokens") => {
                let fault = json!({"type": "extra_forbidden", "loc": ["body", "max_completion_tokens"],
                    "msg": "Extra inputs are not permitted", "input": 1024});
                Reply::json(422, json!({"object": "error", "message": {"detail": [fault]}}))
            }
            Self::Mistral => {
                let text = |text: &str| json!({"type": "text", "text": text});
                let (start, end) = verdict.split_at(9);
                says(json!({"content": [{"type": "thinking", "thinking": [text("Hmm.")]}, text(start), text(end)]}))
            }
            Self::OpenAiGateway if has("max_tokens") => refuses(
                "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
            ),
            Self::LmStudio if has("response_format") => says(json!({"content": "", "reasoning_content": verdict})),
            Self::Mlx => says(json!({"content": format!("```json\n{verdict}\n```\n")})),
            Self::Gemini if request.user_turn().contains("prohibited") => {
                Reply::json(200, json!({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}))
            }
            Self::OllamaV1 if request.user_turn().contains("loop") => match has("max_tokens") {
                true => Reply::message(json!({"content": "and on ".repeat(500)}), "length"),
                false => Reply::Hang,
            },
            Self::OllamaGptOss | Self::OllamaQwen => {
                let content = if (body["think"] == "low") == (self == Self::OllamaGptOss) { verdict } else { "" };
                let message = json!({"content": content, "thinking": "Hmm."});
                Reply::json(200, json!({"message": message, "done": true, "done_reason": "stop"}))
            }
            Self::Anthropic if request.header("anthropic-workspace-id").is_none() => {
                refuses("This API key is not scoped to a workspace.")
            }
            Self::Anthropic => {
                Reply::json(200, json!({"content": [{"type": "text", "text": verdict}], "stop_reason": "end_turn"}))
            }
            _ => says(json!({"content": verdict})),
        }
    }
}
