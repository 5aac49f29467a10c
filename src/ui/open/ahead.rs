//! The picture that an arrow key would open next, loaded before it is asked for. It reads the disk.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::neighbour::find_neighbour;
use crate::base::error::Result;
use crate::codec;
use crate::preview::Document;
use crate::recipe::InputSettings;

/// A larger picture is not loaded ahead, as it would take memory and scratch space from the open one.
const MOST_BYTES: usize = 160 << 20;

/// A move through a folder by the arrow keys.
#[derive(PartialEq)]
pub(super) struct Walk {
    pub from: PathBuf,
    pub places: isize,
    /// The pictures that it passes over.
    pub hidden: Arc<HashSet<PathBuf>>,
}

impl Walk {
    pub fn end(&self) -> Result<Option<PathBuf>> {
        find_neighbour(&self.from, self.places, &self.hidden)
    }

    fn folder_time(&self) -> Option<SystemTime> {
        self.from.parent()?.metadata().ok()?.modified().ok()
    }
}

pub(super) struct Ahead {
    pub document: Arc<Document>,
    walk: Walk,
    folder_time: Option<SystemTime>,
}

impl Ahead {
    pub fn load(walk: Walk, scratch: &Path) -> Result<Option<Self>> {
        let folder_time = walk.folder_time();
        let Some(next) = walk.end()? else { return Ok(None) };
        if codec::open(&next, None)?.shape.bytes() > MOST_BYTES {
            return Ok(None);
        }
        Ok(Some(Self {
            document: Document::open(&next, InputSettings::default(), scratch)?,
            walk,
            folder_time,
        }))
    }

    /// Whether it is that file, as the file now is.
    pub fn is(&self, path: &Path) -> bool {
        let picture = &self.document.picture;
        picture.path == path && picture.has_its_name() && self.document.outcome().is_none_or(Result::is_ok)
    }

    /// Whether a walk surely ends at it, which spares listing a large folder.
    pub fn ends(&self, walk: &Walk) -> bool {
        self.walk == *walk
            && self.folder_time.is_some()
            && self.folder_time == walk.folder_time()
            && self.is(&self.document.picture.path)
    }
}
