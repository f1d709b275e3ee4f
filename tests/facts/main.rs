//! Dates, amounts and accounts, as code reads them and as a model points at them.

mod accounts;
