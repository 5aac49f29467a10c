//! Adapters that make a file's own tiles and reduced copies serve as pyramid levels.

use std::sync::{Arc, OnceLock};

use lru::LruCache;
use parking_lot::Mutex;

use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::raster::pyramid::halve;
use crate::raster::{Pixels, Rows, Shape, Source};

/// Blocks are made of the file's own, and at least this long a side.
const BLOCK_SIDE: usize = 256;

type Block = Arc<OnceLock<Pixels>>;

/// Decoded blocks of all the levels of one picture. The longest unused go first.
pub(super) struct BlockCache {
    budget: usize,
    state: Mutex<Blocks>,
}

struct Blocks {
    /// By level and place, with the size in bytes.
    kept: LruCache<(u32, Rect), (Block, usize)>,
    bytes: usize,
}

impl BlockCache {
    pub fn new(budget: usize) -> Arc<Self> {
        Arc::new(Self { budget, state: Mutex::new(Blocks { kept: LruCache::unbounded(), bytes: 0 }) })
    }

    fn block(&self, key: (u32, Rect), bytes: usize) -> Block {
        let mut state = self.state.lock();
        if let Some((block, _)) = state.kept.get(&key) {
            return block.clone();
        }
        state.bytes += bytes;
        while state.bytes > self.budget {
            let Some((_, (_, freed))) = state.kept.pop_lru() else { break };
            state.bytes -= freed;
        }
        let block = Block::default();
        state.kept.put(key, (block.clone(), bytes));
        block
    }
}

/// Reads each block of a slow source once, however many tiles and slider moves need it.
pub(super) struct Cached {
    pub source: Arc<dyn Source>,
    pub shape: Shape,
    pub level: u32,
    pub cache: Arc<BlockCache>,
}

impl Source for Cached {
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let own = self.source.block_size();
        let size = Size::new(BLOCK_SIDE.next_multiple_of(own.width), BLOCK_SIDE.next_multiple_of(own.height));
        let pixel = self.shape.layout.bytes();
        for place in rect.aligned_to(size).intersection(self.shape.size.rect()).tiles(size) {
            let block = self.cache.block((self.level, place), place.area() * pixel);
            if block.get().is_none() {
                // Not `get_or_init`: a decoder that waits for rayon may be handed a tile that
                // needs this very block. A failure is not kept, as the disk may come back.
                let decoded = read(&*self.source, self.shape, place)?;
                block.get_or_init(|| decoded);
            }
            Rows::over(&block.wait().bytes, place).paste_into(out, rect);
        }
        Ok(())
    }
}

/// A level that the file lacks, made on demand from the one before it.
pub(super) struct Halved {
    pub finer: Arc<dyn Source>,
    pub finer_shape: Shape,
}

impl Source for Halved {
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let doubled = Rect::new(rect.x * 2, rect.y * 2, rect.width * 2, rect.height * 2);
        let finer = read(&*self.finer, self.finer_shape, doubled.intersection(self.finer_shape.size.rect()))?;
        out.copy_from_slice(&halve(finer.shape, &finer.bytes).bytes);
        Ok(())
    }
}

/// A reduced copy whose writer rounded its size down, where we round up: its edge is repeated.
pub(super) struct Padded {
    pub source: Arc<dyn Source>,
    /// As the file has it.
    pub shape: Shape,
}

impl Source for Padded {
    fn block_size(&self) -> Size {
        self.source.block_size()
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let Size { width, height } = self.shape.size;
        let columns = rect.x.min(width - 1)..rect.right().min(width);
        let inside = Rect::spanning(columns, rect.y.min(height - 1)..rect.bottom().min(height));
        if inside == rect {
            return self.source.read(rect, out);
        }
        let pixels = read(&*self.source, self.shape, inside)?;
        let (pixel, stride) = (self.shape.layout.bytes(), pixels.shape.row_bytes());
        for (y, out) in out.chunks_exact_mut(rect.width * pixel).enumerate() {
            let row = &pixels.bytes[y.min(inside.height - 1) * stride..][..stride];
            out[..stride].copy_from_slice(row);
            for beyond in out[stride..].chunks_exact_mut(pixel) {
                beyond.copy_from_slice(&row[stride - pixel..]);
            }
        }
        Ok(())
    }
}

fn read(source: &dyn Source, shape: Shape, rect: Rect) -> Result<Pixels> {
    let mut pixels = Pixels::zeroed(Shape { size: rect.size(), ..shape });
    source.read(rect, &mut pixels.bytes).map(|()| pixels)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    use super::*;
    use crate::base::error::Error;
    use crate::raster::{Depth, Layout};

    #[test]
    fn a_level_made_on_demand_equals_the_halved_picture_within_the_budget() {
        let finer_shape = Shape { size: Size::new(1301, 1107), layout: Layout::RGB8 };
        let mut picture = Pixels::zeroed(finer_shape);
        fastrand::Rng::with_seed(5).fill(&mut picture.bytes);
        let half = halve(finer_shape, &picture.bytes);
        let source = Arc::new(Halved { finer: Arc::new(picture), finer_shape });
        let level = Cached { source, shape: half.shape, level: 1, cache: BlockCache::new(500_000) };
        for rect in half.shape.size.rect().tiles(Size::new(300, 211)) {
            let [got, expected] = [&level as &dyn Source, &half].map(|source| read(source, half.shape, rect));
            assert!(*got.unwrap().bytes == *expected.unwrap().bytes, "{rect:?}");
            assert!(level.cache.state.lock().bytes <= 500_000);
        }
    }

    #[test]
    fn a_block_that_could_not_be_read_is_tried_again() {
        struct FailsOnce(AtomicBool);
        impl Source for FailsOnce {
            fn read(&self, _: Rect, _: &mut [u8]) -> Result<()> {
                if self.0.swap(true, Relaxed) {
                    Ok(())
                } else {
                    Err(Error::new(crate::base::error::Kind::Io, "the share is away"))
                }
            }
        }
        let shape = Shape { size: Size::new(2, 2), layout: Layout::RGB8 };
        let source = Arc::new(FailsOnce(AtomicBool::new(false)));
        let level = Cached { source, shape, level: 0, cache: BlockCache::new(100) };
        assert_eq!([(); 2].map(|()| read(&level, shape, shape.size.rect()).is_ok()), [false, true]);
    }

    #[test]
    fn a_short_level_repeats_its_edge() {
        let shape = Shape { size: Size::new(2, 2), layout: Layout::new(Depth::U8, 1) };
        let mut picture = Pixels::zeroed(shape);
        picture.bytes.copy_from_slice(&[1, 2, 3, 4]);
        let padded = Padded { source: Arc::new(picture), shape };
        assert_eq!(*read(&padded, shape, Rect::new(0, 0, 3, 3)).unwrap().bytes, [1, 2, 2, 3, 4, 4, 3, 4, 4]);
        assert_eq!(*read(&padded, shape, Rect::new(2, 2, 1, 1)).unwrap().bytes, [4]);
    }
}
