//! Tells whether a file is still as it was, without reading it all.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use crate::system;

/// A sample is this many blocks, spread evenly. A file that is no larger is read whole.
const BLOCKS: u64 = 16;
const BLOCK: u64 = 4096;

/// What the disk says about a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::batch) struct FileStat {
    pub bytes: u64,
    /// In nanoseconds from 1970.
    pub modified: i64,
    /// When the file was last changed in any way. Unlike `modified`, no program can set it back.
    pub touched: i64,
}

impl FileStat {
    pub fn of(facts: &Metadata) -> Self {
        let modified = match facts.modified().unwrap_or(UNIX_EPOCH).duration_since(UNIX_EPOCH) {
            Ok(after) => after.as_nanos() as i64,
            Err(before) => (before.duration().as_nanos() as i64).wrapping_neg(),
        };
        Self { bytes: facts.len(), modified, touched: system::change_time(facts) }
    }

    /// Whether the two agree in all that survives a move to another disk.
    pub fn resembles(self, other: Self) -> bool {
        (self.bytes, self.modified) == (other.bytes, other.modified)
    }
}

/// A stat, and a checksum of a sample for when the stat leaves doubt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::batch) struct FileFingerprint {
    #[serde(flatten)]
    pub stat: FileStat,
    sample: u32,
}

impl FileFingerprint {
    pub fn of(file: &File) -> io::Result<Self> {
        let stat = FileStat::of(&file.metadata()?);
        let (mut sum, mut buffer) = (crc32fast::Hasher::new(), [0; BLOCK as usize]);
        let stride = BLOCK.max(stat.bytes.saturating_sub(BLOCK) / (BLOCKS - 1));
        for offset in (0..BLOCKS).map(|index| index * stride).take_while(|&offset| offset < stat.bytes) {
            let block = &mut buffer[..BLOCK.min(stat.bytes - offset) as usize];
            system::read_at(file, block, offset)?;
            sum.update(block);
        }
        Ok(Self { stat, sample: sum.finalize() })
    }

    /// Whether the file at `path`, whose stat is `now`, is the one that was sealed.
    pub fn holds(&self, path: &Path, now: FileStat) -> bool {
        // A move or a new owner touches a file, and so does an editor that keeps its date.
        let same_sample =
            || File::open(path).and_then(|file| Self::of(&file)).is_ok_and(|seal| seal.sample == self.sample);
        self.stat == now || (self.stat.resembles(now) && same_sample())
    }
}
