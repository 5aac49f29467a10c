//! Tells whether a file is still as it was, without reading it all.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use crate::system;

/// The checksum covers this many excerpts, spread evenly. A file that is no larger is read whole.
const EXCERPTS: u64 = 16;
const EXCERPT_BYTES: u64 = 4096;
/// The steps in which file times are kept, in nanoseconds: by FAT and zip, tar and HFS+, exFAT,
/// many copying programs, and NTFS and SMB.
const CLOCK_TICKS: [i64; 6] = [2_000_000_000, 1_000_000_000, 10_000_000, 1_000_000, 1000, 100];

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
    pub fn of(metadata: &Metadata) -> Self {
        let modified = match metadata.modified().unwrap_or(UNIX_EPOCH).duration_since(UNIX_EPOCH) {
            Ok(after) => after.as_nanos() as i64,
            Err(before) => (before.duration().as_nanos() as i64).wrapping_neg(),
        };
        Self { bytes: metadata.len(), modified, touched: system::change_time(metadata) }
    }

    pub fn at(path: &Path) -> io::Result<Self> {
        Ok(Self::of(&path.metadata()?))
    }

    /// Whether this agrees with `earlier` in all that survives a copy to another disk or an archive,
    /// either of which may round a time up or down.
    pub fn resembles(self, earlier: Self) -> bool {
        let tick = CLOCK_TICKS.into_iter().find(|tick| self.modified % tick == 0).unwrap_or(1);
        self.bytes == earlier.bytes && self.modified.abs_diff(earlier.modified) < tick as u64
    }
}

/// A file's size and times, and a checksum for when those leave doubt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::batch) struct FileFingerprint {
    #[serde(flatten)]
    pub stat: FileStat,
    #[serde(rename = "sample")]
    checksum: u32,
}

impl FileFingerprint {
    pub fn of(file: &File) -> io::Result<Self> {
        let stat = FileStat::of(&file.metadata()?);
        let stride = EXCERPT_BYTES.max(stat.bytes.saturating_sub(EXCERPT_BYTES) / (EXCERPTS - 1));
        let mut hasher = crc32fast::Hasher::new();
        let mut buffer = [0; EXCERPT_BYTES as usize];
        for offset in (0..EXCERPTS).map(|index| index * stride).take_while(|&offset| offset < stat.bytes) {
            let excerpt = &mut buffer[..EXCERPT_BYTES.min(stat.bytes - offset) as usize];
            system::read_at(file, excerpt, offset)?;
            hasher.update(excerpt);
        }
        Ok(Self { stat, checksum: hasher.finalize() })
    }

    pub fn at(path: &Path) -> io::Result<Self> {
        Self::of(&File::open(path)?)
    }

    /// Whether this is the fingerprint of the file at `path`, of which the disk says `now`.
    pub fn matches(&self, path: &Path, now: FileStat) -> bool {
        if self.stat == now {
            return true;
        }
        // A move or a new owner touches a file, and so does an editor that keeps its date.
        now.resembles(self.stat) && self.matches_contents(path)
    }

    /// Whether the file at `path` has this size and checksum, whatever its times.
    pub fn matches_contents(&self, path: &Path) -> bool {
        Self::at(path)
            .is_ok_and(|other| other.stat.bytes == self.stat.bytes && other.checksum == self.checksum)
    }
}
