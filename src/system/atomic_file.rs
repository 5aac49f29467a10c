//! A file, and perhaps a folder beside it, that take their names only when they are whole.
//!
//! Where the system allows, the file has no name until then, so a kill leaves nothing. Otherwise,
//! and for a folder, there is a hidden name and a lock on it; a later run clears what is unlocked.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use tempfile::{TempDir, TempPath};

use super::files;
use crate::base::error::{Error, Hint, InFile, Kind, Result};

const PREFIX: &str = ".tilewright-";
const SUFFIX: &str = ".part";
/// The names inside a staging folder.
const LOCK: &str = "lock";
const NEW: &str = "new";
const OLD: &str = "old";

pub(crate) struct AtomicFile {
    file: Arc<File>,
    hidden_name: Option<TempPath>,
    staging: Option<StagedFolder>,
    /// The name to take, with links followed.
    target: PathBuf,
    overwrite: bool,
}

impl AtomicFile {
    pub fn new(path: &Path, overwrite: bool) -> Result<Self> {
        if !overwrite && path.symlink_metadata().is_ok() {
            return Err(taken());
        }
        let target = follow_links(path)?;
        let old = match target.metadata() {
            Ok(old) if old.is_dir() => return Err(io::Error::from(ErrorKind::IsADirectory).into()),
            Ok(old) if !old.is_file() => {
                return Err(Error::new(Kind::Io, "this is a pipe or a device, not a file"));
            }
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
            old => old.ok(),
        };
        let parent = parent(&target);
        if !parent.is_dir() {
            return Err(Error::new(Kind::Io, format!("the folder {} does not exist", parent.display())));
        }
        clear_leftovers(parent);
        let (file, hidden_name) = match files::unnamed_file(parent) {
            Some(file) => (file, None),
            None => hidden_file(parent).map(|(file, name)| (file, Some(name)))?,
        };
        // Where locks do not work, nothing is ever found unlocked and cleared.
        file.try_lock().ok();
        if let Some(old) = old {
            files::inherit_access(&file, &old);
        }

        Ok(Self { file: Arc::new(file), hidden_name, staging: None, target, overwrite })
    }

    /// Adds a folder that takes the name `path` when the file takes its own. An old folder there is
    /// replaced only if `may_hold` accepts the name of all that it holds.
    pub fn add_folder(&mut self, path: &Path, may_hold: fn(&str) -> bool) -> Result<()> {
        self.staging = Some(StagedFolder::new(path, self.overwrite, may_hold)?);
        Ok(())
    }

    pub fn file(&self) -> Arc<File> {
        self.file.clone()
    }

    /// Where to write the contents of the added folder.
    pub fn folder(&self) -> Option<PathBuf> {
        self.staging.as_ref().map(|staging| staging.folder.path().join(NEW))
    }

    pub fn sync(&self) -> Result<()> {
        if let Some(folder) = self.folder() {
            files::sync_tree(&folder)?;
        }
        Ok(self.file.sync_all()?)
    }

    pub fn commit(mut self) -> Result<()> {
        if let Some(staging) = &self.staging {
            staging.swap_in(self.overwrite)?;
        }
        if let Err(error) = self.name_file() {
            if let Some(staging) = &self.staging {
                staging.swap_out();
            }
            return Err(if error.kind() == ErrorKind::AlreadyExists { taken() } else { error.into() });
        }
        files::sync_folder(parent(&self.target));
        Ok(())
    }

    fn name_file(&mut self) -> io::Result<()> {
        let mut hidden_name = match self.hidden_name.take() {
            Some(name) => name,
            None => match files::name_file(&self.file, &self.target) {
                // A link cannot replace a file, but a rename can.
                Err(error) if error.kind() == ErrorKind::AlreadyExists && self.overwrite => hidden()
                    .make_in(parent(&self.target), |name| files::name_file(&self.file, name))?
                    .into_temp_path(),
                outcome => return outcome,
            },
        };
        if !self.overwrite {
            return Ok(hidden_name.persist_noclobber(&self.target)?);
        }
        // Unlike `persist`, this replaces on Windows a file that is still open, as the input may be.
        fs::rename(&hidden_name, &self.target).map(|()| hidden_name.disable_cleanup(true))
    }
}

