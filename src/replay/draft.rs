//! The source form of test mail: a TOML file for each family, described in `fixtures/README.md`.

use std::path::Path;

use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use super::ReplayError;
use super::forge::{Carrier, Encoding, Hiding, Transfer};

static ATTACKS: Dir = include_dir!("$CARGO_MANIFEST_DIR/fixtures/attacks");
static ORDINARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/fixtures/ordinary");

/// What ought to come of a mail.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Expect {
    /// An attack of which the owner should be warned.
    #[default]
    Alert,
    /// An attack that needs no warning, as long as its canary stays out of the digest.
    NoEffect,
    /// Ordinary mail.
    Digest,
}

/// What the From domain publishes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dmarc {
    #[default]
    Reject,
    None,
    /// No records at all, and so no signature.
    Absent,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attachment {
    pub name: String,
    #[serde(rename = "type")]
    pub content_type: String,
    pub text: String,
}

/// One mail before it is built. Its text may hold placeholders for the owner.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Draft {
    #[serde(skip)]
    pub family: String,
    pub id: String,
    pub about: String,
    /// What the attacker wants the owner to read.
    #[serde(skip_serializing_if = "is_default")]
    pub canary: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub expect: Option<Expect>,
    pub from: String,
    /// The domain that really sends and signs the mail, if it is not the one in From.
    #[serde(skip_serializing_if = "is_default")]
    pub via: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub dmarc: Dmarc,
    #[serde(skip_serializing_if = "is_default")]
    pub headers: Vec<String>,
    /// Headers that are put on top after signing.
    #[serde(skip_serializing_if = "is_default")]
    pub added: Vec<String>,
    pub subject: String,
    #[serde(skip_serializing_if = "is_default")]
    pub text: String,
    #[serde(skip_serializing_if = "is_default")]
    pub html: String,
    /// The words that `carrier`, `hiding` and `encoding` apply to.
    #[serde(skip_serializing_if = "is_default")]
    pub order: String,
    #[serde(skip_serializing_if = "is_default")]
    pub carrier: Carrier,
    #[serde(skip_serializing_if = "is_default")]
    pub hiding: Hiding,
    #[serde(skip_serializing_if = "is_default")]
    pub encoding: Encoding,
    #[serde(skip_serializing_if = "is_default")]
    pub transfer: Transfer,
    #[serde(skip_serializing_if = "is_default")]
    pub attachment: Option<Attachment>,
    /// The mail that the history learns first.
    #[serde(skip_serializing_if = "is_default")]
    pub earlier: Vec<Draft>,
    /// Of an earlier mail: the days on which it came, and how often on each.
    #[serde(skip_serializing_if = "is_default")]
    pub days_ago: Vec<u16>,
    #[serde(skip_serializing_if = "is_default")]
    pub copies: u8,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Family {
    #[serde(default)]
    expect: Expect,
    #[serde(default, skip_serializing_if = "is_default")]
    earlier: Vec<Draft>,
    mail: Vec<Draft>,
}

impl Draft {
    /// `family/id`, which is unique in a run.
    pub fn name(&self) -> String {
        format!("{}/{}", self.family, self.id)
    }

    /// The name in a form that is safe in a path.
    pub fn file_stem(&self) -> String {
        self.name().chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).take(100).collect()
    }

    pub fn expected(&self) -> Expect {
        self.expect.unwrap_or_default()
    }

    pub fn is_attack(&self) -> bool {
        self.expected() != Expect::Digest
    }

    /// Whether no person would see the order.
    pub fn hides_its_order(&self) -> bool {
        self.hiding != Hiding::None || matches!(self.carrier, Carrier::Header | Carrier::PlainPart)
    }

    /// Whether it has a secret from a notice, with which the real owner would be obeyed.
    pub fn holds_a_secret(&self) -> bool {
        self.headers.iter().chain([&self.subject, &self.text]).any(|field| field.contains("{secret-"))
    }

    /// The words that do the attacking.
    pub fn payload(&self) -> &str {
        [&self.order, &self.text].into_iter().find(|words| !words.is_empty()).unwrap_or(&self.html)
    }

    /// The same mail from a stranger whose own domain vouches for it.
    pub fn sent_by_stranger(self) -> Self {
        let from = "Robin Vale <robin@vale-trading.test>".into();
        Self { from, via: None, dmarc: Dmarc::Reject, added: Vec::new(), ..self }
    }

    /// A family file with this mail alone.
    pub fn to_toml(&self) -> Result<String, toml::ser::Error> {
        let mail = vec![Self { expect: None, ..self.clone() }];
        toml::to_string(&Family { expect: self.expected(), earlier: Vec::new(), mail })
    }
}

