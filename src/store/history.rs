//! Keeps the history of senders. A mail looks up only the few records that it touches, each by an index.
//!
//! A mail teaches as soon as code has screened it without an alert, so that the next mail meets the same history
//! however long a model takes. If the model then alerts, the lesson is withheld after all.

use jiff::Timestamp;

use super::column::{Json, Name};
use super::{Result, Store};
use crate::config::Config;
use crate::history::{Clue, Day, Fate, Fingerprints, Key, Lesson, Origin, Party, Recall, Record, issue_of};
use crate::mail::{MailId, RawMail, domain};
use crate::pipeline::{Examined, Memory};
use crate::screen::{self, Finding};
use crate::sender::Standing;
use crate::terms::{FindingKind, Level};

/// The oldest records answer first, so that later ones cannot push them out.
const RECORDS_A_CLUE: u32 = 4;
const MAX_OTHERS: usize = 24;
const MAX_PARTICIPANTS: usize = 8;

const LESSON_DAYS: i64 = 2 * 365;
const RECORD_DAYS: i64 = 3 * 365;
const MAX_LESSONS: u32 = 200_000;
const MAX_RECORDS: u32 = 100_000;
const ISSUES_A_SENDER: u32 = 3;
const MAX_ISSUES: u32 = 5000;
const KEY_CHECK: &str = "history key";

impl Store {
    /// Under another key no account would be known again, and each would alert. So the history then starts afresh.
    pub fn history_key(&self) -> Result<&Key> {
        if let Some(key) = self.history_key.get() {
            return Ok(key);
        }
        let key = Key::new(&match &self.home {
            Some((state, _)) => state.key()?,
            None => uuid::Uuid::new_v4().as_bytes().to_vec().into(),
        });
        let check = key.digest(KEY_CHECK).0;
        if self.setting(KEY_CHECK)? != Some(check) {
            self.db.execute_batch("DELETE FROM lesson; DELETE FROM record; DELETE FROM learning")?;
            self.set(KEY_CHECK, check)?;
        }
        Ok(self.history_key.get_or_init(|| key))
    }

    /// A mail is no evidence for itself, so what it taught when it was screened before is taken back.
    pub(super) fn recall_history(
        &self,
        id: &MailId,
        mail: &Examined,
        arrived: Timestamp,
        config: &Config,
    ) -> Result<Recall> {
        let (Examined { sender, content }, key) = (mail, self.history_key()?);
        if self.has_learned(id)? {
            self.unlearn(id)?;
        }
        let lesson = Lesson::of_received(sender, content, arrived, key, config);
        let party = self.party(&lesson.address)?;
        let mut recall = Recall::new(key.clone(), lesson, party);
        recall.reply_to = recall.unusual_reply_to().map(|to| self.party(to)).collect::<Result<_>>()?;
        if self.one("SELECT EXISTS (SELECT 1 FROM clue)", [])? {
            recall.others = self.parties_under(recall.clues(content, screen::sites(content)), &recall.sender)?;
        }
        let accounts = recall.lesson.accounts.iter().map(|named| Clue::owners_account(named.account.digest));
        recall.witnesses = self.parties_under(accounts, &Party::default())?;
        if let Some(issue) = issue_of(content).filter(|_| recall.is_credible()) {
            let sql = "SELECT sentences FROM issue JOIN lesson USING (mail, address) WHERE address = ? AND fate != 'withheld'";
            let earlier = self.all(sql, [&recall.lesson.address], |row| row.get::<_, Vec<u8>>(0))?;
            recall.repeats = Fingerprints::from_bytes(&earlier.concat());
            recall.sentences = Some(Fingerprints::of(issue, key));
        }
        if !recall.is_regular() {
            let mut addresses = self.thread(&content.heading().references, key)?;
            addresses.retain(|(_, fate)| *fate != Fate::Withheld);
            let participants = addresses.iter().take(MAX_PARTICIPANTS);
            recall.thread = participants.map(|(address, _)| self.party(address)).collect::<Result<_>>()?;
        }
        Ok(recall)
    }

