//! Runs one stage over rectangles, tile by tile. If the device runs out of memory it halves the
//! plan and goes on from the same tiles; if that cannot help, the CPU takes over.

use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::context::Engine;
use crate::backend::{Backend, Cpu, Fault, Runner, Tile, TileQueue};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::geometry::{Rect, Size};
use crate::base::trace::{Phase, Trace};
use crate::graph::Stage;
use crate::plan::{Limits, TilePlan};
use crate::raster::{Buffer, Rows, RowsMut, Source};

/// Past this many, the trouble is not the size of the tiles.
const MOST_HALVINGS: usize = 8;

pub(super) struct Executor<'a> {
    engine: &'a Engine,
    stage: &'a Stage,
    work: Work,
    current: Mutex<Option<Arc<Attempt<'a>>>>,
}

/// The rectangles that an executor will be given.
#[derive(Clone, Copy)]
pub(super) struct Work {
    pub area: Size,
    /// How many threads share each one. With 1, it stays on the caller's thread and in its cache.
    pub workers: usize,
    pub host_memory: usize,
}

struct Attempt<'a> {
    runner: Box<dyn Runner + 'a>,
    plan: TilePlan,
    limits: Limits,
    halvings: usize,
}

impl Work {
    pub fn plan(self, stage: &Stage, limits: &Limits) -> Option<TilePlan> {
        TilePlan::new(stage, self.area, self.workers, limits)
    }
}

impl<'a> Executor<'a> {
    pub fn new(engine: &'a Engine, stage: &'a Stage, work: Work) -> Self {
        Self { engine, stage, work, current: Mutex::default() }
    }

    /// `input` covers what the stage needs for `output`.
    pub fn run(&self, input: &Rows, output: RowsMut, control: &Control) -> Result<()> {
        self.run_with(self.work.workers, input, output, control)
    }

    /// Reads each tile's input by itself, for stages that wander over their source.
    pub fn run_from(&self, source: &dyn Source, output: RowsMut, control: &Control) -> Result<()> {
        let tiles = output.into_tiles(self.attempt(None)?.plan.tile);
        tiles.into_par_iter().try_for_each_init(Buffer::default, |buffer, tile| {
            control.check()?;
            let needed = self.stage.needs(tile.rect);
            let bytes = buffer.reuse(needed.area() * self.stage.input().layout.bytes());
            Trace::time(self.engine.trace.as_deref(), Phase::Decode, needed, || source.read(needed, bytes))?;
            self.run_with(1, &Rows::over(bytes, needed), tile, control)
        })
    }

    fn run_with(&self, workers: usize, input: &Rows, output: RowsMut, control: &Control) -> Result<()> {
        let (mut left, mut failed) = (vec![output], None);
        loop {
            let attempt = self.attempt(failed)?;
            let outputs: Vec<RowsMut> =
                left.into_iter().flat_map(|rows| rows.into_tiles(attempt.plan.tile)).collect();
            let count = outputs.len();
            let needs = |rect: Rect| input.cut(self.stage.needs(rect));
            let queue =
                TileQueue::new(outputs.into_iter().map(|output| Tile { input: needs(output.rect), output }));
            let drain = |_| attempt.runner.run(&queue, control, self.engine.trace.as_deref());
            let outcome = match workers.min(count) {
                1 => drain(0),
                workers => (0..workers).into_par_iter().with_max_len(1).try_for_each(drain),
            };
            left = queue.into_remaining().into_iter().map(|tile| tile.output).collect();
            self.engine.tally.lock().tiles += count - left.len();
            match outcome {
                Ok(()) => return control.check(),
                Err(fault) => failed = Some((attempt, fault)),
            }
        }
    }

    /// The attempt in force, or a new one if that is the one that `failed`.
    fn attempt(&self, failed: Option<(Arc<Attempt<'a>>, Fault)>) -> Result<Arc<Attempt<'a>>> {
        let mut current = self.current.lock();
        let backend = &*self.engine.backend;
        let mut next = match (current.take(), failed) {
            (Some(ours), Some((theirs, fault))) if Arc::ptr_eq(&ours, &theirs) => {
                self.after(fault, &ours.plan, ours.limits, ours.halvings)
            }
            (Some(ours), _) => return Ok(current.insert(ours).clone()),
            (None, _) => match self.engine.tally().fallback {
                None => Ok((backend.limits(self.engine.threads, self.work.host_memory), 0)),
                Some(reason) => Err(reason),
            },
        };
        let attempt = loop {
            let (limits, halvings) = match next {
                Ok(next) => next,
                Err(reason) => break self.on_cpu(reason)?,
            };
            next = match self
                .work
                .plan(self.stage, &limits)
                .map(|plan| (backend.prepare(self.stage, plan), plan))
            {
                Some((Ok(runner), plan)) => break Attempt { runner, plan, limits, halvings },
                Some((Err(fault), plan)) => self.after(fault, &plan, limits, halvings),
                None => Err(format!("{} has too little memory for these steps", backend.name())),
            };
        };
        Ok(current.insert(Arc::new(attempt)).clone())
    }

    /// The limits to try after a fault, or the reason to give the device up.
    fn after(
        &self,
        fault: Fault,
        plan: &TilePlan,
        limits: Limits,
        halvings: usize,
    ) -> Result<(Limits, usize), String> {
        match fault {
            Fault::OutOfMemory if halvings < MOST_HALVINGS => {
                Ok((plan.halved(self.stage, limits), halvings + 1))
            }
            _ => Err(fault.describe(&self.engine.backend.name())),
        }
    }

    fn on_cpu(&self, reason: String) -> Result<Attempt<'a>> {
        self.engine.tally.lock().fallback.get_or_insert(reason);
        let limits = Cpu::default().limits(self.engine.threads, self.work.host_memory);
        let prepared = self.work.plan(self.stage, &limits).and_then(|plan| {
            Some(Attempt {
                runner: Cpu::default().prepare(self.stage, plan).ok()?,
                plan,
                limits,
                halvings: 0,
            })
        });
        prepared
            .ok_or_else(|| Error::failed("these steps reach too far for any tile; split them over two runs"))
    }
}
