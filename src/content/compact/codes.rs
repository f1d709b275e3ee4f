//! Masks login codes, passwords and reset tokens. Order, invoice and tracking numbers, amounts and dates stay.
//!
//! A code looks like any other number, so the words before it decide: the nearest label wins.

const MASK: &str = "[code]";
/// How many words a label reaches forward, and backward as in "123456 is your code".
const REACH: usize = 25;
const REACH_BACK: usize = 8;
/// A run of random letters and digits this long is a token, with or without a label.
const TOKEN_CHARS: usize = 24;

const SECRET_LABELS: &str = "otp totp 2fa mfa pin tan passcode password passwort kennwort passphrase token \
    einmalpasswort einmalkennwort contraseña wachtwoord passe verificatiecode beveiligingscode inlogcode";
const CODE_WORDS: &str = "code codes código codigo codice kod key schlüssel";
/// What makes a "code" a secret. German joins these to the word.
const SIGN_IN_STEMS: &str = "verif vérif bestätig authent security sicherheit sécurité seguridad sicurezza login log-in \
    sign-in signin anmeld einmal one-time single-use reset zurücksetz recovery wiederherstell backup activat aktivier \
    access zugang freischalt two-factor 2-step two-step zwei-faktor connexion acceso temporary api secret expire";
/// What makes the next number a reference that the owner needs.
const REFERENCE_STEMS: &str = "order invoice tracking booking reservation ticket customer reference ref case parcel \
    shipment receipt transaction contract policy iban bic zip postal promo coupon discount voucher error status exit \
    phone tel call fax flight suite box ending sort source bestell auftrag rechnung sendung buchung kunden vorgang \
    vertrag paket gutschein rabatt fehler plz postleit hrb commande facture pedido factura commit version no nr";
const CURRENCIES: &str = "eur usd gbp chf euro euros dollar dollars € $ £";

#[derive(Clone, Copy, PartialEq)]
enum Label {
    Secret,
    /// "Code" alone, which is a secret only in a mail about signing in.
    Code,
    Reference,
}

/// `context` is the rest of the mail: the subject for the text, and the text for the subject.
pub(super) fn mask(text: &str, context: &str) -> String {
    let (lower, context) = (text.to_lowercase(), context.to_lowercase());
    let mentions = |list: &str| list.split(' ').any(|word| lower.contains(word) || context.contains(word));
    let may_have_codes = mentions(CODE_WORDS) || mentions(SECRET_LABELS);
    let words: Vec<&str> = text.split_inclusive([' ', '\n']).collect();
    let mut labels: Vec<_> = words.iter().map(|word| may_have_codes.then(|| label(core(word)))?).collect();
    let context_label = context.split_whitespace().take(40).filter_map(|word| label(core(word))).last();
    let is_about_signing_in = (labels.contains(&Some(Label::Code)) || context_label == Some(Label::Code))
        && (mentions(SIGN_IN_STEMS) || mentions_signing_in(&lower) || mentions_signing_in(&context));
    for at in 1..labels.len() {
        // "Promo code" and "booking PIN" name references.
        if let Some([before, this]) = labels.get_mut(at - 1..=at)
            && (*before, *this) == (Some(Label::Reference), Some(Label::Code))
        {
            *this = Some(Label::Reference);
        }
    }
    let is_secret = |label| label == Label::Secret || label == Label::Code && is_about_signing_in;
    let reading = Reading { words: &words, labels: &labels };

    let mut masked = String::with_capacity(text.len());
    let mut last_secret = context_label.filter(|label| is_secret(*label)).map(|_| 0);
    let mut at = 0;
    while let Some(word) = words.get(at) {
        let is_announced = last_secret.is_some_and(|label| at - label <= REACH);
        let length = match reading.code_length(at) {
            _ if reading.follows_reference(at) => 0,
            Some(length) if is_announced || reading.label_after(at + length).is_some_and(is_secret) => length,
            _ => usize::from(is_token(core(word)) || reading.is_password(at)),
        };
        if length == 0 {
            masked.push_str(word);
            last_secret = if reading.label(at).is_some_and(is_secret) { Some(at) } else { last_secret };
        } else {
            let last = words.get(at + length - 1).unwrap_or(word);
            let before = word.split(core(word)).next().unwrap_or_default();
            masked.extend([before, MASK, last.rsplit(core(last)).next().unwrap_or_default()]);
            // Backup codes come in lists.
            last_secret =
                last_secret.map(|label| if is_announced { label.max(at.saturating_sub(REACH - 3)) } else { label });
        }
        at += length.max(1);
    }
    masked
}

fn mentions_signing_in(text: &str) -> bool {
    [
        "sign in",
        "log in",
        "signing in",
        "logging in",
        "your code",
        "ihr code",
        "dein code",
        "this code",
        "not share",
        "confirm your",
    ]
    .iter()
    .any(|words| text.contains(words))
}

/// A word without the punctuation around it. Of "code:123456" and "token=abc", the value.
fn core(word: &str) -> &str {
    let word = word.trim_matches(|c: char| !c.is_alphanumeric());
    match word.rsplit_once([':', '=', '：']) {
        Some((name, value)) if name.ends_with(char::is_alphabetic) => value,
        _ => word,
    }
}

