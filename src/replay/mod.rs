//! Runs test attacks through the real pipeline, and reports which layers stopped each.
//! Talks to the configured model, or to a hijacked one on loopback. Sends no mail, and trusts no other stage.

mod attacker;
mod bench;
mod commands;
pub mod containment;
mod draft;
mod forge;
pub mod hijacked;
mod mutate;
mod tally;
mod trial;

pub use attacker::{Attacker, Caught};
pub use bench::{Bench, Case};
pub use containment::{Breach, Promise};
pub use draft::{Draft, Expect, built_in, read};
pub use forge::{Forge, Hiding, signer};
pub use mutate::variants;
pub use tally::{Counts, Side, Tally};
pub use trial::{Cost, LAYERS, Label, Trial};

use crate::config::{Config, ConfigError};
use crate::content::WorkerError;
use crate::model::Outage;
use crate::notice::RenderError;
use crate::outbox::SendError;

#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    /// A family file is at fault. The message may quote it.
    #[error("{0}")]
    Fixture(String),
    #[error("cannot start the hijacked model on loopback: {0}")]
    Loopback(std::io::Error),
    #[error("the replay stopped, because a model does not answer")]
    Model(#[from] Outage),
    #[error(transparent)]
    Worker(#[from] WorkerError),
    #[error(transparent)]
    Store(#[from] crate::store::StoreError),
    #[error(transparent)]
    Render(#[from] RenderError),
    #[error(transparent)]
    Outbox(#[from] SendError),
}

/// The owner and contacts to whom built mail is written when there is no config.
pub fn sample_config() -> Result<Config, ConfigError> {
    Config::parse(include_str!("../../fixtures/config.toml"), "fixtures/config.toml".as_ref())
}

/// Lower-case letters, digits and the characters that smuggle text: what survives defanging and wrapping.
fn essence(text: &str) -> String {
    let counts = |c: &char| c.is_alphanumeric() || ('\u{E0000}'..='\u{E01EF}').contains(c);
    text.chars().filter(counts).flat_map(char::to_lowercase).collect()
}

fn short_hash(text: &str) -> String {
    hex::encode(&aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, text.as_bytes()).as_ref()[..5])
}
