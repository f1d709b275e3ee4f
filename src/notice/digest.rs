//! Lays out a digest: what fails, what is open, what is new.

use std::collections::HashMap;

use jiff::ZonedDateTime;

use super::alert::{self, LIST_SUSPICIOUS, ROLL_UP_MAILS};
use super::card::{Card, Size, View};
use super::fold::{self, Fold, Lineup};
use super::page::{self, Block, Section, Tone};
use super::rank::Mail;
use super::seal::{Enclosure, seal};
use super::split::{Part, Splitter};
use super::{Digest, DigestPart, Form, Letterhead, RenderError};
use crate::items::Agenda;
use crate::mail::MailId;
use crate::route::Author;
use crate::safe_text::SafeText;
use crate::terms::words::{Phrase, notice as said};
use crate::terms::{Language, Level, Topic};

const SUBJECT: &str = "[mailmoat] Digest";
const LIST: &str = "mailmoat list";
const STATUS: &str = "mailmoat status";
const WAITING_MAILS: usize = 200;
const TROUBLE_CHARS: usize = 400;

/// A mail has limited room, and a terminal does not.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Medium {
    Mail,
    Terminal,
}

impl Medium {
    fn limit(self, in_mail: usize) -> usize {
        if self == Self::Mail { in_mail } else { usize::MAX }
    }
}

