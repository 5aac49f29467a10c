//! Takes noise out by shrinking the weak coefficients of overlapping cosine transforms, after Yu and
//! Sapiro's DCT denoising.

use std::ops::{Add, Mul, Sub};

/// Blocks of 8 × 8 pixels begin at every even column and row, so 16 cover each pixel. In each, a
/// coefficient c loses the share `removal` / (1 + e³), where e is its `sensitivity` × c², mixed with
/// the same of the other colour channels. A pixel changes by the mean of its blocks' changes.
#[derive(Debug, PartialEq)]
pub(crate) struct Shrinkage {
    /// For each colour channel, and each coefficient row by row.
    pub sensitivity: [[f32; 64]; 3],
    pub removal: [[f32; 64]; 3],
    /// It works on a reduced copy, and ends a stage, so that its halo costs the full-size picture nothing.
    pub is_reduced: bool,
}

impl Shrinkage {
    pub const RADIUS: usize = 7;
    /// The weight in e of each channel. A channel's own has the rest of 1 besides.
    pub const SHARED: f32 = 0.125;
}

/// A number, or several side by side.
pub(crate) trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f32, Output = Self>
{
}

impl Lanes for f32 {}

/// Half the cosine of each sixteenth of a half turn.
const C: [f32; 8] =
    [0.5, 0.490_392_64, 0.461_939_77, 0.415_734_8, 0.353_553_39, 0.277_785_12, 0.191_341_72, 0.097_545_16];

/// The odd half of the transform, which is its own inverse's too.
#[inline(always)]
fn odd<T: Lanes>(a: T, b: T, c: T, d: T) -> [T; 4] {
    [
        a * C[1] + b * C[3] + c * C[5] + d * C[7],
        a * C[3] - b * C[7] - c * C[1] - d * C[5],
        a * C[5] - b * C[1] + c * C[7] + d * C[3],
        a * C[7] - b * C[5] + c * C[3] - d * C[1],
    ]
}

/// The orthonormal cosine transform.
#[inline(always)]
pub(crate) fn dct<T: Lanes>(x: [T; 8]) -> [T; 8] {
    let (a, b, c, d) = (x[0] + x[7], x[1] + x[6], x[2] + x[5], x[3] + x[4]);
    let o = odd(x[0] - x[7], x[1] - x[6], x[2] - x[5], x[3] - x[4]);
    let (p, q, r, s) = (a + d, b + c, a - d, b - c);
    [(p + q) * C[4], o[0], r * C[2] + s * C[6], o[1], (p - q) * C[4], o[2], r * C[6] - s * C[2], o[3]]
}

#[inline(always)]
pub(crate) fn inverse_dct<T: Lanes>(x: [T; 8]) -> [T; 8] {
    let (p, q, r, s) =
        ((x[0] + x[4]) * C[4], (x[0] - x[4]) * C[4], x[2] * C[2] + x[6] * C[6], x[2] * C[6] - x[6] * C[2]);
    let (a, b, c, d, o) = (p + r, q + s, q - s, p - r, odd(x[1], x[3], x[5], x[7]));
    [a + o[0], b + o[1], c + o[2], d + o[3], d - o[3], c - o[2], b - o[1], a - o[0]]
}
