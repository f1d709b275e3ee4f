//! Stands between the server and async-imap, which allocates any literal that is announced, quotes mail in its parse
//! errors, and gives up on the connection at the first line that it does not know.
//!
//! It gets one line at a time from here, with NIL in the place of a mail's text. The text waits beside it, cut at the
//! size limit, and unknown untagged lines are left out.

use std::io::{self, Cursor};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use async_imap::imap_proto::Response;
use tokio::io::{AsyncBufRead, AsyncRead, AsyncWrite, BufReader, ReadBuf};

use crate::net::Stream;

/// Room for a SEARCH result of a million mails.
const MAX_LINE: usize = 16 << 20;
/// For literals other than a mail's text, such as folder names.
const MAX_OTHER_LITERAL: usize = 64 << 10;

/// The start of a mail's text.
#[derive(Debug, Default)]
pub struct Text {
    pub bytes: Vec<u8>,
    /// How much the server sent.
    pub sent: u64,
}

#[derive(Debug)]
pub struct Wire {
    stream: BufReader<Stream>,
    framer: Framer,
}

#[derive(Debug, Default)]
struct Framer {
    max_text: usize,
    /// The response that is being read, and where its last line starts.
    response: Vec<u8>,
    line_start: usize,
    literal: Option<Literal>,
    text: Option<Text>,
    finished: Cursor<Vec<u8>>,
}

#[derive(Debug)]
struct Literal {
    left: usize,
    is_text: bool,
}

impl Wire {
    pub fn new(stream: Stream, max_text: u64) -> Self {
        let max_text = usize::try_from(max_text).unwrap_or(usize::MAX);
        Self { stream: BufReader::with_capacity(16 << 10, stream), framer: Framer { max_text, ..Framer::default() } }
    }

    /// The text that came with the last response.
    pub fn take_text(&mut self) -> Option<Text> {
        self.framer.text.take()
    }

    /// The last response without its tag, for a status response.
    pub fn last_words(&self) -> String {
        let line = String::from_utf8_lossy(self.framer.finished.get_ref());
        line.splitn(3, ' ').nth(2).unwrap_or_default().into()
    }
}

impl Framer {
    /// Takes bytes up to the end of a line or literal, and says how many.
    fn feed(&mut self, input: &[u8]) -> io::Result<usize> {
        if let Some(literal) = &mut self.literal {
            let piece = input.get(..literal.left).unwrap_or(input);
            match &mut self.text {
                Some(text) if literal.is_text => {
                    let room = self.max_text.saturating_sub(text.bytes.len());
                    text.bytes.extend_from_slice(piece.get(..room).unwrap_or(piece));
                }
                _ => self.response.extend_from_slice(piece),
            }
            literal.left -= piece.len();
            if literal.left == 0 {
                (self.literal, self.line_start) = (None, self.response.len());
            }
            return Ok(piece.len());
        }
        let piece = memchr::memchr(b'\n', input).and_then(|end| input.get(..=end)).unwrap_or(input);
        self.response.extend_from_slice(piece);
        if self.response.len() > MAX_LINE {
            return Err(io::Error::other("a response is too long"));
        }
        if piece.ends_with(b"\n") {
            self.end_line()?;
        }
        Ok(piece.len())
    }

    fn end_line(&mut self) -> io::Result<()> {
        let mut parses = Response::parse(&self.response).is_ok();
        if !parses && let Some((start, size)) = self.announced_literal() {
            let before = self.response.get(..start).unwrap_or_default();
            let is_text = before.ends_with(b"] ") || before.ends_with(b"> ");
            if is_text {
                self.response.truncate(start);
                self.response.extend_from_slice(b"NIL");
                self.text = Some(Text { bytes: Vec::with_capacity(size.min(self.max_text)), sent: size as u64 });
            } else if size > MAX_OTHER_LITERAL {
                return Err(io::Error::other("a response is too long"));
            }
            self.literal = Some(Literal { left: size, is_text });
            return Ok(());
        }
        if !parses {
            // Some servers word their status lines in the user's language.
            self.response.iter_mut().filter(|byte| !byte.is_ascii()).for_each(|byte| *byte = b'?');
            parses = Response::parse(&self.response).is_ok();
        }
        let response = std::mem::take(&mut self.response);
        self.line_start = 0;
        if parses {
            self.finished = Cursor::new(response);
        } else if response.starts_with(b"* ") || response.trim_ascii().is_empty() {
            self.text = None;
        } else {
            return Err(io::Error::other("its answer is not IMAP"));
        }
        Ok(())
    }

    /// Where the `{size}` at the end of the last line starts, and the size.
    fn announced_literal(&self) -> Option<(usize, usize)> {
        let line = self.response.get(self.line_start..)?.strip_suffix(b"}\r\n")?;
        let brace = memchr::memrchr(b'{', line)?;
        Some((self.line_start + brace, str::from_utf8(line.get(brace + 1..)?).ok()?.parse().ok()?))
    }

    fn has_output(&self) -> bool {
        self.finished.position() < self.finished.get_ref().len() as u64
    }
}

impl AsyncRead for Wire {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let Self { stream, framer } = self.get_mut();
        while !framer.has_output() {
            let input = ready!(Pin::new(&mut *stream).poll_fill_buf(cx))?;
            if input.is_empty() {
                return Poll::Ready(Err(io::ErrorKind::UnexpectedEof.into()));
            }
            let used = framer.feed(input)?;
            Pin::new(&mut *stream).consume(used);
        }
        Pin::new(&mut framer.finished).poll_read(cx, buf)
    }
}

impl AsyncWrite for Wire {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buf: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, buf)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
