//! Checks on who the mail claims to be from, and where its links and replies go.

use super::Finding;
use crate::config::{Config, Contact};
use crate::content::{Content, Heading};
use crate::sender::Sender;

pub fn check(_sender: &Sender, _content: &Content, _config: &Config) -> Vec<Finding> {
    Vec::new()
}

/// The owner's rule for this mail. Only authenticated mail has one.
pub fn contact_for<'a>(_sender: &Sender, _heading: &Heading, _config: &'a Config) -> Option<&'a Contact> {
    None
}