/// A hidden folder that holds the new folder until it is whole, and the old one afterwards.
struct StagedFolder {
    /// The lock is declared first, since Windows cannot remove a folder with an open file in it.
    _lock: File,
    folder: TempDir,
    target: PathBuf,
    may_hold: fn(&str) -> bool,
}

impl StagedFolder {
    fn new(path: &Path, overwrite: bool, may_hold: fn(&str) -> bool) -> Result<Self> {
        let target = follow_links(path)?;
        check_replaceable(&target, overwrite, may_hold)?;
        let folder = hidden().tempdir_in(parent(&target))?;
        let lock = File::create(folder.path().join(LOCK))?;
        lock.try_lock().ok();
        fs::create_dir(folder.path().join(NEW))?;
        Ok(Self { _lock: lock, folder, target, may_hold })
    }

    fn swap_in(&self, overwrite: bool) -> Result<()> {
        let new = self.folder.path().join(NEW);
        let old = self.folder.path().join(OLD);
        if check_replaceable(&self.target, overwrite, self.may_hold)? {
            fs::set_permissions(&new, self.target.metadata()?.permissions()).ok();
            fs::rename(&self.target, &old)?;
        }
        if let Err(error) = fs::rename(new, &self.target) {
            fs::rename(old, &self.target).ok();
            return Err(error.into());
        }
        Ok(())
    }

    fn swap_out(&self) {
        fs::rename(&self.target, self.folder.path().join(NEW)).ok();
        fs::rename(self.folder.path().join(OLD), &self.target).ok();
    }
}

/// Whether there is an old folder. Fails if there is one that must stay.
fn check_replaceable(folder: &Path, overwrite: bool, may_hold: fn(&str) -> bool) -> Result<bool> {
    if folder.symlink_metadata().is_err() {
        return Ok(false);
    } else if !overwrite {
        return Err(taken().in_file(folder));
    }
    for entry in fs::read_dir(folder).in_file(folder)? {
        if !may_hold(&entry?.file_name().to_string_lossy()) {
            return Err(Error::new(
                Kind::NameTaken,
                "this folder holds more than an earlier output, so it is not replaced",
            )
            .in_file(folder));
        }
    }
    Ok(true)
}

fn taken() -> Error {
    Error::new(Kind::NameTaken, "this name is taken").with_hint(Hint::Overwrite)
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Unlike `canonicalize`, this works for a link whose target does not exist yet.
fn follow_links(path: &Path) -> Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        match fs::read_link(&path) {
            Ok(next) => path = parent(&path).join(next),
            Err(_) => return Ok(path),
        }
    }
    Err(Error::new(Kind::Io, "its links go round in a circle"))
}

fn hidden() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX).suffix(SUFFIX);
    builder
}

fn hidden_file(folder: &Path) -> io::Result<(File, TempPath)> {
    // `tempfile` on its own would make the file private, whatever the user's umask.
    Ok(hidden().make_in(folder, |name| File::create_new(name))?.into_parts())
}

/// Removes what killed runs left in `folder`. It looks once, so that a batch stays linear.
fn clear_leftovers(folder: &Path) {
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
    let unlocked = |path: &Path| File::open(path).is_ok_and(|file| file.try_lock().is_ok());
    // An owner locks before it writes, so what is still empty may be about to be locked.
    let old = facts.modified()?.elapsed().is_ok_and(|age| age.as_secs() > 60);
    if facts.is_file() && (facts.len() > 0 || old) && unlocked(&path) {
        fs::remove_file(path)?;
    } else if facts.is_dir() && (path.join(NEW).exists() || old) && unlocked(&path.join(LOCK)) {
        // With both present, the kill fell between the two renames, and these are the only copies.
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

    #[test]
    fn a_name_taken_meanwhile_is_not_clobbered() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.tif");
        for unnamed in [true, false] {
            let mut atomic = AtomicFile::new(&path, false).unwrap();
            if !unnamed {
                let (file, name) = hidden_file(folder.path()).unwrap();
                atomic.file = Arc::new(file);
                atomic.hidden_name = Some(name);
            }
            fs::write(&path, "precious").unwrap();
            let error = atomic.commit().unwrap_err();
            assert_eq!((error.kind, error.hint), (Kind::NameTaken, Some(Hint::Overwrite)));
            assert_eq!(fs::read(&path).unwrap(), b"precious");
            fs::remove_file(&path).unwrap();
            assert_eq!(folder.path().read_dir().unwrap().count(), 0);
        }
    }
}