    /// Learns a mail on which code has made these findings.
    pub fn learn(&self, id: &MailId, memory: &Memory, findings: &[Finding], origin: Origin) -> Result<()> {
        let Some(recall) = &memory.history else { return Ok(()) };
        let has = |level| findings.iter().any(|finding| finding.level() == level);
        let fate = match has(Level::Alert) || origin == Origin::Junk {
            _ if memory.wishes.is_trusted => Fate::Trusted,
            true => Fate::Withheld,
            false => Fate::Taught,
        };
        let mut lesson = recall.lesson.clone();
        lesson.is_doubted = has(Level::Warning);
        self.add_lesson(id, &lesson, fate)?;
        recall.sentences.as_ref().map_or(Ok(()), |sentences| self.add_issue(id, &lesson.address, sentences))
    }

    fn add_issue(&self, id: &MailId, address: &str, sentences: &Fingerprints) -> Result<()> {
        self.run(
            "INSERT OR IGNORE INTO issue SELECT address, mail, ?3 FROM lesson WHERE mail = ?1 AND address = ?2",
            (id.as_str(), address, sentences.as_bytes()),
        )?;
        self.run(
            "DELETE FROM issue WHERE rowid IN (SELECT rowid FROM issue WHERE address = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
            (address, ISSUES_A_SENDER),
        )
        .map(drop)
    }

    /// Learns a mail that is not to be reported. Call it in order of arrival, as what alerts depends on what is known.
    pub fn learn_old(&self, raw: &RawMail, mail: &Examined, origin: Origin, config: &Config) -> Result<()> {
        let (id, key) = (MailId::of(raw), self.history_key()?);
        // An earlier version may have reported it.
        let is_barred =
            "SELECT EXISTS (SELECT 1 FROM mail WHERE id = ? AND (suspicious OR state IN ('own', 'forgotten')))";
        if self.has_learned(&id)? || self.one(is_barred, [id.as_str()])? {
            return Ok(());
        }
        if origin == Origin::Sent {
            if mail.sender.has_no_outside_edge() || mail.sender.standing() == Standing::Owner {
                self.note_answer(mail.content.heading(), raw.arrived())?;
            }
            let thread = self.thread(&mail.content.heading().references, key)?;
            let fate =
                if thread.iter().any(|(_, fate)| *fate == Fate::Withheld) { Fate::Withheld } else { Fate::Taught };
            let lessons = Lesson::of_sent(raw, &mail.sender, &mail.content, key, config);
            return lessons.iter().try_for_each(|lesson| self.add_lesson(&id, lesson, fate));
        }
        let history = Some(self.recall_history(&id, mail, raw.arrived(), config)?);
        let memory = Memory { history, ..Memory::default() };
        let mut findings = mail.screen(&memory, config).findings;
        // Only the start of a large old mail is fetched.
        findings.retain(|finding| finding.kind() != FindingKind::Unreadable || !raw.is_cut());
        self.learn(&id, &memory, &findings, origin)
    }

    fn has_learned(&self, id: &MailId) -> Result<bool> {
        self.one("SELECT EXISTS (SELECT 1 FROM lesson WHERE mail = ?)", [id.as_str()])
    }

    /// Changes what became of a mail. Returns what it was before, or `None` if the mail has left no lesson.
    pub fn set_fate(&self, id: &MailId, fate: Fate) -> Result<Option<Fate>> {
        let sql = "SELECT fate FROM lesson WHERE mail = ?";
        let before = self.optional(sql, [id.as_str()], |row| Ok(row.get::<_, Name<Fate>>(0)?.0))?;
        if before.is_some_and(|before| before != fate) {
            self.revise("UPDATE lesson SET fate = ?2 WHERE mail = ?1", (id.as_str(), Name(fate)))?;
        }
        Ok(before)
    }

