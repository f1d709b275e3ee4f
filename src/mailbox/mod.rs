//! Reads mail from an IMAP server (RFC 9051), and never changes it. Trusts the server for UIDs and arrival times only.

mod access;
mod commands;
mod connections;
mod cursor;
mod download;
pub mod files;
mod folders;
mod mark;
mod past;
pub mod past_files;
mod resync;
mod session;
mod survey;
mod watch;
mod wire;

use crate::mail::RawMail;
use crate::net::Failure;
pub use connections::Connections;
pub use cursor::Cursor;
pub use past::{Handover, OldMail, OldMails, Past, Position};
pub use survey::Survey;
pub use watch::{Batch, Watch};
