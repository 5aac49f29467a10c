//! Work on the blocks of a band: scratch space that outlives a call, and threads when they pay.

use parking_lot::Mutex;
use rayon::prelude::*;

use crate::base::error::Result;

/// Lends each thread a `T`. Reuse spares the page faults that fresh buffers cost.
#[derive(Default)]
pub struct ScratchPool<T>(Mutex<Vec<T>>);

impl<T: Default> ScratchPool<T> {
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let mut item = self.0.lock().pop().unwrap_or_default();
        let result = work(&mut item);
        self.0.lock().push(item);
        result
    }
}

/// Does `work` on blocks that hold `bytes` in all. Bands usually come from several threads already,
/// so only a large one, which may be the only one in flight, is shared out further.
pub fn each_block<T: Send>(
    blocks: impl IntoIterator<Item = T>,
    bytes: usize,
    work: impl Fn(T) -> Result<()> + Send + Sync,
) -> Result<()> {
    let blocks: Vec<T> = blocks.into_iter().collect();
    if bytes > 4 << 20 && blocks.len() > 1 {
        blocks.into_par_iter().try_for_each(work)
    } else {
        blocks.into_iter().try_for_each(work)
    }
}

/// The rows in each separately compressed block of an output: a power of two, for about 256 KiB.
/// It depends on the picture alone, so that the file is the same whatever the threads and budget.
pub fn block_rows(row_bytes: usize) -> usize {
    1 << ((384 << 10) / row_bytes).clamp(1, 1024).ilog2()
}
