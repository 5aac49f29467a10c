//! A pipeline's output as a picture that can be read in any order.

use std::sync::Arc;

use super::context::Engine;
use crate::backend::Cpu;
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::plan::Pipeline;
use crate::raster::{BlockCache, Cached, RowsMut, Source};
use crate::system::Workspace;

struct Rendered {
    engine: Engine,
    pipeline: Pipeline,
    source: Arc<dyn Source>,
    workspace: Workspace,
}

impl Source for Rendered {
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        self.engine.render_into(&self.pipeline, &*self.source, RowsMut::over(out, rect), &self.workspace)
    }
}

/// Each block is rendered on the thread that first reads it. That is done on the CPU, so that
/// patches are the same whatever the device.
pub(crate) fn rendered(
    pipeline: Pipeline,
    source: Arc<dyn Source>,
    cache: &Arc<BlockCache>,
    workspace: &Workspace,
) -> Arc<dyn Source> {
    if pipeline == Pipeline::copy(pipeline.source) {
        return source;
    }
    let mut engine = Engine::new(Arc::new(Cpu::default()));
    engine.threads = 1;
    let (shape, workspace) = (pipeline.output(), workspace.share(rayon::current_num_threads()));
    Cached::new(Arc::new(Rendered { engine, pipeline, source, workspace }), shape, cache)
}
