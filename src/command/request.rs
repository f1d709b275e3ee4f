//! Reads what a mail asks for. Nothing here is proven.

use super::Verb;
use crate::content::Content;

const MOST_ORDERS: usize = 100;

/// A verb, and the start of a mail's ID.
pub(super) struct Order {
    pub verb: Verb,
    pub id: String,
}

pub(super) enum Form {
    /// The subject `mailmoat VERB ID TOKEN`. The token is empty if it is missing.
    Link { token: String },
    /// Lines `VERB ID` at the top of the text, with the references of the notices that it quotes.
    Reply { quoted: Vec<String> },
}

pub struct Request {
    pub(super) orders: Vec<Order>,
    pub(super) form: Form,
    /// The Message-IDs that the mail answers.
    pub(super) answers: Vec<String>,
}

impl Request {
    /// `None` for nearly all mail, and for every forward and automatic answer.
    pub fn of(content: &Content) -> Option<Self> {
        let heading = content.heading();
        if heading.automatic || content.is_forward() {
            return None;
        }
        let (orders, form) = of_subject(&heading.subject).or_else(|| {
            let lines = content.own_text().next()?.lines().filter(|line| !line.trim().is_empty());
            let orders: Vec<_> = lines.map_while(of_line).take(MOST_ORDERS).collect();
            (!orders.is_empty())
                .then(|| (orders, Form::Reply { quoted: content.notice_references().map(String::from).collect() }))
        })?;
        Some(Self { orders, form, answers: heading.references.clone() })
    }

    /// The start of each ID that it names.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.orders.iter().map(|order| order.id.as_str())
    }
}

/// A reply puts its mark before the subject, and so a subject that a stranger wrote is never read here.
fn of_subject(subject: &str) -> Option<(Vec<Order>, Form)> {
    // Some servers put a tag such as "[EXTERNAL]" in front.
    let is_tag = |word: &&str| word.starts_with('[') && word.ends_with(']');
    let mut words = subject.split_whitespace().skip_while(is_tag);
    words.next().filter(|word| word.eq_ignore_ascii_case("mailmoat"))?;
    let order = order(words.next()?, words.next()?)?;
    Some((vec![order], Form::Link { token: words.collect::<String>().to_ascii_lowercase() }))
}

/// People copy "mailmoat" along from a notice, and phones add a full stop.
fn of_line(line: &str) -> Option<Order> {
    let words = line.trim().trim_end_matches(['.', '!']).split_whitespace();
    let mut words = words.skip_while(|word| word.eq_ignore_ascii_case("mailmoat"));
    order(words.next()?, words.next()?).filter(|_| words.next().is_none())
}

fn order(verb: &str, id: &str) -> Option<Order> {
    let verb = Verb::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(verb))?;
    let is_id = (8..=32).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_id.then(|| Order { verb, id: id.to_ascii_lowercase() })
}
