//! One logged-in IMAP connection. async-imap's own commands report success after NO or a dropped connection, and have
//! no deadline, so every command here is sent raw and read up to its tagged reply.

use std::io;
use std::time::Duration;

use async_imap::error::Error;
use async_imap::imap_proto::{Capability, MailboxDatum, RequestId, Response, ResponseCode, Status};
use secrecy::{ExposeSecret, SecretString};
use tokio::time::{Instant, timeout_at};

use super::Failure;
use super::wire::{Text, Wire};
use crate::net::{self, Deadline, Login, Secret, server_words};

/// How a command ended (RFC 9051, 7.1). `Err` holds the server's words for NO, BAD or BYE.
pub type Completion = Result<(), String>;

/// Response codes with which a refusal is not about the password or the folder (RFC 5530).
const PASSING_TROUBLE: [&str; 4] = ["[UNAVAILABLE]", "[INUSE]", "[LIMIT]", "[SERVERBUG]"];

pub fn is_passing(said: &str) -> bool {
    PASSING_TROUBLE.iter().any(|code| said.contains(code))
}

pub struct Session {
    imap: async_imap::Session<Wire>,
    deadline: Deadline,
    capabilities: Vec<String>,
    /// False from the start of a command to its tagged reply, so also after an error or a dropped future.
    in_step: bool,
    pub folder: FolderState,
}

/// What the server has said about the open folder.
#[derive(Debug, Default)]
pub struct FolderState {
    pub wire_name: Option<String>,
    pub validity: u32,
    /// No UID above this had been given out when we last heard.
    pub highest_uid: Option<u32>,
    pub count: u32,
    /// Mail was announced since this was last cleared.
    pub has_news: bool,
}

enum Event {
    Done(Completion),
    Continue,
    Other,
}

impl Session {
    pub async fn log_in(server: &net::Client, login: &Login, max_text: u64) -> Result<Self, Failure> {
        let mut session = login.attempt(async |secret| Self::connect(server, login, secret, max_text).await).await?;
        // Asked only now, since iCloud names IDLE after login only. 163.com opens no folder before ID (RFC 2971).
        let _ = session.command("CAPABILITY", |_, _| {}).await?;
        if session.can("ID") {
            let _ = session.command("ID (\"name\" \"mailmoat\")", |_, _| {}).await?;
        }
        Ok(session)
    }

    async fn connect(server: &net::Client, login: &Login, secret: &Secret, max_text: u64) -> Result<Self, Failure> {
        let stream = server.connect().await?;
        let deadline = stream.deadline();
        let mut client = async_imap::Client::new(Wire::new(stream, max_text));
        let greeting = deadline.bound(client.read_response()).await?.map_err(|error| broken(&deadline, &error))?;
        let offered = match greeting.as_ref().map(|greeting| greeting.parsed()) {
            Some(Response::Data { status: Status::Ok, outcome }) => match &outcome.code {
                Some(ResponseCode::Capabilities(offered)) => names(offered),
                _ => Vec::new(),
            },
            _ => return Err(turned_away(&deadline, &server_words(&client.get_ref().last_words(), None))),
        };

        let (user, value) = (login.user(), secret.value().expose_secret());
        let sasl = |message: String| Sasl(Some(message.into()));
        // LOGIN works everywhere, but carries ASCII only.
        let fits_login = [user, value].iter().all(|text| text.bytes().all(|byte| (b' '..=b'~').contains(&byte)))
            && !offered.iter().any(|name| name == "LOGINDISABLED");
        let attempt = async {
            match secret {
                Secret::Token(_) => {
                    client.authenticate("XOAUTH2", sasl(format!("user={user}\x01auth=Bearer {value}\x01\x01"))).await
                }
                Secret::Password(_) if fits_login => client.login(user, value).await,
                // RFC 4616, 2.
                Secret::Password(_) => client.authenticate("PLAIN", sasl(format!("\0{user}\0{value}"))).await,
            }
        };
        match deadline.bound(attempt).await? {
            Ok(imap) => {
                Ok(Self { imap, deadline, capabilities: Vec::new(), in_step: true, folder: FolderState::default() })
            }
            Err((Error::No(_) | Error::Bad(_), client)) => {
                let raw = client.get_ref().last_words();
                let said = server_words(&raw, Some(secret));
                Err(if is_passing(&raw) { turned_away(&deadline, &said) } else { login.refused(server, &said) })
            }
            Err((Error::Io(error), _)) => Err(broken(&deadline, &error)),
            Err(_) => Err(broken(&deadline, &io::ErrorKind::InvalidData.into())),
        }
    }

    pub fn is_usable(&self) -> bool {
        self.in_step
    }

    pub fn can(&self, capability: &str) -> bool {
        self.capabilities.iter().any(|name| name == capability)
    }

    pub fn server(&self) -> String {
        self.deadline.url().to_string()
    }

    /// Hands each untagged response to `each`, with the mail text that came in it.
    pub async fn command(
        &mut self,
        command: &str,
        mut each: impl FnMut(&Response, Option<Text>),
    ) -> Result<Completion, Failure> {
        let tag = self.send(command).await?;
        self.finish(&tag, &mut each).await
    }

    /// For a command that has to succeed.
    pub async fn require(&mut self, command: &str, each: impl FnMut(&Response, Option<Text>)) -> Result<(), Failure> {
        self.command(command, each).await?.map_err(|said| self.turned_away(&said))
    }

