//! Whose mail the model reads next: round-robin by domain, then by sender, within the day's budget.

use std::collections::HashMap;
use std::time::Duration;

use jiff::civil::Date;

use super::column::{Json, Name};
use super::queue::millis;
use super::record::ProfileRecord;
use super::{Claim, Result, Seq, Store};
use crate::model::{Letter, LetterRecord};
use crate::profile::Profile;

const EVERYONE: &str = "all";

/// Where the rotation stands.
#[derive(Default, Clone)]
pub struct Turns {
    last_lane: Option<String>,
    /// Only for lanes in which another sender was waiting.
    last_sender: HashMap<String, String>,
}

#[derive(Debug, Clone, Copy)]
pub struct Budget {
    pub day: Date,
    pub calls: u32,
}

impl Budget {
    /// No lane may use the whole day, so that a flood starves nobody.
    fn of_lane(self, lane: &str) -> u32 {
        if lane.is_empty() { (self.calls / 2).max(1) } else { self.calls - self.calls / 5 }
    }

    /// Nor may one sender use the whole lane, which they may share with a friend at the same provider.
    fn of_sender(self, lane: &str) -> u32 {
        self.of_lane(lane) - self.of_lane(lane) / 4
    }
}

pub struct Turn {
    pub claim: Claim,
    pub profile: Profile,
    pub letter: Letter,
    pub strikes: u32,
    lane: String,
}

impl Turn {
    fn payers(&self) -> [String; 2] {
        [lane_payer(&self.lane), sender_payer(&self.lane, self.profile.sender().address())]
    }
}

fn lane_payer(lane: &str) -> String {
    format!("lane {lane}")
}

/// With the lane, so that forged mail cannot use up the share of the sender whom it names.
fn sender_payer(lane: &str, sender: &str) -> String {
    format!("sender {lane} {sender}")
}

impl Store {
    /// While the model fails, the mail that has met the fewest outages goes first, so that no mail can keep it failing.
    pub fn claim_turn(
        &self,
        turns: &mut Turns,
        budget: Option<Budget>,
        uptime: Duration,
        model_works: bool,
    ) -> Result<Option<Turn>> {
        let sql = "SELECT min(delays) FROM mail WHERE state = 'waiting' AND not_before <= ?";
        if !model_works
            && let Some(fewest) = self.one(sql, [millis(uptime)])?
            && let Some(turn) = self.claim_among(fewest, turns, budget, uptime)?
        {
            return Ok(Some(turn));
        }
        self.claim_among(u32::MAX, turns, budget, uptime)
    }

    fn claim_among(
        &self,
        most_delays: u32,
        turns: &mut Turns,
        budget: Option<Budget>,
        uptime: Duration,
    ) -> Result<Option<Turn>> {
        let used_up = |payer: &str, share: &dyn Fn(Budget) -> u32| match budget {
            Some(budget) => self.spent(budget.day, payer).map(|calls| calls >= share(budget)),
            None => Ok(false),
        };
        if used_up(EVERYONE, &|budget| budget.calls)? {
            return Ok(None);
        }
        let lane_from = |from: &str| {
            self.one("SELECT min(lane) FROM mail INDEXED BY mail_turns WHERE state = 'waiting' AND lane >= ?", [from])
        };
        let chosen = rotate(turns.last_lane.as_deref(), lane_from, |lane| {
            if used_up(&lane_payer(lane), &|budget| budget.of_lane(lane))? {
                return Ok(None);
            }
            rotate(
                turns.last_sender.get(lane).map(String::as_str),
                |from| self.sender_from(lane, from),
                |sender| {
                    if used_up(&sender_payer(lane, sender), &|budget| budget.of_sender(lane))? {
                        return Ok(None);
                    }
                    self.next_of(lane, sender, uptime, most_delays)
                },
            )
        })?;
        let Some((lane, (sender, seq))) = chosen else { return Ok(None) };
        match self.sender_from(&lane, &successor(&sender))? {
            Some(_) => turns.last_sender.insert(lane.clone(), sender),
            None => turns.last_sender.remove(&lane),
        };
        turns.last_lane = Some(lane.clone());
        let claim = self.claim(seq)?;
        let sql = "SELECT profile, json, echo, strikes FROM mail JOIN letter ON mail = seq WHERE seq = ?";
        let (Json(profile), Json(letter), loop_risk, strikes): (
            Json<ProfileRecord>,
            Json<LetterRecord>,
            Option<Name<_>>,
            _,
        ) = self.db.prepare_cached(sql)?.query_row([seq], |row| row.try_into())?;
        Ok(Some(Turn {
            claim,
            profile: profile.restore(loop_risk.map(|name| name.0)),
            letter: Letter::restore(letter),
            strikes,
            lane,
        }))
    }

    fn sender_from(&self, lane: &str, from: &str) -> Result<Option<String>> {
        self.one(
            "SELECT min(sender) FROM mail INDEXED BY mail_turns WHERE state = 'waiting' AND lane = ? AND sender >= ?",
            [lane, from],
        )
    }

    fn next_of(&self, lane: &str, sender: &str, uptime: Duration, most_delays: u32) -> Result<Option<Seq>> {
        self.optional(
            "SELECT seq FROM mail INDEXED BY mail_turns
             WHERE state = 'waiting' AND lane = ? AND sender = ? AND not_before <= ? AND delays <= ?
             ORDER BY unfinished, seq LIMIT 1",
            (lane, sender, millis(uptime), most_delays),
            |row| row.get(0),
        )
    }

    fn spent(&self, day: Date, payer: &str) -> Result<u32> {
        self.one("SELECT coalesce((SELECT calls FROM spent WHERE day = ? AND who = ?), 0)", (day.to_string(), payer))
    }

    pub fn set_strikes(&self, claim: &Claim, strikes: u32) -> Result<()> {
        self.run("UPDATE letter SET strikes = ? WHERE mail = ?", (strikes, claim.seq)).map(drop)
    }

    /// Books calls against a day's budget, or gives them back. Those for a turn count against its shares too.
    pub fn charge(&self, day: Date, turn: Option<&Turn>, calls: i64) -> Result<()> {
        for payer in turn.into_iter().flat_map(Turn::payers).chain([EVERYONE.into()]) {
            let sql =
                "INSERT INTO spent VALUES (?1, ?2, max(?3, 0)) ON CONFLICT DO UPDATE SET calls = max(calls + ?3, 0)";
            self.run(sql, (day.to_string(), payer, calls))?;
        }
        Ok(())
    }
}

/// Offers each key once, starting after `last` and wrapping round, until `take` accepts one.
/// `first_from` gives the least key that is not below its argument.
fn rotate<T>(
    last: Option<&str>,
    first_from: impl Fn(&str) -> Result<Option<String>>,
    mut take: impl FnMut(&str) -> Result<Option<T>>,
) -> Result<Option<(String, T)>> {
    let start = last.map(successor).unwrap_or_default();
    for (mut from, end) in [(start.clone(), None), (String::new(), Some(&start))] {
        while let Some(key) = first_from(&from)?.filter(|key| end.is_none_or(|end| key < end)) {
            if let Some(taken) = take(&key)? {
                return Ok(Some((key, taken)));
            }
            from = successor(&key);
        }
    }
    Ok(None)
}

fn successor(key: &str) -> String {
    format!("{key}\u{1}")
}
