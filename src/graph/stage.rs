//! Passes in a row, and what a tile of their output needs of their input.

use std::ops::Range;

use super::neighbourhood::Neighbourhood;
use super::point::{Curve, PointOp};
use super::remap::{Remap, Rotation};
use super::taps::Taps;
use crate::base::geometry::{Axis, Rect, Size};
use crate::raster::Shape;

/// Only `Point` changes the layout. It, `Remap` and the median take any depth; the rest take floats.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Operation {
    Point(Vec<PointOp>),
    Taps(Taps),
    Neighbourhood(Neighbourhood),
    Mix(Mix),
    Remap(Remap),
    Rotate(Rotation),
}

/// An unsharp mask: v + `amount` (v − input), where the difference is at least `threshold`.
/// Alpha is v's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mix {
    /// v is the input of the pass that stands this many places before.
    pub back: usize,
    pub amount: f32,
    pub threshold: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pass {
    pub operation: Operation,
    pub input: Shape,
    pub output: Shape,
}

impl Pass {
    /// The columns and rows that `output` is made from, as if the picture had no edges.
    pub fn reach(&self, output: Rect) -> [Range<isize>; 2] {
        let widened = |axis, by: usize| {
            let range = output.along(axis);
            range.start as isize - by as isize..(range.end + by) as isize
        };
        match &self.operation {
            Operation::Point(_) | Operation::Mix(_) => [widened(Axis::X, 0), widened(Axis::Y, 0)],
            Operation::Taps(taps) => [Axis::X, Axis::Y].map(|axis| {
                if axis == taps.axis { taps.reach(output.along(axis)) } else { widened(axis, 0) }
            }),
            Operation::Neighbourhood(square) => [Axis::X, Axis::Y].map(|axis| widened(axis, square.radius())),
            Operation::Remap(remap) => remap.reach(output),
            Operation::Rotate(rotation) => rotation.reach(output),
        }
    }

    /// The reach, cut to the picture. Beyond the result, a pass sees the result's nearest pixel.
    pub fn needs(&self, output: Rect) -> Rect {
        let cut = |range: Range<isize>, length: usize| {
            let nearest = |index: isize| index.clamp(0, length as isize - 1) as usize;
            nearest(range.start)..nearest(range.end - 1) + 1
        };
        let [columns, rows] = self.reach(output);
        Rect::spanning(cut(columns, self.input.size.width), cut(rows, self.input.size.height))
    }

    /// The most that an output of this size needs, wherever it lies.
    pub(super) fn largest_need(&self, output: Size) -> Size {
        let Size { width, height } = output;
        let need = match &self.operation {
            Operation::Taps(taps) if taps.axis == Axis::X => Size::new(taps.longest_reach(width), height),
            Operation::Taps(taps) => Size::new(width, taps.longest_reach(height)),
            Operation::Neighbourhood(square) => {
                Size::new(width + square.side() - 1, height + square.side() - 1)
            }
            Operation::Remap(remap) if remap.transposes() => output.transposed(),
            Operation::Rotate(rotation) => rotation.longest_reach(output),
            Operation::Point(_) | Operation::Mix(_) | Operation::Remap(_) => output,
        };
        need.rect().intersection(self.input.size.rect()).size()
    }

    /// The work for one output pixel, in multiply-adds or their like.
    pub fn cost(&self) -> f64 {
        let for_each_sample = match &self.operation {
            Operation::Point(ops) => 4 + ops.iter().map(point_cost).sum::<usize>(),
            Operation::Taps(taps) if taps.axis == Axis::X && taps.advance != taps.period => 5 * taps.count,
            Operation::Taps(taps) => 1 + taps.count,
            Operation::Neighbourhood(square) => {
                let area = square.side().pow(2);
                match square {
                    Neighbourhood::Median { .. } => {
                        area * area.ilog2() as usize * self.input.layout.depth.bytes() / 2
                    }
                    Neighbourhood::Bilateral { .. } => 6 * area,
                    Neighbourhood::Sobel { .. } | Neighbourhood::Convolve { .. } => 1 + area,
                }
            }
            Operation::Mix(_) | Operation::Remap(_) => 4,
            Operation::Rotate(_) => 120,
        };
        (for_each_sample * self.output.layout.channels()) as f64
    }

    /// The size of the tables that a device must hold for this pass.
    pub fn table_bytes(&self) -> usize {
        let words = match &self.operation {
            Operation::Point(ops) => 1 + ops.iter().map(point_words).sum::<usize>(),
            Operation::Taps(taps) => taps.starts.len() + taps.table.len(),
            Operation::Neighbourhood(
                Neighbourhood::Bilateral { spatial: weights, .. } | Neighbourhood::Convolve { weights, .. },
            ) => weights.len(),
            _ => 0,
        };
        4 * words
    }
}

