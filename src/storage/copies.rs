//! A second copy of each saved edit, filed by what the picture holds, so that the edit can be found
//! again after the picture has been moved or renamed.
//!
//! The copies of pictures of one size share a folder, so a picture that has none costs no reading.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::folders::Folders;
use super::own_file::{read_text, write_whole};
use crate::base::error::Result;
use crate::system;

/// The rest of a copy's first line says whose it is.
const HEADING: &str = "# Copy, version 1: ";

#[derive(PartialEq, Serialize, Deserialize)]
struct Owner {
    path: std::ffi::OsString,
    /// The file's number on its disk, which a rename keeps.
    number: Option<u64>,
}

pub(super) struct EditCopy {
    pub file: PathBuf,
    /// As the edit's own file had it.
    pub text: String,
    /// Whether the picture has the number of the one that this was made for.
    pub is_same_file: bool,
    /// Whether it was made at another path.
    pub has_departed: bool,
    is_same_name: bool,
    saved: Option<SystemTime>,
}

/// A checksum of 16 excerpts of a file, spread evenly. Saved edits hold it, so it must never change.
pub(super) fn content_of(picture: &Path) -> Option<String> {
    let file = File::open(picture).ok()?;
    let (length, mut digest) = (file.metadata().ok()?.len(), md5::Context::new());
    let mut excerpt = vec![0; length.min(4096) as usize];
    for index in 0..16 {
        let offset = (length - excerpt.len() as u64) * index / 15;
        system::read_at(&file, &mut excerpt, offset).ok()?;
        digest.consume(&excerpt);
    }
    Some(format!("{:x}", digest.finalize()))
}

/// The copies that may be of one picture.
pub(super) struct Copies {
    folder: PathBuf,
    owner: Owner,
    /// The name of the picture's own file of edits.
    own_name: String,
}

impl Copies {
    pub fn of(folders: &Folders, picture: &Path) -> Option<Self> {
        let facts = picture.metadata().ok().filter(|facts| facts.is_file())?;
        Some(Self {
            folder: folders.data.join("copies").join(facts.len().to_string()),
            owner: Owner { path: picture.canonicalize().ok()?.into(), number: system::file_number(&facts) },
            own_name: folders.own_edits_file(picture).file_name()?.to_string_lossy().into(),
        })
    }

    pub fn may_exist(&self) -> bool {
        self.folder.is_dir()
    }

    pub fn write(&self, content: &str, text: &str) -> Result<()> {
        let owner = serde_json::to_string(&self.owner).map_err(std::io::Error::from)?;
        write_whole(&self.own_file(content), &format!("{HEADING}{owner}\n{text}"))
    }

    fn own_file(&self, content: &str) -> PathBuf {
        self.folder.join(format!("{content}-{}", self.own_name))
    }

    /// The copy that was made for this picture at this path, and the likeliest of those whose picture
    /// has left its path. One whose picture is still in place belongs to a twin. If the second is
    /// given beside the first, it is the newer, and the file has come back from elsewhere.
    pub fn find(&self, content: &str) -> (Option<EditCopy>, Option<EditCopy>) {
        let (mut own, mut departed) = (None, Vec::new());
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            let is_alike = entry.file_name().as_encoded_bytes().starts_with(content.as_bytes());
            let Some((owner, copy)) = is_alike.then(|| self.read(entry.path())).flatten() else { continue };
            if owner.path == self.owner.path {
                own = Some(copy);
            } else if content_of(owner.path.as_ref()).is_none_or(|there| there != content) {
                departed.push(copy);
            }
        }
        departed.retain(|copy| own.as_ref().is_none_or(|own| copy.is_same_file && copy.saved > own.saved));
        (own, departed.into_iter().max_by_key(|copy| (copy.is_same_file, copy.is_same_name, copy.saved)))
    }

    fn read(&self, file: PathBuf) -> Option<(Owner, EditCopy)> {
        let whole = read_text(&file).ok()?;
        let (owner, text) = whole.strip_prefix(HEADING)?.split_once('\n')?;
        let owner: Owner = serde_json::from_str(owner).ok()?;
        let copy = EditCopy {
            text: text.into(),
            is_same_file: owner.number.is_some() && owner.number == self.owner.number,
            has_departed: owner.path != self.owner.path,
            is_same_name: Path::new(&owner.path).file_name() == Path::new(&self.owner.path).file_name(),
            saved: file.metadata().and_then(|facts| facts.modified()).ok(),
            file,
        };
        Some((owner, copy))
    }
}