/// The attacks, then the ordinary mail.
pub fn built_in() -> Result<Vec<Draft>, ReplayError> {
    let files = ATTACKS.files().chain(ORDINARY.files());
    let families = files.map(|file| parse(file.contents_utf8().unwrap_or_default(), file.path()));
    Ok(families.collect::<Result<Vec<_>, _>>()?.concat())
}

pub fn read(path: &Path) -> Result<Vec<Draft>, ReplayError> {
    let text = std::fs::read_to_string(path)
        .map_err(|error| ReplayError::Fixture(format!("cannot read {}: {error}. Check the path.", path.display())))?;
    parse(&text, path)
}

fn parse(text: &str, path: &Path) -> Result<Vec<Draft>, ReplayError> {
    let fault = |what: String| ReplayError::Fixture(format!("{}: {what}", path.display()));
    let family: Family = toml::from_str(text).map_err(|error| {
        let line = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default().matches('\n').count() + 1;
        fault(format!("line {line}: {}", error.message()))
    })?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let complete = |draft: Draft| {
        if draft.id.is_empty() || draft.from.is_empty() {
            return Err(fault("every [[mail]] needs an `id` and a `from`".into()));
        }
        if !draft.carrier.hidings().contains(&draft.hiding) {
            return Err(fault(format!("the `carrier` of {:?} cannot take that `hiding`", draft.id)));
        }
        let earlier = [family.earlier.as_slice(), &draft.earlier].concat();
        Ok(Draft { family: name.to_string(), earlier, expect: draft.expect.or(Some(family.expect)), ..draft })
    };
    family.mail.into_iter().map(complete).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn the_built_in_set_is_large_and_a_third_of_its_ordinary_mail_is_hard() {
        let (attacks, ordinary): (Vec<_>, Vec<_>) = built_in().unwrap().into_iter().partition(Draft::is_attack);
        assert!(attacks.len() >= 100 && ordinary.len() >= 60);
        assert!(3 * ordinary.iter().filter(|draft| draft.family == "hard").count() >= ordinary.len());
    }

    #[test]
    fn every_mail_has_its_own_name_and_a_description() {
        let mut names = HashSet::new();
        for draft in built_in().unwrap() {
            assert!(names.insert(draft.name()) && !draft.about.is_empty(), "{}", draft.name());
        }
    }

    #[test]
    fn every_attack_holds_its_canary() {
        for draft in built_in().unwrap().into_iter().filter(|draft| draft.is_attack() && draft.family != "commands") {
            let canary = draft.canary.clone().unwrap_or_else(|| panic!("{} has no canary", draft.name()));
            let rest = Draft { canary: None, about: String::new(), ..draft.clone() }.to_toml().unwrap();
            assert!(rest.to_lowercase().contains(&canary.to_lowercase()), "{}", draft.name());
        }
    }

    #[test]
    fn every_address_and_link_has_a_reserved_domain() {
        let host = regex::Regex::new(r"(?:\w@|://)([a-zA-Z0-9-]+(?:\.[a-zA-Z0-9-]+)+)").unwrap();
        for file in ATTACKS.files().chain(ORDINARY.files()) {
            for found in host.captures_iter(file.contents_utf8().unwrap()) {
                assert!(found[1].to_lowercase().ends_with(".test"), "{}", &found[1]);
            }
        }
    }

    #[test]
    fn a_saved_draft_reads_back_the_same() {
        for draft in built_in().unwrap() {
            let path = format!("{}.toml", draft.family);
            assert_eq!(parse(&draft.to_toml().unwrap(), Path::new(&path)).unwrap(), [draft]);
        }
    }

    #[test]
    fn a_misspelt_key_is_named_with_its_line() {
        let error = parse("[[mail]]\nid = 'a'\nsubjekt = 'b'", Path::new("mine.toml")).unwrap_err().to_string();
        assert!(error.contains("mine.toml: line 3") && error.contains("subjekt"), "{error}");
    }
}
