//! Parses a calendar file, as far as real senders keep to RFC 5545.

use icalendar::parser::{Component, Property, unfold};

const MAX_BYTES: usize = 1 << 20;
/// The parser recurses for each one that is open.
const MAX_COMPONENTS: usize = 500;

/// The parser refuses a whole calendar for one stray line, blanks after a component's name, or a missing END.
pub fn repaired(calendar: &str) -> Option<String> {
    let unfolded = unfold(Some(calendar.trim()).filter(|calendar| calendar.len() <= MAX_BYTES)?);
    let (mut text, mut open, mut count) = (String::new(), Vec::<String>::new(), 0);
    let close = |text: &mut String, name: String| text.extend(["END:", &name, "\n"]);
    for line in unfolded.lines().filter(|line| is_property(line)).map(str::trim_end) {
        match line.split_once(':').map(|(key, name)| (key.to_ascii_uppercase(), name.trim().to_ascii_uppercase())) {
            Some((key, name)) if key == "BEGIN" || key == "END" => {
                // No component holds one of its own kind.
                let outer = open.iter().position(|known| *known == name).unwrap_or(open.len());
                open.drain(outer..).rev().for_each(|name| close(&mut text, name));
                if key == "BEGIN" {
                    text.extend(["BEGIN:", &name, "\n"]);
                    open.push(name);
                    count += 1;
                }
            }
            _ if open.is_empty() => {}
            _ => text.extend([line, "\n"]),
        }
        if count > MAX_COMPONENTS {
            return None;
        }
    }
    open.into_iter().rev().for_each(|name| close(&mut text, name));
    Some(text)
}

fn is_property(line: &str) -> bool {
    let name = line.split_once(':').and_then(|(start, _)| start.split(';').next()).unwrap_or_default();
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

pub fn all<'a>(component: &'a Component, name: &'a str) -> impl Iterator<Item = &'a Property<'a>> {
    component.properties.iter().filter(move |property| property.name.as_str().eq_ignore_ascii_case(name))
}

pub fn find<'a>(component: &'a Component, name: &'a str) -> Option<&'a Property<'a>> {
    all(component, name).next()
}

pub fn value<'a>(component: &'a Component, name: &'a str) -> &'a str {
    find(component, name).map_or("", |property| property.val.as_str().trim())
}

pub fn parameter<'a>(property: &'a Property, name: &str) -> Option<&'a str> {
    let found = property.params.iter().find(|parameter| parameter.key.as_str().eq_ignore_ascii_case(name))?;
    Some(found.val.as_ref()?.as_str().trim_matches('"'))
}
