//! Finds the pictures before and after one in its folder. It reads the disk.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::dropped_paths::picture_extensions;
use crate::base::error::{InFile, Result};
use crate::base::text::{self, has_extension};

/// What is named like a picture in a folder, in natural order.
pub(crate) fn pictures_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let (extensions, listed) = (picture_extensions(), if folder == "" { Path::new(".") } else { folder });
    let paths = listed.read_dir().in_file(listed)?.flatten().map(|entry| folder.join(entry.file_name()));
    let mut named = Vec::from_iter(
        paths.filter(|path| has_extension(path, &extensions)).map(|path| (name_of(&path), path)),
    );
    named.retain(|(name, _)| !name.starts_with('.'));
    named.sort_by(|a, b| text::natural_order(&a.0, &b.0));
    Ok(named.into_iter().map(|(_, path)| path).collect())
}

/// The picture `places` further on in the folder, or the last one that way. The `hidden` do not count.
pub(super) fn find_neighbour(of: &Path, places: isize, hidden: &HashSet<PathBuf>) -> Result<Option<PathBuf>> {
    let (here, mut all) = (name_of(of), pictures_in(of.parent().unwrap_or(Path::new("")))?);
    if places < 0 {
        all.reverse();
    }
    let is_behind = |path: &PathBuf| text::natural_order(&name_of(path), &here) != places.cmp(&0);
    let ahead = all.split_off(all.partition_point(is_behind)).into_iter();
    Ok(ahead.filter(|path| !hidden.contains(path) && path.is_file()).take(places.unsigned_abs()).last())
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_come_in_natural_order_and_stop_at_the_ends() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["1.png", "2.tif", "10.png", "3.txt", "._4.png"] {
            std::fs::write(folder.path().join(name), "text").unwrap();
        }
        let walk =
            |from: &str, places| find_neighbour(&folder.path().join(from), places, &HashSet::new()).unwrap();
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
