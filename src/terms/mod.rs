//! The words that all stages share: the recipient, channels, findings, markers and languages.

#[cfg(test)]
mod address;
mod channel;
mod familiarity;
mod finding;
mod language;
pub mod lookalike;
pub mod markers;
pub mod services;
pub mod words;

pub use channel::{Channel, Threat, Topic};
pub use familiarity::Familiarity;
pub use finding::{FindingKind, Layer, Level};
pub use language::Language;

/// The compiled-in address, in lower case.
pub const FORWARD_TO: &str = env!("MAILMOAT_COMPILED_ADDRESS");

/// Starts the line, with the file's name, under which an attachment's text stands.
pub const ATTACHMENT_HEADING: &str = "[Attachment: ";
