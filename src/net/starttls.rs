//! The few plain-text lines before STARTTLS (RFC 9051, 6.2.1; RFC 3207).
//! lettre's own upgrade cannot pin a certificate, and async-imap has none.

use std::io::{Error, ErrorKind, Result};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Take};
use tokio::net::TcpStream;

use crate::config::Protocol;

const MAX_PLAIN_BYTES: u64 = 64 << 10;

type Plain<'a> = BufReader<Take<&'a mut TcpStream>>;

/// Returns when the handshake may begin. `Unsupported` means that the server would go on in the clear.
pub async fn negotiate(tcp: &mut TcpStream, protocol: Protocol) -> Result<()> {
    let plain = &mut BufReader::new(tcp.take(MAX_PLAIN_BYTES));
    let agreed = match protocol {
        Protocol::Imap => {
            let greeting = exchange(plain, "", |_| true).await?;
            if greeting.starts_with("* BYE") {
                return Err(Error::other(greeting));
            }
            // After PREAUTH there can be no STARTTLS.
            greeting.starts_with("* OK")
                && exchange(plain, "S STARTTLS\r\n", |line| line.starts_with("S ")).await?.starts_with("S OK")
        }
        Protocol::Smtp => {
            let is_last = |line: &str| line.as_bytes().get(3) != Some(&b'-');
            for command in ["", "EHLO [127.0.0.1]\r\n"] {
                let reply = exchange(plain, command, is_last).await?;
                if !reply.starts_with('2') {
                    return Err(Error::other(reply));
                }
            }
            exchange(plain, "STARTTLS\r\n", is_last).await?.starts_with("220")
        }
    };
    // Whatever follows the go-ahead in the clear was put there by someone else (RFC 3207, 6).
    if agreed && plain.buffer().is_empty() { Ok(()) } else { Err(ErrorKind::Unsupported.into()) }
}

/// Sends `command`, and returns the last line of the reply.
async fn exchange(plain: &mut Plain<'_>, command: &str, is_last: impl Fn(&str) -> bool) -> Result<String> {
    plain.get_mut().get_mut().write_all(command.as_bytes()).await?;
    loop {
        let mut line = Vec::new();
        if plain.read_until(b'\n', &mut line).await? == 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        let line = String::from_utf8_lossy_owned(line);
        if is_last(&line) {
            return Ok(line);
        }
    }
}

/// Stands in for the greeting, which both libraries expect and which is not repeated after STARTTLS.
pub fn greeting(protocol: Protocol) -> &'static [u8] {
    match protocol {
        Protocol::Imap => b"* OK ready\r\n",
        Protocol::Smtp => b"220 ready\r\n",
    }
}
