//! The seccomp filters. A call that is not listed fails.

use std::os::fd::RawFd;

use libc::c_long;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const FOR_BOTH: &[c_long] = &[
    libc::SYS_brk,
    libc::SYS_munmap,
    libc::SYS_mremap,
    libc::SYS_madvise,
    libc::SYS_futex,
    libc::SYS_getrandom,
    libc::SYS_clock_gettime,
    libc::SYS_setitimer,
    // A crash has to be able to end the process.
    libc::SYS_rt_sigaction,
    libc::SYS_rt_sigprocmask,
    libc::SYS_rt_sigreturn,
    libc::SYS_exit,
    libc::SYS_exit_group,
];

/// What it takes to load a program and read its files. None of them makes a socket, a process or a signal.
const FOR_A_PROGRAM: &[c_long] = &[
    libc::SYS_execve,
    libc::SYS_mmap,
    libc::SYS_mprotect,
    libc::SYS_read,
    libc::SYS_readv,
    libc::SYS_pread64,
    libc::SYS_write,
    libc::SYS_writev,
    libc::SYS_lseek,
    libc::SYS_close,
    libc::SYS_fstat,
    libc::SYS_newfstatat,
    libc::SYS_statx,
    libc::SYS_faccessat,
    libc::SYS_readlinkat,
    libc::SYS_getdents64,
    libc::SYS_set_tid_address,
    libc::SYS_set_robust_list,
    libc::SYS_rseq,
    libc::SYS_sched_getaffinity,
    libc::SYS_sysinfo,
    libc::SYS_uname,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_arch_prctl,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_access,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_readlink,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_stat,
];

pub(super) fn allow_socket(socket: RawFd) -> Result<()> {
    let on_socket = only_if(0, SeccompCmpOp::Eq, socket.try_into()?)?;
    let not_executable = only_if(2, SeccompCmpOp::MaskedEq(libc::PROT_EXEC.try_into()?), 0)?;
    let talk = [libc::SYS_read, libc::SYS_write].map(|call| (call, vec![on_socket.clone()]));
    let map = [libc::SYS_mmap, libc::SYS_mprotect].map(|call| (call, vec![not_executable.clone()]));
    allow(talk.into_iter().chain(map))
}

pub(super) fn allow_program() -> Result<()> {
    let changes = (libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC).try_into()?;
    let to_read = |flags| only_if(flags, SeccompCmpOp::MaskedEq(changes), 0);
    let on_descriptor = [libc::F_GETFD, libc::F_SETFD, libc::F_GETFL];
    let on_descriptor = on_descriptor.map(|command| only_if(1, SeccompCmpOp::Eq, command.try_into()?));
    let guarded = [
        (libc::SYS_openat, vec![to_read(2)?]),
        #[cfg(target_arch = "x86_64")]
        (libc::SYS_open, vec![to_read(1)?]),
        (libc::SYS_fcntl, on_descriptor.into_iter().collect::<Result<_>>()?),
        (libc::SYS_prlimit64, vec![only_if(0, SeccompCmpOp::Eq, 0)?]),
    ];
    allow(FOR_A_PROGRAM.iter().map(|call| (*call, Vec::new())).chain(guarded))
}

fn only_if(argument: u8, comparison: SeccompCmpOp, value: u64) -> Result<SeccompRule> {
    Ok(SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value)?])?)
}

fn allow(own: impl Iterator<Item = (c_long, Vec<SeccompRule>)>) -> Result<()> {
    let rules = FOR_BOTH.iter().map(|call| (*call, Vec::new())).chain(own);
    let refuse = SeccompAction::Errno(libc::EPERM.try_into()?);
    let filter = SeccompFilter::new(rules.collect(), refuse, SeccompAction::Allow, std::env::consts::ARCH.try_into()?)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
