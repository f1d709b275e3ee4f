//! The grammar of an SPF record (RFC 7208, section 12). mail-auth's parser would bend a malformed term into one that
//! can match, such as `ip4:1.2.3.4/33`, and stumbles over some modifiers that it should skip.

/// The record without the modifiers that do not affect its result, or `None` if any term is malformed.
pub fn checked(record: &str) -> Option<String> {
    let mut kept = vec!["v=spf1"];
    let mut has_explanation = false;
    for term in record.split(' ').skip(1).filter(|term| !term.is_empty()) {
        let modifier = term.split_once('=').filter(|(name, _)| is_modifier_name(name));
        let is_sound = match modifier {
            Some((name, value)) if name.eq_ignore_ascii_case("exp") => {
                !std::mem::replace(&mut has_explanation, true) && is_domain_spec(value)
            }
            Some((name, value)) if name.eq_ignore_ascii_case("redirect") => {
                kept.push(term);
                is_domain_spec(value)
            }
            Some((_, value)) => macro_free_tail(value).is_some(),
            None => {
                kept.push(term);
                is_mechanism(term.strip_prefix(['+', '-', '~', '?']).unwrap_or(term))
            }
        };
        is_sound.then_some(())?;
    }
    Some(kept.join(" "))
}

fn is_modifier_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn is_mechanism(term: &str) -> bool {
    let (name, rest) = term.split_at(term.find([':', '/']).unwrap_or(term.len()));
    let is_optional_domain = |rest: &str| rest.is_empty() || rest.strip_prefix(':').is_some_and(is_domain_spec);
    match (name.to_ascii_lowercase().as_str(), rest.strip_prefix(':')) {
        ("all", _) => rest.is_empty(),
        ("include" | "exists", Some(domain)) => is_domain_spec(domain),
        ("ptr", _) => is_optional_domain(rest),
        ("a" | "mx", _) => is_optional_domain(without_length(without_length(rest, "//", 128), "/", 32)),
        ("ip4", Some(network)) => without_length(network, "/", 32).parse::<std::net::Ipv4Addr>().is_ok(),
        ("ip6", Some(network)) => without_length(network, "/", 128).parse::<std::net::Ipv6Addr>().is_ok(),
        _ => false,
    }
}

/// Takes off a well-formed prefix length. A malformed one stays, and spoils what is left.
fn without_length<'a>(text: &'a str, slash: &str, max: u8) -> &'a str {
    let is_length = |digits: &str| digits.parse().is_ok_and(|length: u8| length <= max && length.to_string() == digits);
    text.rsplit_once(slash).filter(|(_, digits)| is_length(digits)).map_or(text, |(rest, _)| rest)
}

/// It must end in a macro, or in a dot and a plausible top-level domain.
fn is_domain_spec(text: &str) -> bool {
    let is_top_label = |label: &str| {
        label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
            && !label.chars().all(|c| c.is_ascii_digit())
            && label.trim_matches('-') == label
    };
    macro_free_tail(text).is_some_and(|tail| match tail {
        "" => !text.is_empty(),
        _ => tail.strip_suffix('.').unwrap_or(tail).rsplit_once('.').is_some_and(|(_, label)| is_top_label(label)),
    })
}

/// What follows the last macro, or `None` if a character or a macro is not allowed.
fn macro_free_tail(text: &str) -> Option<&str> {
    let mut tail = Some(text).filter(|text| text.chars().all(|c| c.is_ascii_graphic()))?;
    while let Some((_, rest)) = tail.split_once('%') {
        tail = rest.strip_prefix(['%', '_', '-']).or_else(|| {
            let (inside, rest) = rest.strip_prefix('{')?.split_once('}')?;
            let transformers = inside.strip_prefix(|c: char| "slodiphv".contains(c.to_ascii_lowercase()))?;
            let reversal = transformers.trim_start_matches(|c: char| c.is_ascii_digit());
            let delimiters = reversal.strip_prefix(['r', 'R']).unwrap_or(reversal);
            delimiters.chars().all(|c| ".-+,/_=".contains(c)).then_some(rest)
        })?;
    }
    Some(tail)
}
