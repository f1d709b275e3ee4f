//! Domain names, in the one form in which they are compared: lower-case ASCII with no final dot.

const MAX_NAME: usize = 253;
const MAX_LABEL: usize = 63;

/// The comparable form of `name`, if it is a host name at all.
pub fn canonical(name: &str) -> Option<String> {
    let name = name.strip_suffix('.').unwrap_or(name);
    if name.len() > 4 * MAX_NAME {
        return None;
    }
    let ascii = if name.is_ascii() { name.to_ascii_lowercase() } else { idna::domain_to_ascii(name).ok()? };
    let is_label = |label: &str| {
        (1..=MAX_LABEL).contains(&label.len()) && label.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
    };
    (ascii.len() <= MAX_NAME && ascii.split('.').all(is_label)).then_some(ascii)
}

/// What follows the last `@`, or all of a bare domain.
pub fn of(address: &str) -> &str {
    address.rsplit('@').next().unwrap_or_default()
}

/// The part that one party registers: `shop.co.uk` for `news.shop.co.uk`.
pub fn organisation(domain: &str) -> &str {
    psl::domain_str(domain).unwrap_or(domain)
}

pub fn same_organisation(a: &str, b: &str) -> bool {
    !a.is_empty() && organisation(a) == organisation(b)
}

/// Whether `domain` is `parent` or lies below it.
pub fn is_within(domain: &str, parent: &str) -> bool {
    domain.strip_suffix(parent).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')) && !parent.is_empty()
}

/// The name of a list, from its List-Id header or the owner's rule.
pub fn list_name(text: &str) -> Option<String> {
    let name = super::header::in_angle_brackets(text).replace('@', ".").to_lowercase();
    (name.len() <= 255 && name.contains('.') && !name.contains(char::is_whitespace)).then_some(name)
}
