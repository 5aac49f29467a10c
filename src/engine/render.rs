//! Makes one rectangle of a pipeline's output in memory.

use parking_lot::Mutex;

use super::context::Engine;
use super::sweep::{Execution, SourceSupply};
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::plan::{Access, Pipeline, StreamPlan, Streaming};
use crate::raster::{Pixels, RowsMut, Shape, Source};
use crate::system::Workspace;

/// More pinned slots than this holds make a device no faster.
const MOST_HOST_MEMORY: usize = 192 << 20;

impl Engine {
    /// It runs on the caller's thread, with its tiles in parallel on the rayon pool that it is called
    /// in. Each tile reads its own input, so `source` should be quick to read in small pieces.
    pub fn render(
        &self,
        pipeline: &Pipeline,
        source: &dyn Source,
        rect: Rect,
        workspace: &Workspace,
    ) -> Result<Pixels> {
        let mut pixels = Pixels::zeroed(Shape { size: rect.size(), ..pipeline.output() });
        self.render_into(pipeline, source, RowsMut::over(&mut pixels.bytes, rect), workspace)?;
        Ok(pixels)
    }

    pub fn render_into(
        &self,
        pipeline: &Pipeline,
        source: &dyn Source,
        output: RowsMut,
        workspace: &Workspace,
    ) -> Result<()> {
        let host_memory = workspace.memory.min(MOST_HOST_MEMORY);
        // Each stage is a single band, unless that would not fit.
        let around = Streaming {
            memory: workspace.memory,
            lanes: 1,
            best_band: usize::MAX,
            source: Access::ByTile,
            row_multiple: 1,
        };
        let plan = StreamPlan::new(
            pipeline,
            output.rect,
            around,
            &self.backend.limits(self.threads, host_memory),
            self.threads,
        );
        let bands = Mutex::new(output.into_tiles(plan.stages[plan.stages.len() - 1].band()).into_iter());
        let run = Execution {
            engine: self,
            pipeline,
            plan: &plan,
            workspace,
            host_memory,
            shares: vec![0.0; plan.stages.len()],
        };
        run.execute(SourceSupply::Direct(source), |stage, _, _| {
            let band = bands.lock().next().expect("the one lane takes the bands in order");
            stage.make(band)
        })
    }
}
