//! What the author's domain asks for when neither SPF nor DKIM speaks for it.

use serde::{Deserialize, Serialize};

use super::dns::{Dns, Unanswered};
use super::domain;
use super::headers::only;

/// Bounds the walk from a deep subdomain up to its organisation.
const MAX_PARENTS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Policy {
    None,
    Quarantine,
    Reject,
}

#[derive(Debug, Clone, Copy)]
pub struct Record {
    pub policy: Policy,
    pub strict_dkim: bool,
    pub strict_spf: bool,
}

/// The record of the domain, or else of its nearest parent within its organisation.
pub async fn record(dns: &Dns<'_>, author_domain: &str) -> Result<Option<Record>, Unanswered> {
    let organisation = domain::organisation(author_domain);
    let parents = std::iter::successors(Some(author_domain), |name| Some(name.split_once('.')?.1));
    let below = parents.take_while(|name| name.len() > organisation.len()).take(MAX_PARENTS);
    for name in below.chain([organisation]).filter(|name| name.contains('.')) {
        let texts = dns.txt(&format!("_dmarc.{name}")).await?;
        if let Some(record) = only(texts.iter().filter_map(|text| parse(text, name != author_domain))) {
            return Ok(Some(record));
        }
    }
    Ok(None)
}

/// A fault in a tag that only concerns reports must not void the policy, as it does in mail-auth.
fn parse(text: &str, for_subdomain: bool) -> Option<Record> {
    let text = text.to_ascii_lowercase();
    let tags = || text.split(';').filter_map(|tag| tag.split_once('=')).map(|(key, value)| (key.trim(), value.trim()));
    let tag = |name: &str| tags().find(|(key, _)| *key == name).map(|(_, value)| value);
    tags().next().filter(|version| *version == ("v", "dmarc1"))?;
    let is_trial = tag("t") == Some("y") || tag("pct") == Some("0");
    let policy = match (tag("sp").filter(|_| for_subdomain).or(tag("p")), is_trial) {
        (Some("reject"), false) => Policy::Reject,
        (Some("reject"), true) | (Some("quarantine"), false) => Policy::Quarantine,
        _ => Policy::None,
    };
    Some(Record { policy, strict_dkim: tag("adkim") == Some("s"), strict_spf: tag("aspf") == Some("s") })
}
