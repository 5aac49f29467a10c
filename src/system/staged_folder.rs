//! A folder that is filled under a hidden name, and takes its own along with the file that describes it.
//!
//! No system replaces two names at once. So each descriptor is first put inside its own folder, and the
//! descriptor's name becomes a link to that place. Exchanging the two folders then replaces both.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::files;
use super::hidden::{LOCK, NEW, OLD, hidden, parent, taken};
use crate::base::error::{Error, InFile, Kind, Result};

/// A descriptor's name while it is inside its folder.
const DESCRIPTOR: &str = ".tilewright-descriptor";
/// What file managers leave in any folder that they show.
const CLUTTER: [&str; 4] = [".DS_Store", "Thumbs.db", "desktop.ini", ".directory"];

/// Whether a file or folder is part of an output, given its path below the output's folder.
pub(crate) type MayHold = fn(path: &Path, is_folder: bool) -> bool;

/// A hidden folder that holds the new folder until it is whole, and the old one afterwards.
pub(super) struct StagedFolder {
    /// The lock is declared first, since Windows cannot remove a folder with an open file in it.
    _lock: File,
    hidden: TempDir,
    target: PathBuf,
    overwrite: bool,
    may_hold: MayHold,
}

impl StagedFolder {
    pub fn new(target: PathBuf, overwrite: bool, may_hold: MayHold) -> Result<Self> {
        let hidden = hidden().tempdir_in(parent(&target))?;
        let lock = File::create(hidden.path().join(LOCK))?;
        lock.try_lock().ok();
        let staged = Self { _lock: lock, hidden, target, overwrite, may_hold };
        staged.check_replaceable()?;
        fs::create_dir(staged.contents())?;
        Ok(staged)
    }

    /// The new folder, under its hidden name.
    pub fn contents(&self) -> PathBuf {
        self.hidden.path().join(NEW)
    }

    /// Gives the folder its name, and the descriptor the name `descriptor`. `name_descriptor` names
    /// the new descriptor as it is told, and is called once.
    pub fn commit(&self, descriptor: &Path, name_descriptor: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        if self.check_replaceable()? {
            fs::set_permissions(self.contents(), self.target.metadata()?.permissions()).ok();
            if self.can_exchange() && self.move_inside(descriptor).is_ok() {
                let outcome = name_descriptor(&self.contents().join(DESCRIPTOR))
                    .and_then(|()| Ok(files::exchange(&self.contents(), &self.target)?));
                // Whichever folder has the name now, its own descriptor comes out.
                fs::rename(self.target.join(DESCRIPTOR), descriptor)?;
                return outcome;
            }
        }
        self.commit_in_steps(descriptor, name_descriptor)
    }

    /// The same for a folder that holds its own descriptor.
    pub fn commit_alone(&self) -> Result<()> {
        if self.check_replaceable()? {
            fs::set_permissions(self.contents(), self.target.metadata()?.permissions()).ok();
            if self.can_exchange() {
                return Ok(files::exchange(&self.contents(), &self.target)?);
            }
        }
        let mut renames = UndoableRenames::default();
        self.swap_folders(&mut renames).inspect_err(|_| renames.undo())
    }

    /// Whether there is an old folder. Fails if there is one that must stay.
    fn check_replaceable(&self) -> Result<bool> {
        if self.target.symlink_metadata().is_err() {
            return Ok(false);
        } else if !self.overwrite {
            return Err(taken().in_file(&self.target));
        }
        if let Some(stranger) = self.find_stranger(Path::new("")).in_file(&self.target)? {
            let cause = format!(
                "this folder holds more than an earlier output, such as \"{}\", so it is not replaced",
                stranger.display()
            );
            return Err(Error::new(Kind::NameTaken, cause).in_file(&self.target));
        }
        Ok(true)
    }

    /// Anything under this part of the old folder that no output put there.
    fn find_stranger(&self, below: &Path) -> io::Result<Option<PathBuf>> {
        for entry in fs::read_dir(self.target.join(below))? {
            let entry = entry?;
            let kind = entry.file_type()?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if kind.is_file() && (name == DESCRIPTOR || CLUTTER.contains(&name.as_str())) {
                continue;
            }
            // macOS keeps a file's attributes under this prefix on disks that have no place for them.
            let owner = name.strip_prefix("._").filter(|_| kind.is_file());
            let is_ours = match owner.map(|owner| below.join(owner)) {
                Some(owner) => (self.may_hold)(&owner, false) || (self.may_hold)(&owner, true),
                None => !kind.is_symlink() && (self.may_hold)(&below.join(&name), kind.is_dir()),
            };
            if !is_ours {
                return Ok(Some(below.join(name)));
            } else if kind.is_dir()
                && let Some(stranger) = self.find_stranger(&below.join(name))?
            {
                return Ok(Some(stranger));
            }
        }
        Ok(None)
    }

    /// Only trying tells, as it depends on the disk.
    fn can_exchange(&self) -> bool {
        let [first, second] = ["first", "second"].map(|name| self.hidden.path().join(name));
        fs::create_dir(&first).is_ok()
            && fs::create_dir(&second).is_ok()
            && files::exchange(&first, &second).is_ok()
    }

    /// Moves the old descriptor into the old folder, and leaves a link to it under its name.
    fn move_inside(&self, descriptor: &Path) -> io::Result<()> {
        let inside = self.target.join(DESCRIPTOR);
        if is_descriptor_link(descriptor) && descriptor.canonicalize()? == inside.canonicalize()? {
            return Ok(());
        }
        let leads_to = match self.target.file_name() {
            Some(name) if parent(descriptor) == parent(&self.target) => Path::new(name).join(DESCRIPTOR),
            _ => self.target.canonicalize()?.join(DESCRIPTOR),
        };
        let link = self.hidden.path().join("link");
        files::symlink(&leads_to, &link)?;
        // A run that was killed may have left one.
        fs::remove_file(&inside).ok();
        fs::hard_link(descriptor, &inside)?;
        fs::rename(link, descriptor)
    }