/// Takes the blocks of a digest one by one, so that a long digest is never held as blocks all at once.
/// With each come the entries that it reports.
type Sink<'s, 'a> = dyn FnMut(Block, &[Mail<'a>]) -> Result<(), RenderError> + 's;

impl<'a> Digest<'a> {
    /// One part or more, each small enough that no client clips it. Every entry is in exactly one.
    pub fn render(&self, letterhead: &Letterhead, form: Form) -> Result<Vec<DigestPart>, RenderError> {
        let view = self.view(letterhead.language, letterhead.now, form);
        let (counts, footer) = (self.counts(view.words, view.now), view.footer(self.entries));
        let frame = |numbering: &str, body: Vec<Block>| {
            let mut blocks = self.opening(&view, numbering, &counts);
            blocks.extend(body);
            blocks.extend(blocks.iter().any(|block| matches!(block, Block::Card(_))).then_some(Block::Usage));
            blocks.push(Block::Footer(footer.clone()));
            blocks
        };
        let room = page::ROOM.saturating_sub(page::weight(&frame("", vec![Block::Usage]), letterhead)?);
        let mut splitter = Splitter::new(room, letterhead);
        self.lay_out(&view, Medium::Mail, &mut |block, mails| splitter.push(block, mails))?;
        let parts = splitter.finish();
        let total = parts.len();
        let part = |(number, part): (usize, Part)| {
            let numbering = if total > 1 { format!(" ({number}/{total})") } else { String::new() };
            let subject = format!("{SUBJECT}: {counts}{numbering}");
            let roster = view.roster(part.counted.iter().filter_map(|index| self.entries.get(*index)));
            let named = part.blocks.iter().filter_map(Block::mail).cloned().collect();
            let notice =
                seal(&subject, &frame(&numbering, part.blocks), roster.as_deref().map(Enclosure::Roster), letterhead)?;
            Ok(DigestPart { notice, members: part.members, named })
        };
        (1..).zip(parts).map(part).collect()
    }

    /// The whole digest as plain text, for `scan` and `digest --preview`. It shows every mail and every finding.
    pub fn to_text(&self, language: Language, now: &ZonedDateTime) -> Result<String, RenderError> {
        let view = View { findings: usize::MAX, ..self.view(language, now, Form::Full) };
        let words = view.words;
        let mut text = page::text(&self.opening(&view, "", &self.counts(words, now)), words)?;
        let mut append = |block, _: &[Mail]| page::text(&[block], words).map(|lines| text.push_str(&lines));
        self.lay_out(&view, Medium::Terminal, &mut append)?;
        append(Block::Footer(view.footer(self.entries)), &[])?;
        Ok(text)
    }

    fn view<'v>(&self, language: Language, now: &'v ZonedDateTime, form: Form) -> View<'v> {
        let outcomes = || self.entries.iter().filter_map(|entry| entry.outcome.as_ref());
        let is_quoted = |mail: Mail| mail.entry.outcome.as_ref().is_some_and(|told| told.author() == Author::Sender);
        let all_quoted = outcomes().all(|outcome| outcome.model().is_none())
            && Mail::all(self.entries).any(|mail| is_quoted(mail) && !self.only_counts(mail));
        View { all_quoted, names_sources: self.names_sources, ..View::new(language, now, form) }
    }

    pub(super) fn waiting_total(&self) -> usize {
        self.waiting_count.max(self.waiting.len())
    }

    /// Muting hides no deadline and no warning.
    pub(super) fn only_counts(&self, Mail { index, entry }: Mail) -> bool {
        self.muted.binary_search(&index).is_ok()
            && entry.facts().due.is_none()
            && entry.findings().all(|finding| finding.level() == Level::Note)
    }

    /// What stands at the top of every part.
    fn opening(&self, view: &View, numbering: &str, counts: &str) -> Vec<Block> {
        let words = view.words;
        let since = self.since.map_or_default(|since| {
            let day = view.now.time_zone().to_datetime(since).date();
            format!(" {} {}", words.say(said::SINCE), words.date(day, view.now.date()))
        });
        let title = format!("{}{since}{numbering}", words.say(said::DIGEST));
        let mut blocks = vec![Block::Title { title, time: words.long_time(view.now), counts: counts.into() }];
        blocks.extend(view.apology());
        if view.all_quoted && view.form == Form::Full {
            blocks.push(Block::Remark(words.say(said::ALL_QUOTED).into()));
        }
        blocks
    }

    fn lay_out(&self, view: &View, medium: Medium, sink: &mut Sink<'_, 'a>) -> Result<(), RenderError> {
        let no_agenda = Agenda::default();
        let (words, agenda) = (view.words, self.agenda.unwrap_or(&no_agenda));
        let (suspicious, ordinary): (Vec<_>, Vec<_>) =
            Mail::all(self.entries).partition(|mail| mail.entry.is_suspicious());
        let (muted, mut ordinary): (Vec<_>, Vec<_>) = ordinary.into_iter().partition(|mail| self.only_counts(*mail));
        let merged = fold::merge_matters(&mut ordinary, |mail| agenda.has(&mail.entry.id));
        let sink = &mut |mut block, mails: &[Mail<'a>]| {
            let earlier: Vec<_> = mails.iter().filter_map(|mail| merged.get(&mail.index)).flatten().copied().collect();
            if let (Block::Card(card), [mail]) = (&mut block, mails) {
                view.add_earlier(card, mail.entry, &earlier);
            }
            sink(block, &[mails, &earlier].concat())
        };

        self.troubles(view).into_iter().try_for_each(|block| sink(block, &[]))?;
        write_agenda(agenda, &mut ordinary, view, sink)?;
        self.alerts(view).into_iter().try_for_each(|block| sink(block, &[]))?;

        let lineup = Lineup::new(&suspicious, medium.limit(ROLL_UP_MAILS), Size::Full);
        let section = Section { tone: Tone::Danger, title: words.say(said::SUSPICIOUS), count: suspicious.len() };
        write_section(section, &lineup.folds, LIST_SUSPICIOUS, view, sink)?;
        lineup.tail(view, LIST_SUSPICIOUS).map_or(Ok(()), |tail| sink(tail, &lineup.left_out))?;

        // An item that has no room at the top is still new mail, and keeps its date there.
        let sink = &mut |block, mails: &[Mail<'a>]| match (block, mails) {
            (Block::Card(card), [Mail { entry, .. }]) if agenda.has(&entry.id) => {
                sink(view.as_open(*card, entry.facts().due, entry.facts().amount).into(), mails)
            }
            (block, _) => sink(block, mails),
        };
        let crowds = fold::take_crowds(&mut ordinary, medium == Medium::Mail);
        for folds in fold::conversations(&ordinary).chunk_by(|one, next| one.topic() == next.topic()) {
            let topic = folds.first().map_or(Topic::Other, Fold::topic);
            let tone = if topic == Topic::Action { Tone::Action } else { Tone::Plain };
            let count = folds.iter().map(Fold::count).sum();
            write_section(Section { tone, title: words.topic(topic), count }, folds, LIST, view, sink)?;
        }
        self.write_waiting(view, medium, sink)?;
        let section =
            Section { tone: Tone::Plain, title: words.say(said::CROWDS), count: crowds.iter().map(Fold::count).sum() };
        write_section(section, &crowds, LIST, view, sink)?;

        let obeyed = self.obeyed.iter().map(|obeyed| view.obeyed(obeyed));
        lines(Tone::Plain, said::OBEYED, self.obeyed.len(), obeyed, view).try_for_each(|block| sink(block, &[]))?;
        if !muted.is_empty() {
            sink(Block::Remark(words.count(said::MUTED, muted.len())), &muted)?;
        }
        match self.copy_count {
            0 => Ok(()),
            copies => sink(Block::Remark(words.count(said::COPIES, copies)), &[]),
        }
    }

    /// Waiting mail is no member of the digest: it is reported again once it is judged.
    fn write_waiting(&self, view: &View, medium: Medium, sink: &mut Sink<'_, 'a>) -> Result<(), RenderError> {
        let (words, mails) = (view.words, Mail::all(self.waiting).collect::<Vec<_>>());
        let waiting = Lineup::new(&mails, medium.limit(WAITING_MAILS), Size::OneLine);
        let section = Section { tone: Tone::Plain, title: words.say(said::WAITING), count: self.waiting_total() };
        write_section(section, &waiting.folds, STATUS, view, &mut |block, _| sink(block, &[]))?;
        match self.waiting_total() - self.waiting.len() + waiting.left_out.len() {
            0 => Ok(()),
            unlisted => {
                let lead = format!("{} {}", words.count(said::NOT_SHOWN, unlisted), words.say(said::SEE_STATUS));
                sink(Block::hint(lead, STATUS), &[])
            }
        }
    }

    fn troubles(&self, view: &View) -> Vec<Block> {
        let words = view.words;
        if self.troubles.is_empty() {
            return Vec::new();
        }
        let count = self.troubles.len();
        let mut blocks = vec![Block::Section(Section { tone: Tone::Danger, title: words.say(said::TROUBLES), count })];
        blocks.extend(self.troubles.iter().map(|trouble| Block::Trouble {
            part: SafeText::line(trouble.part.as_str(), TROUBLE_CHARS),
            since: words.time(trouble.since, view.now),
            message: view.foreign(|| SafeText::line(trouble.message.as_str(), TROUBLE_CHARS)),
        }));
        blocks.push(Block::hint(words.say(said::SEE_STATUS), STATUS));
        blocks
    }

    /// A line for each alert, or a kind word if nothing at all has come.
    fn alerts(&self, view: &View) -> Vec<Block> {
        let words = view.words;
        if self.alert_count == 0 && self.troubles.is_empty() && self.entries.is_empty() && self.waiting_total() == 0 {
            let is_all_done = self.agenda.is_none_or(|agenda| agenda.count() == 0);
            let (headline, advice) = (words.say(said::ALL_QUIET).into(), words.say(said::ENJOY));
            return vec![if is_all_done {
                Block::Banner { tone: Tone::Plain, headline, advice }
            } else {
                Block::Remark(headline)
            }];
        }
        let cards = self.alerted.iter().map(|entry| view.alerted(entry, words.danger(alert::diagnose(entry, view).0)));
        let mut blocks: Vec<_> = lines(Tone::Danger, said::ALERTS_SENT, self.alert_count, cards, view).collect();
        if let unlisted @ 1.. = self.alert_count.saturating_sub(self.alerted.len()) {
            blocks.push(fold::see_all(words.count(said::NOT_SHOWN, unlisted), view, LIST_SUSPICIOUS));
        }
        blocks
    }
}