fn point_cost(op: &PointOp) -> usize {
    match op {
        PointOp::Cube(_) => 80,
        PointOp::Curve(Curve::Power(_) | Curve::Table(_)) => 20,
        PointOp::Curve(Curve::Log2 | Curve::Exp2) => 10,
        _ => 2,
    }
}

fn point_words(op: &PointOp) -> usize {
    32 + match op {
        PointOp::Cube(cube) => 3 * cube.entries.len(),
        PointOp::Curve(Curve::Table(tables)) => tables.iter().map(|table| table.samples.len()).sum(),
        _ => 0,
    }
}

/// Passes that a tile goes through with one upload and one download. Never empty.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stage {
    pub passes: Vec<Pass>,
}

impl Stage {
    pub fn copy(shape: Shape) -> Self {
        Self { passes: vec![Pass { operation: Operation::Point(Vec::new()), input: shape, output: shape }] }
    }

    pub fn input(&self) -> Shape {
        self.passes[0].input
    }

    pub fn output(&self) -> Shape {
        self.passes[self.passes.len() - 1].output
    }

    /// The input rectangle of each pass for this output, and then the output itself.
    pub fn rects(&self, output: Rect) -> Vec<Rect> {
        self.fold_back(output, Pass::needs)
    }

    pub fn needs(&self, output: Rect) -> Rect {
        self.passes.iter().rfold(output, |rect, pass| pass.needs(rect))
    }

    /// Upper bounds on the sizes of [`Self::rects`], for any output of this size.
    pub fn largest_needs(&self, output: Size) -> Vec<Size> {
        self.fold_back(output, Pass::largest_need)
    }

    fn fold_back<T: Copy>(&self, output: T, before: impl Fn(&Pass, T) -> T) -> Vec<T> {
        let mut all = vec![output; self.passes.len() + 1];
        for (index, pass) in self.passes.iter().enumerate().rev() {
            all[index] = before(pass, all[index + 1]);
        }
        all
    }

    /// The work for an output of this size, halos included.
    pub fn cost(&self, output: Size) -> f64 {
        let outputs = self.largest_needs(output).into_iter().skip(1);
        self.passes.iter().zip(outputs).map(|(pass, size)| pass.cost() * size.area() as f64).sum()
    }

    /// How far the input moves on for each row of output.
    pub fn input_rows_for_a_row(&self) -> f64 {
        let ratio = |pass: &Pass| match &pass.operation {
            Operation::Taps(taps) if taps.axis == Axis::Y => taps.advance as f64 / taps.period as f64,
            _ => 1.0,
        };
        self.passes.iter().map(ratio).product()
    }

    /// Whether output rows from top to bottom need input rows from top to bottom.
    pub fn reads_in_order(&self) -> bool {
        self.passes.iter().all(|pass| match pass.operation {
            Operation::Remap(remap) => remap.down == [0, 1],
            Operation::Rotate(_) => false,
            _ => true,
        })
    }

    /// For each pass but the last, which of up to three work buffers takes its output.
    pub fn work_buffers(&self) -> Vec<usize> {
        let mut chosen: Vec<usize> = Vec::new();
        for index in 0..self.passes.len() - 1 {
            let kept =
                self.passes.iter().enumerate().skip(index).find_map(|(at, pass)| match pass.operation {
                    Operation::Mix(mix) if at - mix.back <= index => (at - mix.back).checked_sub(1),
                    _ => None,
                });
            let busy = [chosen.last().copied(), kept.map(|producer| chosen[producer])];
            chosen.push((0..2).find(|&buffer| !busy.contains(&Some(buffer))).unwrap_or(2));
        }
        chosen
    }
}

/// A whole recipe. It has several stages only where a halo would be too wide or costly for a tile.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pipeline {
    pub stages: Vec<Stage>,
}

impl Pipeline {
    pub fn output(&self) -> Shape {
        self.stages[self.stages.len() - 1].output()
    }

    /// The part of each stage's input that this output needs, and then the output itself.
    pub fn regions(&self, output: Rect) -> Vec<Rect> {
        let mut regions = vec![output];
        for stage in self.stages.iter().rev() {
            regions.insert(0, stage.needs(regions[0]));
        }
        regions
    }

    /// The work for the whole picture.
    pub fn cost(&self) -> f64 {
        let regions = self.regions(self.output().size.rect());
        self.stages.iter().zip(&regions[1..]).map(|(stage, region)| stage.cost(region.size())).sum()
    }
}
