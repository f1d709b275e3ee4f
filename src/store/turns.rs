//! Whose mail the model reads next: the most useful first, and within a rank round-robin by domain, then by sender,
//! within the day's budget.

use std::collections::HashMap;
use std::time::Duration;

use jiff::civil::Date;

use super::column::{Json, Name};
use super::queue::{lane_of, millis};
use super::record::ProfileRecord;
use super::{Claim, Result, Seq, Store};
use crate::model::{Letter, LetterRecord};
use crate::profile::Profile;

const EVERYONE: &str = "all";

/// Anyone can write a date or leave out a list's headers, so only so many waiting mails go ahead of newsletters.
const AHEAD_PER_SENDER: u32 = 10;
const AHEAD_PER_LANE: u32 = 30;
/// One turn in so many starts at a lower rank, so that none starves.
const TURNS_PER_CONCESSION: usize = 16;

/// Its number is part of the store's format.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rank {
    /// A known person, or a possible deadline.
    Pressing = 0,
    Ordinary = 1,
    Bulk = 2,
}

impl Rank {
    const ALL: [Self; 3] = [Self::Pressing, Self::Ordinary, Self::Bulk];

    fn of(profile: &Profile) -> Self {
        let (is_bulk, facts) = (profile.heading().bulk, profile.facts());
        if profile.rule().urgent || facts.due.is_some() || !is_bulk && (facts.must_act || is_known(profile)) {
            Self::Pressing
        } else if is_bulk {
            Self::Bulk
        } else {
            Self::Ordinary
        }
    }
}

fn is_known(profile: &Profile) -> bool {
    profile.history() == crate::terms::Familiarity::Known
}

#[derive(Default, Clone)]
pub struct Turns {
    taken: usize,
    by_rank: [Rotation; 3],
}

impl Turns {
    fn ranks(&self) -> [Rank; 3] {
        let (mut ranks, turn) = (Rank::ALL, self.taken + 1);
        if turn.is_multiple_of(TURNS_PER_CONCESSION) {
            ranks.rotate_left(2 - turn / TURNS_PER_CONCESSION % 2);
        }
        ranks
    }
}

/// Where the round-robin of one rank stands.
#[derive(Default, Clone)]
struct Rotation {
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
        if self.is_used_up(budget, EVERYONE, |budget| budget.calls)? {
            return Ok(None);
        }
        for rank in turns.ranks() {
            let rotation = &mut turns.by_rank[rank as usize];
            if let Some((lane, seq)) = self.next_in(rank, rotation, budget, (uptime, most_delays))? {
                turns.taken += 1;
                return self.turn(seq, lane).map(Some);
            }
        }
        Ok(None)
    }

    fn next_in(
        &self,
        rank: Rank,
        rotation: &mut Rotation,
        budget: Option<Budget>,
        (uptime, most_delays): (Duration, u32),
    ) -> Result<Option<(String, Seq)>> {
        let rank = rank as u8;
        let lane_from = |from: &str| {
            let sql =
                "SELECT min(lane) FROM mail INDEXED BY mail_turns WHERE state = 'waiting' AND rank = ? AND lane >= ?";
            self.one(sql, (rank, from))
        };
        let sender_from = |lane: &str, from: &str| {
            let sql = "SELECT min(sender) FROM mail INDEXED BY mail_turns
                 WHERE state = 'waiting' AND rank = ? AND lane = ? AND sender >= ?";
            self.one::<Option<String>>(sql, (rank, lane, from))
        };
        let mail_of = |lane: &str, sender: &str| {
            if self.is_used_up(budget, &sender_payer(lane, sender), |budget| budget.of_sender(lane))? {
                return Ok(None);
            }
            let sql = "SELECT seq FROM mail INDEXED BY mail_turns
                 WHERE state = 'waiting' AND rank = ? AND lane = ? AND sender = ? AND not_before <= ? AND delays <= ?
                 ORDER BY unfinished, seq LIMIT 1";
            self.optional(sql, (rank, lane, sender, millis(uptime), most_delays), |row| row.get::<_, Seq>(0))
        };
        let chosen = rotate(rotation.last_lane.as_deref(), lane_from, |lane| {
            if self.is_used_up(budget, &lane_payer(lane), |budget| budget.of_lane(lane))? {
                return Ok(None);
            }
            let last = rotation.last_sender.get(lane).map(String::as_str);
            rotate(last, |from| sender_from(lane, from), |sender| mail_of(lane, sender))
        })?;
        let Some((lane, (sender, seq))) = chosen else { return Ok(None) };
        match sender_from(&lane, &successor(&sender))? {
            Some(_) => rotation.last_sender.insert(lane.clone(), sender),
            None => rotation.last_sender.remove(&lane),
        };
        rotation.last_lane = Some(lane.clone());
        Ok(Some((lane, seq)))
    }

    fn turn(&self, seq: Seq, lane: String) -> Result<Turn> {
        let claim = self.claim(seq)?;
        let sql = "SELECT profile, json, echo, strikes FROM mail JOIN letter ON mail = seq WHERE seq = ?";
        let (Json(profile), Json(letter), loop_risk, strikes): (
            Json<ProfileRecord>,
            Json<LetterRecord>,
            Option<Name<_>>,
            _,
        ) = self.db.prepare_cached(sql)?.query_row([seq], |row| row.try_into())?;
        Ok(Turn {
            claim,
            profile: profile.restore(loop_risk.map(|name| name.0)),
            letter: Letter::restore(letter),
            strikes,
            lane,
        })
    }

    /// Before the mail starts to wait.
    pub(super) fn set_rank(&self, seq: Seq, profile: &Profile) -> Result<()> {
        let sql = "SELECT count(*), count(*) FILTER (WHERE sender = ?) FROM mail INDEXED BY mail_turns
             WHERE state = 'waiting' AND rank IN (0, 1) AND lane = ?";
        let sender = profile.sender();
        let (of_lane, of_sender): (u32, u32) =
            self.db.prepare_cached(sql)?.query_row((sender.address(), lane_of(sender)), |row| row.try_into())?;
        // Strangers at a friend's provider cannot take the friend's places.
        let has_place = of_sender < AHEAD_PER_SENDER && (of_lane < AHEAD_PER_LANE || is_known(profile));
        let rank = if has_place { Rank::of(profile) } else { Rank::Bulk };
        self.run("UPDATE mail SET rank = ? WHERE seq = ?", (rank as u8, seq)).map(drop)
    }

    fn is_used_up(&self, budget: Option<Budget>, payer: &str, share: impl Fn(Budget) -> u32) -> Result<bool> {
        let Some(budget) = budget else { return Ok(false) };
        let sql = "SELECT coalesce((SELECT calls FROM spent WHERE day = ? AND who = ?), 0)";
        Ok(self.one::<u32>(sql, (budget.day.to_string(), payer))? >= share(budget))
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
