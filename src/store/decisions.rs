//! Carries out the owner's five commands, from the command line or by mail, and takes them back.

use jiff::Timestamp;
use rusqlite::Row;

use super::column::{Json, Name, Time};
use super::entries::{found, select_found};
use super::{Found, Result, Seq, State, Store};
use crate::command::Verb;
use crate::entry::Entry;
use crate::history::Fate;
use crate::mail::MailId;
use crate::mail::address::mailbox;
use crate::notice::Obeyed;
use crate::profile::wishes::{Wishes, acceptance, list_key, sender_key};
use crate::sender::{Sender, Standing};

/// A `trust` or a `distrust` that no later one for the same mail has overruled.
const IS_LATEST: &str = "stands AND verb IN ('trust', 'distrust') AND NOT EXISTS (
    SELECT 1 FROM decision AS later
    WHERE later.mail = decision.mail AND later.seq > decision.seq AND later.stands AND later.verb IN ('trust', 'distrust'))";

pub struct Decision {
    seq: i64,
    pub mail: MailId,
    pub verb: Verb,
    pub at: Timestamp,
    /// The standing and the address, or the list, that it holds for.
    pub about: Option<String>,
    item: Option<Seq>,
    fate: Option<Fate>,
}

/// What a command did.
pub enum Effect {
    Nothing,
    Made(Decision),
    Undid(Decision),
}

macro_rules! select_decision {
    ($rest:literal) => {
        concat!("SELECT seq, mail, verb, at, about, item, fate FROM decision ", $rest)
    };
}

fn decision(row: &Row) -> rusqlite::Result<Decision> {
    let (seq, mail, Name(verb), Time(at), about, item, fate): (_, _, _, _, _, _, Option<Name<_>>) = row.try_into()?;
    Ok(Decision { seq, mail: MailId::stored(mail), verb, at, about, item, fate: fate.map(|name| name.0) })
}

impl Store {
    /// Runs inside a commit. Only `undo` works once the mail is no longer stored.
    pub fn decide(&self, verb: Verb, id: &MailId, now: Timestamp) -> Result<Effect> {
        let standing = self.decisions_on(id.as_str())?;
        let mail = self.find(id.as_str())?.pop();
        let is_repeat = match verb {
            Verb::Mute => mail.as_ref().map_or(Ok(false), |mail| self.is_muted(mail.entry.profile.sender()))?,
            Verb::Trust | Verb::Distrust => self.latest_on(id)?.is_some_and(|latest| latest.verb == verb),
            Verb::Done | Verb::Undo => false,
        };
        let effect = match (verb, mail) {
            (Verb::Undo, mail) => match standing.into_iter().next_back() {
                Some(last) => self.take_back(&last, mail).map(|()| Effect::Undid(last))?,
                None => Effect::Nothing,
            },
            (_, Some(mail)) if !is_repeat => self.make(verb, &mail, now)?.map_or(Effect::Nothing, Effect::Made),
            _ => Effect::Nothing,
        };
        if !matches!(effect, Effect::Made(_)) {
            let sql = "INSERT INTO decision (mail, verb, at, stands, changed) VALUES (?, ?, ?, 0, ?)";
            self.run(sql, (id.as_str(), Name(verb), Time(now), matches!(effect, Effect::Undid(_))))?;
        }
        Ok(effect)
    }

    fn make(&self, verb: Verb, mail: &Found, now: Timestamp) -> Result<Option<Decision>> {
        let (entry, sender) = (&mail.entry, mail.entry.profile.sender());
        let item = match verb {
            Verb::Done => self.open_item_on(mail.seq)?,
            Verb::Distrust => self.open_item_on(mail.seq)?.filter(|item| *item == mail.seq),
            _ => None,
        };
        let about = match verb {
            Verb::Done if item.is_none() => return Ok(None),
            Verb::Mute => Some(list_key(sender).unwrap_or_else(|| sender_key(sender))),
            // Anyone could send from an address that nothing proves.
            Verb::Trust => sender.standing().is_authenticated().then(|| sender_key(sender)),
            Verb::Distrust if !self.may_be_forged(sender)? => Some(sender_key(sender)),
            _ => None,
        };
        item.map_or(Ok(()), |item| self.close_item(item, "owner", now))?;
        let accepted: Vec<_> = entry.findings().filter(|_| verb == Verb::Trust).filter_map(acceptance).collect();
        let fate = match verb {
            Verb::Trust => self.set_fate(&entry.id, Fate::Trusted)?,
            Verb::Distrust => self.set_fate(&entry.id, Fate::Withheld)?,
            _ => None,
        };
        let seq = self.one(
            "INSERT INTO decision (mail, verb, at, stands, changed, about, accepted, item, fate)
             VALUES (?, ?, ?, 1, 1, ?, ?, ?, ?) RETURNING seq",
            (entry.id.as_str(), Name(verb), Time(now), &about, Json(accepted), item, fate.map(Name)),
        )?;
        match verb {
            Verb::Mute => self.assess_waiting_again(sender)?,
            Verb::Trust | Verb::Distrust => self.follow_latest(mail)?,
            Verb::Done | Verb::Undo => {}
        }
        Ok(Some(Decision { seq, mail: entry.id.clone(), verb, at: now, about, item, fate }))
    }

    fn take_back(&self, last: &Decision, mail: Option<Found>) -> Result<()> {
        self.run("UPDATE decision SET stands = 0 WHERE seq = ?", [last.seq])?;
        if let Some(fate) = last.fate {
            self.set_fate(&last.mail, fate)?;
        }
        if let Some(item) = last.item.filter(|item| matches!(self.open_item_on(*item), Ok(None))) {
            self.run("UPDATE item SET closed = NULL, closed_by = NULL WHERE mail = ?", [item])?;
        }
        mail.filter(|_| matches!(last.verb, Verb::Trust | Verb::Distrust))
            .map_or(Ok(()), |mail| self.follow_latest(&mail))
    }

