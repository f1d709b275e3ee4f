//! Guesses a mail's topic from its words, in English and German, for when no model gives one.

use crate::terms::Topic;

/// In these lists `_` stands for a space, and for the edge of a word: `_bill_` is a word, `rechnung` any part of one.
const FINANCE: &str = "_invoice _receipt _payment _paid_ _bill_ _billing _refund _statement_ _balance_ _amount_ \
    _charged _direct_debit _tax_ _salary _payslip _overdue _premium_ rechnung zahlung _betrag _quittung _lastschrift \
    _abgebucht _kontoauszug erstattung _überweis _fällig _gutschrift _beitrag_ _steuer _gehalt _mahnung _abschlag";
const DELIVERY: &str = "_parcel _shipped _shipment _dispatched _delivery_ _delivered _tracking _your_order _package_ \
    _courier _on_its_way _arrives _paket sendung_ sendungs _versand _versendet lieferung _geliefert zustell \
    _zugestellt _bestellung _unterwegs _packstation";
const ACCOUNT: &str = "_password _sign_in_ _signed_in _login _log_in_ _verification _verify_ _your_account _security_ \
    _two_factor _one_time_ _new_device _terms_of_ _privacy_policy _your_email_address _activate _trial_ passwort \
    _kennwort _anmeldung _angemeldet _ihr_konto _dein_konto bestätigungscode sicherheitscode _nutzungsbedingungen \
    _neues_gerät _neuen_gerät _aktivieren _zugangsdaten";
const NEWSLETTER: &str = "newsletter _unsubscribe _in_your_browser _view_online _sale_ _discount _deals_ _shop_now \
    _read_more _this_week_s_ _weekly_ _digest_ _abbestellen _abmelden _im_browser _rabatt _angebote _gutschein \
    _weiterlesen _ausgabe_";
const ACTION: &str = "_action_required _please_confirm _please_sign _please_reply _please_return _please_send \
    _please_review _please_complete _please_fill _please_submit _rsvp _deadline _reminder _appointment _invitation \
    _overdue _to_be_signed _needs_your_ _reply_by _confirm_by _no_later_than _permission_slip _consent_form _due_ _bitte_bestätigen \
    _bitte_unterschreib _unterschrieben _bitte_senden _bitte_antworten _bitte_geben _bitte_teilen _rückmeldung \
    _spätestens frist_ erinnerung termin_ _einladung _mahnung _handlungsbedarf _zählerstand";
const PERSONAL: &str = "_love_ _hugs_ _cheers_ _mum_ _mom_ _dad_ _grandma _birthday _dinner _lunch _weekend _miss_you \
    _see_you _how_are_you _are_you_ _photos _i_m_ _i_ll_ _i_ve_ _liebe_grüße _lg_ _mama_ _papa_ _oma_ _opa_ \
    _geburtstag _wochenende _abendessen _hast_du _kommst_du _wie_geht _bis_bald _bis_dann _fotos _dich_ _euch_";
/// Reports of failed delivery and absence notes share words with parcels and appointments.
const AUTOMATIC: &str = "_undeliver _delivery_status _mail_delivery _returned_mail _failure_notice _delivery_failure \
    _could_not_be_delivered_to _out_of_office _automatic_reply _auto_reply _unzustellbar abwesenheit _automatische_antwort";
/// On a tie, the first wins.
const TOPICS: [(Topic, &str); 6] = [
    (Topic::Action, ACTION),
    (Topic::Finance, FINANCE),
    (Topic::Delivery, DELIVERY),
    (Topic::Account, ACCOUNT),
    (Topic::Newsletter, NEWSLETTER),
    (Topic::Personal, PERSONAL),
];
const SUBJECT_WEIGHT: usize = 3;
/// One word in the body is chance, and a long text has one more for each so many bytes.
const MIN_SCORE: usize = 2;
const BYTES_PER_CHANCE: usize = 1600;

/// A text in the form that the lists of cues are matched against.
pub struct Words(String);

impl Words {
    pub fn of(text: &str) -> Self {
        let mut words = String::with_capacity(text.len() + 2);
        for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
            words.push('_');
            words.push_str(word);
        }
        words.push('_');
        Self(words.to_lowercase())
    }

    pub fn count(&self, cues: &str) -> usize {
        cues.split(' ').filter(|cue| self.0.contains(cue)).count()
    }

    pub fn has(&self, cues: &str) -> bool {
        cues.split(' ').any(|cue| self.0.contains(cue))
    }

    pub fn starts_with(&self, cues: &str) -> bool {
        cues.split(' ').any(|cue| self.0.starts_with(cue))
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split('_').filter(|word| !word.is_empty())
    }
}

pub fn guess(subject: &Words, body: &Words) -> Topic {
    if subject.has(AUTOMATIC) {
        return Topic::Other;
    }
    let scores = TOPICS.map(|(topic, cues)| (topic, SUBJECT_WEIGHT * subject.count(cues) + body.count(cues)));
    let best = scores.into_iter().rev().max_by_key(|&(_, score)| score);
    best.filter(|&(_, score)| score >= MIN_SCORE + body.0.len() / BYTES_PER_CHANCE)
        .map_or(Topic::Other, |(topic, _)| topic)
}
