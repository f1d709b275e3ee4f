//! What the owner's commands say of one mail and its sender.

use aws_lc_rs::digest::{SHA256, digest};

use crate::screen::Finding;
use crate::sender::Sender;
use crate::terms::{FindingKind, Layer, Threat};

#[derive(Default)]
pub struct Wishes {
    pub is_muted: bool,
    /// This very mail.
    pub is_trusted: bool,
    pub is_distrusted: bool,
    /// The sender, for another mail.
    pub distrusts_sender: bool,
    /// The [`acceptance`] of each finding that the owner has trusted this sender with.
    pub accepted: Vec<String>,
}

impl Wishes {
    /// Like `allow` in a rule: an accepted alert becomes a note, and anything less is dropped.
    pub fn weigh(&self, finding: Finding) -> Option<Finding> {
        let is_accepted =
            !self.accepted.is_empty() && acceptance(&finding).is_some_and(|key| self.accepted.contains(&key));
        if is_accepted { finding.is_alert().then(|| finding.as_note()) } else { Some(finding) }
    }
}

/// An address with its standing, so that what is said of a forgery never holds for the real sender, nor the reverse.
pub fn sender_key(sender: &Sender) -> String {
    format!("{} {}", sender.standing().name(), sender.real_address())
}

pub fn list_key(sender: &Sender) -> Option<String> {
    sender.proven_list().map(|list| format!("list {list}"))
}

/// The same for the same finding on the same evidence. Injection, forgery and a model's suspicion have none, so no
/// `trust` reaches beyond its own mail for them. What the history found, the history learns.
pub fn acceptance(finding: &Finding) -> Option<String> {
    use FindingKind::*;
    let kind = finding.kind();
    let is_forgery = matches!(kind, OwnerSpoofed | DmarcFail | DmarcFailUnenforced | AmbiguousHeaders | ImitatesNotice);
    let is_codes = matches!(kind.layer(), Layer::Sender | Layer::Content);
    let detail = finding
        .detail()
        .filter(|_| is_codes && !is_forgery && kind != Unreadable && kind.threat() != Threat::Injection)?;
    let hash = digest(&SHA256, format!("{} {detail}", kind.name()).as_bytes());
    (!finding.is_explained()).then(|| hex::encode(&hash.as_ref()[..16]))
}
