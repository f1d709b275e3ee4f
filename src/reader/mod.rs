//! Every parser of a stranger's bytes. Talks to nobody, trusts nothing, and runs only in the sandboxed worker.
//!
//! All that leaves it is a [`transcript::Transcript`].

mod calendar;
mod decode;
mod document;
mod extract;
mod file;
pub mod html;
mod invoice;
mod mime;
mod notation;
mod office;
mod pdf;
mod picture;
mod report;
mod runs;
mod smime;
mod tnef;
pub mod transcript;
mod trim;
mod xml;

pub use extract::transcribe;
use html::OverLimit;
pub use picture::recognise_with;

use crate::mail::{Heading, TOKEN_HEADER, fingerprint, header, heading, invisible};
use crate::safe_text::start_of;
