//! Keeps our own notices, and whatever answers them, from starting a loop.
//!
//! Such a mail is judged like any other. Only its way out differs: where one more alert could feed a loop, the
//! route puts it at the top of the next digest instead.

use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::content::Content;
use crate::sender::Sender;

const SUBJECT_MARK: &str = "[mailmoat]";
/// Anyone can pose as a responder, so those do alert, but not without end.
const ALERTS_A_DAY: u32 = 5;

/// How a mail relates to our own notices. The names are part of the store's format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum LoopRisk {
    /// Names a notice that we sent, by its ID or its subject.
    #[serde(rename = "possible")]
    AnswersNotice,
    /// Is marked as automatic, and came soon after an alert. Some responders keep nothing of what they answer.
    #[serde(rename = "automatic")]
    FollowsAlert,
    /// An alert for it would be answered again.
    #[serde(rename = "repeated")]
    Looping,
    /// A notice that provably came from the owner's own address, but not from this installation.
    #[serde(rename = "copy")]
    CopyOfNotice,
}

/// What we have sent, as far as it bears on one mail.
#[derive(Default)]
pub struct SentNotices {
    /// The mail names one of our notices.
    pub is_named: bool,
    /// That notice is an alert about a mail that was itself a risk.
    pub is_second_round: bool,
    pub alerted_within_the_hour: bool,
    /// How many such mails of this sender had their alert in the day before this one arrived.
    pub rounds_today: u32,
}

pub fn risk(sender: &Sender, content: &Content, sent: &SentNotices, config: &Config) -> Option<LoopRisk> {
    let heading = content.heading();
    let mut own_addresses = (config.owner.addresses())
        .chain(config.smtp.iter().map(|smtp| smtp.from.as_str()))
        .chain(config.accounts.iter().map(|account| account.address.as_str()));
    let claims_to_be_us = own_addresses.any(|address| address == sender.address());
    let is_from_us = sender.standing().is_authenticated() && claims_to_be_us;
    if is_from_us && heading.automatic && heading.subject.starts_with(SUBJECT_MARK) {
        return Some(LoopRisk::CopyOfNotice);
    }
    let is_automatic = heading.automatic || content.bounced_message_id().is_some();
    let risk = match (sent.is_named, is_automatic && sent.alerted_within_the_hour) {
        (true, _) => LoopRisk::AnswersNotice,
        (false, true) => LoopRisk::FollowsAlert,
        (false, false) => return None,
    };
    // One of our notices that a provider has changed beyond recognition has lost its headers too.
    let may_be_notice = claims_to_be_us && heading.references.is_empty();
    let is_looping = (is_automatic || may_be_notice) && sent.is_second_round || sent.rounds_today >= ALERTS_A_DAY;
    Some(if is_looping { LoopRisk::Looping } else { risk })
}
