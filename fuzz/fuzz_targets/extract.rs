//! Feeds the extractor an HTML document if the input starts with `<`, and else a whole mail.

#![no_main]

use libfuzzer_sys::fuzz_target;
use mailmoat::reader::{html, transcribe};

fuzz_target!(|bytes: &[u8]| {
    if !bytes.starts_with(b"<") {
        let transcript = transcribe(bytes, Default::default()).unwrap_or_default();
        assert!(!transcript.compact.contains(['\u{202e}', '\0']));
    } else if let Ok(page) = html::read(&String::from_utf8_lossy(bytes)) {
        assert!(page.visible.lines().all(|line| !line.is_empty() && line.trim() == line && !line.contains("  ")));
        assert!(page.hidden.iter().all(|hidden| !hidden.text.is_empty()));
    }
});
