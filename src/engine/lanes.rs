//! Keeps several bands in flight, each on a thread of its own from decoding to encoding.
//!
//! Lanes wait for each other, so they are not rayon's threads: those only ever compute.

use std::collections::BTreeSet;

use parking_lot::{Condvar, Mutex};

use crate::base::control::Control;
use crate::base::error::{Error, Result, contain_panic};
use crate::raster::Buffer;

#[derive(Default)]
struct Schedule {
    next: usize,
    running: BTreeSet<usize>,
    failure: Option<Error>,
}

/// Runs `work` for each index below `count`, started in order, with a buffer that the lane keeps.
/// No lane gets far ahead of the slowest, which bounds what a sink holds back. The first failure
/// cancels `control`, to stop the other lanes.
pub(super) fn run(
    lanes: usize,
    count: usize,
    control: &Control,
    work: impl Fn(usize, &mut Buffer) -> Result<()> + Sync,
) -> Result<()> {
    // The test command checks kernels under Oclgrind, which crashes if two threads call it at once.
    #[cfg(test)]
    let lanes = if std::env::var_os("OCLGRIND_LOG").is_some() { 1 } else { lanes };
    let (schedule, finished) = (Mutex::new(Schedule::default()), Condvar::new());
    let lane = || {
        let mut buffer = Buffer::default();
        let mut schedule = schedule.lock();
        while schedule.next < count && schedule.failure.is_none() {
            let index = schedule.next;
            if schedule.running.first().is_some_and(|&oldest| index >= oldest + 2 * lanes) {
                finished.wait(&mut schedule);
                continue;
            }
            schedule.next += 1;
            schedule.running.insert(index);
            let outcome = parking_lot::MutexGuard::unlocked(&mut schedule, || {
                contain_panic(|| control.wait_while_paused().and_then(|()| work(index, &mut buffer)))
            });
            schedule.running.remove(&index);
            if let Err(error) = outcome {
                schedule.failure.get_or_insert(error);
                control.cancel();
            }
            finished.notify_all();
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..lanes.min(count) {
            // If the system has no more threads to give, the others do the work.
            let _ = std::thread::Builder::new().name("lane".into()).spawn_scoped(scope, lane);
        }
        lane();
    });
    schedule.into_inner().failure.map_or(Ok(()), Err)
}
