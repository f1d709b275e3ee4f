//! Reads mail from an IMAP server, and never changes it. Trusts the server for UIDs and arrival times only.

mod commands;
mod cursor;
mod download;
pub mod files;
mod link;
mod mark;
mod resync;
mod session;
mod survey;
mod watch;
mod wire;

use crate::mail::RawMail;
pub use crate::net::Failure as MailboxError;
pub use cursor::Cursor;
pub use survey::Survey;
pub use watch::{Batch, Watch};
