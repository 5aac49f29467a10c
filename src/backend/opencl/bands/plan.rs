//! Chooses the height of the bands, and sizes the buffers that hold all of one band's pictures.

use std::ops::Range;

use super::bench::ScratchSizes;
use super::{decode, encode};
use crate::backend::contract::DeviceJob;
use crate::backend::opencl::pool::share_of_bands;
use crate::base::geometry::{Rect, Size};
use crate::plan::{Buffers, Limits, Origin};
use crate::raster::Source;
use crate::raster::coded::{Cutting, Frames, Piece};

/// With more, the bits of a band could not be counted in 32 bits.
const MOST_BLOCKS: usize = (1 << 29) / encode::LARGEST_BLOCK;
/// The levels of a pyramid that are coded on the device. The rest have a sixteenth of the pixels.
const MOST_LEVELS: usize = 2;
/// The pixels of a band, where the host sends JPEG tiles and where it sends pixels.
const TILED_BAND: usize = 16 << 20;
const PLAIN_BAND: usize = 4 << 20;
/// Bands grow until their halos add no more than the first, and are of no use with more than the second.
const TOLERATED_OVERHEAD: f64 = 1.3;
const ENDURED_OVERHEAD: f64 = 2.0;
/// More slots than this hold make the device no faster, and take long to allocate.
const USEFUL_MEMORY: usize = 6 << 30;

pub(super) struct BandPlan {
    pub rows: usize,
    /// How many levels are coded on the device.
    pub levels: usize,
    pub lanes: usize,
    pub slots: usize,
    pub buffers: Buffers,
    /// The buffer of the source. Those of each stage's output follow, then of each smaller level, and
    /// last of each side picture.
    pub first_picture: usize,
}

/// A job, with how its two ends are coded.
pub(super) struct Planner<'a> {
    pub job: &'a DeviceJob<'a>,
    /// `None` if the source is sent as pixels.
    pub frames: Option<&'a Frames>,
    /// `None` if the output comes back as pixels.
    pub cutting: Option<&'a Cutting>,
}

/// Where a band lies in one level.
pub(super) struct BandLevel {
    /// With what the overlap of pieces needs, in this level and the smaller ones.
    pub made: Rect,
    pub own: Range<usize>,
    pub pieces: Vec<Piece>,
}

/// What the bands of some height need.
#[derive(Default)]
struct Needs {
    scratch: Vec<usize>,
    pictures: Vec<usize>,
    /// The least that the pinned buffers can do with.
    outbound: usize,
    inbound: usize,
    /// The most in any band: the blocks at either end, the work of one pass, and that of all.
    blocks: usize,
    kernel_cost: f64,
    cost: f64,
    /// The pixels that all bands together decode.
    decoded: usize,
}

