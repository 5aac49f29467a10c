//! Runs one stage over rectangles, tile by tile. If the device runs out of memory it halves the
//! plan and goes on from the same tiles; if that cannot help, the CPU takes over.

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::context::Engine;
use crate::backend::{Backend, Cpu, Fault, Runner, Tile, TileQueue};
use crate::base::control::Control;
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::Size;
use crate::base::trace::{Phase, Trace};
use crate::graph::{Effort, Paste};
use crate::plan::{Limits, Stage, TilePlan};
use crate::raster::{Buffer, Rows, RowsMut, Source};

/// Past this many, the trouble is not the size of the tiles.
const MOST_HALVINGS: usize = 8;
const PASTE_TILE: Size = Size::new(4096, 64);

pub(super) struct Executor<'a> {
    engine: &'a Engine,
    stage: &'a Stage,
    work: Work,
    /// The plan to start with, if the backend has room for any.
    first_plan: Option<&'a TilePlan>,
    current: Mutex<Option<Arc<Attempt<'a>>>>,
}

/// The rectangles that an executor will be given.
#[derive(Clone, Copy)]
pub(super) struct Work {
    pub area: Size,
    /// How many threads share each one. With 1, it stays on the caller's thread and in its cache.
    pub workers: usize,
    /// For the backend's own buffers on the host.
    pub host_memory: usize,
}

/// One of a stage's inputs.
pub(super) enum Feed<'a> {
    /// Rows that cover all that is needed.
    Rows(Rows<'a>),
    /// A picture from which each tile reads its own part.
    Source(&'a dyn Source),
}

/// A plan that is in force on some backend.
struct Attempt<'a> {
    runner: Box<dyn Runner + 'a>,
    plan: TilePlan,
    budget: Budget,
}

/// The limits that a plan was made under.
#[derive(Clone, Copy)]
struct Budget {
    limits: Limits,
    halvings: usize,
}

/// What is to be tried next.
enum Next {
    Device(Budget),
    Cpu { reason: String },
}

impl<'a> Executor<'a> {
    pub fn new(engine: &'a Engine, stage: &'a Stage, work: Work, first_plan: Option<&'a TilePlan>) -> Self {
        Self { engine, stage, work, first_plan, current: Mutex::default() }
    }

    pub fn run(&self, feeds: Vec<Feed>, output: RowsMut, control: &Control) -> Result<()> {
        if let Some(paste) = self.stage.paste() {
            return self.run_paste(paste, &feeds, output, control);
        }
        if feeds.iter().any(|feed| matches!(feed, Feed::Source(_))) {
            return self.run_reading(&feeds, output, control);
        }
        let inputs =
            feeds.into_iter().filter_map(|feed| if let Feed::Rows(rows) = feed { Some(rows) } else { None });
        self.run_on_rows(self.work.workers, &inputs.collect::<Vec<_>>(), output, control)
    }

    /// Copies the input, and lays the patches on the copy. No backend takes part.
    fn run_paste(&self, paste: &Paste, feeds: &[Feed], output: RowsMut, control: &Control) -> Result<()> {
        let input: &dyn Source = match &feeds[0] {
            Feed::Rows(rows) => rows,
            Feed::Source(source) => *source,
        };
        if let (Some(patches), Some(_)) = (&paste.patches, paste.halo) {
            patches.prepare(
                output.rect,
                Some(input),
                Effort { threads: 1, memory: 0, control, share: 0.0 },
            )?;
        }
        // Each tile looks for its patches, so rows that are at hand are not cut any finer than threads need.
        let is_whole = self.work.workers == 1 && matches!(feeds[0], Feed::Rows(_));
        let tiles = if is_whole { vec![output] } else { output.into_tiles(PASTE_TILE) };
        let workers = self.work.workers.min(tiles.len());
        let tiles = Mutex::new(tiles.into_iter());
        on_workers(workers, || {
            let mut buffer = Buffer::default();
            loop {
                control.check()?;
                let Some(mut tile) = tiles.lock().next() else { return Ok(()) };
                let rows = match &feeds[0] {
                    Feed::Rows(rows) => rows.cut(tile.rect),
                    Feed::Source(source) => {
                        let bytes = buffer.reuse(tile.rect.area() * self.stage.output().layout.bytes());
                        source.read(tile.rect, bytes)?;
                        Rows::over(bytes, tile.rect)
                    }
                };
                for (out, row) in tile.rows.iter_mut().zip(rows.rows) {
                    out.copy_from_slice(row);
                }
                if let Some(patches) = &paste.patches {
                    patches.lay_on(&mut tile)?;
                }
            }
        })
    }

    /// Each worker takes a tile, reads its inputs, and runs it.
    fn run_reading(&self, feeds: &[Feed], output: RowsMut, control: &Control) -> Result<()> {
        let attempt = self.attempt(None)?;
        let tiles = output.into_tiles(attempt.plan.tile);
        let workers = self.work.workers.min(attempt.plan.slots).min(tiles.len());
        let tiles = Mutex::new(tiles.into_iter());
        on_workers(workers, || {
            let mut buffers: Vec<Buffer> = feeds.iter().map(|_| Buffer::default()).collect();
            loop {
                control.check()?;
                let Some(tile) = tiles.lock().next() else { return Ok(()) };
                let inputs = self.read_inputs(feeds, &tile, &mut buffers)?;
                self.run_on_rows(1, &inputs, tile, control)?;
            }
        })
    }

