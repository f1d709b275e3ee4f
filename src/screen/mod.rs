//! The checks made by code. Pure functions of the sender, the content and the config.

mod finding;
mod identity;
mod parts;
mod text;

pub use finding::Finding;
pub use identity::contact_for;
pub use text::{Intent, Intents};

use crate::config::Config;
use crate::content::Content;
use crate::sender::Sender;
use crate::terms::FindingKind;

pub fn screen(sender: &Sender, content: &Content, config: &Config) -> Vec<Finding> {
    let mut findings = identity::check(sender, content, config);
    findings.extend(text::check(content));
    findings.extend(parts::check(content));
    findings
}
