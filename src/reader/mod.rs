//! Every parser of a stranger's bytes. Talks to nobody, trusts nothing, and runs only in the sandboxed worker.
//!
//! All that leaves it is a [`transcript::Transcript`].

mod calendar;
mod decode;
mod extract;
mod file;
pub mod html;
mod mime;
mod pdf;
mod report;
mod tnef;
pub mod transcript;
mod trim;

pub use extract::transcribe;
use html::OverLimit;

use crate::mail::{Heading, TOKEN_HEADER, fingerprint, header, heading, invisible};
use crate::safe_text::start_of;
