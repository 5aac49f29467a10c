//! The whole plan for running a pipeline: its bands, its tiles, and the threads that take them.

use super::bands::{Access, BandPlanner, Holding, Streaming};
use super::pipeline::Pipeline;
use super::stage::Origin;
use super::tiles::{Limits, TilePlan};
use crate::base::geometry::{Rect, Size};

/// With fewer bands than this for each lane, the last ones would leave cores idle.
const BANDS_TO_BALANCE: usize = 6;

pub(crate) struct StreamPlan {
    /// The part of the source that is needed, and how it gets to its readers.
    pub source_region: Rect,
    pub source: Holding,
    /// The part that is read if it is held as rows. A sequential source has to be read from its top.
    pub source_rows: Rect,
    pub stages: Vec<StagePlan>,
    pub lanes: usize,
    /// How many threads share the tiles of a band. With 1, it stays on its lane and in its cache.
    pub workers: usize,
    /// What each store may keep in memory.
    pub store_memory: usize,
}

pub(crate) struct StagePlan {
    /// The part of its output that is needed, and how that gets to its readers.
    pub region: Rect,
    pub holding: Holding,
    pub band_rows: usize,
    /// The last stage of its sweep. The stages of a sweep stream into each other, and the last
    /// fills a store or makes the output.
    pub sweep: usize,
    /// Whether any of its inputs comes from a store.
    pub reads_store: bool,
    /// `None` if the device is too small for it.
    pub tiles: Option<TilePlan>,
}

impl StagePlan {
    pub fn band(&self) -> Size {
        Size::new(self.region.width, self.band_rows.min(self.region.height))
    }

    pub fn bands(&self) -> impl Iterator<Item = Rect> {
        self.region.tiles(self.band())
    }
}

impl StreamPlan {
    /// Plans a rectangle of the output, for a backend with these limits and this many threads.
    pub fn new(
        pipeline: &Pipeline,
        output: Rect,
        around: Streaming,
        limits: &Limits,
        threads: usize,
    ) -> Self {
        let regions = pipeline.regions(output);
        let bands = BandPlanner::new(pipeline, &regions, around).plan();
        let is_balanced = pipeline.stages.iter().filter(|stage| stage.paste().is_none()).count() <= 1
            && bands.lanes >= threads
            && output.height >= BANDS_TO_BALANCE * bands.lanes * bands.rows[bands.rows.len() - 1];
        let workers = if is_balanced { 1 } else { threads };

        let mut stages = Vec::new();
        for (index, stage) in pipeline.stages.iter().enumerate() {
            let reads_store = stage.inputs.iter().any(|input| match input.origin {
                Origin::Source => bands.holdings[0] == Holding::Store,
                Origin::Stage(earlier) => bands.holdings[earlier + 1] == Holding::Store,
                Origin::Side(_) => false,
            });
            let mut plan = StagePlan {
                region: regions.stages[index],
                holding: bands.holdings[index + 1],
                band_rows: bands.rows[index],
                sweep: bands.sweeps[index],
                reads_store,
                tiles: None,
            };
            // A paste's tiles only copy, so its halo needs no buffers.
            if stage.paste().is_none_or(|paste| paste.halo.is_none()) {
                plan.tiles = TilePlan::new(stage, plan.band(), workers, limits);
            }
            stages.push(plan);
        }
        let mut plan = Self {
            source_region: regions.source,
            source: bands.holdings[0],
            source_rows: match around.source {
                Access::Sequential => Rect::new(0, 0, pipeline.source.size.width, regions.source.bottom()),
                Access::Blocks { .. } | Access::Decoded | Access::ByTile => regions.source,
            },
            stages,
            lanes: bands.lanes,
            workers,
            store_memory: bands.store_memory,
        };
        plan.limit_threads(threads);
        plan
    }

    /// Keeps the threads that work on tiles at once to those whose buffers fit in memory.
    fn limit_threads(&mut self, threads: usize) {
        let fitting = self.stages.iter().filter_map(|stage| Some(stage.tiles.as_ref()?.threads)).min();
        if let Some(fitting) = fitting.filter(|&fitting| fitting < threads) {
            self.lanes = self.lanes.min(fitting);
            self.workers = self.workers.min(fitting / self.lanes);
        }
    }
}
