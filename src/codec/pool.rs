//! Work on the pieces of a band: scratch space that outlives a call, and threads when they pay.

use parking_lot::Mutex;
use rayon::prelude::*;

use crate::base::error::Result;

/// Lends each thread a `T`. Reuse spares the page faults that fresh buffers cost.
#[derive(Default)]
pub(super) struct Pool<T>(Mutex<Vec<T>>);

impl<T: Default> Pool<T> {
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let mut item = self.0.lock().pop().unwrap_or_default();
        let result = work(&mut item);
        self.0.lock().push(item);
        result
    }
}

/// Does `work` on pieces that hold `bytes` in all. Bands usually come from several threads already,
/// so only a large one, which may be the only one in flight, is shared out further.
pub(super) fn each_piece<T: Send>(
    pieces: impl IntoIterator<Item = T>,
    bytes: usize,
    work: impl Fn(T) -> Result<()> + Send + Sync,
) -> Result<()> {
    let pieces: Vec<T> = pieces.into_iter().collect();
    if bytes > 4 << 20 && pieces.len() > 1 {
        pieces.into_par_iter().try_for_each(work)
    } else {
        pieces.into_iter().try_for_each(work)
    }
}

/// The rows in each separately compressed piece of an output: a power of two, for about 256 KiB.
/// It depends on the picture alone, so that the file is the same whatever the threads and budget.
pub(super) fn piece_rows(row_bytes: usize) -> usize {
    1 << ((384 << 10) / row_bytes).clamp(1, 1024).ilog2()
}
