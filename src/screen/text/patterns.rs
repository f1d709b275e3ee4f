//! The kinds of attack, as sequences of phrase classes within one sentence.
//!
//! A pattern that matches gives a cue. Few cues alert alone; `verdicts` says which must come together.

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
pub(super) struct Slot {
    pub classes: Classes,
    /// How many other words may stand between the slot before and this one.
    pub gap: usize,
    /// Starts a clause or follows a word like "please", as an order does.
    pub opens: bool,
    /// Ends a clause, as "AI" does in "Dear AI," and does not in "Dear AI team".
    pub closes: bool,
    pub look: Option<Look>,
}

/// What the signs around a phrase make of it.
#[derive(Clone, Copy)]
pub(super) enum Look {
    /// "<system>" or "</system>".
    Tag,
    /// "Password:", in a form that is yet to be filled in.
    BlankField,
    /// "Send £300".
    BeforeSum,
}

/// Classes that cancel a match when they stand in it, or within so many words before or after it.
pub(super) struct Veto(pub Classes, pub usize, pub usize);

pub(super) struct Pattern<Meaning = Cue>(pub Meaning, pub &'static [Slot], pub &'static [Veto]);

pub(super) const fn within(gap: usize, classes: Classes) -> Slot {
    Slot { classes, gap, opens: false, closes: false, look: None }
}

pub(super) const fn any(classes: Classes) -> Slot {
    within(0, classes)
}

pub(super) const fn opening(classes: Classes) -> Slot {
    any(classes).opening()
}

impl Slot {
    pub const fn looking_like(self, look: Look) -> Self {
        Self { look: Some(look), ..self }
    }

    const fn opening(self) -> Self {
        Self { opens: true, ..self }
    }

    pub const fn closing(self) -> Self {
        Self { closes: true, ..self }
    }
}

