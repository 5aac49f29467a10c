//! Makes one rectangle of a pipeline's output in memory.

use super::context::Engine;
use super::executor::{Executor, Work};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::graph::Pipeline;
use crate::raster::{Buffer, Pixels, Rows, RowsMut, Shape, Source};

/// For a device's pinned slots.
const HOST_MEMORY: usize = 192 << 20;

impl Engine {
    /// Its tiles run in parallel on the rayon pool that it is called in.
    pub fn render(
        &self,
        pipeline: &Pipeline,
        source: &dyn Source,
        rect: Rect,
        control: &Control,
    ) -> Result<Pixels> {
        let mut pixels = Pixels::zeroed(Shape { size: rect.size(), ..pipeline.output() });
        self.render_into(pipeline, source, RowsMut::over(&mut pixels.bytes, rect), control).map(|()| pixels)
    }

    pub fn render_into(
        &self,
        pipeline: &Pipeline,
        source: &dyn Source,
        output: RowsMut,
        control: &Control,
    ) -> Result<()> {
        let regions = pipeline.regions(output.rect);
        let run = |index: usize, before: &Buffer, output: RowsMut| {
            let work = Work { area: output.rect.size(), workers: self.threads, host_memory: HOST_MEMORY };
            let executor = Executor::new(self, &pipeline.stages[index], work);
            match (index, source.resident()) {
                (0, None) => executor.run_from(source, output, control),
                (0, Some(rows)) => executor.run(&rows, output, control),
                _ => executor.run(&Rows::over(before, regions[index]), output, control),
            }
        };
        let last = pipeline.stages.len() - 1;
        let mut before = Buffer::default();
        for (index, (stage, &region)) in pipeline.stages[..last].iter().zip(&regions[1..]).enumerate() {
            let mut made = Buffer::zeroed(region.area() * stage.output().layout.bytes());
            run(index, &before, RowsMut::over(&mut made, region))?;
            before = made;
        }
        run(last, &before, output)
    }
}
