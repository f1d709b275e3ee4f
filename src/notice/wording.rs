//! The words of a notice as keyed hashes. By them it is known again after a provider has rewritten it.

use super::Key;
use crate::content::Content;
use crate::terms::services::is_link_filter;
use crate::terms::words::notice::BANNER_WORDS;

/// The names of the files that a notice may carry.
pub(super) const ORIGINAL: &str = "original.eml.txt";
pub(super) const ROSTER: &str = "other-mails.txt";

/// Sorted.
#[derive(Clone, Default)]
pub struct Wording(Vec<u32>);

impl Wording {
    pub(super) fn of<'a>(texts: impl Iterator<Item = &'a str>, key: &Key) -> Self {
        let salt = key.salt();
        let mut hashes: Vec<_> = texts.flat_map(words).map(|word| hash(word, salt)).collect();
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes)
    }

    pub fn stored(bytes: &[u8]) -> Self {
        Self(bytes.as_chunks().0.iter().map(|hash| u32::from_le_bytes(*hash)).collect())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|hash| hash.to_le_bytes()).collect()
    }

    /// Whether the mail has no file and no word but the notice's, and those of a banner on outside mail.
    pub fn covers(&self, mail: &Content, key: &Key) -> bool {
        let (salt, heading) = (key.salt(), mail.heading());
        let is_known =
            |word: &str| self.0.binary_search(&hash(word, salt)).is_ok() || BANNER_WORDS.lists(&word.to_lowercase());
        let is_rewritten_link = |token: &&str| is_link_filter(token.trim_matches(|c: char| !c.is_alphanumeric()));
        let texts = [heading.name.as_str(), &heading.subject, mail.text(), mail.concealed()];
        let tokens = texts.into_iter().flat_map(str::split_whitespace).filter(|token| !is_rewritten_link(token));
        mail.why_unreadable().is_none()
            && !mail.mail_is_cut()
            && mail.attachments().iter().all(|file| [ORIGINAL, ROSTER].contains(&file.name.as_str()))
            && tokens.flat_map(words).all(is_known)
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// FNV-1a from a secret start. Unlike std's hashers, it stays the same from one build to the next.
fn hash(word: &str, salt: u64) -> u32 {
    let hash = word.bytes().fold(salt, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3));
    (hash.wrapping_mul(salt | 1) >> 32) as u32
}
