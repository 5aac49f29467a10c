//! Assembles a pipeline: fuses neighbours, converts depth as late as it can, and ends stages.

use super::neighbourhood::Neighbourhood;
use super::point::PointOp;
use super::remap::{Remap, Rotation};
use super::stage::{Mix, Operation, Pass, Pipeline, Stage};
use super::taps::Taps;
use crate::base::geometry::Size;
use crate::raster::{Depth, Layout, Shape};

/// A stage ends once a single output pixel needs more than this many inputs along a side.
const WIDEST_HALO: usize = 160;
/// It also ends ahead of a halo that would cost its passes more than this for a single output pixel,
/// in the units of [`Pass::cost`]. That is a small part of what a tile may cost, so one always fits.
const COSTLIEST_HALO: f64 = 3e7;

#[derive(Clone, Debug)]
pub(crate) struct Builder {
    finished: Vec<Stage>,
    open: Stage,
    /// The output of the last pass.
    made: Shape,
    /// Point operations wait here, to be fused with each other and with the next change of depth.
    pending: Vec<PointOp>,
    /// A later pass reads an earlier one's input, so the stage may not end.
    held_open: bool,
}

impl Builder {
    pub fn new(input: Shape) -> Self {
        Self {
            finished: Vec::new(),
            open: Stage { passes: Vec::new() },
            made: input,
            pending: Vec::new(),
            held_open: false,
        }
    }

    pub fn size(&self) -> Size {
        self.made.size
    }

    pub fn layout(&self) -> Layout {
        self.pending.iter().fold(self.made.layout, |layout, op| op.apply_to(layout))
    }

    pub fn point(&mut self, op: PointOp) {
        self.pending.push(op);
    }

    /// Goes ahead of the pending point operations, so it moves the narrowest samples.
    pub fn remap(&mut self, remap: Remap, size: Size) {
        if let Some(Pass { operation: Operation::Remap(earlier), output, .. }) = self.open.passes.last_mut() {
            (*earlier, output.size, self.made.size) = (earlier.then(remap), size, size);
        } else if !remap.is_crop() || size != self.size() {
            self.push(Operation::Remap(remap), Shape { size, ..self.made });
        }
    }

    pub fn neighbourhood(&mut self, square: Neighbourhood) {
        if !matches!(square, Neighbourhood::Median { .. }) || !self.pending.is_empty() {
            self.flush(Depth::F32);
        }
        self.with_halo(|this| this.push(Operation::Neighbourhood(square), this.made));
    }

    pub fn rotate(&mut self, rotation: Rotation, size: Size) {
        self.flush(Depth::F32);
        self.with_halo(|this| this.push(Operation::Rotate(rotation), Shape { size, ..this.made }));
    }

    /// Weights colour by alpha for the passes that `add` adds.
    pub fn alpha_weighted(&mut self, add: impl FnOnce(&mut Self)) {
        let alpha = self.layout().alpha;
        self.pending.extend(alpha.then_some(PointOp::Premultiply));
        add(self);
        self.pending.extend(alpha.then_some(PointOp::Unpremultiply));
    }

    /// Sharpens by the difference that the passes of `soften` make.
    pub fn unsharp(&mut self, amount: f32, threshold: f32, soften: impl FnOnce(&mut Self)) {
        self.flush(Depth::F32);
        self.with_halo(|this| {
            let first = this.open.passes.len();
            this.held_open = true;
            soften(this);
            this.held_open = false;
            let back = this.open.passes.len() - first;
            this.push(Operation::Mix(Mix { back, amount, threshold }), this.made);
        });
    }

    pub fn finish(mut self, depth: Depth) -> Pipeline {
        self.flush(depth);
        if self.finished.is_empty() && self.open.passes.is_empty() {
            self.push(Operation::Point(Vec::new()), self.made);
        }
        self.end_stage();
        Pipeline { stages: self.finished }
    }

    pub(super) fn taps(&mut self, taps: Taps, outputs: usize) {
        self.flush(Depth::F32);
        let size = self.size().rect().with(taps.axis, 0..outputs).size();
        self.with_halo(|this| this.push(Operation::Taps(taps), Shape { size, ..this.made }));
    }

    /// What follows reads this stage's finished rows, so its halos cost this stage nothing.
    pub(super) fn end_stage(&mut self) {
        if !self.held_open && !self.open.passes.is_empty() {
            self.finished.push(Stage { passes: std::mem::take(&mut self.open.passes) });
        }
    }

    /// Adds passes that look at their neighbours, in a new stage if the open one cannot bear that.
    fn with_halo(&mut self, add: impl FnOnce(&mut Self)) {
        const PIXEL: Size = Size::new(1, 1);
        let halo = self.open.largest_needs(PIXEL)[0];
        if halo.width.max(halo.height) > WIDEST_HALO {
            self.end_stage();
        }
        let first = self.open.passes.len();
        add(self);
        let mut added = self.open.passes.split_off(first);
        let needed = added.iter().rfold(PIXEL, |size, pass| pass.largest_need(size));
        if self.open.cost(needed) > COSTLIEST_HALO {
            self.end_stage();
        }
        self.open.passes.append(&mut added);
    }

    fn flush(&mut self, depth: Depth) {
        if !self.pending.is_empty() || depth != self.made.layout.depth {
            let output = Shape { layout: self.layout().with_depth(depth), ..self.made };
            let ops = std::mem::take(&mut self.pending);
            self.push(Operation::Point(ops), output);
        }
    }

    fn push(&mut self, operation: Operation, output: Shape) {
        self.open.passes.push(Pass { operation, input: self.made, output });
        self.made = output;
    }
}
