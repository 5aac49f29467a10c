//! The slots and tables on a device, counted against its budget. Slots outlive jobs, because
//! pinning memory is slow.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::driver::{DeviceBuffer, Driver, Pinned};
use crate::backend::contract::{Fault, Usage};
use crate::plan::Buffers;

/// Everything that one tile in flight needs.
pub(super) struct Slot {
    pub sizes: Buffers,
    /// For each of the stage's inputs.
    pub outbound: Vec<Pinned>,
    pub inbound: Pinned,
    pub inputs: Vec<DeviceBuffer>,
    pub output: DeviceBuffer,
    pub work: Vec<DeviceBuffer>,
    /// With a queue of its own, once a band has needed one.
    pub own_driver: Option<Arc<Driver>>,
}

impl Slot {
    fn new(driver: &Arc<Driver>, sizes: Buffers) -> Result<Self, Fault> {
        let allocate =
            |sizes: &[usize]| sizes.iter().map(|&bytes| driver.allocate(bytes)).collect::<Result<_, _>>();
        Ok(Self {
            outbound: sizes
                .inputs
                .iter()
                .map(|&bytes| Pinned::new(driver, bytes))
                .collect::<Result<_, _>>()?,
            inbound: Pinned::new(driver, sizes.output)?,
            inputs: allocate(&sizes.inputs)?,
            output: driver.allocate(sizes.output)?,
            work: allocate(&sizes.work)?,
            own_driver: None,
            sizes,
        })
    }
}

pub(super) struct Pool {
    driver: Arc<Driver>,
    budget: usize,
    ledger: Mutex<Ledger>,
    returned: Condvar,
}

#[derive(Default)]
struct Ledger {
    idle: Vec<Slot>,
    lent: usize,
    allocated: usize,
    usage: Usage,
}

impl Ledger {
    fn count(&mut self, total: usize, largest: usize) {
        self.allocated += total;
        self.usage.peak_total = self.usage.peak_total.max(self.allocated);
        self.usage.largest_buffer = self.usage.largest_buffer.max(largest);
    }

    fn free_one(&mut self) -> Option<Buffers> {
        let sizes = self.idle.pop()?.sizes;
        self.allocated -= sizes.total();
        Some(sizes)
    }
}

/// A slot on loan. Dropping it frees the slot, as is right after a fault; [`Self::give_back`] keeps it.
pub(super) struct SlotLoan<'a> {
    pub slot: Slot,
    receipt: Receipt<'a>,
}

struct Receipt<'a> {
    pool: &'a Pool,
    /// Uncounted when this is dropped.
    bytes: usize,
}

impl SlotLoan<'_> {
    pub fn give_back(mut self) {
        self.receipt.bytes = 0;
        self.receipt.pool.ledger.lock().idle.push(self.slot);
    }
}

impl Drop for Receipt<'_> {
    fn drop(&mut self) {
        let mut ledger = self.pool.ledger.lock();
        ledger.lent -= 1;
        ledger.allocated -= self.bytes;
        self.pool.returned.notify_all();
    }
}

impl Pool {
    pub fn new(driver: Arc<Driver>, budget: usize) -> Self {
        Self { driver, budget, ledger: Mutex::default(), returned: Condvar::new() }
    }

    pub fn usage(&self) -> Usage {
        self.ledger.lock().usage
    }

    /// One of at most so many `slots` with these buffers. If all are busy it waits, or if `wait` is false, gives `None`.
    pub fn borrow(&self, buffers: &Buffers, slots: usize, wait: bool) -> Result<Option<SlotLoan<'_>>, Fault> {
        let mut ledger = self.ledger.lock();
        let mut sizes = buffers.clone();
        loop {
            if ledger.lent < slots {
                if let Some(index) =
                    ledger.idle.iter().rposition(|slot| slot.sizes.covering(&sizes) == slot.sizes)
                {
                    let slot = ledger.idle.remove(index);
                    ledger.lent += 1;
                    return Ok(Some(SlotLoan {
                        receipt: Receipt { pool: self, bytes: slot.sizes.total() },
                        slot,
                    }));
                }
                // The new slot also covers the one it replaces, so that two stages stop trading them.
                let roomy = ledger.free_one().map(|old| old.covering(&sizes));
                sizes = roomy.filter(|roomy| roomy.total() * 2 * slots <= self.budget).unwrap_or(sizes);
                if self.make_room(&mut ledger, sizes.total())? {
                    break;
                }
            }
            if !wait {
                return Ok(None);
            }
            self.returned.wait(&mut ledger);
        }
        ledger.lent += 1;
        ledger.count(sizes.total(), sizes.largest());
        drop(ledger);
        let receipt = Receipt { pool: self, bytes: sizes.total() };
        Ok(Some(SlotLoan { slot: Slot::new(&self.driver, sizes)?, receipt }))
    }

    /// Counts a table, which the caller allocates, until [`Self::release`].
    pub fn reserve(&self, bytes: usize) -> Result<(), Fault> {
        let mut ledger = self.ledger.lock();
        while !self.make_room(&mut ledger, bytes)? {
            self.returned.wait(&mut ledger);
        }
        ledger.count(bytes, bytes);
        Ok(())
    }

    pub fn release(&self, bytes: usize) {
        self.ledger.lock().allocated -= bytes;
    }

    pub fn free_idle(&self) {
        let mut ledger = self.ledger.lock();
        while ledger.free_one().is_some() {}
    }

    pub fn free_idle_band_slots(&self) {
        let mut ledger = self.ledger.lock();
        let freed: usize =
            ledger.idle.extract_if(.., |slot| slot.own_driver.is_some()).map(|slot| slot.sizes.total()).sum();
        ledger.allocated -= freed;
    }

    /// False if there is no room until a loan ends, and an error if there never will be.
    fn make_room(&self, ledger: &mut MutexGuard<Ledger>, bytes: usize) -> Result<bool, Fault> {
        while ledger.allocated + bytes > self.budget {
            if ledger.free_one().is_none() {
                return if ledger.lent > 0 { Ok(false) } else { Err(Fault::OutOfMemory) };
            }
        }
        Ok(true)
    }
}
