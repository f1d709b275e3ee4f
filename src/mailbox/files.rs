//! Mail from .eml files, folders, Maildirs, mbox files and standard input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::RawMail;
use crate::mail::Headers;

/// A longer line is read in pieces, so that a file with no line ends takes no more memory than a mail.
const PIECE_BYTES: u64 = 64 << 10;
/// So much is read of any mail, as the headers say whether it is one.
const MIN_BYTES: u64 = 64 << 10;
const MAIL_HEADERS: [&str; 9] =
    ["From", "Received", "Subject", "To", "Date", "Message-ID", "Return-Path", "MIME-Version", "Content-Type"];

pub struct FileMail {
    /// The path, with a number for a mail inside an mbox.
    pub source: String,
    pub mail: RawMail,
}

/// One path that gave no mail. The message names the cause and the next step.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct FileError(String);

impl FileError {
    fn unreadable(source: &str, error: &io::Error) -> Self {
        let next_step =
            if error.kind() == io::ErrorKind::NotFound { "the path" } else { "the path and its permissions" };
        Self(format!("cannot read {source}: {error}. Check {next_step}"))
    }

    fn not_mail(source: &str, start: &[u8]) -> Self {
        let (what, next_step) = match start {
            [] => ("it is empty", "Save the mail again"),
            _ if has_only_returns(start) => ("its lines end in CR alone", "Convert it to LF or CRLF"),
            [0xD0, 0xCF, 0x11, 0xE0, ..] | [b'!', b'B', b'D', b'N', ..] => {
                ("it is in an Outlook or Office format", "Save the mail as .eml")
            }
            [0x1F, 0x8B, ..] | [b'P', b'K', 3, 4, ..] => ("it is compressed", "Unpack it first"),
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => {
                ("it is UTF-16 text", "Save the original mail as .eml, or convert it to UTF-8")
            }
            _ => (
                "it does not start with mail headers",
                "Give an .eml file, an mbox file, a Maildir or a folder of them",
            ),
        };
        Self(format!("{source} is not mail: {what}. {next_step}"))
    }
}

/// Yields one mail at a time, so memory does not grow with their number. `at` overrides the arrival time.
pub fn read(
    paths: &[PathBuf],
    at: Option<Timestamp>,
    max_bytes: u64,
) -> impl Iterator<Item = Result<FileMail, FileError>> {
    let max_bytes = max_bytes.max(MIN_BYTES);
    paths.iter().flat_map(|path| Files::under(path)).flat_map(move |file| {
        let mut opened = Some(file.and_then(|path| MailFile::open(&path, max_bytes)));
        std::iter::from_fn(move || match opened.take()? {
            Ok(mut file) => {
                let mail = file.next_mail(at);
                opened = file.has_more.then_some(Ok(file));
                Some(mail)
            }
            Err(error) => Some(Err(error)),
        })
    })
}

/// The files at or under one path, in order of name.
struct Files {
    root: PathBuf,
    /// The next path is last. True for a folder.
    pending: Vec<(PathBuf, bool)>,
    found_any: bool,
}

impl Files {
    fn under(path: &Path) -> Self {
        let is_folder = path != Path::new("-") && path.is_dir();
        Self { root: path.into(), pending: vec![(path.into(), is_folder)], found_any: false }
    }

    fn enter(&mut self, folder: &Path) -> io::Result<()> {
        let is_maildir = folder.join("cur").is_dir() && folder.join("new").is_dir();
        let mut entries = Vec::new();
        for entry in folder.read_dir()? {
            let entry = entry?;
            let (name, kind, path) = (entry.file_name(), entry.file_type()?, entry.path());
            // A Maildir keeps its indexes beside cur and new, and its sub-folders' names start with a dot.
            let is_wanted =
                if is_maildir { kind.is_dir() && name != "tmp" } else { !name.as_encoded_bytes().starts_with(b".") };
            // Links to folders could form a loop, and a pipe or device could block for ever.
            if is_wanted && (kind.is_dir() || kind.is_file() || path.is_file()) {
                entries.push((path, kind.is_dir()));
            }
        }
        entries.sort_unstable_by(|(a, _), (b, _)| b.as_os_str().cmp(a.as_os_str()));
        self.pending.append(&mut entries);
        Ok(())
    }
}

impl Iterator for Files {
    type Item = Result<PathBuf, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = loop {
            match self.pending.pop() {
                Some((file, false)) => break Ok(file),
                Some((folder, true)) => match self.enter(&folder) {
                    Ok(()) => {}
                    Err(error) => break Err(FileError::unreadable(&folder.display().to_string(), &error)),
                },
                None if self.found_any => return None,
                None => break Err(FileError(format!("{} holds no mail files. Check the path", self.root.display()))),
            }
        };
        self.found_any = true;
        Some(next)
    }
}

/// One file, which holds one mail or is an mbox.
struct MailFile {
    source: String,
    input: Box<dyn BufRead>,
    /// Zero if it is not known, as for a pipe.
    size: u64,
    max_bytes: u64,
    is_eml: bool,
    is_mbox: bool,
    /// The piece of a line that was read last.
    line: Vec<u8>,
    mails_read: usize,
    has_more: bool,
}

