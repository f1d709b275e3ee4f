//! Dates, amounts and accounts as types, and how people write them. Talks to nobody, and trusts nothing.

mod account;
pub mod claims;
mod money;
pub mod numbers;
mod pick;
mod stated;

pub use account::{PayeeAccount, ibans, payee_accounts};
pub use money::Money;
pub use pick::Facts;
pub use stated::{Source, Stated};
