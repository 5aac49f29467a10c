//! Sorts out paths that were dropped, chosen or typed. It reads the disk.

use std::path::PathBuf;

use crate::base::error::Error;
use crate::base::text::has_extension;
use crate::codec::{self, FORMATS};
use crate::ui::steps::step_file::STEP_FILE_EXTENSIONS;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct DroppedPaths {
    /// Pictures and folders.
    pub sources: Vec<PathBuf>,
    pub has_folder: bool,
    /// Recipes and `.cube` files, in the order given.
    pub step_files: Vec<PathBuf>,
    /// Why the rest are of no use.
    pub refused: Vec<Error>,
}

impl DroppedPaths {
    pub fn sort(paths: Vec<PathBuf>) -> Self {
        let mut dropped = Self::default();
        let is_alone = paths.len() == 1;
        for path in paths {
            let path = std::path::absolute(&path).unwrap_or(path);
            if path.is_dir() {
                dropped.has_folder = true;
                dropped.sources.push(path);
            } else if has_extension(&path, &STEP_FILE_EXTENSIONS) {
                dropped.step_files.push(path);
            } else if !is_alone && has_extension(&path, &picture_extensions()) {
                // A batch reports on each of its files, so thousands need not be opened here.
                dropped.sources.push(path);
            } else {
                match codec::open(&path, None) {
                    Ok(_) => dropped.sources.push(path),
                    Err(error) => dropped.refused.push(error),
                }
            }
        }
        dropped
    }

    pub fn is_batch(&self) -> bool {
        self.has_folder || self.sources.len() > 1
    }
}

pub(crate) fn picture_extensions() -> Vec<&'static str> {
    FORMATS.iter().filter(|format| format.can_read()).flat_map(|format| format.extensions).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::error::Kind;

    fn folder_of(names: &[&str]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for name in names {
            std::fs::write(folder.path().join(name), "text").unwrap();
        }
        folder
    }

    #[test]
    fn each_kind_of_path_finds_its_place() {
        let folder = folder_of(&["a.png", "b.JPG", "look.TOML", "warm.cube", "notes.txt"]);
        let sort =
            |names: &[&str]| DroppedPaths::sort(names.iter().map(|name| folder.path().join(name)).collect());
        let mixed = sort(&["a.png", "look.TOML", "b.JPG", "notes.txt", "warm.cube", "missing"]);
        assert_eq!([mixed.sources.len(), mixed.step_files.len(), mixed.refused.len()], [2; 3]);
        assert!(mixed.is_batch() && sort(&["."]).is_batch() && !sort(&["a.png", "look.TOML"]).is_batch());
        assert_eq!(sort(&["a.png"]).refused[0].kind, Kind::Unrecognised);
    }
}
