//! Hears the commands in a mail, and has the store carry out those that are granted.

use jiff::Timestamp;

use super::Daemon;
use crate::command::{self, Request, Voice};
use crate::pipeline::Examined;
use crate::store::StoreError;
use crate::terms::FindingKind;

pub enum Heard {
    NoCommand,
    /// All of it, now or before. Nothing is left of the mail to report.
    Obeyed,
    Refused(FindingKind),
}

/// Runs inside a commit.
pub fn obey(daemon: &Daemon, mail: &Examined, voice: Voice) -> Result<Heard, StoreError> {
    let Some(request) = Request::of(&mail.content) else { return Ok(Heard::NoCommand) };
    let (store, key) = (&daemon.store, daemon.key.for_tokens());
    let Some(hearing) = command::hear(&request, voice, &store.offers(&request)?, &key) else {
        return Ok(Heard::NoCommand);
    };
    hearing.grants.iter().try_for_each(|grant| store.obey(grant, &mail.content, Timestamp::now()))?;
    Ok(match hearing.refusal {
        // Its copy in Sent was proof enough.
        Some(FindingKind::CommandUnproven) if store.has_obeyed(&mail.content)? => Heard::Obeyed,
        refusal => refusal.map_or(Heard::Obeyed, Heard::Refused),
    })
}
