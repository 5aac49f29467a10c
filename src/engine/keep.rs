//! Puts part of a picture into a store, from which it can be read in any order.

use parking_lot::Mutex;

use super::context::Engine;
use super::lanes;
use super::row_cache::{Demand, RowCache, Supply};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::base::trace::{Phase, Trace};
use crate::raster::{Input, Layout, RowReader, Shape, Source, Store};
use crate::system::Workspace;

/// A lane copies about this many bytes at a time.
const PART_BYTES: usize = 1 << 20;

/// A region of a picture, kept in a store of just its size. It is addressed as the picture is.
pub(crate) struct StoredRegion {
    store: Store,
    region: Rect,
}

impl StoredRegion {
    /// At most `workspace.memory` of it stays in memory.
    pub(super) fn new(region: Rect, layout: Layout, workspace: &Workspace) -> Result<Self> {
        Ok(Self { store: Store::new(Shape { size: region.size(), layout }, workspace)?, region })
    }

    pub(super) fn write(&self, rect: Rect, pixels: &[u8]) -> Result<()> {
        self.store.write_rect(self.local(rect), pixels)
    }

    fn local(&self, rect: Rect) -> Rect {
        Rect { x: rect.x - self.region.x, y: rect.y - self.region.y, ..rect }
    }
}

impl Source for StoredRegion {
    fn is_decoded(&self) -> bool {
        true
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        self.store.read(self.local(rect), out)
    }
}

impl Engine {
    /// Decodes `region` of a picture of this shape into a store, and advances the progress by `share`.
    /// The store keeps at most `workspace.memory` in memory, and filling it takes half as much again.
    pub fn keep(
        &self,
        input: Input,
        shape: Shape,
        region: Rect,
        workspace: &Workspace,
        share: f64,
    ) -> Result<StoredRegion> {
        let kept = StoredRegion::new(region, shape.layout, workspace)?;
        let filler = Filler { engine: self, kept: &kept, shape, workspace, share };
        match input {
            Input::Random(source) => filler.copy_blocks(&*source)?,
            Input::Sequential(reader) => filler.copy_rows(reader)?,
        }
        Ok(kept)
    }
}

struct Filler<'a> {
    engine: &'a Engine,
    kept: &'a StoredRegion,
    shape: Shape,
    workspace: &'a Workspace,
    share: f64,
}

impl Filler<'_> {
    /// Reads a few whole blocks at a time, so that even a row of them need not fit in memory.
    fn copy_blocks(&self, source: &dyn Source) -> Result<()> {
        let (block, region, pixel) = (source.block_size(), self.kept.region, self.shape.layout.bytes());
        let rows = (PART_BYTES / (region.width * pixel)).max(1).next_multiple_of(block.height);
        let columns = (2 * PART_BYTES / (rows * pixel)).max(1).next_multiple_of(block.width);
        let part = Size::new(if columns >= region.width { region.right() } else { columns }, rows);
        let parts: Vec<Rect> = region.cells(part).collect();
        let control = self.workspace.control.branch();
        lanes::run(
            self.lanes(part.width.min(region.width) * rows * pixel),
            parts.len(),
            &control,
            |index, buffer| {
                let part = parts[index];
                let bytes = buffer.reuse(part.area() * pixel);
                Trace::time(self.engine.trace.as_deref(), Phase::Decode, part, || source.read(part, bytes))?;
                self.write(part, bytes)
            },
        )
    }

    fn copy_rows(&self, reader: Box<dyn RowReader>) -> Result<()> {
        let (region, pixel) = (self.kept.region, self.shape.layout.bytes());
        let rows = (PART_BYTES / self.shape.row_bytes()).max(1);
        let bands: Vec<Rect> = region.cells(Size::new(region.right(), rows)).collect();
        let mut demand = Demand::new(Rect::new(0, 0, self.shape.size.width, region.bottom()), 0, rows);
        for &band in &bands {
            demand.add(band);
        }
        // One lane decodes while the other stores.
        let lanes = self.lanes(3 * rows * self.shape.row_bytes()).min(2);
        let cache = RowCache::new(
            Supply::Sequential(Mutex::new(reader)),
            demand,
            pixel,
            lanes,
            self.engine.trace.as_deref(),
        );
        let control = self.workspace.control.branch();
        lanes::run(lanes, bands.len(), &control, |index, buffer| {
            let band = bands[index];
            let bytes = buffer.reuse(band.area() * pixel);
            cache.lease(band, &control)?.rows().cut(band).copy_to(bytes);
            self.write(band, bytes)
        })
    }

    fn lanes(&self, bytes_for_each: usize) -> usize {
        (self.workspace.memory / 2 / bytes_for_each).clamp(1, self.engine.threads)
    }

    fn write(&self, part: Rect, bytes: &[u8]) -> Result<()> {
        self.kept.write(part, bytes)?;
        self.workspace.control.advance(self.share * part.area() as f64 / self.kept.region.area() as f64);
        Ok(())
    }
}
