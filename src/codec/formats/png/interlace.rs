//! Puts an interlaced picture's rows in order.
//!
//! The first six passes make up the even rows, and wait in stores. The seventh is the odd rows,
//! whole and in order, so it streams.

use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::raster::{Buffer, RowReader, Shape, Sink, Source, Store};
use crate::system::Workspace;

/// Where a pass has its first pixel, and the steps between its pixels.
#[derive(Clone, Copy)]
struct PassGrid {
    left: usize,
    top: usize,
    across: usize,
    down: usize,
}

const EARLY_PASSES: [PassGrid; 6] = [
    PassGrid { left: 0, top: 0, across: 8, down: 8 },
    PassGrid { left: 4, top: 0, across: 8, down: 8 },
    PassGrid { left: 0, top: 4, across: 4, down: 8 },
    PassGrid { left: 2, top: 0, across: 4, down: 4 },
    PassGrid { left: 0, top: 2, across: 2, down: 4 },
    PassGrid { left: 1, top: 0, across: 2, down: 2 },
];

struct StoredPass {
    grid: PassGrid,
    shape: Shape,
    store: Store,
}

pub struct Deinterlaced {
    shape: Shape,
    passes: Vec<StoredPass>,
    rows: Box<dyn RowReader>,
    next_row: usize,
    buffer: Buffer,
}

/// How many of `first`, `first + step` and so on come before `end`.
fn count(first: usize, step: usize, end: usize) -> usize {
    end.saturating_sub(first).div_ceil(step)
}

impl Deinterlaced {
    pub fn new(shape: Shape, mut rows: Box<dyn RowReader>, workspace: &Workspace) -> Result<Self> {
        let mut passes = Vec::new();
        let mut buffer = Buffer::default();
        for grid in EARLY_PASSES {
            let PassGrid { left, top, across, down } = grid;
            let size = Size::new(count(left, across, shape.size.width), count(top, down, shape.size.height));
            let pass = Shape { size, ..shape };
            if size.area() == 0 {
                continue;
            }
            // The shares add up to half of the budget, but a small picture never needs a scratch file.
            let memory = (workspace.memory / (across * down)).max(1 << 16);
            let store = Store::new(pass, &Workspace { memory, ..workspace.clone() })?;
            for band in size.rect().tiles(Size::new(size.width, (2usize << 20).div_ceil(pass.row_bytes()))) {
                workspace.control.check()?;
                let pixels = buffer.reuse(band.height * pass.row_bytes());
                for row in pixels.chunks_mut(pass.row_bytes()) {
                    rows.read_rows(row)?;
                }
                store.write(band.y, pixels)?;
            }
            passes.push(StoredPass { grid, shape: pass, store });
        }
        Ok(Self { shape, passes, rows, next_row: 0, buffer })
    }
}

impl RowReader for Deinterlaced {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        let pixel = self.shape.layout.bytes();
        let stride = self.shape.row_bytes();
        let first = self.next_row;
        let end = self.next_row + out.len() / stride;
        for StoredPass { grid, shape: pass, store } in &self.passes {
            let PassGrid { left, top, across, down } = *grid;
            let rect = Rect::spanning(0..pass.size.width, count(top, down, first)..count(top, down, end));
            if rect.height == 0 {
                continue;
            }
            let pixels = self.buffer.reuse(rect.area() * pixel);
            store.read(rect, pixels)?;
            for (y, row) in rect.rows().zip(pixels.chunks_exact(pass.row_bytes())) {
                let out = &mut out[(top + y * down - first) * stride..][left * pixel..stride];
                for (out, stored) in out.chunks_mut(across * pixel).zip(row.chunks_exact(pixel)) {
                    out[..pixel].copy_from_slice(stored);
                }
            }
        }
        self.next_row = end;
        for odd_row in out.chunks_mut(stride).skip(1 - first % 2).step_by(2) {
            self.rows.read_rows(odd_row)?;
        }
        Ok(())
    }
}
