//! Lays out a digest, and splits it into mails that no client clips.

use jiff::ZonedDateTime;

use super::alert::{LIST_SUSPICIOUS, ROLL_UP_MAILS};
use super::card::{Size, View};
use super::fold::{self, Fold, Lineup};
use super::page::{self, Block, Head, Section, Tone};
use super::rank::Mail;
use super::seal::{Enclosure, seal};
use super::words::Words;
use super::{Digest, DigestPart, Form, Letterhead, RenderError};
use crate::route::Author;
use crate::safe_text::SafeText;
use crate::terms::Language;
use crate::terms::Topic;
use crate::terms::words::notice as said;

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

/// Takes the blocks of a digest one by one, so that a long digest is never held as blocks all at once.
/// With each come the entries that it reports.
type Sink<'a> = dyn FnMut(Block, &[Mail]) -> Result<(), RenderError> + 'a;

impl Digest<'_> {
    /// One part or more, each small enough that no client clips it. Every entry is in exactly one.
    pub fn render(&self, letterhead: &Letterhead, form: Form) -> Result<Vec<DigestPart>, RenderError> {
        let view = self.view(letterhead.language, letterhead.now, form);
        let words = view.words;
        let (counts, footer) = (self.counts(words), view.footer(self.entries));
        let frame = |numbering: &str, body: Vec<Block>| {
            let mut blocks = self.opening(&view, numbering, &counts);
            blocks.extend(body);
            blocks
                .extend((!self.entries.is_empty()).then(|| Block::hint(words.say(said::SEE_ONE), "mailmoat show ID")));
            blocks.push(Block::Footer(footer.clone()));
            blocks
        };
        let mut splitter =
            Splitter::new(page::ROOM.saturating_sub(page::weight(&frame("", Vec::new()), words)?), words);
        self.lay_out(&view, Medium::Mail, &mut |block, mails| splitter.push(block, mails))?;
        let parts = splitter.finish();
        let total = parts.len();
        let part = |(number, part): (usize, Part)| {
            let numbering = if total > 1 { format!(" ({number}/{total})") } else { String::new() };
            let subject = format!("{SUBJECT}: {counts}{numbering}");
            let roster = view.roster(part.counted.iter().filter_map(|index| self.entries.get(*index)));
            let notice =
                seal(&subject, &frame(&numbering, part.blocks), roster.as_deref().map(Enclosure::Roster), letterhead)?;
            Ok(DigestPart { notice, members: part.members })
        };
        (1..).zip(parts).map(part).collect()
    }

    /// The whole digest as plain text, for `scan` and `digest --preview`. It shows every mail and every finding.
    pub fn to_text(&self, language: Language, now: &ZonedDateTime) -> Result<String, RenderError> {
        let view = View { findings: usize::MAX, ..self.view(language, now, Form::Full) };
        let words = view.words;
        let mut text = page::text(&self.opening(&view, "", &self.counts(words)), words)?;
        let mut append = |block, _: &[Mail]| page::text(&[block], words).map(|lines| text.push_str(&lines));
        self.lay_out(&view, Medium::Terminal, &mut append)?;
        append(Block::Footer(view.footer(self.entries)), &[])?;
        Ok(text)
    }

    fn view<'a>(&self, language: Language, now: &'a ZonedDateTime, form: Form) -> View<'a> {
        let outcomes = || self.entries.iter().filter_map(|entry| entry.outcome.as_ref());
        let all_quoted = outcomes().all(|outcome| outcome.model().is_none())
            && outcomes().any(|outcome| outcome.author() == Author::Sender);
        View { all_quoted, ..View::new(language, now, form) }
    }

    fn waiting_total(&self) -> usize {
        self.waiting_count.max(self.waiting.len())
    }

    /// The most important first, because a phone cuts the subject short.
    fn counts(&self, words: Words) -> String {
        let count = |count: usize, phrase| (count > 0).then(|| words.count(phrase, count));
        let nothing_came = self.entries.is_empty() && self.waiting_total() == 0 && self.alert_count == 0;
        let counts = [
            count(self.troubles.len(), said::PROBLEMS),
            count(self.entries.len(), said::MAILS),
            // While something is failing, mail may have come that we have not seen.
            (nothing_came && self.troubles.is_empty()).then(|| words.say(said::NO_MAIL).into()),
            count(self.entries.iter().filter(|entry| entry.is_suspicious()).count(), said::ARE_SUSPICIOUS),
            count(Mail::all(self.entries).filter(|mail| mail.topic() == Topic::Action).count(), said::NEED_ACTION),
            count(self.waiting_total(), said::ARE_WAITING),
            count(self.alert_count, said::ALERTS),
        ];
        counts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// What stands at the top of every part.
    fn opening(&self, view: &View, numbering: &str, counts: &str) -> Vec<Block> {
        let words = view.words;
        let title = format!("{}{numbering}", words.say(said::DIGEST));
        let mut blocks = vec![Block::Title { title, time: words.long_time(view.now), counts: counts.into() }];
        blocks.extend(view.apology());
        if view.all_quoted && view.form == Form::Full {
            blocks.push(Block::Remark(words.say(said::ALL_QUOTED).into()));
        }
        blocks
    }

    fn lay_out(&self, view: &View, medium: Medium, sink: &mut Sink) -> Result<(), RenderError> {
        let words = view.words;
        let limit = |in_mail| if medium == Medium::Mail { in_mail } else { usize::MAX };
        for block in self.state(view) {
            sink(block, &[])?;
        }

        let (suspicious, mut ordinary): (Vec<_>, Vec<_>) =
            Mail::all(self.entries).partition(|mail| mail.entry.is_suspicious());
        let lineup = Lineup::new(&suspicious, limit(ROLL_UP_MAILS), Size::Full);
        let section = Section { tone: Tone::Danger, title: words.say(said::SUSPICIOUS), count: suspicious.len() };
        write_section(section, &lineup.folds, LIST_SUSPICIOUS, view, sink)?;
        if let Some(tail) = lineup.tail(view, LIST_SUSPICIOUS) {
            sink(tail, &lineup.left_out)?;
        }

        let crowds = fold::take_crowds(&mut ordinary, medium == Medium::Mail);
        for folds in fold::conversations(&ordinary).chunk_by(|one, next| one.topic() == next.topic()) {
            let topic = folds.first().map_or(Topic::Other, Fold::topic);
            let tone = if topic == Topic::Action { Tone::Action } else { Tone::Plain };
            let count = folds.iter().map(Fold::count).sum();
            write_section(Section { tone, title: words.topic(topic), count }, folds, LIST, view, sink)?;
        }

        // Waiting mail is no member of the digest: it is reported again once it is judged.
        let waiting = Lineup::new(&Mail::all(self.waiting).collect::<Vec<_>>(), limit(WAITING_MAILS), Size::OneLine);
        let section = Section { tone: Tone::Plain, title: words.say(said::WAITING), count: self.waiting_total() };
        write_section(section, &waiting.folds, STATUS, view, &mut |block, _| sink(block, &[]))?;
        let unlisted = self.waiting_total() - self.waiting.len() + waiting.left_out.len();
        if unlisted > 0 {
            sink(
                Block::hint(
                    format!("{} {}", words.count(said::NOT_SHOWN, unlisted), words.say(said::SEE_STATUS)),
                    STATUS,
                ),
                &[],
            )?;
        }

        let section =
            Section { tone: Tone::Plain, title: words.say(said::CROWDS), count: crowds.iter().map(Fold::count).sum() };
        write_section(section, &crowds, LIST, view, sink)
    }

    /// What there is to say besides the mails.
    fn state(&self, view: &View) -> Vec<Block> {
        let words = view.words;
        let mut blocks = Vec::new();
        if !self.troubles.is_empty() {
            let count = self.troubles.len();
            blocks.push(Block::Section(Section { tone: Tone::Danger, title: words.say(said::TROUBLES), count }));
            blocks.extend(self.troubles.iter().map(|trouble| Block::Trouble {
                part: SafeText::line(trouble.part.as_str(), TROUBLE_CHARS),
                since: words.time(trouble.since, view.now),
                message: view.foreign(|| SafeText::line(trouble.message.as_str(), TROUBLE_CHARS)),
            }));
            blocks.push(Block::hint(words.say(said::SEE_STATUS), STATUS));
        }
        if self.alert_count > 0 {
            blocks.push(Block::Section(Section {
                tone: Tone::Plain,
                title: words.say(said::ALERTS_SENT),
                count: self.alert_count,
            }));
            blocks.push(fold::see_all(words.count(said::ALERTED, self.alert_count), view, LIST_SUSPICIOUS));
        }
        if blocks.is_empty() && self.entries.is_empty() && self.waiting_total() == 0 {
            blocks.push(Block::Banner {
                tone: Tone::Plain,
                headline: words.say(said::ALL_QUIET).into(),
                advice: words.say(said::ENJOY),
            });
        }
        blocks.extend((self.copy_count > 0).then(|| Block::Remark(words.count(said::COPIES, self.copy_count))));
        blocks
    }
}

