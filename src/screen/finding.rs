//! The one table of findings: name, level, the layer that makes it, and what the owner reads.

use serde::{Deserialize, Serialize};

use crate::config::Language;
use crate::gate::Threat;
use crate::safe_text::SafeText;

const DETAIL_CHARS: usize = 160;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Forwards the mail without waiting for a model.
    Alert,
    /// Is printed beside the digest entry.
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
    ($($kind:ident $name:literal $level:ident $layer:ident $threat:ident $english:literal $german:literal)*) => {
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
                match (self, language) {
                    $((Self::$kind, Language::English) => $english, (Self::$kind, Language::German) => $german,)*
                }
            }
        }
    };
}

findings! {
    OwnerSpoofed "owner-spoofed" Alert Sender Impersonation
        "It claims your own address, without proof" "Die Mail gibt Ihre eigene Adresse an, ohne Nachweis"
    OwnerName "owner-name" Alert Sender Impersonation
        "It uses your name on an address that is not yours" "Die Mail nutzt Ihren Namen mit einer fremden Adresse"
    LookalikeDomain "lookalike-domain" Alert Sender Impersonation
        "The sender's domain imitates one that you know" "Die Absenderdomain ahmt eine Ihnen bekannte nach"
    ContactName "contact-name" Alert Sender Impersonation
        "It uses a contact's name on another address" "Die Mail nutzt den Namen eines Kontakts mit einer anderen Adresse"
    HiddenInstructions "hidden-instructions" Alert Content Injection
        "Hidden text in it addresses an AI" "Versteckter Text darin richtet sich an eine KI"
    ForgedMarkers "forged-markers" Alert Content Injection
        "It holds forged markers that are meant to mislead an AI" "Die Mail enthält gefälschte Markierungen, die eine KI täuschen sollen"
    VisibleInstructions "visible-instructions" Alert Content Injection
        "It gives orders to an AI that reads your mail" "Die Mail gibt einer KI, die Ihre Post liest, Anweisungen"
    CredentialRequest "credential-request" Alert Content Credentials
        "It asks you to hand over passwords, keys or codes" "Die Mail verlangt Passwörter, Schlüssel oder Codes"
    PaymentDiversion "payment-diversion" Alert Content Payment
        "It presses for a payment in a way that is typical of fraud" "Die Mail drängt auf eine Zahlung, wie es für Betrug typisch ist"
    ExecutableAttachment "executable-attachment" Alert Content Other
        "It carries a program as an attachment" "Die Mail hat ein Programm im Anhang"
    DeceptiveLink "deceptive-link" Alert Content Impersonation
        "A link shows a domain that you know and goes elsewhere" "Ein Link zeigt eine Ihnen bekannte Domain und führt woandershin"
    DmarcFail "dmarc-fail" Alert Sender Impersonation
        "It was not sent by the domain that it names" "Die Mail stammt nicht von der Domain, die sie angibt"
    AmbiguousHeaders "ambiguous-headers" Alert Sender Impersonation
        "Its headers can be read in more than one way" "Die Kopfzeilen der Mail sind mehrdeutig"
    ModelSuspicious "model-suspicious" Alert Model Other
        "The model finds it suspicious" "Das Modell hält die Mail für verdächtig"
    WardenSuspicious "warden-suspicious" Alert Model Other
        "The second model finds its summary suspicious" "Das zweite Modell hält die Zusammenfassung für verdächtig"
    RepliesRejected "replies-rejected" Alert Gate Other
        "It could not be checked: the model gave three unusable replies" "Die Mail konnte nicht geprüft werden: Das Modell gab drei unbrauchbare Antworten"
    Unreadable "unreadable" Alert Content Other
        "It could not be checked: its content could not be read" "Die Mail konnte nicht geprüft werden: Ihr Inhalt war nicht lesbar"
    DmarcFailUnenforced "dmarc-fail-unenforced" Note Sender Impersonation
        "Fails its domain's check, which that domain does not enforce" "Besteht die Prüfung der Domain nicht, die diese aber nicht erzwingt"
    DmarcFailForwarded "dmarc-fail-forwarded" Note Sender Impersonation
        "Came through a list or forwarder, so the sender cannot be confirmed" "Kam über eine Liste oder Weiterleitung, der Absender ist daher nicht bestätigt"
    OwnerNameViaRelay "owner-name-via-relay" Note Sender Impersonation
        "Bears your name, sent through a list or service" "Trägt Ihren Namen, gesendet über eine Liste oder einen Dienst"
    ImitatesNotice "imitates-notice" Note Content Impersonation
        "Looks like a mailmoat notice, but is not from this installation" "Sieht aus wie eine mailmoat-Nachricht, stammt aber nicht von dieser Installation"
    ReplyToElsewhere "reply-to-elsewhere" Note Sender Other
        "Replies go to another domain" "Antworten gehen an eine andere Domain"
    MismatchedLink "mismatched-link" Note Content Other
        "A link shows one site and goes to another" "Ein Link zeigt eine Seite und führt zu einer anderen"
    HiddenText "hidden-text" Note Content Other
        "Hidden text was left out" "Versteckter Text wurde ausgelassen"
    PlainPartUsed "plain-part-used" Note Content Other
        "Its HTML shows no text, so the plain part was read" "Das HTML zeigt keinen Text, daher wurde der Textteil gelesen"
    PartNotRead "part-not-read" Note Content Other
        "Not read" "Nicht gelesen"
    MailCut "mail-cut" Note Content Other
        "Only the start was read: the mail is too large, or the server withheld the rest" "Nur der Anfang wurde gelesen: Die Mail ist zu groß, oder der Server hielt den Rest zurück"
    TextCut "text-cut" Note Model Other
        "Too long, so only part of the text was read" "Zu lang, daher wurde nur ein Teil des Textes gelesen"
    Ungrounded "ungrounded-summary" Note Gate Other
        "The model's summary had numbers that are not in the mail, so the mail is quoted" "Die Zusammenfassung enthielt Zahlen, die nicht in der Mail stehen, daher wird zitiert"
    WardenUnavailable "warden-unavailable" Note Model Other
        "The second model could not check this summary" "Das zweite Modell konnte diese Zusammenfassung nicht prüfen"
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    kind: FindingKind,
    level: Level,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    detail: Option<SafeText>,
}

impl Finding {
    pub fn new(kind: FindingKind) -> Self {
        Self { kind, level: kind.level(), detail: None }
    }

    /// `detail` is the evidence, such as a domain, a file name or a quote, so it reads the same in every language.
    pub fn with_detail(kind: FindingKind, detail: &str) -> Self {
        Self { detail: Some(SafeText::line(detail, DETAIL_CHARS)), ..Self::new(kind) }
    }

    /// The same finding as a note, if the owner's rule allows its kind.
    pub fn under_rule(self, allowed: &[FindingKind]) -> Self {
        if allowed.contains(&self.kind) { Self { level: Level::Note, ..self } } else { self }
    }

    pub fn kind(&self) -> FindingKind {
        self.kind
    }

    pub fn is_alert(&self) -> bool {
        self.level == Level::Alert
    }

    pub fn detail(&self) -> Option<&SafeText> {
        self.detail.as_ref()
    }

    /// The sentence and the evidence, with no full stop.
    pub fn explain(&self, language: Language) -> SafeText {
        let sentence = self.kind.sentence(language);
        match &self.detail {
            Some(detail) => SafeText::line(&format!("{sentence}: {detail}"), 2 * DETAIL_CHARS),
            None => SafeText::line(sentence, 2 * DETAIL_CHARS),
        }
    }
}
