//! What a job says about itself, before and after it runs.

use std::path::PathBuf;

use crate::base::geometry::Size;
use crate::base::warning::Warning;
use crate::plan::StagePlan;
use crate::raster::Shape;

/// What a job will make, as far as can be told without reading a pixel.
pub(crate) struct Description {
    pub shape: Shape,
    /// Roughly the size of the file.
    pub bytes: usize,
    pub warnings: Vec<Warning>,
}

/// Where and how a job would run.
pub(crate) struct Plan {
    pub device: String,
    /// Why that device was chosen.
    pub reason: String,
    /// The last stage makes the output.
    pub stages: Vec<StageSummary>,
}

pub(crate) struct StageSummary {
    pub band_rows: usize,
    pub bands_in_flight: usize,
    /// The stage's input goes into a store first, which spills to disk past the memory budget.
    pub stored: bool,
    /// `None` if the device is too small for the stage.
    pub tiles: Option<TileSummary>,
}

#[derive(Clone, Copy)]
pub(crate) struct TileSummary {
    pub count: usize,
    pub size: Size,
    pub largest_buffer_bytes: usize,
}

impl StageSummary {
    pub(super) fn new(plan: &StagePlan, lanes: usize) -> Self {
        let tiles = plan.tiles.as_ref().map(|tiles| TileSummary {
            count: plan.bands().map(|band| band.tiles(tiles.tile).count()).sum(),
            size: tiles.tile,
            largest_buffer_bytes: tiles.buffers.largest(),
        });
        Self { band_rows: plan.band_rows, bands_in_flight: lanes, stored: plan.reads_store, tiles }
    }
}

/// What a job did.
#[derive(Clone, Debug)]
pub(crate) struct Report {
    pub input: PathBuf,
    pub output: PathBuf,
    pub width: usize,
    pub height: usize,
    /// `cpu`, `opencl`, or `opencl+cpu` if the CPU had to finish the job.
    pub backend: &'static str,
    pub device: String,
    pub tiles: usize,
    pub largest_buffer_bytes: usize,
    pub device_bytes: usize,
    /// Whether the device made the output's JPEG data.
    pub device_jpeg: bool,
    pub seconds: f64,
    pub warnings: Vec<Warning>,
}

impl Report {
    pub(super) fn add_page(&mut self, page: Self) {
        self.tiles += page.tiles;
        self.largest_buffer_bytes = self.largest_buffer_bytes.max(page.largest_buffer_bytes);
        self.device_bytes = self.device_bytes.max(page.device_bytes);
        for warning in page.warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }
}
