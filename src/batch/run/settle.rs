//! Tells the files that have stopped growing from those that are still being written.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::batch::plan::scan::SourceFile;
use crate::batch::records::file_fingerprint::FileStat;

/// A file is taken to be whole once it has stayed the same for this long.
pub(in crate::batch) const SETTLE_TIME: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(in crate::batch) struct SettleTracker {
    files: HashMap<PathBuf, LastChange>,
}

#[derive(Clone, Copy)]
struct LastChange {
    stat: Option<FileStat>,
    /// By this machine's clock, since a file server's may differ.
    seen_at: Instant,
}

impl SettleTracker {
    pub fn observe(&mut self, listing: &[SourceFile], now: Instant) {
        let mut files = HashMap::with_capacity(listing.len());
        for file in listing {
            let stat = file.stat.clone().ok();
            let change = match self.files.get(&file.path) {
                Some(&known) if known.stat == stat => known,
                _ => LastChange { stat, seen_at: now },
            };
            files.insert(file.path.clone(), change);
        }
        self.files = files;
    }

    pub fn has_settled(&self, file: &SourceFile, now: Instant) -> bool {
        self.files.get(&file.path).is_some_and(|change| now - change.seen_at >= SETTLE_TIME)
    }
}
