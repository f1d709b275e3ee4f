//! Splits a digest into mails that no client clips.

use super::page::{self, Block, Head, Section};
use super::rank::Mail;
use super::{Letterhead, RenderError};

#[derive(Default)]
pub struct Part {
    pub blocks: Vec<Block>,
    pub members: Vec<usize>,
    /// The members that have no card, for want of room.
    pub counted: Vec<usize>,
    weight: usize,
}

/// Fills one part after another. A part never ends with a heading, and starts with the headings that it falls under.
pub struct Splitter<'a> {
    room: usize,
    letterhead: &'a Letterhead<'a>,
    full: Vec<Part>,
    open: Part,
    section: Option<Section>,
    head: Option<Head>,
}

impl<'a> Splitter<'a> {
    pub fn new(room: usize, letterhead: &'a Letterhead<'a>) -> Self {
        Self { room, letterhead, full: Vec::new(), open: Part::default(), section: None, head: None }
    }

    pub fn push(&mut self, block: Block, mails: &[Mail]) -> Result<(), RenderError> {
        let weight = page::weight(std::slice::from_ref(&block), self.letterhead)?;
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
        if matches!(block, Block::Hint { .. }) {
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
        let next = Part { weight: page::weight(&blocks, self.letterhead)?, blocks, ..Part::default() };
        let full = std::mem::replace(&mut self.open, next);
        self.full.extend((!full.blocks.is_empty()).then_some(full));
        Ok(())
    }

    pub fn finish(mut self) -> Vec<Part> {
        self.full.push(self.open);
        self.full
    }
}
