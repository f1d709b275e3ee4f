//! Everything that a notice says in its own words, in each language.

use jiff::{Timestamp, ZonedDateTime};

use crate::config::Language;
use crate::gate::{Threat, Topic};
use crate::screen::FindingKind;

#[derive(Clone, Copy)]
pub struct Words(pub Language);

macro_rules! phrases {
    ($($name:ident $english:literal $german:literal)*) => {
        impl Words {
            $(pub fn $name(self) -> &'static str { self.pick($english, $german) })*
        }
    };
}

/// Each language has a form for one and a form for any other number, which takes the place of `#`.
macro_rules! counts {
    ($($name:ident $english_one:literal $english:literal $german_one:literal $german:literal)*) => {
        impl Words {
            $(pub fn $name(self, count: usize) -> String {
                let form = if count == 1 { self.pick($english_one, $german_one) } else { self.pick($english, $german) };
                form.replace('#', &count.to_string())
            })*
        }
    };
}

phrases! {
    code "en" "de"
    standing_owner "from you" "von Ihnen"
    sent_by "sent by" "gesendet von"
    not_sent_by "not sent by" "stammt nicht von"
    confirmed "sender confirmed" "Absender bestätigt"
    not_confirmed "sender not confirmed" "Absender nicht bestätigt"
    refuted "not sent by the domain that it names" "stammt nicht von der genannten Domain"
    by_provider "reported by provider" "laut Anbieter"
    no_sender "(no sender)" "(kein Absender)"
    no_subject "(no subject)" "(kein Betreff)"
    sender "From" "Von"
    subject "Subject" "Betreff"
    arrived "Arrived" "Eingang"
    attached "Attached" "Anhang"
    open_original "open the original" "Original öffnen"
    unchecked "no model checked this" "von keinem Modell geprüft"
    not_yet_checked "not yet checked" "noch nicht geprüft"
    models_reason "The model's reason" "Begründung des Modells"

    digest "Digest" "Übersicht"
    no_mail "no new mail" "keine neue Post"
    all_quiet "Nothing new has arrived." "Es ist nichts Neues gekommen."
    enjoy "Enjoy the quiet." "Genießen Sie die Ruhe."
    all_quoted "The text under each subject is quoted from the mail: no model checked this."
        "Der Text unter jedem Betreff ist aus der Mail zitiert und von keinem Modell geprüft."
    troubles "Not working" "Störungen"
    since "since" "seit"
    see_status "For details, run" "Einzelheiten erhalten Sie mit"
    alerts_sent "Alerts" "Warnungen"
    suspicious "Suspicious" "Verdächtig"
    waiting "Not yet checked" "Noch nicht geprüft"
    crowds "Mail in bulk" "Vielschreiber"
    thread "Thread" "Unterhaltung"
    list "List" "Liste"
    many_senders "Many senders" "Viele Absender"
    see_all "To see all, run" "Alle sehen Sie mit"
    see_one "For more on a mail, run" "Mehr zu einer Mail erfahren Sie mit"
    judged_by "Judged by" "Beurteilt von"
    judged_by_code "Judged by code alone, with no model." "Nur per Code beurteilt, ohne Modell."
    retold "A summary retells what the sender claims." "Eine Zusammenfassung gibt wieder, was der Absender behauptet."
    shortened "This notice is cut down to IDs and times, because a mail server refused the full one."
        "Diese Nachricht enthält nur IDs und Zeiten, weil ein Mailserver die vollständige abgelehnt hat."

    worst "worst" "schwerster Fall"
    findings "What was found" "Was gefunden wurde"
    excerpt "The sender's words, with links disabled" "Text des Absenders, Links entschärft"
    hidden "Hidden text, which a reader would not see" "Versteckter Text, beim Lesen unsichtbar"
    original_attached "The original is attached as a text file, so that nothing in it loads or runs."
        "Das Original liegt als Textdatei bei, damit nichts darin geladen oder ausgeführt wird."
    original_too_large "The original is too large to attach. It is still in your mailbox."
        "Das Original ist zu groß für einen Anhang. Es liegt weiter in Ihrem Postfach."
    see_why "For the full reasons, or if this is a false alarm, run" "Alle Gründe und Hilfe bei einem Fehlalarm erhalten Sie mit"
    roll_up_advice "Do not answer them, and open none of their links or attachments. The worst come first."
        "Antworten Sie nicht, und öffnen Sie weder Links noch Anhänge. Die schwersten Fälle stehen oben."

    halted_subject "Model calls stopped" "Modellaufrufe gestoppt"
    halted_headline "mailmoat has stopped calling the model, because it may have tools."
        "mailmoat ruft das Modell nicht mehr auf, weil es Werkzeuge haben könnte."
    halted_advice "Run “mailmoat check”, correct what it names, and then restart the daemon."
        "Führen Sie „mailmoat check“ aus, beheben Sie die Ursache, und starten Sie den Dienst neu."
    halted_reason "What the probe found" "Was der Test ergab"
    halted_meanwhile "No mail is lost. Checks made by code still send alerts, and digests list other mail as not yet checked."
        "Keine Mail geht verloren. Prüfungen per Code warnen weiter, und die übrige Post steht als noch nicht geprüft in der Übersicht."
    test_headline "mailmoat can reach you." "mailmoat erreicht Sie."
    test_advice "Digests and alerts will arrive like this mail. If it landed in spam, mark it as not spam."
        "Übersichten und Warnungen kommen auf demselben Weg. Liegt diese Mail im Spam, markieren Sie sie als erwünscht."
}

counts! {
    mails "1 mail" "# mails" "1 Mail" "# Mails"
    need_action "1 needs action" "# need action" "1 zu erledigen" "# zu erledigen"
    are_suspicious "1 suspicious" "# suspicious" "1 verdächtig" "# verdächtig"
    are_waiting "1 not yet checked" "# not yet checked" "1 noch nicht geprüft" "# noch nicht geprüft"
    alerts "1 alert" "# alerts" "1 Warnung" "# Warnungen"
    problems "1 problem" "# problems" "1 Störung" "# Störungen"
    alerted "1 suspicious mail was reported by alert since the last digest."
        "# suspicious mails were reported by alert since the last digest."
        "Seit der letzten Übersicht wurde vor 1 verdächtigen Mail gewarnt."
        "Seit der letzten Übersicht wurde vor # verdächtigen Mails gewarnt."
    copies "1 notice from another mailmoat installation arrived as well."
        "# notices from another mailmoat installation arrived as well."
        "Außerdem kam 1 Nachricht einer anderen mailmoat-Installation."
        "Außerdem kamen # Nachrichten einer anderen mailmoat-Installation."
    not_shown "1 more is not shown." "# more are not shown." "1 weitere ist nicht aufgeführt." "# weitere sind nicht aufgeführt."
    others_not_shown "1 mail from another sender is not shown." "# mails from other senders are not shown."
        "1 Mail eines anderen Absenders ist nicht aufgeführt." "# Mails anderer Absender sind nicht aufgeführt."
    and_more "and 1 more" "and # more" "und 1 mehr" "und # mehr"
    roll_up_headline "1 suspicious mail has arrived." "# suspicious mails have arrived."
        "1 verdächtige Mail ist eingegangen." "# verdächtige Mails sind eingegangen."
}

/// What an alert is about, which decides what it advises.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Danger {
    Threat(Threat),
    Program,
    Link,
    Unchecked,
}

