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
use crate::raster::{Buffer, Layout, Rows, Shape, Source, Store, halve_into};
use crate::system::Workspace;

pub struct TileBlock<'a> {
    /// Level 0 is the full size.
    pub level: usize,
    pub column: usize,
    pub row: usize,
    /// Its place in a fixed order over all levels, close to the order in which tiles are ready.
    pub number: usize,
    /// Tiles at the right and bottom edges are smaller.
    pub shape: Shape,
    pub pixels: &'a [u8],
}

type Take<'a> = &'a (dyn Fn(TileBlock) -> Result<()> + Sync);
/// Fills a buffer with the pixels of a tile.
type ReadTile<'a> = &'a (dyn Fn(Rect, &mut [u8]) -> Result<()> + Sync);

/// As [`halve_into`].
type Halve = Box<dyn Fn(Shape, &[u8], usize, &mut [u8]) + Send + Sync>;

/// Rows of larger tiles are so tall that an output takes no more than this of any budget.
const USUAL_SIDE: usize = 256;
const ROOM_FOR_LARGER_TILES: usize = 512 << 20;

pub struct Tiler {
    halve: Halve,
    layout: Layout,
    side: usize,
    /// How far each tile reaches into its neighbours.
    overlap: usize,
    levels: Vec<Size>,
    /// For each level and row of tiles, the number of its first tile.
    numbers: Vec<Vec<usize>>,
    filling: Mutex<HashMap<(usize, usize), Arc<TileRow>>>,
    /// The memory that the stores of rows of tiles have taken, until those are cut.
    stored_bytes: AtomicUsize,
    buffers: ScratchPool<TileBuffers>,
    workspace: Workspace,
}

struct TileRow {
    store: Store,
    /// What the store may hold in memory.
    memory: usize,
    missing_pixels: AtomicUsize,
}

#[derive(Default)]
struct TileBuffers {
    whole: Buffer,
    half: Buffer,
}

impl Tiler {
    /// Levels are added until one is at most `smallest` a side. `side` is even.
    pub fn new(shape: Shape, side: usize, overlap: usize, smallest: usize, workspace: &Workspace) -> Self {
        let halve = |size: &Size| (size.width.max(size.height) > smallest).then(|| size.at_level(1));
        let levels: Vec<Size> = std::iter::successors(Some(shape.size), halve).collect();
        let mut numbers = vec![Vec::new(); levels.len()];
        let mut next = 0;
        let rows = shape.size.height.div_ceil(side);
        for done in 1..=rows {
            for (level, size) in levels.iter().enumerate() {
                if done == rows || done.is_multiple_of(1 << level) {
                    numbers[level].push(next);
                    next += size.width.div_ceil(side);
                }
            }
        }

        let mut workspace = if side > USUAL_SIDE { Self::room(workspace) } else { workspace.clone() };
        // Rows that must partly wait in a scratch file gain little from more memory.
        if side * shape.row_bytes() > ROOM_FOR_LARGER_TILES / 8 && side > USUAL_SIDE {
            workspace.memory = workspace.memory.min(ROOM_FOR_LARGER_TILES / 8);
        }
        Self {
            halve: Box::new(halve_into),
            layout: shape.layout,
            side,
            overlap,
            levels,
            numbers,
            filling: Mutex::default(),
            stored_bytes: AtomicUsize::new(0),
            buffers: ScratchPool::default(),
            workspace,
        }
    }

    /// What an output of large tiles takes of a workspace.
    pub fn room(workspace: &Workspace) -> Workspace {
        Workspace { memory: workspace.memory.min(ROOM_FOR_LARGER_TILES), ..workspace.clone() }
    }

    /// For pixels that are not grey or RGB.
    pub fn halving_by(self, halve: Halve) -> Self {
        Self { halve, ..self }
    }

    pub fn levels(&self) -> &[Size] {
        &self.levels
    }

    /// As in [`TileBlock::number`].
    pub fn number(&self, level: usize, column: usize, row: usize) -> usize {
        self.numbers[level][row] + column
    }

    /// Whole rows of tiles spare a copy, but only if several such bands fit the budget.
    pub fn row_multiple(&self) -> usize {
        let bytes = self.levels[0].width * self.side * self.layout.bytes();
        if self.overlap == 0 && bytes <= self.workspace.memory / 8 { self.side } else { 1 }
    }

