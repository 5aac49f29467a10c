//! What all the stages of a job share.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::backend::{Backend, Cpu};
use crate::base::trace::Trace;

/// Cheap to make: one serves one job, or one preview request.
pub(crate) struct Engine {
    pub backend: Arc<dyn Backend>,
    /// How many threads it may keep busy.
    pub threads: usize,
    pub trace: Option<Arc<Trace>>,
    /// A job may take the large buffers that whole bands need. The preview keeps to tiles.
    pub is_for_a_job: bool,
    pub(super) tally: Mutex<Tally>,
}

/// What has happened so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub tiles: usize,
    /// Whether the device made the output's JPEG data.
    pub device_jpeg: bool,
    /// Why the CPU had to take over from the device, if it did.
    pub fallback: Option<String>,
}

impl Engine {
    /// With as many threads as the rayon pool that it is made in.
    pub fn new(backend: Arc<dyn Backend>) -> Self {
        Self {
            backend,
            threads: rayon::current_num_threads(),
            trace: None,
            is_for_a_job: false,
            tally: Mutex::default(),
        }
    }

    /// For small work on the CPU, which stays on the caller's thread.
    pub fn on_one_thread() -> Self {
        Self { threads: 1, ..Self::new(Arc::new(Cpu::default())) }
    }

    /// The most bands that are worth having in flight. With a device, one more lane decodes or
    /// encodes while the others wait for it.
    pub(super) fn lanes(&self) -> usize {
        self.threads + usize::from(self.backend.device().is_some())
    }

    pub fn tally(&self) -> Tally {
        self.tally.lock().clone()
    }
}
