//! Attaches the input to a mail. An input that starts with a zero byte is zipped first: names and contents take turns,
//! with a zero byte before each, so that mutations reach the XML of an Office file.

#![no_main]

use std::io::{Cursor, Write};

use base64::Engine;
use libfuzzer_sys::fuzz_target;
use zip::write::{SimpleFileOptions, ZipWriter};

fn zipped(pieces: &[u8]) -> Option<Vec<u8>> {
    let (mut archive, mut pieces) = (ZipWriter::new(Cursor::new(Vec::new())), pieces.split(|byte| *byte == 0));
    while let Some((name, content)) = pieces.next().zip(pieces.next()) {
        archive.start_file(String::from_utf8_lossy(name), SimpleFileOptions::default()).ok()?;
        archive.write_all(content).ok()?;
    }
    Some(archive.finish().ok()?.into_inner())
}

fuzz_target!(|bytes: &[u8]| {
    let file = bytes.strip_prefix(b"\0").and_then(zipped).unwrap_or_else(|| bytes.into());
    let (kind, name) = match bytes.first() {
        Some(0) => ("application/octet-stream", "a.docx"),
        Some(b'<') => ("application/xml", "a.xml"),
        Some(b'B') => ("text/calendar", "a.ics"),
        Some(0x30) => ("application/pkcs7-mime", "a.p7m"),
        Some(0x89) => ("image/png", "a.png"),
        _ => ("application/pdf", "a.pdf"),
    };
    let mail = format!(
        "From: a@b.test\nContent-Type: {kind}; name={name}\nContent-Transfer-Encoding: base64\n\n{}",
        base64::engine::general_purpose::STANDARD.encode(file)
    );
    let transcript = mailmoat::reader::transcribe(mail.as_bytes(), Default::default()).unwrap_or_default();
    assert!(!transcript.compact.contains(['\u{202e}', '\0']));
});
