//! Dates, amounts and accounts as types, and how people write them. Talks to nobody, and trusts nothing.

mod money;
pub mod number_words;
pub mod numbers;
mod stated;

pub use money::Money;
pub use stated::{Source, Stated};
