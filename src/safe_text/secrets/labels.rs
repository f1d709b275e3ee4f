//! The words that say what a number near them is.

use std::collections::HashMap;
use std::sync::LazyLock;

const SECRETS: &str = "otp totp 2fa mfa pin tan passcode password passwort kennwort passphrase token einmalpasswort \
    einmalkennwort initialpasswort contraseña wachtwoord passe senha hasło пароль";
const SECRETS_WITHOUT_SPACES: [&str; 6] = ["验证码", "驗證碼", "認証コード", "確認コード", "認証番号", "인증"];
const CODES: &str = "code codes código codigo codice kod kode koodi код";
const VERBS: &str = "enter use verify verification authenticate eingeben saisissez";
const REFERENCES: &str = "order invoice tracking booking reservation ticket customer reference ref case parcel \
    shipment receipt transaction contract policy iban bic zip postal post promo coupon discount voucher error status \
    exit phone tel call fax flight suite box ending sort source port card id commit version no nr plz hrb \
    commande facture pedido factura";
/// These are joined to "nummer" or "code".
const REFERENCE_STEMS: [&str; 14] = [
    "diagnostic",
    "bestell",
    "auftrag",
    "rechnung",
    "sendung",
    "buchung",
    "kunden",
    "vorgang",
    "vertrag",
    "paket",
    "gutschein",
    "rabatt",
    "fehler",
    "telefon",
];
/// What makes a "code" a secret.
const SIGN_IN_STEMS: &str = "verif,vérif,bestätig,authent,security,sicherheit,sécurité,seguridad,sicurezza,beveilig,login,\
    log in,log-in,logging in,sign in,sign-in,signing in,anmeld,inlog,einmal,one-time,one time,single-use,reset,zurücksetz,\
    recovery,wiederherstell,backup,activat,aktivier,access,zugang,freischalt,two-factor,2-step,two-step,zwei-faktor,\
    connexion,acceso,temporary,secret,expire,your code,ihr code,dein code,not share,confirm your,подтвержд,вход";
const CURRENCIES: [&str; 11] = ["eur", "usd", "gbp", "chf", "euro", "euros", "dollar", "dollars", "€", "$", "£"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Label {
    Secret,
    /// "Code" alone, which may be either of its neighbours here.
    Code,
    /// What the owner needs in a summary.
    Reference,
    /// What one does with a code.
    Verb,
}

static LABELS: LazyLock<HashMap<&str, Label>> = LazyLock::new(|| {
    let lists = [(SECRETS, Label::Secret), (CODES, Label::Code), (REFERENCES, Label::Reference), (VERBS, Label::Verb)];
    lists.into_iter().flat_map(|(words, label)| words.split(' ').map(move |word| (word, label))).collect()
});

impl Label {
    pub fn of(word: &str) -> Option<Self> {
        if !word.is_ascii() && SECRETS_WITHOUT_SPACES.iter().any(|label| word.contains(label)) {
            return Some(Self::Secret);
        }
        let name = word.split([':', '=']).next()?.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        if REFERENCE_STEMS.iter().any(|stem| name.starts_with(stem)) {
            return Some(Self::Reference);
        }
        let is_compound_code = || name.ends_with("code") && is_about_signing_in(&name);
        LABELS.get(name.rsplit('-').next()?).copied().or_else(|| is_compound_code().then_some(Self::Secret))
    }
}

pub(super) fn is_about_signing_in(text: &str) -> bool {
    let text = text.to_lowercase();
    SIGN_IN_STEMS.split(',').any(|stem| text.contains(stem))
}

pub(super) fn is_currency(word: &str) -> bool {
    let word = word.trim_end_matches(['.', ',', ' ', '\n']);
    CURRENCIES.iter().any(|name| word.eq_ignore_ascii_case(name))
}
