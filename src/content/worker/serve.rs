//! The worker's side: shut itself in, then answer one mail after another.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::sandbox::{self, MAX_MAIL_BYTES};
use super::{Message, PROBE_ARGUMENT, SCANNER_ARGUMENT, WORKER_ARGUMENT, read_frame, scanner, write_frame};
use crate::reader;

/// Never returns if this process was started as the worker. `main` calls it first.
pub fn serve_if_worker() {
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|first| first == WORKER_ARGUMENT) {
        let task = arguments.next().unwrap_or_default();
        let result = match arguments.next().filter(|_| task == SCANNER_ARGUMENT) {
            Some(tesseract) => scanner::become_tesseract(tesseract.as_ref(), arguments),
            None => serve(task == PROBE_ARGUMENT),
        };
        // The parent closes the socket when it is done, so there is nobody to tell of an error.
        std::process::exit(i32::from(result.is_err()));
    }
}

fn serve(probe: bool) -> io::Result<()> {
    let socket = Arc::new(File::from(io::stdin().as_fd().try_clone_to_owned()?));
    // The sandbox has no files.
    let zone = TimeZone::system();
    let sandbox = sandbox::enter(socket.as_fd()).and_then(|sandbox| if probe { sandbox.probe() } else { Ok(sandbox) });
    send(&socket, &sandbox)?;
    let parent = Arc::clone(&socket);
    reader::recognise_with(Box::new(move |width, pixels| {
        scan(&parent, width, pixels).ok().filter(|table| !table.is_empty())
    }));
    while sandbox.is_ok() {
        let arrived: Timestamp = postcard::from_bytes(&read_frame(&mut &*socket, 100)?).map_err(io::Error::other)?;
        let mail = read_frame(&mut &*socket, MAX_MAIL_BYTES)?;
        sandbox::restart_timer();
        let reply = reader::transcribe(&mail, arrived.to_zoned_datetime(zone.clone()));
        send(&socket, &Message::Reply(Box::new(reply.map_err(|limit| limit.to_string()))))?;
    }
    Ok(())
}

fn scan(mut socket: &File, width: u32, pixels: &[u8]) -> io::Result<String> {
    send(socket, &Message::Scan { width, height: pixels.len() as u32 / width })?;
    socket.write_all(pixels)?;
    Ok(String::from_utf8_lossy_owned(read_frame(&mut socket, MAX_MAIL_BYTES)?))
}

fn send(mut socket: &File, message: &impl serde::Serialize) -> io::Result<()> {
    write_frame(&mut socket, &postcard::to_stdvec(message).map_err(io::Error::other)?)
}