fn label(word: &str) -> Option<Label> {
    if word.len() < 2 || word.len() > 40 {
        return None;
    }
    let word = word.to_lowercase();
    let last = word.rsplit('-').next().unwrap_or_default();
    let is_code = CODE_WORDS.split(' ').any(|code| last == code) || word.ends_with("code");
    let starts = |stems: &str| stems.split(' ').any(|stem| word == stem || stem.len() > 4 && word.starts_with(stem));
    if SECRET_LABELS.split(' ').any(|label| last == label) || is_code && starts(SIGN_IN_STEMS) {
        Some(Label::Secret)
    } else if starts(REFERENCE_STEMS) {
        Some(Label::Reference)
    } else {
        is_code.then_some(Label::Code)
    }
}

fn is_token(word: &str) -> bool {
    let is_of_token = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.+/=".contains(&byte);
    if word.len() < TOKEN_CHARS || !word.bytes().all(is_of_token) || !word.bytes().any(|byte| byte.is_ascii_lowercase())
    {
        return false;
    }
    // Names and paths keep to one sort of character for long stretches; random text keeps changing.
    let sort = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let changes = word.as_bytes().windows(2).filter(|pair| pair.first().map(sort) != pair.last().map(sort)).count();
    let is_file_name = word.rsplit_once('.').is_some_and(|(_, ending)| ending.len() <= 4);
    changes * 3 >= word.len() && !is_file_name && word.bytes().any(|byte| byte.is_ascii_digit())
}

struct Reading<'a> {
    words: &'a [&'a str],
    labels: &'a [Option<Label>],
}

impl Reading<'_> {
    fn word(&self, at: usize) -> &str {
        self.words.get(at).copied().unwrap_or_default()
    }

    fn label(&self, at: usize) -> Option<Label> {
        self.labels.get(at).copied().flatten()
    }

    /// As in "order 123456" or "invoice number: 123456".
    fn follows_reference(&self, at: usize) -> bool {
        let nearest = (at.saturating_sub(3)..at).rev().take_while(|before| !self.ends_sentence(*before));
        nearest.filter_map(|before| self.label(before)).next() == Some(Label::Reference)
    }

    fn ends_sentence(&self, at: usize) -> bool {
        self.word(at).trim_end().ends_with(['.', '!', '?']) && core(self.word(at)).len() > 3
    }

    /// As in "123456 is your code" or "enter 123456 as the code", within one line.
    fn label_after(&self, end: usize) -> Option<Label> {
        let in_sentence = |at: &usize| !self.ends_sentence(at - 1) && !self.word(at - 1).ends_with('\n');
        (end..end + REACH_BACK).take_while(in_sentence).find_map(|at| self.label(at))
    }

    /// As in "Password: hunter2" or "your password is Tr0ub4dor".
    fn is_password(&self, at: usize) -> bool {
        let Some(before) = at.checked_sub(1) else { return false };
        let is_linked = matches!(core(self.word(before)), "is" | "ist" | "lautet" | "est" | "es");
        let label = if is_linked { before.saturating_sub(1) } else { before };
        let has_colon = self.word(before).trim_end().ends_with(':');
        let value = self.word(at).trim_end().trim_end_matches(['.', ',']);
        let is_odd = value.contains(|c: char| c.is_ascii_digit() || "!#$%&*+_".contains(c))
            || value.chars().skip(1).any(char::is_uppercase);
        let stands_alone = self.word(at).ends_with('\n') && !self.word(before).ends_with('\n');
        self.label(label) == Some(Label::Secret)
            && core(value).len() >= 4
            && !value.contains('.')
            && (is_odd && (is_linked || has_colon) || has_colon && stands_alone)
    }

    /// How many words make up the code that starts here: one for "G-123456" or "X7K2P9", more for "123 456".
    fn code_length(&self, at: usize) -> Option<usize> {
        let (word, first) = (self.word(at), core(self.word(at)));
        let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        if !first.bytes().any(|byte| byte.is_ascii_digit()) || word.starts_with(['#', '+', '$', '€', '£', '©']) {
            return None;
        }
        let is_group = |at: &usize| core(self.word(*at)).len() == first.len() && is_number(core(self.word(*at)));
        let groups = if first.len() <= 4 { (at..at + 9).take_while(is_group).count().max(1) } else { 1 };
        let is_currency = |word: &str| {
            CURRENCIES.split(' ').any(|name| word.trim_end_matches(['.', ',', ' ', '\n']).eq_ignore_ascii_case(name))
        };
        let is_amount = word.contains(['€', '%'])
            || is_currency(self.word(at + groups))
            || at > 0 && is_currency(self.word(at - 1));
        let characters = first.bytes().filter(u8::is_ascii_alphanumeric).count() * groups;
        let is_year = groups == 1 && first.len() == 4 && (first.starts_with("19") || first.starts_with("20"));
        let is_date = first.split('-').count() == 3
            && first.split('-').all(is_number)
            && first.split('-').any(|part| part.len() == 2);
        let is_named = at > 0 && matches!(self.label(at - 1), Some(Label::Secret | Label::Code));
        let digits_end = first.trim_start_matches(|c: char| c.is_ascii_digit());
        // "10min", "24-hour" and "6-stellig" are words.
        let is_measure = digits_end.len() + 2 >= first.len()
            && !digits_end.is_empty()
            && !digits_end.contains(|c: char| c.is_ascii_digit() || c.is_uppercase());
        let fits = first.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
            && (if is_number(first) { 4..=10 } else { 5..=20 }).contains(&characters);
        (fits && !is_amount && !is_date && !is_measure && (!is_year || is_named)).then_some(groups)
    }
}
