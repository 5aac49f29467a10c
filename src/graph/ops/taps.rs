//! Weighted sums along one axis, which serve every blur and resize.

use std::ops::Range;

use crate::base::geometry::Axis;

/// Output `i` is the sum of `count` inputs from [`Self::start`], times a row of `table`. The
/// pattern repeats every `period` outputs, `advance` inputs further on, so a blur has one row.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Taps {
    pub axis: Axis,
    pub count: usize,
    pub period: usize,
    pub advance: usize,
    /// For each output of the first period, its first input, which may lie outside the picture.
    pub starts: Vec<i32>,
    pub table: Vec<f32>,
    /// It completes a reduced copy. What follows reads that copy's finished rows, in a new stage, so
    /// that its halo costs the full-size picture nothing.
    pub ends_reduction: bool,
}

/// Where `outputs` samples lie among the inputs: output `i` is centred on input
/// `first + i * advance / period`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub outputs: usize,
    pub first: f64,
    pub advance: usize,
    pub period: usize,
}

impl Taps {
    /// The CPU resamples this many rows at once. They share the weights, so each is a lane of a vector.
    pub const ROWS_TOGETHER: usize = 8;

    /// Samples `kernel`, which reaches `support` inputs each way, and normalises each row.
    pub fn sampled(axis: Axis, grid: Grid, support: f64, kernel: impl Fn(f64) -> f64) -> Self {
        let common = gcd(grid.advance, grid.period);
        let (advance, period) = (grid.advance / common, grid.period / common);
        let centres =
            (0..period.min(grid.outputs)).map(|i| grid.first + (i * advance) as f64 / period as f64);
        let reach =
            |centre: f64| (centre - support).floor() as i32 + 1..(centre + support).floor() as i32 + 1;
        let count = centres.clone().map(|centre| reach(centre).len()).max().unwrap_or(1).max(1);
        let mut taps = Self {
            axis,
            count,
            period,
            advance,
            starts: Vec::new(),
            table: Vec::new(),
            ends_reduction: false,
        };
        for centre in centres {
            let start = reach(centre).start;
            let distances = (start..).take(count).map(|input| (f64::from(input) - centre).abs());
            let row: Vec<f64> =
                distances.map(|d| if d <= support + 1e-9 { kernel(d) } else { 0.0 }).collect();
            let total: f64 = row.iter().sum();
            taps.starts.push(start);
            taps.table.extend(row.iter().map(|weight| (weight / total) as f32));
        }
        taps
    }

    fn start(&self, output: usize) -> isize {
        (output / self.period * self.advance) as isize + self.starts[output % self.period] as isize
    }

    /// For each of `outputs`: its first input, counted from that of the first, and its weights.
    pub fn each(&self, outputs: Range<usize>) -> Vec<(usize, &[f32])> {
        let mut phase = outputs.start % self.period;
        let mut shift = -(self.starts[phase] as isize);
        let next = |_| {
            let start = (shift + self.starts[phase] as isize) as usize;
            let weights = &self.table[phase * self.count..][..self.count];
            phase += 1;
            if phase == self.period {
                (phase, shift) = (0, shift + self.advance as isize);
            }
            (start, weights)
        };
        outputs.map(next).collect()
    }

    /// The inputs of these outputs, as if the picture had no edges.
    pub fn reach(&self, outputs: Range<usize>) -> Range<isize> {
        self.start(outputs.start)..self.start(outputs.end - 1) + self.count as isize
    }

    /// The longest [`Self::reach`] of any `outputs` in a row.
    pub fn longest_reach(&self, outputs: usize) -> usize {
        // One more where rounding may put a start on either side of an integer.
        (outputs - 1) * self.advance / self.period + self.count + usize::from(self.period > 1)
    }
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}
