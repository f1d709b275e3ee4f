//! The process that parses mail, and the parent's side of it.
//!
//! The two talk over one socket, in frames: a length, then that many bytes. The worker's first frame is its
//! [`Sandbox`]. After that each mail is answered by a [`Reply`], before which the worker may ask for scans.

mod process;
mod sandbox;
mod scanner;
mod serve;
#[cfg_attr(
    not(any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")),
    path = "no_system_calls.rs"
)]
mod system_calls;

use std::io::{self, Read, Write};
use std::sync::{OnceLock, mpsc};

use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use super::Content;
use crate::mail::RawMail;
use crate::reader::transcript::Transcript;
use process::{Supervisor, Task};
pub use sandbox::Sandbox;
pub use serve::serve_if_worker;

/// Leads to the running program even after an upgrade has replaced its file.
const THIS_PROGRAM: &str = "/proc/self/exe";
/// The argument that makes this program the worker, and the one after it that makes it test its sandbox.
const WORKER_ARGUMENT: &str = "--content-worker";
const PROBE_ARGUMENT: &str = "--probe";
/// In its place: this program shuts itself in and becomes tesseract.
const SCANNER_ARGUMENT: &str = "--scanner";

#[derive(Serialize, Deserialize)]
enum Message {
    Reply(Box<Reply>),
    /// The grey pixels follow, in no frame. The answer is tesseract's table of words, or empty.
    Scan {
        width: u32,
        height: u32,
    },
}

/// The transcript, or the limit that the mail is over.
type Reply = Result<Transcript, String>;

/// Owns the worker process, and starts it anew when it dies. Several `read` calls may wait at once on one thread.
///
/// A thread feeds the worker, so the next mail is parsed while the caller is busy with the last, and a `read` that
/// is dropped halfway leaves the socket in order.
pub struct Worker {
    program: &'static str,
    queue: OnceLock<io::Result<mpsc::Sender<Job>>>,
}

type Job = (RawMail, oneshot::Sender<Result<Content, WorkerError>>);

/// The worker cannot start, which is no fault of the mail. The message names the next step.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WorkerError(String);

impl WorkerError {
    fn cannot_start(cause: impl std::fmt::Display) -> Self {
        Self(format!(
            "cannot start the process that parses mail: {cause}. Check that /proc is mounted, and that the service \
             may start processes and use seccomp (SystemCallFilter=@sandbox)"
        ))
    }
}

impl Default for Worker {
    fn default() -> Self {
        Self::of_program(THIS_PROGRAM)
    }
}

impl Worker {
    /// For a caller that is not the mailmoat binary, and names it.
    pub fn of_program(program: &'static str) -> Self {
        Self { program, queue: OnceLock::new() }
    }

    /// A crash, a time-out or a limit gives [`Content::unreadable`].
    pub async fn read(&self, mail: &RawMail) -> Result<Content, WorkerError> {
        let queue =
            self.queue.get_or_init(|| start_thread(self.program)).as_ref().map_err(WorkerError::cannot_start)?;
        let (answer, answered) = oneshot::channel();
        queue.send((mail.clone(), answer)).map_err(WorkerError::cannot_start)?;
        answered.await.map_err(WorkerError::cannot_start)?
    }

    /// Has a worker try to open a file and a socket, and fails if it can. The result prints as what confines it.
    pub fn check_sandbox() -> Result<Sandbox, WorkerError> {
        Ok(process::Process::start(THIS_PROGRAM, Task::Probe)?.sandbox)
    }

    /// The languages in which scans are read, or why they are not.
    pub fn check_scanner() -> Result<String, String> {
        scanner::Scanner::find(THIS_PROGRAM).map(|scanner| scanner.languages().into())
    }
}

/// The thread ends with the `Worker`, and the worker with the thread.
fn start_thread(program: &'static str) -> io::Result<mpsc::Sender<Job>> {
    let (queue, jobs) = mpsc::channel::<Job>();
    std::thread::Builder::new().name("reader".into()).spawn(move || {
        let mut supervisor = Supervisor::new(program);
        for (mail, answer) in jobs.into_iter().filter(|(_, answer)| !answer.is_closed()) {
            let content = supervisor.parse(&mail).map(|reply| Content::new(&mail, reply));
            // The caller may have stopped waiting.
            drop(answer.send(content));
        }
    })?;
    Ok(queue)
}

fn write_frame(socket: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    socket.write_all(&(bytes.len() as u64).to_le_bytes())?;
    socket.write_all(bytes)
}

fn read_frame(socket: &mut impl Read, max_bytes: usize) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    socket.read_exact(&mut length)?;
    let length = usize::try_from(u64::from_le_bytes(length)).ok().filter(|length| *length <= max_bytes);
    let mut frame = vec![0; length.ok_or(io::ErrorKind::InvalidData)?];
    socket.read_exact(&mut frame)?;
    Ok(frame)
}
