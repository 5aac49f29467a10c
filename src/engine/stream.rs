//! Streams a whole picture. Each stage pulls rows from the one before it through a window, so no
//! more is held than the bands in flight need. A stage that cannot work that way gets a store.

use std::ops::Range;

use super::context::Engine;
use super::executor::{Executor, Work};
use super::lanes;
use super::row_cache::{RowCache, Slabs, Supply};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::base::trace::{Phase, Trace};
use crate::graph::{Pipeline, Stage};
use crate::plan::{Bands, Streaming, TilePlan};
use crate::raster::{Input, RowsMut, Shape, Sink, Source, Store};
use crate::system::Workspace;

/// With fewer bands than this for each lane, the last ones would leave cores idle.
const BANDS_TO_BALANCE: usize = 6;
/// For decoding a byte, in the units of a pass's cost. Encoding one takes about twice that.
const CODEC_COST: f64 = 60.0;
/// A band of more bytes goes to the sink in parts, so that a cancel need not wait for all of it.
const LARGEST_WRITE: usize = 16 << 20;

/// How one stage is to be run.
pub(crate) struct StagePlan {
    /// The part of its output that is needed.
    pub region: Rect,
    pub bands: Bands,
    /// `None` if the device is too small for it.
    pub tiles: Option<TilePlan>,
    work: Work,
}

/// A stage with its input attached. It is the source of the stage after it.
struct Running<'a> {
    stage: &'a Stage,
    executor: Executor<'a>,
    feed: Feed<'a>,
    control: &'a Control,
}

/// Where the first of a row of stages gets its input.
enum Origin {
    Input(Input),
    Stored(Stored),
}

enum Feed<'a> {
    RowCache(Box<RowCache<'a>>),
    Stored(Stored),
}

/// A region of a picture, kept in a store of just its size.
struct Stored {
    store: Store,
    region: Rect,
}

/// One call of [`Engine::stream`].
struct Run<'a> {
    engine: &'a Engine,
    stages: &'a [&'a Stage],
    plans: Vec<StagePlan>,
    /// Also cancelled when a lane fails.
    control: &'a Control,
    /// The share of the job's progress for each unit of [`Run::work`].
    share: f64,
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
        let copy = Stage::copy(pipeline.stages[0].input());
        let (stages, plans) =
            self.arrange(pipeline, &copy, Some(&input), sink.row_multiple(), workspace.memory);
        let stored: Vec<usize> =
            (0..plans.len()).filter(|&index| plans[index].bands.slab_rows.is_none()).collect();
        let control = workspace.control.branch();
        let mut run = Run { engine: self, stages: &stages, plans, control: &control, share };
        run.share /= (0..stages.len()).map(|index| run.work(index)).sum::<f64>();
        // One store is read while the next is filled, so two at most share half of the memory.
        let room = workspace.share(2 * stored.len().clamp(1, 2));
        let (mut first, mut origin) = (0, Origin::Input(input));
        for index in stored {
            let (region, layout) =
                (stages[index].needs(run.plans[index].region), stages[index].input().layout);
            let kept = Stored { store: Store::new(Shape { size: region.size(), layout }, &room)?, region };
            run.sweep(first..index, origin, |band, bytes| kept.store.write_rect(kept.local(band), bytes))?;
            (first, origin) = (index, Origin::Stored(kept));
        }
        let row_bytes = pipeline.output().row_bytes();
        let rows = LARGEST_WRITE.div_ceil(row_bytes).next_multiple_of(sink.row_multiple());
        run.sweep(first..stages.len(), origin, |band, bytes| {
            for (part, bytes) in
                band.tiles(Size::new(band.width, rows)).zip(bytes.chunks_mut(rows * row_bytes))
            {
                control.check()?;
                Trace::time(self.trace.as_deref(), Phase::Encode, part, || sink.write(part.y, bytes))?;
            }
            Ok(())
        })
    }

    /// What [`Self::stream`] would do, stage by stage.
    pub fn plan(&self, pipeline: &Pipeline, input: Option<&Input>, memory: usize) -> Vec<StagePlan> {
        self.arrange(pipeline, &Stage::copy(pipeline.stages[0].input()), input, 1, memory).1
    }

    /// A store is filled by the stage before it, so `copy` goes first if the first stage needs one.
    fn arrange<'s>(
        &self,
        pipeline: &'s Pipeline,
        copy: &'s Stage,
        input: Option<&Input>,
        row_multiple: usize,
        memory: usize,
    ) -> (Vec<&'s Stage>, Vec<StagePlan>) {
        let mut stages: Vec<&Stage> = pipeline.stages.iter().collect();
        let mut regions = pipeline.regions(pipeline.output().size.rect());
        let plans = self.plan_stages(&stages, &regions, input, row_multiple, memory);
        if plans[0].bands.slab_rows.is_some() {
            return (stages, plans);
        }
        stages.insert(0, copy);
        regions.insert(0, regions[0]);
        let plans = self.plan_stages(&stages, &regions, input, row_multiple, memory);
        (stages, plans)
    }

    fn plan_stages(
        &self,
        stages: &[&Stage],
        regions: &[Rect],
        input: Option<&Input>,
        row_multiple: usize,
        memory: usize,
    ) -> Vec<StagePlan> {
        let on_device = self.backend.device().is_some();
        // The backend's pinned slots or work buffers take a quarter of the budget.
        let host_memory = memory / 4;
        let limits = self.backend.limits(self.threads, host_memory);
        let mut around = Streaming {
            memory: (memory - host_memory) / stages.len(),
            // One more lane decodes or encodes while the others wait for the device.
            lanes: self.threads + usize::from(on_device),
            best_band: limits.best_transfer.max(256 << 10),
            input_block: match input {
                Some(Input::Random(source)) => Size::new(regions[0].width, source.block_size().height),
                _ => Size::new(stages[0].input().size.width, 1),
            },
            row_multiple: 1,
        };
        let mut all_bands = Vec::new();
        for (index, (stage, region)) in stages.iter().zip(&regions[1..]).enumerate() {
            around.row_multiple = if index + 1 == stages.len() { row_multiple } else { 1 };
            let mut bands = Bands::new(stage, region.size(), &around);
            if index > 0 {
                // A slab of this stage is a band of the one before.
                bands.slab_rows = bands.slab_rows.and(Some(around.input_block.height));
            }
            around.input_block = Size::new(region.width, bands.rows);
            all_bands.push(bands);
        }
        let lanes = all_bands.iter().map(|bands| bands.lanes).min().unwrap_or(1);
        let plan = |((stage, &region), bands): ((&&Stage, &Rect), Bands)| {
            let balanced = stages.len() == 1
                && lanes >= self.threads
                && region.height >= BANDS_TO_BALANCE * lanes * bands.rows;
            let area = Size::new(region.width, bands.rows.min(region.height));
            let work = Work { area, workers: if balanced { 1 } else { self.threads }, host_memory };
            StagePlan { region, bands: Bands { lanes, ..bands }, tiles: work.plan(stage, &limits), work }
        };
        stages.iter().zip(&regions[1..]).zip(all_bands).map(plan).collect()
    }
}

