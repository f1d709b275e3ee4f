//! Open items as a calendar (RFC 5545), in text that links to nothing.

use super::Item;

/// Section 3.1, in bytes.
const LINE_BYTES: usize = 75;

/// `items` with the ID of the first mail on their matter, which stays the same when a reminder comes.
/// An item with a date is an event of that day, and any other a to-do.
pub fn calendar<'a>(items: impl Iterator<Item = (&'a str, &'a Item)>) -> String {
    let mut lines: Vec<String> =
        ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//mailmoat//open items//EN"].map(Into::into).into();
    for (first_id, Item { entry, due, amount, .. }) in items {
        let (profile, kind) = (&entry.profile, if due.is_some() { "VEVENT" } else { "VTODO" });
        let sender = if profile.heading().name.is_empty() { profile.address() } else { profile.name() };
        let amount = amount.map_or_default(|amount| format!(" ({} {})", amount.amount(), amount.currency()));
        let summary = entry.outcome.as_ref().map_or("", |outcome| outcome.text().as_str());
        let standing = profile.sender().standing().name();
        lines.extend([
            format!("BEGIN:{kind}"),
            format!("UID:mailmoat-{first_id}"),
            format!("DTSTAMP:{}", entry.arrived.strftime("%Y%m%dT%H%M%SZ")),
            format!("SUMMARY:{}", escaped(&format!("{sender}: {}{amount}", profile.subject()))),
            format!(
                "DESCRIPTION:{}",
                escaped(&format!("{summary}\n{} ({standing})\nmailmoat done {}", profile.address(), entry.id.short()))
            ),
        ]);
        lines.extend(due.map(|due| format!("DTSTART;VALUE=DATE:{}", due.strftime("%Y%m%d"))));
        lines.extend(due.map(|_| "TRANSP:TRANSPARENT".into()));
        lines.push(format!("END:{kind}"));
    }
    lines.push("END:VCALENDAR".into());
    lines.iter().map(|line| folded(line)).collect()
}

/// Section 3.3.11. Some calendars read a description as HTML, so it gets no tags either.
fn escaped(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace(';', "\\;").replace(',', "\\,").replace('\n', "\\n");
    text.replace('<', "‹").replace('>', "›")
}

fn folded(mut line: &str) -> String {
    let mut folded = String::new();
    loop {
        let start;
        (start, line) = line.split_at(line.floor_char_boundary(LINE_BYTES - 1));
        folded.extend([start, "\r\n"]);
        if line.is_empty() {
            return folded;
        }
        folded.push(' ');
    }
}