    /// A trusted mail is judged again. Otherwise it is once more what it was before, and alerts no second time.
    fn follow_latest(&self, Found { seq, entry, .. }: &Found) -> Result<()> {
        if self.latest_on(&entry.id)?.is_some_and(|latest| latest.verb == Verb::Trust) {
            if entry.is_suspicious() && self.raw_size(*seq)?.is_some() {
                self.run(
                    "INSERT OR REPLACE INTO overturned SELECT seq, profile, outcome FROM mail WHERE seq = ?",
                    [seq],
                )?;
                self.retry(*seq)?;
            }
            return Ok(());
        }
        let restored = self.run(
            "UPDATE mail SET profile = overturned.profile, outcome = overturned.outcome, suspicious = 1,
                 judged = unixepoch(), reported = unixepoch()
             FROM overturned WHERE seq = ?1 AND overturned.mail = ?1",
            [seq],
        )?;
        if restored > 0 {
            for table in ["overturned", "letter", "item"] {
                self.run(&format!("DELETE FROM {table} WHERE mail = ?"), [seq])?;
            }
            self.run("INSERT OR REPLACE INTO feed (mail) VALUES (?)", [seq])?;
            self.enter(*seq, State::Reported)?;
        }
        Ok(())
    }

    /// Whether the real holder of its address may be somebody else.
    fn may_be_forged(&self, sender: &Sender) -> Result<bool> {
        Ok(match sender.standing() {
            Standing::Verified => sender.foreign_login().is_some(),
            Standing::Unverified => self.party(&mailbox(sender.real_address()))?.record().is_protected(),
            // The owner's own mail is never barred.
            Standing::Failed | Standing::Owner => true,
        })
    }

    fn assess_waiting_again(&self, sender: &Sender) -> Result<()> {
        let sql = "SELECT seq FROM mail WHERE state = 'waiting' AND sender = ?";
        self.all(sql, [sender.address()], |row| row.get(0))?.into_iter().try_for_each(|seq| self.retry(seq))
    }

    fn latest_on(&self, id: &MailId) -> Result<Option<Decision>> {
        self.optional(&format!("{} {IS_LATEST}", select_decision!("WHERE mail = ? AND")), [id.as_str()], decision)
    }

    /// Those that stand, for the mails whose ID starts with `prefix`. Oldest first.
    pub fn decisions_on(&self, prefix: &str) -> Result<Vec<Decision>> {
        let sql = select_decision!("WHERE mail >= ?1 AND mail < ?1 || 'g' AND stands ORDER BY seq");
        self.all(sql, [prefix.to_ascii_lowercase()], decision)
    }

    /// Those that hold for a sender or a list.
    pub fn decisions_about_senders(&self) -> Result<Vec<Decision>> {
        let sql = format!(
            "{} (stands AND verb = 'mute' OR {IS_LATEST}) ORDER BY seq",
            select_decision!("WHERE about NOT NULL AND")
        );
        self.all(&sql, [], decision)
    }

    pub fn is_muted(&self, sender: &Sender) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM decision WHERE stands AND about IN (?, ?) AND verb = 'mute')";
        self.one(sql, (sender_key(sender), list_key(sender)))
    }

    pub(super) fn wishes(&self, id: &MailId, sender: &Sender) -> Result<Wishes> {
        if !self.one("SELECT EXISTS (SELECT 1 FROM decision)", [])? {
            return Ok(Wishes::default());
        }
        let verb = self.latest_on(id)?.map(|latest| latest.verb);
        let (is_trusted, is_distrusted) = (verb == Some(Verb::Trust), verb == Some(Verb::Distrust));
        let mut wishes =
            Wishes { is_muted: !is_trusted && self.is_muted(sender)?, is_trusted, is_distrusted, ..Wishes::default() };
        let sql = format!("SELECT verb, accepted FROM decision WHERE about = ? AND {IS_LATEST} ORDER BY seq");
        for (Name(verb), Json(accepted)) in
            self.all(&sql, [sender_key(sender)], |row| <(Name<Verb>, Json<Vec<String>>)>::try_from(row))?
        {
            wishes.distrusts_sender = verb == Verb::Distrust;
            wishes.accepted.extend(accepted);
        }
        Ok(wishes)
    }

    /// The commands of which no digest has told yet.
    pub fn untold_decisions(&self, most: u32) -> Result<Vec<Obeyed>> {
        let sql = select_found!(
            ", verb, changed FROM decision CROSS JOIN mail ON id = decision.mail
             WHERE NOT is_told AND profile NOT NULL ORDER BY decision.seq LIMIT ?"
        );
        self.all(sql, [most], |row| {
            let (Name(verb), entry): (_, Entry) = (row.get("verb")?, found(row)?.entry);
            Ok(Obeyed { verb, entry, changed_anything: row.get("changed")? })
        })
    }

    /// They count as told once that digest has left.
    pub fn tell_decisions(&self, notice: i64, most: usize) -> Result<()> {
        let sql = "UPDATE decision SET notice = ? WHERE seq IN (
                       SELECT decision.seq FROM decision CROSS JOIN mail ON id = decision.mail
                       WHERE NOT is_told AND profile NOT NULL ORDER BY decision.seq LIMIT ?)";
        self.run(sql, (notice, most as u32)).map(drop)
    }
}
