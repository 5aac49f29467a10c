//! Runs steps, and looks at what they make.

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::filters::Chain;
use crate::job;
use crate::raster::{Depth, Layout, Pixels};
use crate::testing::steps::*;

/// A picture's samples, by place.
pub(super) struct Seen {
    pub size: Size,
    pub channels: usize,
    pub values: Vec<f64>,
}

impl Seen {
    pub fn new(pixels: &Pixels) -> Self {
        Self { size: pixels.shape.size, channels: pixels.shape.layout.channels(), values: values(pixels) }
    }

    pub fn after(steps: &str, source: &Arc<Pixels>) -> Self {
        Self::new(&apply(cpu(), steps, source))
    }

    pub fn at(&self, x: usize, y: usize) -> &[f64] {
        &self.values[(y * self.size.width + x) * self.channels..][..self.channels]
    }

    /// The mean and the standard deviation of one channel in a square.
    pub fn patch(&self, [left, top]: [usize; 2], side: usize, channel: usize) -> (f64, f64) {
        let samples =
            Vec::from_iter((0..side * side).map(|i| self.at(left + i % side, top + i / side)[channel]));
        let mean = samples.iter().sum::<f64>() / samples.len() as f64;
        (mean, (samples.iter().map(|v| (v - mean).powi(2)).sum::<f64>() / samples.len() as f64).sqrt())
    }

    /// The root of the mean square of the differences.
    pub fn distance(&self, other: &Self) -> f64 {
        assert_eq!(self.size, other.size);
        let squares = self.values.iter().zip(&other.values).map(|(a, b)| (a - b).powi(2));
        (squares.sum::<f64>() / self.values.len() as f64).sqrt()
    }
}

/// What some steps make of a single colour.
pub(super) fn colour_after(steps: &str, colour: [f64; 3]) -> [f64; 3] {
    let source = picture(Size::new(8, 8), Layout::new(Depth::U16, 3), |_, _, c| colour[c]);
    let seen = Seen::after(steps, &source);
    [0, 1, 2].map(|c| seen.at(4, 4)[c % seen.channels])
}

pub(super) fn spread(colour: &[f64]) -> f64 {
    colour.iter().copied().fold(0.0, f64::max) - colour.iter().copied().fold(f64::MAX, f64::min)
}

pub(super) fn lowered(steps: &str, source: &Arc<Pixels>) -> Result<Chain> {
    let mut chain = Chain::plain(source.shape);
    job::lower(&mut chain, &parse(steps), &InMemory(source))?;
    Ok(chain)
}
