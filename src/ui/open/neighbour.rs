//! Finds the pictures before and after one in its folder. It reads the disk.

use std::path::{Path, PathBuf};

use super::dropped_paths::picture_extensions;
use crate::base::error::{InFile, Result};
use crate::base::text::{self, has_extension};

struct Entry {
    name: String,
    path: PathBuf,
}

/// The picture `places` further on in the folder, in natural order, or the last one that way.
pub(super) fn find_neighbour(of: &Path, places: isize) -> Result<Option<PathBuf>> {
    let folder = of.parent().unwrap_or(Path::new("."));
    let here = name_of(of);
    let extensions = picture_extensions();
    let order =
        |a: &str, b: &str| if places > 0 { text::natural_order(a, b) } else { text::natural_order(b, a) };
    let mut ahead = Vec::new();
    for entry in folder.read_dir().in_file(folder)?.flatten() {
        let path = entry.path();
        let name = name_of(&path);
        if has_extension(&path, &extensions) && !name.starts_with('.') && order(&here, &name).is_lt() {
            ahead.push(Entry { name, path });
        }
    }
    ahead.sort_by(|a, b| order(&a.name, &b.name));
    let files = ahead.into_iter().map(|entry| entry.path).filter(|path| path.is_file());
    Ok(files.take(places.unsigned_abs()).last())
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
        let walk = |from: &str, places| find_neighbour(&folder.path().join(from), places).unwrap();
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
