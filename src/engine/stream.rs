//! Streams a whole picture from an input to a sink.

use std::time::Instant;

use parking_lot::Mutex;

use super::context::Engine;
use super::lanes;
use super::row_cache::Supply;
use super::sweep::{Execution, SourceSupply};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::base::trace::{Phase, Trace};
use crate::plan::{Access, Holding, Origin, Pipeline, Stage, StreamPlan, Streaming};
use crate::raster::{Input, Sink, Source};
use crate::system::Workspace;

/// For decoding a byte, in the units of a pass's cost. Encoding one takes about twice that.
const CODEC_COST: f64 = 60.0;
/// A band of more bytes goes to the sink in parts, so that a cancel need not wait for all of it.
const LARGEST_WRITE: usize = 16 << 20;

pub(crate) fn access_of(input: &Input) -> Access {
    match input {
        Input::Random(source) if source.is_decoded() => Access::Decoded,
        Input::Random(source) => Access::Blocks { rows: source.block_size().height },
        Input::Sequential(_) => Access::Sequential,
    }
}

/// The backend's pinned slots or work buffers take a quarter of the budget.
fn host_memory(budget: usize) -> usize {
    budget / 4
}

impl Engine {
    /// Runs `pipeline` over all of `input`, and advances the progress by `share` as it goes.
    /// It waits for other threads, so call it from a thread that is not rayon's.
    pub fn stream(
        &self,
        pipeline: &Pipeline,
        input: Input,
        sink: &dyn Sink,
        workspace: &Workspace,
        share: f64,
    ) -> Result<()> {
        self.stream_on(self.lanes(), pipeline, input, sink, workspace, share)
    }

    /// What [`Self::stream`] would do.
    pub fn plan(&self, pipeline: &Pipeline, source: Access, memory: usize) -> StreamPlan {
        self.plan_on(self.lanes(), pipeline, source, 1, memory)
    }

    pub(super) fn stream_on(
        &self,
        most_lanes: usize,
        pipeline: &Pipeline,
        input: Input,
        sink: &dyn Sink,
        workspace: &Workspace,
        share: f64,
    ) -> Result<()> {
        let plan =
            self.plan_on(most_lanes, pipeline, access_of(&input), sink.row_multiple(), workspace.memory);
        let (reading_share, mut shares) = progress_shares(pipeline, &plan, share);
        if plan.source != Holding::Store {
            let reads_source =
                |stage: &Stage| stage.inputs.iter().any(|input| input.origin == Origin::Source);
            shares[pipeline.stages.iter().position(reads_source).unwrap_or(0)] += reading_share;
        }
        let row_bytes = pipeline.output().row_bytes();
        let part_rows = LARGEST_WRITE.div_ceil(row_bytes).next_multiple_of(sink.row_multiple());
        let is_plain_jpeg =
            sink.coded().is_some_and(|coded| coded.cutting().piece.width == pipeline.output().size.width);
        let write = |band: Rect, bytes: &mut [u8], control: &Control| {
            for (part, bytes) in
                band.tiles(Size::new(band.width, part_rows)).zip(bytes.chunks_mut(part_rows * row_bytes))
            {
                control.check()?;
                let began = Instant::now();
                Trace::time(self.trace.as_deref(), Phase::Encode, part, || sink.write(part.y, bytes))?;
                // A sink of tiles does more than encode, and may share that out among threads.
                if is_plain_jpeg {
                    self.backend.note_jpeg_speed(bytes.len(), began.elapsed().as_secs_f64());
                }
            }
            Ok(())
        };
        if let Some(source) = self.passed_on(pipeline, &plan, &input) {
            let (bands, control) = (Vec::from_iter(plan.stages[0].bands()), workspace.control.branch());
            self.tally.lock().tiles += bands.len();
            return lanes::run(plan.lanes, bands.len(), &control, |index, buffer| {
                let (band, bytes) = (bands[index], buffer.reuse(bands[index].height * row_bytes));
                control.give_way()?;
                Trace::time(self.trace.as_deref(), Phase::Decode, band, || source.read(band, bytes))?;
                write(band, bytes, &control)?;
                control.advance(share / bands.len() as f64);
                Ok(())
            });
        }
        let random;
        let source = match (plan.source, input) {
            (Holding::Store, input) => {
                let room = Workspace { memory: plan.store_memory, ..workspace.clone() };
                SourceSupply::Stored(self.keep(
                    input,
                    pipeline.source,
                    plan.source_region,
                    &room,
                    reading_share,
                )?)
            }
            (_, Input::Sequential(reader)) => SourceSupply::Rows(Supply::Sequential(Mutex::new(reader))),
            (holding, Input::Random(source)) => {
                random = source;
                if holding == Holding::Direct {
                    SourceSupply::Direct(&*random)
                } else {
                    SourceSupply::Rows(Supply::File(&*random))
                }
            }
        };
        let run = Execution {
            engine: self,
            pipeline,
            plan: &plan,
            workspace,
            host_memory: host_memory(workspace.memory),
            shares,
        };
        run.execute(source, |stage, band, buffer| write(band, stage.make_in(band, buffer)?, stage.control))
    }

    /// The source, if the pipeline only copies it and its blocks can be decoded straight into the output's bands.
    fn passed_on<'a>(
        &self,
        pipeline: &Pipeline,
        plan: &StreamPlan,
        input: &'a Input,
    ) -> Option<&'a dyn Source> {
        let Input::Random(source) = input else { return None };
        let is_plain = self.backend.device().is_none()
            && plan.source != Holding::Store
            && *pipeline == Pipeline::copy(pipeline.source);
        let band = plan.stages[0].band();
        // A larger band is read in parts too, and reading is the quicker of the two.
        let is_small = band.area() * pipeline.source.layout.bytes() <= 4 * LARGEST_WRITE;
        (is_plain && is_small && band.height.is_multiple_of(source.block_size().height)).then_some(&**source)
    }

    fn plan_on(
        &self,
        lanes: usize,
        pipeline: &Pipeline,
        source: Access,
        row_multiple: usize,
        memory: usize,
    ) -> StreamPlan {
        let limits = self.backend.limits(self.threads, host_memory(memory));
        let best_band = limits.best_transfer.max(256 << 10);
        let around =
            Streaming { memory: memory - host_memory(memory), lanes, best_band, source, row_multiple };
        StreamPlan::new(pipeline, pipeline.output().size.rect(), around, &limits, self.threads)
    }
}

/// Divides `share` between decoding and the stages, roughly by their work. The last stage encodes too.
fn progress_shares(pipeline: &Pipeline, plan: &StreamPlan, share: f64) -> (f64, Vec<f64>) {
    let reading = CODEC_COST * (plan.source_region.area() * pipeline.source.layout.bytes()) as f64;
    let stages = pipeline.stages.iter().zip(&plan.stages);
    let mut work: Vec<f64> = stages.map(|(stage, plan)| stage.cost(plan.region.size())).collect();
    work[pipeline.stages.len() - 1] += 2.0 * CODEC_COST * pipeline.output().bytes() as f64;
    let for_a_unit = share / (reading + work.iter().sum::<f64>());
    (reading * for_a_unit, work.iter().map(|work| work * for_a_unit).collect())
}