    /// Leaves the history as if the mail had never come.
    pub fn unlearn(&self, id: &MailId) -> Result<()> {
        self.revise("DELETE FROM lesson WHERE mail = ?", [id.as_str()]).map(drop)
    }

    /// Removes the party that has this address or domain. Returns its key, if anything was known of it.
    pub fn forget_party(&self, source: &str) -> Result<Option<String>> {
        let key = self.party(source)?.key().to_owned();
        let records = self
            .run("DELETE FROM record WHERE source = ?1 OR source GLOB '*[@.]' || ?1 AND NOT instr(?1, '@')", [&key])?;
        let lessons = self.revise(
            "DELETE FROM lesson WHERE address = ?1 OR address GLOB '*[@.]' || ?1 AND NOT instr(?1, '@')",
            [&key],
        )?;
        self.has_deleted.set(true);
        Ok((records + lessons > 0).then_some(key))
    }

    /// Calls `visit` for each party, by key, whose record or one of whose addresses' has this text in its name or source.
    pub fn each_party<E: From<super::StoreError>>(
        &self,
        text: &str,
        mut visit: impl FnMut(Party) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut keys = std::collections::BTreeSet::new();
        let sources: Vec<String> =
            self.all("SELECT source FROM record WHERE instr(source, '@')", [], |row| row.get(0))?;
        for source in sources {
            let party = self.party(&source)?;
            let all = [&party.own.authenticated, &party.own.unauthenticated, &party.own.written];
            let mut names = all.into_iter().flatten().flat_map(|habits| habits.names.iter());
            if source.contains(text) || names.any(|(name, _)| name.to_lowercase().contains(text)) {
                keys.insert(party.key().to_owned());
            }
        }
        keys.iter().try_for_each(|key| visit(self.party(key)?))
    }

