//! Takes each tile through a stage's passes.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

use super::padded::padded;
use super::point::PointPass;
use super::{bilateral, combine, draw, median, neighbourhood, pad, remap, shrinkage, slice, taps, warp};
use crate::backend::contract::{Fault, Runner, Tile, TileQueue};
use crate::backend::speeds::CpuMeters;
use crate::base::control::Control;
use crate::base::geometry::{Rect, Size};
use crate::base::trace::{Phase, Trace};
use crate::graph::{Neighbourhood, Operation};
use crate::plan::{Pass, Stage};
use crate::raster::{Buffer, Layout, Rows, RowsMut};

/// Rows of the work buffers start on one, so that no vector load straddles two.
const CACHE_LINE: usize = 64;

/// What a thread needs to work on a tile.
#[derive(Default)]
pub(super) struct Scratch {
    work: Vec<Buffer>,
    /// For a pass's input, where it must be padded or rearranged.
    spare: Buffer,
}

/// Scratch that no thread is using. There is only ever as much as has been in use at one time.
pub(super) type IdleScratch = Mutex<Vec<Scratch>>;

pub(super) struct CpuRunner<'a> {
    stage: &'a Stage,
    /// One for each pass, if it is a point pass.
    point_passes: Vec<Option<PointPass<'a>>>,
    work_buffers: Vec<usize>,
    scratch: Arc<IdleScratch>,
    /// The cost of a pixel of a tile, halos included.
    pixel_cost: f64,
    meters: Arc<CpuMeters>,
}

impl Runner for CpuRunner<'_> {
    fn run(&self, tiles: &TileQueue, control: &Control, trace: Option<&Trace>) -> Result<(), Fault> {
        let mut scratch = self.scratch.lock().pop().unwrap_or_default();
        while let Some(tile) = control.give_way().ok().and_then(|()| tiles.take(control)) {
            let (rect, began) = (tile.output.rect, Instant::now());
            Trace::time(trace, Phase::Kernel, rect, || self.run_tile(tile, &mut scratch, control));
            self.meters.passes.add(self.pixel_cost * rect.area() as f64, began.elapsed().as_secs_f64());
        }
        self.scratch.lock().push(scratch);
        Ok(())
    }
}

/// Where a tile's values are.
struct Values<'a> {
    inputs: &'a [Rows<'a>],
    rects: &'a [Option<Rect>],
    work: &'a [Buffer],
}

impl<'a> CpuRunner<'a> {
    pub fn new(stage: &'a Stage, tile: Size, scratch: Arc<IdleScratch>, meters: Arc<CpuMeters>) -> Self {
        let point_passes = stage.passes.iter().map(PointPass::new).collect();
        let pixel_cost = stage.cost(tile) / tile.area() as f64;
        Self { stage, point_passes, work_buffers: stage.work_buffers(), scratch, pixel_cost, meters }
    }

    /// A cancel leaves the tile unfinished, since only the time of each pass is bounded.
    fn run_tile(&self, mut tile: Tile, Scratch { work, spare }: &mut Scratch, control: &Control) {
        let rects = self.stage.rects(tile.output.rect);
        for ((value, pass), &buffer) in self.stage.numbered_passes().zip(&self.work_buffers) {
            let Some(rect) = rects[value].filter(|_| !self.crops_an_input(pass)) else { continue };
            work.resize_with(work.len().max(buffer + 1), Buffer::default);
            let mut target = std::mem::take(&mut work[buffer]);
            let length = rect.width * pass.output.layout.bytes();
            let stride = length.next_multiple_of(CACHE_LINE);
            let rows = target.reuse(stride * rect.height).chunks_mut(stride).map(|row| &mut row[..length]);
            let values = Values { inputs: tile.inputs, rects: &rects, work };
            self.run_pass(
                value - self.stage.inputs.len(),
                &values,
                &mut RowsMut { rect, rows: rows.collect() },
                spare,
            );
            work[buffer] = target;
            if control.is_cancelled() {
                return;
            }
        }
        let values = Values { inputs: tile.inputs, rects: &rects, work };
        self.run_pass(self.stage.passes.len() - 1, &values, &mut tile.output, spare);
    }

    /// Such a pass need not run: its readers take the input's own rows under other numbers.
    fn crops_an_input(&self, pass: &Pass) -> bool {
        matches!(pass.operation, Operation::Remap(remap) if remap.is_crop())
            && pass.operands[0] < self.stage.inputs.len()
    }

    fn rows_of<'v>(&self, value: usize, rect: Rect, values: &Values<'v>) -> Rows<'v> {
        let Some(index) = value.checked_sub(self.stage.inputs.len()) else {
            return values.inputs[value].cut(rect);
        };
        let pass = &self.stage.passes[index];
        if self.crops_an_input(pass) {
            return Rows { rect, ..values.inputs[pass.operands[0]].cut(pass.needs(rect)) };
        }
        let held = values.rects[value].expect("a value that is read has been made");
        let pixel = pass.output.layout.bytes();
        let rows =
            values.work[self.work_buffers[index]].chunks((held.width * pixel).next_multiple_of(CACHE_LINE));
        let rows = rows.skip(rect.y - held.y).take(rect.height);
        Rows { rect, rows: rows.map(|row| &row[(rect.x - held.x) * pixel..][..rect.width * pixel]).collect() }
    }

    fn run_pass(&self, index: usize, values: &Values, output: &mut RowsMut, spare: &mut Buffer) {
        let pass = &self.stage.passes[index];
        let needed = pass.needs(output.rect);
        let operands = pass.operands_for(output.rect).iter();
        let mut inputs: Vec<Rows> = operands.map(|&value| self.rows_of(value, needed, values)).collect();
        let layout = pass.input.layout;
        match &pass.operation {
            Operation::Point(_) => {
                self.point_passes[index].as_ref().expect("it was prepared").run(&inputs[0], output)
            }
            Operation::Taps(taps) => taps::run(taps, layout, inputs.remove(0), output, spare),
            Operation::Neighbourhood(square) => {
                let [columns, _] = pass.operation.reach(output.rect);
                run_neighbourhood(square, layout, &padded(inputs.remove(0), columns, spare), output);
            }
            Operation::Shrinkage(shrinkage) => shrinkage::run(shrinkage, layout, &inputs[0], output),
            Operation::Slice(slice) => slice::run(slice, &inputs[0], output),
            Operation::Pad(pad) => pad::run(*pad, layout.channels(), &inputs[0], output),
            Operation::Remap(remap) => remap::run(*remap, &inputs[0], output),
            Operation::Warp(warp) => warp::run(warp, layout.channels(), &inputs[0], output),
            Operation::Draw(drawing) => draw::run(drawing, layout, &inputs, output),
            Operation::Combine(formula) => combine::run(formula, layout, &inputs, output),
            Operation::Paste(_) => unreachable!("the engine lays patches on by itself"),
        }
    }
}

fn run_neighbourhood(square: &Neighbourhood, layout: Layout, input: &Rows, output: &mut RowsMut) {
    match square {
        Neighbourhood::Median { radius, skips_holes } => {
            median::run(*radius, *skips_holes, layout, input, output)
        }
        Neighbourhood::Bilateral { radius, spatial, range } => {
            bilateral::run(*radius, spatial, *range, layout, input, output)
        }
        Neighbourhood::Sobel { gain } => neighbourhood::sobel(*gain, layout.channels(), input, output),
        Neighbourhood::Convolve { radius, weights } => {
            neighbourhood::convolve(*radius, weights, layout.channels(), input, output)
        }
    }
    neighbourhood::restore_alpha(square.radius(), layout, input, output);
}
