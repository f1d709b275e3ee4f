//! Lets the copies of one mail, in several mailboxes or folders, share what the model said. Nothing of it is stored.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash, RandomState};
use std::rc::Rc;

use tokio::sync::OnceCell;

use crate::mail::MailId;

const REMEMBERED: usize = 1000;

pub struct Copies<T> {
    /// Keyed at random, so that nobody can write a second mail with the same hash.
    hasher: RandomState,
    latest: RefCell<VecDeque<Reading<T>>>,
}

struct Reading<T> {
    likeness: u64,
    mail: Option<u64>,
    opinion: Rc<OnceCell<T>>,
}

impl<T> Default for Copies<T> {
    fn default() -> Self {
        Self { hasher: RandomState::new(), latest: RefCell::default() }
    }
}

impl<T> Copies<T> {
    /// The place for the opinion of all mails with this `likeness`. A `mail` that comes a second time was sent back
    /// by the owner, and gets a fresh place.
    pub fn place(&self, likeness: impl Hash, mail: Option<&MailId>) -> Rc<OnceCell<T>> {
        let (likeness, mail) = (self.hasher.hash_one(likeness), mail.map(|id| self.hasher.hash_one(id)));
        let mut latest = self.latest.borrow_mut();
        let alike = || latest.iter().filter(|reading| reading.likeness == likeness);
        let is_sent_back =
            mail.is_some() && alike().any(|reading| reading.mail == mail && reading.opinion.initialized());
        let opinion = alike().next().filter(|_| !is_sent_back).map_or_default(|reading| Rc::clone(&reading.opinion));
        latest.truncate(REMEMBERED - 1);
        latest.push_front(Reading { likeness, mail, opinion: Rc::clone(&opinion) });
        opinion
    }
}
