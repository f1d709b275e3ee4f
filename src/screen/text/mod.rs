//! Checks on what the mail says, hides and carries.

use super::Finding;
use crate::content::Content;

pub fn check(_content: &Content) -> Vec<Finding> {
    Vec::new()
}
