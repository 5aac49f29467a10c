//! Gaussian blurs and resizes, as sums along each axis.
//!
//! A wide kernel is applied to a reduced copy of the picture, which keeps both its cost and its
//! halo small. The copy has a border of pure edge pixels, so its own edge rule gives the same
//! answer as the full picture's would.

use std::f64::consts::PI;

use crate::base::geometry::{Axis, Rect, Size};
use crate::graph::{Graph, Grid, Kernel, NodeId, Operation, Taps};

/// Rows first, since their sums vectorise best and shrinking leaves fewer for the columns.
const SHRINKING: [Axis; 2] = [Axis::Y, Axis::X];
const ENLARGING: [Axis; 2] = [Axis::X, Axis::Y];
/// The samples added beyond each edge by one reduction.
const BORDER: usize = 2;
/// The most that one reduction shrinks, which bounds the rows that it must see at once.
const LARGEST_REDUCTION: usize = 16;
/// From here up, a blur may be approximate.
const STAGED_SIGMA: f64 = 10.0;
/// A reduction leaves at least this many samples to a sigma, or to a shrunk pixel. Fewer would let
/// fine stripes alias by more than 1 of 255.
const SAMPLES_TO_A_SIGMA: f64 = 3.0;
const SAMPLES_TO_A_PIXEL: f64 = 8.0;
/// A shrink of this much ends its stage. Otherwise each band of a narrow output, which is tall, would
/// hold very many rows of the input.
const STRONG_SHRINK: f64 = 4.0;

/// How far a kernel reaches each way, in pixels.
fn support(kernel: Kernel) -> f64 {
    match kernel {
        Kernel::Lanczos3 => 3.0,
        Kernel::CatmullRom => 2.0,
        Kernel::Linear => 1.0,
        Kernel::Nearest => 0.5,
    }
}

/// A kernel's weight at a distance `d` within its support.
fn weight(kernel: Kernel, d: f64) -> f64 {
    let sinc = |x: f64| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
    match kernel {
        Kernel::Lanczos3 => sinc(d) * sinc(d / 3.0),
        Kernel::CatmullRom if d < 1.0 => (1.5 * d - 2.5) * d * d + 1.0,
        Kernel::CatmullRom => ((-0.5 * d + 2.5) * d - 4.0) * d + 2.0,
        Kernel::Linear => 1.0 - d,
        Kernel::Nearest => 1.0,
    }
}

/// How a reduced copy lies over the picture, in the picture's pixels.
#[derive(Clone, Copy)]
struct Reduced {
    step: usize,
    /// Where its first sample begins, across and down.
    origin: [f64; 2],
    /// Of the blur that reducing caused.
    variance: f64,
}

impl Reduced {
    const NOT: Self = Self { step: 1, origin: [0.0; 2], variance: 0.0 };

    /// Places `new` samples evenly over what was `old` pixels.
    fn grid(self, axis: Axis, old: usize, new: usize) -> Grid {
        let first = (0.5 * old as f64 / new as f64 - self.origin[axis as usize]) / self.step as f64 - 0.5;
        Grid { outputs: new, first, advance: old, period: new * self.step }
    }
}

/// Adds taps to a graph, each after the one before. Its public methods return the last.
pub(super) struct Resampler<'a> {
    graph: &'a mut Graph,
    last: NodeId,
}

impl<'a> Resampler<'a> {
    /// `input` holds floats.
    pub fn new(graph: &'a mut Graph, input: NodeId) -> Self {
        Self { graph, last: input }
    }

    pub fn gaussian(mut self, sigma: f64) -> NodeId {
        if sigma < STAGED_SIGMA {
            self.plain_gaussian(sigma);
            return self.last;
        }
        let size = self.size();
        let reduced = self.reduce(Reduced::NOT, sigma / SAMPLES_TO_A_SIGMA);
        let step = reduced.step as f64;
        const SPLINE_VARIANCE: f64 = 1.0 / 3.0;
        self.plain_gaussian(((sigma * sigma - reduced.variance) / (step * step) - SPLINE_VARIANCE).sqrt());
        let spline = |d: f64| (2.0 - d).powi(3) - 4.0 * (1.0 - d).max(0.0).powi(3);
        for axis in ENLARGING {
            let length = size.along(axis);
            self.taps(Taps::sampled(axis, reduced.grid(axis, length, length), 2.0, spline), length);
        }
        self.last
    }

    pub fn faint_gaussian(mut self, sigma: f64) -> NodeId {
        let variance = sigma * sigma;
        self.convolve_both_ways(1, |d| if d < 0.5 { 1.0 - variance } else { variance / 2.0 });
        self.last
    }

