//! Whether a disk takes `A.tif` and `a.tif` for one file.

use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::batch) enum LetterCase {
    Matters,
    Ignored,
}

impl LetterCase {
    /// Finds out without writing, from the nearest name that has letters. With none, it takes the
    /// answer that can overwrite nothing.
    pub fn of_disk(folder: &Path) -> Self {
        for folder in folder.ancestors() {
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                if let Some(case) = Self::probe(folder, &entry.path()) {
                    return case;
                }
            }
        }
        Self::Ignored
    }

    /// Case is ignored if `file` is found under another spelling that `folder` does not list.
    fn probe(folder: &Path, file: &Path) -> Option<Self> {
        let name = file.file_name()?.to_str()?;
        let spellings = [name.to_ascii_uppercase(), name.to_ascii_lowercase()];
        let other = spellings.into_iter().find(|other| other != name)?;
        file.symlink_metadata().ok()?;
        if folder.join(&other).symlink_metadata().is_err() {
            return Some(Self::Matters);
        }
        let is_listed =
            folder.read_dir().into_iter().flatten().flatten().any(|entry| entry.file_name() == *other);
        Some(if is_listed { Self::Matters } else { Self::Ignored })
    }

    /// Two paths have equal keys if the disk takes them for one.
    pub fn key(self, path: &Path) -> PathBuf {
        match self {
            Self::Matters => path.into(),
            Self::Ignored => path.to_string_lossy().to_lowercase().into(),
        }
    }
}