    /// The old descriptor goes first and the new one comes last, so that none is ever wrong.
    fn commit_in_steps(
        &self,
        descriptor: &Path,
        name_descriptor: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<()> {
        let mut renames = UndoableRenames::default();
        // Its place is beside the descriptor, which a link may have put on another disk than the folder.
        let mut old_descriptor = None;
        if self.overwrite && descriptor.symlink_metadata().is_ok() {
            let aside = hidden().make_in(parent(descriptor), |aside| renames.rename(descriptor, aside))?;
            old_descriptor = Some(aside);
        }
        let outcome = self.swap_folders(&mut renames).and_then(|()| name_descriptor(descriptor));
        if outcome.is_err() {
            renames.undo();
        }
        drop(old_descriptor);
        outcome
    }

    fn swap_folders(&self, renames: &mut UndoableRenames) -> Result<()> {
        if self.overwrite && self.target.symlink_metadata().is_ok() {
            renames.rename(&self.target, &self.hidden.path().join(OLD))?;
        }
        Ok(renames.rename(&self.contents(), &self.target)?)
    }
}

impl Drop for StagedFolder {
    fn drop(&mut self) {
        // With both inside, the old folder could not be put back, and this is its only copy.
        let holds_both = self.contents().exists() && self.hidden.path().join(OLD).exists();
        self.hidden.disable_cleanup(holds_both);
    }
}

/// Whether this is the link that stands for a descriptor while its folder is replaced.
pub(super) fn is_descriptor_link(path: &Path) -> bool {
    fs::read_link(path).is_ok_and(|leads_to| leads_to.ends_with(DESCRIPTOR))
}

#[derive(Default)]
struct UndoableRenames {
    done: Vec<(PathBuf, PathBuf)>,
}

impl UndoableRenames {
    fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)?;
        self.done.push((from.to_owned(), to.to_owned()));
        Ok(())
    }

    fn undo(self) {
        for (from, to) in self.done.into_iter().rev() {
            fs::rename(to, from).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `map` and `map_files/tile`, which both say "old", and a staged tile that says "new".
    struct Replacement {
        staged: StagedFolder,
        descriptor: PathBuf,
        _root: TempDir,
    }

    impl Replacement {
        fn new() -> Self {
            let root = tempfile::tempdir().unwrap();
            let descriptor = root.path().join("map");
            let folder = root.path().join("map_files");
            fs::create_dir(&folder).unwrap();
            fs::write(folder.join("tile"), "old").unwrap();
            fs::write(&descriptor, "old").unwrap();
            let staged = StagedFolder::new(folder, true, |path, _| path == Path::new("tile")).unwrap();
            fs::write(staged.contents().join("tile"), "new").unwrap();
            Self { staged, descriptor, _root: root }
        }

        /// What the descriptor and the tile say.
        fn seen(&self) -> [String; 2] {
            [&self.descriptor, &self.staged.target.join("tile")]
                .map(|path| fs::read_to_string(path).unwrap_or_default())
        }

        fn assert_settled(&self, expected: &str) {
            assert_eq!(self.seen(), [expected; 2]);
            assert!(!self.descriptor.is_symlink());
            assert_eq!(self.staged.target.read_dir().unwrap().count(), 1);
        }
    }

    fn write_new(name: &Path) -> Result<()> {
        Ok(fs::write(name, "new")?)
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn one_exchange_replaces_the_descriptor_and_the_folder() {
        let replacement = Replacement::new();
        let Replacement { staged, descriptor, .. } = &replacement;
        staged.move_inside(descriptor).unwrap();
        write_new(&staged.contents().join(DESCRIPTOR)).unwrap();
        assert_eq!(replacement.seen(), ["old"; 2]);
        files::exchange(&staged.contents(), &staged.target).unwrap();
        assert_eq!(replacement.seen(), ["new"; 2]);
    }

    #[test]
    #[cfg(unix)]
    fn the_link_that_a_kill_left_is_replaced() {
        let replacement = Replacement::new();
        replacement.staged.move_inside(&replacement.descriptor).unwrap();
        replacement.staged.commit(&replacement.descriptor, write_new).unwrap();
        replacement.assert_settled("new");
    }

    #[test]
    fn without_an_exchange_no_descriptor_is_there_while_the_folder_changes() {
        let replacement = Replacement::new();
        let name_descriptor = |name: &Path| {
            assert_eq!(replacement.seen(), ["", "new"]);
            write_new(name)
        };
        replacement.staged.commit_in_steps(&replacement.descriptor, name_descriptor).unwrap();
        replacement.assert_settled("new");
    }

    #[test]
    fn an_old_folder_that_cannot_be_put_back_is_not_deleted() {
        let Replacement { staged, _root, .. } = Replacement::new();
        let aside = staged.hidden.path().join(OLD);
        fs::rename(&staged.target, &aside).unwrap();
        drop(staged);
        assert_eq!(fs::read(aside.join("tile")).unwrap(), b"old");
    }

    #[test]
    fn a_failure_puts_the_old_output_back() {
        let replacement = Replacement::new();
        assert!(replacement.staged.commit(&replacement.descriptor, |_| Err(taken())).is_err());
        replacement.assert_settled("old");
        assert!(replacement.staged.commit_in_steps(&replacement.descriptor, |_| Err(taken())).is_err());
        replacement.assert_settled("old");
    }
}
