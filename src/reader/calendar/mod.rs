//! Says what, when and where an invitation is (RFC 5545), and what its mail does to it (RFC 5546).

mod lines;
mod time;

use icalendar::parser::{Component, Property, read_components};
use jiff::tz::TimeZone;
use jiff::{Span, ToSpan};

use crate::facts::{Source, Stated};
use lines::{all, find, parameter, value};
use time::{Time, Zones};

const LISTED_DATES: usize = 20;

pub(super) struct Event {
    /// One line each for what, when, where and who.
    pub facts: String,
    /// Usually what the mail's own text says too.
    pub description: String,
    pub stated: Stated,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Event,
    Invitation,
    Cancellation,
    Answer,
    CounterProposal,
    RefusedProposal,
}

impl Purpose {
    fn of(calendar: &Component, event: &Component) -> Self {
        match value(calendar, "METHOD").to_ascii_uppercase().as_str() {
            "REPLY" => Self::Answer,
            "COUNTER" => Self::CounterProposal,
            "DECLINECOUNTER" => Self::RefusedProposal,
            method if method == "CANCEL" || value(event, "STATUS").eq_ignore_ascii_case("CANCELLED") => {
                Self::Cancellation
            }
            "REQUEST" | "ADD" => Self::Invitation,
            _ => Self::Event,
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Event => "Event",
            Self::Invitation => "Invitation",
            Self::Cancellation => "Cancelled event",
            Self::Answer => "Answer to an invitation",
            Self::CounterProposal => "Counter-proposal of another time",
            Self::RefusedProposal => "Proposal of another time declined",
        }
    }
}

pub(super) fn events(calendar: &str, owners: &TimeZone) -> Option<Vec<Event>> {
    let repaired = lines::repaired(calendar)?;
    let calendars = read_components(&repaired).ok()?;
    let events = calendars.iter().flat_map(|calendar| {
        let events = calendar.components.iter().filter(|it| it.name == "VEVENT" || it.name == "VTODO");
        events.map(move |event| describe(event, Purpose::of(calendar, event), &Zones { calendar, owners }))
    });
    Some(events.collect::<Vec<_>>()).filter(|events| !events.is_empty())
}

fn describe(event: &Component, purpose: Purpose, zones: &Zones) -> Event {
    let times = |name| all(event, name).flat_map(|property| zones.times(property));
    let list = |name| times(name).take(LISTED_DATES).map(|time| time.to_string()).collect::<Vec<_>>().join(", ");
    let start = times("DTSTART").chain(times("DUE")).next();
    let end = times("DTEND").next().or_else(|| start.as_ref()?.plus(value(event, "DURATION").parse::<Span>().ok()?));
    // An event of whole days names the day after its last.
    let end = end.and_then(|end| if matches!(end, Time::Day(_)) { end.plus(-1.day()) } else { Some(end) });
    let when = match (&start, end) {
        (Some(start), Some(end)) if end != *start => format!("{start} to {end}"),
        (start, _) => start.as_ref().map_or_else(|| value(event, "DTSTART").into(), Time::to_string),
    };
    let occurrence = times("RECURRENCE-ID").next();
    let covers_later = find(event, "RECURRENCE-ID").is_some_and(|id| parameter(id, "RANGE").is_some());
    let scope = occurrence.as_ref().map_or_default(|date| match covers_later {
        true => format!("{date} and all later dates of the series"),
        false => format!("only {date}, not the rest of the series"),
    });
    let is_moved = purpose != Purpose::Cancellation && start.is_some() && occurrence != start;
    let attendee = find(event, "ATTENDEE").filter(|_| matches!(purpose, Purpose::Answer | Purpose::CounterProposal));
    let answer =
        attendee.map_or_default(|it| format!("{} {}", person(it), parameter(it, "PARTSTAT").unwrap_or_default()));
    let facts = [
        ("What", value(event, "SUMMARY").into()),
        ("When", when),
        ("Moved from", occurrence.as_ref().filter(|_| is_moved).map_or_default(Time::to_string)),
        ("Applies to", scope),
        ("Repeats", value(event, "RRULE").into()),
        ("Skipped", list("EXDATE")),
        ("Also on", list("RDATE")),
        ("Where", value(event, "LOCATION").into()),
        ("Organiser", find(event, "ORGANIZER").map_or_default(person).into()),
        ("Answer", answer),
        ("Comment", value(event, "COMMENT").into()),
    ];
    let lines = facts.iter().filter(|(_, fact)| !fact.is_empty());
    let lines: String = lines.map(|(name, fact)| format!("\n{name}: {}", fact.replace('\n', ", "))).collect();
    // One date of a series is a matter of its own.
    let instance = occurrence.map_or_default(|date| format!(" {}", date.date()));
    let stated = Stated {
        source: Source::Invitation,
        due: start.filter(|_| matches!(purpose, Purpose::Event | Purpose::Invitation)).map(|start| start.date()),
        amount: None,
        account: None,
        reference: Some(value(event, "UID")).filter(|uid| !uid.is_empty()).map(|uid| format!("{uid}{instance}")),
        is_settled: purpose == Purpose::Cancellation,
    };
    Event { facts: format!("[{}]{lines}", purpose.title()), description: value(event, "DESCRIPTION").into(), stated }
}

fn person<'a>(property: &'a Property) -> &'a str {
    parameter(property, "CN").or_else(|| property.val.as_str().rsplit(':').next()).unwrap_or_default()
}
