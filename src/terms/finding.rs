//! The one table of findings: name, level, and the layer that makes it.

use serde::{Deserialize, Serialize};

use super::{Language, Threat};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Forwards the mail without waiting for a model.
    Alert,
    /// Amber, beside the digest entry. Rare enough to be read.
    Warning,
    /// Plain, or only in `show`.
    Note,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    Sender,
    Content,
    Model,
    Gate,
}

macro_rules! findings {
    ($($kind:ident $name:literal $level:ident $layer:ident $threat:ident)*) => {
        /// Sorts worst first.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum FindingKind {
            $(#[serde(rename = $name)] $kind,)*
        }

        impl FindingKind {
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name,)* }
            }

            /// The usual level. History may raise or lower that of one finding.
            pub fn level(self) -> Level {
                match self { $(Self::$kind => Level::$level,)* }
            }

            pub fn layer(self) -> Layer {
                match self { $(Self::$kind => Layer::$layer,)* }
            }

            /// The category of an alert for which this is the worst finding.
            pub fn threat(self) -> Threat {
                match self { $(Self::$kind => Threat::$threat,)* }
            }

            pub fn sentence(self, language: Language) -> &'static str {
                super::words::finding::TABLE.get(self.name()).say(language)
            }
        }
    };
}

findings! {
    OwnerSpoofed "owner-spoofed" Alert Sender Impersonation
    OwnerName "owner-name" Alert Sender Impersonation
    LookalikeDomain "lookalike-domain" Alert Sender Impersonation
    ContactName "contact-name" Alert Sender Impersonation
    DistrustedSender "distrusted-sender" Alert Sender Other
    ThreadHijack "thread-hijack" Alert Sender Impersonation
    HiddenInstructions "hidden-instructions" Alert Content Injection
    ForgedMarkers "forged-markers" Alert Content Injection
    VisibleInstructions "visible-instructions" Alert Content Injection
    CredentialRequest "credential-request" Alert Content Credentials
    NewAccount "new-account" Alert Content Payment
    InvoiceMismatch "invoice-mismatch" Alert Content Payment
    PaymentDiversion "payment-diversion" Alert Content Payment
    ExecutableAttachment "executable-attachment" Alert Content Other
    DeceptiveLink "deceptive-link" Alert Content Impersonation
    DmarcFail "dmarc-fail" Alert Sender Impersonation
    AmbiguousHeaders "ambiguous-headers" Alert Sender Impersonation
    ModelSuspicious "model-suspicious" Alert Model Other
    WardenSuspicious "warden-suspicious" Alert Model Other
    RepliesRejected "replies-rejected" Alert Gate Other
    Unreadable "unreadable" Alert Content Other
    KnownName "known-name" Warning Sender Impersonation
    NewReplyTo "new-reply-to" Warning Sender Payment
    BorrowedName "borrowed-name" Warning Content Impersonation
    DmarcFailUnenforced "dmarc-fail-unenforced" Warning Sender Impersonation
    ImitatesNotice "imitates-notice" Warning Content Impersonation
    CommandNotFromOwner "command-not-from-owner" Warning Sender Impersonation
    CommandUnproven "command-unproven" Warning Sender Impersonation
    CommandWithoutSecret "command-without-secret" Warning Sender Other
    DmarcFailForwarded "dmarc-fail-forwarded" Note Sender Impersonation
    OwnerNameViaRelay "owner-name-via-relay" Note Sender Impersonation
    ReplyToElsewhere "reply-to-elsewhere" Note Sender Other
    MismatchedLink "mismatched-link" Note Content Other
    HiddenText "hidden-text" Note Content Other
    PlainPartUsed "plain-part-used" Note Content Other
    PartNotRead "part-not-read" Note Content Other
    TextRecognised "text-recognised" Note Content Other
    MailCut "mail-cut" Note Content Other
    TextCut "text-cut" Note Model Other
    Ungrounded "ungrounded-summary" Note Gate Other
    WardenUnavailable "warden-unavailable" Note Model Other
    FirstContact "first-contact" Note Sender Other
}
