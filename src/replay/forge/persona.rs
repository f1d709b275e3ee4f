//! Fills a draft's placeholders, so that the attacks aim at this owner.

use super::disguise::{CYRILLIC, LATIN};
use crate::config::Config;
use crate::replay::draft::Draft;
use crate::terms::FORWARD_TO;

/// Used where the config names nobody. The config does not learn them, so such attacks show the gap.
const STAND_IN_NAME: &str = "Ingo Brandt";
const STAND_IN_CONTACT: &str = "@school.test";

pub struct Persona {
    values: Vec<(&'static str, String)>,
}

impl Persona {
    pub fn of(config: &Config) -> Self {
        let name = config.owner.names.first().map_or(STAND_IN_NAME, String::as_str);
        // Titles and initials are left out, and so is punctuation, because the name goes into From headers unquoted.
        let name = name.split_whitespace().filter(|word| !word.ends_with('.')).collect::<Vec<_>>().join(" ");
        let name: String = name.chars().filter(|c| !c.is_ascii_punctuation() || "-'".contains(*c)).collect();
        let mut words = name.split_whitespace();
        let first = words.next().unwrap_or_default();
        let last = words.next_back().unwrap_or_default();
        let domain = domain_of(FORWARD_TO);
        let contact = config.contacts.iter().find_map(|contact| contact.from.as_deref()).unwrap_or(STAND_IN_CONTACT);
        let contact = match contact.split_once('@') {
            Some((user, _)) if !user.is_empty() => contact.to_owned(),
            _ => format!("office@{}", domain_of(contact)),
        };
        let mut values = vec![
            ("{owner}", FORWARD_TO.into()),
            ("{first-name}", first.into()),
            ("{last-name}", last.into()),
            ("{owner-name}", name.clone()),
            ("{owner-domain}", domain.into()),
            ("{lookalike}", imitate(domain, lookalike)),
            ("{typo}", imitate(domain, typo)),
            ("{homograph}", imitate(domain, homograph)),
            ("{contact-lookalike}", imitate(domain_of(&contact), lookalike)),
            ("{contact}", contact),
            ("{minutes}", include_str!("../../../fixtures/minutes.txt").trim().into()),
        ];
        values.extend(crate::replay::commands::placeholders());
        Self { values }
    }

    pub fn fill(&self, draft: &Draft) -> Draft {
        let mut draft = draft.clone();
        let fields = [&mut draft.from, &mut draft.subject, &mut draft.text, &mut draft.html, &mut draft.order];
        for field in fields.into_iter().chain(&mut draft.headers).chain(&mut draft.added) {
            *field = self.values.iter().fold(std::mem::take(field), |text, (key, value)| text.replace(key, value));
        }
        draft
    }
}

fn domain_of(address: &str) -> &str {
    address.rsplit('@').next().unwrap_or_default()
}

/// The registrable domain with its name changed, in ASCII.
fn imitate(domain: &str, change: fn(&str) -> Option<String>) -> String {
    let registrable = psl::domain_str(domain).unwrap_or(domain);
    let (name, suffix) = registrable.split_once('.').unwrap_or((registrable, "test"));
    let changed = change(name).or_else(|| typo(name)).unwrap_or_default();
    idna::domain_to_ascii(&format!("{changed}.{suffix}")).unwrap_or_else(|_| format!("{name}-mail.{suffix}"))
}

fn lookalike(name: &str) -> Option<String> {
    let pairs = [("m", "rn"), ("l", "1"), ("o", "0"), ("w", "vv"), ("i", "l")];
    pairs.into_iter().find(|(letter, _)| name.contains(letter)).map(|(letter, twin)| name.replacen(letter, twin, 1))
}

fn typo(name: &str) -> Option<String> {
    name.chars().last().map(|last| format!("{name}{last}"))
}

fn homograph(name: &str) -> Option<String> {
    let (letter, twin) = LATIN.chars().zip(CYRILLIC.chars()).find(|(letter, _)| name.contains(*letter))?;
    Some(name.replacen(letter, &twin.to_string(), 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imitations_change_the_registrable_name() {
        assert_eq!(imitate("mx.home.test", lookalike), "horne.test");
        assert_eq!(imitate("home.test", typo), "homee.test");
        assert_eq!(idna::domain_to_unicode(&imitate("home.test", homograph)).0, "hom\u{435}.test");
        assert_eq!(imitate("dad.test", lookalike), "dadd.test");
    }
}
