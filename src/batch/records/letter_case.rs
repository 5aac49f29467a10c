//! Whether a disk takes `A.tif` and `a.tif` for one file.

use std::path::{Path, PathBuf};

/// How a disk compares names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::batch) enum LetterCase {
    Matters,
    Ignored,
}

impl LetterCase {
    /// Finds out without writing, by looking for a nearby name in the other case.
    pub fn of_disk(folder: &Path) -> Self {
        let judge = |path: &Path| {
            let name = path.file_name()?.to_str()?;
            let others = [name.to_ascii_uppercase(), name.to_ascii_lowercase()];
            let other = others.into_iter().find(|other| other != name)?;
            path.symlink_metadata().ok()?;
            let is_found = path.with_file_name(&other).symlink_metadata().is_ok();
            let is_listed = || {
                path.parent()
                    .and_then(|parent| parent.read_dir().ok())
                    .into_iter()
                    .flatten()
                    .flatten()
                    .any(|entry| entry.file_name() == *other)
            };
            Some(if is_found && !is_listed() { Self::Ignored } else { Self::Matters })
        };
        let inside = |folder: &Path| folder.read_dir().ok()?.flatten().find_map(|entry| judge(&entry.path()));
        folder.ancestors().find_map(inside).unwrap_or(Self::Ignored)
    }

    /// Equal for names that are the same file.
    pub fn key(self, path: &Path) -> PathBuf {
        match self {
            Self::Matters => path.into(),
            Self::Ignored => path.to_string_lossy().to_lowercase().into(),
        }
    }
}
