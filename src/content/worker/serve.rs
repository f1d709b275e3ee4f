//! The worker's side: shut itself in, then answer one mail after another.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::sandbox::{self, MAX_MAIL_BYTES};
use super::{PROBE_ARGUMENT, Reply, WORKER_ARGUMENT, read_frame, write_frame};
use crate::reader;

/// Never returns if this process was started as the worker. `main` calls it first.
pub fn serve_if_worker() {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == WORKER_ARGUMENT) {
        let probe = arguments.next().is_some_and(|second| second == PROBE_ARGUMENT);
        // The parent closes the socket when it is done, so there is nobody to tell of an error.
        std::process::exit(i32::from(serve(probe).is_err()));
    }
}

fn serve(probe: bool) -> io::Result<()> {
    let mut socket = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    // The sandbox has no files.
    let zone = TimeZone::system();
    let sandbox = sandbox::enter(socket.as_fd()).and_then(|sandbox| if probe { sandbox.probe() } else { Ok(sandbox) });
    send(&mut socket, &sandbox)?;
    while sandbox.is_ok() {
        let arrived: Timestamp = postcard::from_bytes(&read_frame(&mut socket, 100)?).map_err(io::Error::other)?;
        let mail = read_frame(&mut socket, MAX_MAIL_BYTES)?;
        sandbox::restart_timer();
        let reply: Reply =
            reader::transcribe(&mail, arrived.to_zoned_datetime(zone.clone())).map_err(|limit| limit.to_string());
        send(&mut socket, &reply)?;
    }
    Ok(())
}

fn send(socket: &mut File, message: &impl serde::Serialize) -> io::Result<()> {
    write_frame(socket, &postcard::to_stdvec(message).map_err(io::Error::other)?)
}