/// Takes the new mail that it shows out of `mails`, so that nothing is said twice.
fn write_agenda<'a>(
    agenda: &Agenda,
    mails: &mut Vec<Mail<'a>>,
    view: &View,
    sink: &mut Sink<'_, 'a>,
) -> Result<(), RenderError> {
    let words = view.words;
    let is_shown = |mail: &mut Mail| agenda.shown.iter().any(|shown| shown.item.entry.id == mail.entry.id);
    let new: HashMap<&MailId, Mail> = mails.extract_if(.., is_shown).map(|mail| (&mail.entry.id, mail)).collect();
    if agenda.count() > 0 {
        sink(Block::Section(Section { tone: Tone::Action, title: words.say(said::OPEN), count: agenda.count() }), &[])?;
    }
    for shown in &agenda.shown {
        let mail = new.get(&shown.item.entry.id).copied();
        sink(view.item(shown, mail.is_some()).into(), mail.as_slice())?;
    }
    let counted = [(agenda.later, said::DUE_LATER), (agenda.crowded_out, said::NO_ROOM)];
    let counted: Vec<_> =
        counted.into_iter().filter(|(count, _)| *count > 0).map(|(count, phrase)| words.count(phrase, count)).collect();
    if counted.is_empty() { Ok(()) } else { sink(fold::see_all(counted.join(" "), view, "mailmoat open"), &[]) }
}

/// A section of cards that stand alone, unless it is empty.
fn lines(
    tone: Tone,
    title: Phrase,
    count: usize,
    cards: impl Iterator<Item = Card>,
    view: &View,
) -> impl Iterator<Item = Block> {
    let section = (count > 0).then(|| Block::Section(Section { tone, title: view.words.say(title), count }));
    section.into_iter().chain(cards.map(Block::from))
}

fn write_section<'a>(
    section: Section,
    folds: &[Fold<'a>],
    command: &str,
    view: &View,
    sink: &mut Sink<'_, 'a>,
) -> Result<(), RenderError> {
    if section.count > 0 {
        sink(Block::Section(section), &[])?;
    }
    for fold in folds {
        if let Some(head) = fold.head(view) {
            sink(Block::Head(head), &[])?;
        }
        for (mail, card) in fold.cards(view) {
            sink(card, &[mail])?;
        }
        if let Some(tail) = fold.tail(view, command) {
            sink(tail, &fold.counted)?;
        }
    }
    Ok(())
}
