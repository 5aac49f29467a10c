//! The CPU backend: a twin of each kernel in `shaders`, run on tiles small enough for the cache.
//!
//! Each loop is written once, for the compiler to vectorise, and is compiled for several
//! instruction sets. None uses fused multiply-add, so all processors give the same numbers.

/// Evaluates `$body` with `$constant` as the number of channels, so that loops over them unroll.
macro_rules! with_channels {
    ($channels:expr, $constant:ident => $body:expr) => {
        match $channels {
            1 => {
                const $constant: usize = 1;
                $body
            }
            2 => {
                const $constant: usize = 2;
                $body
            }
            3 => {
                const $constant: usize = 3;
                $body
            }
            _ => {
                const $constant: usize = 4;
                $body
            }
        }
    };
}

mod bilateral;
mod median;
mod mix;
mod neighbourhood;
mod network;
mod padded;
mod point;
mod remap;
mod rotate;
mod sum;
mod taps;

use std::cell::RefCell;

use self::padded::padded;
use super::contract::{Backend, Caps, Fault, Runner, Tile, TileQueue};
use crate::base::control::Control;
use crate::base::trace::{Phase, Trace};
use crate::graph::{Neighbourhood, Operation, Stage};
use crate::plan::{Limits, TilePlan};
use crate::raster::{Buffer, Rows, RowsMut};

/// Rows of the work buffers start on one, so that no vector load straddles two.
const CACHE_LINE: usize = 64;

#[derive(Default)]
pub(crate) struct Cpu {
    caps: Caps,
}

impl Cpu {
    /// Roughly what one core does, in the units of `Pass::cost`.
    pub const COST_A_SECOND: f64 = 2.5e10;

    /// A cap on allocations makes the tiles smaller, where it can; it never stops the CPU.
    pub fn new(caps: Caps) -> Self {
        Self { caps }
    }
}

impl Backend for Cpu {
    fn device(&self) -> Option<usize> {
        None
    }

    fn name(&self) -> String {
        "CPU".into()
    }

    fn limits(&self, threads: usize, host_memory: usize) -> Limits {
        let capped = |bytes: usize| bytes.min(self.caps.max_alloc.unwrap_or(bytes)).max(64);
        Limits {
            max_alloc: usize::MAX,
            device_memory: usize::MAX,
            host_memory: usize::MAX,
            kernel_cost: Self::COST_A_SECOND / 30.0,
            queue_cost: f64::INFINITY,
            slots: threads,
            best_transfer: capped(1 << 20),
            least_transfer: 0,
            best_work: capped(384 << 10),
            most_work: (host_memory / threads / 4).max(1 << 20),
        }
    }

    fn prepare<'a>(&self, stage: &'a Stage, _: TilePlan) -> Result<Box<dyn Runner + 'a>, Fault> {
        let point = stage.passes.iter().map(point::Prepared::new).collect();
        Ok(Box::new(CpuRunner { stage, point, work_buffers: stage.work_buffers() }))
    }
}

struct CpuRunner<'a> {
    stage: &'a Stage,
    /// For each pass that is a point pass.
    point: Vec<Option<point::Prepared<'a>>>,
    work_buffers: Vec<usize>,
}

#[derive(Default)]
struct Scratch {
    work: [Buffer; 3],
    /// For a pass's input, where it must be padded.
    spare: Buffer,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Runner for CpuRunner<'_> {
    fn run(&self, tiles: &TileQueue, control: &Control, trace: Option<&Trace>) -> Result<(), Fault> {
        while let Some(tile) = control.give_way().ok().and_then(|()| tiles.take(control)) {
            Trace::time(trace, Phase::Kernel, tile.output.rect, || {
                SCRATCH.with_borrow_mut(|scratch| self.run_tile(tile, scratch, control));
            });
        }
        Ok(())
    }
}

impl CpuRunner<'_> {
    /// A cancel leaves the tile unfinished, since only the time of each pass is bounded.
    fn run_tile(&self, mut tile: Tile, scratch: &mut Scratch, control: &Control) {
        let passes = &self.stage.passes;
        let rects = self.stage.rects(tile.output.rect);
        // A crop at the start has done its work in `rects`: what is left is to rename the rows.
        let skipped = usize::from(
            passes.len() > 1 && matches!(passes[0].operation, Operation::Remap(remap) if remap.is_crop()),
        );
        tile.input.rect = rects[skipped];
        let row_bytes = |pass: usize| rects[pass].width * passes[pass].input.layout.bytes();
        let Scratch { work, spare } = scratch;
        let mut run = |index: usize, work: &[Buffer; 3], output: &mut RowsMut| {
            let input_of = |pass: usize| match pass == skipped {
                true => tile.input.clone(),
                false => {
                    let (rect, length) = (rects[pass], row_bytes(pass));
                    let rows = work[self.work_buffers[pass - 1]].chunks(length.next_multiple_of(CACHE_LINE));
                    Rows { rect, rows: rows.map(|row| &row[..length]).collect() }
                }
            };
            self.run_pass(index, &input_of, output, spare);
        };
        for (index, &buffer) in self.work_buffers.iter().enumerate().skip(skipped) {
            let (mut target, rect, length) =
                (std::mem::take(&mut work[buffer]), rects[index + 1], row_bytes(index + 1));
            let stride = length.next_multiple_of(CACHE_LINE);
            let rows = target.reuse(stride * rect.height).chunks_mut(stride).map(|row| &mut row[..length]);
            run(index, work, &mut RowsMut { rect, rows: rows.collect() });
            work[buffer] = target;
            if control.is_cancelled() {
                return;
            }
        }
        run(passes.len() - 1, work, &mut tile.output);
    }

    fn run_pass<'r>(
        &self,
        index: usize,
        input_of: &dyn Fn(usize) -> Rows<'r>,
        output: &mut RowsMut,
        spare: &mut Buffer,
    ) {
        let pass = &self.stage.passes[index];
        let (input, layout) = (input_of(index), pass.input.layout);
        match &pass.operation {
            Operation::Point(_) => self.point[index].iter().for_each(|point| point.run(&input, output)),
            Operation::Taps(taps) => taps::run(taps, layout.channels(), input, output, spare),
            Operation::Neighbourhood(square) => {
                let [columns, _] = pass.reach(output.rect);
                let input = padded(input, columns, spare);
                match square {
                    Neighbourhood::Median { radius } => median::run(*radius, layout, &input, output),
                    Neighbourhood::Bilateral { radius, spatial, range } => {
                        bilateral::run(*radius, spatial, *range, layout, &input, output);
                    }
                    Neighbourhood::Sobel { gain } => {
                        neighbourhood::sobel(*gain, layout.channels(), &input, output)
                    }
                    Neighbourhood::Convolve { radius, weights } => {
                        neighbourhood::convolve(*radius, weights, layout.channels(), &input, output);
                    }
                }
                neighbourhood::restore_alpha(square.radius(), layout, &input, output);
            }
            Operation::Mix(mix) => {
                let original = input_of(index - mix.back).cut(output.rect);
                mix::run(mix, &original, &input, output);
                neighbourhood::restore_alpha(0, layout, &original, output);
            }
            Operation::Remap(remap) => remap::run(*remap, &input, output),
            Operation::Rotate(rotation) => rotate::run(*rotation, layout.channels(), &input, output),
        }
    }
}