    pub fn turned_away(&self, said: &str) -> Failure {
        turned_away(&self.deadline, &server_words(said, None))
    }

    /// Waits in IDLE (RFC 2177) for news, but no longer than `longest`, however many keepalives come.
    pub async fn idle(&mut self, longest: Duration, interrupt: impl Future<Output = ()>) -> Result<(), Failure> {
        let until = Instant::now() + longest;
        let (deadline, ignore) = (self.deadline.clone(), &mut |_: &Response, _| {});
        let tag = self.send("IDLE").await?;
        let begin = async {
            loop {
                match self.next(&tag, ignore).await? {
                    Event::Other => {}
                    event => return Ok::<_, Failure>(event),
                }
            }
        };
        if let Event::Done(_) = deadline.bound(begin).await?? {
            self.capabilities.retain(|name| name != "IDLE");
            return Ok(());
        }
        let mut interrupt = std::pin::pin!(timeout_at(until, interrupt));
        while !self.folder.has_news {
            tokio::select! {
                event = self.next(&tag, ignore) => if let Event::Done(_) = event? {
                    return Ok(());
                },
                _ = &mut interrupt => break,
            }
        }
        let sent = deadline.bound(self.imap.run_command_untagged("DONE")).await?;
        sent.map_err(|_| broken(&deadline, &io::ErrorKind::BrokenPipe.into()))?;
        self.finish(&tag, ignore).await.map(drop)
    }

    pub async fn log_out(mut self) {
        if self.in_step {
            let _ = tokio::time::timeout(Duration::from_secs(1), self.command("LOGOUT", |_, _| {})).await;
        }
    }

    async fn send(&mut self, command: &str) -> Result<RequestId, Failure> {
        let closed = broken(&self.deadline, &io::ErrorKind::BrokenPipe.into());
        if !std::mem::take(&mut self.in_step) {
            return Err(closed);
        }
        self.deadline.bound(self.imap.run_command(command)).await?.map_err(|_| closed)
    }

    async fn finish(
        &mut self,
        tag: &RequestId,
        each: &mut impl FnMut(&Response, Option<Text>),
    ) -> Result<Completion, Failure> {
        let deadline = self.deadline.clone();
        let read = async {
            loop {
                if let Event::Done(completion) = self.next(tag, each).await? {
                    return Ok(completion);
                }
            }
        };
        deadline.bound(read).await?
    }

    async fn next(
        &mut self,
        tag: &RequestId,
        each: &mut impl FnMut(&Response, Option<Text>),
    ) -> Result<Event, Failure> {
        let response = self.imap.read_response().await;
        let response = response.and_then(|response| response.ok_or(io::ErrorKind::UnexpectedEof.into()));
        let response = response.map_err(|error| broken(&self.deadline, &error))?;
        let wire = self.imap.get_mut();
        let text = wire.take_text();
        let folder = &mut self.folder;
        match response.parsed() {
            Response::Done { tag: answered, status, .. } if answered == tag => {
                self.in_step = true;
                return Ok(Event::Done(if *status == Status::Ok { Ok(()) } else { Err(wire.last_words()) }));
            }
            Response::Data { status: Status::Bye, .. } => return Ok(Event::Done(Err(wire.last_words()))),
            Response::Continue(_) => return Ok(Event::Continue),
            Response::Capabilities(offered) => self.capabilities = names(offered),
            Response::Data { outcome, .. } => match outcome.code {
                Some(ResponseCode::UidValidity(validity)) => {
                    folder.has_news |= validity != folder.validity;
                    folder.validity = validity;
                }
                Some(ResponseCode::UidNext(next)) => folder.highest_uid = next.checked_sub(1),
                _ => {}
            },
            Response::MailboxData(MailboxDatum::Exists(count)) => {
                folder.has_news |= *count != folder.count;
                folder.count = *count;
            }
            Response::Expunge(_) => folder.count = folder.count.saturating_sub(1),
            other => each(other, text),
        }
        Ok(Event::Other)
    }
}

/// Sends its message once. A refused token comes as a second challenge, which takes an empty answer.
struct Sasl(Option<SecretString>);

impl async_imap::Authenticator for Sasl {
    type Response = String;

    fn process(&mut self, _challenge: &[u8]) -> String {
        self.0.take().map_or_default(|message| message.expose_secret().into())
    }
}

fn names(capabilities: &[Capability]) -> Vec<String> {
    let name = |offer: &Capability| if let Capability::Atom(name) = offer { Some(name.to_uppercase()) } else { None };
    capabilities.iter().filter_map(name).collect()
}

fn broken(deadline: &Deadline, error: &io::Error) -> Failure {
    let why = match error.kind() {
        io::ErrorKind::UnexpectedEof | io::ErrorKind::BrokenPipe => "the server closed it".into(),
        _ => server_words(&error.to_string(), None),
    };
    Failure::Unreachable(format!("the connection to {} broke off: {why}. Check the server.", deadline.url()))
}

fn turned_away(deadline: &Deadline, said: &str) -> Failure {
    Failure::Unreachable(match net::advice(said) {
        Some(advice) => format!("{} will not serve us: {advice}", deadline.url()),
        None => format!("{} will not serve us just now: {said}. If this lasts, see its log.", deadline.url()),
    })
}
