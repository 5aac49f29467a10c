//! Streams a picture with each band kept on the device through all the stages.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::context::Engine;
use super::lanes;
use crate::backend::{DeviceJob, DeviceSink};
use crate::base::error::{Kind, Result};
use crate::plan::Pipeline;
use crate::raster::Input;
use crate::system::Workspace;

pub(crate) enum OnDevice {
    Done,
    /// Nothing has been read or written.
    Unsuited,
    /// The sink is spoilt, and this much of the progress has gone on it.
    Abandoned {
        spent: f64,
    },
}

impl Engine {
    /// Whether [`Self::stream_on_device`] may take a job, and decode its source if that is JPEG data.
    pub fn takes_whole_jobs(&self) -> bool {
        self.is_for_a_job && self.backend.codes_jpeg() && self.tally().fallback.is_none()
    }

    /// Does what [`Self::stream`] does, where the backend can take the job whole.
    pub fn stream_on_device(
        &self,
        pipeline: &Pipeline,
        input: &Input,
        sink: DeviceSink,
        workspace: &Workspace,
        share: f64,
    ) -> Result<OnDevice> {
        let (Input::Random(source), true) = (input, self.takes_whole_jobs()) else {
            return Ok(OnDevice::Unsuited);
        };
        let job =
            DeviceJob { pipeline, source: &**source, sink, threads: self.threads, memory: workspace.memory };
        let Some(runner) = self.backend.prepare_job(job) else { return Ok(OnDevice::Unsuited) };
        let (control, done, share) =
            (workspace.control.branch(), AtomicUsize::new(0), share / runner.bands() as f64);
        let outcome = lanes::run(runner.lanes(), runner.bands(), &control, |band, _| {
            runner.run(band, &control, self.trace.as_deref())?;
            done.fetch_add(1, Relaxed);
            control.advance(share);
            Ok(())
        });
        match outcome {
            Err(error) if error.kind == Kind::Device => {
                Ok(OnDevice::Abandoned { spent: share * done.into_inner() as f64 })
            }
            Err(error) => Err(error),
            Ok(()) => {
                let mut tally = self.tally.lock();
                tally.tiles += runner.bands();
                tally.device_jpeg |= matches!(sink, DeviceSink::Coded(_));
                Ok(OnDevice::Done)
            }
        }
    }
}
