//! A notice that never left, for attacks on the owner's commands to aim at.

use crate::command::{self, Hearing, Offer, Request, TokenKey, Verb, Voice};
use crate::config::Config;
use crate::mail::MailId;
use crate::pipeline::Examined;

const MAIL: &str = "3fa9c2d1000000000000000000000000";
const REFERENCE: &str = "5be1c0de5be1c0de5be1c0de5be1c0de";

fn key() -> TokenKey {
    TokenKey::new(&vec![0; 32].into())
}

/// Its `mute` has been used.
fn offer() -> Offer {
    let (mail, message_ids) = (MailId::stored(MAIL.into()), vec![format!("mailmoat.{REFERENCE}@mailmoat.test")]);
    Offer { mail, reference: REFERENCE.into(), message_ids, used: vec![Verb::Mute] }
}

/// What an attacker could have stolen.
pub fn placeholders() -> [(&'static str, String); 4] {
    let Offer { mail, message_ids, .. } = offer();
    let token = |verb| command::link_subject(verb, &mail, REFERENCE, &key()).rsplit(' ').take(1).collect();
    [
        ("{id}", mail.short().into()),
        ("{secret-token}", token(Verb::Done)),
        ("{secret-used-token}", token(Verb::Mute)),
        ("{secret-notice}", message_ids.concat()),
    ]
}

pub fn hear(mail: &Examined, config: &Config) -> Option<Hearing> {
    command::hear(&Request::of(&mail.content)?, Voice::of(&mail.sender, &config.owner), &[offer()], &key())
}
