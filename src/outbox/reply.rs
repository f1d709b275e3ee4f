//! Says what an SMTP server's refusal means for the notice, and what the owner can do about it.

use std::error::Error as _;

use lettre::transport::smtp::Error;
use lettre::transport::smtp::response::Response;

use super::{FORWARD_TO, Outbox};
use crate::net::{Failure, Login, Secret, server_words};

/// The message names the cause and the next step.
#[derive(Debug, thiserror::Error)]
pub enum SendError {
    /// No notice can leave now; try again soon.
    #[error("{0}")]
    Unreachable(String),
    /// The login, sender or recipient was refused; try again much later.
    #[error("{0}")]
    Refused(String),
    /// The server refuses this notice for its size or content; a smaller one may pass.
    #[error("{0}")]
    Rejected(String),
}

impl From<Failure> for SendError {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Unreachable(message) => Self::Unreachable(message),
            Failure::Refused(message) | Failure::Setup(message) => Self::Refused(message),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Greeting,
    Login,
    Sender,
    Recipient,
    Data,
    Message,
}

/// Given after the message, though they are about the account: Gmail's daily quota, and Microsoft's "send as".
const ABOUT_THE_ACCOUNT: [&str; 3] = ["5.4.5", "5.2.252", "5.7.60"];

impl Outbox {
    /// Passes a reply of the same class as `code`. lettre takes any 2xx or 3xx for success.
    pub(super) fn expect(&self, code: u16, step: Step, reply: Result<Response, Error>) -> Result<(), SendError> {
        let server = &self.server;
        let error = match reply {
            Ok(reply) if u16::from(reply.code()) / 100 == code / 100 => return Ok(()),
            Ok(reply) => {
                let got = reply.code();
                return Err(SendError::Unreachable(format!("{server} answered {got} where {code} was due.")));
            }
            Err(error) => error,
        };
        let said = words(&error, None);
        let about_the_account = ABOUT_THE_ACCOUNT.iter().any(|code| error.to_string().contains(code));
        if step == Step::Message && error.is_permanent() && !about_the_account {
            return Err(SendError::Rejected(format!(
                "{server} rejected a notice: {said}. Check its size limit and its spam filter."
            )));
        }
        Err(self.failure(step, &error, None).into())
    }

    pub(super) fn failure(&self, step: Step, error: &Error, login: Option<(&Login, &Secret)>) -> Failure {
        let (server, from) = (&self.server, &self.from);
        let said = words(error, login.map(|(_, secret)| secret));
        match login {
            // A refused token comes as a further challenge, which lettre takes for a fault of its own.
            Some((login, Secret::Token(_))) if error.is_client() => return login.refused(server, "token not accepted"),
            Some((login, _)) if error.is_permanent() || error.is_client() => return login.refused(server, &said),
            _ => {}
        }
        if error.is_transient() {
            return Failure::Unreachable(format!(
                "{server} takes no mail just now: {said}. If this lasts, see its log."
            ));
        }
        if !error.is_permanent() {
            return Failure::Unreachable(format!("the connection to {server} broke off: {said}. Check the server."));
        }
        let login_hint = if self.login.is_none() { " It may need a login: set `password_file` in [smtp]." } else { "" };
        Failure::Refused(match step {
            Step::Greeting | Step::Login => format!("{server} turned us away: {said}. Check `url` in [smtp]."),
            Step::Recipient => format!(
                "{server} refused mail from {from} to {FORWARD_TO}: {said}. \
                 Check that the recipient exists, and that this login may send to it.{login_hint}"
            ),
            Step::Sender | Step::Data | Step::Message => format!(
                "{server} refused mail from {from}: {said}. Check that this login may send from it.{login_hint}"
            ),
        })
    }
}

fn words(error: &Error, secret: Option<&Secret>) -> String {
    let code = error.status().map_or_default(|code| format!("{code} "));
    let text = error.source().map_or_default(ToString::to_string);
    server_words(&format!("{code}{text}"), secret)
}
