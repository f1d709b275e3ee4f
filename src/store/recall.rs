//! Looks up what is remembered that bears on one mail, as plain data for the pipeline.

use jiff::{SignedDuration, Timestamp};

use super::column::{Json, Time};
use super::queue::lane_of;
use super::{Result, Store};
use crate::config::Config;
use crate::loops::SentNotices;
use crate::mail::MailId;
use crate::pipeline::{Examined, Memory};

const HOUR: SignedDuration = SignedDuration::from_hours(1);

impl Store {
    pub fn recall(&self, id: &MailId, mail: &Examined, arrived: Timestamp, config: &Config) -> Result<Memory> {
        let history = Some(self.recall_history(id, mail, arrived, config)?);
        Ok(Memory {
            notices: self.sent_notices(mail, arrived)?,
            history,
            wishes: self.wishes(id, &mail.sender)?,
            refusal: None,
        })
    }

    fn sent_notices(&self, Examined { sender, content }: &Examined, arrived: Timestamp) -> Result<SentNotices> {
        let (heading, now) = (content.heading(), Timestamp::now());
        let ids: Vec<_> = heading.references.iter().map(String::as_str).chain(content.bounced_message_id()).collect();
        // A subject may be guessed, so only an ID tells which notice is answered.
        let is_second_round: Option<bool> = self.one(
            "SELECT max(kind != 'digest' AND EXISTS (
                 SELECT 1 FROM member JOIN mail ON mail = mail.seq WHERE notice = notice.seq AND echo IS NOT NULL))
             FROM notice WHERE seq IN (SELECT value FROM json_each(?))",
            [Json(self.notices_named(&ids, content)?)],
        )?;
        let has_our_subject = || {
            let sql = "SELECT EXISTS (SELECT 1 FROM notice WHERE kind IN ('alert', 'roll-up', 'digest') AND created > ? AND instr(?, subject))";
            self.one(sql, (Time(now - HOUR * 24), &heading.subject))
        };
        let is_named = is_second_round.is_some() || heading.subject.contains("[mailmoat]") && has_our_subject()?;
        if !is_named && !heading.automatic {
            return Ok(SentNotices::default());
        }
        Ok(SentNotices {
            is_named,
            is_second_round: is_second_round.unwrap_or(false),
            alerted_within_the_hour: self.one(
                "SELECT EXISTS (SELECT 1 FROM notice WHERE kind IN ('alert', 'roll-up') AND created > ?)",
                [Time(now - HOUR)],
            )?,
            rounds_today: self.one(
                "SELECT count(*) FROM mail INDEXED BY mail_echo
                 WHERE echo IS NOT NULL AND judged > ? AND suspicious AND reported <= ? AND lane = ? AND sender = ?",
                (Time(now - HOUR * 24), Time(arrived), lane_of(sender), sender.address()),
            )?,
        })
    }
}
