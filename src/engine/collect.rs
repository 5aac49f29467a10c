//! Streams a picture into a histogram, or into memory.

use parking_lot::Mutex;

use super::context::Engine;
use super::on_device::OnDevice;
use crate::backend::DeviceSink;
use crate::base::error::Result;
use crate::plan::Pipeline;
use crate::raster::{Histogram, Input, Layout, Pixels, Sink};
use crate::system::Workspace;

/// Lanes count into histograms of their own, which are added up at the end.
struct Counter {
    layout: Layout,
    idle: Mutex<Vec<Histogram>>,
}

impl Sink for Counter {
    fn write(&self, _: usize, band: &mut [u8]) -> Result<()> {
        let mut histogram = self.idle.lock().pop().unwrap_or_else(|| Histogram::new(self.layout));
        histogram.add(self.layout, band);
        self.idle.lock().push(histogram);
        Ok(())
    }
}

struct Collector(Mutex<Pixels>);

impl Sink for Collector {
    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        let mut pixels = self.0.lock();
        let start = top * pixels.shape.row_bytes();
        pixels.bytes[start..][..band.len()].copy_from_slice(band);
        Ok(())
    }
}

impl Engine {
    /// Like [`Self::stream`], but counts the output.
    pub fn count(
        &self,
        pipeline: &Pipeline,
        input: Input,
        workspace: &Workspace,
        share: f64,
    ) -> Result<Histogram> {
        let counter = Counter { layout: pipeline.output().layout, idle: Mutex::default() };
        // Where memory is short, fewer lanes run, and so fewer histograms are made.
        let most_lanes = workspace.memory / 2 / Histogram::bytes(counter.layout);
        // A device's lanes may each need one.
        let is_roomy = most_lanes >= self.lanes();
        let left = if is_roomy {
            self.try_device(pipeline, &input, &counter, workspace, share)?
        } else {
            Some(share)
        };
        if let Some(share) = left {
            counter.idle.lock().clear();
            self.stream_on(most_lanes.clamp(1, self.lanes()), pipeline, input, &counter, workspace, share)?;
        }
        let mut total = Histogram::new(counter.layout);
        for part in counter.idle.into_inner() {
            total.merge(&part);
        }
        Ok(total)
    }

    /// Like [`Self::stream`], but returns the output, which must be small.
    pub fn collect(
        &self,
        pipeline: &Pipeline,
        input: Input,
        workspace: &Workspace,
        share: f64,
    ) -> Result<Pixels> {
        let collector = Collector(Mutex::new(Pixels::zeroed(pipeline.output())));
        if let Some(share) = self.try_device(pipeline, &input, &collector, workspace, share)? {
            self.stream(pipeline, input, &collector, workspace, share)?;
        }
        Ok(collector.0.into_inner())
    }

    /// Returns the share of the progress that is left, if the picture has yet to be streamed.
    fn try_device(
        &self,
        pipeline: &Pipeline,
        input: &Input,
        sink: &dyn Sink,
        workspace: &Workspace,
        share: f64,
    ) -> Result<Option<f64>> {
        Ok(match self.stream_on_device(pipeline, input, DeviceSink::Pixels(sink), workspace, share)? {
            OnDevice::Done => None,
            OnDevice::Unsuited => Some(share),
            OnDevice::Abandoned { spent } => Some(share - spent),
        })
    }
}
