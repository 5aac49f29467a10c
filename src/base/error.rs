//! The one error type. A decoder gives the cause, and its caller adds the file.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::text::printable;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A file, disk or device let the job down.
    Failed,
    /// The command line or recipe is wrong.
    Usage,
    Cancelled,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Error {
    pub kind: Kind,
    pub file: Option<PathBuf>,
    /// Starts in lower case, has no full stop, and ends with what to do if anything can be done.
    pub cause: String,
}

impl Error {
    pub fn failed(cause: impl Into<String>) -> Self {
        Self { kind: Kind::Failed, file: None, cause: cause.into() }
    }

    pub fn usage(cause: impl Into<String>) -> Self {
        Self { kind: Kind::Usage, ..Self::failed(cause) }
    }

    pub fn cancelled() -> Self {
        Self { kind: Kind::Cancelled, ..Self::failed("cancelled") }
    }

    /// Blames the command line or recipe, as for a table that a step names but cannot read.
    pub fn into_usage(self) -> Self {
        Self { kind: Kind::Usage, ..self }
    }

    /// Names the file at fault, unless one is named already.
    pub fn in_file(mut self, path: &Path) -> Self {
        if self.kind != Kind::Cancelled {
            self.file.get_or_insert_with(|| path.to_owned());
        }
        self
    }

    /// Says where the fault lies: `place: cause`.
    pub fn at(self, place: impl fmt::Display) -> Self {
        Self { cause: format!("{place}: {}", self.cause), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}: ", printable(&file.to_string_lossy()))?;
        }
        f.write_str(&printable(&self.cause))
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::*;
        let error = match error.downcast::<Self>() {
            Ok(ours) => return ours,
            Err(error) => error,
        };
        Self::failed(match error.kind() {
            NotFound => "no such file or folder".into(),
            PermissionDenied => "permission denied".into(),
            IsADirectory => "this is a folder, not a file".into(),
            UnexpectedEof => "the file ends too early; it may not have been copied in full".into(),
            StorageFull | QuotaExceeded => "the disk is full; free some space or choose another disk".into(),
            FileTooLarge => "the file is larger than this disk allows".into(),
            ReadOnlyFilesystem => "the disk is read-only".into(),
            _ => error.to_string(),
        })
    }
}

/// Adds the file to a failure on its way up.
pub(crate) trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<Error>> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|error| error.into().in_file(path))
    }
}

/// Runs `work`, and turns a panic in it into an error, so that it costs one file and no more.
pub(crate) fn contain_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no detail");
        Err(Error::failed(format!("an internal fault stopped the work ({text}); the file may be damaged")))
    })
}
