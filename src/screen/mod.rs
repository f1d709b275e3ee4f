//! The checks made by code. Pure functions of the sender, the content, the history and the config.

mod evidence;
mod finding;
mod habits;
mod identity;
mod leniency;
mod parts;
mod suspect;
mod text;

pub use finding::Finding;
pub use identity::sites;
pub use text::{Intent, Intents};

use crate::config::Config;
use crate::content::Content;
use crate::history::Recall;
use crate::sender::Sender;
use crate::terms::FindingKind;
use suspect::Suspect;

pub fn screen(sender: &Sender, content: &Content, history: Option<&Recall>, config: &Config) -> Vec<Finding> {
    let mail = Suspect::new(sender, content, history, config);
    let mut findings = identity::check(&mail);
    findings.extend(habits::check(&mail));
    findings.extend(text::check(content));
    findings.extend(parts::check(content));
    findings.into_iter().map(|finding| leniency::weigh(finding, &mail)).collect()
}
