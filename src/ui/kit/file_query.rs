//! What a file dialog asks for, and what the disk has that fits.

use std::path::{Path, PathBuf};

use super::label::file_name;
use crate::base::error::{Error, InFile, Kind, Result};
use crate::base::text;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum FileMode {
    Open,
    /// Our own browser takes one file only.
    OpenSeveral,
    Folder,
    /// The string is the name to suggest. The user has agreed to replace the file, if it exists.
    Save(String),
}

/// What a file dialog asks for.
#[derive(Clone, Debug)]
pub(crate) struct FileQuery {
    pub title: &'static str,
    pub mode: FileMode,
    /// Where to start.
    pub folder: Option<PathBuf>,
    /// The extensions of the files to list, in lower case. An empty list shows every file.
    pub extensions: Vec<&'static str>,
}

pub(super) struct Entry {
    pub path: PathBuf,
    pub name: String,
    /// A folder has none.
    pub bytes: Option<u64>,
}

/// What a path turned out to be.
pub(super) enum Visit {
    Folder(PathBuf, Vec<Entry>),
    Choice(PathBuf),
    Taken(PathBuf),
}

pub(super) fn examine(path: PathBuf, query: &FileQuery) -> Result<Visit> {
    match (std::fs::metadata(&path), &query.mode) {
        (Ok(found), _) if found.is_dir() => list(&path, query),
        (Ok(_), FileMode::Folder) => Err(Error::new(Kind::Io, "this is a file, not a folder").in_file(&path)),
        (Ok(_), FileMode::Save(_)) => Ok(Visit::Taken(path)),
        (Ok(_), _) | (Err(_), FileMode::Save(_) | FileMode::Folder) => Ok(Visit::Choice(path)),
        (Err(error), _) => Err(error).in_file(&path),
    }
}

pub(super) fn list(folder: &Path, query: &FileQuery) -> Result<Visit> {
    let folder = std::path::absolute(folder).in_file(folder)?;
    let is_wanted = |path: &Path| {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        query.mode != FileMode::Folder
            && (query.extensions.is_empty() || query.extensions.iter().any(|known| extension == *known))
    };
    let mut entries = Vec::new();
    for path in folder.read_dir().in_file(&folder)?.flatten().map(|entry| entry.path()) {
        let name = file_name(&path);
        let Ok(found) = path.metadata() else { continue };
        if !name.starts_with('.') && (found.is_dir() || is_wanted(&path)) {
            entries.push(Entry { path, name, bytes: (!found.is_dir()).then_some(found.len()) });
        }
    }
    entries.sort_by(|a, b| {
        a.bytes.is_some().cmp(&b.bytes.is_some()).then_with(|| text::natural_order(&a.name, &b.name))
    });
    Ok(Visit::Folder(folder, entries))
}
