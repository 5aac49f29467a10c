//! The hidden names of unfinished outputs, and the clearing of those that killed runs left.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use tempfile::TempPath;

use super::files::{is_out_of_use, of_any_length};
use crate::base::error::{Error, Hint, Kind};

const PREFIX: &str = ".tilewright-";
const SUFFIX: &str = ".part";
/// The names inside a hidden folder.
pub(super) const LOCK: &str = "lock";
pub(super) const NEW: &str = "new";
pub(super) const OLD: &str = "old";

pub(super) fn taken() -> Error {
    Error::new(Kind::NameTaken, "this name is taken").with_hint(Hint::Overwrite)
}

pub(super) fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(super) fn hidden() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX).suffix(SUFFIX);
    builder
}

pub(super) fn hidden_file(folder: &Path) -> io::Result<(File, TempPath)> {
    // `tempfile` on its own would make the file private, whatever the user's umask.
    Ok(hidden().make_in(of_any_length(folder), |name| File::create_new(name))?.into_parts())
}

/// Removes what killed runs left in `folder`. It looks once, so that a batch stays linear.
pub(super) fn clear_leftovers(folder: &Path) {
    static CLEARED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    let mut cleared = CLEARED.lock();
    if !cleared.insert(folder.to_owned()) {
        return;
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX)) {
            clear_if_abandoned(&entry).ok();
        }
    }
}

fn clear_if_abandoned(entry: &fs::DirEntry) -> io::Result<()> {
    let path = entry.path();
    let facts = entry.metadata()?;
    // An owner locks before it writes, so what is still empty may be about to be locked.
    let old = facts.modified()?.elapsed().is_ok_and(|age| age.as_secs() > 60);
    if facts.is_file() && (facts.len() > 0 || old) && is_out_of_use(&path) {
        fs::remove_file(path)?;
    } else if facts.is_dir() && (path.join(NEW).exists() || old) && is_out_of_use(&path.join(LOCK)) {
        // With both present, the kill fell between two renames, and these are the only copies.
        if !(path.join(NEW).exists() && path.join(OLD).exists()) {
            fs::remove_dir_all(path)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn leftovers_are_cleared_unless_their_owner_lives() {
        let folder = tempfile::tempdir().unwrap();
        let (mut living, living_name) = hidden_file(folder.path()).unwrap();
        living.lock().unwrap();
        living.write_all(b"half").unwrap();
        let dead_file = folder.path().join(".tilewright-a.part");
        let dead_folder = folder.path().join(".tilewright-b.part");
        fs::write(&dead_file, "half").unwrap();
        fs::create_dir_all(dead_folder.join(NEW)).unwrap();
        fs::write(dead_folder.join(LOCK), "").unwrap();
        clear_leftovers(folder.path());
        assert_eq!([living_name.exists(), dead_file.exists(), dead_folder.exists()], [true, false, false]);
    }
}
