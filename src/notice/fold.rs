//! Decides which mails are shown together: threads, lists, and the mails of a sender who sends many.
//!
//! A fold saves room by saying once what its mails share. Authenticated and other mail never share one.

use std::collections::{HashMap, HashSet};

use super::card::{Size, View};
use super::page::{Block, Head};
use super::rank::{self, Mail, SenderKey};
use crate::items::Matter;
use crate::safe_text::SafeText;
use crate::sender::Standing;
use crate::terms::words::notice as said;
use crate::terms::{Familiarity, Level, Topic};

/// A sender with more mails than this keeps only the most pressing ones among the categories.
const CROWD: usize = 30;
const KEPT_OF_CROWD: usize = 10;
/// More mails than this from one sender or domain are counted, with examples.
const FLOOD: usize = 500;
/// The same for all unauthenticated mail of one standing, whose senders can be made up at will.
const FLOOD_OF_STRANGERS: usize = 1000;
const EXAMPLES_OF_FLOOD: usize = 5;
/// More mails than this are no single matter.
const OF_ONE_MATTER: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bond {
    Thread,
    List,
    Sender,
    Domain,
    Standing,
}

pub struct Fold<'a> {
    bond: Bond,
    pub shown: Vec<(Mail<'a>, Size)>,
    /// Mails that are only counted.
    pub counted: Vec<Mail<'a>>,
}

impl<'a> Fold<'a> {
    fn new(bond: Bond, mails: Vec<Mail<'a>>, size: Size) -> Self {
        Self { bond, shown: mails.into_iter().map(|mail| (mail, size)).collect(), counted: Vec::new() }
    }

    fn flood(bond: Bond, mails: Vec<Mail<'a>>) -> Self {
        let examples = rank::examples(&mails, EXAMPLES_OF_FLOOD);
        let counted = mails.into_iter().filter(|mail| examples.iter().all(|shown| shown.index != mail.index)).collect();
        Self { counted, ..Self::new(bond, examples, Size::OneLine) }
    }

    pub fn count(&self) -> usize {
        self.shown.len() + self.counted.len()
    }

    /// That of its most pressing mail.
    pub fn topic(&self) -> Topic {
        self.shown.iter().map(|(mail, _)| mail.topic()).min().unwrap_or(Topic::Other)
    }

    /// `None` for a mail that stands alone.
    pub fn head(&self, view: &View) -> Option<Head> {
        let (first, _) = *self.shown.first().filter(|_| self.count() > 1)?;
        let words = view.words;
        let list = first.entry.profile.heading().list_id.as_deref().unwrap_or_default();
        let origin = self.has_one_sender().then(|| view.origin(first.entry));
        let (kind, title, origin) = match self.bond {
            Bond::Thread => (Some(words.say(said::THREAD)), view.subject(first.entry), origin),
            Bond::List if origin.is_none() => {
                (Some(words.say(said::LIST)), view.foreign(|| SafeText::address(list)), None)
            }
            Bond::List => (None, None, origin),
            Bond::Sender => {
                let address = || view.shared_origin(first.entry, Some(first.sender().1));
                (None, None, origin.or_else(|| Some(address())))
            }
            Bond::Domain => (
                Some(words.say(said::MANY_SENDERS)),
                None,
                Some(view.shared_origin(first.entry, Some(first.domain().1))),
            ),
            Bond::Standing => (Some(words.say(said::MANY_SENDERS)), None, Some(view.shared_origin(first.entry, None))),
        };
        Some(Head { kind, title, origin, count: words.count(said::MAILS, self.count()) })
    }

    /// A block for each mail that is shown, without what the head says.
    pub fn cards(&self, view: &View) -> impl Iterator<Item = (Mail<'a>, Block)> {
        let is_folded = self.count() > 1;
        let sender_is_said = is_folded && self.has_one_sender() && !matches!(self.bond, Bond::Domain | Bond::Standing);
        let thread = self.shown.first().filter(|_| is_folded && self.bond == Bond::Thread);
        let said = thread.map(|(first, _)| bare_subject(*first));
        self.shown.iter().map(move |&(mail, size)| {
            let mut card = view.card(mail.entry, size);
            card.is_folded = is_folded;
            card.origin.take_if(|_| sender_is_said);
            card.subject_is_said = said == Some(bare_subject(mail));
            (mail, card.into())
        })
    }

    /// Says how many mails are only counted.
    pub fn tail(&self, view: &View, command: &str) -> Option<Block> {
        (!self.counted.is_empty())
            .then(|| see_all(view.words.count(said::NOT_SHOWN, self.counted.len()), view, command))
    }