fn write_section(
    section: Section,
    folds: &[Fold],
    command: &str,
    view: &View,
    sink: &mut Sink,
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

#[derive(Default)]
struct Part {
    blocks: Vec<Block>,
    members: Vec<usize>,
    /// The members that have no card.
    counted: Vec<usize>,
    weight: usize,
}

/// Fills one part after another. A part never ends with a heading, and starts with the headings that it falls under.
struct Splitter {
    room: usize,
    words: Words,
    full: Vec<Part>,
    open: Part,
    section: Option<Section>,
    head: Option<Head>,
}

impl Splitter {
    fn new(room: usize, words: Words) -> Self {
        Self { room, words, full: Vec::new(), open: Part::default(), section: None, head: None }
    }

    fn push(&mut self, block: Block, mails: &[Mail]) -> Result<(), RenderError> {
        let weight = page::weight(std::slice::from_ref(&block), self.words)?;
        match &block {
            Block::Section(section) => (self.section, self.head) = (Some(section.clone()), None),
            Block::Head(head) => self.head = Some(head.clone()),
            other => {
                if matches!(other, Block::Card(card) if !card.is_folded) {
                    self.head = None;
                }
                if self.open.weight + weight > self.room {
                    self.start_part()?;
                }
            }
        }
        self.open.weight += weight;
        if !matches!(block, Block::Card(_)) {
            self.open.counted.extend(mails.iter().map(|mail| mail.index));
        }
        self.open.blocks.push(block);
        self.open.members.extend(mails.iter().map(|mail| mail.index));
        Ok(())
    }

    fn start_part(&mut self) -> Result<(), RenderError> {
        while self.open.blocks.pop_if(|block| matches!(block, Block::Section(_) | Block::Head(_))).is_some() {}
        let headings = [self.section.clone().map(Block::Section), self.head.clone().map(Block::Head)];
        let blocks: Vec<_> = headings.into_iter().flatten().collect();
        let next = Part { weight: page::weight(&blocks, self.words)?, blocks, ..Part::default() };
        let full = std::mem::replace(&mut self.open, next);
        self.full.extend((!full.blocks.is_empty()).then_some(full));
        Ok(())
    }

    fn finish(mut self) -> Vec<Part> {
        self.full.push(self.open);
        self.full
    }
}
