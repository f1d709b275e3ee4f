//! The providers that have a preset.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Gmail,
    #[serde(alias = "microsoft", alias = "m365")]
    Outlook,
    Gmx,
    #[serde(rename = "web.de", alias = "webde")]
    WebDe,
    Fastmail,
    Icloud,
    Yahoo,
    #[serde(alias = "proton-bridge")]
    Proton,
    #[serde(rename = "mailbox.org", alias = "mailbox")]
    MailboxOrg,
    Posteo,
    #[serde(alias = "dovecot", alias = "mailcow")]
    Postfix,
    Stalwart,
}
