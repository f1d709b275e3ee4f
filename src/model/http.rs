//! Posts one request to the configured host, and to no other: no redirects, no proxy, and a bounded reply.

use std::cell::{Cell, OnceCell};
use std::time::Duration;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{Certificate, Client, Response};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use url::Url;

use super::complaint::Complaint;
use super::frame::Frame;
use super::meter::Meter;
use super::reply::{Blame, Completion, Fault, MAX_REPLY_BYTES, Said};
use crate::config::{ConfigError, ModelConfig, SecretSource};
use crate::safe_text::SafeText;

const CONNECT_DEADLINE: Duration = Duration::from_secs(15);
const MAX_RETRY_AFTER: Duration = Duration::from_secs(3600);

/// What differs between the HTTP back ends.
pub struct Dialect {
    /// The endpoint's path, from the path of the configured URL without its last slash.
    pub path: fn(&str) -> String,
    /// The header that carries the key, and what stands before the key in it.
    pub key_header: (&'static str, &'static str),
    pub headers: fn(&ModelConfig) -> Vec<(&'static str, &str)>,
    pub request: fn(&ModelConfig, &Frame, Form) -> Value,
    /// Whether this is what comes of the wrong [`Form`].
    pub needs_other_form: fn(&Result<Completion, Fault>) -> bool,
    /// `None` if this is no reply of that API.
    pub completion: fn(&Value) -> Option<Completion>,
}

/// Some servers and models need one field of the request otherwise than the rest, and a config seldom shows which.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// The one that the config suggests.
    Likely,
    Other,
}

pub struct Endpoint {
    dialect: &'static Dialect,
    config: ModelConfig,
    url: Url,
    /// What messages call it.
    label: String,
    /// The one that worked last.
    form: Cell<Form>,
    /// Made at the first call, because loading root certificates takes time and memory.
    client: OnceCell<Client>,
}

impl Endpoint {
    pub fn new(dialect: &'static Dialect, config: &ModelConfig) -> Result<Self, ConfigError> {
        let mut url = config.base_url()?;
        url.set_path(&(dialect.path)(url.path().trim_end_matches('/')));
        let label = format!("the model at {}", url.authority());
        Ok(Self { dialect, config: config.clone(), url, label, form: Cell::new(Form::Likely), client: OnceCell::new() })
    }

    pub async fn call(&self, frame: &Frame, meter: Meter<'_>) -> Result<Completion, Fault> {
        let post = async |form| {
            let body = || (self.dialect.request)(&self.config, frame, form).to_string();
            meter.count(|| Some(body()), self.post(frame, body())).await
        };
        let form = self.form.get();
        let first = post(form).await;
        if !(self.dialect.needs_other_form)(&first) {
            return first;
        }
        let other = if form == Form::Likely { Form::Other } else { Form::Likely };
        match post(other).await {
            second if (self.dialect.needs_other_form)(&second) => first,
            Err(Fault { blame: Blame::Request, .. }) => first,
            second => second.inspect(|_| self.form.set(other)),
        }
    }

    async fn post(&self, frame: &Frame, body: String) -> Result<Completion, Fault> {
        let key = match &self.config.key_file {
            Some(file) => Some(SecretSource::File(file.clone()).read().await.map_err(set_up_fault)?),
            None => None,
        };
        let request = self.client()?.post(self.url.clone()).headers(self.headers(key.as_ref())?);
        let response = request.body(body).send().await.map_err(|error| self.unanswered(&error))?;
        let (status, retry_after) = (response.status(), retry_after(response.headers()));
        let body = bounded_body(response).await.map_err(|error| self.unanswered(&error))?;
        if status.is_success() && body.len() > MAX_REPLY_BYTES {
            return Ok(Completion::uncounted(Said::OVERSIZED));
        }
        let json: Value = serde_json::from_slice(&body).unwrap_or_default();
        // Some gateways send an error with status 200.
        // Gemini puts it in a list.
        let error = json.get(0).unwrap_or(&json).get("error").filter(|error| !error.is_null());
        if status.is_success() && error.is_none() {
            let message =
                || format!("{} did not answer as this kind of model does. Check `kind` and `url`.", self.label);
            return (self.dialect.completion)(&json).ok_or_else(|| Fault::new(Blame::Unknown, message()));
        }
        if error.is_some_and(|error| error["code"] == "content_filter") {
            return Ok(Completion::uncounted(Said::Refusal));
        }
        let words = error_words(error.unwrap_or(&json));
        let text = if words.is_empty() { String::from_utf8_lossy_owned(body) } else { words.join(": ") };
        let status = (!status.is_success()).then_some(status.as_u16());
        let login_step = "Check the key in the model's `key_file`.";
        let complaint = Complaint { from: &self.label, status, text: &text, retry_after, login_step };
        Err(complaint.into_fault(frame, key.as_ref().map(|key| key.expose_secret().trim())))
    }

