//! The command line.

use std::process::ExitCode;

pub fn main() -> ExitCode {
    crate::content::serve_if_worker();
    ExitCode::SUCCESS
}
