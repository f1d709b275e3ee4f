//! The part of the walk that reads calendars.

use super::{Vocabulary, Walk};
use crate::reader::{calendar, start_of};

/// How much of the mail an invitation is compared with, so that it is not told twice.
const COMPARED_BYTES: usize = 32 << 10;
const MAX_EVENTS: usize = 100;

impl Walk {
    /// Most calendars send each event twice, and its description a third time as the mail's text.
    pub(super) fn calendar(&mut self, calendar: &str) -> bool {
        let Some(events) = calendar::events(calendar, self.arrived.time_zone()) else { return false };
        for event in events {
            self.events += 1;
            if self.events > MAX_EVENTS {
                self.transcript.is_cut = true;
                break;
            }
            let known = start_of(&self.transcript.text, COMPARED_BYTES);
            if !known.contains(&event.facts) {
                let description = Vocabulary::of(known).beyond(&event.description).collect::<Vec<_>>().join("\n\n");
                self.transcript.show_and_prompt(&format!("{}\n{description}", event.facts));
                self.transcript.stated.push(event.stated);
            }
        }
        true
    }
}
