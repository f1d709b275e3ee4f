//! The alert for one suspicious mail, and the roll-up for several.

use super::card::{Size, View};
use super::fold::Lineup;
use super::page::{self, Block, Tone};
use super::rank::Mail;
use super::seal::{Enclosure, seal};
use super::words::Danger;
use super::{Form, Letterhead, Notice, RenderError};
use crate::entry::Entry;
use crate::mail::RawMail;
use crate::safe_text::SafeText;
use crate::screen::Finding;
use crate::terms::FindingKind;
use crate::terms::words::notice as said;
use crate::terms::{Channel, Threat};

const SUBJECT: &str = "[mailmoat] Suspicious";
pub const ORIGINAL_BYTES: usize = 5 << 20;
const HIDDEN_CHARS: usize = 1000;
const FINDINGS: usize = 12;
/// A roll-up of more mails than this shows examples, and counts the rest.
pub const ROLL_UP_MAILS: usize = 100;
pub const LIST_SUSPICIOUS: &str = "mailmoat list --suspicious";

/// An alert for one suspicious mail, or a roll-up of bounded size for several.
/// `original` is attached if there is one entry, and it is whole and at most 5 MB.
pub fn alert(
    entries: &[Entry],
    original: Option<&RawMail>,
    letterhead: &Letterhead,
    form: Form,
) -> Result<Notice, RenderError> {
    let view = View::new(letterhead.language, letterhead.now, form);
    match entries {
        [] => Err(RenderError::because("an alert needs a mail")),
        [entry] => {
            single(entry, original.filter(|_| form == Form::Full), &View { findings: FINDINGS, ..view }, letterhead)
        }
        _ => roll_up(entries, &view, letterhead),
    }
}

fn single(
    entry: &Entry,
    original: Option<&RawMail>,
    view: &View,
    letterhead: &Letterhead,
) -> Result<Notice, RenderError> {
    let words = view.words;
    let (danger, headline) = diagnose(entry, view);
    let attached = original.filter(|mail| !mail.is_cut() && mail.bytes().len() <= ORIGINAL_BYTES);
    let attached = attached.map(|mail| Enclosure::Original(mail.bytes()));
    let mut blocks = vec![
        Block::Banner { tone: Tone::Danger, headline: format!("{headline}."), advice: words.advice(danger) },
        Block::Dossier(Box::new(view.card(entry, Size::Full))),
    ];
    let quote = |label, text: Option<SafeText>| text.map(|text| Block::Quote { label, text });
    let hidden = || SafeText::lines(entry.profile.hidden().as_str(), HIDDEN_CHARS);
    blocks.extend(quote(words.say(said::HIDDEN), view.foreign(hidden)));
    blocks.extend(quote(words.say(said::EXCERPT), view.foreign(|| entry.profile.excerpt())));
    blocks.extend(view.apology());
    if original.is_some() {
        let remark =
            if attached.is_some() { words.say(said::ORIGINAL_ATTACHED) } else { words.say(said::ORIGINAL_TOO_LARGE) };
        blocks.push(Block::Remark(remark.into()));
    }
    blocks.push(Block::hint(words.say(said::SEE_WHY), format!("mailmoat show {}", entry.id.short())));
    blocks.push(Block::Footer(view.footer(std::slice::from_ref(entry))));
    // The ID keeps clients from stacking unrelated alerts into one conversation.
    seal(&format!("{SUBJECT}: {} ({})", words.danger(danger), entry.id.short()), &blocks, attached, letterhead)
}

/// The kind of danger, and a sentence that says what is wrong.
pub(super) fn diagnose(entry: &Entry, view: &View) -> (Danger, &'static str) {
    let worst = entry.findings().find(|finding| finding.is_alert()).map(Finding::kind);
    let threat = match entry.outcome.as_ref().map(|outcome| outcome.channel()) {
        Some(Channel::Suspicious(threat)) => threat,
        _ => worst.map_or(Threat::Other, FindingKind::threat),
    };
    (Danger::of(worst, threat), worst.map_or(view.words.say(said::SUSPICIOUS), |kind| view.sentence(kind, entry)))
}

fn roll_up(entries: &[Entry], view: &View, letterhead: &Letterhead) -> Result<Notice, RenderError> {
    let words = view.words;
    let mails: Vec<_> = Mail::all(entries).collect();
    let mut limit = ROLL_UP_MAILS.min(mails.len());
    let (lineup, blocks) = loop {
        let lineup = Lineup::new(&mails, limit, Size::Full);
        let blocks = roll_up_blocks(entries, &lineup, view);
        if limit <= 1 || page::weight(&blocks, letterhead)? <= page::ROOM {
            break (lineup, blocks);
        }
        limit = limit * 3 / 4;
    };
    let worst = mails.iter().min_by_key(|mail| mail.urgency()).map(|mail| diagnose(mail.entry, view).0);
    let worst = worst.map(|danger| words.danger(danger)).unwrap_or_default();
    let subject =
        format!("{SUBJECT}: {} ({}: {worst})", words.count(said::MAILS, entries.len()), words.say(said::WORST));
    let counted = lineup.folds.iter().flat_map(|fold| &fold.counted).chain(&lineup.left_out);
    seal(&subject, &blocks, view.roster(counted.map(|mail| mail.entry)).as_deref().map(Enclosure::Roster), letterhead)
}

fn roll_up_blocks(entries: &[Entry], lineup: &Lineup, view: &View) -> Vec<Block> {
    let words = view.words;
    let headline = words.count(said::ROLL_UP_HEADLINE, entries.len());
    let mut blocks = vec![Block::Banner { tone: Tone::Danger, headline, advice: words.say(said::ROLL_UP_ADVICE) }];
    blocks.extend(lineup.folds.iter().flat_map(|fold| fold.blocks(view, LIST_SUSPICIOUS)));
    blocks.extend(lineup.tail(view, LIST_SUSPICIOUS));
    blocks.extend(view.apology());
    blocks.push(Block::Usage);
    blocks.push(Block::Footer(view.footer(entries)));
    blocks
}
