//! The way down a picture's rows of MCUs, through all its scans.

use std::ops::Range;

use super::entropy::CoefficientBatch;
use super::frame::{Frame, Scale};
use super::progressive::{self, Present};
use super::scan::{Checkpoint, ScanCursor};
use super::sequential;
use crate::base::error::Result;
use crate::codec::formats::jpeg::tables::BATCH_BLOCKS;

const EMPTY: CoefficientBatch = [[0; BATCH_BLOCKS]; 64];

pub struct Walk {
    /// The row of MCUs that comes next.
    pub row: usize,
    cursors: Vec<ScanCursor>,
    /// For one group, or in a progressive picture for all the groups of a row.
    batches: Vec<CoefficientBatch>,
    present: Vec<Present>,
}

impl Walk {
    /// `from` has a checkpoint for each scan.
    pub fn new(frame: &Frame, row: usize, from: &[Checkpoint]) -> Self {
        let count = frame.batches_in_a_group * if frame.is_progressive { frame.groups_in_a_row() } else { 1 };
        let cursors = frame.scans.iter().zip(from).map(|(scan, &from)| ScanCursor::new(scan, from)).collect();
        Self { row, cursors, batches: vec![EMPTY; count], present: vec![[0; BATCH_BLOCKS]; count] }
    }

    /// Starts at `row`, or as near above it as restart markers lead from the checkpoints of row `known`.
    pub fn towards(frame: &Frame, row: usize, (known, from): (usize, &[Checkpoint])) -> Result<Self> {
        let width = frame.grid.width;
        if !frame.is_progressive
            && let Some((mcu, from)) = sequential::jump(frame, (known * width, from[0]), row * width)?
        {
            let mut walk = Self::new(frame, mcu.div_ceil(width), &[from]);
            for first in (mcu..walk.row * width).step_by(BATCH_BLOCKS) {
                let count = BATCH_BLOCKS.min(walk.row * width - first);
                sequential::decode::<false>(&mut walk.cursors[0], frame, count, &mut walk.batches)?;
            }
            return Ok(walk);
        }
        Ok(Self::new(frame, known, from))
    }

    pub fn checkpoints(&self) -> Vec<Checkpoint> {
        self.cursors.iter().map(ScanCursor::checkpoint).collect()
    }

    pub fn skip_row(&mut self, frame: &Frame) -> Result<()> {
        self.decode_row(frame, Scale::Eighth, 0..0, |_, _| {})
    }

    /// Gives `take` the number and the batches of each group in `wanted`, which it must leave all zero.
    pub fn decode_row(
        &mut self,
        frame: &Frame,
        scale: Scale,
        wanted: Range<usize>,
        mut take: impl FnMut(usize, &mut [CoefficientBatch]),
    ) -> Result<()> {
        let Self { cursors, batches, present, .. } = self;
        if frame.is_progressive {
            present.fill([0; BATCH_BLOCKS]);
            for scan in frame.scans.iter().zip(cursors) {
                match scale {
                    Scale::Whole => progressive::decode::<true>(scan, frame, self.row, batches, present)?,
                    Scale::Eighth => progressive::decode::<false>(scan, frame, self.row, batches, present)?,
                }
            }
            for (group, batches) in batches.chunks_mut(frame.batches_in_a_group).enumerate() {
                if wanted.contains(&group) {
                    take(group, batches);
                } else if scale == Scale::Whole {
                    batches.fill(EMPTY);
                }
            }
        } else {
            for group in 0..frame.groups_in_a_row() {
                let count = BATCH_BLOCKS.min(frame.grid.width - group * BATCH_BLOCKS);
                if scale == Scale::Whole && wanted.contains(&group) {
                    sequential::decode::<true>(&mut cursors[0], frame, count, batches)?;
                } else {
                    sequential::decode::<false>(&mut cursors[0], frame, count, batches)?;
                }
                if wanted.contains(&group) {
                    take(group, batches);
                }
            }
            // Damage may show only at the marker, which the next row's reader may jump over.
            if self.row + 1 < frame.grid.height {
                cursors[0].restart_if_due(&frame.scans[0])?;
            }
        }
        self.row += 1;
        Ok(())
    }
}
