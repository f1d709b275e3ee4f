//! The first sign-in: by device code (RFC 8628), or by a redirect to loopback (RFC 8252, 7.3) with PKCE (RFC 7636).

use std::io;
use std::net::Ipv4Addr;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use oauth2::basic::BasicTokenResponse;
use oauth2::{
    AuthUrl, AuthorizationCode, CsrfToken, DeviceAuthorizationUrl, PkceCodeChallenge, RedirectUrl, Scope,
    StandardDeviceAuthorizationResponse,
};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use url::Url;

use super::{Tokens, grant_of, send};
use crate::net::{Failure, advice, server_words};

const TIME_TO_SIGN_IN: Duration = Duration::from_secs(15 * 60);

/// What the owner has to do in a browser.
pub enum Instruction<'a> {
    EnterCode { page: &'a Url, code: &'a str },
    Open { page: &'a Url },
}

impl Tokens {
    /// `pasted` yields the address on which a browser on another machine ended up; it is polled only after `Open`.
    pub async fn sign_in(
        &self,
        prefer_browser: bool,
        show: impl Fn(Instruction),
        pasted: impl Future<Output = String>,
    ) -> Result<(), Failure> {
        // Find out that the tokens cannot be kept before the owner has done the work.
        drop(self.file.lock().await?);
        let response = match (&self.oauth.device_url, &self.oauth.auth_url) {
            (Some(_), Some(page)) if prefer_browser => self.by_redirect(page, show, pasted).await?,
            (Some(endpoint), _) => self.by_device_code(endpoint, show).await?,
            (None, Some(page)) => self.by_redirect(page, show, pasted).await?,
            (None, None) => return Err(Failure::Setup("set `device_url` or `auth_url` in [account.oauth].".into())),
        };
        let grant = grant_of(&response, None);
        if grant.refresh.is_none() {
            return Err(Failure::Setup(
                "the sign-in gave no refresh token, so it would not last. Add \"offline_access\" to `scopes`.".into(),
            ));
        }
        self.file.lock().await?.write(&grant)
    }

    async fn by_device_code(&self, endpoint: &Url, show: impl Fn(Instruction)) -> Result<BasicTokenResponse, Failure> {
        let (client, http) = self.client().await?;
        let client = client.set_device_authorization_url(DeviceAuthorizationUrl::from_url(endpoint.clone()));
        let http = |request| send(&http, request);
        let started = client.exchange_device_code().add_scopes(self.scopes()).request_async(&http).await;
        let started: StandardDeviceAuthorizationResponse = started.map_err(|error| self.explain(error))?;
        let code = server_words(started.user_code().secret(), None);
        show(Instruction::EnterCode { page: started.verification_uri().url(), code: &code });
        let waiting = client.exchange_device_access_token(&started).request_async(&http, tokio::time::sleep, None);
        waiting.await.map_err(|error| self.explain(error))
    }

    async fn by_redirect(
        &self,
        page: &Url,
        show: impl Fn(Instruction),
        pasted: impl Future<Output = String>,
    ) -> Result<BasicTokenResponse, Failure> {
        let deaf = |error: &dyn std::fmt::Display| Failure::Setup(format!("cannot listen on loopback: {error}"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(|error| deaf(&error))?;
        let (host, port) = (self.oauth.redirect_host, listener.local_addr().map_err(|error| deaf(&error))?.port());
        let redirect = RedirectUrl::new(format!("http://{host}:{port}")).map_err(|error| deaf(&error))?;

        let (client, http) = self.client().await?;
        let client = client.set_auth_uri(AuthUrl::from_url(page.clone())).set_redirect_uri(redirect);
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (page, state) = client
            .authorize_url(CsrfToken::new_random)
            .add_scopes(self.scopes())
            .add_extra_param("login_hint", self.oauth.account.as_str())
            .set_pkce_challenge(challenge)
            .url();
        show(Instruction::Open { page: &page });

        let again = |why: &str| Failure::Refused(format!("{why}. Run `mailmoat login` again."));
        let answer = tokio::select! {
            answer = redirected(&listener, &state) => answer.map_err(|error| deaf(&error))?,
            line = pasted => answer_in(&line, &state).ok_or_else(|| again("that address is not from this sign-in"))?,
            () = tokio::time::sleep(TIME_TO_SIGN_IN) => return Err(again("nobody signed in within 15 minutes")),
        };
        let code = answer.map_err(|said| match advice(&said) {
            Some(advice) => Failure::Refused(format!("the sign-in was refused: {advice}")),
            None => again(&format!("the sign-in was refused: {}", server_words(&said, None))),
        })?;
        let request = client.exchange_code(code).set_pkce_verifier(verifier);
        request.request_async(&|request| send(&http, request)).await.map_err(|error| self.explain(error))
    }

    fn scopes(&self) -> impl Iterator<Item = Scope> {
        self.oauth.scopes.iter().cloned().map(Scope::new)
    }
}

/// The code, or the provider's reason.
type Consent = Result<AuthorizationCode, String>;

/// Serves connections side by side, since browsers open some that they never use.
async fn redirected(listener: &TcpListener, state: &CsrfToken) -> io::Result<Consent> {
    let mut visits = FuturesUnordered::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => visits.push(serve(accepted?.0, state)),
            Some(visit) = visits.next() => if let Ok(Some(answer)) = visit {
                return Ok(answer);
            },
        }
    }
}

async fn serve(mut browser: TcpStream, state: &CsrfToken) -> io::Result<Option<Consent>> {
    let mut lines = BufReader::new((&mut browser).take(64 << 10)).lines();
    let request = lines.next_line().await?.unwrap_or_default();
    while lines.next_line().await?.is_some_and(|header| !header.is_empty()) {}
    let answer = request.split(' ').nth(1).and_then(|target| answer_in(target, state));
    let (status, text) = match answer {
        Some(_) => ("200 OK", "You can close this page and go back to mailmoat."),
        None => ("404 Not Found", "This is not the sign-in that mailmoat is waiting for."),
    };
    let head = format!("HTTP/1.1 {status}\r\nContent-Type: text/plain\r\nContent-Length: {}\r\n\r\n", text.len());
    browser.write_all((head + text).as_bytes()).await?;
    Ok(answer)
}

/// `None` unless the address carries our `state`.
fn answer_in(address: &str, state: &CsrfToken) -> Option<Consent> {
    let (_, query) = address.trim().split_once('?')?;
    let value = |key: &str| {
        url::form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == key).map(|(_, value)| value.into_owned())
    };
    let reason = || ["error", "error_description"].into_iter().filter_map(value).collect::<Vec<_>>().join(": ");
    (value("state")? == *state.secret()).then(|| value("code").map(AuthorizationCode::new).ok_or_else(reason))
}
