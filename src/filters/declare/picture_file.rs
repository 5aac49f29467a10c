//! A picture file that a parameter names, such as a mask's.

use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::base::error::{InFile, Result};
use crate::base::memo::Memo;
use crate::codec;
use crate::colour::{ColourSpace, Profile};
use crate::graph::SidePicture;
use crate::raster::Layout;

/// A picture upright, and then halved again and again.
pub(crate) type Levels = Arc<[SidePicture]>;

/// Its headers have been checked. Its pixels are read when a job first needs them, and then kept,
/// so that a batch reads them once.
pub(crate) struct PictureFile {
    pub path: PathBuf,
    pub checksum: u32,
    pub layout: Layout,
    pub colour: ColourSpace,
    /// For what steps work out from its pixels.
    pub memo: Memo,
    levels: Mutex<Option<Levels>>,
}

impl PictureFile {
    pub fn open(path: &Path) -> Result<Self> {
        let picture = codec::open(path, None)?;
        let profile = picture.metadata.icc.and_then(|icc| Profile::parse(icc).ok());
        Ok(Self {
            path: std::path::absolute(path)?,
            checksum: checksum(path).in_file(path)?,
            colour: ColourSpace::new(profile, picture.shape.layout),
            layout: picture.shape.layout,
            memo: Memo::new(),
            levels: Mutex::default(),
        })
    }

    /// The pixels, from `load` unless they have been read before.
    pub fn levels(&self, load: impl FnOnce(&Path) -> Result<Levels>) -> Result<Levels> {
        let mut levels = self.levels.lock();
        if let Some(levels) = &*levels {
            return Ok(levels.clone());
        }
        Ok(levels.insert(load(&self.path)?).clone())
    }
}

fn checksum(path: &Path) -> std::io::Result<u32> {
    let (mut file, mut hasher) =
        (BufReader::with_capacity(1 << 16, File::open(path)?), crc32fast::Hasher::new());
    loop {
        let bytes = file.fill_buf()?;
        if bytes.is_empty() {
            return Ok(hasher.finalize());
        }
        hasher.update(bytes);
        let length = bytes.len();
        file.consume(length);
    }
}

impl PartialEq for PictureFile {
    fn eq(&self, other: &Self) -> bool {
        (&self.path, self.checksum) == (&other.path, other.checksum)
    }
}

impl fmt::Debug for PictureFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path.fmt(f)
    }
}
