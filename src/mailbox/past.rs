//! Reads an account's old mail for the history: from all its folders as one stream, in order of arrival.
//! A list of dates, sizes and a few header fields comes first, and decides which bodies are worth their download.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::rc::Rc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::access::FolderAccess;
use super::commands::Attributes;
use super::connections::{Connections, LEARNING};
use super::cursor::{Cursor, since_query};
use super::download::{body_item, is_own, raw_mail};
use super::folders::{ARCHIVE, Listed, SENT};
use super::session::Session;
use super::watch::Watch;
use super::{Failure, RawMail};
use crate::config::Account;

const FIELDS: &str = "BODY.PEEK[HEADER.FIELDS (FROM DATE MESSAGE-ID)]";
const LISTED_AT_ONCE: usize = 500;
const PAGE_MAILS: usize = 256;
const PAGE_BYTES: u32 = 3 << 20;
/// A signature can be checked only on a whole mail, and bills are smaller than this. Photos are not.
const WHOLE_UP_TO: u32 = 1 << 20;
/// Of larger mail, and of the owner's own, only the start is read: the headers and the text.
const START_BYTES: u32 = 128 << 10;
/// Gmail shuts IMAP off for the day after 2,500 MB, for new mail too.
const GMAIL_BYTES: u64 = 1 << 30;
/// More refusals in a row are the server's trouble, and not the mails'.
const RUN_OF_REFUSALS: u8 = 5;

/// A mail's place in the stream.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    arrived: i64,
    source: u32,
    uid: u32,
}

/// Where old mail ends, and the watches take over.
#[derive(Clone, Serialize, Deserialize)]
pub struct Handover {
    pub watched: BTreeMap<String, Cursor>,
    pub sent: Cursor,
}

pub struct OldMail {
    pub position: Position,
    pub mail: RawMail,
    pub is_sent: bool,
}

/// The next few megabytes of the stream, and how far they reach.
pub struct OldMails {
    pub mails: Vec<OldMail>,
    pub end: Option<Position>,
}

/// Of a mail's copies in several folders, the one whose role comes last here counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Received,
    /// Junk, a draft, or mail that is yet to be judged.
    LeftOut,
    Sent,
}

struct Source {
    folder: Listed,
    role: Role,
    /// If the folder is watched: where the watch takes over.
    cursor: Option<Cursor>,
    validity: u32,
}

impl Source {
    fn is_old(&self, uid: u32, mail: &Attributes, period: &Range<Timestamp>) -> bool {
        let is_left = |arrived| self.cursor.as_ref().is_none_or(|cursor| cursor.leaves(self.validity, uid, arrived));
        mail.arrived.is_some_and(|arrived| period.contains(&arrived) && is_left(arrived))
    }
}

struct Item {
    position: Position,
    size: u32,
    role: Role,
    /// The same for its copies.
    identity: u64,
}

pub struct Past {
    access: FolderAccess,
    folders: Vec<Listed>,
    sources: Vec<Source>,
    /// `None` until they are listed.
    items: Option<Vec<Item>>,
    whole_up_to: u32,
    /// A page failed, so its mails are fetched one by one.
    alone_until: Option<Position>,
    refusals: u8,
}

impl Past {
    /// Borrows the first folder's connection until there is real work: most starts have none.
    pub fn new(connections: &Rc<Connections>) -> Self {
        Self {
            access: FolderAccess::new(connections, Listed::inbox().folder(), 0),
            folders: Vec::new(),
            sources: Vec::new(),
            items: None,
            whole_up_to: WHOLE_UP_TO,
            alone_until: None,
            refusals: 0,
        }
    }

    /// Lists the folders, and makes `watches` follow those that sent mail goes to.
    pub async fn find_sent(&mut self, account: &Account, watches: &mut Vec<Watch>) -> Result<(), Failure> {
        let was_connected = self.access.begin_turn().await;
        let mut listed = self.list_folders().await;
        // A connection may die while nobody uses it.
        if listed.is_err() && was_connected {
            listed = self.list_folders().await;
        }
        self.access.end_turn();
        self.folders = listed?;
        let sent: Vec<_> = Listed::having(&self.folders, SENT).filter(|(_, is_below)| !is_below).collect();
        if !sent.iter().map(|(folder, _)| folder.name()).eq(watches.iter().map(Watch::folder)) {
            let watch = |(folder, _): &(&Listed, bool)| {
                let mut access = FolderAccess::new(&self.access.connections, folder.folder(), LEARNING);
                (access.listed, access.has_slot_alone) = (Some((*folder).clone()), sent.len() == 1);
                access.max_mail_bytes = access.max_mail_bytes.min(START_BYTES.into());
                Watch::new(account, access)
            };
            *watches = sent.iter().map(watch).collect();
        }
        self.access.slot = if watches.is_empty() { 0 } else { LEARNING };
        Ok(())
    }

