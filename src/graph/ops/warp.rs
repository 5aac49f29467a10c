//! Resampling through an affine map, which serves free rotations and stretched side pictures.

use std::ops::Range;

use super::remap::bounds;
use crate::base::geometry::{Affine, Rect, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpolation {
    /// It never overshoots, which suits masks.
    Linear,
    /// Catmull-Rom.
    Cubic,
}

/// Output (x, y) is the input at `origin` + x `across` + y `down`. These are given in fixed point, with 32 bits of fraction. Integers make
/// them the same for every tile and device, and keep them precise two million pixels out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Warp {
    pub origin: [i64; 2],
    pub across: [i64; 2],
    pub down: [i64; 2],
    pub interpolation: Interpolation,
}

impl Warp {
    pub fn new(to_source: Affine, interpolation: Interpolation) -> Self {
        let fixed = |pair: [f64; 2]| pair.map(|value| (value * (1u64 << 32) as f64).round() as i64);
        Self {
            origin: fixed(to_source.apply([0.5, 0.5]).map(|centre| centre - 0.5)),
            across: fixed([to_source.x[0], to_source.y[0]]),
            down: fixed([to_source.x[1], to_source.y[1]]),
            interpolation,
        }
    }

    #[inline(always)]
    pub fn source(self, x: usize, y: usize) -> [i64; 2] {
        let along =
            |axis: usize| self.origin[axis] + x as i64 * self.across[axis] + y as i64 * self.down[axis];
        [along(0), along(1)]
    }

    /// Whether its rows move down the input faster than across it, as in a turn of under 45 degrees.
    pub fn keeps_row_order(self) -> bool {
        self.down[1] > self.down[0].abs()
    }

    pub fn reach(self, output: Rect) -> [Range<isize>; 2] {
        bounds(output, |x, y| self.source(x, y).map(|fixed| (fixed >> 32) as isize), -1..3)
    }

    pub fn longest_reach(self, output: Size) -> Size {
        let [width, height] = [0, 1].map(|axis| {
            let span =
                output.width as i64 * self.across[axis].abs() + output.height as i64 * self.down[axis].abs();
            (span >> 32) as usize + 5
        });
        Size::new(width, height)
    }
}
