//! What works and what fails, and what the model costs.

use std::fmt;

use jiff::Timestamp;

use super::column::Time;
use super::queue::millis;
use super::{Result, Store};
use crate::model::Call;
use crate::safe_text::SafeText;

const MESSAGE_CHARS: usize = 400;

/// One part of the daemon: a folder, the parser, the model or SMTP.
pub struct Health {
    pub part: String,
    pub worked: Option<Timestamp>,
    /// Since when, and why.
    pub failing: Option<(Timestamp, SafeText)>,
}

#[derive(serde::Serialize)]
pub struct Usage {
    pub calls: i64,
    pub input_tokens: i64,
    pub output_tokens: i64,
    /// Of the calls that had a price when they were made.
    pub cost_usd: Option<f64>,
    /// Those that used tokens and had none. Today's prices may be another model's, so their cost is unknown.
    pub unpriced_calls: i64,
}

impl fmt::Display for Usage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { calls, input_tokens, output_tokens, cost_usd, unpriced_calls } = *self;
        write!(out, "{calls} model calls, {input_tokens} tokens in, {output_tokens} out")?;
        match cost_usd {
            None => return Ok(()),
            Some(cost) if 0.0 < cost && cost < 0.01 => write!(out, ", under $0.01")?,
            Some(cost) => write!(out, ", ${cost:.2}")?,
        }
        if unpriced_calls > 0 {
            write!(out, ", plus an unknown cost for {unpriced_calls} made with no price set")
        } else {
            Ok(())
        }
    }
}

impl Store {
    pub fn health(&self) -> Result<Vec<Health>> {
        self.all("SELECT part, worked, failing_since, message FROM health ORDER BY part", [], |row| {
            let (part, worked, since, message): (_, Option<Time>, Option<Time>, Option<String>) = row.try_into()?;
            let failing = since.zip(message).map(|(since, message)| (since.0, SafeText::line(&message, MESSAGE_CHARS)));
            Ok(Health { part, worked: worked.map(|time| time.0), failing })
        })
    }

    pub fn mark_working(&self, part: &str, now: Timestamp) -> Result<()> {
        self.run("INSERT OR REPLACE INTO health (part, worked) VALUES (?, ?)", (part, Time(now))).map(drop)
    }

    pub fn mark_failing(&self, part: &str, message: &str, now: Timestamp) -> Result<()> {
        self.run(
            "INSERT INTO health (part, failing_since, message) VALUES (?1, ?2, ?3)
             ON CONFLICT DO UPDATE SET failing_since = coalesce(failing_since, ?2), message = ?3",
            (part, Time(now), message),
        )
        .map(drop)
    }

    /// Drops the parts that the config no longer has.
    pub fn keep_parts(&self, parts: &[String]) -> Result<()> {
        let sql = "DELETE FROM health WHERE part NOT IN (SELECT value FROM json_each(?))";
        self.run(sql, [super::column::Json(parts)]).map(drop)
    }

    pub fn add_call(&self, call: &Call, now: Timestamp) -> Result<()> {
        // A server may claim any number, and the sums must not overflow.
        let tokens = |count: u64| u32::try_from(count).unwrap_or(u32::MAX);
        let row =
            (Time(now), tokens(call.input_tokens), tokens(call.output_tokens), call.cost_usd, millis(call.duration));
        self.run("INSERT INTO call VALUES (?, ?, ?, ?, ?)", row).map(drop)
    }

    pub fn usage_since(&self, since: Timestamp) -> Result<Usage> {
        let sql = "SELECT count(*), coalesce(sum(input_tokens), 0), coalesce(sum(output_tokens), 0), sum(cost_usd),
             count(*) FILTER (WHERE cost_usd IS NULL AND input_tokens + output_tokens > 0) FROM call WHERE at >= ?";
        let (calls, input_tokens, output_tokens, cost_usd, unpriced_calls) =
            self.db.query_row(sql, [Time(since)], |row| row.try_into())?;
        Ok(Usage { calls, input_tokens, output_tokens, cost_usd, unpriced_calls })
    }
}
