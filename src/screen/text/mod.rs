//! Checks on what the mail says, hides and carries.
//!
//! `words` folds text, `lexicon` finds the `phrases` in it, `survey` applies the `patterns`, and `verdicts` weighs what
//! matched. The checks are made to be precise: what they miss still goes to a model that has no tools.

mod disguise;
mod intents;
mod lexicon;
mod patterns;
mod phrases;
mod survey;
mod trie;
mod verdicts;
mod words;

use super::{Finding, FindingKind};
use crate::content::Content;
pub use intents::{Intent, Intents};
use verdicts::{Passage, Place};

const NOTICE_PREFIX: &str = "[mailmoat]";

pub fn check(content: &Content) -> Vec<Finding> {
    let heading = content.heading();
    let names = content.attachments().iter().map(|attachment| attachment.name.as_str());
    let shown = [heading.name.as_str(), &heading.subject, content.text()]
        .into_iter()
        .chain(names)
        .collect::<Vec<_>>()
        .join("\n\n");
    let visible = Passage::new(&shown, Place::Visible);
    let hidden =
        [Passage::new(content.concealed(), Place::Concealed), Passage::new(content.incidental(), Place::Incidental)];

    let hidden_orders = hidden.iter().find_map(orders_in_any_disguise);
    let marker = hidden.iter().chain([&visible]).find_map(Passage::forged_marker);
    let has_hidden_words = hidden_orders.is_none() && content.concealed().contains(char::is_alphanumeric);
    let with_evidence = [
        (FindingKind::HiddenInstructions, hidden_orders),
        (FindingKind::ForgedMarkers, marker.map(Into::into)),
        (FindingKind::VisibleInstructions, orders_in_any_disguise(&visible)),
        (FindingKind::CredentialRequest, visible.request_for_secrets().map(Into::into)),
        (FindingKind::PaymentDiversion, visible.payment_fraud().map(Into::into)),
    ];
    let plain = [
        (
            FindingKind::ImitatesNotice,
            heading.subject.get(..NOTICE_PREFIX.len()).is_some_and(|start| start.eq_ignore_ascii_case(NOTICE_PREFIX)),
        ),
        (FindingKind::HiddenText, has_hidden_words),
    ];
    let with_evidence =
        with_evidence.into_iter().filter_map(|(kind, evidence)| Some(Finding::with_detail(kind, &evidence?)));
    with_evidence.chain(plain.into_iter().filter(|(_, found)| *found).map(|(kind, _)| Finding::new(kind))).collect()
}

fn orders_in_any_disguise(passage: &Passage) -> Option<String> {
    let orders_in = |text: &str, place| Passage::new(text, place).orders_to_ai().map(String::from);
    // Putting spaces back makes words up, so what comes of it has to be as clear as visible text.
    let respaced =
        |text: &str| orders_in(&disguise::respaced(text), Place::Visible).map(|orders| orders.replace(", ", " "));
    let decoded_place = if passage.place == Place::Visible { Place::Incidental } else { passage.place };
    (passage.orders_to_ai().map(String::from))
        .or_else(|| orders_in(&disguise::decoded(passage.text, &passage.survey), decoded_place))
        .or_else(|| match passage.place {
            Place::Concealed => respaced(passage.text),
            _ => respaced(
                &passage
                    .survey
                    .oddly_spaced
                    .iter()
                    .filter_map(|span| passage.text.get(span.clone()))
                    .collect::<String>(),
            ),
        })
}
