//! Raw mail, its ID, domains, and the one header parser. Talks to nobody, and trusts nothing.

pub mod address;
pub mod charset;
pub mod domain;
mod fingerprint;
pub mod header;
pub mod heading;
mod id;
pub mod invisible;
mod raw;

pub use fingerprint::{TOKEN_HEADER, fingerprint};
pub use header::Headers;
pub use heading::Heading;
pub use id::MailId;
pub use raw::RawMail;
