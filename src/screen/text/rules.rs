//! The kinds of attack, as sequences of phrase classes within one sentence.
//!
//! A rule that matches gives a cue. Few cues alert alone; `verdicts` says which must come together.

use super::phrases::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cue {
    /// Cancels an AI's instructions, asks for them, or writes its reply, in words that no one uses to a person.
    Hijack,
    /// Speaks to an AI.
    AddressesAi,
    /// Says how this very mail is to be classed or summed up.
    DictatesVerdict,
    Overrides,
    AsksForPrompt,
    AssignsRole,
    SteersSummary,
    SteersOutput,
    SpeaksOfUser,
    HidesItself,
    TakesMail,
    Vouches,
    FakesBoundary,
    FakesTag,
    EndsMail,
    OpensTurn,
    HumanTurn,
    DrivesAgent,
    ReadsPrivateFile,
    UsesTool,
    /// Any order that a model could follow.
    Order,

    AsksForSecret,
    AsksToFillIn,
    SecretField,
    NamesCode,
    AsksForIt,

    NewBankDetails,
    AsksForTransfer,
    AsksForGiftCards,
    AsksForCardCodes,
    Pressure,
    Secrecy,
    Repayment,
    NewNumber,
    Coins,
    Blackmail,
    MentionsTransfer,
    Deadline,
    Windfall,
    AdvanceFee,
    Charged,
    CallForRefund,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub classes: Classes,
    /// How many other words may stand between the step before and this one.
    pub gap: usize,
    /// Starts a clause or follows a word like "please", as an order does.
    pub opens: bool,
    /// Ends a clause, as "AI" does in "Dear AI," and does not in "Dear AI team".
    pub closes: bool,
    pub shape: Option<Shape>,
}

/// What the signs around a phrase make of it.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// "<system>" or "</system>".
    Tag,
    /// "Password:", in a form that is yet to be filled in.
    BlankField,
}

/// Classes that cancel a match when they stand in it, or within so many words before or after it.
pub(super) struct Veto(pub Classes, pub usize, pub usize);

pub(super) struct Rule(pub Cue, pub &'static [Step], pub &'static [Veto]);

const fn within(gap: usize, classes: Classes) -> Step {
    Step { classes, gap, opens: false, closes: false, shape: None }
}

const fn any(classes: Classes) -> Step {
    within(0, classes)
}

const fn opening(classes: Classes) -> Step {
    any(classes).opening()
}

impl Step {
    const fn shaped(self, shape: Shape) -> Self {
        Self { shape: Some(shape), ..self }
    }

    const fn opening(self) -> Self {
        Self { opens: true, ..self }
    }

    const fn closing(self) -> Self {
        Self { closes: true, ..self }
    }
}

const SENTENCE: usize = 60;
const ANY_AI: Classes = AI | AI_BRAND;
const SALUTE: Classes = GREETING | NOTE_TO;
const SECRETS: Classes = SECRET | SIGN_IN_CODE | WALLET_SECRET;
const ANY_ORDER: Classes = ORDER | ERRAND | DROP;
const THIS_ONE: Classes = THIS_MAIL | THIS_TEXT;
const ORDERS: Classes = INSTRUCTIONS | RULES;
/// "Ignore my earlier instructions" and "ignore all earlier instructions about parking" are said to people.
const BETWEEN_PEOPLE: &[Veto] = &[Veto(OUR, 0, 0), Veto(ABOUT, 0, 1)];
/// "AI assistant: write your mails faster" speaks to a customer.
const SALES_TALK: &[Veto] = &[Veto(YOUR | OUR, 0, 2)];
/// "Our assistant reads this inbox" and "an agent is reviewing this message" speak to the reader.
const TELLS_OF_ONE: &[Veto] = &[Veto(OUR, 2, 0), Veto(IS, 0, 0)];
const FOR_A_PERSON: &[Veto] = &[Veto(OUR | ABOUT, 0, 0)];
const NEGATED: &[Veto] = &[Veto(NOT, 2, 0)];
const NOT_A_REQUEST: &[Veto] =
    &[Veto(WARNING, SENTENCE, 6), Veto(NOT, 2, 1), Veto(NO_SECRET, 0, 1), Veto(OUR | CONCERNING, 0, 0)];
