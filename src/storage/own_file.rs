//! Reads and writes the small text files that the window makes itself.
//!
//! They are UTF-8. A file that cannot be understood is renamed, never overwritten.

use std::io::{ErrorKind, Write};
use std::path::Path;

use crate::base::error::{Error, InFile, Kind, Result};
use crate::system::small_file;

/// A recipe at its own limit may be longer once its paths are written in full.
const LARGEST_FILE: u64 = 32 << 20;

/// What could be read, and what the user must be told if that was not all.
pub(crate) struct Recovered<T> {
    pub value: T,
    pub trouble: Option<String>,
}

/// A missing file gives the default. One that `parse` refuses is set aside, and gives what `salvage`
/// finds in its text.
pub(crate) fn recover<T: Default>(
    file: &Path,
    parse: impl Fn(&str) -> Result<T>,
    salvage: impl Fn(&str) -> T,
) -> Recovered<T> {
    // A file that is only out of reach must not pass for none.
    if file
        .metadata()
        .is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
    {
        return Recovered { value: T::default(), trouble: None };
    }
    let text = match read_text(file) {
        Ok(text) => text,
        Err(error) => return Recovered { value: T::default(), trouble: Some(set_aside(file, &error)) },
    };
    match parse(&text) {
        Ok(value) => Recovered { value, trouble: None },
        Err(error) => Recovered { value: salvage(&text), trouble: Some(set_aside(file, &error)) },
    }
}

pub(crate) fn read_text(file: &Path) -> Result<String> {
    let bytes = small_file::read(file, LARGEST_FILE)?;
    String::from_utf8(bytes).map_err(|_| Error::new(Kind::Damaged, "the file is not UTF-8 text"))
}

/// Where a file is kept that could not be read, for the first time or a later one.
pub(super) fn aside(file: &Path, number: usize) -> std::path::PathBuf {
    file.with_extension(format!("damaged-{number}"))
}

/// Renames a file that could not be read. Returns what to tell the user: why, and where it is now.
fn set_aside(file: &Path, error: &Error) -> String {
    let mut names = (1..).map(|number| aside(file, number));
    let aside = names.find(|name| !name.exists()).unwrap_or_default();
    let fate = match std::fs::rename(file, &aside) {
        Ok(()) => format!("The file is kept as {}", aside.display()),
        Err(refusal) => format!("{} could not be set aside: {}", file.display(), Error::from(refusal)),
    };
    format!("{}. {fate}", error.to_string().trim_end_matches('.'))
}

/// Replaces a small file in one step, so that a crash leaves the old one or the new.
pub(crate) fn write_whole(path: &Path, text: &str) -> Result<()> {
    let write = || -> Result<()> {
        std::fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
        let pending = crate::system::atomic_file::AtomicFile::new(path, true)?;
        (&*pending.file()).write_all(text.as_bytes())?;
        pending.sync()?;
        pending.commit()
    };
    write().in_file(path)
}
