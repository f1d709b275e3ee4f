//! A party that breaks its own habits: where it is paid, and where its replies go.

use super::evidence::Evidence;
use super::suspect::Suspect;
use super::{Finding, FindingKind, Intent};
use crate::history::{Party, Recall};
use crate::mail::domain;
use crate::terms::words::history::SELLER;
use crate::terms::{Familiarity, Level};

/// A forge or a marketplace has another address for each conversation.
const STEADY_REPLY_ADDRESSES: usize = 3;

pub fn check(mail: &Suspect) -> impl Iterator<Item = Finding> {
    let is_first = mail.history.is_some()
        && mail.familiarity == Familiarity::New
        && !mail.known.has_address(mail.sender.address());
    let first_contact = is_first.then(|| Finding::new(FindingKind::FirstContact));
    [mail.history.and_then(|history| new_account(mail, history)), reply_to(mail), first_contact].into_iter().flatten()
}

fn new_account(mail: &Suspect, history: &Recall) -> Option<Finding> {
    // Whoever has been announced takes over the account too.
    let party = history
        .announcer()
        .filter(|_| history.sender.record().payment_habits().is_none_or(|own| own.steady_payee().is_none()));
    let party = party.unwrap_or(&history.sender);
    let habits = party.record().payment_habits()?;
    let (usual, is_steady) =
        habits.steady_payee().map(|payee| (payee, true)).or_else(|| Some((habits.only_payee()?, false)))?;
    let new = mail.strange_accounts(party).next()?;
    // One bill shows no habit, so it takes a second sign.
    let level = match is_steady || mail.has(Intent::NewBankDetails) {
        true if is_for_a_seller(mail) => Level::Warning,
        true => Level::Alert,
        false if usual.1.first < history.lesson.day => Level::Warning,
        false => return None,
    };
    Some(Evidence::new(mail).accounts(party, usual, new).finding(FindingKind::NewAccount, level))
}

/// A shop that is also a marketplace says so. Anyone can, so the mail is still marked.
fn is_for_a_seller(mail: &Suspect) -> bool {
    let text = crate::safe_text::start_of(mail.content.text(), 2000).to_lowercase();
    let is_shop = mail.history.is_some_and(|history| {
        history.sender.is_organisation()
            && mail.link_hosts().next().is_some()
            && mail.links_away_from(&history.sender).next().is_none()
    });
    mail.is_known() && is_shop && !mail.has(Intent::NewBankDetails) && SELLER.entries().any(|word| text.contains(word))
}

fn reply_to(mail: &Suspect) -> Option<Finding> {
    let (sender, heading) = (mail.sender, mail.content.heading());
    // A list sends replies to itself as a matter of course.
    let list = heading.list_id.as_deref().filter(|_| sender.relay().is_some());
    let is_expected = |to: &str| {
        let is_in =
            |name: &str| domain::canonical(domain::of(to)).is_none_or(|host| domain::same_organisation(&host, name));
        mail.known.owner.has_address(to) || list.is_some_and(is_in) || is_in(sender.domain()) && !is_provider(mail)
    };
    let Some(history) = mail.history else {
        let elsewhere = heading.reply_to.iter().find(|to| !is_expected(to))?;
        return Some(Finding::with_detail(FindingKind::ReplyToElsewhere, elsewhere));
    };
    let is_unknown = |to: &&Party| {
        !is_expected(&to.source)
            && !mail.known.covers(&to.source)
            && !to.record().is_protected()
            && !history.has_announced(&history.sender, &to.source)
    };
    let to = &history.reply_to.iter().find(is_unknown)?.source;
    let party = &history.sender;
    if !party.record().is_protected() && !mail.is_known() {
        let is_elsewhere = !domain::same_organisation(domain::of(to), sender.domain());
        return is_elsewhere.then(|| Finding::with_detail(FindingKind::ReplyToElsewhere, to));
    }
    let keeps_changing = party.habits().is_some_and(|habits| {
        let once = habits.reply_to.iter().filter(|(_, tally)| tally.is_usual() && !tally.is_repeated());
        once.count() >= STEADY_REPLY_ADDRESSES
    });
    // Anyone can add an address to To, so that quiets only the warning.
    let is_a_recipient = heading.to.iter().chain(&heading.cc).any(|recipient| recipient == to);
    let is_about_money = mail.asks_for_money()
        || mail.strange_accounts(party).next().is_some()
        || mail.content.facts().names_a_sum && !heading.bulk && !is_a_recipient;
    let level = match is_about_money {
        _ if keeps_changing || is_a_recipient && sender.relay().is_some() => return None,
        true => Level::Alert,
        false if is_a_recipient => return None,
        false => Level::Warning,
    };
    Some(Evidence::new(mail).correspondence(party).replies_go_to(to).finding(FindingKind::NewReplyTo, level))
}

/// Whether another address at the sender's domain may be a stranger's.
fn is_provider(mail: &Suspect) -> bool {
    mail.history.is_some_and(|history| !history.sender.is_organisation() && !history.lesson.is_staff)
}
