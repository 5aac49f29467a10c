//! Decodes rows of pixels in order, from any checkpoint.

use std::ops::Range;
use std::sync::Arc;

use super::colour::{enlarge, is_interpolated, ycbcr_to_rgb};
use super::entropy::CoefficientBatch;
use super::idct;
use super::scan::{self, Checkpoint, Scan, ScanComponent, ScanCursor};
use crate::base::error::Result;
use crate::codec::formats::jpeg::tables::BATCH_BLOCKS;
use crate::codec::samples::channel::{ChannelIndex, copy_channel};
use crate::raster::{Depth, RowReader};

pub struct BaselineRows {
    scan: Arc<Scan>,
    walk: ScanCursor,
    columns: Range<usize>,
    next_row: usize,
    next_mcu_row: usize,
    batches: Vec<CoefficientBatch>,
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

impl Scan {
    /// How many rows above and below its own a row of pixels depends on.
    pub(super) fn reach(&self) -> usize {
        self.planes
            .iter()
            .any(|plane| plane.ratio.height == 2 && is_interpolated(plane.ratio, plane.size.width))
            .into()
    }

    /// The first row of MCUs that a row of pixels depends on.
    pub(super) fn first_mcu_row(&self, y: usize) -> usize {
        y.saturating_sub(self.reach()) / self.mcu.height
    }
}

impl BaselineRows {
    pub fn from_top(scan: Scan) -> Self {
        let columns = 0..scan.stream.size.width;
        Self::new(Arc::new(scan), columns, 0, Checkpoint::default())
    }

    /// `from` is the checkpoint of the first row of MCUs that row `top` depends on.
    pub(super) fn new(scan: Arc<Scan>, columns: Range<usize>, top: usize, from: Checkpoint) -> Self {
        let ring = |plane: &ScanComponent| {
            let stride = scan.grid.width.next_multiple_of(BATCH_BLOCKS) * plane.sampling.width * 8;
            let rows = plane.sampling.height * 8 * (1 + scan.reach());
            let enlarged =
                if plane.ratio.area() > 1 { vec![0; stride * plane.ratio.width] } else { Vec::new() };
            SampleRing { samples: vec![0; stride * rows], stride, rows, enlarged }
        };
        let rings = scan.planes.iter().map(ring).collect();
        let next_mcu_row = scan.first_mcu_row(top);
        let walk = ScanCursor::new(&scan, next_mcu_row, from);
        let batches = vec![[[0; BATCH_BLOCKS]; 64]; scan.batches()];
        Self {
            scan,
            walk,
            columns,
            next_row: top,
            next_mcu_row,
            batches,
            between: Box::default(),
            rings,
            sums: Vec::new(),
        }
    }

    /// Fills `out` with the next rows, and tells `reached` the checkpoint of each row of MCUs on the way.
    pub(super) fn read(&mut self, out: &mut [u8], reached: impl Fn(usize, &ScanCursor)) -> Result<()> {
        let reach = self.scan.reach();
        let height = self.scan.stream.size.height;
        for out in out.chunks_exact_mut(self.columns.len() * self.rings.len()) {
            while self.next_mcu_row * self.scan.mcu.height <= (self.next_row + reach).min(height - 1) {
                self.decode_mcu_row()?;
                reached(self.next_mcu_row, &self.walk);
            }
            self.assemble(out);
            self.next_row += 1;
        }
        Ok(())
    }

    fn decode_mcu_row(&mut self) -> Result<()> {
        let scan = &*self.scan;
        for first in (0..scan.grid.width).step_by(BATCH_BLOCKS) {
            let count = BATCH_BLOCKS.min(scan.grid.width - first);
            // Interpolation reaches two pixels to each side.
            let left = first * scan.mcu.width;
            let right = (first + count) * scan.mcu.width;
            if right + 2 <= self.columns.start || left >= self.columns.end + 2 {
                scan::skip(&mut self.walk, scan, count)?;
                continue;
            }
            scan::decode(&mut self.walk, scan, count, &mut self.batches)?;
            let mut batches = self.batches.iter_mut();
            for (plane, ring) in scan.planes.iter().zip(&mut self.rings) {
                let across = plane.sampling.width;
                let down = plane.sampling.height;
                for (index, batch) in batches.by_ref().take(across * down).enumerate() {
                    let y = 8 * (self.next_mcu_row * down + index / across);
                    let start = ring.start(y) + 8 * (first * across + index % across * BATCH_BLOCKS);
                    idct::inverse(
                        batch,
                        &plane.quantiser,
                        &mut self.between,
                        &mut ring.samples[start..],
                        ring.stride,
                    );
                }
            }
        }
        self.next_mcu_row += 1;
        Ok(())
    }

    fn assemble(&mut self, out: &mut [u8]) {
        let y = self.next_row;
        let mut rows = [&[][..]; 4];
        for ((plane, ring), row) in self.scan.planes.iter().zip(&mut self.rings).zip(&mut rows) {
            let near = y / plane.ratio.height;
            let lower = y % 2 == 1;
            let far = match (plane.ratio.height, lower) {
                (2, true) => (near + 1).min(plane.size.height - 1),
                (2, false) => near.saturating_sub(1),
                _ => near,
            };
            let own =
                [ring.start(near), ring.start(far)].map(|start| &ring.samples[start..][..plane.size.width]);
            *row = if plane.ratio.area() == 1 {
                &own[0][self.columns.clone()]
            } else {
                enlarge(plane.ratio, own, lower, &mut self.sums, &mut ring.enlarged);
                &ring.enlarged[self.columns.clone()]
            };
        }
        match self.scan.planes.len() {
            1 => out.copy_from_slice(rows[0]),
            3 if self.scan.stream.ycbcr => ycbcr_to_rgb(rows[0], rows[1], rows[2], out),
            of => {
                for (index, row) in rows[..of].iter().enumerate() {
                    copy_channel(Depth::U8, (row, ChannelIndex::ONLY), (out, ChannelIndex { index, of }))
                }
            }
        }
    }
}

impl RowReader for BaselineRows {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        self.read(out, |_, _| {})
    }
}
