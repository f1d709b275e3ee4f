//! Numbers that are spelled out in English or German, which an honest summary may give in digits.

const SMALL: [(u64, &str); 28] = [
    (1, "one eins eine einen ein"),
    (2, "two zwei"),
    (3, "three drei"),
    (4, "four vier"),
    (5, "five fünf"),
    (6, "six sechs"),
    (7, "seven sieben"),
    (8, "eight acht"),
    (9, "nine neun"),
    (10, "ten zehn"),
    (11, "eleven elf"),
    (12, "twelve zwölf"),
    (13, "thirteen"),
    (14, "fourteen"),
    (15, "fifteen"),
    (16, "sixteen sechzehn"),
    (17, "seventeen siebzehn"),
    (18, "eighteen"),
    (19, "nineteen"),
    (20, "twenty zwanzig"),
    (30, "thirty dreißig dreissig"),
    (40, "forty vierzig"),
    (50, "fifty fünfzig"),
    (60, "sixty sechzig"),
    (70, "seventy siebzig"),
    (80, "eighty achtzig"),
    (90, "ninety neunzig"),
    (0, "and und"),
];
const LARGE: [(u64, &str); 3] =
    [(100, "hundred hundert"), (1000, "thousand tausend"), (1_000_000, "million millionen")];

/// The value of each run of number words, after each of its words.
pub fn spelled_numbers(text: &str) -> Vec<u64> {
    let names: Vec<(u64, &str)> = SMALL
        .iter()
        .chain(&LARGE)
        .flat_map(|&(value, names)| names.split(' ').map(move |name| (value, name)))
        .collect();
    let mut found = Vec::new();
    let (mut thousands, mut rest) = (0_u64, 0_u64);
    for word in text.to_lowercase().split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
        let Some(parts) = parts(word, &names) else {
            (thousands, rest) = (0, 0);
            continue;
        };
        for part in parts {
            match part {
                0..100 => rest = rest.saturating_add(part),
                100 => rest = rest.max(1).saturating_mul(part),
                _ => (thousands, rest) = (thousands.saturating_add(rest.max(1).saturating_mul(part)), 0),
            }
        }
        found.extend(Some(thousands.saturating_add(rest)).filter(|&value| value > 0));
    }
    found
}

/// German writes a whole number as one word.
fn parts(mut word: &str, names: &[(u64, &str)]) -> Option<Vec<u64>> {
    let mut parts = Vec::new();
    while !word.is_empty() {
        let (value, name) =
            names.iter().filter(|(_, name)| word.starts_with(name)).max_by_key(|(_, name)| name.len())?;
        parts.push(*value);
        word = word.strip_prefix(name)?;
    }
    Some(parts)
}
