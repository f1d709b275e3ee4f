//! Takes everything from the worker but its memory and its socket to the parent.
//!
//! seccomp alone is enough, as it allows no call that opens anything. Landlock, which denies every file and TCP,
//! is the second wall. With neither, no mail is parsed. tesseract has to open its libraries and its data, so it runs
//! only behind both.

use std::fmt;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::path::PathBuf;

use landlock::{ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope};
use rustix::process::{Resource, Rlimit, Signal};
use serde::{Deserialize, Serialize};

use super::system_calls;

pub(super) const MAX_MAIL_BYTES: usize = 500 << 20;
const MEMORY_BYTES: u64 = 1 << 30;
/// Processor time, so that a busy machine does not count against the mail.
const SECONDS_PER_MAIL: libc::time_t = 10;
const SECONDS_PER_SCAN: u64 = 30;

/// What confines the worker.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Sandbox {
    seccomp: bool,
    landlock: bool,
}

impl fmt::Display for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match (self.seccomp, self.landlock) {
            (true, true) => "seccomp and Landlock",
            (true, false) => "seccomp (this kernel offers no Landlock)",
            (false, _) => "Landlock alone (seccomp is not available here)",
        })
    }
}

impl Sandbox {
    pub(super) fn has_seccomp(self) -> bool {
        self.seccomp
    }

    /// Tries what a hijacked parser would. The socket is never bound or connected.
    pub(super) fn probe(self) -> Result<Self, String> {
        let attempts = [
            ("a file", std::fs::File::open("/proc/self/exe").is_ok()),
            ("a socket", std::os::unix::net::UnixDatagram::unbound().is_ok()),
        ];
        match attempts.into_iter().find(|(_, opened)| *opened) {
            Some((what, _)) => {
                Err(format!("the process that parses mail can open {what}. Run it on a kernel with seccomp"))
            }
            None => Ok(self),
        }
    }
}

pub(super) fn enter(socket: BorrowedFd) -> Result<Sandbox, String> {
    let failed =
        |error| format!("cannot limit the process that parses mail: {error}. Allow the service prctl and setrlimit");
    ignore_shutdown_signals();
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL)).map_err(failed)?;
    rustix::thread::set_name(c"mailmoat-worker").map_err(failed)?;
    // Landlock needs a file descriptor, so it comes before the limit on those.
    let landlock = deny_files_but([]).unwrap_or(false);
    limit([(Resource::Nofile, 0)]).map_err(failed)?;
    match system_calls::allow_socket(socket.as_raw_fd()) {
        Ok(()) => Ok(Sandbox { seccomp: true, landlock }),
        Err(_) if landlock => Ok(Sandbox { seccomp: false, landlock }),
        Err(error) => Err(format!(
            "mail is not parsed without a sandbox, and this system offers neither seccomp ({error}) nor Landlock. \
             Use a kernel or container that allows one of them"
        )),
    }
}

/// For a program that is about to be started, and may read and run these paths alone.
pub(super) fn enter_for_program(readable: impl IntoIterator<Item = PathBuf>) -> Result<(), String> {
    let failed =
        |error: &dyn fmt::Display| format!("it cannot be confined ({error}). Use a kernel with Landlock and seccomp");
    ignore_shutdown_signals();
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL)).map_err(|error| failed(&error))?;
    if !deny_files_but(readable).map_err(|error| failed(&error))? {
        return Err(failed(&"no Landlock"));
    }
    limit([(Resource::Cpu, SECONDS_PER_SCAN), (Resource::Fsize, 0)]).map_err(|error| failed(&error))?;
    system_calls::allow_program().map_err(|error| failed(&error))
}

fn limit<const N: usize>(own: [(Resource, u64); N]) -> rustix::io::Result<()> {
    for (resource, most) in
        [(Resource::As, MEMORY_BYTES), (Resource::Core, 0), (Resource::Nproc, 0)].into_iter().chain(own)
    {
        let most = Some(rustix::process::getrlimit(resource).current.map_or(most, |current| current.min(most)));
        rustix::process::setrlimit(resource, Rlimit { current: most, maximum: most })?;
    }
    Ok(())
}

/// A service manager signals every process of the service. The parent decides when the worker ends.
#[expect(unsafe_code, reason = "the standard library cannot ignore a signal")]
fn ignore_shutdown_signals() {
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
        // SAFETY: no handler is installed, so no code runs on a signal.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
}

/// When the time is up, SIGPROF ends the process.
#[expect(unsafe_code, reason = "the standard library has no timer on processor time")]
pub(super) fn restart_timer() {
    let seconds = |tv_sec| libc::timeval { tv_sec, tv_usec: 0 };
    let timer = libc::itimerval { it_interval: seconds(0), it_value: seconds(SECONDS_PER_MAIL) };
    // SAFETY: `timer` outlives the call, and the old value may be null.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &raw const timer, std::ptr::null_mut()) };
}

/// An older kernel enforces as much of it as it knows.
fn deny_files_but(readable: impl IntoIterator<Item = PathBuf>) -> Result<bool, landlock::RulesetError> {
    let rules = Ruleset::default()
        .handle_access(AccessFs::from_all(ABI::V6))?
        .handle_access(AccessNet::from_all(ABI::V6))?
        .scope(Scope::from_all(ABI::V6))?;
    let readable = landlock::path_beneath_rules(readable, AccessFs::from_read(ABI::V6));
    Ok(rules.create()?.add_rules(readable)?.restrict_self()?.ruleset != RulesetStatus::NotEnforced)
}