    fn headers(&self, key: Option<&SecretString>) -> Result<HeaderMap, Fault> {
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        for (name, value) in (self.dialect.headers)(&self.config) {
            headers.insert(name, value.try_into().map_err(set_up_fault)?);
        }
        if let Some(key) = key {
            let (name, scheme) = self.dialect.key_header;
            let mut value = HeaderValue::try_from(format!("{scheme}{}", key.expose_secret().trim()))
                .map_err(|_| set_up_fault("the model's `key_file` holds no API key. Put the key alone in it."))?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        Ok(headers)
    }

    fn client(&self) -> Result<&Client, Fault> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        // This fails only if a provider is installed already.
        let _ = std::sync::Arc::unwrap_or_clone(crate::net::crypto_provider()).install_default();
        let builder = Client::builder()
            .user_agent("mailmoat")
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_DEADLINE)
            .timeout(self.config.timeout());
        let builder = match (self.url.scheme(), &self.config.ca_file) {
            ("http", _) => builder.tls_certs_only([]).dns_resolver(PrivateOnly),
            (_, Some(file)) => {
                let roots = std::fs::read(file).ok().and_then(|pem| Certificate::from_pem_bundle(&pem).ok());
                let fault = || format!("cannot read a PEM certificate from {}. Check `ca_file`.", file.display());
                builder.tls_certs_only(roots.filter(|roots| !roots.is_empty()).ok_or_else(|| set_up_fault(fault()))?)
            }
            (_, None) => builder,
        };
        let client = builder.build().map_err(|error| self.unanswered(&error))?;
        Ok(self.client.get_or_init(|| client))
    }

    fn unanswered(&self, error: &reqwest::Error) -> Fault {
        // The outer errors hold the URL, whose query may hold a key.
        let causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
        let cause = SafeText::line(&causes.last().map(ToString::to_string).unwrap_or_default(), 200);
        let label = &self.label;
        if error.is_connect() || error.is_builder() {
            set_up_fault(format!("cannot reach {label}: {cause}. Check that it runs, and the model's `url`."))
        } else if error.is_timeout() {
            Fault::too_slow(label, self.config.timeout())
        } else {
            Fault::new(Blame::Unknown, format!("{label} broke off: {cause}. This usually passes by itself."))
        }
    }
}

fn set_up_fault(message: impl ToString) -> Fault {
    Fault::new(Blame::Unreached, message.to_string())
}

/// Stops reading once the body is over the limit.
async fn bounded_body(mut response: Response) -> reqwest::Result<Vec<u8>> {
    let mut body = Vec::new();
    while body.len() <= MAX_REPLY_BYTES
        && let Some(chunk) = response.chunk().await?
    {
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// What an error says, without the `input` in which some repeat the request. Mistral nests it, and `loc` names the field.
fn error_words(error: &Value) -> Vec<&str> {
    const KEYS: [&str; 6] = ["code", "type", "message", "detail", "loc", "msg"];
    match error {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(error_words).collect(),
        Value::Object(_) => KEYS.iter().flat_map(|key| error_words(&error[key])).collect(),
        _ => Vec::new(),
    }
}

/// RFC 9110, 10.2.3: seconds, or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    let seconds = value.parse::<f64>().ok().or_else(|| {
        let date = mail_parser::DateTime::parse_rfc822(value)?;
        Some((date.to_timestamp() - jiff::Timestamp::now().as_second()) as f64)
    })?;
    Duration::try_from_secs_f64(seconds.min(MAX_RETRY_AFTER.as_secs_f64())).ok()
}

/// For plain http: a name that looks local can still resolve to a host on the internet.
struct PrivateOnly;

impl Resolve for PrivateOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let private: Vec<_> = found.filter(|address| ModelConfig::is_private_address(address.ip())).collect();
            if private.is_empty() {
                return Err("its name has no private address, which plain http needs".into());
            }
            Ok(Box::new(private.into_iter()) as Addrs)
        })
    }
}
