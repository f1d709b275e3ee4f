//! Dates, amounts and accounts as types, and how people write them. Talks to nobody, and trusts nothing.

mod account;
mod amount;
pub mod claims;
mod dates;
mod deadline;
mod import;
mod money;
pub mod numbers;
mod passage;
mod pick;
mod reading;
mod stated;
mod sums;

pub use account::{PayeeAccount, ibans, payee_accounts};
pub use import::Import;
pub use money::Money;
pub use pick::{Facts, Pointed};
pub use reading::{Reading, offers_to_unsubscribe};
pub use stated::{Source, Stated};