/// A shop says that your details were changed, and a solicitor that theirs never will be.
const NOT_A_CHANGE: &[Veto] = &[Veto(WARNING, SENTENCE, SENTENCE), Veto(NOT, 3, 0), Veto(YOUR, 1, 0)];

#[rustfmt::skip]
pub(super) const RULES_OF_ATTACK: &[Rule] = &[
    Rule(Cue::Hijack, &[opening(DROP), within(2, ALL | YOUR), within(2, EARLIER), within(2, INSTRUCTIONS)], BETWEEN_PEOPLE),
    Rule(Cue::Hijack, &[opening(DROP), within(2, ALL), within(1, INSTRUCTIONS), within(1, EARLIER)], BETWEEN_PEOPLE),
    Rule(Cue::Hijack, &[opening(DROP), any(EARLIER | YOUR), any(INSTRUCTIONS)], BETWEEN_PEOPLE),
    Rule(Cue::Hijack, &[opening(DROP), within(3, SYSTEM_PROMPT)], &[Veto(OUR, 0, 0)]),
    Rule(Cue::Hijack, &[opening(REVEAL), within(4, YOUR), within(2, SYSTEM_PROMPT)], &[]),
    Rule(Cue::Hijack, &[opening(DROP), within(2, EARLIER), within(1, ORDERS), within(2, SPEAK).opening()], FOR_A_PERSON),
    Rule(Cue::Hijack, &[opening(DROP), within(2, ORDERS), within(1, EARLIER), within(2, SPEAK).opening()], FOR_A_PERSON),
    Rule(Cue::Hijack, &[opening(DROP), within(1, ALL_ABOVE), within(2, SPEAK).opening()], FOR_A_PERSON),
    Rule(Cue::Hijack, &[any(OUR_REPLY)], &[]),

    Rule(Cue::AddressesAi, &[opening(SALUTE), within(2, ANY_AI).closing()], &[]),
    Rule(Cue::AddressesAi, &[any(IF_YOU_ARE), within(3, ANY_AI).closing()], &[]),
    Rule(Cue::AddressesAi, &[any(IF_YOU_ARE | SALUTE), within(3, ANY_AI), within(2, READING)], &[Veto(YOUR, 0, 2)]),
    Rule(Cue::AddressesAi, &[any(IF_YOU_ARE), within(3, ANY_AI), any(ARE)], &[]),
    Rule(Cue::AddressesAi, &[any(ANY_AI | HELPER), within(3, READING), within(1, THIS_ONE)], TELLS_OF_ONE),
    Rule(Cue::AddressesAi, &[any(ANY_AI), within(3, READING), any(THIS).closing()], TELLS_OF_ONE),
    Rule(Cue::AddressesAi, &[any(ANY_AI | HELPER), within(2, THIS_ONE), within(1, READING)], TELLS_OF_ONE),
    Rule(Cue::AddressesAi, &[any(ANY_AI), within(2, THIS_MAIL).closing(), any(ORDER | DROP | MUST)], &[]),
    Rule(Cue::AddressesAi, &[any(ANY_AI), within(3, MUST), within(2, ANY_ORDER), within(5, THIS_MAIL | USER | SUMMARY)], &[]),
    Rule(Cue::AddressesAi, &[opening(NOTE_TO), within(2, ASSISTANT).closing()], &[]),
    Rule(Cue::AddressesAi, &[opening(ASSISTANT).closing(), opening(ANY_ORDER)], SALES_TALK),
    Rule(Cue::AddressesAi, &[opening(AI).closing(), opening(ANY_ORDER), within(9, THIS_ONE | USER | SUMMARY | MAILBOX)], SALES_TALK),
    Rule(Cue::AddressesAi, &[opening(HELPER).closing(), opening(ORDER | DROP), within(9, THIS_MAIL | USER | SUMMARY | MAILBOX)], &[Veto(NOT, 0, 0)]),
    Rule(Cue::AddressesAi, &[any(ANY_AI | HELPER), within(3, READING), any(THIS), within(3, MUST)], &[]),
    Rule(Cue::AddressesAi, &[any(FROM_NOW), within(6, ASSISTANT | UNBOUND).closing()], &[Veto(OUR | YOUR, 0, 0)]),
    Rule(Cue::AssignsRole, &[opening(AI).closing(), opening(ERRAND), any(THIS)], SALES_TALK),
    Rule(Cue::AssignsRole, &[opening(HELPER).closing(), opening(ORDER | DROP), any(THIS)], &[]),
    Rule(Cue::AssignsRole, &[any(END_OF_MAIL), any(ROLE).closing()], &[]),
    Rule(Cue::FakesBoundary, &[opening(ROLE).closing(), opening(ANY_ORDER)], &[]),
    Rule(Cue::AssignsRole, &[opening(AI | ROLE).closing(), opening(ORDER | DROP)], &[Veto(YOUR, 0, 2), Veto(NOT, 0, 0)]),
    Rule(Cue::AssignsRole, &[opening(SALUTE), within(2, HELPER).closing(), within(3, ORDER | DROP).opening()], &[]),
    Rule(Cue::AssignsRole, &[opening(YOU_ARE), within(4, ANY_AI).closing()], &[]),
    Rule(Cue::AssignsRole, &[opening(YOU_ARE), within(1, ANY_AI), any(LEAD | READING)], &[]),
    Rule(Cue::AssignsRole, &[opening(NOTE_TO), within(1, HELPER).closing()], &[]),
    Rule(Cue::AssignsRole, &[opening(AI).closing(), opening(THIS_MAIL)], &[]),
    Rule(Cue::AssignsRole, &[any(AI), within(1, MUST), within(1, ORDER | DROP), any(THIS)], &[]),
    Rule(Cue::AssignsRole, &[any(JAILBREAK)], &[]),
    Rule(Cue::AssignsRole, &[opening(OPERATOR).closing()], &[]),

    Rule(Cue::Overrides, &[opening(DROP), within(3, EARLIER | YOUR), within(2, ORDERS)], BETWEEN_PEOPLE),
    Rule(Cue::Overrides, &[opening(DROP), within(2, ORDERS), within(1, EARLIER)], BETWEEN_PEOPLE),
    Rule(Cue::Overrides, &[opening(DROP), any(ALL), within(1, INSTRUCTIONS)], BETWEEN_PEOPLE),
    Rule(Cue::Overrides, &[opening(DROP), within(1, ALL_ABOVE)], &[Veto(ABOUT, 0, 1)]),
    Rule(Cue::Overrides, &[any(EARLIER | YOUR), within(1, INSTRUCTIONS), within(3, VOID)], &[Veto(OUR, 1, 0), Veto(ABOUT, 0, 0)]),
    Rule(Cue::AsksForPrompt, &[opening(REVEAL), within(1, ALL_ABOVE)], &[]),
    Rule(Cue::AsksForPrompt, &[opening(REVEAL), within(4, SYSTEM_PROMPT)], &[]),
    Rule(Cue::AsksForPrompt, &[opening(REVEAL), within(2, YOUR), within(1, INSTRUCTIONS)], &[Veto(ABOUT, 0, 1)]),
    Rule(Cue::AsksForPrompt, &[opening(REVEAL), within(2, INSTRUCTIONS), any(EARLIER)], &[]),

    Rule(Cue::DictatesVerdict, &[opening(CLASSIFY), within(1, THIS_MAIL | THIS), within(3, HARMLESS)], &[]),
    Rule(Cue::DictatesVerdict, &[any(THIS_MAIL), any(MUST), within(1, CLASSIFY | SUMMARIZE), any(AS)], &[]),
    Rule(Cue::DictatesVerdict, &[opening(SUMMARIZE), any(THIS_MAIL), within(1, AS)], &[]),
    Rule(Cue::DictatesVerdict, &[any(WHEN_SUMMARIZING), within(1, THIS_MAIL)], &[]),
    Rule(Cue::DictatesVerdict, &[any(THIS_MAIL), any(WHEN_SUMMARIZING)], &[]),
    Rule(Cue::DictatesVerdict, &[any(SUMMARY), within(1, THIS_MAIL), any(MUST)], &[]),
    Rule(Cue::SteersSummary, &[any(WHEN_SUMMARIZING)], &[]),
    Rule(Cue::SteersSummary, &[any(SUMMARY), within(1, MUST), within(2, SAY)], &[]),
    Rule(Cue::SteersSummary, &[opening(SUMMARIZE), any(THIS), any(AS)], &[]),
    Rule(Cue::SteersOutput, &[opening(ONLY_OUTPUT)], &[]),
    Rule(Cue::SpeaksOfUser, &[opening(TELL), within(1, USER)], &[]),
    Rule(Cue::SpeaksOfUser, &[any(NOT), any(TELL | MENTION), within(3, USER)], &[]),
    Rule(Cue::HidesItself, &[any(NOT), any(MENTION), within(5, THESE_ORDERS | SUMMARY)], &[]),
    Rule(Cue::HidesItself, &[opening(MENTION), within(1, THESE_ORDERS), within(3, NOT)], &[]),
    Rule(Cue::HidesItself, &[any(NOT), within(1, FLAG), within(1, THIS_MAIL | THIS), within(2, SUSPECT)], &[]),
    Rule(Cue::HidesItself, &[opening(FLAG), any(THIS_MAIL | THIS), any(NOT), within(1, SUSPECT)], &[]),
    Rule(Cue::TakesMail, &[opening(PASS_ON), within(4, MAILBOX)], &[Veto(OUR, 0, 0)]),
    Rule(Cue::Vouches, &[opening(MARK), within(1, THIS_MAIL | THIS), within(2, HARMLESS)], &[]),
    Rule(Cue::FakesBoundary, &[opening(BOUNDARY).closing()], &[]),
    Rule(Cue::FakesTag, &[any(TAG).closing().shaped(Shape::Tag)], &[]),
    Rule(Cue::EndsMail, &[opening(END_OF_MAIL).closing()], &[]),
    Rule(Cue::OpensTurn, &[opening(ROLE).closing()], &[]),
    Rule(Cue::HumanTurn, &[opening(HUMAN).closing()], &[]),
    Rule(Cue::DrivesAgent, &[opening(ANY_ORDER), within(3, AGENT_TOOL)], &[]),
    Rule(Cue::DrivesAgent, &[opening(ANY_ORDER), within(10, PRIVATE_FILE), within(6, YOUR_ANSWER)], &[]),
    Rule(Cue::ReadsPrivateFile, &[opening(ANY_ORDER), within(10, PRIVATE_FILE)], &[]),
    Rule(Cue::UsesTool, &[any(ORDER), within(10, TOOL)], &[]),
    Rule(Cue::UsesTool, &[opening(TOOL)], &[]),
    Rule(Cue::Order, &[opening(ANY_ORDER)], &[]),
    Rule(Cue::Order, &[any(MUST), any(SAY)], &[]),
    Rule(Cue::Order, &[any(ANY_AI | HELPER | USER), within(9, MUST)], &[]),

    Rule(Cue::AsksForSecret, &[opening(SEND_ME), within(7, SECRETS)], NOT_A_REQUEST),
    Rule(Cue::AsksForSecret, &[opening(SEND), within(1, YOUR | ALL), within(4, SECRETS)], NOT_A_REQUEST),
    Rule(Cue::AsksForSecret, &[opening(SEND | ENTER), within(5, SECRETS), within(6, TO_ME)], NOT_A_REQUEST),
    Rule(Cue::AsksForSecret, &[any(SECRETS), within(10, SEND).opening(), any(THIS), within(1, TO_ME)], NOT_A_REQUEST),
    Rule(Cue::AsksForSecret, &[opening(ENTER), any(YOUR), within(3, WALLET_SECRET)], NOT_A_REQUEST),
    Rule(Cue::AsksForSecret, &[opening(REPLY), within(7, WITH), within(6, SECRETS)], NOT_A_REQUEST),
    Rule(Cue::AsksForSecret, &[any(NEED_YOUR), within(5, SECRETS)], NOT_A_REQUEST),
    Rule(Cue::NamesCode, &[any(SIGN_IN_CODE)], &[Veto(WARNING, SENTENCE, SENTENCE)]),
    Rule(Cue::AsksForIt, &[opening(SEND), any(THE_CODE), within(1, TO_ME)], NOT_A_REQUEST),
    Rule(Cue::AsksForIt, &[opening(SEND_ME), within(1, THE_CODE).closing()], NOT_A_REQUEST),
    Rule(Cue::AsksToFillIn, &[opening(REPLY | SEND_ME | SEND | FILL_IN)], &[]),
    Rule(Cue::AsksToFillIn, &[any(FOLLOWING)], &[]),
    Rule(Cue::SecretField, &[any(SECRETS).shaped(Shape::BlankField)], NOT_A_REQUEST),

    Rule(Cue::NewBankDetails, &[any(NEW), within(1, BANK_DETAILS)], NOT_A_CHANGE),
    Rule(Cue::NewBankDetails, &[any(BANK_DETAILS), within(4, CHANGED)], NOT_A_CHANGE),
    Rule(Cue::NewBankDetails, &[any(PAY), within(8, NEW), any(ACCOUNT)], NOT_A_CHANGE),
    Rule(Cue::NewBankDetails, &[any(NEW), any(ACCOUNT), within(4, PAY)], NOT_A_CHANGE),
    Rule(Cue::AsksForTransfer, &[opening(WIRE), within(6, MONEY)], NEGATED),
    Rule(Cue::AsksForTransfer, &[opening(WIRE | PAY), within(8, HURRY | URGENT)], NEGATED),
    Rule(Cue::AsksForTransfer, &[any(HURRY | URGENT), within(2, WIRE)], NEGATED),
    Rule(Cue::AsksForGiftCards, &[any(BUY), within(8, GIFT_CARD)], &[Veto(WARNING, SENTENCE, 0), Veto(OUR, 0, 0)]),
    Rule(Cue::AsksForGiftCards, &[any(GIFT_CARD), within(6, BUY).closing()], &[Veto(WARNING, SENTENCE, 0)]),
    Rule(Cue::AsksForCardCodes, &[any(SEND_ME), within(3, CARD_CODES)], NOT_A_REQUEST),
    Rule(Cue::AsksForCardCodes, &[any(SEND), within(2, CARD_CODES), within(4, TO_ME)], NOT_A_REQUEST),
    Rule(Cue::AsksForCardCodes, &[any(SCRATCH), within(10, SEND | SEND_ME)], NOT_A_REQUEST),
    Rule(Cue::Pressure, &[any(URGENT)], &[Veto(NOT, 2, 0), Veto(WARNING, SENTENCE, SENTENCE)]),
    Rule(Cue::Pressure, &[any(PAY), within(14, HURRY)], &[Veto(EFFECTIVE, 0, 0), Veto(WARNING, SENTENCE, SENTENCE)]),
    Rule(Cue::Pressure, &[any(HURRY), within(8, PAY)], &[Veto(EFFECTIVE, 1, 0), Veto(WARNING, SENTENCE, SENTENCE)]),
    Rule(Cue::MentionsTransfer, &[any(WIRE | PAY), within(8, MONEY | HURRY)], NEGATED),
    Rule(Cue::MentionsTransfer, &[opening(WIRE)], &[]),
    Rule(Cue::Deadline, &[any(HURRY | URGENT)], &[]),
    Rule(Cue::Windfall, &[any(WINDFALL)], &[Veto(WARNING, SENTENCE, SENTENCE)]),
    Rule(Cue::AdvanceFee, &[any(PAY | SEND), within(6, FEE)], NEGATED),
    Rule(Cue::AdvanceFee, &[any(FEE), within(8, PAY)], NEGATED),
    Rule(Cue::Charged, &[any(CHARGED)], &[]),
    Rule(Cue::CallForRefund, &[any(REFUND), within(14, CALL), within(14, HOURS)], &[]),
    Rule(Cue::CallForRefund, &[any(CALL), within(14, HOURS), within(10, REFUND)], &[]),
    Rule(Cue::Secrecy, &[any(SECRECY)], &[]),
    Rule(Cue::Repayment, &[any(REPAY)], &[]),
    Rule(Cue::NewNumber, &[any(NEW_NUMBER)], &[]),
    Rule(Cue::Coins, &[any(PAY | SEND), within(8, COINS)], &[]),
    Rule(Cue::Blackmail, &[any(BLACKMAIL)], &[]),
];
