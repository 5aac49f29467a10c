//! Shares items of work out between threads.

use parking_lot::Mutex;
use rayon::prelude::*;

use crate::base::error::Result;
use crate::graph::Effort;

/// Does `work` on each item, on as many threads as may each hold `bytes`, and advances the progress.
pub(super) fn for_each<T: Sync>(
    items: &[T],
    bytes: usize,
    effort: Effort,
    work: impl Fn(&T) -> Result<()> + Sync,
) -> Result<()> {
    let queue = Mutex::new(items.iter());
    let worker = || {
        loop {
            let Some(item) = queue.lock().next() else { return Ok(()) };
            effort.control.give_way()?;
            work(item)?;
            effort.control.advance(effort.share / items.len() as f64);
        }
    };
    match effort.threads.min(effort.memory / bytes).min(items.len()) {
        _ if items.is_empty() => {
            effort.control.advance(effort.share);
            Ok(())
        }
        0 | 1 => worker(),
        workers => (0..workers).into_par_iter().with_max_len(1).try_for_each(|_| worker()),
    }
}
