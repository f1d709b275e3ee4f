//! Brings mail in: sizes first, then the text of as many as fit in one batch.

use std::time::Duration;

use jiff::Timestamp;

use super::access::FolderAccess;
use super::commands::Attributes;
use super::cursor::Cursor;
use super::wire::Text;
use super::{Failure, RawMail, mark};

const BATCH_BYTES: u64 = 2 << 20;
/// Before each try at a mail that the server did not hand over with the others.
const PAUSES: [Duration; 3] = [Duration::ZERO, Duration::from_secs(1), Duration::from_secs(2)];

/// What became of one UID.
pub enum Download {
    Mail(RawMail),
    /// Its headers or a stand-in, as the server will not hand it over.
    Withheld(RawMail),
    /// Old, the owner's own, or deleted.
    Passed,
}

impl FolderAccess {
    /// The outcomes for the first few of `uids`. It ends before a mail that the server did not hand over.
    pub async fn download(&mut self, uids: &[u32], cursor: &Cursor) -> Result<Vec<Download>, Failure> {
        let limit = self.max_mail_bytes;
        let mut items = String::from("RFC822.SIZE INTERNALDATE");
        let is_gmail = self.session().await?.can("X-GM-EXT-1");
        let sorts_out_own = self.shows_everything();
        if sorts_out_own {
            items += if is_gmail { " FLAGS X-GM-LABELS" } else { " FLAGS" };
        }
        if cursor.needs_headers() {
            items = format!("{items} {}", mark::FIELDS);
        }
        let session = self.session().await?;
        let mut listed = session.fetch_uids(uids, &items).await?.mails;

        let (mut plan, mut total) = (Vec::new(), 0);
        for (uid, mail) in uids.iter().map_while(|uid| listed.remove_entry(uid)) {
            let is_wanted = !(cursor.is_old(&mail) || sorts_out_own && is_own(&mail));
            let size = if is_wanted { mail.size.map_or(BATCH_BYTES, u64::from) } else { 0 };
            if total > 0 && total + size > BATCH_BYTES.min(limit) {
                break;
            }
            total += size;
            plan.push((uid, is_wanted.then_some(mail)));
        }

        let wanted: Vec<u32> = plan.iter().filter(|(_, mail)| mail.is_some()).map(|(uid, _)| *uid).collect();
        let only_start = total > limit;
        let mut texts = Default::default();
        if !wanted.is_empty() && session.is_usable() {
            texts = session.fetch_uids(&wanted, &body_item(only_start.then_some(limit))).await?.mails;
        }
        let outcome = |(uid, mail): (u32, Option<Attributes>)| match mail {
            Some(mail) => raw_mail(&mail, texts.remove(&uid)?.text?, limit).map(Download::Mail),
            None => Some(Download::Passed),
        };
        Ok(plan.into_iter().map_while(outcome).collect())
    }

    /// Tries one mail on its own, a few times, and then settles for less.
    pub async fn retry_alone(&mut self, uid: u32, cursor: &Cursor) -> Result<Download, Failure> {
        for pause in PAUSES {
            tokio::time::sleep(pause).await;
            if !self.holds(uid).await? {
                return Ok(Download::Passed);
            }
            if let Some(outcome) = self.download(&[uid], cursor).await?.pop() {
                return Ok(outcome);
            }
        }
        // Some servers balk only at the size, or at a partial fetch.
        match self.whole(uid).await? {
            Some(mail) => Ok(Download::Mail(mail)),
            None if cursor.is_in_a_run_of_refusals() => Err(self.session().await?.turned_away("it hands over no mail")),
            None => self.headers_only(uid, cursor).await,
        }
    }

    /// One plain try at one mail.
    pub async fn whole(&mut self, uid: u32) -> Result<Option<RawMail>, Failure> {
        let mut mail = self.one(uid, &format!("INTERNALDATE {}", body_item(None))).await?;
        Ok(mail.text.take().and_then(|text| raw_mail(&mail, text, self.max_mail_bytes)))
    }

    /// The mail's headers, or else a stand-in that says where to find it. Fails only if the server is out of reach.
    pub async fn headers_only(&mut self, uid: u32, cursor: &Cursor) -> Result<Download, Failure> {
        let mail = self.one(uid, "INTERNALDATE BODY.PEEK[HEADER]").await.unwrap_or_default();
        if !self.holds(uid).await? || cursor.is_old(&mail) {
            return Ok(Download::Passed);
        }
        let bytes = match mail.bytes() {
            [] => stand_in(&self.connections.account, &self.folder.name, cursor.validity, uid),
            headers => headers.to_vec(),
        };
        let full_size = bytes.len() as u64 + 1;
        Ok(Download::Withheld(RawMail::start_of(bytes, full_size, arrival(&mail))))
    }

    async fn holds(&mut self, uid: u32) -> Result<bool, Failure> {
        Ok(self.session().await?.search(&format!("UID {uid}")).await?.contains(&uid))
    }

    async fn one(&mut self, uid: u32, items: &str) -> Result<Attributes, Failure> {
        Ok(self.session().await?.fetch_uids(&[uid], items).await?.mails.remove(&uid).unwrap_or_default())
    }
}

pub fn body_item(first_bytes: Option<u64>) -> String {
    first_bytes.map_or_else(|| "BODY.PEEK[]".into(), |count| format!("BODY.PEEK[]<0.{count}>"))
}

/// `None` for the empty text with which servers answer for a mail that they cannot read.
pub fn raw_mail(mail: &Attributes, text: Text, limit: u64) -> Option<RawMail> {
    if text.sent == 0 && mail.size != Some(0) {
        return None;
    }
    // Exchange only estimates sizes, so the size counts only where the text may have been cut.
    let full_size = if text.sent == limit { mail.size.map_or(limit + 1, u64::from) } else { text.sent };
    Some(RawMail::start_of(text.bytes, full_size, arrival(mail)))
}

fn arrival(mail: &Attributes) -> Timestamp {
    let now = Timestamp::now();
    mail.arrived.map_or(now, |arrived| arrived.min(now))
}

/// Gmail also files a stranger's mail under Sent if it bears the owner's address, but leaves that in the inbox.
pub fn is_own(mail: &Attributes) -> bool {
    let has = |label: &str| mail.labels.iter().any(|has| has.eq_ignore_ascii_case(label));
    (has("\\Sent") || has("\\Draft")) && !has("\\Inbox")
}

/// The same bytes for the same mail, and for no other, since the store tells mails apart by them.
fn stand_in(account: &str, folder: &str, validity: u32, uid: u32) -> Vec<u8> {
    format!(
        "From: mailmoat <unread@mailmoat.invalid>\r\n\
         Subject: A mail that the server would not hand over\r\n\
         Content-Type: text/plain; charset=utf-8\r\n\r\n\
         The server lists a mail in {folder} of {account} (UID {uid}, UIDVALIDITY {validity}) but does not deliver it. \
         Look for it in your mail program.\r\n"
    )
    .into_bytes()
}
