//! Cuts a picture into square tiles as its bands arrive, and halves it into a pyramid on the way.
//!
//! Each level holds only the rows of tiles that are partly filled. Whichever thread completes one
//! hands out its tiles and passes their halves down, so no thread waits for another.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::pool::{ScratchPool, each_block};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::raster::{Buffer, Layout, Shape, Source, Store, halve_into};
use crate::system::Workspace;

pub struct TileBlock<'a> {
    /// 0 is the full size.
    pub level: usize,
    pub column: usize,
    pub row: usize,
    /// Its place in a fixed order over all levels, close to the order in which tiles are ready.
    pub number: usize,
    /// Tiles at the right and bottom edges are smaller.
    pub shape: Shape,
    pub pixels: &'a mut [u8],
}

type Take<'a> = &'a (dyn Fn(TileBlock) -> Result<()> + Sync);

pub struct Tiler {
    layout: Layout,
    side: usize,
    /// How far each tile reaches into its neighbours.
    overlap: usize,
    levels: Vec<Size>,
    /// For each level and row of tiles, the number of its first tile.
    numbers: Vec<Vec<usize>>,
    filling: Mutex<HashMap<(usize, usize), Arc<TileRow>>>,
    buffers: ScratchPool<[Buffer; 2]>,
    workspace: Workspace,
}

struct TileRow {
    store: Store,
    missing_pixels: AtomicUsize,
}

impl Tiler {
    /// Levels are added until one is at most `smallest` a side. `side` is even.
    pub fn new(shape: Shape, side: usize, overlap: usize, smallest: usize, workspace: &Workspace) -> Self {
        let halve = |size: &Size| (size.width.max(size.height) > smallest).then(|| size.at_level(1));
        let levels: Vec<Size> = std::iter::successors(Some(shape.size), halve).collect();
        let mut numbers = vec![Vec::new(); levels.len()];
        let (mut next, rows) = (0, shape.size.height.div_ceil(side));
        for done in 1..=rows {
            for (level, size) in levels.iter().enumerate() {
                if done == rows || done.is_multiple_of(1 << level) {
                    numbers[level].push(next);
                    next += size.width.div_ceil(side);
                }
            }
        }
        let (filling, buffers) = Default::default();
        Self {
            layout: shape.layout,
            side,
            overlap,
            levels,
            numbers,
            filling,
            buffers,
            workspace: workspace.clone(),
        }
    }

    pub fn levels(&self) -> &[Size] {
        &self.levels
    }

    /// Whole rows of tiles spare a copy, but only if several such bands fit the budget.
    pub fn row_multiple(&self) -> usize {
        let bytes = self.levels[0].width * self.side * self.layout.bytes();
        if self.overlap == 0 && bytes <= self.workspace.memory / 8 { self.side } else { 1 }
    }

    /// Takes a band, and calls `take` with each tile that it completes.
    pub fn write(&self, top: usize, band: &[u8], take: Take) -> Result<()> {
        let width = self.levels[0].width;
        let (pixel, stride) = (self.layout.bytes(), width * self.layout.bytes());
        let rect = Rect::new(0, top, width, band.len() / stride);
        if self.row_multiple() == 1 {
            return self.add(0, rect, band, take);
        }
        let read = |tile: Rect, out: &mut [u8]| {
            for (y, out) in tile.rows().zip(out.chunks_exact_mut(tile.width * pixel)) {
                out.copy_from_slice(&band[(y - top) * stride + tile.x * pixel..][..out.len()]);
            }
            Ok(())
        };
        (top / self.side..rect.bottom().div_ceil(self.side)).try_for_each(|row| self.cut(0, row, &read, take))
    }

    /// A tile's own pixels, with `reach` more on each side.
    fn tile(&self, level: usize, column: usize, row: usize, reach: usize) -> Rect {
        let span = |index: usize| (index * self.side).saturating_sub(reach)..(index + 1) * self.side + reach;
        Rect::spanning(span(column), span(row)).intersection(self.levels[level].rect())
    }

    fn add(&self, level: usize, rect: Rect, pixels: &[u8], take: Take) -> Result<()> {
        let size = self.levels[level];
        let end = (rect.bottom() + self.overlap).min(size.height).div_ceil(self.side);
        for row in rect.y.saturating_sub(self.overlap) / self.side..end {
            let whole = Rect::spanning(0..size.width, self.tile(level, 0, row, self.overlap).rows());
            let part = rect.intersection(whole);
            let tiles = self.tile_row(level, row, whole.size())?;
            let stride = rect.width * self.layout.bytes();
            let pixels = &pixels[(part.y - rect.y) * stride..][..part.height * stride];
            tiles.store.write_rect(Rect { y: part.y - whole.y, ..part }, pixels)?;
            if tiles.missing_pixels.fetch_sub(part.area(), Ordering::AcqRel) == part.area() {
                self.filling.lock().remove(&(level, row));
                let read = |tile: Rect, out: &mut [u8]| tiles.store.read(Rect { y: 0, ..tile }, out);
                self.cut(level, row, &read, take)?;
            }
        }
        Ok(())
    }

    fn tile_row(&self, level: usize, row: usize, size: Size) -> Result<Arc<TileRow>> {
        let mut filling = self.filling.lock();
        if let Some(tiles) = filling.get(&(level, row)) {
            return Ok(tiles.clone());
        }
        // The smallest levels never need a scratch file, whatever their share comes to.
        let memory = (self.workspace.memory >> (level + 3)).max(1 << 20);
        let store =
            Store::new(Shape { size, layout: self.layout }, &Workspace { memory, ..self.workspace.clone() })?;
        let tiles = Arc::new(TileRow { store, missing_pixels: size.area().into() });
        filling.insert((level, row), tiles.clone());
        Ok(tiles)
    }

    fn cut(
        &self,
        level: usize,
        row: usize,
        read: &(dyn Fn(Rect, &mut [u8]) -> Result<()> + Sync),
        take: Take,
    ) -> Result<()> {
        /// Tiles are shared out in groups, so that few are ever finished ahead of their turn.
        const GROUP: usize = 64;
        let (layout, columns) = (self.layout, self.levels[level].width.div_ceil(self.side));
        let cut_one = |column: usize, [whole, half]: &mut [Buffer; 2]| {
            self.workspace.control.check()?;
            let (rect, own) = (self.tile(level, column, row, self.overlap), self.tile(level, column, row, 0));
            let shape = Shape { size: rect.size(), layout };
            let pixels = whole.reuse(shape.bytes());
            read(rect, pixels)?;
            let below = Rect::new(own.x / 2, own.y / 2, own.width.div_ceil(2), own.height.div_ceil(2));
            let half = (level + 1 < self.levels.len()).then(|| {
                let half = half.reuse(below.area() * layout.bytes());
                let first = (own.y - rect.y) * shape.row_bytes() + (own.x - rect.x) * layout.bytes();
                halve_into(Shape { size: own.size(), layout }, &pixels[first..], shape.row_bytes(), half);
                half
            });
            take(TileBlock { level, column, row, number: self.numbers[level][row] + column, shape, pixels })?;
            half.map_or(Ok(()), |half| self.add(level + 1, below, half, take))
        };
        (0..columns).step_by(GROUP).try_for_each(|first| {
            let group = first..columns.min(first + GROUP);
            let bytes = group.len() * self.side * self.side * layout.bytes();
            each_block(group, bytes, |column| self.buffers.with(|buffers| cut_one(column, buffers)))
        })
    }
}
