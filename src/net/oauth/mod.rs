//! Gets and refreshes OAuth2 tokens, with the owner's own client id. Talks to the configured token server.

mod file;
mod sign_in;

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use oauth2::basic::{BasicClient, BasicTokenResponse};
use oauth2::{
    AuthType, ClientId, ClientSecret, EndpointNotSet, EndpointSet, ErrorResponse, HttpRequest, HttpResponse,
    RefreshToken, RequestTokenError, TokenResponse, TokenUrl,
};
use secrecy::{ExposeSecret, SecretString};

use super::{Failure, advice, http_client, server_words};
use crate::config::OAuth;
use file::{Grant, TokenFile};
pub use sign_in::Instruction;

/// For a server that does not say.
const USUAL_LIFETIME: Duration = Duration::from_secs(3600);

type Client = BasicClient<EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;

/// One account's tokens. Every user of them, in any process, shares one file.
pub struct Tokens {
    oauth: OAuth,
    file: TokenFile,
}

impl Tokens {
    pub fn new(oauth: OAuth, state_dir: &Path) -> Self {
        Self { file: TokenFile::new(state_dir, &oauth.account), oauth }
    }

    /// An access token that is in date and is not the `refused` one.
    pub(super) async fn access(&self, refused: Option<&SecretString>) -> Result<SecretString, Failure> {
        // Held through the refresh: a server that rotates refresh tokens takes a second use of one for theft.
        let locked = self.file.lock().await?;
        let account = &self.oauth.account;
        let grant = locked
            .read()?
            .ok_or_else(|| Failure::Setup(format!("{account} is not signed in. Run `mailmoat login {account}`.")))?;
        let was_refused = refused.is_some_and(|refused| refused.expose_secret() == grant.access.expose_secret());
        if Timestamp::now() < grant.renew_at && !was_refused {
            return Ok(grant.access);
        }
        let refresh = grant.refresh.ok_or_else(|| {
            Failure::Refused(format!("the sign-in of {account} has run out. Run `mailmoat login {account}`."))
        })?;
        let (client, http) = self.client().await?;
        let token = RefreshToken::new(refresh.expose_secret().into());
        let response = client.exchange_refresh_token(&token).request_async(&|request| send(&http, request)).await;
        let grant = grant_of(&response.map_err(|error| self.explain(error))?, Some(refresh));
        locked.write(&grant)?;
        Ok(grant.access)
    }

    async fn client(&self) -> Result<(Client, reqwest::Client), Failure> {
        let mut client = BasicClient::new(ClientId::new(self.oauth.client_id.clone()))
            .set_token_uri(TokenUrl::from_url(self.oauth.token_url.clone()))
            .set_auth_type(AuthType::RequestBody);
        if let Some(source) = &self.oauth.client_secret {
            client = client.set_client_secret(ClientSecret::new(source.read().await?.expose_secret().into()));
        }
        Ok((client, http_client(self.oauth.ca_file.clone())?))
    }

    fn explain<T: ErrorResponse + 'static>(&self, error: RequestTokenError<reqwest::Error, T>) -> Failure {
        let (account, server) = (&self.oauth.account, self.oauth.token_url.origin().ascii_serialization());
        match error {
            RequestTokenError::ServerResponse(said) if let Some(advice) = advice(&said.to_string()) => {
                Failure::Refused(format!("{server} refused the sign-in of {account}: {advice}"))
            }
            RequestTokenError::ServerResponse(said) => Failure::Refused(format!(
                "{server} refused the sign-in of {account}: {}. Check `client_id`, and run `mailmoat login {account}`.",
                server_words(&said.to_string(), None)
            )),
            RequestTokenError::Request(error) => Failure::Unreachable(format!(
                "cannot get a token from {server}: {:#}. Check the network, and the URLs in [account.oauth].",
                anyhow::Error::new(error.without_url())
            )),
            // The body may hold a token, so it is not quoted.
            RequestTokenError::Parse(..) | RequestTokenError::Other(_) => Failure::Unreachable(format!(
                "{server} answered with something other than OAuth2. Check the URLs in [account.oauth]."
            )),
        }
    }
}

async fn send(http: &reqwest::Client, request: HttpRequest) -> Result<HttpResponse, reqwest::Error> {
    let mut reply = http.execute(request.try_into()?).await?;
    // An outage is no refusal, even when it comes with an OAuth2 error.
    if reply.status().is_server_error() || reply.status() == reqwest::StatusCode::TOO_MANY_REQUESTS {
        reply = reply.error_for_status()?;
    }
    let mut response = HttpResponse::default();
    *response.status_mut() = reply.status();
    *response.headers_mut() = reply.headers().clone();
    *response.body_mut() = reply.bytes().await?.into();
    Ok(response)
}

/// A response without a refresh token leaves the `earlier` one in force (RFC 6749, 6).
fn grant_of(response: &BasicTokenResponse, earlier: Option<SecretString>) -> Grant {
    let now = Timestamp::now();
    Grant {
        access: response.access_token().secret().as_str().into(),
        refresh: response.refresh_token().map(|token| token.secret().as_str().into()).or(earlier),
        renew_at: now.checked_add(response.expires_in().unwrap_or(USUAL_LIFETIME) / 10 * 9).unwrap_or(now),
    }
}
