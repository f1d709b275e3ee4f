//! Looks up what our notices have offered to a command by mail, and uses an offer up.

use jiff::Timestamp;

use super::column::{Json, Name};
use super::{Result, Store};
use crate::command::{Grant, Offer, Request};
use crate::content::Content;
use crate::mail::MailId;

impl Store {
    pub fn offers(&self, request: &Request) -> Result<Vec<Offer>> {
        let sql = "SELECT mail.id, notice.message_id,
                       (SELECT json_group_array(message_id) FROM returned WHERE notice = notice.seq AND message_id NOT NULL),
                       (SELECT json_group_array(verb) FROM obeyed WHERE notice = notice.seq AND obeyed.mail = mail.id)
                   FROM json_each(?) CROSS JOIN mail ON mail.id >= value AND mail.id < value || 'g'
                   CROSS JOIN notice ON notice.seq IN (
                       SELECT notice FROM member WHERE mail = mail.seq UNION SELECT notice FROM mention WHERE mail = mail.seq)";
        self.all(sql, [Json(Vec::from_iter(request.ids()))], |row| {
            let (id, message_id, Json(mut message_ids), Json(used)): (_, String, Json<Vec<_>>, _) = row.try_into()?;
            let reference = crate::notice::reference_in(&message_id).into();
            message_ids.push(message_id);
            Ok(Offer { mail: MailId::stored(id), reference, message_ids, used })
        })
    }

    /// `request` is the mail that gave the command.
    pub fn obey(&self, grant: &Grant, request: &Content, now: Timestamp) -> Result<()> {
        let Some(notice) = self.notice_by_reference(grant.reference())? else { return Ok(()) };
        let values = (notice, grant.mail().as_str(), Name(grant.verb()), self.likeness(request)?);
        self.run("INSERT INTO obeyed VALUES (?, ?, ?, ?)", values)?;
        tracing::info!(id = %grant.mail().short(), "obeyed the owner's command: {}", grant.verb().name());
        self.decide(grant.verb(), grant.mail(), now).map(drop)
    }

    /// Whether the very same mail, from another folder, has been obeyed.
    pub fn has_obeyed(&self, request: &Content) -> Result<bool> {
        self.one("SELECT EXISTS (SELECT 1 FROM obeyed WHERE request = ?)", [self.likeness(request)?])
    }

    fn likeness(&self, mail: &Content) -> Result<i64> {
        let (heading, start) = (mail.heading(), crate::safe_text::start_of(mail.text(), 10_000));
        Ok(self.history_key()?.digest(&format!("{:?}", (&heading.message_id, &heading.subject, start))).0)
    }
}
