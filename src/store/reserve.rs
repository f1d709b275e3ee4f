//! Keeps some of the disk back, so that when it is full, stored mail can still be judged, reported and deleted.

use std::time::Duration;

use jiff::Timestamp;

use super::{Result, Store, StoreError};

impl Store {
    /// New mail is taken in only while the reserve is there, so that it does not use that room up.
    pub(super) fn require_reserve(&self) -> Result<()> {
        let Some((state, _)) = &self.home else { return Ok(()) };
        state.keep_reserve().map_err(|error| StoreError::Unwritable(error.into()))
    }

    /// After a write has failed. Runs outside a commit.
    pub fn make_room(&self, now: Timestamp) -> Result<()> {
        self.home.iter().for_each(|(state, _)| state.release_reserve());
        self.empty_log(Duration::ZERO)?;
        self.expire(now)
    }
}
