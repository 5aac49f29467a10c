//! Streams a picture into a histogram.

use parking_lot::Mutex;

use super::context::Engine;
use crate::base::error::Result;
use crate::graph::Pipeline;
use crate::raster::{Histogram, Input, Layout, Sink};
use crate::system::Workspace;

/// Lanes count into histograms of their own, which are added up at the end.
struct Counter {
    layout: Layout,
    idle: Mutex<Vec<Histogram>>,
}

impl Sink for Counter {
    fn write(&self, _: usize, band: &mut [u8]) -> Result<()> {
        let mut histogram = self.idle.lock().pop().unwrap_or_else(|| Histogram::new(self.layout.colours));
        histogram.add(self.layout, band);
        self.idle.lock().push(histogram);
        Ok(())
    }
}

impl Engine {
    /// Like [`Self::stream`], but counts the output.
    pub fn measure(
        &self,
        pipeline: &Pipeline,
        input: Input,
        workspace: &Workspace,
        share: f64,
    ) -> Result<Histogram> {
        let counter = Counter { layout: pipeline.output().layout, idle: Mutex::default() };
        self.stream(pipeline, input, &counter, workspace, share)?;
        let mut total = Histogram::new(counter.layout.colours);
        counter.idle.into_inner().iter().for_each(|part| total.merge(part));
        Ok(total)
    }
}
