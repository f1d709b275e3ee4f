//! Follows one folder: decides which mail comes next, and waits for more.

use std::rc::Rc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use tokio::time::{Instant, sleep_until};

use super::access::{FolderAccess, Waited};
use super::connections::Connections;
use super::cursor::{Cursor, DAY};
use super::download::Download;
use super::folders::Listed;
use super::{Failure, RawMail, resync};
use crate::config::Account;

/// Short, because Gmail and home routers drop a quiet connection without a word.
const IDLE_FOR: Duration = Duration::from_secs(180);
const POLL_EVERY: Duration = Duration::from_secs(30);
/// The least that a wait without news takes, so that a server that ends IDLE at once is not hammered.
const SHORTEST_WAIT: Duration = Duration::from_secs(5);
const BATCH_MAILS: usize = 128;
/// How long one mail may keep breaking the connection before the mail behind it gets its turn.
const STUCK_FOR: SignedDuration = SignedDuration::from_mins(15);
const MAX_OWED: usize = 200;

/// Mail in UID order, and the cursor to store with it. With no mail, only the cursor has moved.
pub struct Batch {
    pub mails: Vec<RawMail>,
    pub cursor: Cursor,
    /// Under which the folder was known until now.
    pub former_name: Option<String>,
    pub is_junk: bool,
}

/// Follows one folder. After an error the next call connects anew; the caller backs off in between.
pub struct Watch {
    access: FolderAccess,
    backfill_days: u16,
    poll_interval: Option<Duration>,
    /// What the last search found beyond the last batch, and that batch's cursor.
    queue: Option<(Cursor, Vec<u32>)>,
    /// Whether withheld mail is due for another try.
    owed_is_due: bool,
}

impl Watch {
    /// One watch for each of the account's folders.
    pub fn all(account: &Account, connections: &Rc<Connections>) -> Vec<Self> {
        FolderAccess::all(account, connections).into_iter().map(|access| Self::new(account, access)).collect()
    }

    pub(super) fn new(account: &Account, access: FolderAccess) -> Self {
        let (backfill_days, poll_interval) = (account.backfill_days, account.poll_interval());
        Self { access, backfill_days, poll_interval, queue: None, owed_is_due: true }
    }

    /// The folder as the config or the preset names it: the key of its cursor.
    pub fn folder(&self) -> &str {
        &self.access.folder.name
    }

    /// The next few megabytes of mail after `stored`, or `None` when there is nothing new. With nothing stored, the
    /// folder may be one of the account's `others` under a new name.
    pub async fn fetch(
        &mut self,
        stored: Option<&Cursor>,
        others: &[(String, Cursor)],
    ) -> Result<Option<Batch>, Failure> {
        let mut may_try_again = self.access.begin_turn().await;
        loop {
            let outcome = self.advance(stored, others).await;
            if let Err(Failure::Unreachable(_)) = outcome {
                self.access.disconnect();
                // A connection may die while nobody uses it.
                if std::mem::take(&mut may_try_again) {
                    continue;
                }
            }
            self.access.end_turn();
            return outcome;
        }
    }

    /// Returns when there may be new mail, or after the poll interval.
    pub async fn wait(&mut self) {
        let started = Instant::now();
        let mut rest = self.poll_interval.unwrap_or(if self.access.listed.is_some() { POLL_EVERY } else { IDLE_FOR });
        if self.access.may_idle() {
            let waited = self.access.idle(self.poll_interval.unwrap_or(IDLE_FOR).min(IDLE_FOR)).await;
            self.access.end_turn();
            match waited {
                Waited::News => return,
                Waited::Quiet => rest = rest.min(SHORTEST_WAIT),
                Waited::CannotIdle => {}
            }
        }
        sleep_until(started + rest).await;
        self.access.refresh();
        self.owed_is_due = true;
    }

    pub async fn close(self) {
        self.access.close().await;
    }

