//! Where each row of MCUs begins.
//!
//! A row can be decoded once its checkpoints are known. A reader that lacks them skips ahead from the
//! nearest that are known, which is the only part of the work that is done in turn.

use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;

use super::frame::Frame;
use super::scan::Checkpoint;
use super::walk::Walk;
use crate::base::control::Control;
use crate::base::error::Result;

/// All readings of a file share one, so that no stretch is skipped twice.
pub struct RowIndex {
    pub(super) frame: Frame,
    /// For each row, a checkpoint for each scan.
    rows: Vec<OnceLock<Vec<Checkpoint>>>,
    skipping: Mutex<()>,
}

impl RowIndex {
    pub fn new(frame: Frame) -> Self {
        let mut rows = vec![OnceLock::new(); frame.grid.height + 1];
        rows[0] = vec![Checkpoint::default(); frame.scans.len()].into();
        Self { frame, rows, skipping: Mutex::new(()) }
    }

    pub(super) fn note(&self, walk: &Walk) {
        self.rows[walk.row].get_or_init(|| walk.checkpoints());
    }

    pub(super) fn walk_from_top(&self) -> Walk {
        Walk::new(&self.frame, 0, self.nearest(0).1)
    }

    pub(super) fn walk_from(&self, row: usize, control: &Control) -> Result<Walk> {
        loop {
            if let Some(checkpoints) = self.rows[row].get() {
                return Ok(Walk::new(&self.frame, row, checkpoints));
            }
            // The thread that is skipping may pass this row long before it lets go.
            let Some(_turn) = self.skipping.try_lock_for(Duration::from_micros(100)) else { continue };
            let mut walk = Walk::towards(&self.frame, row, self.nearest(row))?;
            self.note(&walk);
            while walk.row < row {
                control.check()?;
                walk.skip_row(&self.frame)?;
                self.note(&walk);
            }
            return Ok(walk);
        }
    }

    fn nearest(&self, row: usize) -> (usize, &[Checkpoint]) {
        let known = (0..=row).rev().find_map(|earlier| Some((earlier, &self.rows[earlier].get()?[..])));
        known.expect("the first row is known")
    }
}