    pub fn blocks(&self, view: &View, command: &str) -> impl Iterator<Item = Block> {
        let cards = self.cards(view).map(|(_, card)| card);
        self.head(view).map(Block::Head).into_iter().chain(cards).chain(self.tail(view, command))
    }

    /// Services send for many people from one address, so the name counts too.
    fn has_one_sender(&self) -> bool {
        let identity = |mail: Mail<'a>| {
            let profile = &mail.entry.profile;
            (mail.sender(), &profile.heading().name, &profile.rule().label, profile.sender().reported_by_provider())
        };
        self.shown.array_windows().all(|[(one, _), (next, _)]| identity(*one) == identity(*next))
    }
}

pub fn see_all(missing: String, view: &View, command: &str) -> Block {
    Block::hint(format!("{missing} {}", view.words.say(said::SEE_ALL)), command)
}

/// The subject without the "Re:" and "AW:" of replies.
fn bare_subject(mail: Mail<'_>) -> &str {
    let mut subject = mail.entry.profile.heading().subject.trim();
    while let Some((mark, rest)) = subject.split_once(':')
        && ["re", "aw"].iter().any(|reply| mark.eq_ignore_ascii_case(reply))
    {
        subject = rest.trim_start();
    }
    subject
}

/// Takes out of `mails` each one that a later mail on the same matter stands for, and files it under that one's position.
/// A mail keeps an entry of its own if it `is_open`, or has a warning.
pub fn merge_matters<'a>(mails: &mut Vec<Mail<'a>>, is_open: impl Fn(Mail) -> bool) -> HashMap<usize, Vec<Mail<'a>>> {
    let (mut latest_on, mut merged) = (HashMap::<String, Mail>::new(), HashMap::<usize, Vec<Mail>>::new());
    let mut newest_first = std::mem::take(mails);
    newest_first.sort_by_key(|mail| std::cmp::Reverse((mail.entry.arrived, mail.index)));
    for mail in newest_first {
        let matter = Matter(mail.entry);
        let keys: Vec<_> = matter.copy_key().into_iter().chain(matter.reference_keys()).collect();
        let is_plain = !is_open(mail) && mail.entry.findings().all(|finding| finding.level() == Level::Note);
        let has_room =
            |latest: &Mail| merged.get(&latest.index).is_none_or(|earlier| earlier.len() + 1 < OF_ONE_MATTER);
        let mut later = keys.iter().filter_map(|key| latest_on.get(key).copied());
        let latest = later.find(|latest| is_plain && has_room(latest) && !matter.differs_from(latest.entry));
        match latest {
            Some(latest) => merged.entry(latest.index).or_default().insert(0, mail),
            None => mails.push(mail),
        }
        latest_on.extend(keys.into_iter().map(|key| (key, latest.unwrap_or(mail))));
    }
    mails.sort_by_key(|mail| mail.index);
    merged
}

/// Takes the mail of those who send a great deal out of `mails`, so that it can come last.
/// Floods are only counted if `count_floods`.
pub fn take_crowds<'a>(mails: &mut Vec<Mail<'a>>, count_floods: bool) -> Vec<Fold<'a>> {
    let mut floods = Vec::new();
    let mut take_floods = |bond, most: usize, key: fn(Mail<'a>) -> Option<SenderKey<'a>>| {
        for group in rank::group_by(std::mem::take(mails), key) {
            if group.len() > most && group.first().copied().and_then(key).is_some() {
                floods.push(Fold::flood(bond, group));
            } else {
                mails.extend(group);
            }
        }
    };
    if count_floods {
        // From narrow to wide, so that one sender's flood does not take a neighbour at the same provider with it.
        take_floods(Bond::Sender, FLOOD, |mail| Some(mail.sender()));
        take_floods(Bond::Domain, FLOOD, |mail| (!is_known(mail)).then(|| mail.domain()));
        take_floods(Bond::Standing, FLOOD_OF_STRANGERS, |mail| {
            (!mail.is_authenticated()).then(|| (mail.sender().0, ""))
        });
    }
    let mut crowds = Vec::new();
    for mut group in rank::group_by(std::mem::take(mails), Mail::sender) {
        if group.len() > CROWD {
            group.sort_by_key(|mail| (mail.topic(), mail.index));
            crowds.push(Fold::new(Bond::Sender, group.split_off(KEPT_OF_CROWD), Size::OneLine));
        }
        mails.extend(group);
    }
    mails.sort_by_key(|mail| mail.index);
    crowds.sort_by_key(Fold::count);
    // Floods take a few lines each, and crowds may fill further parts.
    floods.extend(crowds);
    floods
}

