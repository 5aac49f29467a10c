//! Keeps blocks of pictures that are slow to read.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use lru::LruCache;
use parking_lot::Mutex;

use super::pixel::Shape;
use super::pixels::Pixels;
use super::rows::Rows;
use super::source::Source;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::base::identity::new_id;

/// Blocks are made of the file's own, and at least this long a side.
const BLOCK_SIDE: usize = 256;

type Block = Arc<Slot>;

#[derive(Default)]
struct Slot {
    pixels: OnceLock<Pixels>,
    /// Some thread has set out to read it.
    is_claimed: AtomicBool,
}

/// Blocks of several pictures, under one budget. The longest unused go first.
pub(crate) struct BlockCache {
    budget: usize,
    state: Mutex<Blocks>,
}

struct Blocks {
    /// By picture and place, with the size in bytes.
    kept: LruCache<(u64, Rect), (Block, usize)>,
    bytes: usize,
}

impl BlockCache {
    pub fn new(budget: usize) -> Arc<Self> {
        Arc::new(Self { budget, state: Mutex::new(Blocks { kept: LruCache::unbounded(), bytes: 0 }) })
    }

    fn block(&self, key: (u64, Rect), bytes: usize) -> Block {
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
pub(crate) struct Cached {
    source: Arc<dyn Source>,
    shape: Shape,
    id: u64,
    cache: Arc<BlockCache>,
}

impl Cached {
    pub fn new(source: Arc<dyn Source>, shape: Shape, cache: &Arc<BlockCache>) -> Arc<Self> {
        Arc::new(Self { source, shape, id: new_id(), cache: cache.clone() })
    }
}

impl Source for Cached {
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let own = self.source.block_size();
        let size = Size::new(BLOCK_SIDE.next_multiple_of(own.width), BLOCK_SIDE.next_multiple_of(own.height));
        let pixel = self.shape.layout.bytes();
        let mut paste = |place: Rect, block: Block| -> Result<()> {
            if block.pixels.get().is_none() {
                // Not `get_or_init`: a decoder that waits for rayon may be handed a tile that
                // needs this very block. A failure is not kept, as the disk may come back.
                let decoded = Pixels::read_from(&*self.source, self.shape.layout, place)?;
                block.pixels.get_or_init(|| decoded);
            }
            Rows::over(&block.pixels.wait().bytes, place).paste_into(out, rect);
            Ok(())
        };
        // Threads on neighbouring rows want the same blocks. By leaving to the last those that another has
        // begun, they share the work.
        let mut begun = Vec::new();
        for place in rect.aligned_to(size).intersection(self.shape.size.rect()).tiles(size) {
            let block = self.cache.block((self.id, place), place.area() * pixel);
            if block.pixels.get().is_none() && block.is_claimed.swap(true, Relaxed) {
                begun.push((place, block));
            } else {
                paste(place, block)?;
            }
        }
        for (place, block) in begun {
            paste(place, block)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::error::{Error, Kind};
    use crate::raster::Layout;

    #[test]
    fn pictures_that_share_a_cache_read_as_they_are_within_its_budget() {
        let (shape, cache) =
            (Shape { size: Size::new(651, 554), layout: Layout::RGB8 }, BlockCache::new(500_000));
        let pictures = [5, 6].map(|seed| {
            let mut picture = Pixels::zeroed(shape);
            fastrand::Rng::with_seed(seed).fill(&mut picture.bytes);
            let picture = Arc::new(picture);
            [picture.clone() as Arc<dyn Source>, Cached::new(picture, shape, &cache)]
        });
        for rect in shape.size.rect().tiles(Size::new(300, 211)) {
            for both in &pictures {
                let [expected, got] =
                    both.each_ref().map(|source| Pixels::read_from(&**source, shape.layout, rect).unwrap());
                assert!(*got.bytes == *expected.bytes, "{rect:?}");
                assert!(cache.state.lock().bytes <= 500_000);
            }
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
                    Err(Error::new(Kind::Io, "the share is away"))
                }
            }
        }
        let shape = Shape { size: Size::new(2, 2), layout: Layout::RGB8 };
        let cached = Cached::new(Arc::new(FailsOnce(AtomicBool::new(false))), shape, &BlockCache::new(100));
        assert_eq!(
            [(); 2].map(|()| Pixels::read_from(&*cached, shape.layout, shape.size.rect()).is_ok()),
            [false, true]
        );
    }
}
