//! Lets mailmoat know its own notices by their content.

use aws_lc_rs::digest::{Context, SHA256};

use super::header::lines;

pub const TOKEN_HEADER: &str = "X-Mailmoat-Token";

/// A hash of a subject and leaf parts that survives a change of transfer encoding, folding or line ends.
pub fn fingerprint<'a>(subject: &str, parts: impl IntoIterator<Item = &'a [u8]>) -> [u8; 32] {
    let mut whole = Context::new(&SHA256);
    whole.update(hash_lines(subject.split_whitespace().collect::<String>().as_bytes()).as_ref());
    for part in parts {
        whole.update(hash_lines(part).as_ref());
    }
    whole.finish().as_ref().try_into().unwrap_or_default()
}

/// Servers change line ends, and add or drop blanks before them.
fn hash_lines(text: &[u8]) -> aws_lc_rs::digest::Digest {
    let mut hash = Context::new(&SHA256);
    for line in lines(text.trim_ascii_end()) {
        hash.update(line.trim_ascii_end());
        hash.update(b"\n");
    }
    hash.finish()
}
