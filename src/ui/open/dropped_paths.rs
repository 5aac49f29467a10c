//! Sorts out paths that were dropped, chosen or typed, and finds a picture's neighbours.
//! All of it reads the disk.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, InFile, Result};
use crate::base::text;
use crate::codec::{self, FORMATS};
use crate::filters::{self, Step};
use crate::recipe::Recipe;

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
        let (mut dropped, is_alone) = (Self::default(), paths.len() == 1);
        for path in paths {
            let path = std::path::absolute(&path).unwrap_or(path);
            if path.is_dir() {
                dropped.has_folder = true;
                dropped.sources.push(path);
            } else if has_extension(&path, &["toml", "cube"]) {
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

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|extension| known.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// Steps that came from a file or from the clipboard.
pub(crate) enum LoadedSteps {
    /// Takes the place of the picture's steps.
    Recipe(Recipe),
    /// Joins them.
    Lut(Step),
}

impl LoadedSteps {
    pub fn load(path: &Path) -> Result<Self> {
        if !has_extension(path, &["cube"]) {
            return Recipe::load(path).map(Self::Recipe);
        }
        filters::lut::from_file(path).map(Self::Lut).in_file(path)
    }
}

/// The picture `places` further on in the folder, in natural order, or the last one that way.
pub(crate) fn neighbour(of: &Path, places: isize) -> Result<Option<PathBuf>> {
    let folder = of.parent().unwrap_or(Path::new("."));
    let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let (here, extensions) = (name_of(of), picture_extensions());
    let files = folder.read_dir().in_file(folder)?.flatten().map(|entry| entry.path());
    let pictures = files.filter(|path| has_extension(path, &extensions)).map(|path| (name_of(&path), path));
    let order =
        |a: &str, b: &str| if places > 0 { text::natural_order(a, b) } else { text::natural_order(b, a) };
    let mut ahead: Vec<_> =
        pictures.filter(|(name, _)| !name.starts_with('.') && order(&here, name).is_lt()).collect();
    ahead.sort_by(|a, b| order(&a.0, &b.0));
    Ok(ahead
        .into_iter()
        .map(|(_, path)| path)
        .filter(|path| path.is_file())
        .take(places.unsigned_abs())
        .last())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder_of(names: &[&str]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        names.iter().for_each(|name| std::fs::write(folder.path().join(name), "text").unwrap());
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
        assert!(sort(&["a.png"]).refused[0].cause.contains("not a picture"));
    }

    #[test]
    fn neighbours_come_in_natural_order_and_stop_at_the_ends() {
        let folder = folder_of(&["1.png", "2.tif", "10.png", "3.txt", "._4.png"]);
        let walk = |from: &str, places| neighbour(&folder.path().join(from), places).unwrap();
        let at = |name| Some(folder.path().join(name));
        assert_eq!(
            [walk("2.tif", 1), walk("2.tif", -1), walk("1.png", 7)],
            [at("10.png"), at("1.png"), at("10.png")]
        );
        assert_eq!(
            [walk("10.png", 1), walk("1.png", -1), walk("deleted.png", -1)],
            [None, None, at("10.png")]
        );
    }
}
