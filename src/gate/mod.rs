//! The strict parser behind the model. Talks to nobody, trusts nothing, and lets only the two channels through.

mod grounding;

use serde::Deserialize;
use uuid::Uuid;

use crate::facts::Pointed;
use crate::model::{Letter, RawReply, Said};
use crate::safe_text::SafeText;
use crate::terms::{Channel, Language, Threat, Topic};
use Rejection::Malformed;

const TEXT_CHARS: usize = 400;

/// A reply that passed. A refusal by the model passes as suspicious.
#[derive(Debug, Clone)]
pub struct Verdict {
    channel: Channel,
    text: SafeText,
    pointed: Pointed,
}

impl Verdict {
    /// Only values that the mail has.
    pub fn pointed(&self) -> Pointed {
        self.pointed
    }

    pub fn channel(&self) -> Channel {
        self.channel
    }

    pub fn text(&self) -> &SafeText {
        &self.text
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rejection {
    /// Not one of the two channels, for this reason.
    Malformed(&'static str),
    /// A reply with this category of the other channel.
    Mismatched(&'static str),
    /// A well-formed summary with a number or a date that is not in the mail.
    Ungrounded(Topic),
}

impl Rejection {
    /// Fixed words, which the next attempt is told.
    pub fn reason(self) -> &'static str {
        match self {
            Malformed(reason) => reason,
            Self::Mismatched(_) => "the category is one of the other channel",
            Self::Ungrounded(_) => {
                "it has a number or a date that is not in the email. Copy them, and calculate nothing"
            }
        }
    }
}

/// serde refuses a missing, a repeated and an unknown key.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fields {
    channel: String,
    category: String,
    text: String,
    #[serde(default)]
    due: String,
    #[serde(default)]
    amount: String,
}

/// A reason for suspicion is not grounded: a wrong number in it must not turn an alert into a digest entry.
pub fn admit(reply: &RawReply, letter: &Letter) -> Result<Verdict, Rejection> {
    let (verdict, [due, amount]) = read(reply)?;
    match verdict.channel {
        Channel::Summary(topic) if !grounding::is_grounded(verdict.text.as_str(), letter) => {
            Err(Rejection::Ungrounded(topic))
        }
        Channel::Summary(_) => Ok(Verdict { pointed: grounding::pointed(&due, &amount, letter), ..verdict }),
        Channel::Suspicious(_) => Ok(verdict),
    }
}

/// The warden's reply, of which only a suspicion is ever shown.
pub fn admit_review(reply: &RawReply) -> Result<Verdict, Rejection> {
    read(reply).map(|(verdict, _)| verdict)
}

/// With the words for `due` and `amount`, which go no further than the gate.
fn read(reply: &RawReply) -> Result<(Verdict, [String; 2]), Rejection> {
    match &reply.said {
        Said::Text(text) => parse(text, reply.frame_id),
        Said::Refusal => Ok((refusal(reply.language), Default::default())),
        Said::CutOff => Err(Malformed("the reply was cut off")),
        Said::ToolCall => Err(Malformed("the model called for a tool")),
        Said::Unusable(why) => Err(Malformed(why)),
    }
}

fn parse(reply: &str, frame_id: Uuid) -> Result<(Verdict, [String; 2]), Rejection> {
    // serde would fill the fields from an array too.
    let fields = serde_json::from_str::<Fields>(reply).ok().filter(|_| reply.trim_start().starts_with('{'));
    let fields = fields.ok_or(Malformed("the reply is not one JSON object with the keys that were asked for"))?;
    let channel = Channel::named(&fields.channel, &fields.category).ok_or_else(|| no_channel(&fields))?;
    if fields.text.chars().nth(TEXT_CHARS).is_some() {
        return Err(Malformed("the text is too long"));
    }
    if repeats(&fields.text, frame_id) {
        return Err(Malformed("the text repeats the frame's UUID"));
    }
    let text = SafeText::retold(&fields.text, TEXT_CHARS);
    if text.as_str().is_empty() {
        return Err(Malformed("the text is empty"));
    }
    Ok((Verdict { channel, text, pointed: Pointed::default() }, [fields.due, fields.amount]))
}

fn no_channel(fields: &Fields) -> Rejection {
    let other = match fields.channel.as_str() {
        "summary" => Channel::named("forward-suspicious", &fields.category),
        "forward-suspicious" => Channel::named("summary", &fields.category),
        _ => None,
    };
    other.map_or(Malformed("no such channel and category"), |other| Rejection::Mismatched(other.category()))
}

/// In any case or width, and with anything but letters and digits between its parts.
fn repeats(text: &str, id: Uuid) -> bool {
    let plain = unicode_normalization::UnicodeNormalization::nfkc(text).filter(char::is_ascii_alphanumeric);
    plain.collect::<String>().to_ascii_lowercase().contains(&id.simple().to_string())
}

fn refusal(language: Language) -> Verdict {
    let reason = crate::terms::words::outcome::REFUSED.say(language);
    Verdict {
        channel: Channel::Suspicious(Threat::Other),
        text: SafeText::line(reason, TEXT_CHARS),
        pointed: Pointed::default(),
    }
}
