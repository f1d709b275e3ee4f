//! Talks SMTP to the configured server, and owns the one address. Trusts the server's replies and nothing in a notice.

mod reply;

use std::time::{Duration, Instant};

use lettre::address::Envelope;
use lettre::transport::smtp::authentication::{Credentials, Mechanism};
use lettre::transport::smtp::client::AsyncSmtpConnection;
use lettre::transport::smtp::commands::{Data, Mail, Rcpt, Rset};
use lettre::transport::smtp::extension::{ClientId, Extension, MailBodyParameter, MailParameter};
use secrecy::ExposeSecret;

use crate::config::{Address, Config, ConfigError};
use crate::net::{self, Deadline, Failure, Login, Secret};
use crate::notice::Notice;
use crate::terms::FORWARD_TO;
pub use reply::SendError;
use reply::Step;

/// After a longer pause a router may have forgotten the connection, and finding that out takes a whole deadline.
const REUSE_WITHIN: Duration = Duration::from_secs(20);

pub struct Outbox {
    from: Address,
    server: net::Client,
    login: Option<Login>,
    open: Option<Connection>,
}

struct Connection {
    smtp: AsyncSmtpConnection,
    deadline: Deadline,
    last_used: Instant,
}

impl Outbox {
    /// Touches no network. Fails without `[smtp]`, or when this build may not send from its address.
    pub fn new(config: &Config) -> Result<Self, ConfigError> {
        let hint = "Add one with `from`, the address that notices are sent from.";
        let smtp = config.smtp.as_ref().ok_or_else(|| config.missing("[smtp]", hint))?;
        Self::may_send_from(&smtp.from)?;
        let (server, login) = smtp.submission(&config.accounts)?;
        let login = login.map(|login| config.state_dir().map(|folder| Login::new(login, &folder))).transpose()?;
        Ok(Self { from: smtp.from.clone(), server: net::Client(server), login, open: None })
    }

    /// A build for a .test address must not hand notices to a real provider, where each of them would bounce.
    pub fn may_send_from(from: &Address) -> Result<(), ConfigError> {
        if FORWARD_TO != "owner@home.test" || from.domain().ends_with(".test") {
            return Ok(());
        }
        Err(ConfigError(format!(
            "this build reports to {FORWARD_TO}, which is for trying mailmoat out, so it does not send from {from}. \
             Rebuild it with your own address: MAILMOAT_FORWARD_TO=you@example.org cargo install --locked --path ."
        )))
    }

    pub fn server(&self) -> impl std::fmt::Display {
        &self.server
    }

    /// Returns after the server's 250.
    pub async fn send(&mut self, notice: &Notice) -> Result<(), SendError> {
        self.submit(Some(notice)).await
    }

    /// Logs in and has the server accept sender and recipient, but sends nothing.
    pub async fn rehearse(&mut self) -> Result<(), SendError> {
        self.submit(None).await
    }

    /// Says goodbye to the server after a burst of notices. The next one connects anew.
    pub async fn close(&mut self) {
        if let Some(mut connection) = self.open.take() {
            let _ = tokio::time::timeout(Duration::from_secs(1), connection.smtp.quit()).await;
        }
    }

    /// The one SMTP transaction (RFC 5321, 3.3). lettre's own `send` would hide which step was refused.
    async fn submit(&mut self, notice: Option<&Notice>) -> Result<(), SendError> {
        let envelope = envelope(&self.from)?;
        let message = notice.map(with_recipient);
        let Connection { mut smtp, deadline, .. } = self.connection().await?;

        let needs = [
            (!self.from.as_str().is_ascii(), Extension::SmtpUtfEight, MailParameter::SmtpUtfEight),
            (
                message.as_ref().is_some_and(|message| !message.is_ascii()),
                Extension::EightBitMime,
                MailParameter::Body(MailBodyParameter::EightBitMime),
            ),
        ];
        let parameters = needs
            .into_iter()
            .filter(|(needed, extension, _)| *needed && smtp.server_info().supports_feature(*extension))
            .map(|(_, _, parameter)| parameter)
            .collect();
        let mail = Mail::new(envelope.from().cloned(), parameters);
        self.expect(250, Step::Sender, deadline.bound(smtp.command(mail)).await?)?;
        for recipient in envelope.to() {
            let reply = deadline.bound(smtp.command(Rcpt::new(recipient.clone(), Vec::new()))).await?;
            self.expect(250, Step::Recipient, reply)?;
        }
        if let Some(message) = message {
            self.expect(354, Step::Data, deadline.bound(smtp.command(Data)).await?)?;
            // Filters may take their time here, and giving up early would send the notice twice.
            self.expect(250, Step::Message, deadline.relaxed(3).bound(smtp.message(&message)).await?)?;
        } else {
            self.expect(250, Step::Greeting, deadline.bound(smtp.command(Rset)).await?)?;
        }
        self.open = Some(Connection { smtp, deadline, last_used: Instant::now() });
        Ok(())
    }

    /// The connection of the last notice if it still answers, else a new one.
    async fn connection(&mut self) -> Result<Connection, SendError> {
        if let Some(mut open) = self.open.take().filter(|open| open.last_used.elapsed() < REUSE_WITHIN)
            && open.deadline.bound(open.smtp.test_connected()).await.unwrap_or(false)
        {
            return Ok(open);
        }
        Ok(match &self.login {
            Some(login) => login.attempt(async |secret| self.connect(Some((login, secret))).await).await?,
            None => self.connect(None).await?,
        })
    }

    async fn connect(&self, login: Option<(&Login, &Secret)>) -> Result<Connection, Failure> {
        let stream = self.server.connect().await?;
        let deadline = stream.deadline();
        let hello = ClientId::default();
        let greeted = deadline.bound(AsyncSmtpConnection::connect_with_transport(Box::new(stream), &hello)).await?;
        let mut smtp = greeted.map_err(|error| self.failure(Step::Greeting, &error, None))?;

        // A relay that offers no login may need none. If it does, it says so at the next step.
        let offered = smtp.server_info().get_auth_mechanism(&[Mechanism::Plain, Mechanism::Login, Mechanism::Xoauth2]);
        if let Some((login, secret)) = login.filter(|_| offered.is_some()) {
            let mechanisms: &[_] = match secret {
                Secret::Password(_) => &[Mechanism::Plain, Mechanism::Login],
                Secret::Token(_) => &[Mechanism::Xoauth2],
            };
            let credentials = Credentials::new(login.user().into(), secret.value().expose_secret().into());
            let reply = deadline.bound(smtp.auth(mechanisms, &credentials)).await?;
            reply.map_err(|error| self.failure(Step::Login, &error, Some((login, secret))))?;
        }
        Ok(Connection { smtp, deadline, last_used: Instant::now() })
    }
}

/// The envelope and the bytes with which `notice` leaves.
pub fn addressed(from: &Address, notice: &Notice) -> Result<(Envelope, Vec<u8>), SendError> {
    Ok((envelope(from)?, with_recipient(notice)))
}

fn envelope(from: &Address) -> Result<Envelope, SendError> {
    let build = || Envelope::new(Some(from.as_str().parse().ok()?), vec![FORWARD_TO.parse().ok()?]).ok();
    build().ok_or_else(|| SendError::Refused(format!("SMTP cannot carry mail from {from} to {FORWARD_TO}.")))
}

fn with_recipient(notice: &Notice) -> Vec<u8> {
    [b"To: ", FORWARD_TO.as_bytes(), b"\r\n", notice.bytes()].concat()
}