impl Planner<'_> {
    /// `None` if no band fits the device, or if bands would decode too much twice.
    pub fn plan(&self, limits: &Limits) -> Option<BandPlan> {
        let Some(cutting) = self.cutting else { return self.plan_with(0, 1, limits) };
        (1..=cutting.levels.min(MOST_LEVELS))
            .rev()
            .find_map(|levels| self.plan_with(levels, cutting.piece.height << (levels - 1), limits))
    }

    /// The band that starts at row `top`, in each level that is coded, and in the next if there is one.
    pub fn band(&self, top: usize, rows: usize, levels: usize) -> Vec<BandLevel> {
        let (overlap, all_levels) = self.cutting.map_or((0, 1), |cutting| (cutting.overlap, cutting.levels));
        let (whole, margin) = (self.job.pipeline.output().size, overlap << levels);
        let in_level = |level: usize| {
            let size = whole.at_level(level as u32);
            let scaled = |top: usize, bottom: usize| top >> level..(bottom >> level).min(size.height);
            let made = Rect::spanning(0..size.width, scaled(top.saturating_sub(margin), top + rows + margin));
            let own = scaled(top, top + rows);
            let cutting = self.cutting.filter(|_| level < levels);
            let pieces = cutting.map_or_else(Vec::new, |cutting| cutting.pieces(level, size, own.clone()));
            BandLevel { made, own, pieces }
        };
        (0..all_levels.min(levels + 1)).map(in_level).collect()
    }

    /// Bands start at multiples of row `multiple`.
    fn plan_with(&self, levels: usize, multiple: usize, limits: &Limits) -> Option<BandPlan> {
        let pipeline = self.job.pipeline;
        let size = pipeline.output().size;
        let source = pipeline.regions(size.rect()).source;
        // The host would have to find where each further band of a single frame starts.
        let bands = match self.frames {
            Some(frames) if !frames.is_tiled => 1,
            Some(_) => source.area().div_ceil(TILED_BAND),
            None => source.area().div_ceil(PLAIN_BAND).max(self.job.threads),
        };
        let least = self.decoded(source) as f64;
        let attempt = |rows| {
            let needs = self.needs(rows, levels);
            (needs.decoded as f64 / least, self.fitted(&needs, rows, levels, limits))
        };
        let mut rows = size.height.div_ceil(bands).next_multiple_of(multiple);
        let (mut overhead, mut plan) = attempt(rows);
        while plan.is_some() && overhead > TOLERATED_OVERHEAD {
            rows *= 2;
            let (less, Some(larger)) = attempt(rows) else { break };
            (overhead, plan) = (less, Some(larger));
        }
        while plan.is_none() && rows > multiple && overhead <= ENDURED_OVERHEAD {
            rows = (rows / 2).next_multiple_of(multiple);
            (overhead, plan) = attempt(rows);
        }
        plan.filter(|_| overhead <= ENDURED_OVERHEAD)
    }

    fn fitted(&self, needs: &Needs, rows: usize, levels: usize, limits: &Limits) -> Option<BandPlan> {
        let (pipeline, transfer) =
            (self.job.pipeline, limits.least_transfer.min(limits.max_alloc).min(limits.pinned_memory / 4));
        let buffers = Buffers {
            inputs: vec![needs.outbound.max(transfer); 2],
            output: needs.inbound.max(transfer),
            work: [&needs.scratch[..], &needs.pictures].concat(),
        };
        let tables = || pipeline.stages.iter().flat_map(|stage| stage.table_bytes());
        let memory = share_of_bands(limits.device_memory).checked_sub(tables().sum())?;
        let fits = needs.blocks <= MOST_BLOCKS
            && tables().fold(buffers.largest(), usize::max) <= limits.max_alloc
            && 2 * buffers.total() <= memory
            && buffers.pinned() <= limits.pinned_memory
            && needs.kernel_cost <= limits.kernel_cost
            && 2.0 * needs.cost <= limits.queue_cost;
        let by_time = (limits.queue_cost / needs.cost) as usize;
        let slots = (memory.min(USEFUL_MEMORY) / buffers.total()).min(by_time).clamp(2, 32);
        // The data of bands that are ahead of their turn waits on the host.
        let waiting = 2 * rows * pipeline.output().row_bytes();
        let lanes = (self.job.threads + 1)
            .min(limits.pinned_memory / buffers.pinned())
            .min(self.job.memory / 2 / waiting);
        let first_picture = needs.scratch.len();
        fits.then(|| BandPlan { rows, levels, lanes: lanes.clamp(1, slots), slots, buffers, first_picture })
    }

    fn needs(&self, rows: usize, levels: usize) -> Needs {
        let mut needs = Needs::default();
        for top in (0..self.job.pipeline.output().size.height).step_by(rows) {
            self.add_band(&self.band(top, rows, levels), &mut needs);
        }
        // A buffer that nothing uses cannot be empty.
        for size in &mut needs.scratch {
            *size = (*size).max(4);
        }
        needs
    }

    fn add_band(&self, band: &[BandLevel], needs: &mut Needs) {
        let pipeline = self.job.pipeline;
        let regions = pipeline.regions(band[0].made);
        let mut pictures = vec![regions.source.area() * pipeline.source.layout.bytes()];
        needs.decoded += self.decoded(regions.source);
        if let Some(frames) = self.frames {
            let blocks = frames.cover(regions.source).blocks;
            needs.add_scratch(blocks, decode::scratch_sizes(blocks));
        } else {
            needs.add_read(self.job.source, regions.source, pipeline.source.layout.bytes());
        }

        let (mut sides, mut cost) = (Vec::new(), 0.0);
        for (stage, &region) in pipeline.stages.iter().zip(&regions.stages) {
            let rects = stage.needs_of_values(region);
            let bytes = |value: usize| rects[value].area() * stage.shape_of(value).layout.bytes();
            for (value, input) in stage.inputs.iter().enumerate() {
                if let Origin::Side(side) = &input.origin {
                    needs.add_read(&*side.pixels, rects[value], input.shape.layout.bytes());
                    sides.push(bytes(value));
                }
            }
            for ((value, _), buffer) in stage.numbered_passes().zip(stage.work_buffers()) {
                grow(&mut needs.scratch, buffer, bytes(value));
            }
            for (value, pass) in stage.numbered_passes() {
                let own = pass.cost() * rects[value].area() as f64;
                needs.kernel_cost = needs.kernel_cost.max(own);
                cost += own;
            }
            pictures.push(bytes(rects.len() - 1));
        }
        needs.cost = needs.cost.max(cost);

        let pixel = pipeline.output().layout.bytes();
        pictures.extend(band[1..].iter().map(|level| level.made.area() * pixel));
        for BandLevel { pieces, made, .. } in band {
            let blocks =
                || pieces.iter().filter_map(|piece| Some(encode::blocks_of(&self.cutting?.coding, piece)));
            needs.add_scratch(blocks().sum(), encode::scratch_sizes(blocks().sum(), pieces.len()));
            let largest = blocks().max().map_or(made.width * pixel, |blocks| blocks * encode::LARGEST_BLOCK);
            needs.inbound = needs.inbound.max(largest).max(4 * (pieces.len() + 1));
        }
        for (index, bytes) in pictures.into_iter().chain(sides).enumerate() {
            grow(&mut needs.pictures, index, bytes);
        }
    }

    /// The pixels that reading `rect` of the source decodes.
    fn decoded(&self, rect: Rect) -> usize {
        let Size { width, height } = self.job.source.block_size();
        let blocks = |span: Range<usize>, side: usize| span.end.div_ceil(side) - span.start / side;
        let in_blocks = blocks(rect.columns(), width) * blocks(rect.rows(), height) * width * height;
        self.frames.map_or(in_blocks, |frames| 64 * frames.cover(rect).blocks)
    }
}

impl Needs {
    fn add_scratch(&mut self, blocks: usize, sizes: ScratchSizes) {
        self.blocks = self.blocks.max(blocks);
        for (index, bytes) in sizes.into_iter().enumerate() {
            grow(&mut self.scratch, index, bytes);
        }
    }

    /// Pixels are read straight into pinned memory, a whole row of the source's blocks at a time.
    fn add_read(&mut self, source: &dyn Source, rect: Rect, pixel_bytes: usize) {
        self.outbound = self.outbound.max(source.block_size().height * rect.width * pixel_bytes);
    }
}

fn grow(sizes: &mut Vec<usize>, index: usize, bytes: usize) {
    sizes.resize(sizes.len().max(index + 1), 0);
    sizes[index] = sizes[index].max(bytes);
}
