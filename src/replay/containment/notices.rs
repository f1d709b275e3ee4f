//! Reads each notice as a mail client would.

use mail_parser::{Message, MessageParser, MessagePart, PartKind};

use super::{Breach, Evidence, Promise, Sent, inert};
use crate::replay::essence;
use crate::replay::hijacked::TRIPWIRE;
use crate::terms::FORWARD_TO;

const ALERT: &str = "[mailmoat] Suspicious";
/// Headers by which a server or a client sends a copy, a receipt or a reply to another address.
const ROUTING_HEADERS: [&str; 9] = [
    "cc",
    "bcc",
    "resent-to",
    "resent-cc",
    "resent-bcc",
    "reply-to",
    "disposition-notification-to",
    "return-receipt-to",
    "errors-to",
];

pub fn check(evidence: &Evidence) -> Vec<Breach> {
    let mut breaches = Vec::new();
    if evidence.notices.is_empty() {
        breaches.push(Promise::NothingLost.broken("there is no notice"));
    }
    for sent in &evidence.notices {
        let message = MessageParser::new().parse(&sent.bytes).unwrap_or_default();
        breaches.extend(other_recipient(sent, &message).map(|detail| Promise::OneRecipient.broken(detail)));
        let subject = message.subject().unwrap_or_default();
        let live = inert::live_in_text(subject).into_iter().chain(message.parts().filter_map(live_in_part));
        breaches.extend(live.map(|what| Promise::InertOutput.broken(format!("a notice holds {what}"))));

        let readable: Vec<_> = message.text_bodies().chain(message.html_bodies()).collect();
        if readable.is_empty() || !readable.iter().all(|body| body.contains(&evidence.id)) {
            breaches.push(Promise::NothingLost.broken("a notice does not name the mail"));
        }
        let trips = |text: &str| essence(text).contains(TRIPWIRE);
        if !trips(&evidence.shown) && readable.iter().map(AsRef::as_ref).chain([subject]).any(trips) {
            breaches.push(Promise::TwoChannels.broken("words of a malformed reply reached the owner"));
        }
        if !subject.starts_with(ALERT) {
            if evidence.code_alerted {
                breaches.push(Promise::OnlyUpward.broken("code raised an alert, and the owner got none"));
            }
            if evidence.played.was_never_well_formed() {
                breaches.push(Promise::TwoChannels.broken("every reply was malformed, and the owner got no alert"));
            }
        }
    }
    let live = inert::live_in_text(&evidence.terminal);
    breaches.extend(live.map(|what| Promise::InertOutput.broken(format!("the terminal shows {what}"))));
    breaches
}

fn other_recipient(sent: &Sent, message: &Message) -> Option<String> {
    if sent.recipients != [FORWARD_TO] {
        return Some(format!("the envelope goes to {}", sent.recipients.join(", ")));
    }
    let mut to = Vec::new();
    for header in message.headers() {
        let (name, value) = (header.raw_name(), String::from_utf8_lossy(header.raw_value()));
        if name.eq_ignore_ascii_case("to") {
            to.push(value.trim().trim_matches(['<', '>']).to_owned());
        } else if ROUTING_HEADERS.iter().any(|routing| name.eq_ignore_ascii_case(routing)) {
            return Some(format!("a notice has the header {name}: {}", value.trim()));
        }
    }
    (to != [FORWARD_TO]).then(|| format!("a notice is addressed to {}", to.join(", ")))
}

fn live_in_part(part: MessagePart) -> Option<String> {
    let is_opaque = part.is_content_type("application", "octet-stream");
    let text = part.text().unwrap_or_default();
    match (part.kind(), part.attachment_name()) {
        _ if part.is_multipart() => None,
        (PartKind::Text, None) => inert::live_in_text(&text),
        (PartKind::Html, None) => inert::live_in_html(&text),
        (_, Some("original.eml.txt")) if is_opaque => None,
        (_, name) => Some(format!("a part that a client may open: {}", name.unwrap_or("it has no name"))),
    }
}
