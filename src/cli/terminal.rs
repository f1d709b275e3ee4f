//! Output for people: colour on a terminal only, and progress on long work.
//! Write with `writeln!(out, …)?`, because `println!` panics on a closed pipe.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

const REDRAW_EVERY: Duration = Duration::from_millis(200);

/// Standard output, which drops the styles unless it is a terminal and NO_COLOR is unset.
pub fn stdout() -> impl Write {
    anstream::stdout()
}

/// Standard output for many lines. The caller flushes it.
pub fn buffered_stdout() -> impl Write {
    std::io::BufWriter::new(stdout())
}

/// Prints a digest, wrapped to the terminal if there is one.
pub fn print_digest(text: &str) -> std::io::Result<()> {
    let columns =
        rustix::termios::tcgetwinsize(std::io::stdout()).ok().map(|size| size.ws_col).filter(|columns| *columns > 0);
    let fitted = columns.map(|columns| crate::notice::fit(text, columns.into()));
    writeln!(stdout(), "{}", fitted.as_deref().unwrap_or(text).trim_end())
}

pub fn complain(message: impl Display) {
    // There is nowhere left to report a failure to write to standard error.
    let _ = writeln!(anstream::stderr(), "{BAD}mailmoat:{BAD:#} {message}");
}

/// A remark that is no part of the command's result.
pub fn remark(message: impl Display) {
    let _ = writeln!(anstream::stderr(), "{message}");
}

/// One line on standard error that is redrawn, if that is a terminal and the work takes long.
pub struct Progress {
    last_drawn: Option<Instant>,
    on_screen: bool,
}

impl Progress {
    pub fn start() -> Self {
        Self { last_drawn: std::io::stderr().is_terminal().then(Instant::now), on_screen: false }
    }

    pub fn show(&mut self, line: impl Display) {
        if self.last_drawn.is_some_and(|drawn| drawn.elapsed() >= REDRAW_EVERY) {
            let _ = write!(std::io::stderr(), "\r{line}\x1b[K");
            (self.last_drawn, self.on_screen) = (Some(Instant::now()), true);
        }
    }

    /// Makes room for other output.
    pub fn clear(&mut self) {
        if std::mem::take(&mut self.on_screen) {
            let _ = write!(std::io::stderr(), "\r\x1b[K");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
