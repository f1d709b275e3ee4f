//! Stands in for `system_calls` on a processor for which seccompiler builds no filter.

pub(super) fn allow_socket(_socket: std::os::fd::RawFd) -> Result<(), &'static str> {
    allow_program()
}

pub(super) fn allow_program() -> Result<(), &'static str> {
    Err("no filter for this processor")
}