/// Whether the mail is the owner's, or a rule of the owner's or the history vouches for its sender.
fn is_known(mail: Mail) -> bool {
    let (profile, rule) = (&mail.entry.profile, mail.entry.profile.rule());
    profile.sender().standing() == Standing::Owner
        || rule.label.is_some()
        || rule.urgent
        || rule.private
        || profile.history() == Familiarity::Known
}

#[derive(PartialEq, Eq, Hash)]
enum Tie<'a> {
    /// By topic too, so that a post that needs action does not sink with its list.
    List(&'a str, Topic),
    Newsletter(SenderKey<'a>),
    /// The position of its first mail.
    Thread(usize),
}

/// Folds ordinary mail into threads and lists. Within a topic, known senders come first, then other confirmed ones.
pub fn conversations<'a>(mails: &[Mail<'a>]) -> Vec<Fold<'a>> {
    let heading = |mail: Mail<'a>| mail.entry.profile.heading();
    // Message-IDs repeat, so one ties mails together only if a reply names it.
    let answered: HashSet<_> = mails.iter().flat_map(|mail| &heading(*mail).references).collect();
    let mut threads = HashMap::new();
    let groups = rank::group_by(mails.iter().copied(), |mail| {
        let trusted = mail.is_authenticated();
        let tie = match &heading(mail).list_id {
            Some(list) => Tie::List(list, mail.topic()),
            None if mail.topic() == Topic::Newsletter => Tie::Newsletter(mail.sender()),
            None => {
                let own = heading(mail).message_id.iter().filter(|id| answered.contains(id));
                let ids = heading(mail).references.iter().chain(own).map(|id| (trusted, id));
                let thread = ids.clone().find_map(|id| threads.get(&id).copied()).unwrap_or(mail.index);
                threads.extend(ids.map(|id| (id, thread)));
                Tie::Thread(thread)
            }
        };
        (trusted, tie)
    });
    let fold = |group: Vec<Mail<'a>>| {
        let first = *group.first()?;
        let is_list = heading(first).list_id.is_some();
        let bond = match (is_list, first.topic() == Topic::Newsletter) {
            (true, _) => Bond::List,
            (false, true) => Bond::Sender,
            (false, false) => Bond::Thread,
        };
        let size = match first.topic() {
            Topic::Newsletter => Size::Teaser,
            Topic::Other if is_list && group.len() > 1 => Size::OneLine,
            _ => Size::Full,
        };
        let fold = Fold::new(bond, group, size);
        Some(((fold.topic(), !is_known(first), !first.is_authenticated()), fold))
    };
    let mut folds: Vec<_> = groups.into_iter().filter_map(fold).collect();
    folds.sort_by_key(|(place, _)| *place);
    folds.into_iter().map(|(_, fold)| fold).collect()
}

/// Mails by sender, worst first.
pub struct Lineup<'a> {
    pub folds: Vec<Fold<'a>>,
    /// The mails of senders for whom there is no room.
    pub left_out: Vec<Mail<'a>>,
}

impl<'a> Lineup<'a> {
    /// Shows all `mails` if they are at most `limit`, and otherwise at most `limit` examples.
    pub fn new(mails: &[Mail<'a>], limit: usize, size: Size) -> Self {
        let chosen: Option<HashSet<_>> =
            (mails.len() > limit).then(|| rank::examples(mails, limit).iter().map(|mail| mail.index).collect());
        let is_shown = |mail: &Mail| chosen.as_ref().is_none_or(|chosen| chosen.contains(&mail.index));
        let mut worst_first = mails.to_vec();
        worst_first.sort_by_cached_key(|mail| mail.urgency());
        let mut lineup = Self { folds: Vec::new(), left_out: Vec::new() };
        for group in rank::group_by(worst_first, Mail::sender) {
            let (shown, counted): (Vec<_>, Vec<_>) = group.into_iter().partition(is_shown);
            if shown.is_empty() {
                lineup.left_out.extend(counted);
            } else {
                lineup.folds.push(Fold { counted, ..Fold::new(Bond::Sender, shown, size) });
            }
        }
        lineup
    }

    pub fn tail(&self, view: &View, command: &str) -> Option<Block> {
        (!self.left_out.is_empty())
            .then(|| see_all(view.words.count(said::OTHERS_NOT_SHOWN, self.left_out.len()), view, command))
    }
}
