//! Runs tesseract for the worker, which can start no program.
//!
//! tesseract gets bare pixels, never a stranger's file, and runs in a sandbox of its own. The pixels pass through this
//! process in small pieces, and the words go back to the worker unread.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::process::Process;
use super::{SCANNER_ARGUMENT, sandbox};
use crate::safe_text::SafeText;
use crate::terms::words::scan::TESSERACT;

/// A dense page has a twentieth of it.
const MAX_TABLE_BYTES: u64 = 1 << 20;
/// Each makes it slower.
const MAX_LANGUAGES: usize = 3;
/// Starts the output of a process that did not become tesseract.
const FAULT: &str = "\0";
const DATA_VARIABLE: &str = "TESSDATA_PREFIX";
/// What tesseract may read, beside itself.
const SYSTEM_PATHS: [&str; 6] = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/nix/store"];
/// The same, below the folder that holds its `bin`.
const OWN_PATHS: [&str; 5] = ["lib", "lib64", "share/tessdata", "share/tesseract", "share/tesseract-ocr"];

pub(super) struct Scanner {
    this_program: &'static str,
    tesseract: PathBuf,
    /// As in "eng+deu".
    languages: String,
}

impl Scanner {
    /// The error names the next step.
    pub fn find(this_program: &'static str) -> Result<Self, String> {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let mut candidates = std::env::split_paths(&folders).filter(|folder| folder.is_absolute());
        let tesseract = (candidates.find_map(|folder| folder.join("tesseract").canonicalize().ok()))
            .ok_or("tesseract is not installed. On Debian: apt install tesseract-ocr")?;
        let mut scanner = Self { this_program, tesseract, languages: String::new() };
        let list = scanner.run(&["--list-langs"], io::empty()).map_err(|error| format!("tesseract failed: {error}"))?;
        let is_language = |name: &&str| {
            !matches!(*name, "" | "osd" | "equ") && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
        };
        let mut languages: Vec<_> = list.lines().filter(is_language).collect();
        languages.sort_by_key(|name| TESSERACT.all().position(|known| known == *name).unwrap_or(usize::MAX));
        languages.truncate(MAX_LANGUAGES);
        scanner.languages = languages.join("+");
        if languages.is_empty() {
            return Err("tesseract has no language. On Debian: apt install tesseract-ocr-eng".into());
        }
        Ok(scanner)
    }

    pub fn languages(&self) -> &str {
        &self.languages
    }

    /// Mode 4 keeps the cells of a row together.
    pub fn read(&self, width: u32, height: u32, pixels: impl Read) -> io::Result<String> {
        let heading = format!("P5 {width} {height} 255\n");
        let arguments = ["stdin", "stdout", "-l", &self.languages, "--psm", "4", "-c", "tessedit_create_tsv=1"];
        self.run(&arguments, heading.as_bytes().chain(pixels))
    }

    fn run(&self, arguments: &[&str], mut input: impl Read) -> io::Result<String> {
        let mut command = Process::command(self.this_program);
        command.arg(SCANNER_ARGUMENT).arg(&self.tesseract).args(arguments).env("OMP_THREAD_LIMIT", "1");
        command.envs(std::env::var_os(DATA_VARIABLE).map(|folder| (DATA_VARIABLE, folder)));
        let mut process = Process::spawn(command)?;
        io::copy(&mut input, &mut process)?;
        process.end_input()?;
        let mut output = Vec::new();
        Read::by_ref(&mut process).take(MAX_TABLE_BYTES).read_to_end(&mut output)?;
        let output = String::from_utf8_lossy_owned(output);
        match output.strip_prefix(FAULT) {
            Some(fault) => Err(io::Error::other(SafeText::line(fault, 300).as_str().to_owned())),
            None if output.is_empty() => Err(io::Error::other("it gave no answer")),
            None => Ok(output),
        }
    }
}

/// In the new process. Returns only if tesseract cannot be confined or started.
pub(super) fn become_tesseract(tesseract: &Path, arguments: impl Iterator<Item = impl AsRef<OsStr>>) -> io::Result<()> {
    let own = tesseract.ancestors().nth(2).into_iter().flat_map(|prefix| OWN_PATHS.map(|path| prefix.join(path)));
    let data = std::env::var_os(DATA_VARIABLE).map(PathBuf::from);
    let readable = SYSTEM_PATHS.map(PathBuf::from).into_iter().chain(own).chain(data).chain([tesseract.into()]);
    let fault = match sandbox::enter_for_program(readable) {
        Ok(()) => Command::new(tesseract).args(arguments).exec().to_string(),
        Err(fault) => fault,
    };
    write!(io::stdout(), "{FAULT}{fault}")?;
    io::stdout().flush()
}
