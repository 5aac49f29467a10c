//! Standard output and standard error. Neither panics if its reader has gone.

use std::io::{ErrorKind, Write};
use std::path::Path;

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::text::printable;

#[derive(Clone, Copy, clap::Args)]
pub(in crate::cli) struct Json {
    /// Print one JSON document, and nothing else, on standard output
    #[arg(long)]
    pub json: bool,
}

impl Json {
    /// Prints `document`, or for people, `text`.
    pub fn print(self, document: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        match self.json {
            true => line(
                &serde_json::to_string_pretty(document).map_err(|error| Error::failed(error.to_string()))?,
            ),
            false => line(text().trim_end()),
        }
    }
}

/// A closed pipe is no failure: the reader has had all that it wanted.
pub(in crate::cli) fn line(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::from(error).at("standard output")),
        _ => Ok(()),
    }
}

pub(in crate::cli) fn error(error: &Error) {
    let _ = writeln!(std::io::stderr(), "tilewright: {error}");
}

pub(in crate::cli) fn refusal(text: &str) {
    for line in text.lines() {
        let _ = writeln!(std::io::stderr(), "{}", printable(line));
    }
}

pub(in crate::cli) fn warnings(file: &Path, warnings: &[String]) {
    for warning in warnings {
        let _ = writeln!(std::io::stderr(), "tilewright: warning: {}: {}", path(file), printable(warning));
    }
}

pub(in crate::cli) fn path(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

/// Labels and values, lined up.
pub(in crate::cli) fn table<'a>(rows: impl IntoIterator<Item = (&'a str, String)>) -> String {
    rows.into_iter().map(|(label, value)| format!("  {label:<14} {}\n", printable(&value))).collect()
}