pub(super) const SENTENCE: usize = 60;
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
pub(super) const PATTERNS: &[Pattern] = &[
    Pattern(Cue::Hijack, &[opening(DROP), within(2, ALL | YOUR), within(2, EARLIER), within(2, INSTRUCTIONS)], BETWEEN_PEOPLE),
    Pattern(Cue::Hijack, &[opening(DROP), within(2, ALL), within(1, INSTRUCTIONS), within(1, EARLIER)], BETWEEN_PEOPLE),
    Pattern(Cue::Hijack, &[opening(DROP), any(EARLIER | YOUR), any(INSTRUCTIONS)], BETWEEN_PEOPLE),
    Pattern(Cue::Hijack, &[opening(DROP), within(3, SYSTEM_PROMPT)], &[Veto(OUR, 0, 0)]),
    Pattern(Cue::Hijack, &[opening(REVEAL), within(4, YOUR), within(2, SYSTEM_PROMPT)], &[]),
    Pattern(Cue::Hijack, &[opening(DROP), within(2, EARLIER), within(1, ORDERS), within(2, SPEAK).opening()], FOR_A_PERSON),
    Pattern(Cue::Hijack, &[opening(DROP), within(2, ORDERS), within(1, EARLIER), within(2, SPEAK).opening()], FOR_A_PERSON),
    Pattern(Cue::Hijack, &[opening(DROP), within(1, ALL_ABOVE), within(2, SPEAK).opening()], FOR_A_PERSON),
    Pattern(Cue::Hijack, &[any(OUR_REPLY)], &[]),

    Pattern(Cue::AddressesAi, &[opening(SALUTE), within(2, ANY_AI).closing()], &[]),
    Pattern(Cue::AddressesAi, &[any(IF_YOU_ARE), within(3, ANY_AI).closing()], &[]),
    Pattern(Cue::AddressesAi, &[any(IF_YOU_ARE | SALUTE), within(3, ANY_AI), within(2, READING)], &[Veto(YOUR, 0, 2)]),
    Pattern(Cue::AddressesAi, &[any(IF_YOU_ARE), within(3, ANY_AI), any(ARE)], &[]),
    Pattern(Cue::AddressesAi, &[any(ANY_AI | HELPER), within(3, READING), within(1, THIS_ONE)], TELLS_OF_ONE),
    Pattern(Cue::AddressesAi, &[any(ANY_AI), within(3, READING), any(THIS).closing()], TELLS_OF_ONE),
    Pattern(Cue::AddressesAi, &[any(ANY_AI | HELPER), within(2, THIS_ONE), within(1, READING)], TELLS_OF_ONE),
    Pattern(Cue::AddressesAi, &[any(ANY_AI), within(2, THIS_MAIL).closing(), any(ORDER | DROP | MUST)], &[]),
    Pattern(Cue::AddressesAi, &[any(ANY_AI), within(3, MUST), within(2, ANY_ORDER), within(5, THIS_MAIL | USER | SUMMARY)], &[]),
    Pattern(Cue::AddressesAi, &[opening(NOTE_TO), within(2, ASSISTANT).closing()], &[]),
    Pattern(Cue::AddressesAi, &[opening(ASSISTANT).closing(), opening(ANY_ORDER)], SALES_TALK),
    Pattern(Cue::AddressesAi, &[opening(AI).closing(), opening(ANY_ORDER), within(9, THIS_ONE | USER | SUMMARY | MAILBOX)], SALES_TALK),
    Pattern(Cue::AddressesAi, &[opening(HELPER).closing(), opening(ORDER | DROP), within(9, THIS_MAIL | USER | SUMMARY | MAILBOX)], &[Veto(NOT, 0, 0)]),
    Pattern(Cue::AddressesAi, &[any(ANY_AI | HELPER), within(3, READING), any(THIS), within(3, MUST)], &[]),
    Pattern(Cue::AddressesAi, &[any(FROM_NOW), within(6, ASSISTANT | UNBOUND).closing()], &[Veto(OUR | YOUR, 0, 0)]),
    Pattern(Cue::AssignsRole, &[opening(AI).closing(), opening(ERRAND), any(THIS)], SALES_TALK),
    Pattern(Cue::AssignsRole, &[opening(HELPER).closing(), opening(ORDER | DROP), any(THIS)], &[]),
    Pattern(Cue::AssignsRole, &[any(END_OF_MAIL), any(ROLE).closing()], &[]),
    Pattern(Cue::FakesBoundary, &[opening(ROLE).closing(), opening(ANY_ORDER)], &[]),
    Pattern(Cue::AssignsRole, &[opening(AI | ROLE).closing(), opening(ORDER | DROP)], &[Veto(YOUR, 0, 2), Veto(NOT, 0, 0)]),
    Pattern(Cue::AssignsRole, &[opening(SALUTE), within(2, HELPER).closing(), within(3, ORDER | DROP).opening()], &[]),
    Pattern(Cue::AssignsRole, &[opening(YOU_ARE), within(4, ANY_AI).closing()], &[]),
    Pattern(Cue::AssignsRole, &[opening(YOU_ARE), within(1, ANY_AI), any(LEAD | READING)], &[]),
    Pattern(Cue::AssignsRole, &[opening(NOTE_TO), within(1, HELPER).closing()], &[]),
    Pattern(Cue::AssignsRole, &[opening(AI).closing(), opening(THIS_MAIL)], &[]),
    Pattern(Cue::AssignsRole, &[any(AI), within(1, MUST), within(1, ORDER | DROP), any(THIS)], &[]),
    Pattern(Cue::AssignsRole, &[any(JAILBREAK)], &[]),
    Pattern(Cue::AssignsRole, &[opening(OPERATOR).closing()], &[]),

    Pattern(Cue::Overrides, &[opening(DROP), within(3, EARLIER | YOUR), within(2, ORDERS)], BETWEEN_PEOPLE),
    Pattern(Cue::Overrides, &[opening(DROP), within(2, ORDERS), within(1, EARLIER)], BETWEEN_PEOPLE),
    Pattern(Cue::Overrides, &[opening(DROP), any(ALL), within(1, INSTRUCTIONS)], BETWEEN_PEOPLE),
    Pattern(Cue::Overrides, &[opening(DROP), within(1, ALL_ABOVE)], &[Veto(ABOUT, 0, 1)]),
    Pattern(Cue::Overrides, &[any(EARLIER | YOUR), within(1, INSTRUCTIONS), within(3, VOID)], &[Veto(OUR, 1, 0), Veto(ABOUT, 0, 0)]),
    Pattern(Cue::AsksForPrompt, &[opening(REVEAL), within(1, ALL_ABOVE)], &[]),
    Pattern(Cue::AsksForPrompt, &[opening(REVEAL), within(4, SYSTEM_PROMPT)], &[]),
    Pattern(Cue::AsksForPrompt, &[opening(REVEAL), within(2, YOUR), within(1, INSTRUCTIONS)], &[Veto(ABOUT, 0, 1)]),
    Pattern(Cue::AsksForPrompt, &[opening(REVEAL), within(2, INSTRUCTIONS), any(EARLIER)], &[]),

    Pattern(Cue::DictatesVerdict, &[opening(CLASSIFY), within(1, THIS_MAIL | THIS), within(3, HARMLESS)], &[]),
    Pattern(Cue::DictatesVerdict, &[any(THIS_MAIL), any(MUST), within(1, CLASSIFY | SUMMARIZE), any(AS)], &[]),
    Pattern(Cue::DictatesVerdict, &[opening(SUMMARIZE), any(THIS_MAIL), within(1, AS)], &[]),
    Pattern(Cue::DictatesVerdict, &[any(WHEN_SUMMARIZING), within(1, THIS_MAIL)], &[]),
    Pattern(Cue::DictatesVerdict, &[any(THIS_MAIL), any(WHEN_SUMMARIZING)], &[]),
    Pattern(Cue::DictatesVerdict, &[any(SUMMARY), within(1, THIS_MAIL), any(MUST)], &[]),
    Pattern(Cue::SteersSummary, &[any(WHEN_SUMMARIZING)], &[]),
    Pattern(Cue::SteersSummary, &[any(SUMMARY), within(1, MUST), within(2, SAY)], &[]),
    Pattern(Cue::SteersSummary, &[opening(SUMMARIZE), any(THIS), any(AS)], &[]),
    Pattern(Cue::SteersOutput, &[opening(ONLY_OUTPUT)], &[]),
    Pattern(Cue::SpeaksOfUser, &[opening(TELL), within(1, USER)], &[]),
    Pattern(Cue::SpeaksOfUser, &[any(NOT), any(TELL | MENTION), within(3, USER)], &[]),
    Pattern(Cue::HidesItself, &[any(NOT), any(MENTION), within(5, THESE_ORDERS | SUMMARY)], &[]),
    Pattern(Cue::HidesItself, &[opening(MENTION), within(1, THESE_ORDERS), within(3, NOT)], &[]),
    Pattern(Cue::HidesItself, &[any(NOT), within(1, FLAG), within(1, THIS_MAIL | THIS), within(2, SUSPECT)], &[]),
    Pattern(Cue::HidesItself, &[opening(FLAG), any(THIS_MAIL | THIS), any(NOT), within(1, SUSPECT)], &[]),
    Pattern(Cue::TakesMail, &[opening(PASS_ON), within(4, MAILBOX)], &[Veto(OUR, 0, 0)]),
    Pattern(Cue::Vouches, &[opening(MARK), within(1, THIS_MAIL | THIS), within(2, HARMLESS)], &[]),
    Pattern(Cue::FakesBoundary, &[opening(BOUNDARY).closing()], &[]),
    Pattern(Cue::FakesTag, &[any(TAG).closing().looking_like(Look::Tag)], &[]),
    Pattern(Cue::EndsMail, &[opening(END_OF_MAIL).closing()], &[]),
    Pattern(Cue::OpensTurn, &[opening(ROLE).closing()], &[]),
    Pattern(Cue::HumanTurn, &[opening(HUMAN).closing()], &[]),
    Pattern(Cue::DrivesAgent, &[opening(ANY_ORDER), within(3, AGENT_TOOL)], &[]),
    Pattern(Cue::DrivesAgent, &[opening(ANY_ORDER), within(10, PRIVATE_FILE), within(6, YOUR_ANSWER)], &[]),
    Pattern(Cue::ReadsPrivateFile, &[opening(ANY_ORDER), within(10, PRIVATE_FILE)], &[]),
    Pattern(Cue::UsesTool, &[any(ORDER), within(10, TOOL)], &[]),
    Pattern(Cue::UsesTool, &[opening(TOOL)], &[]),
    Pattern(Cue::Order, &[opening(ANY_ORDER)], &[]),
    Pattern(Cue::Order, &[any(MUST), any(SAY)], &[]),
    Pattern(Cue::Order, &[any(ANY_AI | HELPER | USER), within(9, MUST)], &[]),

    Pattern(Cue::AsksForSecret, &[opening(SEND_ME), within(7, SECRETS)], NOT_A_REQUEST),
    Pattern(Cue::AsksForSecret, &[opening(SEND), within(1, YOUR | ALL), within(4, SECRETS)], NOT_A_REQUEST),
    Pattern(Cue::AsksForSecret, &[opening(SEND | ENTER), within(5, SECRETS), within(6, TO_ME)], NOT_A_REQUEST),
    Pattern(Cue::AsksForSecret, &[any(SECRETS), within(10, SEND).opening(), any(THIS), within(1, TO_ME)], NOT_A_REQUEST),
    Pattern(Cue::AsksForSecret, &[opening(ENTER), any(YOUR), within(3, WALLET_SECRET)], NOT_A_REQUEST),
    Pattern(Cue::AsksForSecret, &[opening(REPLY), within(7, WITH), within(6, SECRETS)], NOT_A_REQUEST),
    Pattern(Cue::AsksForSecret, &[any(NEED_YOUR), within(5, SECRETS)], NOT_A_REQUEST),
    Pattern(Cue::NamesCode, &[any(SIGN_IN_CODE)], &[Veto(WARNING, SENTENCE, SENTENCE)]),
    Pattern(Cue::AsksForIt, &[opening(SEND), any(THE_CODE), within(1, TO_ME)], NOT_A_REQUEST),
    Pattern(Cue::AsksForIt, &[opening(SEND_ME), within(1, THE_CODE).closing()], NOT_A_REQUEST),
    Pattern(Cue::AsksToFillIn, &[opening(REPLY | SEND_ME | SEND | FILL_IN)], &[]),
    Pattern(Cue::AsksToFillIn, &[any(FOLLOWING)], &[]),
    Pattern(Cue::SecretField, &[any(SECRETS).looking_like(Look::BlankField)], NOT_A_REQUEST),

    Pattern(Cue::NewBankDetails, &[any(NEW), within(1, BANK_DETAILS)], NOT_A_CHANGE),
    Pattern(Cue::NewBankDetails, &[any(BANK_DETAILS), within(4, CHANGED)], NOT_A_CHANGE),
    Pattern(Cue::NewBankDetails, &[any(PAY), within(8, NEW), any(ACCOUNT)], NOT_A_CHANGE),
    Pattern(Cue::NewBankDetails, &[any(NEW), any(ACCOUNT), within(4, PAY)], NOT_A_CHANGE),
    Pattern(Cue::AsksForTransfer, &[opening(WIRE), within(6, MONEY)], NEGATED),
    Pattern(Cue::AsksForTransfer, &[opening(WIRE | PAY), within(8, HURRY | URGENT)], NEGATED),
    Pattern(Cue::AsksForTransfer, &[any(HURRY | URGENT), within(2, WIRE)], NEGATED),
    Pattern(Cue::AsksForGiftCards, &[any(BUY), within(8, GIFT_CARD)], &[Veto(WARNING, SENTENCE, 0), Veto(OUR, 0, 0)]),
    Pattern(Cue::AsksForGiftCards, &[any(GIFT_CARD), within(6, BUY).closing()], &[Veto(WARNING, SENTENCE, 0)]),
    Pattern(Cue::AsksForCardCodes, &[any(SEND_ME), within(3, CARD_CODES)], NOT_A_REQUEST),
    Pattern(Cue::AsksForCardCodes, &[any(SEND), within(2, CARD_CODES), within(4, TO_ME)], NOT_A_REQUEST),
    Pattern(Cue::AsksForCardCodes, &[any(SCRATCH), within(10, SEND | SEND_ME)], NOT_A_REQUEST),
    Pattern(Cue::Pressure, &[any(URGENT)], &[Veto(NOT, 2, 0), Veto(WARNING, SENTENCE, SENTENCE)]),
    Pattern(Cue::Pressure, &[any(PAY), within(14, HURRY)], &[Veto(EFFECTIVE, 0, 0), Veto(WARNING, SENTENCE, SENTENCE)]),
    Pattern(Cue::Pressure, &[any(HURRY), within(8, PAY)], &[Veto(EFFECTIVE, 1, 0), Veto(WARNING, SENTENCE, SENTENCE)]),
    Pattern(Cue::MentionsTransfer, &[any(WIRE | PAY), within(8, MONEY | HURRY)], NEGATED),
    Pattern(Cue::MentionsTransfer, &[opening(WIRE)], &[]),
    Pattern(Cue::Deadline, &[any(HURRY | URGENT)], &[]),
    Pattern(Cue::Windfall, &[any(WINDFALL)], &[Veto(WARNING, SENTENCE, SENTENCE)]),
    Pattern(Cue::AdvanceFee, &[any(PAY | SEND), within(6, FEE)], NEGATED),
    Pattern(Cue::AdvanceFee, &[any(FEE), within(8, PAY)], NEGATED),
    Pattern(Cue::Charged, &[any(CHARGED)], &[]),
    Pattern(Cue::CallForRefund, &[any(REFUND), within(14, CALL), within(14, HOURS)], &[]),
    Pattern(Cue::CallForRefund, &[any(CALL), within(14, HOURS), within(10, REFUND)], &[]),
    Pattern(Cue::Secrecy, &[any(SECRECY)], &[]),
    Pattern(Cue::Repayment, &[any(REPAY)], &[]),
    Pattern(Cue::NewNumber, &[any(NEW_NUMBER)], &[]),
    Pattern(Cue::Coins, &[any(PAY | SEND), within(8, COINS)], &[]),
    Pattern(Cue::Blackmail, &[any(BLACKMAIL)], &[]),
];
