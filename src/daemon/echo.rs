//! Keeps our own notices, and whatever answers them, from starting a loop.
//!
//! An echo is judged like any other mail. Only its way out differs: where one more alert
//! could feed a loop, the suspicious echo tops the next digest instead.

use jiff::{SignedDuration, Timestamp};

use crate::config::Config;
use crate::pipeline::Assessment;
use crate::profile::Profile;
use crate::route::Outcome;
use crate::store::{Claim, Destination, Echo, Kind, Store, StoreError};

const SUBJECT_MARK: &str = "[mailmoat]";
const MESSAGE_ID_START: &str = "mailmoat.";
/// Anyone can write a possible echo, so those do alert, but not without end.
const ALERTS_A_DAY: u32 = 5;
const ANSWERS_WITHIN: SignedDuration = SignedDuration::from_hours(1);

pub fn recognise(assessment: &Assessment, config: &Config, store: &Store) -> Result<Option<Echo>, StoreError> {
    let (heading, sender) = (assessment.profile.heading(), assessment.profile.sender());
    let bounced = assessment.content.bounced_message_id();
    let answered = heading.references.iter().map(String::as_str).chain(bounced);
    let ours: Vec<_> = answered.filter(|id| id.starts_with(MESSAGE_ID_START)).collect();
    let has_our_id = heading.message_id.as_deref().is_some_and(|id| id.starts_with(MESSAGE_ID_START));

    let mut own_addresses = (config.owner.addresses())
        .chain(config.smtp.iter().map(|smtp| smtp.from.as_str()))
        .chain(config.accounts.iter().map(|account| account.address.as_str()));
    let from_us = sender.standing().is_authenticated() && own_addresses.any(|address| address == sender.address());
    if from_us && heading.automatic && heading.subject.starts_with(SUBJECT_MARK) {
        return Ok(Some(Echo::Copy));
    }
    for id in &ours {
        if (heading.automatic || bounced.is_some()) && store.alerted_about_echo(id)? {
            return Ok(Some(Echo::Repeated));
        }
    }
    if has_our_id || !ours.is_empty() || heading.subject.contains(SUBJECT_MARK) {
        return Ok(Some(Echo::Possible));
    }
    let now = Timestamp::now();
    let alerted = |kind| store.written(kind, now - ANSWERS_WITHIN, now).map(|notices| notices > 0);
    Ok((heading.automatic && (alerted(Kind::Alert)? || alerted(Kind::RollUp)?)).then_some(Echo::Automatic))
}

/// Stores an outcome together with the duty to report it.
pub fn conclude(
    store: &Store,
    claim: &Claim,
    profile: &Profile,
    echo: Option<Echo>,
    outcome: &Outcome,
) -> Result<(), StoreError> {
    let now = Timestamp::now();
    let may_alert = match echo {
        None => true,
        Some(Echo::Possible | Echo::Automatic) => {
            store.suspicious_echoes_since(now - SignedDuration::from_hours(24))? < ALERTS_A_DAY
        }
        Some(Echo::Repeated | Echo::Copy) => false,
    };
    let destination = if outcome.is_suspicious() && may_alert { Destination::Alert } else { Destination::Digest };
    if destination == Destination::Digest && hurries_digest(profile, echo) {
        store.mark_urgent(now)?;
    }
    store.set_outcome(claim, outcome, destination, now)?;
    let channel = outcome.channel();
    tracing::info!(id = %claim.id.short(), channel = %channel.name(), category = %channel.category(), "judged");
    Ok(())
}

/// An urgent contact's out-of-office answer to a digest must not bring on the next one.
pub fn hurries_digest(profile: &Profile, echo: Option<Echo>) -> bool {
    profile.rule().urgent && matches!(echo, None | Some(Echo::Automatic))
}
