//! What may be compiled in as the recipient. `build.rs` runs this, so it uses no library.

/// Cannot be delivered on the internet.
pub const DEFAULT: &str = "owner@home.test";

/// One plain ASCII address, in lower case. Quotes, comments, `%` and `!` are refused, as they can route mail elsewhere.
pub fn parse(given: &str) -> Result<String, &'static str> {
    let address = given.trim_matches(' ');
    if address.is_empty() {
        return Err("is empty");
    }
    if address.contains([',', ';']) || address.matches('@').count() > 1 {
        return Err("is a list");
    }
    if !address.is_ascii() {
        return Err("is not ASCII (write an international domain in its xn-- form)");
    }
    let (local, domain) = address.split_once('@').ok_or("has no @")?;
    let made_of = |word: &str, extra: &str| {
        !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || extra.contains(c))
    };
    if local.len() > 64 || !local.split('.').all(|word| made_of(word, "#$&'*+-/=?^_`{|}~")) {
        return Err("is malformed before the @");
    }
    let is_label = |label: &str| made_of(label, "-") && label.len() < 64 && label.trim_matches('-') == label;
    if address.len() > 254 || !domain.contains('.') || !domain.split('.').all(is_label) {
        return Err("has a malformed domain");
    }
    Ok(address.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::{DEFAULT, parse};

    #[test]
    fn one_bare_address_is_compiled_in_lower_case() {
        assert_eq!(parse(" Ingo.O'Brandt+moat@Example.ORG ").as_deref(), Ok("ingo.o'brandt+moat@example.org"));
        assert_eq!(parse(DEFAULT).as_deref(), Ok("owner@home.test"));
    }

    #[test]
    fn a_list_or_a_malformed_address_fails_the_build() {
        let refused = [
            "",
            "you",
            "you@",
            "@example.org",
            "you@localhost",
            "a@example.org,b@example.org",
            "a@example.org b@example.org",
            "You <you@example.org>",
            "you@example.org\n",
            "you@example.org\r\nBcc: x",
            "you%other.test@example.org",
            "you..me@example.org",
            "you@-example.org",
            "you@example.org.",
            "you@bücher.example",
        ];
        for value in refused {
            assert!(parse(value).is_err(), "{value:?}");
        }
    }
}
