//! What a job may use.

use std::sync::Arc;

use crate::backend::{Backend, Backends, Choice, JpegWork, Workload};
use crate::base::error::Result;
use crate::base::trace::Trace;
use crate::engine::Engine;
use crate::plan::Pipeline;
use crate::system::Workspace;

#[derive(Clone)]
pub(crate) struct Resources {
    /// They keep each device's context, programs and pinned slots from job to job.
    pub backends: Arc<Backends>,
    pub device: Choice,
    pub threads: usize,
    pub workspace: Workspace,
    pub trace: Option<Arc<Trace>>,
    /// How many jobs like this one are still to run. A GPU may win back its start-up only over many.
    pub similar_jobs: usize,
}

impl Resources {
    /// For one job on all the threads.
    pub fn new(backends: Arc<Backends>, device: Choice, workspace: Workspace) -> Self {
        let threads = rayon::current_num_threads();
        Self { backends, device, threads, workspace, trace: None, similar_jobs: 1 }
    }

    /// Fails if a device was asked for that is not there.
    pub fn check_device(&self) -> Result<()> {
        if self.device != Choice::Auto {
            self.backends.get(self.device)?;
        }
        Ok(())
    }

    /// An engine on the device that suits `pipeline`, and the reason for that choice.
    pub(super) fn engine_for(
        &self,
        pipeline: &Pipeline,
        jpeg: JpegWork,
        queries: usize,
    ) -> Result<(Engine, String)> {
        let (copies, threads) = (self.similar_jobs, rayon::current_num_threads());
        let decision =
            self.backends.decide(self.device, Workload { pipeline, jpeg, queries, copies, threads })?;
        Ok((self.engine_on(decision.backend), decision.reason))
    }

    pub(super) fn engine_on(&self, backend: Arc<dyn Backend>) -> Engine {
        let mut engine = Engine::new(backend);
        engine.threads = self.threads;
        engine.is_for_a_job = true;
        engine.trace = self.trace.clone();
        engine
    }
}
