//! Standard output and standard error. Neither panics if its reader has gone.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use serde::Serialize;

use super::advice;
use crate::base::error::{Error, Result};
use crate::base::text::printable;
use crate::base::warning::Warning;

#[derive(Clone, Copy, clap::Args)]
pub(in crate::cli) struct Json {
    /// Print one JSON document, and nothing else, on standard output
    #[arg(long = "json", id = "json")]
    pub is_on: bool,
}

impl Json {
    /// Prints `document`, or for people, `text`.
    pub fn print(self, document: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        if self.is_on { self.print_if_on(document) } else { line(text().trim_end()) }
    }

    pub fn print_if_on(self, document: &impl Serialize) -> Result<()> {
        if self.is_on {
            line(&serde_json::to_string_pretty(document).map_err(io::Error::from)?)?;
        }
        Ok(())
    }

    /// Prints a line that is only for people.
    pub fn print_if_off(self, text: &str) -> Result<()> {
        if self.is_on { Ok(()) } else { line(text) }
    }
}

/// A closed pipe is no failure: the reader has had all that it wanted.
pub(in crate::cli) fn line(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::from(error).at("standard output")),
        _ => Ok(()),
    }
}

/// One line on standard error. If that cannot be written, there is nowhere left to say so.
pub(in crate::cli) fn error_line(text: &str) {
    writeln!(io::stderr(), "{}", printable(text)).ok();
}

pub(in crate::cli) fn error(error: &Error) {
    failure(&advice::error_text(error));
}

pub(in crate::cli) fn failure(text: &str) {
    error_line(&format!("tilewright: {text}"));
}

pub(in crate::cli) fn warnings(file: &Path, warnings: &[Warning]) {
    for warning in warnings {
        error_line(&format!("tilewright: warning: {}: {}", path(file), advice::warning_text(warning)));
    }
}

pub(in crate::cli) fn path(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

/// Labels and values, lined up.
pub(in crate::cli) fn table<'a>(rows: impl IntoIterator<Item = (&'a str, String)>) -> String {
    rows.into_iter().map(|(label, value)| format!("  {label:<14} {}\n", printable(&value))).collect()
}
