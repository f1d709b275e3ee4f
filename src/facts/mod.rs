//! Dates, amounts and accounts as types, and how people write them. Talks to nobody, and trusts nothing.

pub mod claims;
mod money;
pub mod numbers;
mod stated;

pub use money::Money;
pub use stated::{Source, Stated};
