//! Follows one folder: decides which mail comes next, and waits for more.

use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use tokio::time::{Instant, sleep_until};

use super::access::{Connector, FolderAccess};
use super::cursor::{Cursor, DAY};
use super::download::Download;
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
    /// One watch for each of the account's folders. Touches no network.
    pub fn all(account: &Account, state_dir: &Path, max_mail_bytes: u64) -> Vec<Self> {
        let connector = Rc::new(Connector::new(account, state_dir, max_mail_bytes));
        let watch = |folder| Self {
            access: FolderAccess::new(connector.clone(), folder),
            backfill_days: account.backfill_days,
            poll_interval: account.poll_interval(),
            queue: None,
            owed_is_due: true,
        };
        account.folders().into_iter().map(watch).collect()
    }

    /// The folder as the config or the preset names it: the key of its cursor.
    pub fn folder(&self) -> &str {
        &self.access.folder.name
    }

    /// The next few megabytes of mail after `stored`, or `None` when there is nothing new.
    pub async fn fetch(&mut self, stored: Option<&Cursor>) -> Result<Option<Batch>, Failure> {
        let was_connected = self.access.is_connected();
        match self.step(stored).await {
            // A connection may die while nobody uses it.
            Err(Failure::Unreachable(_)) if was_connected => self.step(stored).await,
            outcome => outcome,
        }
    }

    /// Returns when there may be new mail, and within a few minutes at the latest.
    pub async fn wait(&mut self) -> Result<(), Failure> {
        let started = Instant::now();
        let mut rest = self.poll_interval.unwrap_or(POLL_EVERY);
        if !self.access.is_connected() {
            rest = rest.min(SHORTEST_WAIT);
        } else if let Some(session) = self.access.ready() {
            if !session.folder.has_news && session.can("IDLE") {
                // If the connection has died, the next fetch makes a new one, and reports it if that fails.
                let _ = session.idle(self.poll_interval.map_or(IDLE_FOR, |interval| interval.min(IDLE_FOR))).await;
                if session.can("IDLE") {
                    rest = rest.min(SHORTEST_WAIT);
                }
            }
            if session.folder.has_news {
                return Ok(());
            }
        } else {
            rest = self.poll_interval.unwrap_or(IDLE_FOR);
        }
        sleep_until(started + rest).await;
        self.access.refresh();
        self.owed_is_due = true;
        Ok(())
    }

    pub async fn close(self) {
        self.access.close().await;
    }

    async fn step(&mut self, stored: Option<&Cursor>) -> Result<Option<Batch>, Failure> {
        let outcome = self.advance(stored).await;
        if outcome.is_err() {
            self.access.disconnect();
        }
        outcome
    }

    async fn advance(&mut self, stored: Option<&Cursor>) -> Result<Option<Batch>, Failure> {
        let Some(session) = self.access.try_session().await? else { return Ok(None) };
        let (validity, highest_uid) = (session.folder.validity, session.folder.highest_uid.unwrap_or(0));
        let cursor = match stored {
            None => Cursor::first(validity, highest_uid, self.backfill_days),
            // A server that was restored from a backup gives out used UIDs under the same UIDVALIDITY.
            Some(stored) if stored.validity != validity || stored.last_uid > highest_uid => {
                tracing::warn!(folder = self.access.folder.name, "the server has renumbered the folder");
                resync::resync(self.access.session().await?, stored).await?
            }
            Some(stored) => stored.clone(),
        };

        let mut batch = Batch { mails: Vec::new(), cursor };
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
        let Batch { mails, cursor } = batch;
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
    async fn collect_owed(&mut self, Batch { mails, cursor }: &mut Batch) {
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
