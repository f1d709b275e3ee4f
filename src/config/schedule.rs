//! Times of day: when digests leave, and when alerts keep quiet.

use jiff::civil::Time;
use jiff::{Timestamp, ZonedDateTime, tz::TimeZone};
use serde::Deserialize;

/// The local times at which a digest is due. Never empty, so that silence means trouble.
#[derive(Debug, Clone)]
pub struct Schedule(Vec<Time>);

impl<'de> Deserialize<'de> for Schedule {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        super::one_or_many::<_, String>(input)?.try_into().map_err(serde::de::Error::custom)
    }
}

impl Default for Schedule {
    fn default() -> Self {
        Self(vec![Time::constant(7, 0, 0, 0), Time::constant(18, 0, 0, 0)])
    }
}

impl TryFrom<Vec<String>> for Schedule {
    type Error = String;

    fn try_from(texts: Vec<String>) -> Result<Self, String> {
        let mut times = texts.iter().map(|text| time_of_day(text)).collect::<Result<Vec<_>, _>>()?;
        times.sort();
        if times.is_empty() {
            return Err("name at least one time, such as [\"07:00\"]".into());
        }
        Ok(Self(times))
    }
}

impl Schedule {
    /// The first digest time after `moment`. A time that DST skips moves on; one that it repeats counts once.
    pub fn next_after(&self, moment: Timestamp, zone: &TimeZone) -> Timestamp {
        let today = moment.to_zoned_datetime(zone.clone()).date();
        let days = today.series(jiff::Span::new().days(1)).take(3);
        days.flat_map(|day| self.0.iter().filter_map(move |time| zone.to_timestamp(day.to_datetime(*time)).ok()))
            .filter(|slot| *slot > moment)
            .min()
            .unwrap_or(Timestamp::MAX)
    }
}

/// From the first time until the second, usually across midnight.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct QuietHours {
    from: Time,
    until: Time,
}

impl TryFrom<Vec<String>> for QuietHours {
    type Error = String;

    fn try_from(texts: Vec<String>) -> Result<Self, String> {
        match texts.as_slice() {
            [from, until] => Ok(Self { from: time_of_day(from)?, until: time_of_day(until)? }),
            _ => Err("name a start and an end, such as [\"22:00\", \"07:00\"]".into()),
        }
    }
}

impl QuietHours {
    /// When the quiet ends, if it is quiet at `now`.
    pub fn end(&self, now: &ZonedDateTime) -> Option<Timestamp> {
        let (started, not_over) = (now.time() >= self.from, now.time() < self.until);
        let quiet = if self.from <= self.until { started && not_over } else { started || not_over };
        quiet.then(|| Schedule(vec![self.until]).next_after(now.timestamp(), now.time_zone()))
    }
}

fn time_of_day(text: &str) -> Result<Time, String> {
    let text = text.trim();
    Time::strptime("%H:%M", text)
        .or_else(|_| Time::strptime("%H:%M:%S", text))
        .map_err(|_| format!("{text:?} is not a time of day; write it like \"07:00\" or \"18:30\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn berlin() -> TimeZone {
        TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap()
    }

    fn next(times: &[&str], after: &str) -> String {
        let schedule = Schedule::try_from(times.iter().map(|time| time.to_string()).collect::<Vec<_>>()).unwrap();
        schedule.next_after(after.parse().unwrap(), &berlin()).to_string()
    }

    #[test]
    fn a_digest_keeps_its_local_time_across_dst() {
        assert_eq!(next(&["7:00"], "2027-03-27T06:00:00Z"), "2027-03-28T05:00:00Z");
        assert_eq!(next(&["18:00", "07:00"], "2027-10-30T16:00:00Z"), "2027-10-31T06:00:00Z");
    }

    #[test]
    fn a_skipped_time_still_gets_its_digest_and_a_repeated_time_gets_one() {
        assert_eq!(next(&["02:30"], "2027-03-27T12:00:00Z"), "2027-03-28T01:30:00Z");
        assert_eq!(next(&["02:30"], "2027-10-30T12:00:00Z"), "2027-10-31T00:30:00Z");
        assert_eq!(next(&["02:30"], "2027-10-31T00:30:00Z"), "2027-11-01T01:30:00Z");
    }

    #[test]
    fn quiet_hours_span_midnight() {
        let quiet = QuietHours::try_from(vec!["22:00".to_string(), "07:00".to_string()]).unwrap();
        let end = |now: &str| {
            quiet.end(&now.parse::<Timestamp>().unwrap().to_zoned_datetime(berlin())).map(|end| end.to_string())
        };
        assert_eq!(end("2027-01-02T21:30:00Z").as_deref(), Some("2027-01-03T06:00:00Z"));
        assert_eq!(end("2027-01-03T03:00:00Z").as_deref(), Some("2027-01-03T06:00:00Z"));
        assert_eq!(end("2027-01-03T06:00:00Z"), None);
    }
}
