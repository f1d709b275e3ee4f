//! Mail addresses, in the form in which they are compared.

use super::domain;

/// One spelling for all the addresses that reach the same mailbox: without a `+tag`, and at Gmail without dots.
pub fn mailbox(address: &str) -> String {
    let local_part = address.rsplit_once('@').map_or("", |(local_part, _)| local_part);
    let user = local_part.split('+').next().unwrap_or_default().to_lowercase();
    match domain::of(address).to_lowercase().as_str() {
        "gmail.com" | "googlemail.com" => format!("{}@gmail.com", user.replace('.', "")),
        host => format!("{user}@{host}"),
    }
}

/// What stands before the `@`.
pub fn local_part(address: &str) -> &str {
    address.rsplit_once('@').map_or("", |(local, _)| local)
}