    async fn list_folders(&mut self) -> Result<Vec<Listed>, Failure> {
        self.access.connect().await?.list().await
    }

    /// Lists the old mail that arrived in `period`, once.
    pub async fn list(&mut self, period: &Range<Timestamp>, handover: &Handover) -> Result<(), Failure> {
        if self.items.is_none() {
            self.sources = sources(&self.folders, handover);
            let items = self.list_sources(period).await;
            self.access.end_turn();
            self.items = Some(items?);
        }
        self.access.move_to(LEARNING);
        Ok(())
    }

    /// By dates alone. A folder begins with its old mail, so this is quick either way.
    async fn has_old_mail(&mut self, period: &Range<Timestamp>) -> Result<bool, Failure> {
        if self.sources.len() > 1 {
            self.access.move_to(LEARNING);
        }
        for source in self.sources.iter_mut().filter(|source| source.role != Role::LeftOut) {
            if !self.access.turn_to(&source.folder).await? {
                continue;
            }
            let session = self.access.session().await?;
            source.validity = session.folder.validity;
            for page in session.search(&since_query(period.start)).await?.chunks(LISTED_AT_ONCE) {
                let dates = listing(session, page, "INTERNALDATE").await?;
                if dates.iter().any(|(uid, mail)| source.is_old(*uid, mail, period)) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    async fn list_sources(&mut self, period: &Range<Timestamp>) -> Result<Vec<Item>, Failure> {
        let (mut items, mut is_gmail, hasher) = (Vec::new(), false, RandomState::new());
        if !self.has_old_mail(period).await? {
            return Ok(items);
        }
        self.access.move_to(LEARNING);
        for (number, source) in (0..).zip(&mut self.sources) {
            if !self.access.turn_to(&source.folder).await? {
                continue;
            }
            let session = self.access.session().await?;
            (source.validity, is_gmail) = (session.folder.validity, session.can("X-GM-EXT-1"));
            let shows_own = source.folder.special_use == Some("\\All");
            let labels = if shows_own && is_gmail { " X-GM-LABELS" } else { "" };
            let wanted = format!("RFC822.SIZE INTERNALDATE FLAGS{labels} {FIELDS}");
            let uids = session.search(&since_query(period.start)).await?;
            for page in uids.chunks(LISTED_AT_ONCE) {
                // Where the server grants few connections, new mail may be waiting for this one.
                self.access.end_turn();
                for (uid, mail) in listing(self.access.session().await?, page, &wanted).await? {
                    let (Some(arrived), Some(_)) = (mail.arrived, &mail.text) else { continue };
                    let counts = source.is_old(uid, &mail, period) && !(shows_own && is_own(&mail));
                    items.push(Item {
                        position: Position { arrived: arrived.as_second(), source: number, uid },
                        size: mail.size.unwrap_or(u32::MAX),
                        role: if counts { source.role } else { Role::LeftOut },
                        identity: hasher.hash_one((mail.bytes(), mail.size, arrived)),
                    });
                }
            }
        }
        keep_instructive(&mut items);
        self.whole_up_to = WHOLE_UP_TO;
        let total = |past: &Self| items.iter().map(|item| u64::from(past.bytes_of(item))).sum::<u64>();
        while is_gmail && self.whole_up_to > 8 << 10 && total(self) > GMAIL_BYTES {
            self.whole_up_to /= 2;
        }
        Ok(items)
    }

    /// How many mails there are up to `position`, and in all.
    pub fn count(&self, position: Option<Position>) -> (usize, usize) {
        let items = self.items.as_deref().unwrap_or_default();
        (items.partition_point(|item| Some(item.position) <= position), items.len())
    }

    /// `None` at the end. A mail that the server will not hand over is left out.
    pub async fn after(&mut self, position: Option<Position>) -> Result<Option<OldMails>, Failure> {
        let mut room = PAGE_BYTES;
        let rest = self.items.iter().flatten().skip(self.count(position).0).take(PAGE_MAILS);
        let fitting = rest
            .map(|item| (item.position, item.size, self.bytes_of(item)))
            .take_while(|(.., bytes)| room.checked_sub(*bytes).map(|left| room = left).is_some());
        let mut page: Vec<_> = fitting.collect();
        if page.first().is_some_and(|(first, ..)| Some(*first) <= self.alone_until) {
            page.truncate(1);
        }
        let Some(&(last, ..)) = page.last() else { return Ok(None) };
        let outcome = self.download(&page).await;
        self.access.end_turn();
        let end = Some(last);
        Ok(Some(match outcome {
            Ok(mails) => {
                self.refusals = 0;
                OldMails { mails, end }
            }
            Err(error) if self.items.is_none() || self.access.connections.are_down() => return Err(error),
            Err(_) if end > self.alone_until => {
                self.alone_until = end;
                OldMails { mails: Vec::new(), end: position }
            }
            Err(error) if self.refusals == RUN_OF_REFUSALS => {
                self.refusals -= 1;
                return Err(error);
            }
            Err(_) => {
                self.refusals += 1;
                OldMails { mails: Vec::new(), end }
            }
        }))
    }

    /// `page` has each mail's size, and how much of it to fetch.
    async fn download(&mut self, page: &[(Position, u32, u32)]) -> Result<Vec<OldMail>, Failure> {
        let mut commands = BTreeMap::<_, BTreeMap<_, _>>::new();
        for &(position, size, bytes) in page {
            let limit = (bytes < size).then_some(u64::from(bytes));
            commands.entry((position.source, limit)).or_default().insert(position.uid, (position, size));
        }
        let mut mails = Vec::new();
        for ((source, limit), wanted) in commands {
            let Some(source) = self.sources.get(source as usize) else { continue };
            if !self.access.turn_to(&source.folder).await? {
                continue;
            }
            let most_bytes = self.access.max_mail_bytes;
            let session = self.access.session().await?;
            if session.folder.validity != source.validity {
                self.items = None;
                return Err(Failure::Unreachable("the server renumbered a folder while it was read.".into()));
            }
            let uids: Vec<_> = wanted.keys().copied().collect();
            for (uid, mut fetched) in session.fetch_uids(&uids, &body_item(limit)).await?.whole(session)? {
                let (Some(&(position, size)), Some(text)) = (wanted.get(&uid), fetched.text.take()) else { continue };
                (fetched.size, fetched.arrived) = (Some(size), Timestamp::from_second(position.arrived).ok());
                let mail = raw_mail(&fetched, text, limit.unwrap_or(most_bytes));
                mails.extend(mail.map(|mail| OldMail {
                    position,
                    mail: mail.old(),
                    is_sent: source.role == Role::Sent,
                }));
            }
        }
        mails.sort_by_key(|mail| mail.position);
        Ok(mails)
    }

    fn bytes_of(&self, item: &Item) -> u32 {
        let is_whole = item.role == Role::Received && item.size <= self.whole_up_to;
        if is_whole { item.size } else { item.size.min(START_BYTES).min(self.whole_up_to) }
    }

    /// Frees the list, and the connection unless sent mail is watched on it.
    pub async fn finish(&mut self, has_sent: bool) {
        self.items = None;
        if !has_sent {
            self.access.move_to(LEARNING);
            self.access.log_out().await;
            self.access.move_to(0);
        }
    }

    pub async fn close(self) {
        self.access.close().await;
    }
}

/// One unreadable mail spoils the command's completion, and not the others.
async fn listing(session: &mut Session, uids: &[u32], items: &str) -> Result<BTreeMap<u32, Attributes>, Failure> {
    let page = session.fetch_uids(uids, items).await?;
    if page.mails.is_empty() || !session.is_usable() { page.whole(session) } else { Ok(page.mails) }
}

/// Sent folders come last, so that an answer follows a mail of the same second.
fn sources(folders: &[Listed], handover: &Handover) -> Vec<Source> {
    let has = |purpose| Listed::having(folders, purpose).map(|(folder, _)| folder).collect::<Vec<_>>();
    let (sent, archives) = (has(SENT), has(ARCHIVE));
    let watched: Vec<_> =
        handover.watched.iter().filter_map(|(name, at)| Some((Listed::find(folders, name)?, at))).collect();
    // Outside Gmail, the view of all mail may show junk, which is known by its copy.
    let has_view_of_all = Listed::find(folders, "\\All").is_some();
    let source = |folder: &Listed| {
        let cursor = watched.iter().find(|(watched, _)| *watched == folder).map(|(_, cursor)| (*cursor).clone());
        let (role, cursor) = match cursor {
            _ if folder.is_junk() => (has_view_of_all.then_some(Role::LeftOut)?, None),
            _ if sent.contains(&folder) => (Role::Sent, Some(handover.sent.clone())),
            None if !archives.contains(&folder) && folder.special_use != Some("\\All") => return None,
            cursor => (Role::Received, cursor),
        };
        Some(Source { folder: folder.clone(), role, cursor, validity: 0 })
    };
    let mut sources: Vec<_> = folders.iter().filter_map(source).collect();
    sources.sort_by_key(|source| (source.role, source.folder.name()));
    sources
}

/// Leaves one copy of each mail that teaches, in order of arrival.
fn keep_instructive(items: &mut Vec<Item>) {
    items.sort_unstable_by_key(|item| (item.identity, Reverse(item.role), item.position));
    items.dedup_by_key(|item| item.identity);
    items.retain(|item| item.role != Role::LeftOut);
    items.sort_unstable_by_key(|item| item.position);
    items.shrink_to_fit();
}
