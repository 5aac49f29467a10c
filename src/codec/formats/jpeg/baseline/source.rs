//! Random access to a scan.
//!
//! A row of MCUs can be decoded once its checkpoint is known. A reader that lacks one skips ahead
//! to it from the nearest that is known, which is the only part of the work that is done in turn.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;

use super::rows::BaselineRows;
use super::scan::{self, Checkpoint, Scan, ScanCursor};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::raster::Source;

pub struct IndexedScan {
    scan: Arc<Scan>,
    checkpoints: Vec<OnceLock<Checkpoint>>,
    /// This lock is held while skipping, so that no stretch is skipped twice.
    skipping: Mutex<()>,
    control: Arc<Control>,
}

impl IndexedScan {
    pub fn new(scan: Scan, control: Arc<Control>) -> Self {
        let mut checkpoints = vec![OnceLock::new(); scan.grid.height + 1];
        checkpoints[0] = Checkpoint::default().into();
        Self { scan: Arc::new(scan), checkpoints, skipping: Mutex::new(()), control }
    }

    fn note(&self, row: usize, walk: &ScanCursor) {
        self.checkpoints[row].get_or_init(|| walk.checkpoint());
    }

    fn checkpoint(&self, row: usize) -> Result<Checkpoint> {
        loop {
            if let Some(checkpoint) = self.checkpoints[row].get() {
                return Ok(*checkpoint);
            }
            // The thread that is skipping may pass this row long before it lets go.
            let Some(_turn) = self.skipping.try_lock_for(Duration::from_micros(100)) else { continue };
            let known =
                (0..=row).rev().find_map(|earlier| Some((earlier, *self.checkpoints[earlier].get()?)));
            let (first, from) = known.unwrap_or_default();
            let mut walk = ScanCursor::new(&self.scan, first, from);
            for next in first + 1..=row {
                self.control.check()?;
                scan::skip(&mut walk, &self.scan, self.scan.grid.width)?;
                self.note(next, &walk);
            }
        }
    }
}

impl Source for IndexedScan {
    fn block_size(&self) -> Size {
        // With interpolated chroma each read decodes two rows of MCUs too many, so reads should be tall.
        let width = self.scan.stream.size.width;
        let rows = self.scan.mcu.height;
        let count = if self.scan.reach() == 0 { 1 } else { ((4 << 20) / (3 * width * rows)).clamp(1, 8) };
        Size::new(width, rows << count.ilog2())
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let from = self.checkpoint(self.scan.first_mcu_row(rect.y))?;
        BaselineRows::new(self.scan.clone(), rect.columns(), rect.y, from)
            .read(out, |row, walk| self.note(row, walk))
    }
}
