//! Old mail from files, for `--history`: in order of arrival, and with the kind of folder that each lies in.

use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::RawMail;
use super::files::{self, FileError, FileMail};
use super::folders::{JUNK, Purpose, SENT};
use crate::mail::Headers;

pub struct PastFile {
    pub mail: RawMail,
    pub is_sent: bool,
    pub is_junk: bool,
}

/// The mails wait in a nameless file while they are sorted, so memory does not grow with their size.
pub fn read(
    paths: &[PathBuf],
    max_bytes: u64,
    mut skipped: impl FnMut(FileError),
) -> io::Result<impl Iterator<Item = io::Result<PastFile>>> {
    let (mut spool, mut places, mut offset) = (io::BufWriter::new(tempfile::tempfile()?), Vec::new(), 0);
    for root in paths {
        for file in files::read(std::slice::from_ref(root), None, max_bytes) {
            let Ok(FileMail { source, mail }) = file.map_err(&mut skipped) else { continue };
            let (is_sent, is_junk) = (lies_in(SENT, &source, root), lies_in(JUNK, &source, root));
            // The owner's own mail has no Received line, and its Date is not a stranger's claim.
            let arrived = is_sent.then(|| Headers::split(mail.bytes()).0.date()).flatten().unwrap_or(mail.arrived());
            spool.write_all(mail.bytes())?;
            places.push((arrived, is_sent, offset, mail.bytes().len(), mail.full_size(), is_junk));
            offset += mail.bytes().len() as u64;
        }
    }
    places.sort_unstable();
    let spool = spool.into_inner()?;
    Ok(places.into_iter().map(move |(arrived, is_sent, offset, length, full_size, is_junk)| {
        let mut bytes = vec![0; length];
        spool.read_exact_at(&mut bytes, offset)?;
        Ok(PastFile { mail: RawMail::start_of(bytes, full_size, arrived).old(), is_sent, is_junk })
    }))
}

/// By the name of `root` or of anything below it, such as `Sent`, `.INBOX.Sent` or `Sent.mbox`.
fn lies_in((_, names): Purpose, source: &str, root: &Path) -> bool {
    let below = Path::new(source).strip_prefix(root.parent().unwrap_or(root)).unwrap_or(Path::new(source));
    let is_single_mail = |name: &String| name.ends_with(".eml");
    let mut folders =
        below.iter().map(|name| name.to_string_lossy().to_lowercase()).filter(|name| !is_single_mail(name));
    folders.any(|folder| folder.split(['.', '#']).any(|piece| names.lists(piece)))
}
