//! Sets a retoucher to work on the picture as it reaches a step.

use std::sync::Arc;

use crate::engine::rendered;
use crate::filters::Chain;
use crate::plan::Pipeline;
use crate::raster::{BlockCache, Layout, Source};
use crate::retouch::{Retoucher, Shelf, Subject};
use crate::system::Workspace;

/// What the retouchers of one picture share.
pub(crate) struct RetouchRoom {
    pub(super) blocks: Arc<BlockCache>,
    shelf: Arc<Shelf>,
    workspace: Workspace,
}

impl RetouchRoom {
    /// Half of `memory` is for blocks of the steps' inputs, and half for patches.
    pub fn new(memory: usize, workspace: Workspace) -> Self {
        Self {
            blocks: BlockCache::new(memory / 2),
            shelf: Shelf::new(memory / 2, workspace.scratch.clone()),
            workspace,
        }
    }

    /// The pipeline that makes the picture of `input` from its source, as it would reach a paste.
    pub fn pipeline_of(input: &Chain) -> Pipeline {
        let mut input = input.clone();
        input.node();
        input.schedule(input.layout().depth)
    }

    /// One that can only heal, and does so as the picture of `input` streams past.
    pub fn streaming_retoucher(&self, input: &Chain) -> Arc<Retoucher> {
        Retoucher::new(Subject {
            shape: Self::pipeline_of(input).output(),
            pixels: None,
            infrared: None,
            shelf: self.shelf.clone(),
        })
    }

    /// `source` and `infrared` are at the chain's source level, and quick to read in small pieces.
    pub fn retoucher(
        &self,
        input: &Chain,
        source: Arc<dyn Source>,
        infrared: Option<(Layout, Arc<dyn Source>)>,
    ) -> Arc<Retoucher> {
        let through = |pipeline, source| rendered(pipeline, source, &self.blocks, &self.workspace);
        let pipeline = Self::pipeline_of(input);
        Retoucher::new(Subject {
            shape: pipeline.output(),
            pixels: Some(through(pipeline, source)),
            infrared: infrared.map(|(layout, plane)| through(input.schedule_plane(layout), plane)),
            shelf: self.shelf.clone(),
        })
    }
}