impl<'a> Run<'a> {
    /// Roughly the cost of a stage, with the reading and writing that it waits for.
    fn work(&self, index: usize) -> f64 {
        let (stage, region) = (self.stages[index], self.plans[index].region);
        let read = if index == 0 { stage.needs(region).area() * stage.input().layout.bytes() } else { 0 };
        let written =
            if index + 1 == self.stages.len() { region.area() * stage.output().layout.bytes() } else { 0 };
        stage.cost(region.size()) + CODEC_COST * (read + 2 * written) as f64
    }

    /// Runs stages that stream into each other, and hands each band of their output to `deliver`.
    fn sweep(
        &self,
        stages: Range<usize>,
        origin: Origin,
        deliver: impl Fn(Rect, &mut [u8]) -> Result<()> + Sync,
    ) -> Result<()> {
        let last = stages.end - 1;
        let StagePlan { region, bands, .. } = self.plans[last];
        let share = self.share * stages.map(|index| self.work(index)).sum::<f64>();
        let requests = bands.cover(region);
        let running = self.attach(last, origin, &requests);
        lanes::run(bands.lanes, requests.len(), self.control, |index, buffer| {
            let band = requests[index];
            let bytes = buffer.reuse(band.area() * running.stage.output().layout.bytes());
            running.read(band, bytes)?;
            deliver(band, bytes)?;
            self.control.advance(share * band.height as f64 / region.height as f64);
            Ok(())
        })
    }

    /// Readies a stage, and those before it as far as `origin`, to be asked for each of `requests` once.
    fn attach(&self, index: usize, origin: Origin, requests: &[Rect]) -> Running<'a> {
        let (stage, plan) = (self.stages[index], &self.plans[index]);
        let feed = match (plan.bands.slab_rows, origin) {
            (Some(rows), origin) => Feed::RowCache(Box::new(self.window(index, rows, origin, requests))),
            (None, Origin::Stored(stored)) => Feed::Stored(stored),
            (None, Origin::Input(_)) => unreachable!("a store is filled before the stage that reads it"),
        };
        Running { stage, executor: Executor::new(self.engine, stage, plan.work), feed, control: self.control }
    }

    /// The input of a stage, as slabs of this many `rows`.
    fn window(&self, index: usize, rows: usize, origin: Origin, requests: &[Rect]) -> RowCache<'a> {
        let (stage, plan) = (self.stages[index], &self.plans[index]);
        let needed = stage.needs(plan.region);
        let slabs = |region| Slabs::new(region, rows, requests.iter().map(|&request| stage.needs(request)));
        let (supply, slabs) = match (index, origin) {
            (0, Origin::Input(Input::Random(source))) => (Supply::File(source), slabs(needed)),
            (0, Origin::Input(Input::Sequential(reader))) => (
                Supply::sequential(reader),
                slabs(Rect::new(0, 0, stage.input().size.width, needed.bottom())),
            ),
            (_, origin) => {
                let slabs = slabs(needed);
                (Supply::Stage(Box::new(self.attach(index - 1, origin, &slabs.wanted()))), slabs)
            }
        };
        RowCache::new(
            supply,
            slabs,
            stage.input().layout.bytes(),
            plan.bands.lanes,
            self.engine.trace.as_deref(),
        )
    }
}

impl Source for Running<'_> {
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        let output = RowsMut::over(out, rect);
        match &self.feed {
            Feed::RowCache(window) => window.with_rows(self.stage.needs(rect), self.control, |input| {
                self.executor.run(input, output, self.control)
            }),
            Feed::Stored(stored) => self.executor.run_from(stored, output, self.control),
        }
    }
}

impl Stored {
    fn local(&self, rect: Rect) -> Rect {
        Rect { x: rect.x - self.region.x, y: rect.y - self.region.y, ..rect }
    }
}

impl Source for Stored {
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        self.store.read(self.local(rect), out)
    }
}
