//! A file, and perhaps a folder beside it, that take their names only when they are whole.
//!
//! Where the system allows, the file has no name until then, so a kill leaves nothing. Otherwise,
//! and for a folder, there is a hidden name and a lock on it; a later run clears what is unlocked.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempPath;

use super::files;
use super::hidden::{clear_leftovers, hidden, hidden_file, parent, taken};
use super::staged_folder::{MayHold, StagedFolder, is_descriptor_link};
use crate::base::error::{Error, Kind, Result};

pub(crate) struct AtomicFile {
    file: Arc<File>,
    hidden_name: Option<TempPath>,
    staging: Option<StagedFolder>,
    /// The name to take, with links followed.
    target: PathBuf,
    overwrite: bool,
    /// Whether the file lies in the folder, which then takes the name alone.
    is_inside: bool,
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
        let parent = cleared_parent(&target)?;
        let (file, hidden_name) = match files::unnamed_file(parent) {
            Some(file) => (file, None),
            None => hidden_file(parent).map(|(file, name)| (file, Some(name)))?,
        };
        // Where locks do not work, nothing is ever found unlocked and cleared.
        file.try_lock().ok();
        if let Some(old) = old {
            files::inherit_access(&file, &old);
        }

        Ok(Self { file: Arc::new(file), hidden_name, staging: None, target, overwrite, is_inside: false })
    }

    /// A file called `name` in a folder that takes the name `path`. An old folder there is replaced
    /// only if `may_hold` accepts all that it holds.
    pub fn inside_folder(path: &Path, name: &str, overwrite: bool, may_hold: MayHold) -> Result<Self> {
        if !overwrite && path.symlink_metadata().is_ok() {
            return Err(taken());
        }
        // This drops a final slash, behind which a link would go unseen.
        let target = follow_links(path.components().as_path())?;
        cleared_parent(&target)?;
        let staging = StagedFolder::new(target.clone(), overwrite, may_hold)?;
        let file = Arc::new(File::create_new(staging.contents().join(name))?);
        Ok(Self { file, hidden_name: None, staging: Some(staging), target, overwrite, is_inside: true })
    }

    /// Adds a folder that takes the name `path` when the file takes its own. An old folder there is
    /// replaced only if `may_hold` accepts all that it holds.
    pub fn add_folder(&mut self, path: &Path, may_hold: MayHold) -> Result<()> {
        self.staging = Some(StagedFolder::new(follow_links(path)?, self.overwrite, may_hold)?);
        Ok(())
    }

    /// The bytes that are free where the contents go, if the disk says.
    pub fn free_space(&self) -> Option<usize> {
        files::free_space(self.folder().as_deref().unwrap_or(parent(&self.target)))
    }

    pub fn file(&self) -> Arc<File> {
        self.file.clone()
    }

    /// Where to write the contents of the added folder.
    pub fn folder(&self) -> Option<PathBuf> {
        self.staging.as_ref().map(StagedFolder::contents)
    }

    pub fn sync(&self) -> Result<()> {
        if let Some(folder) = self.folder() {
            files::flush_tree(&folder)?;
        }
        Ok(files::sync_file(&self.file)?)
    }

    pub fn commit(mut self) -> Result<()> {
        let target = self.target.clone();
        let staging = self.staging.take();
        if let Some(staging) = staging.as_ref().filter(|_| self.is_inside) {
            // Windows cannot rename a folder with an open file in it.
            drop(self);
            staging.commit_alone()?;
            files::sync_folder(parent(&target));
            return Ok(());
        }
        let mut name_file = |name: &Path| match self.name_file(name) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(taken()),
            outcome => Ok(outcome?),
        };
        match &staging {
            Some(staging) => staging.commit(&target, name_file)?,
            None => name_file(&target)?,
        }
        files::sync_folder(parent(&target));
        Ok(())
    }

    fn name_file(&mut self, name: &Path) -> io::Result<()> {
        let mut hidden_name = match self.hidden_name.take() {
            Some(hidden_name) => hidden_name,
            None => match files::name_file(&self.file, name) {
                // A link cannot replace a file, but a rename can.
                Err(error) if error.kind() == ErrorKind::AlreadyExists && self.overwrite => hidden()
                    .make_in(parent(name), |hidden_name| files::name_file(&self.file, hidden_name))?
                    .into_temp_path(),
                outcome => return outcome,
            },
        };
        if !self.overwrite {
            let in_full = files::of_any_length(parent(name)).join(name.file_name().unwrap_or_default());
            let Err(refusal) = hidden_name.persist_noclobber(in_full) else { return Ok(()) };
            if refusal.error.kind() == ErrorKind::AlreadyExists || name.symlink_metadata().is_ok() {
                return Err(ErrorKind::AlreadyExists.into());
            }
            // Some disks, such as exFAT through FUSE, have only the rename that replaces.
            hidden_name = refusal.path;
        }
        // Unlike `persist`, this replaces on NTFS a file that is still open, as the input may be.
        match fs::rename(&hidden_name, name) {
            Err(error) if cfg!(windows) && error.kind() == ErrorKind::PermissionDenied && self.overwrite => {
                replace_in_steps(&hidden_name, name).map_err(|_| error)?;
            }
            outcome => outcome?,
        }
        hidden_name.disable_cleanup(true);
        Ok(())
    }
}

/// On exFAT and on shares, Windows can rename an open file but not replace it. If a kill falls between the
/// steps, the old file stays, under a name that can be seen and that no run clears away.
fn replace_in_steps(new: &Path, name: &Path) -> io::Result<()> {
    let aside = name.with_added_extension(format!("replaced-{:08x}", fastrand::u32(..)));
    if name.metadata()?.permissions().readonly() {
        return Err(ErrorKind::PermissionDenied.into());
    }
    fs::rename(name, &aside)?;
    if let Err(error) = fs::rename(new, name) {
        fs::rename(&aside, name)?;
        return Err(error);
    }
    fs::remove_file(aside).ok();
    Ok(())
}

/// The folder that is to hold `target`, once it is rid of what killed jobs left.
fn cleared_parent(target: &Path) -> Result<&Path> {
    let parent = parent(target);
    if !parent.is_dir() {
        return Err(Error::new(Kind::Io, format!("the folder {} does not exist", parent.display())));
    }
    clear_leftovers(parent);
    Ok(parent)
}

/// Unlike `canonicalize`, this works for a link whose target does not exist yet.
fn follow_links(path: &Path) -> Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        match fs::read_link(&path) {
            Ok(next) if !is_descriptor_link(&path) => path = parent(&path).join(next),
            _ => return Ok(path),
        }
    }
    Err(Error::new(Kind::Io, "its links go round in a circle"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::error::Hint;

    #[test]
    fn replacing_in_steps_leaves_one_file_whether_or_not_it_works() {
        let folder = tempfile::tempdir().unwrap();
        let [new, name] = ["new", "out.tif"].map(|name| folder.path().join(name));
        fs::write(&name, "old").unwrap();
        let seen = || (fs::read_to_string(&name).unwrap(), folder.path().read_dir().unwrap().count());
        assert!(replace_in_steps(&new, &name).is_err());
        assert_eq!(seen(), ("old".into(), 1));
        fs::write(&new, "new").unwrap();
        replace_in_steps(&new, &name).unwrap();
        assert_eq!(seen(), ("new".into(), 1));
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
