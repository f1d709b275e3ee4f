//! Takes out what a mailing list appends, line by line, so that no sentence of the message goes with it.

use crate::terms::words::quoting;

const FOOTER_LINES: usize = 12;

pub fn trim(lines: &mut Vec<&str>) {
    let is_ruler = |line: &&str| line.len() >= 2 && line.bytes().all(|byte| b"-_=*~ ".contains(&byte));
    let earliest = lines.len().saturating_sub(FOOTER_LINES).max(1);
    let is_footer = |at: &usize| {
        let below = lines.get(*at..).unwrap_or_default();
        below.first().is_some_and(is_ruler) && below.iter().any(|line| speaks_of_list(line))
    };
    let Some(ruler) = (earliest..lines.len()).rfind(is_footer) else { return };
    let footer = lines.split_off(ruler + 1);
    let has_address = |line: &str| line.split(' ').any(is_address);
    let is_the_lists = |(at, line): &(usize, &str)| {
        let leads_to_address = has_address(line) || footer.get(at + 1).is_some_and(|next| has_address(next));
        let words = || line.split(' ').filter(|word| !is_address(word));
        let has_number = words().any(|word| word.starts_with(|c: char| c.is_ascii_digit() || "€$£".contains(c)));
        line.is_empty()
            || !has_number && leads_to_address && (speaks_of_list(line) || has_address(line) && words().count() <= 4)
    };
    let kept: Vec<_> =
        footer.iter().copied().enumerate().filter(|line| !is_the_lists(line)).map(|(_, line)| line).collect();
    lines.truncate(ruler + usize::from(!kept.is_empty()));
    lines.extend(kept);
}

fn speaks_of_list(line: &str) -> bool {
    let line = line.to_lowercase();
    quoting::LIST_FOOTER.entries().any(|words| line.contains(words))
}

fn is_address(word: &str) -> bool {
    word.contains('@') || word.contains("://") || word.starts_with("www.")
}
