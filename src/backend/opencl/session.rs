//! One open device: what is kept from job to job, until the device is lost.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::Mutex;

use super::device::DeviceInfo;
use super::driver::Driver;
use super::kernels::Kernels;
use super::pool::Pool;
use crate::backend::contract::Fault;

pub(super) struct Session {
    pub device: &'static DeviceInfo,
    pub driver: Arc<Driver>,
    pub kernels: Kernels,
    pub pool: Pool,
    /// Held while a tile is enqueued, so that all three queues have the tiles in the same order.
    pub turn: Mutex<()>,
    pub loss: OnceLock<(Instant, Fault)>,
}

impl Session {
    pub fn open(device: &'static DeviceInfo, memory: usize) -> Result<Self, Fault> {
        let driver = Driver::open(&device.handle)?;
        let pool = Pool::new(driver.clone(), memory);
        Ok(Self {
            device,
            driver,
            kernels: Kernels::default(),
            pool,
            turn: Mutex::default(),
            loss: OnceLock::new(),
        })
    }

    pub fn loss(&self) -> Option<(Instant, Fault)> {
        self.loss.get().cloned()
    }

    /// Takes note of a fault on its way to the engine.
    pub fn suffer(&self, fault: Fault) -> Fault {
        self.pool.free_idle();
        if fault != Fault::OutOfMemory {
            self.loss.get_or_init(|| (Instant::now(), fault.clone()));
        }
        fault
    }
}
