//! Authentication-Results, read by the grammar of RFC 8601. The caller decides whether its writer is believed.

use super::domain;
use super::tokens::{Token, only, tokens};

const MAX_TOKENS: usize = 2000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Report {
    /// The authserv-id. Microsoft leaves it out.
    pub reporter: String,
    pub results: Vec<MethodResult>,
}

/// Such as `dkim=pass header.d=shop.test`, in lower case.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MethodResult {
    pub method: String,
    pub result: String,
    properties: Vec<(String, String)>,
}

/// What a report proves about the author's domain. Sorts most telling last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Testimony {
    Silent,
    /// The reporter's own DNS failed.
    Unsure,
    Failed,
    /// It passed, but only by SPF.
    Passed,
    Signed,
}

impl Report {
    /// Also takes the value of ARC-Authentication-Results, which starts with `i=N;`.
    pub fn parse(value: &str) -> Option<Self> {
        let all: Vec<_> = tokens(value, ";=").take(MAX_TOKENS + 1).collect();
        if all.len() > MAX_TOKENS || all.contains(&Token::Unclosed) {
            return None;
        }
        let mut report = Self { reporter: String::new(), results: Vec::new() };
        for clause in all.split(|token| *token == Token::Special(';')) {
            let (words, mut pairs) = read_clause(clause);
            if report.reporter.is_empty() && report.results.is_empty() {
                report.reporter = words.first().cloned().unwrap_or_default();
            }
            if words.is_empty() && pairs.first().is_some_and(|(method, _)| method != "i") {
                let (method, result) = pairs.remove(0);
                let method = method.split('/').next().unwrap_or_default().into();
                report.results.push(MethodResult { method, result, properties: pairs });
            }
        }
        (!report.reporter.is_empty() || !report.results.is_empty()).then_some(report)
    }

    pub(super) fn merge(mut self, other: Self) -> Self {
        self.results.extend(other.results);
        self
    }

    fn of(&self, method: &'static str) -> impl Iterator<Item = &MethodResult> {
        self.results.iter().filter(move |result| result.method == method)
    }

    /// The MAIL FROM address or its domain; empty for a bounce.
    pub(super) fn envelope(&self) -> Option<&str> {
        let spf = only(self.of("spf"))?;
        spf.property("smtp.mailfrom").or_else(|| spf.property("smtp.helo").map(|_| ""))
    }

    pub(super) fn testimony(&self, author_domain: &str) -> Testimony {
        let is_aligned = |name: &str| domain::same_organisation(domain::of(name), author_domain);
        let is_signed = self.of("dkim").any(|dkim| dkim.passes() && dkim.signer().is_some_and(is_aligned));
        let is_key_unanswered =
            only(self.of("dkim")).is_some_and(|dkim| dkim.timed_out() && dkim.signer().is_some_and(is_aligned));
        // A reporter writes one DMARC result. A second one came from the sender, in a header or a property.
        let dmarc = only(self.of("dmarc"));
        let names_another =
            |dmarc: &MethodResult| dmarc.property("header.from").is_some_and(|d| domain::of(d) != author_domain);
        match dmarc {
            None if self.of("dmarc").next().is_some() => Testimony::Silent,
            Some(dmarc) if names_another(dmarc) => Testimony::Silent,
            Some(dmarc) if !dmarc.passes() && (dmarc.timed_out() || is_key_unanswered) => Testimony::Unsure,
            Some(dmarc) if dmarc.result == "fail" => Testimony::Failed,
            Some(dmarc) if dmarc.passes() && dmarc.property("header.from").is_some() => {
                let is_doubted = self.of("dkim").any(|dkim| dkim.result == "none");
                if is_signed && !is_doubted { Testimony::Signed } else { Testimony::Passed }
            }
            _ if is_signed && only(self.of("dkim")).is_some() => Testimony::Signed,
            _ if only(self.of("spf")).is_some_and(MethodResult::passes) && self.envelope().is_some_and(is_aligned) => {
                Testimony::Passed
            }
            _ => Testimony::Silent,
        }
    }
}

impl MethodResult {
    fn property(&self, name: &str) -> Option<&str> {
        self.properties.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Gmail, Yahoo and GMX give `header.i` without `header.d`.
    pub fn signer(&self) -> Option<&str> {
        self.property("header.d").or_else(|| self.property("header.i").map(domain::of))
    }

    fn timed_out(&self) -> bool {
        matches!(self.result.as_str(), "temperror" | "timeout")
    }

    /// Yahoo writes `success`. Microsoft's `bestguesspass` is a guess.
    pub fn passes(&self) -> bool {
        matches!(self.result.as_str(), "pass" | "success")
    }
}

/// Splits what stands between two semicolons into leading words and `key=value` pairs.
fn read_clause(clause: &[Token]) -> (Vec<String>, Vec<(String, String)>) {
    let is_blank = |token: &Token| matches!(token, Token::Space | Token::Comment(_));
    let mut tokens = clause.iter().peekable();
    let (mut words, mut pairs) = (Vec::new(), Vec::new());
    let mut key = String::new();
    while let Some(token) = tokens.next() {
        match token {
            // The grammar allows space around the dot of a property and the slash of a version.
            Token::Word(word) | Token::Quoted(word) => {
                let continues = key.ends_with(['.', '/']) || word.starts_with(['.', '/']);
                if !continues && !key.is_empty() {
                    let word = std::mem::take(&mut key);
                    words.extend(pairs.is_empty().then_some(word));
                }
                key.push_str(&word.to_lowercase());
            }
            Token::Special(_) => {
                while tokens.next_if(|token| is_blank(token)).is_some() {}
                let mut value = String::new();
                while let Some(part) = tokens.next_if(|token| !is_blank(token)) {
                    value.push_str(if let Token::Word(text) | Token::Quoted(text) = part { text } else { "=" });
                }
                pairs.push((std::mem::take(&mut key), value.to_lowercase()));
            }
            _ => {}
        }
    }
    words.extend((pairs.is_empty() && !key.is_empty()).then_some(key));
    (words, pairs)
}
