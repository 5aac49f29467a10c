//! One open device: what is kept from job to job, until the device is lost.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use opencl3::context::Context;
use parking_lot::Mutex;

use super::device::DeviceInfo;
use super::driver::Driver;
use super::kernels::Kernels;
use super::pool::Pool;
use super::sharing::Sharing;
use crate::backend::contract::Fault;
use crate::backend::speeds::Meter;

pub(super) struct Session {
    pub device: &'static DeviceInfo,
    pub driver: Arc<Driver>,
    pub kernels: Kernels,
    pub pool: Pool,
    pub sharing: Option<Sharing>,
    /// How long it took to find and open the device, in seconds.
    pub start_up: f64,
    /// For kernels, for transfers, and for the host's copies to and from pinned memory.
    pub meter: Meter,
    pub bus: Meter,
    pub copies: Meter,
    /// Held while a tile is enqueued, so that all three queues have the tiles in the same order.
    pub turn: Mutex<()>,
    pub loss: OnceLock<(Instant, Fault)>,
    /// When it last ran out of memory, if it has finished no tile since. A context that is lost
    /// may answer every call with `CL_OUT_OF_RESOURCES`, and cannot be told from one that is full.
    pub starved: Mutex<Option<Instant>>,
}

impl Session {
    /// Tiles are copied to buffers of the device's own if it `is_staged`. With `sharing`, it uses that context.
    pub fn open(
        device: &'static DeviceInfo,
        memory: usize,
        is_staged: bool,
        sharing: Option<Sharing>,
    ) -> Result<Self, Fault> {
        let began = Instant::now();
        let context = match &sharing {
            Some(sharing) => sharing.context.clone(),
            None => Arc::new(Context::from_device(&device.handle)?.into()),
        };
        let driver = Driver::open(&device.handle, context)?;
        let pool = Pool::new(driver.clone(), memory, is_staged);
        Ok(Self {
            device,
            driver,
            kernels: Kernels::default(),
            pool,
            sharing,
            start_up: device.found_in + began.elapsed().as_secs_f64(),
            meter: Meter::default(),
            bus: Meter::default(),
            copies: Meter::default(),
            turn: Mutex::default(),
            loss: OnceLock::new(),
            starved: Mutex::default(),
        })
    }

    /// How long it has been lost or out of memory.
    pub fn out_of_order(&self) -> Option<Duration> {
        self.loss.get().map(|(when, _)| *when).or(*self.starved.lock()).map(|when| when.elapsed())
    }

    /// Takes note of a fault on its way to the engine.
    pub fn record_fault(&self, fault: Fault) -> Fault {
        self.pool.free_idle();
        if fault == Fault::OutOfMemory {
            *self.starved.lock() = Some(Instant::now());
        } else {
            self.loss.get_or_init(|| (Instant::now(), fault.clone()));
        }
        fault
    }
}