    pub fn resize(self, new: Size, kernel: Kernel) -> NodeId {
        let old = self.size();
        self.resize_from(Reduced::NOT, old, new, kernel)
    }

    /// Resizes `rect` of a picture. The input is the part that covers it of a copy, each of whose samples
    /// is the mean of a square of `step` pixels. A wavelet's are centred on the square's first pixel instead,
    /// and have no such blur.
    pub fn resize_copy(
        self,
        (step, is_wavelet): (usize, bool),
        rect: Rect,
        new: Size,
        kernel: Kernel,
    ) -> NodeId {
        let (shift, variance) =
            if is_wavelet { ((step - 1) as f64 / 2.0, 0.0) } else { (0.0, (step * step - 1) as f64 / 12.0) };
        let origin = [rect.x, rect.y].map(|start| -((start % step) as f64) - shift);
        self.resize_from(Reduced { step, origin, variance }, rect.size(), new, kernel)
    }

    fn resize_from(mut self, given: Reduced, old: Size, new: Size, kernel: Kernel) -> NodeId {
        let shrink = |axis| old.along(axis) as f64 / new.along(axis) as f64;
        let least = shrink(Axis::X).min(shrink(Axis::Y));
        let reduced =
            if kernel == Kernel::Nearest { given } else { self.reduce(given, least / SAMPLES_TO_A_PIXEL) };
        let step = reduced.step as f64;
        // A given copy may be coarse enough for its blur to show. Taking off this much curvature undoes it.
        let sharpening = given.variance / (2.0 * step * step);
        for axis in if new.area() < old.area() { SHRINKING } else { ENLARGING } {
            let widen = if kernel == Kernel::Nearest { 1.0 } else { (shrink(axis) / step).max(1.0) };
            let (grid, reach) =
                (reduced.grid(axis, old.along(axis), new.along(axis)), support(kernel) * widen);
            let at = |d: f64| if d.abs() < reach { weight(kernel, d.abs() / widen) } else { 0.0 };
            let taps = if sharpening == 0.0 {
                Taps::sampled(axis, grid, reach, |d| weight(kernel, d / widen))
            } else {
                Taps::sampled(axis, grid, reach + 1.0, |d| {
                    at(d) + sharpening * (2.0 * at(d) - at(d - 1.0) - at(d + 1.0))
                })
            };
            let ends_reduction = axis == SHRINKING[1] && least >= STRONG_SHRINK * step;
            self.taps(Taps { ends_reduction, ..taps }, grid.outputs);
        }
        self.last
    }

    fn size(&self) -> Size {
        self.graph[self.last].shape.size
    }

    fn taps(&mut self, taps: Taps, outputs: usize) {
        let size = self.size().rect().with(taps.axis, 0..outputs).size();
        let shape = self.graph.floats(self.last, size);
        self.last = self.graph.operation(Operation::Taps(taps.into()), vec![self.last], shape);
    }

    fn plain_gaussian(&mut self, sigma: f64) {
        self.convolve_both_ways((3.0 * sigma).ceil() as usize, |d| (-d * d / (2.0 * sigma * sigma)).exp());
    }

    fn convolve_both_ways(&mut self, radius: usize, kernel: impl Fn(f64) -> f64) {
        for axis in SHRINKING {
            let length = self.size().along(axis);
            self.taps(
                Taps::sampled(axis, Reduced::NOT.grid(axis, length, length), radius as f64 + 0.5, &kernel),
                length,
            );
        }
    }

    /// Shrinks further, with triangle filters, to a whole number of at most `limit` in all.
    fn reduce(&mut self, mut reduced: Reduced, limit: f64) -> Reduced {
        while let factor @ 2.. = ((limit / reduced.step as f64) as usize).min(LARGEST_REDUCTION) {
            let width = factor as f64;
            let first = (0.5 - BORDER as f64) * width - 0.5;
            for axis in SHRINKING {
                let outputs = self.size().along(axis).div_ceil(factor) + 2 * BORDER;
                let grid = Grid { outputs, first, advance: factor, period: 1 };
                let triangle = Taps::sampled(axis, grid, width, |d| 1.0 - d / width);
                self.taps(Taps { ends_reduction: axis == SHRINKING[1], ..triangle }, outputs);
            }
            reduced.step *= factor;
            reduced.origin = reduced.origin.map(|origin| origin - (BORDER * reduced.step) as f64);
            reduced.variance += (reduced.step as f64).powi(2) / 6.0;
        }
        reduced
    }
}