impl MailFile {
    fn open(path: &Path, max_bytes: u64) -> Result<Self, FileError> {
        let source = path.display().to_string();
        let open = || -> io::Result<Self> {
            let (input, size): (Box<dyn BufRead>, _) = if path == Path::new("-") {
                (Box::new(io::stdin().lock()), 0)
            } else {
                let file = File::open(path)?;
                let size = file.metadata()?.len();
                (Box::new(BufReader::with_capacity(PIECE_BYTES as usize, file)), size)
            };
            let is_eml = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("eml"));
            let (source, line) = (source.clone(), Vec::new());
            let mut file =
                Self { source, input, size, max_bytes, is_eml, is_mbox: false, line, mails_read: 0, has_more: false };
            file.find_first_header()?;
            Ok(file)
        };
        open().map_err(|error| FileError::unreadable(&source, &error))
    }

    fn read_line(&mut self) -> io::Result<()> {
        self.line.clear();
        self.input.by_ref().take(PIECE_BYTES).read_until(b'\n', &mut self.line).map(drop)
    }

    /// Skips a byte order mark, empty lines and an mbox line.
    fn find_first_header(&mut self) -> io::Result<()> {
        self.read_line()?;
        if self.line.starts_with(b"\xEF\xBB\xBF") {
            self.line.drain(..3);
        }
        while !self.line.is_empty() && self.line.trim_ascii().is_empty() {
            self.read_line()?;
        }
        if self.line.strip_prefix(b"From ").is_some_and(|rest| !rest.trim_ascii_start().starts_with(b":")) {
            // An .eml file is one mail, whatever lines its body has.
            self.is_mbox = !self.is_eml;
            self.read_line()?;
        }
        Ok(())
    }

    fn next_mail(&mut self, at: Option<Timestamp>) -> Result<FileMail, FileError> {
        let (mut bytes, full_size) = self.read_mail().map_err(|error| FileError::unreadable(&self.source, &error))?;
        self.mails_read += 1;
        let is_one_of_many = self.has_more || self.mails_read > 1;
        let source = if is_one_of_many { format!("{}#{}", self.source, self.mails_read) } else { self.source.clone() };
        let starts_with = |tag: &[u8]| bytes.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag));
        // Some webmail saves the HTML body alone under this ending.
        if self.is_eml && (starts_with(b"<html") || starts_with(b"<!doctype html")) {
            bytes.splice(..0, *b"Content-Type: text/html\r\n\r\n");
        }
        let headers = Headers::split(&bytes).0;
        if !MAIL_HEADERS.iter().any(|name| headers.has(name)) || has_only_returns(&bytes) {
            return Err(FileError::not_mail(&source, &bytes));
        }
        let arrived = at.or_else(|| headers.received_at()).unwrap_or_else(Timestamp::now);
        Ok(FileMail { source, mail: RawMail::start_of(bytes, full_size, arrived) })
    }

    /// The start of the next mail with CRLF line ends, and its whole size if that is more.
    fn read_mail(&mut self) -> io::Result<(Vec<u8>, u64)> {
        let limit = usize::try_from(self.max_bytes).unwrap_or(usize::MAX);
        // With room for a carriage return in each line, a big mail is never moved.
        let expected = if self.is_mbox { 0 } else { usize::try_from(self.size + self.size / 32).unwrap_or(limit) };
        let mut bytes = Vec::with_capacity(expected.min(limit));
        let (mut left_out, mut starts_line, mut after_return) = (0, true, false);
        self.has_more = false;
        while !self.line.is_empty() {
            let mut line = self.line.as_slice();
            if self.is_mbox && starts_line {
                if is_mbox_line(line, bytes.ends_with(b"\r\n\r\n") || left_out > 0) {
                    self.read_line()?;
                    self.has_more = !self.line.is_empty();
                    break;
                }
                let quotes = line.iter().take_while(|byte| **byte == b'>').count();
                if quotes > 0 && line.split_at(quotes).1.starts_with(b"From ") {
                    line = line.split_at(1).1;
                }
            }
            let pieces = match line.strip_suffix(b"\n") {
                Some(text) if !(text.ends_with(b"\r") || text.is_empty() && after_return) => [text, b"\r\n"],
                _ => [line, b""],
            };
            for piece in pieces {
                let (fits, rest) = piece.split_at(piece.len().min(limit - bytes.len()));
                bytes.extend_from_slice(fits);
                left_out += rest.len() as u64;
            }
            if left_out > 0 && !self.is_mbox {
                break;
            }
            (starts_line, after_return) = (line.ends_with(b"\n"), line.ends_with(b"\r"));
            self.read_line()?;
        }
        // The empty line before the next mail belongs to the mbox.
        if self.is_mbox && left_out == 0 && bytes.ends_with(b"\r\n\r\n") {
            bytes.truncate(bytes.len() - 2);
        }
        let known_size = if self.is_mbox { 0 } else { self.size };
        let full_size = if left_out > 0 { known_size.max(self.max_bytes + left_out) } else { 0 };
        Ok((bytes, full_size))
    }
}

fn has_only_returns(bytes: &[u8]) -> bool {
    !bytes.contains(&b'\n') && bytes.contains(&b'\r')
}

/// "From sender Sat Jan  2 16:00:00 2027", or Thunderbird's bare "From ". Not every writer escapes "From " in a body.
fn is_mbox_line(line: &[u8], after_empty_line: bool) -> bool {
    let Some(rest) = line.strip_prefix(b"From ") else { return false };
    let rest = String::from_utf8_lossy(rest);
    let words: Vec<_> = rest.split_whitespace().map(|word| word.trim_end_matches(',')).collect();
    let has_date = matches!(words[..], [_, "Mon" | "Tue" | "Wed" | "Thu" | "Fri" | "Sat" | "Sun", _, _, _, ..])
        && words.iter().any(|word| word.contains(':'));
    has_date || after_empty_line && matches!(words[..], [] | ["-"])
}
