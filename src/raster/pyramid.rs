//! A picture at every power-of-two reduction, filled in one pass from top to bottom.
//!
//! Level 0 is the picture itself, and each further level halves the one before, rounding sizes up.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::halve::halve_into;
use super::in_order::InOrder;
use super::pixel::Shape;
use super::pixels::Pixels;
use super::source::{Sink, Source};
use super::store::Store;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::system::Workspace;

/// The last level is the first whose sides are no longer than this.
const SMALLEST_SIDE: usize = 64;
/// Each band is reduced this often by the thread that brings it. What is left, a 64th of the
/// pixels, goes through the remaining levels in order.
const PARALLEL_LEVELS: u32 = 3;

/// The number of the smallest level of a picture of this size.
pub(crate) fn top_level(size: Size) -> u32 {
    size.width.max(size.height).div_ceil(SMALLEST_SIDE).next_power_of_two().ilog2()
}

pub(crate) struct Pyramid {
    shape: Shape,
    levels: Vec<Option<Arc<Store>>>,
    /// Holds, for each level, an even row that waits for the row below it.
    cascade: InOrder<Vec<Vec<u8>>, (usize, Pixels)>,
    rows_filled: AtomicUsize,
}

impl Pyramid {
    /// An empty pyramid that keeps the levels from `first` on. The smallest get the memory first.
    pub fn new(shape: Shape, first: u32, workspace: &Workspace) -> Result<Self> {
        let mut room = workspace.clone();
        let mut levels = vec![None; top_level(shape.size) as usize + 1];
        for level in (first..=top_level(shape.size)).rev() {
            let shape = Shape { size: shape.size.at_level(level), ..shape };
            levels[level as usize] = Some(Arc::new(Store::new(shape, &room)?));
            room.memory = room.memory.saturating_sub(shape.bytes());
        }
        let cascade = InOrder::new(vec![Vec::new(); levels.len()]);
        Ok(Self { shape, levels, cascade, rows_filled: AtomicUsize::new(0) })
    }

    /// Rows that are not yet filled read as zeros.
    pub fn level(&self, level: u32) -> Option<Arc<dyn Source>> {
        Some(self.levels.get(level as usize)?.clone()?)
    }

    /// How many rows from the top of the picture have reached every level that they complete.
    pub fn rows_filled(&self) -> usize {
        self.rows_filled.load(Acquire)
    }

    fn shape_of(&self, level: u32, rows: usize) -> Shape {
        Shape { size: Size::new(self.shape.size.at_level(level).width, rows), ..self.shape }
    }

    fn keep(&self, level: u32, top: usize, shape: Shape, bytes: &[u8]) -> Result<()> {
        match self.levels.get(level as usize) {
            Some(Some(store)) => store.write_rect(Rect { y: top, ..shape.size.rect() }, bytes),
            _ => Ok(()),
        }
    }

    /// Carries row `y` of `level` into the smaller levels.
    fn carry(&self, waiting: &mut [Vec<u8>], level: u32, y: usize, row: &[u8]) -> Result<()> {
        if level as usize + 1 >= self.levels.len() {
            return Ok(());
        }
        let held = &mut waiting[level as usize];
        held.extend_from_slice(row);
        if y.is_multiple_of(2) && y + 1 < self.shape.size.at_level(level).height {
            return Ok(());
        }
        let mut pair = Pixels::zeroed(self.shape_of(level, held.len() / row.len()));
        pair.bytes.copy_from_slice(&std::mem::take(held));
        let half = halve(pair.shape, &pair.bytes);
        self.keep(level + 1, y / 2, half.shape, &half.bytes)?;
        self.carry(waiting, level + 1, y / 2, &half.bytes)
    }
}

impl Sink for Pyramid {
    fn row_multiple(&self) -> usize {
        1 << PARALLEL_LEVELS
    }

    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        let shape = self.shape_of(0, band.len() / self.shape.row_bytes());
        self.keep(0, top, shape, band)?;
        let mut reduced = halve(shape, band);
        for level in 1..=PARALLEL_LEVELS {
            if level > 1 {
                reduced = halve(reduced.shape, &reduced.bytes);
            }
            self.keep(level, top >> level, reduced.shape, &reduced.bytes)?;
        }
        self.cascade.push(top..top + shape.size.height, (top, reduced), |waiting, (top, reduced)| {
            for (y, row) in (top >> PARALLEL_LEVELS..).zip(reduced.rows(reduced.shape.size.rect())) {
                self.carry(waiting, PARALLEL_LEVELS, y, row)?;
            }
            let end = top + (reduced.shape.size.height << PARALLEL_LEVELS);
            self.rows_filled.store(end.min(self.shape.size.height), Release);
            Ok(())
        })
    }
}

/// The next level of a picture that is held whole.
pub(crate) fn halve(shape: Shape, bytes: &[u8]) -> Pixels {
    let mut half = Pixels::zeroed(Shape { size: shape.size.at_level(1), ..shape });
    halve_into(shape, bytes, shape.row_bytes(), &mut half.bytes);
    half
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raster::pixel::{Depth, Layout};

    fn halved(width: usize, channels: usize, bytes: &[u8]) -> Vec<u8> {
        let size = Size::new(width, bytes.len() / width / channels);
        halve(Shape { size, layout: Layout::new(Depth::U8, channels) }, bytes).bytes.to_vec()
    }

    #[test]
    fn odd_edges_repeat_and_hidden_colour_does_not_bleed() {
        assert_eq!(halved(3, 1, &[0, 40, 7, 80, 120, 9, 200, 100, 255]), [60, 8, 150, 255]);
        assert_eq!(halved(2, 2, &[200, 254, 0, 0]), [200, 127]);
    }

    #[test]
    fn bands_in_any_order_give_every_level_of_the_whole() {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace { memory: 50_000, scratch: folder.path().into(), ..Workspace::default() };
        for (size, layout) in [
            (Size::new(2101, 83), Layout::RGB8),
            (Size::new(9, 4099), Layout::new(Depth::U16, 4)),
            (Size::new(1, 1), Layout::new(Depth::U16, 1)),
        ] {
            let shape = Shape { size, layout };
            let mut expected = Pixels::zeroed(shape);
            let mut random = fastrand::Rng::with_seed(3);
            random.fill(&mut expected.bytes);
            let pyramid = Pyramid::new(shape, 0, &workspace).unwrap();
            let mut bands: Vec<_> = expected.bytes.chunks_mut(24 * shape.row_bytes()).enumerate().collect();
            random.shuffle(&mut bands);
            for (index, band) in bands {
                assert!(pyramid.rows_filled() <= index * 24);
                pyramid.write(index * 24, band).unwrap();
            }
            assert_eq!(pyramid.rows_filled(), size.height);
            for level in 0..=top_level(size) {
                let mut kept = Pixels::zeroed(expected.shape);
                pyramid.level(level).unwrap().read(size.at_level(level).rect(), &mut kept.bytes).unwrap();
                assert!(*kept.bytes == *expected.bytes, "level {level} of {size}");
                expected = halve(expected.shape, &expected.bytes);
            }
        }
    }
}
