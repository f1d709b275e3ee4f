//! Tells our own notices when they come back to a watched mailbox, changed by a provider or not.

use super::column::Json;
use super::{Result, Store};
use crate::config::Config;
use crate::content::Content;
use crate::notice::{Key, Wording};
use crate::pipeline::Examined;

impl Store {
    /// Whether the mail is a notice of ours with nothing of a stranger's in it. If so, its return is noted.
    ///
    /// A provider's banner can say anything. So a proven sender's first copy counts whatever was added to it.
    pub fn takes_back(
        &self,
        Examined { sender, content }: &Examined,
        account: &str,
        key: &Key,
        config: &Config,
    ) -> Result<bool> {
        let is_exact = key.recognises(content);
        let heading = content.heading();
        let claims_to_be_us = config.smtp.as_ref().is_some_and(|smtp| smtp.from.as_str() == sender.address())
            || config.identities().owner.has_address(sender.address());
        if !is_exact && (!claims_to_be_us || content.is_forward() || !heading.references.is_empty()) {
            return Ok(false);
        }
        let Some(notice) = self.notices_named(&[], content)?.pop() else { return Ok(is_exact) };
        let sql = "SELECT subject, wording, EXISTS (SELECT 1 FROM returned WHERE notice = ?1 AND account = ?2) FROM notice WHERE seq = ?1";
        let read = |row: &rusqlite::Row| <(Option<String>, Option<Vec<u8>>, bool)>::try_from(row);
        let (subject, wording, has_returned) = self.optional(sql, (notice, account), read)?.unwrap_or_default();
        let is_proven = sender.standing().is_authenticated() && sender.foreign_login().is_none();
        let is_first_proven_copy = is_proven
            && !has_returned
            && subject.is_some_and(|subject| has_only_a_tag_before(&heading.subject, &subject));
        let is_ours = is_exact
            || is_first_proven_copy
            || wording.is_some_and(|bytes| Wording::stored(&bytes).covers(content, key));
        if is_ours {
            self.run("INSERT OR IGNORE INTO returned VALUES (?, ?, ?)", (notice, account, &heading.message_id))?;
        }
        Ok(is_ours)
    }

    /// Those that have one of these Message-IDs, or whose last line the mail holds.
    pub(super) fn notices_named(&self, message_ids: &[&str], content: &Content) -> Result<Vec<i64>> {
        let sql = "SELECT seq FROM notice WHERE message_id IN (SELECT value FROM json_each(?1))
                   UNION SELECT notice FROM returned WHERE message_id IN (SELECT value FROM json_each(?1))";
        let mut named =
            if message_ids.is_empty() { Vec::new() } else { self.all(sql, [Json(message_ids)], |row| row.get(0))? };
        for reference in content.notice_references() {
            named.extend(self.notice_by_reference(reference)?);
        }
        Ok(named)
    }

    pub(super) fn notice_by_reference(&self, reference: &str) -> Result<Option<i64>> {
        let sql = "SELECT seq FROM notice WHERE message_id > 'mailmoat.' || ?1 || '@' AND message_id < 'mailmoat.' || ?1 || 'A'";
        self.optional(sql, [reference], |row| row.get(0))
    }
}

/// Such as "[EXTERNAL]" or "EXT:", but not the "Re:" of an answer.
fn has_only_a_tag_before(subject: &str, ours: &str) -> bool {
    subject.strip_suffix(ours).map(str::trim).is_some_and(|tag| {
        let is_reply = crate::terms::words::quoting::REPLY_PREFIXES.lists(&tag.trim_suffix(":").to_lowercase());
        tag.len() <= 30 && !is_reply
    })
}
