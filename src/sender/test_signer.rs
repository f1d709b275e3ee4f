//! Signs test mail for reserved domains.
