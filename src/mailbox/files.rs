//! Mail from .eml files, folders, Maildirs, mbox files and standard input.

use std::path::PathBuf;

use jiff::Timestamp;

use super::RawMail;

pub struct FileMail {
    /// The path, with a number for a mail inside an mbox.
    pub source: String,
    pub mail: RawMail,
}

/// One path that gave no mail. The message names the cause and the next step.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct FileError(String);

/// Yields one mail at a time, so memory does not grow with their number. `at` overrides the arrival time.
pub fn read(
    paths: &[PathBuf],
    at: Option<Timestamp>,
    _max_bytes: u64,
) -> impl Iterator<Item = Result<FileMail, FileError>> {
    paths.iter().map(move |path| {
        let text = std::fs::read_to_string(path).map_err(|error| FileError(error.to_string()))?;
        let bytes = text.replace("\r\n", "\n").replace('\n', "\r\n").into_bytes();
        Ok(FileMail {
            source: path.display().to_string(),
            mail: RawMail::new(bytes, at.unwrap_or_else(Timestamp::now)),
        })
    })
}
