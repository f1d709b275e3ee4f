//! Feeds the extractor an HTML document if the input starts with `<`, and else a whole mail.

#![no_main]

use libfuzzer_sys::fuzz_target;
use mailmoat::content::{Content};
use mailmoat::reader::{html};
use mailmoat::mail::RawMail;

fuzz_target!(|bytes: &[u8]| {
    if !bytes.starts_with(b"<") {
        let content = Content::read_unconfined(&RawMail::new(bytes.to_vec(), Default::default()));
        assert!(!content.compact_text().contains(['\u{202e}', '\0']));
    } else if let Ok(page) = html::read(&String::from_utf8_lossy(bytes)) {
        assert!(page.visible.lines().all(|line| !line.is_empty() && line.trim() == line && !line.contains("  ")));
        assert!(page.hidden.iter().all(|hidden| !hidden.text.is_empty()));
    }
});
