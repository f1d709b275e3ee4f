//! Finds our place again after a server has given a folder's mail new UIDs, or the folder a new name.

use jiff::Timestamp;

use super::Failure;
use super::commands::Page;
use super::cursor::{Backlog, Cursor, MARKS, OldBy, days_before};
use super::folders::Listed;
use super::mark::{self, Mark};
use super::session::Session;

const PAGE: u32 = 500;
/// A folder of up to this many mails, none of which we know, is taken for a new one.
const SMALL_FOLDER: u32 = 200;

/// A UIDVALIDITY above this was drawn from a clock or at random. Smaller ones repeat between folders.
const TELLING_VALIDITY: u32 = 1 << 16;
/// How far back a folder is read that may or may not be one that went away.
const DOUBTFUL_DAYS: u16 = 30;

/// A marked mail under its new UID.
struct Marked {
    position: u32,
    uid: u32,
    mark: Mark,
}

/// Where to begin in the open folder, which has no cursor under its name, and whose cursor among `others` that takes
/// over. A folder that is really new begins at `first`.
pub async fn inherit(
    session: &mut Session,
    mut first: Cursor,
    others: &[(String, Cursor)],
) -> Result<(Cursor, Option<String>), Failure> {
    let folders = if others.is_empty() { Vec::new() } else { session.list().await? };
    let mut gone = Vec::new();
    for (name, cursor) in others {
        match Listed::find(&folders, name) {
            Some(folder) if session.has_open(folder) => return Ok((cursor.clone(), Some(name.clone()))),
            None if !cursor.is_unplaced() => gone.push((name, cursor)),
            _ => {}
        }
    }
    let is_same = |cursor: &Cursor| cursor.validity == first.validity && cursor.validity > TELLING_VALIDITY;
    if let Some((name, cursor)) = gone.iter().find(|(_, cursor)| is_same(cursor)) {
        return Ok(((*cursor).clone(), Some((*name).clone())));
    }
    for (name, cursor) in gone {
        if !find_marks(session, cursor).await?.is_empty() {
            return Ok((resync(session, cursor).await?, Some(name.clone())));
        }
        first.since = first.since.min(cursor.since.max(days_before(Timestamp::now(), DOUBTFUL_DAYS)));
    }
    Ok((first, None))
}

/// A cursor at the start of the renumbered folder, which leaves out what `old` had passed.
pub async fn resync(session: &mut Session, old: &Cursor) -> Result<Cursor, Failure> {
    let (validity, highest_uid) = (session.folder.validity, session.folder.highest_uid.unwrap_or(0));
    let is_small = session.folder.count <= SMALL_FOLDER;
    let mut backlog =
        Backlog { last_uid: highest_uid, old_by: if is_small { OldBy::MarksAlone } else { OldBy::Marks } };
    if old.backlog.is_some_and(|backlog| backlog.old_by != OldBy::MarksAlone) {
        backlog.old_by = OldBy::HeaderDate;
    } else if old.has_unmarked {
        let found = find_marks(session, old).await?;
        if !found.is_empty() || !is_small {
            backlog.old_by = OldBy::HeaderDate;
        }
        if let Some(last) = found.last().filter(|_| order_is_kept(&found, old)) {
            backlog.last_uid = last.uid;
        }
    }
    Ok(Cursor { validity, last_uid: 0, backlog: Some(backlog), stuck_since: None, owed: Vec::new(), ..old.clone() })
}

/// Looks from the end, where the marked mail usually is. A page that the server refuses just yields none.
async fn find_marks(session: &mut Session, old: &Cursor) -> Result<Vec<Marked>, Failure> {
    let mut found = Vec::new();
    let mut position = session.folder.count;
    while position > 0 && found.len() < old.marks.len() && session.is_usable() {
        let page = session.fetch_up_to(position, PAGE, mark::FIELDS).await?;
        let with_text = page.mails.into_iter().filter(|(_, mail)| mail.text.is_some());
        let marked = with_text.map(|(uid, mail)| Marked { position: mail.position, uid, mark: Mark::of(mail.bytes()) });
        found.extend(marked.filter(|mail| old.marks.contains(&mail.mark)));
        position = position.saturating_sub(PAGE);
    }
    found.sort_unstable_by_key(|mail| mail.uid);
    Ok(found)
}

/// If the marked mails still stand together and in order, whatever follows them is new.
fn order_is_kept(found: &[Marked], old: &Cursor) -> bool {
    let mut marks = old.marks.iter();
    found.is_sorted_by(|a, b| a.position.checked_add(1) == Some(b.position))
        && found.iter().all(|mail| marks.any(|mark| *mark == mail.mark))
}

/// Moves `cursor` past its backlog, and marks the last mails of it, whether they were handed over or left alone.
pub async fn leave_backlog(session: &mut Session, cursor: &mut Cursor) {
    let Some(backlog) = cursor.backlog else { return };
    let page = match session.fetch_up_to(session.folder.count, MARKS, mark::FIELDS).await {
        Ok(page) => page,
        Err(_) if cursor.stuck_since.is_none() => {
            cursor.stuck_since = Some(Timestamp::now());
            return;
        }
        // Marks are worth a second try, but not worth holding up new mail for.
        Err(error) => Page { mails: Default::default(), completion: Err(error.to_string()) },
    };
    let passed = page.mails.range(..=backlog.last_uid).map(|(_, mail)| mail).filter(|mail| mail.text.is_some());
    cursor.marks = passed.map(|mail| Mark::of(mail.bytes())).collect();
    cursor.has_unmarked = page.completion.is_err() || page.mails.len() < session.folder.count as usize;
    (cursor.last_uid, cursor.backlog, cursor.stuck_since) = (backlog.last_uid, None, None);
}
