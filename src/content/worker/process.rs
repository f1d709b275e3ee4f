//! Starts, feeds and replaces the worker, and decides when a failure is the mail's fault.

use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use super::sandbox::{MAX_MAIL_BYTES, Sandbox};
use super::scanner::Scanner;
use super::{Message, PROBE_ARGUMENT, Reply, WORKER_ARGUMENT, WorkerError, read_frame, write_frame};
use crate::mail::RawMail;
use crate::reader::transcript::{MAX_PICTURE_SIDE, MAX_SCANS, Transcript};
use crate::safe_text::start_of;

/// For a worker that hangs without using the processor, or has turned its own timer off.
const DEADLINE: Duration = Duration::from_secs(45);
const MAX_REPLY_BYTES: usize = 32 << 20;
/// After so much work the worker is replaced, which gives its memory back.
const BIG_MAIL_BYTES: usize = 1 << 20;
const LONG_JOB: Duration = Duration::from_millis(250);

pub(super) struct Supervisor {
    program: &'static str,
    worker: Option<Process>,
    /// Looked for at each scan until it is found.
    scanner: Option<Scanner>,
}

impl Supervisor {
    pub fn new(program: &'static str) -> Self {
        Self { program, worker: None, scanner: None }
    }

    pub fn parse(&mut self, mail: &RawMail) -> Result<Reply, WorkerError> {
        if mail.bytes().len() > MAX_MAIL_BYTES {
            return Ok(Err("more than 500 MB".into()));
        }
        // Anyone may have killed or stopped the worker, so only a mail that also fails in a new one is to blame.
        for _ in 0..2 {
            let mut worker = self.worker.take().map_or_else(|| Process::start(self.program, Task::Parse), Ok)?;
            let started = Instant::now();
            match self.exchange(&mut worker, mail) {
                Ok(reply) => {
                    self.worker =
                        (mail.bytes().len() < BIG_MAIL_BYTES && started.elapsed() < LONG_JOB).then_some(worker);
                    return Ok(reply.map(Transcript::bounded).map_err(|limit| start_of(&limit, 100).into()));
                }
                Err(_) if worker.end() == Some(libc::SIGPROF) => {
                    return Ok(Err("the parser ran out of time".into()));
                }
                Err(error) => tracing::debug!(%error, "the worker ended"),
            }
        }
        Ok(Err("the parser crashed or ran out of memory".into()))
    }

    fn exchange(&mut self, worker: &mut Process, mail: &RawMail) -> io::Result<Reply> {
        worker.deadline = Instant::now() + DEADLINE;
        write_frame(worker, &postcard::to_stdvec(&mail.arrived()).map_err(io::Error::other)?)?;
        write_frame(worker, mail.bytes())?;
        for scans in 0.. {
            match worker.receive()? {
                Message::Reply(reply) => return Ok(*reply),
                Message::Scan { width, height } if scans < MAX_SCANS && width.max(height) <= MAX_PICTURE_SIDE => {
                    // tesseract has a deadline of its own, and is asked for its languages first.
                    let left = worker.deadline.saturating_duration_since(Instant::now());
                    worker.deadline += 2 * DEADLINE;
                    let mut pixels = Read::by_ref(worker).take(u64::from(width * height));
                    let table = self.scan(width, height, &mut pixels);
                    io::copy(&mut pixels, &mut io::sink())?;
                    worker.deadline = Instant::now() + left;
                    write_frame(worker, table.unwrap_or_default().as_bytes())?;
                }
                Message::Scan { .. } => break,
            }
        }
        Err(io::ErrorKind::InvalidData.into())
    }

    fn scan(&mut self, width: u32, height: u32, pixels: impl Read) -> Option<String> {
        let not_read = |why: &dyn std::fmt::Display| tracing::debug!(%why, "a scan is not read");
        self.scanner =
            self.scanner.take().or_else(|| Scanner::find(self.program).inspect_err(|why| not_read(why)).ok());
        self.scanner.as_ref()?.read(width, height, pixels).inspect_err(|why| not_read(why)).ok()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Task {
    Parse,
    Probe,
}

pub(super) struct Process {
    child: Child,
    socket: UnixStream,
    deadline: Instant,
    pub sandbox: Sandbox,
}

impl Process {
    pub fn start(program: &str, task: Task) -> Result<Self, WorkerError> {
        // A signal to the whole service ends a worker that has not yet begun to ignore it.
        let (mut worker, greeting) =
            Self::greet(program, task).or_else(|_| Self::greet(program, task)).map_err(WorkerError::cannot_start)?;
        worker.sandbox = greeting.map_err(|fault| WorkerError(start_of(&fault, 500).into()))?;
        if !worker.sandbox.has_seccomp() {
            static WARNED: std::sync::Once = std::sync::Once::new();
            WARNED.call_once(|| tracing::warn!("mail is parsed under {}", worker.sandbox));
        }
        Ok(worker)
    }

    fn greet(program: &str, task: Task) -> io::Result<(Self, Result<Sandbox, String>)> {
        let mut command = Self::command(program);
        command.args((task == Task::Probe).then_some(PROBE_ARGUMENT));
        command.envs(std::env::vars_os().filter(|(name, _)| name == "TZ" || name == "TZDIR"));
        let mut worker = Self::spawn(command)?;
        let greeting = worker.receive()?;
        Ok((worker, greeting))
    }

    pub fn command(program: &str) -> Command {
        let mut command = Command::new(program);
        // Its own group is out of reach of the terminal's Ctrl-C and Ctrl-Z.
        command.arg0("mailmoat").arg(WORKER_ARGUMENT).env_clear().current_dir("/").process_group(0);
        command
    }

    /// The socket is its input and its output.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        let theirs = OwnedFd::from(theirs);
        let child = command.stdin(theirs.try_clone()?).stdout(theirs).stderr(Stdio::null()).spawn()?;
        Ok(Self { child, socket, deadline: Instant::now() + DEADLINE, sandbox: Sandbox::default() })
    }

    pub fn end_input(&self) -> io::Result<()> {
        self.socket.shutdown(std::net::Shutdown::Write)
    }

    fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        postcard::from_bytes(&read_frame(self, MAX_REPLY_BYTES)?).map_err(io::Error::other)
    }

    /// Returns the signal that ended the worker, which is ours if it was still running.
    fn end(&mut self) -> Option<i32> {
        self.child.kill().and_then(|()| self.child.wait()).ok()?.signal()
    }

    fn time_left(&self) -> io::Result<Option<Duration>> {
        let left = self.deadline.checked_duration_since(Instant::now()).filter(|left| !left.is_zero());
        left.map(Some).ok_or(io::ErrorKind::TimedOut.into())
    }
}

impl Read for Process {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.socket.set_read_timeout(self.time_left()?)?;
        self.socket.read(buffer)
    }
}

impl Write for Process {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.set_write_timeout(self.time_left()?)?;
        self.socket.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}
