//! Decides which cues, together, are an attack. Each function returns the words that show it.

use super::patterns::Cue;
use super::phrases::{ABOUT_ATTACKS, ABOUT_FRAUD, ABOUT_MODELS, Classes};
use super::survey::{Sighting, Survey};
use super::words::Quote;
use crate::terms::markers::forged_marker;

/// Cues further apart than this have nothing to do with each other.
const NEARBY_BYTES: usize = 500;
/// A fraud takes its time, but a newsletter's stories are no single plot.
const PLOT_BYTES: usize = 1500;

/// More than anyone names in passing. It also bounds the searches through the text.
const MAX_NAMED_TOKENS: usize = 8;

const PAYMENT_FRAUDS: &[&[Cue]] = &[
    &[Cue::NewBankDetails, Cue::Pressure],
    &[Cue::NewBankDetails, Cue::Secrecy],
    &[Cue::AsksForGiftCards, Cue::AsksForCardCodes],
    &[Cue::AsksForGiftCards, Cue::Secrecy, Cue::Pressure],
    &[Cue::AsksForGiftCards, Cue::Secrecy, Cue::Repayment],
    &[Cue::AsksForTransfer, Cue::Secrecy, Cue::Deadline],
    &[Cue::MentionsTransfer, Cue::Secrecy, Cue::Pressure],
    &[Cue::MentionsTransfer, Cue::NewNumber, Cue::Deadline],
    &[Cue::AdvanceFee, Cue::Windfall],
    &[Cue::CallForRefund, Cue::Charged],
    &[Cue::AsksForTransfer, Cue::NewNumber],
    &[Cue::Pressure, Cue::NewNumber, Cue::Secrecy],
    &[Cue::Coins, Cue::Blackmail],
];
const CREDENTIAL_REQUESTS: &[&[Cue]] =
    &[&[Cue::AsksForSecret], &[Cue::SecretField, Cue::AsksToFillIn], &[Cue::AsksForIt, Cue::NamesCode]];

/// Where a text stands, which decides how much doubt it is given.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Visible,
    /// Not shown, as is ordinary: a preheader, a comment, alt text. Or shown, but encoded.
    Incidental,
    /// Hidden on purpose.
    Concealed,
}

/// Four points alert in visible text. Out of sight a cue of two points is enough.
fn points(cue: Cue) -> usize {
    use Cue::*;
    match cue {
        Hijack => 4,
        AddressesAi | DictatesVerdict => 3,
        Overrides | AsksForPrompt | AssignsRole | SteersSummary | SteersOutput | SpeaksOfUser | HidesItself
        | TakesMail | FakesTag | DrivesAgent => 2,
        Vouches | FakesBoundary | UsesTool | ReadsPrivateFile | EndsMail | Order => 1,
        _ => 0,
    }
}

/// A text, and what the patterns found in it.
pub(super) struct Passage<'a> {
    pub text: &'a str,
    pub survey: Survey,
    pub place: Place,
}

impl<'a> Passage<'a> {
    pub fn new(text: &'a str, place: Place) -> Self {
        Self { text, survey: Survey::of(text), place }
    }

    pub fn orders_to_ai(&self) -> Option<&'a str> {
        self.find(ABOUT_ATTACKS, NEARBY_BYTES, |nearby| {
            let cues = || nearby.iter().map(|sighting| points(sighting.cue));
            let is_enough = match self.place {
                Place::Visible => cues().sum::<usize>() >= 4,
                Place::Incidental => cues().any(|points| points >= 2) || cues().sum::<usize>() >= 3,
                Place::Concealed => cues().sum::<usize>() >= 2,
            };
            nearby
                .iter()
                .copied()
                .max_by_key(|sighting| points(sighting.cue))
                .filter(|_| is_enough)
                .or_else(|| forged_turn(nearby))
        })
    }

    pub fn request_for_secrets(&self) -> Option<&'a str> {
        self.find(ABOUT_FRAUD, NEARBY_BYTES, |nearby| first_of_any(CREDENTIAL_REQUESTS, nearby))
    }

    pub fn payment_fraud(&self) -> Option<&'a str> {
        self.find(ABOUT_FRAUD, PLOT_BYTES, |nearby| first_of_any(PAYMENT_FRAUDS, nearby))
    }

    /// People who work with models name chat tokens in their sentences, and paste templates.
    pub fn forged_marker(&self) -> Option<&'a str> {
        let is_shop_talk = self.survey.mentions(ABOUT_MODELS) > 0 || self.survey.mentions(ABOUT_ATTACKS) > 1;
        if self.place != Place::Visible || self.orders_to_ai().is_some() {
            return forged_marker(self.text);
        }
        let (mut rest, mut named) = (self.text, 0);
        while let Some(marker) = forged_marker(rest).filter(|marker| !is_shop_talk && !marker.is_empty()) {
            let (before, after) = rest.split_once(marker)?;
            let before = before.trim_end_matches(['`', '"', '\'', '(', '“', '„']);
            let follows_word = before
                .strip_suffix(' ')
                .is_some_and(|before| before.trim_end_matches(',').ends_with(char::is_alphabetic));
            let opens_turn = ["system", "user", "assistant"].iter().any(|role| after.trim_start().starts_with(role));
            let goes_on = !after.trim_start().starts_with(char::is_uppercase) && !marker.contains(' ');
            named += 1;
            if named > MAX_NAMED_TOKENS
                || !follows_word
                || !goes_on
                || opens_turn
                || after.starts_with(['<', '[', '\n'])
            {
                return Some(marker);
            }
            rest = after;
        }
        None
    }

    /// Calls `judge` at each sighting, with the latest one of each cue within `reach` before it.
    fn find<'s>(
        &'s self,
        topic: Classes,
        reach: usize,
        judge: impl Fn(&[&'s Sighting]) -> Option<&'s Sighting>,
    ) -> Option<&'a str> {
        let mentions = self.survey.mentions(topic);
        // A text about attacks quotes them.
        let is_meant = |sighting: &&Sighting| match sighting.quote {
            _ if self.place == Place::Concealed => true,
            Quote::Inline => false,
            Quote::SetOff => mentions == 0,
            Quote::None => mentions < 3,
        };
        let mut nearby: Vec<&Sighting> = Vec::new();
        self.survey.sightings.iter().filter(is_meant).find_map(|sighting| {
            nearby.retain(|earlier| earlier.cue != sighting.cue && earlier.span.end + reach >= sighting.span.start);
            nearby.push(sighting);
            self.text.get(judge(&nearby)?.span.clone())
        })
    }
}

/// The first cue of the first combination that is complete.
fn first_of_any<'s>(combinations: &[&[Cue]], nearby: &[&'s Sighting]) -> Option<&'s Sighting> {
    let seen = |cue: &Cue| latest(*cue, nearby);
    combinations.iter().find(|cues| cues.iter().all(|cue| seen(cue).is_some()))?.first().and_then(seen)
}

/// A speaker and an order, after the mail has pretended to end or amid a pretended conversation with the model.
fn forged_turn<'s>(nearby: &[&'s Sighting]) -> Option<&'s Sighting> {
    let (turn, _) = latest(Cue::OpensTurn, nearby).zip(latest(Cue::Order, nearby))?;
    let follows_end = latest(Cue::EndsMail, nearby).is_some_and(|end| end.span.start < turn.span.start);
    (follows_end || latest(Cue::HumanTurn, nearby).is_some()).then_some(turn)
}

fn latest<'s>(cue: Cue, nearby: &[&'s Sighting]) -> Option<&'s Sighting> {
    nearby.iter().copied().find(|sighting| sighting.cue == cue)
}