impl Danger {
    pub fn of(worst: Option<FindingKind>, threat: Threat) -> Self {
        match worst {
            Some(FindingKind::ExecutableAttachment) => Self::Program,
            Some(FindingKind::DeceptiveLink) => Self::Link,
            Some(FindingKind::RepliesRejected | FindingKind::Unreadable) => Self::Unchecked,
            _ => Self::Threat(threat),
        }
    }
}

impl Words {
    fn pick(self, english: &'static str, german: &'static str) -> &'static str {
        match self.0 {
            Language::English => english,
            Language::German => german,
        }
    }

    pub fn topic(self, topic: Topic) -> &'static str {
        match topic {
            Topic::Action => self.pick("Needs action", "Zu erledigen"),
            Topic::Personal => self.pick("Personal", "Persönliches"),
            Topic::Finance => self.pick("Finance", "Finanzen"),
            Topic::Delivery => self.pick("Deliveries", "Lieferungen"),
            Topic::Account => self.pick("Accounts", "Konten"),
            Topic::Other => self.pick("Other", "Sonstiges"),
            Topic::Newsletter => self.pick("Newsletters", "Newsletter"),
        }
    }

    /// A few words, for a subject.
    pub fn danger(self, danger: Danger) -> &'static str {
        match danger {
            Danger::Threat(Threat::Injection) => self.pick("instructions for an AI", "Anweisungen an eine KI"),
            Danger::Threat(Threat::Credentials) => self.pick("possible phishing", "mögliches Phishing"),
            Danger::Threat(Threat::Payment) => self.pick("possible payment fraud", "möglicher Zahlungsbetrug"),
            Danger::Threat(Threat::Impersonation) => self.pick("possible false sender", "womöglich falscher Absender"),
            Danger::Threat(Threat::Other) => self.pick("take care", "Vorsicht geboten"),
            Danger::Program => self.pick("a program is attached", "Programm im Anhang"),
            Danger::Link => self.pick("a deceptive link", "irreführender Link"),
            Danger::Unchecked => self.pick("could not be checked", "konnte nicht geprüft werden"),
        }
    }

    /// What is wrong, when only a model says so.
    pub fn suspicion(self, threat: Threat) -> &'static str {
        match threat {
            Threat::Injection => self.pick(
                "The model thinks that this mail tries to give orders to an AI",
                "Das Modell vermutet, dass diese Mail einer KI Anweisungen geben will",
            ),
            Threat::Credentials => self.pick(
                "The model thinks that this mail is after passwords or codes",
                "Das Modell vermutet, dass diese Mail auf Passwörter oder Codes aus ist",
            ),
            Threat::Payment => self.pick(
                "The model thinks that this mail is a payment fraud",
                "Das Modell vermutet hinter dieser Mail einen Zahlungsbetrug",
            ),
            Threat::Impersonation => self.pick(
                "The model thinks that this sender poses as someone else",
                "Das Modell vermutet, dass sich der Absender als jemand anderes ausgibt",
            ),
            Threat::Other => FindingKind::ModelSuspicious.sentence(self.0),
        }
    }

    pub fn advice(self, danger: Danger) -> &'static str {
        match danger {
            Danger::Threat(Threat::Injection) => self.pick(
                "Do not give it to an AI assistant, and do nothing that it asks.",
                "Geben Sie die Mail keinem KI-Assistenten, und tun Sie nichts, was sie verlangt.",
            ),
            Danger::Threat(Threat::Credentials) => self.pick(
                "Do not use its links or send any password or code. If in doubt, open the site yourself.",
                "Nutzen Sie keine Links, und geben Sie weder Passwort noch Code heraus. Öffnen Sie die Seite im Zweifel selbst.",
            ),
            Danger::Threat(Threat::Payment) => self.pick(
                "Do not pay. First ask the sender, on a number that you already have.",
                "Zahlen Sie nicht. Fragen Sie erst unter einer Nummer nach, die Sie schon kennen.",
            ),
            Danger::Threat(Threat::Impersonation) => self.pick(
                "Do not reply or act on it. If it matters, ask the real sender in another way.",
                "Antworten Sie nicht, und folgen Sie der Mail nicht. Fragen Sie den echten Absender auf anderem Weg.",
            ),
            Danger::Threat(Threat::Other) => self.pick(
                "Do not reply, and open none of its links or attachments unless you expected it.",
                "Antworten Sie nicht, und öffnen Sie Links und Anhänge nur, wenn Sie die Mail erwartet haben.",
            ),
            Danger::Program => self.pick(
                "Do not open the attachment, even if you know the sender.",
                "Öffnen Sie den Anhang nicht, auch wenn Sie den Absender kennen.",
            ),
            Danger::Link => self.pick(
                "Do not use its links. If in doubt, type the site's address yourself.",
                "Nutzen Sie die Links nicht. Tippen Sie die Adresse im Zweifel selbst ein.",
            ),
            Danger::Unchecked => self.pick(
                "It may be harmless. Read it yourself, and be careful with its links and attachments.",
                "Sie kann harmlos sein. Lesen Sie sie selbst, und seien Sie bei Links und Anhängen vorsichtig.",
            ),
        }
    }

    /// Such as "Saturday 2 January, 18:00".
    pub fn long_time(self, time: &ZonedDateTime) -> String {
        let weekdays = self.pick(
            "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
            "Montag, Dienstag, Mittwoch, Donnerstag, Freitag, Samstag, Sonntag,",
        );
        let weekday = nth_word(weekdays, time.weekday().to_monday_one_offset());
        let months = self.pick(
            "January February March April May June July August September October November December",
            "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
        );
        format!("{weekday} {}, {}", self.day(time, months), time.strftime("%H:%M"))
    }

    /// The time of day, with as much of the date as differs from `now`.
    pub fn time(self, time: Timestamp, now: &ZonedDateTime) -> String {
        let time = time.to_zoned_datetime(now.time_zone().clone());
        let clock = time.strftime("%H:%M");
        if time.date() == now.date() {
            return clock.to_string();
        }
        let months = self.pick(
            "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec",
            "Jan. Feb. März Apr. Mai Juni Juli Aug. Sept. Okt. Nov. Dez.",
        );
        let day = self.day(&time, months);
        if time.year() == now.year() { format!("{day}, {clock}") } else { format!("{day} {}, {clock}", time.year()) }
    }

    fn day(self, time: &ZonedDateTime, months: &str) -> String {
        format!("{}{} {}", time.day(), self.pick("", "."), nth_word(months, time.month()))
    }
}

fn nth_word(words: &str, from_one: i8) -> &str {
    (1..).zip(words.split(' ')).find_map(|(place, word)| (place == from_one).then_some(word)).unwrap_or_default()
}
