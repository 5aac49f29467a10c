//! The OpenCL backend. It keeps to OpenCL 1.2, and loads the library at run time.
//!
//! A tile travels in a slot: pinned memory, then the upload, kernel and download queues, chained
//! by events. The host waits only for a download, so other tiles fill the other queues meanwhile.
//! Where the device shares the host's memory, the transfers only hand the pinned memory over and back.

mod device;
mod drawing_table;
mod driver;

mod pinned;
mod point_program;
mod sharing;

mod pool;

mod kernels;

mod launch;
mod session;

mod passes;

mod bands;
mod runner;
mod transfers;
mod view;

#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use device::{DeviceInfo, DeviceKind, devices};
use parking_lot::Mutex;
pub(crate) use transfers::TransferRates;
pub(crate) use view::{DevicePicture, ScreenTiles, View};

use self::runner::DeviceRunner;
use self::session::Session;
use self::sharing::Sharing;
use super::contract::{Backend, BandRunner, Caps, DeviceJob, Fault, Runner, Usage};
use super::speeds::GpuSpeed;
use crate::plan::{Limits, Stage, TilePlan};
use crate::system::GlContext;

/// Kernels index their buffers with 32-bit integers.
const LARGEST_BUFFER: usize = 1 << 30;
/// Far below the two seconds at which Windows resets a driver.
const LONGEST_KERNEL_SECONDS: f64 = 0.04;
/// What is enqueued cannot be called back, so this is how long a cancel may wait.
const LONGEST_QUEUE_SECONDS: f64 = 0.32;
/// A device that was lost, as after sleep, is opened afresh once this has passed.
const RETRY_AFTER: Duration = Duration::from_secs(5);

pub(crate) struct OpenCl {
    device: &'static DeviceInfo,
    caps: Caps,
    /// For the next opening. A device that is lost is opened afresh without it.
    sharing: Mutex<Option<Sharing>>,
    session: Mutex<Option<Arc<Session>>>,
}

impl OpenCl {
    pub fn new(device: &'static DeviceInfo, caps: Caps) -> Self {
        Self { device, caps, sharing: Mutex::default(), session: Mutex::default() }
    }

    pub(super) fn share_with(&self, gl: &Arc<GlContext>) {
        *self.sharing.lock() = Sharing::open(&self.device.handle, gl);
    }

    /// Opens the device ahead of its first use. A failure is left for that to report.
    pub(super) fn warm_up(&self) {
        self.session().ok();
    }

    /// `None` if the device is out of order.
    pub fn view(&self) -> Option<View> {
        View::new(self.session().ok()?, self.limits(1, 0)).ok()
    }

    /// Times plain transfers of this many bytes.
    pub fn transfer_rates(&self, bytes: usize) -> Result<TransferRates, Fault> {
        transfers::measure(&*self.session()?, bytes.min(self.max_alloc()))
    }

    /// Frees the slots of whole bands. If it is a GPU that has been opened, says how it has done since the last rest.
    pub(super) fn rest(&self) -> Option<GpuSpeed> {
        let session = self.session.lock().clone()?;
        session.pool.free_idle_band_slots();
        let (name, kernels) = (self.name(), session.meter.take());
        (self.device.kind == DeviceKind::Gpu).then_some(GpuSpeed {
            name,
            start_up: session.start_up,
            kernels,
            bus: session.bus.take(),
            copies: session.copies.take(),
        })
    }

    fn max_alloc(&self) -> usize {
        self.device.max_alloc.min(LARGEST_BUFFER).min(self.caps.max_alloc.unwrap_or(usize::MAX))
    }

    /// Half of the device's memory is left to the display and to other programs.
    fn memory(&self) -> usize {
        (self.device.global_memory / 2).min(self.caps.device_memory.unwrap_or(usize::MAX))
    }

    fn session(&self) -> Result<Arc<Session>, Fault> {
        let mut current = self.session.lock();
        match &*current {
            Some(session) if session.out_of_order().is_none_or(|time| time < RETRY_AFTER) => {
                session.loss.get().map_or_else(|| Ok(session.clone()), |(_, fault)| Err(fault.clone()))
            }
            _ => {
                let is_staged = self.caps.always_stages || !self.device.integrated;
                let session =
                    Session::open(self.device, self.memory(), is_staged, self.sharing.lock().take())?;
                Ok(current.insert(Arc::new(session)).clone())
            }
        }
    }
}

impl Backend for OpenCl {
    fn device(&self) -> Option<usize> {
        Some(self.device.index)
    }

    fn name(&self) -> String {
        self.device.name.clone()
    }

    fn limits(&self, threads: usize, host_memory: usize) -> Limits {
        Limits {
            max_alloc: self.max_alloc(),
            device_memory: self.memory(),
            pinned_memory: host_memory,
            thread_memory: usize::MAX,
            kernel_cost: self.device.cost_a_second() * LONGEST_KERNEL_SECONDS,
            queue_cost: self.device.cost_a_second() * LONGEST_QUEUE_SECONDS,
            slots: (2 * threads).clamp(3, 32),
            best_transfer: 4 << 20,
            least_transfer: 2 << 20,
            best_work: 32 << 20,
        }
    }

    fn prepare<'a>(&self, stage: &'a Stage, plan: &TilePlan) -> Result<Box<dyn Runner + 'a>, Fault> {
        Ok(Box::new(DeviceRunner::new(self.session()?, stage, plan.clone())?))
    }

    fn codes_jpeg(&self) -> bool {
        self.caps.codes_jpeg(self.device.kind == DeviceKind::Gpu)
    }

    fn prepare_job<'a>(&self, job: DeviceJob<'a>) -> Option<Box<dyn BandRunner + 'a>> {
        let limits = self.limits(job.threads, job.memory / 4);
        let session = self.codes_jpeg().then(|| self.session().ok())??;
        Some(Box::new(bands::JobRunner::new(session, job, &limits)?))
    }

    fn usage(&self) -> Usage {
        self.session.lock().as_ref().map(|session| session.pool.usage()).unwrap_or_default()
    }
}
