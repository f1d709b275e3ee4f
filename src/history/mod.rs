//! What is known of those who write, as plain data. Talks to nobody; the store keeps it and looks it up.
//!
//! A mail gives a [`Lesson`]. The lessons of one address, and those of one domain, add up to a [`Record`], and the two
//! records make a [`Party`]. Before a mail is screened, the few parties that it touches are gathered in a [`Recall`].
//! All of it was once a sender's claim, so only what time or the owner has confirmed counts as known.

mod accounts;
mod issue;
mod key;
mod lesson;
mod name;
mod party;
mod recall;
mod record;
mod tally;

pub use accounts::{BankAccount, NamedAccount};
pub use issue::{Fingerprints, issue_of, sentences};
pub use key::{Digest, Key};
pub use lesson::{Fate, Lesson, Origin};
pub use name::{KnownName, Resemblance};
pub use party::Party;
pub use recall::{Clue, Recall};
pub use record::{Habits, Record};
pub use tally::{Day, Tally};