    fn read_inputs<'b>(
        &self,
        feeds: &'b [Feed],
        tile: &RowsMut,
        buffers: &'b mut [Buffer],
    ) -> Result<Vec<Rows<'b>>> {
        let mut inputs = Vec::new();
        for (index, (needed, buffer)) in self.stage.needs(tile.rect).into_iter().zip(buffers).enumerate() {
            inputs.push(match &feeds[index] {
                Feed::Rows(rows) => rows.cut(needed),
                Feed::Source(source) => {
                    let bytes = buffer.reuse(needed.area() * self.stage.inputs[index].shape.layout.bytes());
                    Trace::time(self.engine.trace.as_deref(), Phase::Decode, needed, || {
                        source.read(needed, bytes)
                    })?;
                    Rows::over(bytes, needed)
                }
            });
        }
        Ok(inputs)
    }

    fn run_on_rows(&self, workers: usize, inputs: &[Rows], output: RowsMut, control: &Control) -> Result<()> {
        let mut unfinished = vec![output];
        let mut failed = None;
        loop {
            let attempt = self.attempt(failed)?;
            let outputs: Vec<RowsMut> =
                unfinished.into_iter().flat_map(|rows| rows.into_tiles(attempt.plan.tile)).collect();
            let count = outputs.len();
            let queue = TileQueue::new(outputs.into_iter().map(|output| Tile { inputs, output }));
            let outcome = on_workers(workers.min(count), || {
                attempt.runner.run(&queue, control, self.engine.trace.as_deref())
            });
            unfinished = queue.into_remaining().into_iter().map(|tile| tile.output).collect();
            self.engine.tally.lock().tiles += count - unfinished.len();
            match outcome {
                Ok(()) => return control.check(),
                Err(fault) => failed = Some((attempt, fault)),
            }
        }
    }

    /// The attempt in force, or a new one if that is the one that `failed`.
    fn attempt(&self, failed: Option<(Arc<Attempt<'a>>, Fault)>) -> Result<Arc<Attempt<'a>>> {
        let mut current = self.current.lock();
        let next = match (current.take(), failed) {
            (Some(ours), Some((theirs, fault))) if Arc::ptr_eq(&ours, &theirs) => {
                self.after(fault, &ours.plan, ours.budget)
            }
            (Some(ours), _) => return Ok(current.insert(ours).clone()),
            (None, _) => match self.engine.tally().fallback {
                None => Next::Device(self.full_budget(&*self.engine.backend)),
                Some(reason) => Next::Cpu { reason },
            },
        };
        Ok(current.insert(Arc::new(self.prepare(next)?)).clone())
    }

    fn prepare(&self, mut next: Next) -> Result<Attempt<'a>> {
        let backend = &*self.engine.backend;
        loop {
            let budget = match next {
                Next::Device(budget) => budget,
                Next::Cpu { reason } => return self.prepare_cpu(reason),
            };
            let plan = if budget.halvings == 0 { self.first_plan.cloned() } else { self.plan(budget) };
            next = match plan {
                None => {
                    Next::Cpu { reason: format!("{} has too little memory for these steps", backend.name()) }
                }
                Some(plan) => match backend.prepare(self.stage, &plan) {
                    Ok(runner) => return Ok(Attempt { runner, plan, budget }),
                    Err(fault) => self.after(fault, &plan, budget),
                },
            };
        }
    }

    fn prepare_cpu(&self, reason: String) -> Result<Attempt<'a>> {
        self.engine.tally.lock().fallback.get_or_insert(reason);
        let cpu = Cpu::default();
        let budget = self.full_budget(&cpu);
        if let Some(plan) = self.plan(budget)
            && let Ok(runner) = cpu.prepare(self.stage, &plan)
        {
            return Ok(Attempt { runner, plan, budget });
        }
        Err(Error::new(Kind::TooLarge, "these steps reach too far for any tile; split them over two runs"))
    }

    fn after(&self, fault: Fault, plan: &TilePlan, budget: Budget) -> Next {
        if fault == Fault::OutOfMemory && budget.halvings < MOST_HALVINGS {
            Next::Device(Budget {
                limits: plan.halved(self.stage, budget.limits),
                halvings: budget.halvings + 1,
            })
        } else {
            Next::Cpu { reason: fault.describe(&self.engine.backend.name()) }
        }
    }

    fn full_budget(&self, backend: &dyn Backend) -> Budget {
        Budget { limits: backend.limits(self.engine.threads, self.work.host_memory), halvings: 0 }
    }

    fn plan(&self, budget: Budget) -> Option<TilePlan> {
        TilePlan::new(self.stage, self.work.area, self.work.workers, &budget.limits)
    }
}

/// Runs `work` on this many of rayon's threads at once, or with 1, on the caller's.
fn on_workers<E: Send>(workers: usize, work: impl Fn() -> Result<(), E> + Sync) -> Result<(), E> {
    if workers == 1 { work() } else { (0..workers).into_par_iter().with_max_len(1).try_for_each(|_| work()) }
}
