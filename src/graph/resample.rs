//! Gaussian blurs and resizes, as sums along each axis.
//!
//! A wide kernel is applied to a reduced copy of the picture, which keeps both its cost and its
//! halo small. The copy has a border of pure edge pixels, so its own edge rule gives the same
//! answer as the full picture's would.

use std::f64::consts::PI;

use super::builder::Builder;
use super::taps::{Grid, Taps};
use crate::base::geometry::{Axis, Size};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kernel {
    Lanczos3,
    CatmullRom,
    Linear,
    Nearest,
}

impl Kernel {
    fn support(self) -> f64 {
        match self {
            Self::Lanczos3 => 3.0,
            Self::CatmullRom => 2.0,
            Self::Linear => 1.0,
            Self::Nearest => 0.5,
        }
    }

    fn at(self, d: f64) -> f64 {
        let sinc = |x: f64| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
        match self {
            Self::Lanczos3 => sinc(d) * sinc(d / 3.0),
            Self::CatmullRom if d < 1.0 => (1.5 * d - 2.5) * d * d + 1.0,
            Self::CatmullRom => ((-0.5 * d + 2.5) * d - 4.0) * d + 2.0,
            Self::Linear => 1.0 - d,
            Self::Nearest => 1.0,
        }
    }
}

/// How a reduced copy lies over the picture, in the picture's pixels.
#[derive(Clone, Copy)]
struct Reduced {
    step: usize,
    /// Where its first sample begins.
    origin: f64,
    /// Of the blur that reducing caused.
    variance: f64,
}

impl Reduced {
    const NOT: Self = Self { step: 1, origin: 0.0, variance: 0.0 };

    /// Places `new` samples evenly over what was `old` pixels.
    fn grid(self, old: usize, new: usize) -> Grid {
        let first = (0.5 * old as f64 / new as f64 - self.origin) / self.step as f64 - 0.5;
        Grid { outputs: new, first, advance: old, period: new * self.step }
    }
}

impl Builder {
    pub fn gaussian(&mut self, sigma: f64) {
        if sigma < STAGED_SIGMA {
            return self.plain_gaussian(sigma);
        }
        let size = self.size();
        let reduced = self.reduce(sigma / SAMPLES_TO_A_SIGMA);
        let step = reduced.step as f64;
        const SPLINE_VARIANCE: f64 = 1.0 / 3.0;
        self.plain_gaussian(((sigma * sigma - reduced.variance) / (step * step) - SPLINE_VARIANCE).sqrt());
        let spline = |d: f64| (2.0 - d).powi(3) - 4.0 * (1.0 - d).max(0.0).powi(3);
        for axis in ENLARGING {
            let length = size.along(axis);
            self.taps(Taps::sampled(axis, reduced.grid(length, length), 2.0, spline), length);
        }
    }

    /// Three taps with the variance of a Gaussian too narrow to be sampled, for shrunk previews.
    pub fn faint_gaussian(&mut self, sigma: f64) {
        let variance = sigma * sigma;
        self.convolve_both_ways(1, |d| if d < 0.5 { 1.0 - variance } else { variance / 2.0 });
    }

    pub fn resize(&mut self, new: Size, kernel: Kernel) {
        let old = self.size();
        let shrink = |axis| old.along(axis) as f64 / new.along(axis) as f64;
        let least = shrink(Axis::X).min(shrink(Axis::Y));
        let reduced =
            if kernel == Kernel::Nearest { Reduced::NOT } else { self.reduce(least / SAMPLES_TO_A_PIXEL) };
        for axis in if new.area() < old.area() { SHRINKING } else { ENLARGING } {
            let widen =
                if kernel == Kernel::Nearest { 1.0 } else { (shrink(axis) / reduced.step as f64).max(1.0) };
            let grid = reduced.grid(old.along(axis), new.along(axis));
            self.taps(
                Taps::sampled(axis, grid, kernel.support() * widen, |d| kernel.at(d / widen)),
                grid.outputs,
            );
        }
    }

    fn plain_gaussian(&mut self, sigma: f64) {
        self.convolve_both_ways((3.0 * sigma).ceil() as usize, |d| (-d * d / (2.0 * sigma * sigma)).exp());
    }

    fn convolve_both_ways(&mut self, radius: usize, kernel: impl Fn(f64) -> f64) {
        for axis in SHRINKING {
            let length = self.size().along(axis);
            self.taps(
                Taps::sampled(axis, Reduced::NOT.grid(length, length), radius as f64 + 0.5, &kernel),
                length,
            );
        }
    }

    /// Shrinks by a whole number of at most `limit`, with triangle filters.
    fn reduce(&mut self, limit: f64) -> Reduced {
        let mut reduced = Reduced::NOT;
        while let factor @ 2.. = ((limit / reduced.step as f64) as usize).min(LARGEST_REDUCTION) {
            let width = factor as f64;
            let first = (0.5 - BORDER as f64) * width - 0.5;
            for axis in SHRINKING {
                let outputs = self.size().along(axis).div_ceil(factor) + 2 * BORDER;
                let grid = Grid { outputs, first, advance: factor, period: 1 };
                self.taps(Taps::sampled(axis, grid, width, |d| 1.0 - d / width), outputs);
            }
            self.end_stage();
            reduced.step *= factor;
            reduced.origin -= (BORDER * reduced.step) as f64;
            reduced.variance += (reduced.step as f64).powi(2) / 6.0;
        }
        reduced
    }
}
