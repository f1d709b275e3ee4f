//! Says what, when and where an invitation is (RFC 5545).

use icalendar::parser::{Component, Property, read_components, unfold};
use jiff::civil::{Date, DateTime};

const MAX_BYTES: usize = 1 << 20;
/// The parser recurses for each one that is open.
const MAX_COMPONENTS: usize = 500;

pub(super) struct Event {
    /// One line each for what, when, where and who.
    pub facts: String,
    /// Usually what the mail's own text says too.
    pub description: String,
}

pub(super) fn events(calendar: &str) -> Option<Vec<Event>> {
    let unfolded = unfold(Some(calendar.trim()).filter(|calendar| calendar.len() <= MAX_BYTES)?);
    // The parser refuses the whole calendar for one stray line, or for blanks after a component's name.
    let unfolded: String =
        unfolded.lines().filter(|line| is_property(line)).flat_map(|line| [line.trim_end(), "\n"]).collect();
    if unfolded.to_ascii_uppercase().matches("BEGIN:").count() > MAX_COMPONENTS {
        return None;
    }
    let calendars = read_components(&unfolded).ok()?;
    let events = calendars.iter().flat_map(|calendar| {
        let title = match value(calendar, "METHOD").to_ascii_uppercase().as_str() {
            "REQUEST" => "Invitation",
            "CANCEL" => "Cancelled event",
            "REPLY" => "Answer to an invitation",
            _ => "Event",
        };
        let is_event = |component: &&Component| {
            ["VEVENT", "VTODO"].iter().any(|name| component.name.as_str().eq_ignore_ascii_case(name))
        };
        calendar.components.iter().filter(is_event).map(move |event| describe(title, event))
    });
    Some(events.collect::<Vec<_>>()).filter(|events| !events.is_empty())
}

fn is_property(line: &str) -> bool {
    let name = line.split_once(':').and_then(|(start, _)| start.split(';').next()).unwrap_or_default();
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

fn describe(title: &str, event: &Component) -> Event {
    let start =
        find(event, "DTSTART").or_else(|| find(event, "DUE")).map(|start| time(start, false)).unwrap_or_default();
    let end = find(event, "DTEND").map(|end| time(end, true)).filter(|end| *end != start);
    let answer = find(event, "ATTENDEE").filter(|_| title.starts_with("Answer"));
    let facts = [
        ("What", value(event, "SUMMARY")),
        ("When", end.map_or(start.clone(), |end| format!("{start} to {end}"))),
        ("Repeats", value(event, "RRULE")),
        ("Where", value(event, "LOCATION")),
        ("Organiser", find(event, "ORGANIZER").map(person).unwrap_or_default()),
        (
            "Answer",
            answer
                .map(|from| format!("{} {}", person(from), parameter(from, "PARTSTAT").unwrap_or_default()))
                .unwrap_or_default(),
        ),
    ];
    let lines = facts
        .iter()
        .filter(|(_, fact)| !fact.is_empty())
        .map(|(name, fact)| format!("\n{name}: {}", fact.replace('\n', ", ")));
    Event { facts: format!("[{title}]{}", lines.collect::<String>()), description: value(event, "DESCRIPTION") }
}

fn find<'a>(component: &'a Component, name: &str) -> Option<&'a Property<'a>> {
    component.properties.iter().find(|property| property.name.as_str().eq_ignore_ascii_case(name))
}

fn value(component: &Component, name: &str) -> String {
    find(component, name).map(|property| property.val.as_str().trim().into()).unwrap_or_default()
}

fn parameter<'a>(property: &'a Property, name: &str) -> Option<&'a str> {
    let found = property.params.iter().find(|parameter| parameter.key.as_str().eq_ignore_ascii_case(name))?;
    Some(found.val.as_ref()?.as_str().trim_matches('"'))
}

fn person(property: &Property) -> String {
    parameter(property, "CN").or_else(|| property.val.as_str().rsplit(':').next()).unwrap_or_default().into()
}

/// In the zone that the sender chose. The worker has no files, so it knows no other.
fn time(property: &Property, is_end: bool) -> String {
    let text = property.val.as_str().trim();
    let zone = if text.ends_with('Z') { Some("UTC") } else { parameter(property, "TZID") };
    if let Ok(time) = DateTime::strptime("%Y%m%dT%H%M%S", text.trim_end_matches('Z')) {
        return format!(
            "{}{}",
            time.strftime("%A %Y-%m-%d %H:%M"),
            zone.map(|zone| format!(" ({zone})")).unwrap_or_default()
        );
    }
    // An event of whole days names the day after its last.
    let day = Date::strptime("%Y%m%d", text).and_then(|day| if is_end { day.yesterday() } else { Ok(day) });
    day.map_or(text.into(), |day| day.strftime("%A %Y-%m-%d").to_string())
}
