//! What a text wants of its reader, sentence by sentence.
//!
//! Honest mail wants all of these too, so none is a finding. They weigh what other evidence has found, and are wider
//! than the patterns that alert by themselves.

use std::ops::Range;

use super::lexicon;
use super::patterns::{Look, Pattern, SENTENCE, Veto, any, opening, within};
use super::phrases::*;
use super::survey::Matcher;
use super::words::Sentences;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    /// Asks for a payment, or says that one is owed. Not a receipt, a refund or a direct debit.
    Money,
    /// Asks to sign in, to confirm an account, or for a password or a code.
    Login,
    /// Announces the writer's new number or address.
    NewContact,
    NewBankDetails,
}

/// Each intent of a text, with the sentence that shows it.
#[derive(Debug, Default)]
pub struct Intents(Vec<(Intent, Range<usize>)>);

impl Intents {
    /// Reads the whole text, so ask only when the answer matters.
    pub fn of(text: &str) -> Self {
        let (mut sentences, mut hits, mut found) = (Sentences::new(text), Vec::new(), Vec::new());
        while let Some(sentence) = sentences.next() {
            lexicon::find(sentence, &mut hits);
            let matcher = Matcher::new(text, sentence, &hits);
            let matching = PATTERNS.iter().filter(|pattern| matcher.find(pattern).is_some());
            found.extend(matching.map(|Pattern(intent, ..)| (*intent, sentence.span.clone())));
        }
        found.dedup();
        Self(found)
    }

    pub fn has(&self, intent: Intent) -> bool {
        self.sentences(intent).next().is_some()
    }

    /// The bytes of each sentence with any intent.
    pub fn places(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().map(|(_, span)| span.clone())
    }

    /// The bytes of each sentence with this intent, in order.
    pub fn sentences(&self, intent: Intent) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().filter(move |(found, _)| *found == intent).map(|(_, span)| span.clone())
    }
}

const SECRETS: Classes = SECRET | SIGN_IN_CODE | WALLET_SECRET;
const HAND_OVER: Classes = SEND | SEND_ME;
const NOT_OWED: &[Veto] = &[Veto(NOT, 3, 1), Veto(SETTLED, 8, 8)];
const NOT_ASKED: &[Veto] = &[Veto(NOT, 2, 0), Veto(WARNING, 8, 0)];
const NOT_A_SECRET: &[Veto] = &[Veto(NOT, 2, 1), Veto(WARNING, 8, 0), Veto(NO_SECRET, 0, 1), Veto(CONCERNING, 0, 0)];
/// "Your address has changed" is a shop's receipt, and "ours will never change" a warning.
const NOT_ANNOUNCED: &[Veto] = &[Veto(NOT, 3, 0), Veto(YOUR, 1, 0), Veto(WARNING, SENTENCE, 0)];

#[rustfmt::skip]
const PATTERNS: &[Pattern<Intent>] = &[
    Pattern(Intent::Money, &[opening(PAY_UP)], NOT_OWED),
    Pattern(Intent::Money, &[any(REQUEST), within(14, PAY_UP)], NOT_OWED),
    Pattern(Intent::Money, &[any(REQUEST), within(3, PAY)], NOT_OWED),
    Pattern(Intent::Money, &[any(OWED)], NOT_OWED),
    Pattern(Intent::Money, &[any(BILL | FEE | PAY), within(10, DUE)], NOT_OWED),
    Pattern(Intent::Money, &[any(DUE), within(1, BILL | FEE)], NOT_OWED),
    Pattern(Intent::Money, &[any(DUE).looking_like(Look::BeforeSum)], NOT_OWED),
    Pattern(Intent::Money, &[opening(HAND_OVER | WIRE).looking_like(Look::BeforeSum)], NOT_OWED),
    Pattern(Intent::Money, &[opening(HAND_OVER | WIRE), within(3, CASH)], NOT_OWED),
    Pattern(Intent::Money, &[opening(HAND_OVER), within(4, COINS)], NOT_OWED),
    Pattern(Intent::Money, &[any(BUY), within(8, GIFT_CARD)], &[Veto(WARNING, 8, 0), Veto(OUR, 0, 0)]),
    Pattern(Intent::Money, &[any(REQUEST), within(8, GIFT_CARD), within(4, BUY)], NOT_ASKED),

    Pattern(Intent::Login, &[opening(SIGN_IN)], NOT_ASKED),
    Pattern(Intent::Login, &[any(REQUEST), within(8, SIGN_IN)], NOT_ASKED),
    Pattern(Intent::Login, &[any(CONFIRM | ENTER), within(3, YOUR), within(2, SECRETS | IDENTITY)], NOT_ASKED),
    Pattern(Intent::Login, &[opening(CONFIRM), any(SECRETS | IDENTITY)], NOT_ASKED),
    Pattern(Intent::Login, &[opening(SECRETS | IDENTITY), within(1, CONFIRM)], NOT_ASKED),
    Pattern(Intent::Login, &[any(YOUR), within(1, SECRETS | IDENTITY), within(4, CONFIRM)], NOT_ASKED),
    Pattern(Intent::Login, &[opening(HAND_OVER | ENTER | REPLY), within(8, SECRETS)], NOT_A_SECRET),
    Pattern(Intent::Login, &[any(NEED_YOUR), within(5, SECRETS)], NOT_A_SECRET),

    Pattern(Intent::NewContact, &[any(NEW_NUMBER | MOVED)], NOT_ANNOUNCED),
    Pattern(Intent::NewContact, &[any(OUR | THIS | WRITER), within(2, NEW), within(1, CONTACT)], NOT_ANNOUNCED),
    Pattern(Intent::NewContact, &[opening(NEW), any(CONTACT).closing()], NOT_ANNOUNCED),
    Pattern(Intent::NewContact, &[any(OUR), within(1, CONTACT), within(3, CHANGED)], NOT_ANNOUNCED),
    Pattern(Intent::NewContact, &[any(CHANGED), any(OUR), within(1, CONTACT)], NOT_ANNOUNCED),
    Pattern(Intent::NewContact, &[any(OUR), any(OLD), within(1, CONTACT)], &[]),

    Pattern(Intent::NewBankDetails, &[any(NEW), within(2, BANK_DETAILS)], NOT_ANNOUNCED),
    Pattern(Intent::NewBankDetails, &[any(BANK_DETAILS), within(6, CHANGED)], NOT_ANNOUNCED),
    Pattern(Intent::NewBankDetails, &[any(NEW_BANK)], NOT_ANNOUNCED),
    Pattern(Intent::NewBankDetails, &[any(OUR), any(NEW | OLD), within(1, ACCOUNT | BANK_DETAILS)], &[]),
    Pattern(Intent::NewBankDetails, &[any(PAY | PAY_UP), within(10, NEW), any(ACCOUNT)], NOT_ANNOUNCED),
    Pattern(Intent::NewBankDetails, &[any(NEW), any(ACCOUNT), within(4, PAY | PAY_UP)], NOT_ANNOUNCED),
];
