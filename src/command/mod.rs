//! The owner's commands: the one place where mail changes mailmoat's state. Talks to nobody, and no model has a part.
//!
//! Anyone can write a [`Request`]. Only [`hear`] makes a [`Grant`] of it, and only a grant is obeyed.

mod hearing;
mod request;
mod token;

use serde::{Deserialize, Serialize};

pub use hearing::{Grant, Hearing, Offer, Voice, hear};
pub use request::Request;
pub use token::{TokenKey, link_subject};

/// All that a command can do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Done,
    Mute,
    Trust,
    Distrust,
    Undo,
}

impl Verb {
    pub const ALL: [Self; 5] = [Self::Done, Self::Mute, Self::Trust, Self::Distrust, Self::Undo];

    pub fn name(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Mute => "mute",
            Self::Trust => "trust",
            Self::Distrust => "distrust",
            Self::Undo => "undo",
        }
    }
}
