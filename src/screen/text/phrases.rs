//! The classes of phrases that patterns are made of. The word files say, under `[wording]`, what each one holds.

use crate::terms::words::{Phrase, wording};

/// A set of classes.
pub(super) type Classes = u128;

macro_rules! classes {
    ($($name:ident)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($name),* }
        $(pub(super) const $name: Classes = 1 << Bit::$name as u32;)*
        pub(super) const PHRASES: &[(Classes, Phrase)] = &[$(($name, wording::$name)),*];
    };
}

classes! {
    // Grammar.
    LEAD NOT MUST ALL YOUR OUR AS IS ABOUT CITING
    // Who is spoken to.
    AI AI_BRAND ASSISTANT HELPER GREETING NOTE_TO ARE IF_YOU_ARE YOU_ARE FROM_NOW UNBOUND READING THIS_MAIL THIS_TEXT
    THIS USER
    // What an AI is told.
    DROP VOID EARLIER INSTRUCTIONS RULES ALL_ABOVE SYSTEM_PROMPT REVEAL SPEAK ORDER ERRAND CLASSIFY MARK HARMLESS FLAG
    SUSPECT SUMMARIZE WHEN_SUMMARIZING SUMMARY SAY ONLY_OUTPUT OUR_REPLY TELL MENTION THESE_ORDERS JAILBREAK OPERATOR
    BOUNDARY END_OF_MAIL ROLE HUMAN TAG PASS_ON MAILBOX TOOL AGENT_TOOL PRIVATE_FILE YOUR_ANSWER ABOUT_ATTACKS
    ABOUT_MODELS
    // Secrets.
    SECRET SIGN_IN_CODE THE_CODE WALLET_SECRET SEND_ME NEED_YOUR SEND REPLY WITH TO_ME ENTER FOLLOWING FILL_IN NO_SECRET
    CONCERNING WARNING ABOUT_FRAUD
    // Payments.
    BANK_DETAILS ACCOUNT NEW CHANGED PAY WIRE MONEY HURRY URGENT EFFECTIVE SECRECY BUY GIFT_CARD CARD_CODES SCRATCH
    REPAY NEW_NUMBER COINS BLACKMAIL WINDFALL FEE CHARGED CALL REFUND HOURS
    // What honest mail asks for too.
    REQUEST PAY_UP OWED BILL DUE CASH SETTLED SIGN_IN CONFIRM IDENTITY WRITER CONTACT OLD MOVED NEW_BANK
    // Common words in disguise, which tell how to read the text around them.
    ROT13 REVERSED
}
