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
        let parsed = texts.iter().filter_map(|text| Some((DmarcRecord::parse(text.as_bytes()).ok()?, text)));
        let Some((record, text)) = only(parsed) else { continue };
        let asked = if name == author_domain {
            record.p
        } else if record.np != record.sp && !dns.exists(author_domain).await? {
            record.np
        } else {
            record.sp
        };
        return Ok(Some(read(&record, text, asked)));
    }
    Ok(None)
}

/// RFC 9989, section 4.7. Its `t=y` has replaced `pct=0`, which is still in use.
fn read(record: &DmarcRecord, text: &str, asked: Asked) -> Record {
    let policy = match (asked, record.t || tag(text, "pct") == Some("0")) {
        (Asked::Reject, false) => Policy::Reject,
        (Asked::Reject, true) | (Asked::Quarantine, false) => Policy::Quarantine,
        _ => Policy::None,
    };
    Record { policy, strict_dkim: record.adkim == Alignment::Strict, strict_spf: record.aspf == Alignment::Strict }
}
