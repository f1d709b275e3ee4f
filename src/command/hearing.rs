//! Decides what is obeyed: only from the owner, only with a secret from a notice, and only once.

use super::request::{Form, Order};
use super::{Request, TokenKey, Verb};
use crate::config::Owner;
use crate::mail::MailId;
use crate::sender::{Sender, Standing};
use crate::terms::FindingKind;

/// Who makes a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Voice(Proof);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Proof {
    Owner,
    OwnersAddressOnly,
    None,
}

impl Voice {
    pub fn of(sender: &Sender, owner: &Owner) -> Self {
        Self(match sender.standing() {
            Standing::Owner => Proof::Owner,
            _ if owner.addresses().any(|address| address == sender.address()) => Proof::OwnersAddressOnly,
            _ => Proof::None,
        })
    }

    /// For a mail in the Sent folder. Gmail files a forgery there too, but that one came from outside.
    pub fn in_sent(sender: &Sender, owner: &Owner) -> Self {
        match Self::of(sender, owner) {
            Self(Proof::OwnersAddressOnly) if sender.has_no_outside_edge() => Self(Proof::Owner),
            voice => voice,
        }
    }
}

/// That one of our notices named one mail.
#[derive(Debug, Clone)]
pub struct Offer {
    pub mail: MailId,
    /// The notice's secret: the random part of its Message-ID, which also stands in its last line.
    pub reference: String,
    /// Its Message-ID, and any by which a provider replaced it.
    pub message_ids: Vec<String>,
    /// What has been obeyed on this offer.
    pub used: Vec<Verb>,
}

/// An order that is to be obeyed.
#[derive(Debug, PartialEq, Eq)]
pub struct Grant {
    verb: Verb,
    mail: MailId,
    reference: String,
}

impl Grant {
    pub fn verb(&self) -> Verb {
        self.verb
    }

    pub fn mail(&self) -> &MailId {
        &self.mail
    }

    pub fn reference(&self) -> &str {
        &self.reference
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Hearing {
    pub grants: Vec<Grant>,
    /// Why an order was refused. The mail is then judged like any other. An owner's repeat is dropped without one.
    pub refusal: Option<FindingKind>,
}

/// `offers` are those of the mails that the request names. `None` if its lines only happen to look like commands.
pub fn hear(request: &Request, Voice(proof): Voice, offers: &[Offer], key: &TokenKey) -> Option<Hearing> {
    let refused = |kind| Some(Hearing { grants: Vec::new(), refusal: Some(kind) });
    match proof {
        Proof::None if offers.is_empty() && matches!(request.form, Form::Reply { .. }) => return None,
        Proof::None => return refused(FindingKind::CommandNotFromOwner),
        Proof::OwnersAddressOnly => return refused(FindingKind::CommandUnproven),
        Proof::Owner => {}
    }
    let mut hearing = Hearing { grants: Vec::new(), refusal: None };
    for order in &request.orders {
        let proven: Vec<_> = offers.iter().filter(|offer| has_secret_of(offer, order, request, key)).collect();
        // A stranger can give their mail an ID that starts like another's.
        let Some(offer) = proven.first().filter(|first| proven.iter().all(|offer| offer.mail == first.mail)) else {
            hearing.refusal = Some(FindingKind::CommandWithoutSecret);
            continue;
        };
        let grant = Grant { verb: order.verb, mail: offer.mail.clone(), reference: offer.reference.clone() };
        if proven.iter().all(|offer| !offer.used.contains(&order.verb)) && !hearing.grants.contains(&grant) {
            hearing.grants.push(grant);
        }
    }
    Some(hearing)
}

fn has_secret_of(offer: &Offer, order: &Order, request: &Request, key: &TokenKey) -> bool {
    let answers_it = request.answers.iter().any(|id| offer.message_ids.contains(id));
    offer.mail.as_str().starts_with(&order.id)
        && match &request.form {
            // An answer to any other mail may have taken over that mail's subject.
            Form::Link { token } => {
                (request.answers.is_empty() || answers_it) && key.made(token, order.verb, &offer.mail, &offer.reference)
            }
            Form::Reply { quoted } => answers_it || !request.answers.is_empty() && quoted.contains(&offer.reference),
        }
}
