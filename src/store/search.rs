//! Finds stored mail again: by words, sender, category and date.

use jiff::Timestamp;
use rusqlite::params_from_iter;
use rusqlite::types::Value;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::column::Time;
use super::entries::{found, in_pages, numbered, select_found};
use super::{Found, Result, Seq, Store, StoreError};

const MOST_WORDS: usize = 20;

#[derive(Default)]
pub struct Filter<'a> {
    pub suspicious: bool,
    /// Part of the sender's name or address.
    pub from: Option<&'a str>,
    /// Each must be part of the sender, the subject or the summary.
    pub words: Option<&'a str>,
    pub category: Option<&'a str>,
    pub since: Option<Timestamp>,
    /// Only the newest so many.
    pub last: Option<u32>,
}

impl Filter<'_> {
    /// What is asked of the index: a column, and a text that it must hold.
    fn terms(&self) -> Vec<(&'static str, String)> {
        let words = self.words.into_iter().flat_map(str::split_whitespace).take(MOST_WORDS).map(|word| ("words", word));
        let others = [("who", self.from), ("category", self.category)];
        let others = others.into_iter().filter_map(|(column, text)| Some((column, text?)));
        words.chain(others).map(|(column, text)| (column, pattern(text))).collect()
    }
}

impl Store {
    /// Visits mail oldest first.
    pub fn each<E: From<StoreError>>(
        &self,
        filter: &Filter,
        mut visit: impl FnMut(Found) -> Result<(), E>,
    ) -> Result<(), E> {
        let terms = filter.terms();
        while !terms.is_empty() && self.renew_index()? {}
        let (tables, number) = match terms.as_slice() {
            [] => ("mail NOT INDEXED", "seq"),
            _ => ("search CROSS JOIN mail ON seq = search.rowid", "search.rowid"),
        };
        let matches: String = terms.iter().map(|(column, _)| format!(" AND search.{column} GLOB ?")).collect();
        let rows = format!(
            "FROM {tables} WHERE profile IS NOT NULL AND suspicious >= ? AND arrived >= ?{matches} AND {number} > ?"
        );
        let since = filter.since.unwrap_or(Timestamp::MIN);
        let values = |after: i64| {
            let patterns = terms.iter().map(|(_, pattern)| Value::from(pattern.clone()));
            params_from_iter(
                [filter.suspicious.into(), since.as_second().into()].into_iter().chain(patterns).chain([after.into()]),
            )
        };

        let mut after = 0;
        if filter.since.is_some() {
            let sql = "SELECT min(seq) - 1 FROM mail INDEXED BY mail_arrived WHERE arrived >= ?";
            after = self.one::<Option<i64>>(sql, [Time(since)])?.unwrap_or(i64::MAX);
        }
        if let Some(last @ 1..) = filter.last {
            let sql = format!("SELECT {number} {rows} ORDER BY {number} DESC LIMIT 1 OFFSET {last}");
            after = self.optional(&sql, values(after), |row| row.get(0))?.unwrap_or(after);
        }
        let sql = format!("{}, {number} AS number {rows} ORDER BY {number} LIMIT 100", select_found!(""));
        in_pages(after, |after| self.all(&sql, values(after), numbered), |_, found| visit(found))
    }

    /// Brings some of the index up to date, in a commit of its own. Returns whether there was anything to do.
    pub fn renew_index(&self) -> Result<bool> {
        let is_stale = self.one("SELECT EXISTS (SELECT 1 FROM unindexed)", [])?;
        if is_stale {
            let next = || self.all("SELECT mail FROM unindexed LIMIT 500", [], |row| row.get(0));
            self.commit(|store| next()?.into_iter().try_for_each(|seq| store.index(seq)))?;
        }
        Ok(is_stale)
    }

    pub(super) fn index(&self, seq: Seq) -> Result<()> {
        if self.one("SELECT EXISTS (SELECT 1 FROM search WHERE rowid = ?)", [seq])? {
            self.run("DELETE FROM search WHERE rowid = ?", [seq])?;
            self.has_deleted.set(true);
        }
        let sql = select_found!("FROM mail WHERE seq = ? AND profile IS NOT NULL");
        if let Some(Found { entry, .. }) = self.optional(sql, [seq], found)? {
            let (profile, outcome) = (&entry.profile, entry.outcome.as_ref());
            let label = profile.rule().label.as_deref().unwrap_or_default();
            let who = fold(&format!("{}\n{}\n{label}", profile.heading().name, profile.sender().address()));
            let summary = outcome.map_or("", |outcome| outcome.text().as_str());
            let words = format!("{who}\n{}\n{}", fold(profile.subject().as_str()), fold(summary));
            let category = outcome.map_or("", |outcome| outcome.channel().category());
            self.run(
                "INSERT INTO search (rowid, who, words, category) VALUES (?, ?, ?, ?)",
                (seq, who, words, category),
            )?;
        }
        self.run("DELETE FROM unindexed WHERE mail = ?", [seq]).map(drop)
    }
}

/// Without case and accents, and without the brackets of defanged text, which people copy from a notice.
fn fold(text: &str) -> String {
    let bare: String =
        text.replace("[at]", "@").nfkd().filter(|c| !is_combining_mark(*c) && !"[]".contains(*c)).collect();
    bare.to_lowercase().replace('ß', "ss").replace('ø', "o").replace('ł', "l")
}

/// A GLOB pattern that finds `text` anywhere.
fn pattern(text: &str) -> String {
    format!("*{}*", fold(text).replace('*', "[*]").replace('?', "[?]"))
}
