//! Runs the binary in a scratch HOME, with none of the test's own environment.

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

use super::{dns_for, wait_until};

const CONFIG: &str = ".config/mailmoat/config.toml";

/// The binary's HOME and working folder. Its config starts empty, which keeps the machine's own out.
pub struct Home(TempDir);

impl Home {
    pub fn new() -> Self {
        Self::with_config("")
    }

    pub fn with_config(config: &str) -> Self {
        let home = Self(TempDir::new().unwrap());
        home.configure(config);
        home
    }

    /// Replaces the config. Relative paths in it start at the config's folder, so use what `write` returns.
    pub fn configure(&self, config: &str) {
        self.write(CONFIG, config);
    }

    pub fn config(&self) -> String {
        fs::read_to_string(self.config_file()).unwrap()
    }

    pub fn config_file(&self) -> PathBuf {
        self.path().join(CONFIG)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Where state goes when the config names no folder.
    pub fn state_dir(&self) -> PathBuf {
        self.path().join(".local/state/mailmoat")
    }

    /// Writes a 0600 file, with any folders above it, and returns its full path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = File::options().write(true).create(true).truncate(true).mode(0o600).open(&path).unwrap();
        file.write_all(content.as_ref()).unwrap();
        path.display().to_string()
    }

    /// Writes `dns_for(domains)` as a file for `--dns`.
    pub fn dns(&self, domains: &[&str]) -> String {
        self.write("dns.json", dns_for(domains).to_string())
    }

    /// The binary with these arguments, for a test that sets more before `Finished::of` or `Running::of`.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_mailmoat"));
        command.args(arguments);
        command
    }

    /// Another program, in the same surroundings.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path()).stdin(Stdio::null()).env_clear();
        command.env("HOME", self.path()).env("TZ", "UTC").env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Finished {
        Finished::of(&mut self.command(arguments))
    }

    pub fn run_with_input(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Finished {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref()).unwrap();
        file.rewind().unwrap();
        Finished::of(self.command(arguments).stdin(file))
    }

    /// Starts the binary in the background, as in `start(&["run"])`.
    pub fn start(&self, arguments: &[&str]) -> Running {
        Running::of(&mut self.command(arguments))
    }
}

#[derive(Debug)]
pub struct Finished {
    /// None if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        let text = |bytes| String::from_utf8(bytes).expect("the output is UTF-8");
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Standard output as JSON Lines.
    pub fn rows(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}")))
            .collect()
    }
}

/// A background process. Dropping it is a `kill -9`.
pub struct Running {
    child: Child,
    log: NamedTempFile,
}

impl Running {
    pub fn of(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let output = || log.as_file().try_clone().unwrap();
        Self { child: command.stdout(output()).stderr(output()).spawn().unwrap(), log }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Standard output and error so far.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log.path()).unwrap()).into_owned()
    }

    pub fn is_alive(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn wait(&mut self) -> ExitStatus {
        wait_until("the process ends", || !self.is_alive());
        self.child.wait().unwrap()
    }

    /// Sends SIGTERM and waits for the end.
    pub fn stop(&mut self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.wait()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            print_end("the background process", &self.log());
        }
    }
}

pub(super) fn print_end(name: &str, log: &str) {
    let lines: Vec<_> = log.lines().collect();
    eprintln!("--- {name} ---\n{}", lines[lines.len().saturating_sub(25)..].join("\n"));
}