    /// A record outlives its lessons. Past the bounds, strangers go before anybody who is protected.
    pub(super) fn expire_history(&self, now: Timestamp) -> Result<()> {
        let today = Day::of(now).0;
        self.run("DELETE FROM lesson WHERE day < ? AND fate != 'trusted'", [today - LESSON_DAYS])?;
        self.run("DELETE FROM record WHERE last < ?", [today - RECORD_DAYS])?;
        let beyond = |table: &str, most: u32| {
            Ok::<_, super::StoreError>(
                self.one::<u32>(&format!("SELECT count(*) FROM {table}"), [])?.saturating_sub(most),
            )
        };
        self.run(
            "DELETE FROM lesson WHERE rowid IN (SELECT rowid FROM lesson ORDER BY
                 fate = 'trusted', EXISTS (SELECT 1 FROM record WHERE source = address AND is_protected), day LIMIT ?)",
            [beyond("lesson", MAX_LESSONS)?],
        )?;
        let sql = "DELETE FROM issue WHERE rowid IN (SELECT rowid FROM issue ORDER BY rowid LIMIT ?)";
        self.run(sql, [beyond("issue", MAX_ISSUES)?])?;
        let sql = "DELETE FROM record WHERE seq IN (SELECT seq FROM record ORDER BY is_protected, iif(is_protected, -seq, last) LIMIT ?)";
        self.run(sql, [beyond("record", MAX_RECORDS)?]).map(drop)
    }

    pub fn party(&self, source: &str) -> Result<Party> {
        let source = if source.contains('@') { source } else { domain::organisation(source) };
        Party::load(source, |source| self.record(source))
    }

    fn record(&self, source: &str) -> Result<Record> {
        let read = |row: &rusqlite::Row| Ok(row.get::<_, Json<Record>>(0)?.0);
        Ok(self.optional("SELECT json FROM record WHERE source = ?", [source], read)?.unwrap_or_default())
    }

    fn parties_under(&self, clues: impl IntoIterator<Item = Clue>, sender: &Party) -> Result<Vec<Party>> {
        let clues: Vec<_> = clues.into_iter().collect();
        if clues.is_empty() {
            return Ok(Vec::new());
        }
        let sql = "SELECT source FROM json_each(?1) CROSS JOIN record
                   ON seq IN (SELECT record FROM clue WHERE clue = value ORDER BY record LIMIT ?2)";
        let mut sources = Vec::new();
        for source in self.all(sql, (Json(clues), RECORDS_A_CLUE), |row| row.get::<_, String>(0))? {
            if !sender.has_address(&source) && sender.domain() != source && !sources.contains(&source) {
                sources.push(source);
            }
        }
        sources.iter().take(MAX_OTHERS).map(|source| self.party(source)).collect()
    }

    /// The addresses of the mails with these Message-IDs, the latest mail's first.
    fn thread(&self, references: &[String], key: &Key) -> Result<Vec<(String, Fate)>> {
        let mut addresses = Vec::new();
        for id in references.iter().rev() {
            let read = |row: &rusqlite::Row| Ok((row.get(0)?, row.get::<_, Name<Fate>>(1)?.0));
            for found in
                self.all("SELECT address, fate FROM lesson WHERE message = ? LIMIT 20", [key.digest(id).0], read)?
            {
                if !addresses.contains(&found) {
                    addresses.push(found);
                }
            }
        }
        Ok(addresses)
    }

    fn add_lesson(&self, id: &MailId, lesson: &Lesson, fate: Fate) -> Result<()> {
        // The copies of a mail in two mailboxes differ in their Received lines.
        let added = self.run(
            "INSERT OR IGNORE INTO lesson SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7 WHERE NOT EXISTS (
                 SELECT 1 FROM lesson INDEXED BY lesson_message WHERE message = ?5 AND day = ?4 AND fate = ?6 AND json = ?7)",
            (id.as_str(), &lesson.address, lesson.domain(), lesson.day.0, lesson.message.map(|digest| digest.0), Name(fate), Json(lesson)),
        )?;
        for source in [lesson.address.as_str()].into_iter().chain(lesson.domain()).filter(|_| added > 0) {
            let mut record = self.record(source)?;
            let outline = Clue::outline(source, &record);
            record.learn(lesson, fate);
            self.save_record(source, &record, outline != Clue::outline(source, &record))?;
        }
        Ok(())
    }

    /// Runs a statement on lessons, and adds up anew the records that they are part of. Returns how many it changed.
    fn revise(&self, statement: &str, params: impl rusqlite::Params) -> Result<usize> {
        let read = |row: &rusqlite::Row| <(String, Option<String>)>::try_from(row);
        let changed = self.all(&format!("{statement} RETURNING address, domain"), params, read)?;
        let sources = changed.iter().flat_map(|(address, domain)| [address].into_iter().chain(domain));
        for source in std::collections::BTreeSet::from_iter(sources) {
            let mut record = Record::default();
            let mut lessons = self
                .db
                .prepare_cached("SELECT json, fate FROM lesson WHERE address = ?1 OR domain = ?1 ORDER BY rowid")?;
            for row in lessons.query_map([source], |row| <(Json<Lesson>, Name<Fate>)>::try_from(row))? {
                let (Json(lesson), Name(fate)) = row?;
                record.learn(&lesson, fate);
            }
            self.save_record(source, &record, true)?;
        }
        Ok(changed.len())
    }

    fn save_record(&self, source: &str, record: &Record, has_new_clues: bool) -> Result<()> {
        if record.is_empty() {
            return self.run("DELETE FROM record WHERE source = ?", [source]).map(drop);
        }
        let seq: i64 = self.one(
            "INSERT INTO record (source, is_protected, last, json) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT (source) DO UPDATE SET is_protected = ?2, last = ?3, json = ?4 RETURNING seq",
            (source, record.is_protected(), record.last().0, Json(record)),
        )?;
        if has_new_clues {
            self.run("DELETE FROM clue WHERE record = ?", [seq])?;
            for clue in Clue::all_of(source, record) {
                self.run("INSERT OR IGNORE INTO clue VALUES (?, ?)", (clue.as_str(), seq))?;
            }
        }
        Ok(())
    }
}
