//! The one error type. A decoder gives the cause, and its caller adds the file.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::text::printable;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for code to act on. Only people read an error's cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// The command line or recipe is wrong.
    Usage,
    Cancelled,
    /// The file is not a picture in any known format.
    Unrecognised,
    /// The file ends too early.
    Truncated,
    /// The file breaks the rules of its format.
    Damaged,
    /// The file is sound, but is of a kind that cannot be read.
    Unsupported,
    /// The file holds a camera's sensor data, which is a picture but cannot be read.
    CameraRaw,
    /// The steps or the output format cannot apply to this picture.
    Unsuitable,
    /// A picture or file is past a stated limit, or past the machine's memory.
    TooLarge,
    /// Another file has the output's name.
    NameTaken,
    /// A file was changed by someone else while it was in use.
    Changed,
    /// The disk or the operating system refused.
    Io,
    /// An OpenCL device or the display is missing, or failed.
    Device,
    /// A fault in the program, such as a panic that was contained.
    Internal,
}

/// What the user could do about an error or a warning. The command line words it as an option, and
/// the window as a control, so the layers below name neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hint {
    /// Choose another name, or allow the file to be replaced.
    Overwrite,
    ChoosePage,
    /// Keep the samples as the file stores them.
    KeepAsStored,
    ChooseScratchFolder,
    ChooseDevice,
    /// Give the work more memory, or a smaller picture.
    RaiseMemory,
    /// Open the picture again, as its file has changed.
    Reopen,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Error {
    pub kind: Kind,
    pub file: Option<PathBuf>,
    /// Starts in lower case and has no full stop. It names no option and no control.
    pub cause: String,
    pub hint: Option<Hint>,
}

impl Error {
    pub fn new(kind: Kind, cause: impl Into<String>) -> Self {
        Self { kind, file: None, cause: cause.into(), hint: None }
    }

    pub fn usage(cause: impl Into<String>) -> Self {
        Self::new(Kind::Usage, cause)
    }

    pub fn cancelled() -> Self {
        Self::new(Kind::Cancelled, "cancelled")
    }

    pub fn with_hint(self, hint: Hint) -> Self {
        Self { hint: Some(hint), ..self }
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

/// The file and the cause. The hint is for a front to add.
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
        let kind = if error.kind() == UnexpectedEof { Kind::Truncated } else { Kind::Io };
        Self::new(
            kind,
            match error.kind() {
                NotFound => "no such file or folder".into(),
                PermissionDenied => "permission denied".into(),
                IsADirectory => "this is a folder, not a file".into(),
                UnexpectedEof => "the file ends too early; it may not have been copied in full".into(),
                StorageFull | QuotaExceeded => {
                    "the disk is full; free some space or choose another disk".into()
                }
                FileTooLarge => "the file is larger than this disk allows".into(),
                ReadOnlyFilesystem => "the disk is read-only".into(),
                _ => error.to_string(),
            },
        )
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
        Err(Error::new(
            Kind::Internal,
            format!("an internal fault stopped the work ({text}); the file may be damaged"),
        ))
    })
}
