//! Work on the blocks of a band: scratch space that outlives a call, and threads when they pay.

use parking_lot::{Condvar, Mutex};
use rayon::prelude::*;

use crate::base::error::Result;
#[cfg(any(feature = "exr", feature = "jpeg2000"))]
use crate::{base::geometry::Rect, raster::Buffer, raster::Rows};

/// Lends each thread a `T`. Reuse spares the page faults that fresh buffers cost.
pub struct ScratchPool<T> {
    stock: Mutex<Stock<T>>,
    returned: Condvar,
}

struct Stock<T> {
    idle: Vec<T>,
    /// How many more may be on loan at once.
    available: usize,
}

impl<T> Default for ScratchPool<T> {
    fn default() -> Self {
        Self::within(usize::MAX, 1)
    }
}

impl<T> ScratchPool<T> {
    /// Lends as many items of `item_bytes` as fit in `memory`, and at least one. Further threads wait
    /// their turn, so work on an item must not itself wait for rayon.
    pub fn within(memory: usize, item_bytes: usize) -> Self {
        let stock = Stock { idle: Vec::new(), available: (memory / item_bytes).max(1) };
        Self { stock: Mutex::new(stock), returned: Condvar::new() }
    }
}

impl<T: Default> ScratchPool<T> {
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let mut stock = self.stock.lock();
        self.returned.wait_while(&mut stock, |stock| stock.available == 0);
        stock.available -= 1;
        let idle = stock.idle.pop();
        drop(stock);

        let mut loan = Loan { pool: self, item: None };
        let mut item = idle.unwrap_or_default();
        let result = work(&mut item);
        loan.item = Some(item);
        result
    }
}

/// Ends a loan even if the work panics, so that no thread waits for ever.
struct Loan<'a, T> {
    pool: &'a ScratchPool<T>,
    item: Option<T>,
}

impl<T> Drop for Loan<'_, T> {
    fn drop(&mut self) {
        let mut stock = self.pool.stock.lock();
        stock.idle.extend(self.item.take());
        stock.available += 1;
        self.pool.returned.notify_one();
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

/// Fills `out`, which holds the pixels of `rect`, from `parts` that cover it and are slow to decode.
#[cfg(any(feature = "exr", feature = "jpeg2000"))]
pub fn gather(
    parts: Vec<Rect>,
    (rect, out): (Rect, &mut [u8]),
    scratch: &ScratchPool<Buffer>,
    decode: impl Fn(Rect, &mut [u8]) -> Result<()> + Sync,
) -> Result<()> {
    let (pixel, out) = (out.len() / rect.area(), Mutex::new(out));
    parts.into_par_iter().try_for_each(|part| {
        scratch.with(|buffer| {
            let pixels = buffer.reuse(part.area() * pixel);
            decode(part, pixels)?;
            Rows::over(pixels, part).paste_into(&mut out.lock(), rect);
            Ok(())
        })
    })
}

/// The rows in each separately compressed block of an output: a power of two, for about 256 KiB.
/// It depends on the picture alone, so that the file is the same whatever the threads and budget.
pub fn block_rows(row_bytes: usize) -> usize {
    1 << ((384 << 10) / row_bytes).clamp(1, 1024).ilog2()
}

/// About what compressing a block takes: the predicted pixels, the result, its copy, and tables.
pub fn compressor_bytes(block_bytes: usize) -> usize {
    3 * block_bytes + (1 << 20)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::error::{Kind, contain_panic};

    #[test]
    fn many_threads_share_the_items_that_fit() {
        let pool = ScratchPool::<usize>::within(250, 100);
        std::thread::scope(|scope| {
            for _ in 0..16 {
                scope.spawn(|| {
                    pool.with(|uses| {
                        std::thread::sleep(std::time::Duration::from_millis(2));
                        *uses += 1;
                    });
                });
            }
        });
        let items = pool.stock.into_inner().idle;
        assert!(items.len() <= 2 && items.iter().sum::<usize>() == 16, "{items:?}");
    }

    #[test]
    fn a_panic_does_not_keep_the_only_item() {
        let pool = ScratchPool::<usize>::within(0, 1);
        let outcome: Result<()> = contain_panic(|| pool.with(|_| panic!("on purpose")));
        assert_eq!(outcome.unwrap_err().kind, Kind::Internal);
        assert_eq!(pool.stock.lock().available, 1);
    }
}