    async fn advance(
        &mut self,
        stored: Option<&Cursor>,
        others: &[(String, Cursor)],
    ) -> Result<Option<Batch>, Failure> {
        let is_there = self.access.open().await?;
        let is_junk = self.access.listed.as_ref().is_some_and(Listed::is_junk);
        let batch = |cursor, former_name| Batch { mails: Vec::new(), cursor, former_name, is_junk };
        if !is_there {
            // If the folder appears, its mail is new from now on.
            return Ok(stored.is_none().then(|| batch(Cursor::unplaced(self.backfill_days), None)));
        }
        let folder = self.access.folder.name.clone();
        let session = self.access.session().await?;
        let (validity, highest_uid) = (session.folder.validity, session.folder.highest_uid.unwrap_or(0));
        let first = Cursor::first(validity, highest_uid, self.backfill_days);
        let (mut cursor, former_name) = match stored {
            None => resync::inherit(session, first.clone(), others).await?,
            Some(stored) => (stored.clone(), None),
        };
        // A server that was restored from a backup gives out used UIDs under the same UIDVALIDITY.
        if cursor.is_unplaced() {
            cursor = Cursor { since: cursor.since, ..first };
        } else if cursor.validity != validity || cursor.last_uid > highest_uid {
            tracing::warn!(folder, "the server has renumbered the folder");
            cursor = resync::resync(session, &cursor).await?;
        }

        let mut batch = batch(cursor, former_name);
        let mut uids = self.next_uids(&batch.cursor).await?;
        if !uids.is_empty() {
            let taken = self.take(&uids, &mut batch).await?;
            uids.drain(..taken.min(uids.len()));
            if let Some(last) = batch.mails.last().filter(|_| uids.is_empty()) {
                batch.cursor.caught_up(last.arrived());
            }
        } else if batch.cursor.backlog.is_some() {
            resync::leave_backlog(self.access.session().await?, &mut batch.cursor).await;
        } else if self.owed_is_due {
            self.collect_owed(&mut batch).await;
        }

        if self.access.session().await?.folder.validity != batch.cursor.validity {
            return Err(Failure::Unreachable("the server renumbered the folder while it was read.".into()));
        }
        self.queue = (!uids.is_empty()).then(|| (batch.cursor.clone(), uids));
        Ok((stored != Some(&batch.cursor)).then_some(batch))
    }

    async fn next_uids(&mut self, cursor: &Cursor) -> Result<Vec<u32>, Failure> {
        if let Some((_, uids)) = self.queue.take().filter(|(after, _)| after == cursor) {
            return Ok(uids);
        }
        let session = self.access.session().await?;
        let mut uids = Vec::new();
        // A server may announce a mail only at the end of the search that missed it.
        for _ in 0..2 {
            session.folder.has_news = false;
            let Some(query) = cursor.query() else { break };
            uids = session.search(&query).await?;
            // `n:*` always matches the last mail, even below n (RFC 9051, 6.4.9).
            uids.retain(|uid| *uid > cursor.last_uid);
            if !uids.is_empty() || !session.folder.has_news {
                break;
            }
        }
        Ok(uids)
    }

    /// Moves `batch` past the first few of `uids`, and says how many.
    async fn take(&mut self, uids: &[u32], batch: &mut Batch) -> Result<usize, Failure> {
        let Batch { mails, cursor, .. } = batch;
        let now = Timestamp::now();
        let count = if cursor.stuck_since.is_some() { 1 } else { BATCH_MAILS };
        let page = uids.get(..count).unwrap_or(uids);
        let Some(&first) = page.first() else { return Ok(0) };
        let attempt = match self.access.download(page, cursor).await {
            Ok(none) if none.is_empty() => self.access.retry_alone(first, cursor).await.map(|outcome| vec![outcome]),
            other => other,
        };
        let outcomes = match (attempt, cursor.stuck_since) {
            (Ok(outcomes), _) => outcomes,
            // The time goes into the cursor, so that it also counts for `run --once`.
            (Err(Failure::Unreachable(_)), None) => {
                cursor.stuck_since = Some(now);
                return Ok(0);
            }
            (Err(Failure::Unreachable(_)), Some(since)) if now.duration_since(since).abs() > STUCK_FOR => {
                vec![self.access.headers_only(first, cursor).await?]
            }
            (Err(error), _) => return Err(error),
        };

        let taken = outcomes.len();
        cursor.stuck_since = None;
        for (&uid, outcome) in page.iter().zip(outcomes) {
            cursor.last_uid = uid;
            if let Download::Withheld(_) = outcome {
                tracing::warn!(folder = self.access.folder.name, uid, "the server will not hand over a mail");
                cursor.owed.extend((cursor.owed.len() < MAX_OWED).then_some((uid, now)));
                self.owed_is_due = false;
            }
            if let Download::Mail(mail) | Download::Withheld(mail) = outcome {
                cursor.remember(mail.bytes());
                mails.push(mail);
            }
        }
        Ok(taken)
    }

    /// For a day, a mail that was reported without its text is handed over again if the server relents.
    async fn collect_owed(&mut self, Batch { mails, cursor, .. }: &mut Batch) {
        let now = Timestamp::now();
        cursor.owed.retain(|(_, since)| now.duration_since(*since) < DAY);
        for (uid, _) in cursor.owed.clone() {
            if let Ok(Some(mail)) = self.access.whole(uid).await {
                cursor.owed.retain(|(owed, _)| *owed != uid);
                return mails.push(mail);
            }
            // One broken connection a round is enough. The others go first next time.
            if !self.access.is_connected() {
                cursor.owed.sort_by_key(|(owed, _)| *owed == uid);
                break;
            }
        }
        self.owed_is_due = false;
    }
}
