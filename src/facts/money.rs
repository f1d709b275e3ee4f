//! A sum of money.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Money {
    hundredths: u64,
    /// ISO 4217.
    currency: Currency,
}

/// Three capital letters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Currency([u8; 3]);

impl TryFrom<String> for Currency {
    type Error = &'static str;

    fn try_from(code: String) -> Result<Self, Self::Error> {
        let letters = <[u8; 3]>::try_from(code.as_bytes()).ok();
        letters.filter(|letters| letters.iter().all(u8::is_ascii_uppercase)).map(Self).ok_or("no currency code")
    }
}

impl From<Currency> for String {
    fn from(Currency(letters): Currency) -> Self {
        letters.into_iter().map(char::from).collect()
    }
}

impl Money {
    /// From a decimal as programs write it, such as "312.4", and a code such as "EUR".
    pub fn of_decimal(decimal: &str, currency: &str) -> Option<Self> {
        let (units, fraction) = decimal.trim().split_once('.').unwrap_or((decimal.trim(), ""));
        let fraction = Some(fraction.trim_end_matches('0')).filter(|fraction| fraction.len() <= 2)?;
        let hundredths = format!("{units}{fraction:0<2}").parse().ok().filter(|_| !decimal.trim().is_empty())?;
        Some(Self { hundredths, currency: currency.trim().to_ascii_uppercase().try_into().ok()? })
    }

    pub fn hundredths(self) -> u64 {
        self.hundredths
    }

    pub fn is_like(self, other: Self) -> bool {
        self.currency == other.currency
    }

    /// Such as "312.40".
    pub fn amount(self) -> String {
        format!("{}.{:02}", self.hundredths / 100, self.hundredths % 100)
    }

    pub fn currency(self) -> String {
        self.currency.into()
    }
}
