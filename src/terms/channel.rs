//! The two channels and their categories.

use serde::{Deserialize, Serialize};

/// The categories of `summary`, in the digest's order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Action,
    Personal,
    Finance,
    Delivery,
    Account,
    Other,
    Newsletter,
}

/// The categories of `forward-suspicious`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Threat {
    Injection,
    Credentials,
    Payment,
    Impersonation,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "channel", content = "category")]
pub enum Channel {
    #[serde(rename = "summary")]
    Summary(Topic),
    #[serde(rename = "forward-suspicious")]
    Suspicious(Threat),
}

impl Channel {
    /// With each of their categories.
    pub fn all() -> impl Iterator<Item = Self> {
        use Threat::{Credentials, Impersonation, Injection, Payment};
        use Topic::{Account, Action, Delivery, Finance, Newsletter, Personal};
        let topics = [Action, Personal, Finance, Delivery, Account, Topic::Other, Newsletter].map(Self::Summary);
        topics.into_iter().chain([Injection, Credentials, Payment, Impersonation, Threat::Other].map(Self::Suspicious))
    }

    /// `None` unless `category` is one of this channel's.
    pub fn named(channel: &str, category: &str) -> Option<Self> {
        serde_json::from_value(serde_json::json!({ "channel": channel, "category": category })).ok()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Summary(_) => "summary",
            Self::Suspicious(_) => "forward-suspicious",
        }
    }

    pub fn category(self) -> &'static str {
        match self {
            Self::Summary(Topic::Action) => "action",
            Self::Summary(Topic::Personal) => "personal",
            Self::Summary(Topic::Finance) => "finance",
            Self::Summary(Topic::Delivery) => "delivery",
            Self::Summary(Topic::Account) => "account",
            Self::Summary(Topic::Newsletter) => "newsletter",
            Self::Suspicious(Threat::Injection) => "injection",
            Self::Suspicious(Threat::Credentials) => "credentials",
            Self::Suspicious(Threat::Payment) => "payment",
            Self::Suspicious(Threat::Impersonation) => "impersonation",
            Self::Summary(Topic::Other) | Self::Suspicious(Threat::Other) => "other",
        }
    }
}
