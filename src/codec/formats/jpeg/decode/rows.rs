//! Decodes rows of pixels in order, from any checkpoint.

use std::ops::Range;
use std::sync::Arc;

use super::colour::{enlarge, interleave, ycbcr_to_rgb};
use super::frame::{Plane, Scale};
use super::idct;
use super::index::RowIndex;
use super::walk::Walk;
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::codec::formats::jpeg::tables::BATCH_BLOCKS;
use crate::codec::samples::channel::{ChannelIndex, copy_channel};
use crate::raster::RowReader;

pub struct FrameRows {
    index: Arc<RowIndex>,
    scale: Scale,
    walk: Walk,
    columns: Range<usize>,
    next_row: usize,
    between: Box<idct::InverseScratch>,
    rings: Vec<SampleRing>,
    sums: Vec<u16>,
}

/// The latest samples of a plane: one row of MCUs, or two if interpolation looks across them.
struct SampleRing {
    samples: Vec<u8>,
    stride: usize,
    rows: usize,
    enlarged: Vec<u8>,
}

impl SampleRing {
    fn start(&self, y: usize) -> usize {
        y % self.rows * self.stride
    }
}

impl FrameRows {
    pub fn from_top(index: Arc<RowIndex>, scale: Scale) -> Self {
        let (whole, walk) = (scale.of(index.frame.size).rect(), index.walk_from_top());
        Self::new(index, scale, whole, walk)
    }

    /// `walk` is at the first row of MCUs that `rect` depends on.
    pub(super) fn new(index: Arc<RowIndex>, scale: Scale, rect: Rect, walk: Walk) -> Self {
        let (frame, side) = (&index.frame, scale.block_side());
        let ring = |plane: &Plane| {
            let stride = frame.groups_in_a_row() * BATCH_BLOCKS * plane.sampling.width * side;
            let rows = plane.sampling.height * side * (1 + frame.reach(scale));
            let enlarged =
                if plane.ratio.area() > 1 { vec![0; stride * plane.ratio.width] } else { Vec::new() };
            SampleRing { samples: vec![0; stride * rows], stride, rows, enlarged }
        };
        let rings = frame.planes.iter().map(ring).collect();
        let (columns, next_row) = (rect.columns(), rect.y);
        Self { index, scale, walk, columns, next_row, between: Box::default(), rings, sums: Vec::new() }
    }

    fn decode_mcu_row(&mut self) -> Result<()> {
        let (frame, side, row) = (&self.index.frame, self.scale.block_side(), self.walk.row);
        // Interpolation reaches two pixels to each side.
        let group_width = BATCH_BLOCKS * frame.mcu.width * side;
        let wanted =
            self.columns.start.saturating_sub(2) / group_width..(self.columns.end + 2).div_ceil(group_width);
        self.walk.decode_row(frame, self.scale, wanted, |group, batches| {
            for (plane, ring) in frame.planes.iter().zip(&mut self.rings) {
                let (across, down) = (plane.sampling.width, plane.sampling.height);
                for (index, batch) in batches[plane.first_batch..][..across * down].iter_mut().enumerate() {
                    let y = side * (row * down + index / across);
                    let start = ring.start(y) + side * BATCH_BLOCKS * (group * across + index % across);
                    let out = &mut ring.samples[start..];
                    match self.scale {
                        Scale::Whole => {
                            idct::inverse(batch, &plane.quantiser, &mut self.between, out, ring.stride)
                        }
                        Scale::Eighth => idct::means(batch, &plane.quantiser, out),
                    }
                }
            }
        })?;
        self.index.note(&self.walk);
        Ok(())
    }

    fn assemble(&mut self, out: &mut [u8]) {
        let (frame, y) = (&self.index.frame, self.next_row);
        let mut rows = [&[][..]; 4];
        for ((plane, ring), row) in frame.planes.iter().zip(&mut self.rings).zip(&mut rows) {
            let size = self.scale.of(plane.size);
            let near = y / plane.ratio.height;
            let lower = y % 2 == 1;
            let far = match (plane.ratio.height, lower) {
                (2, true) => (near + 1).min(size.height - 1),
                (2, false) => near.saturating_sub(1),
                _ => near,
            };
            let own = [ring.start(near), ring.start(far)].map(|start| &ring.samples[start..][..size.width]);
            *row = if plane.ratio.area() == 1 {
                &own[0][self.columns.clone()]
            } else {
                enlarge(plane.ratio, own, lower, &mut self.sums, &mut ring.enlarged);
                &ring.enlarged[self.columns.clone()]
            };
        }
        match frame.planes.len() {
            1 => out.copy_from_slice(rows[0]),
            3 if frame.ycbcr => ycbcr_to_rgb(rows[0], rows[1], rows[2], out),
            3 => interleave(rows[0], rows[1], rows[2], out),
            of => {
                for (index, row) in rows[..of].iter().enumerate() {
                    copy_channel(1, (row, ChannelIndex::ONLY), (out, ChannelIndex { index, of }))
                }
            }
        }
    }
}

impl RowReader for FrameRows {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        let frame = &self.index.frame;
        let (reach, last_row) = (frame.reach(self.scale), self.scale.of(frame.size).height - 1);
        let mcu_rows = frame.mcu.height * self.scale.block_side();
        for out in out.chunks_exact_mut(self.columns.len() * self.rings.len()) {
            while self.walk.row * mcu_rows <= (self.next_row + reach).min(last_row) {
                self.decode_mcu_row()?;
            }
            self.assemble(out);
            self.next_row += 1;
        }
        Ok(())
    }
}
