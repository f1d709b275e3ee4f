//! What a cell's format makes of its number: a date, a percentage, an amount, or nothing (ECMA-376 part 1, 18.8.31).

use jiff::SignedDuration;
use jiff::civil::datetime;

const MAX_CODE_BYTES: usize = 255;
const SECONDS_PER_DAY: f64 = 86_400.0;

#[derive(Clone, Default)]
pub(super) struct NumberFormat {
    pub hides_numbers: bool,
    pub hides_text: bool,
    has_date: bool,
    has_time: bool,
    is_percentage: bool,
    decimals: Option<usize>,
    /// A currency or a measure.
    unit: String,
}

impl NumberFormat {
    pub fn built_in(id: u32) -> Self {
        Self::parse(match id {
            1 | 3 | 5 | 6 | 37 | 38 | 41 | 42 => "0",
            2 | 4 | 7 | 8 | 39 | 40 | 43 | 44 => "0.00",
            9 => "0%",
            10 => "0.00%",
            14..=17 => "d",
            18..=21 => "h",
            22 => "d h",
            _ => "General",
        })
    }

    /// `code` has up to four sections: for numbers above, below and at zero, and for text.
    pub fn parse(code: &str) -> Self {
        let sections: Vec<_> = crate::reader::start_of(code, MAX_CODE_BYTES).split(';').collect();
        let mut signs = sections.first().copied().unwrap_or_default().chars();
        let (mut pattern, mut unit) = (String::new(), String::new());
        while let Some(sign) = signs.next() {
            let mut until = |end| signs.by_ref().take_while(|sign| *sign != end).collect::<String>();
            match sign {
                '"' => unit += &until('"'),
                '[' => {
                    unit += until(']').strip_prefix('$').and_then(|money| money.split('-').next()).unwrap_or_default()
                }
                '\\' => unit.extend(signs.next()),
                '_' | '*' => drop(signs.next()),
                '$' | '\u{80}'.. => unit.push(sign),
                _ => pattern.push(sign.to_ascii_lowercase()),
            }
        }
        let decimals = pattern.split_once('.').map_or(0, |(_, fraction)| fraction.matches(['0', '#']).count());
        let shows_value =
            |section: &str| section.contains(['@', '0', '#']) || section.to_lowercase().contains("general");
        Self {
            hides_numbers: !code.is_empty()
                && !pattern.contains(|sign: char| sign.is_alphanumeric() || "#?@".contains(sign)),
            hides_text: sections.get(3).is_some_and(|section| !shows_value(section)),
            has_date: pattern.contains(['d', 'y']),
            has_time: pattern.contains('h'),
            is_percentage: pattern.contains('%'),
            decimals: pattern.contains(['0', '#']).then_some(decimals),
            unit: unit.trim_matches([' ', '\u{A0}', '(', ')', '-']).into(),
        }
    }

    /// In the spelling of programs, as that of the owner's spreadsheet is not known.
    pub fn apply(&self, number: f64, counts_from_1904: bool) -> String {
        let start =
            if counts_from_1904 { datetime(1904, 1, 1, 0, 0, 0, 0) } else { datetime(1899, 12, 30, 0, 0, 0, 0) };
        let moment = start.checked_add(SignedDuration::from_secs((number * SECONDS_PER_DAY).round() as i64));
        let (number, unit) = if self.is_percentage { (100.0 * number, "%") } else { (number, self.unit.as_str()) };
        let digits = match (moment, self.has_date, self.has_time, self.decimals) {
            (Ok(moment), true, true, _) => return moment.strftime("%F %R").to_string(),
            (Ok(moment), true, false, _) => return moment.date().to_string(),
            (Ok(moment), false, true, _) => return moment.strftime("%R").to_string(),
            // Halves round up, as in the spreadsheet.
            (.., Some(decimals)) => format!("{:.decimals$}", number * (1.0 + 4.0 * f64::EPSILON)),
            (.., None) => format!("{number:.9}").trim_end_matches('0').trim_end_matches('.').into(),
        };
        format!("{digits} {unit}").trim_end().into()
    }
}
