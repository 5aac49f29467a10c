//! The slots and tables on a device, counted against its budget. Slots outlive jobs, because
//! pinning memory is slow.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::driver::{DeviceBuffer, Driver};
use super::pinned::Pinned;
use crate::backend::contract::{Fault, Usage};
use crate::plan::Buffers;

/// What a slot is for. The holder of a band's may wait for rayon's threads, and those may want a tile's.
/// So the two are counted apart, and nobody waits for a band's slot in order to run a tile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Tile,
    Band,
}

/// The part of a device's memory that bands may have. The rest is kept for tiles, such as the preview's.
pub(super) fn share_of_bands(memory: usize) -> usize {
    memory / 4 * 3
}

/// Everything that one tile or band in flight needs.
pub(super) struct Slot {
    purpose: Purpose,
    pub sizes: Buffers,
    /// For each of the stage's inputs.
    pub outbound: Vec<Pinned>,
    pub inbound: Pinned,
    /// `None` where kernels work in the pinned memory itself, and for a band, which has only work buffers.
    pub staging: Option<Staging>,
    pub work: Vec<DeviceBuffer>,
    /// With a queue of its own, once a band has needed one.
    pub own_driver: Option<Arc<Driver>>,
}

/// The device's own copies of a tile's pinned buffers.
pub(super) struct Staging {
    pub inputs: Vec<DeviceBuffer>,
    pub output: DeviceBuffer,
}

impl Slot {
    fn new(Pool { driver, is_staged, .. }: &Pool, purpose: Purpose, sizes: Buffers) -> Result<Self, Fault> {
        let allocate =
            |sizes: &[usize]| sizes.iter().map(|&bytes| driver.allocate(bytes)).collect::<Result<_, _>>();
        Ok(Self {
            outbound: sizes
                .inputs
                .iter()
                .map(|&bytes| Pinned::new(driver, bytes))
                .collect::<Result<_, _>>()?,
            inbound: Pinned::new(driver, sizes.output)?,
            staging: if *is_staged && purpose == Purpose::Tile {
                Some(Staging { inputs: allocate(&sizes.inputs)?, output: driver.allocate(sizes.output)? })
            } else {
                None
            },
            work: allocate(&sizes.work)?,
            own_driver: None,
            purpose,
            sizes,
        })
    }
}

pub(super) struct Pool {
    driver: Arc<Driver>,
    budget: usize,
    is_staged: bool,
    ledger: Mutex<Ledger>,
    returned: Condvar,
}

#[derive(Default)]
struct Ledger {
    idle: Vec<Slot>,
    /// For each purpose: how many slots are on loan, and their bytes.
    lent: [usize; 2],
    lent_bytes: [usize; 2],
    allocated: usize,
    usage: Usage,
}

impl Ledger {
    fn count(&mut self, total: usize, largest: usize) {
        self.allocated += total;
        self.usage.peak_total = self.usage.peak_total.max(self.allocated);
        self.usage.largest_buffer = self.usage.largest_buffer.max(largest);
    }

    fn free_one(&mut self, is_wanted: impl Fn(&Slot) -> bool) -> Option<Buffers> {
        let sizes = self.idle.remove(self.idle.iter().rposition(is_wanted)?).sizes;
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
    purpose: Purpose,
    bytes: usize,
    /// Otherwise its bytes are uncounted when this is dropped.
    is_kept: bool,
}

impl SlotLoan<'_> {
    pub fn give_back(mut self) {
        self.receipt.is_kept = true;
        self.receipt.pool.ledger.lock().idle.push(self.slot);
    }
}

impl Drop for Receipt<'_> {
    fn drop(&mut self) {
        let mut ledger = self.pool.ledger.lock();
        ledger.lent[self.purpose as usize] -= 1;
        ledger.lent_bytes[self.purpose as usize] -= self.bytes;
        if !self.is_kept {
            ledger.allocated -= self.bytes;
        }
        self.pool.returned.notify_all();
    }
}

impl Pool {
    pub fn new(driver: Arc<Driver>, budget: usize, is_staged: bool) -> Self {
        Self { driver, budget, is_staged, ledger: Mutex::default(), returned: Condvar::new() }
    }

    pub fn usage(&self) -> Usage {
        self.ledger.lock().usage
    }

    /// One of at most so many `slots` with these buffers. If all are busy it waits, or if `wait` is false, gives `None`.
    pub fn borrow(
        &self,
        purpose: Purpose,
        buffers: &Buffers,
        slots: usize,
        wait: bool,
    ) -> Result<Option<SlotLoan<'_>>, Fault> {
        let mut ledger = self.ledger.lock();
        let mut sizes = buffers.clone();
        let share = if purpose == Purpose::Band { share_of_bands(self.budget) } else { self.budget };
        loop {
            let (lent, lent_bytes) = (ledger.lent[purpose as usize], ledger.lent_bytes[purpose as usize]);
            if lent == 0 || (lent < slots && lent_bytes + sizes.total() <= share) {
                let serves =
                    |slot: &Slot| slot.purpose == purpose && slot.sizes.covering(&sizes) == slot.sizes;
                if let Some(index) = ledger.idle.iter().rposition(serves) {
                    let slot = ledger.idle.remove(index);
                    return Ok(Some(SlotLoan {
                        receipt: self.lend(&mut ledger, purpose, &slot.sizes),
                        slot,
                    }));
                }
                // The new slot also covers the one it replaces, so that two stages stop trading them.
                let roomy = ledger.free_one(|slot| slot.purpose == purpose).map(|old| old.covering(&sizes));
                sizes = roomy.filter(|roomy| roomy.total() * 2 * slots <= self.budget).unwrap_or(sizes);
                if self.make_room(&mut ledger, purpose, sizes.total())? {
                    break;
                }
            }
            if !wait {
                return Ok(None);
            }
            self.returned.wait(&mut ledger);
        }
        ledger.count(sizes.total(), sizes.largest());
        let receipt = self.lend(&mut ledger, purpose, &sizes);
        drop(ledger);
        Ok(Some(SlotLoan { slot: Slot::new(self, purpose, sizes)?, receipt }))
    }

    /// Counts a table or a view's buffer, which the caller allocates, until [`Self::release`].
    pub fn reserve(&self, bytes: usize) -> Result<(), Fault> {
        let mut ledger = self.ledger.lock();
        while !self.make_room(&mut ledger, Purpose::Tile, bytes)? {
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
        while ledger.free_one(|_| true).is_some() {}
    }

    pub fn free_idle_band_slots(&self) {
        let mut ledger = self.ledger.lock();
        while ledger.free_one(|slot| slot.purpose == Purpose::Band).is_some() {}
    }

    fn lend(&self, ledger: &mut Ledger, purpose: Purpose, sizes: &Buffers) -> Receipt<'_> {
        ledger.lent[purpose as usize] += 1;
        ledger.lent_bytes[purpose as usize] += sizes.total();
        Receipt { pool: self, purpose, bytes: sizes.total(), is_kept: false }
    }

    /// False if there is no room until a loan ends, and an error if there is none that may be waited for.
    fn make_room(
        &self,
        ledger: &mut MutexGuard<Ledger>,
        purpose: Purpose,
        bytes: usize,
    ) -> Result<bool, Fault> {
        while ledger.allocated + bytes > self.budget {
            if ledger.free_one(|_| true).is_none() {
                let [tiles, bands] = ledger.lent;
                let may_wait = tiles > 0 || (bands > 0 && purpose == Purpose::Band);
                return if may_wait { Ok(false) } else { Err(Fault::OutOfMemory) };
            }
        }
        Ok(true)
    }
}
