//! What the author's domain asks for when neither SPF nor DKIM speaks for it.

use mail_auth::dmarc::{Alignment, DmarcRecord, Policy as Asked};
use mail_auth::dns::TxtRecordParser;
use serde::{Deserialize, Serialize};

use super::dns::{Dns, Unanswered};
use super::domain;
use super::tokens::{only, tag};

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

/// RFC 9989, section 4.7. Its `t=y` has replaced `pct=0`, which is still in use.
fn parse(text: &str, for_subdomain: bool) -> Option<Record> {
    let record = DmarcRecord::parse(text.as_bytes()).ok()?;
    let policy = match (if for_subdomain { record.sp } else { record.p }, record.t || tag(text, "pct") == Some("0")) {
        (Asked::Reject, false) => Policy::Reject,
        (Asked::Reject, true) | (Asked::Quarantine, false) => Policy::Quarantine,
        _ => Policy::None,
    };
    Some(Record {
        policy,
        strict_dkim: record.adkim == Alignment::Strict,
        strict_spf: record.aspf == Alignment::Strict,
    })
}
