//! When alerts and digests are due. Pure functions of the config, the store's counts and the time.

use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use crate::config::Config;

/// A burst gets this long to end, so that it makes one roll-up.
const ROLL_UP_GATHER: SignedDuration = SignedDuration::from_secs(20);
/// Just under the 15 minutes that an alert may wait.
const ROLL_UP_SPACING: SignedDuration = SignedDuration::from_mins(14);
/// How long a digest waits for mail that is being worked on.
const SCHEDULED_GRACE: SignedDuration = SignedDuration::from_mins(5);
const URGENT_GRACE: SignedDuration = SignedDuration::from_secs(5);

#[derive(Debug, PartialEq, Eq)]
pub enum Due<T> {
    Now(T),
    At(Timestamp),
    Never,
}

impl<T> Due<T> {
    fn from(moment: Timestamp, now: Timestamp, what: T) -> Self {
        if moment <= now { Self::Now(what) } else { Self::At(moment) }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum AlertKind {
    Single,
    RollUp,
}

pub struct AlertFacts {
    /// When the oldest mail that is owed an alert was judged.
    pub oldest: Option<Timestamp>,
    pub singles_this_hour: u32,
    pub last_roll_up: Option<Timestamp>,
    /// Several alerts have piled up behind an outage.
    pub backlog: bool,
    /// The process is about to end, so nothing is held back to be gathered.
    pub last_chance: bool,
}

pub fn alert(facts: &AlertFacts, config: &Config, now: &ZonedDateTime) -> Due<AlertKind> {
    let Some(oldest) = facts.oldest else { return Due::Never };
    if let Some(morning) = config.alerts.quiet_hours.as_ref().and_then(|quiet| quiet.end(now)) {
        return Due::At(morning);
    }
    let now = now.timestamp();
    if !facts.backlog && facts.singles_this_hour < config.limits.alerts_per_hour {
        return Due::Now(AlertKind::Single);
    }
    if facts.backlog || facts.last_chance {
        return Due::Now(AlertKind::RollUp);
    }
    let spaced = facts.last_roll_up.map(|last| last + ROLL_UP_SPACING);
    Due::from(after_grace(oldest, ROLL_UP_GATHER, now).max(spaced.unwrap_or(now)), now, AlertKind::RollUp)
}

#[derive(Debug, PartialEq, Eq)]
pub enum DigestCause {
    Schedule,
    UrgentContact,
    CaughtUp,
}

pub struct DigestFacts {
    pub schedule_served: Timestamp,
    /// When this process started. After downtime, the grace for fetching counts from here.
    pub started: Timestamp,
    pub urgent_since: Option<Timestamp>,
    pub caught_up: bool,
    pub digests_this_hour: u32,
    pub last_digest: Option<Timestamp>,
    /// No mail is being fetched or judged.
    pub settled: bool,
}

pub fn digest(facts: &DigestFacts, config: &Config, now: &ZonedDateTime) -> Due<DigestCause> {
    let slot = config.digest.at.next_after(facts.schedule_served, now.time_zone());
    let now = now.timestamp();
    let patient = |since: Timestamp, grace| if facts.settled { since.min(now) } else { after_grace(since, grace, now) };
    let scheduled = if slot > now { slot } else { patient(slot.max(facts.started), SCHEDULED_GRACE) };
    let crowded = facts.digests_this_hour >= config.limits.alerts_per_hour.max(1);
    let spaced = facts.last_digest.filter(|_| crowded).map_or(Timestamp::MIN, |last| last + ROLL_UP_SPACING);
    let urgent = facts.urgent_since.map(|since| patient(since, URGENT_GRACE).max(spaced));
    match urgent {
        _ if scheduled <= now => Due::Now(DigestCause::Schedule),
        Some(urgent) if urgent < scheduled => Due::from(urgent, now, DigestCause::UrgentContact),
        _ if facts.caught_up && facts.settled => Due::Now(DigestCause::CaughtUp),
        _ => Due::At(scheduled),
    }
}

/// A start that lies ahead is from before the clock was set back, and has waited long enough.
fn after_grace(since: Timestamp, grace: SignedDuration, now: Timestamp) -> Timestamp {
    if since > now { now } else { since + grace }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(time: &str) -> Timestamp {
        format!("2027-01-02T{time}Z").parse().unwrap()
    }

    fn now(time: &str) -> ZonedDateTime {
        at(time).to_zoned_datetime(jiff::tz::TimeZone::UTC)
    }

    fn owed(singles_this_hour: u32) -> AlertFacts {
        AlertFacts {
            oldest: Some(at("12:00")),
            singles_this_hour,
            last_roll_up: None,
            backlog: false,
            last_chance: false,
        }
    }

    fn quiet_morning() -> DigestFacts {
        DigestFacts {
            schedule_served: at("07:00"),
            started: at("01:00"),
            urgent_since: None,
            caught_up: false,
            digests_this_hour: 0,
            last_digest: Some(at("07:00")),
            settled: true,
        }
    }

    #[test]
    fn past_the_hourly_limit_alerts_leave_together_within_15_minutes() {
        let config = Config::default();
        assert_eq!(alert(&owed(9), &config, &now("12:00")), Due::Now(AlertKind::Single));
        assert_eq!(alert(&owed(10), &config, &now("12:00")), Due::At(at("12:00:20")));
        assert_eq!(alert(&owed(10), &config, &now("12:00:20")), Due::Now(AlertKind::RollUp));
        let after_one = AlertFacts { last_roll_up: Some(at("12:00")), ..owed(10) };
        assert_eq!(alert(&after_one, &config, &now("12:01")), Due::At(at("12:14")));
    }

    #[test]
    fn an_alert_is_not_held_by_a_clock_that_was_set_back() {
        assert_eq!(alert(&owed(10), &Config::default(), &now("03:00")), Due::Now(AlertKind::RollUp));
    }

    #[test]
    fn a_digest_that_was_missed_waits_briefly_for_the_mail_of_the_downtime() {
        let config = Config::default();
        assert_eq!(digest(&quiet_morning(), &config, &now("12:00")), Due::At(at("18:00")));
        let fetching = DigestFacts { started: at("20:00"), settled: false, ..quiet_morning() };
        assert_eq!(digest(&fetching, &config, &now("20:00")), Due::At(at("20:05")));
        assert_eq!(digest(&fetching, &config, &now("20:05")), Due::Now(DigestCause::Schedule));
        let settled = DigestFacts { settled: true, ..fetching };
        assert_eq!(digest(&settled, &config, &now("20:00")), Due::Now(DigestCause::Schedule));
    }

    #[test]
    fn an_urgent_contact_cannot_flood_the_owner_with_digests() {
        let config = Config::default();
        let urgent = DigestFacts { urgent_since: Some(at("12:01")), last_digest: Some(at("12:00")), ..quiet_morning() };
        assert_eq!(digest(&urgent, &config, &now("12:01")), Due::Now(DigestCause::UrgentContact));
        let crowded = DigestFacts { digests_this_hour: 10, ..urgent };
        assert_eq!(digest(&crowded, &config, &now("12:01")), Due::At(at("12:14")));
    }
}