    /// Takes a band, and calls `take` with each tile that it completes.
    pub fn write(&self, top: usize, band: &[u8], take: Take) -> Result<()> {
        let width = self.levels[0].width;
        let rect = Rect::new(0, top, width, band.len() / (width * self.layout.bytes()));
        if self.row_multiple() == 1 {
            return self.add(0, rect, band, take);
        }
        let rows = Rows::over(band, rect);
        let read = |tile: Rect, out: &mut [u8]| {
            rows.cut(tile).copy_to(out);
            Ok(())
        };
        for row in top / self.side..rect.bottom().div_ceil(self.side) {
            self.cut_row(0, row, &read, take)?;
        }
        Ok(())
    }

    /// A tile's own pixels, with `reach` more on each side.
    fn tile(&self, level: usize, column: usize, row: usize, reach: usize) -> Rect {
        let span = |index: usize| (index * self.side).saturating_sub(reach)..(index + 1) * self.side + reach;
        Rect::spanning(span(column), span(row)).intersection(self.levels[level].rect())
    }

    /// Takes pixels of any level. Those of the levels below it follow from them.
    pub fn add(&self, level: usize, rect: Rect, pixels: &[u8], take: Take) -> Result<()> {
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
                self.cut_row(level, row, &read, take)?;
                self.stored_bytes.fetch_sub(tiles.memory, Ordering::Relaxed);
            }
        }
        Ok(())
    }

    fn tile_row(&self, level: usize, row: usize, size: Size) -> Result<Arc<TileRow>> {
        let mut filling = self.filling.lock();
        if let Some(tiles) = filling.get(&(level, row)) {
            return Ok(tiles.clone());
        }
        let shape = Shape { size, layout: self.layout };
        // Every thread may have rows of its own under way, so together they have a limit too.
        let left = (self.workspace.memory / 8 * 3).saturating_sub(self.stored_bytes.load(Ordering::Relaxed));
        let share = (self.workspace.memory >> (level + 3)).min(left);
        // The smallest levels never need a scratch file, whatever their share comes to.
        let memory = share.max(1 << 20).min(shape.bytes());
        self.stored_bytes.fetch_add(memory, Ordering::Relaxed);
        let store = Store::new(shape, &Workspace { memory, ..self.workspace.clone() })?;
        let tiles = Arc::new(TileRow { store, memory, missing_pixels: size.area().into() });
        filling.insert((level, row), tiles.clone());
        Ok(tiles)
    }

    fn cut_row(&self, level: usize, row: usize, read: ReadTile, take: Take) -> Result<()> {
        /// Tiles are shared out in groups, so that few are ever finished ahead of their turn.
        const GROUP: usize = 64;
        let columns = self.levels[level].width.div_ceil(self.side);
        for first in (0..columns).step_by(GROUP) {
            let group = first..columns.min(first + GROUP);
            let bytes = group.len() * self.side * self.side * self.layout.bytes();
            each_block(group, bytes, |column| {
                self.buffers.with(|buffers| self.cut_tile(level, column, row, read, take, buffers))
            })?;
        }
        Ok(())
    }

    /// Hands out one tile, and passes its half down to the next level.
    fn cut_tile(
        &self,
        level: usize,
        column: usize,
        row: usize,
        read: ReadTile,
        take: Take,
        buffers: &mut TileBuffers,
    ) -> Result<()> {
        self.workspace.control.check()?;
        let layout = self.layout;
        let rect = self.tile(level, column, row, self.overlap);
        let shape = Shape { size: rect.size(), layout };
        let pixels = buffers.whole.reuse(shape.bytes());
        read(rect, pixels)?;
        take(TileBlock { level, column, row, number: self.number(level, column, row), shape, pixels })?;
        if level + 1 == self.levels.len() {
            return Ok(());
        }
        let own = self.tile(level, column, row, 0);
        let below = Rect::new(own.x / 2, own.y / 2, own.width.div_ceil(2), own.height.div_ceil(2));
        let half = buffers.half.reuse(below.area() * layout.bytes());
        let first = (own.y - rect.y) * shape.row_bytes() + (own.x - rect.x) * layout.bytes();
        (self.halve)(Shape { size: own.size(), layout }, &pixels[first..], shape.row_bytes(), half);
        self.add(level + 1, below, half, take)
    }
}
