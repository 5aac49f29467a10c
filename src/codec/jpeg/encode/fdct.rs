//! The forward DCT of Arai, Agui and Nakajima, whose scaling is folded into the quantiser.

use std::f32::consts::{FRAC_1_SQRT_2, PI, SQRT_2};

use super::colour::SPAN;
use crate::codec::jpeg::tables::{LANES, ZIGZAG};
use crate::platform::vectorised;

/// Quantised blocks side by side, in the order of coding.
#[derive(Clone)]
#[repr(align(64))]
pub struct Batch {
    /// The first row is the plain DC values. The rest are as [`split`] gives them.
    pub values: [[u32; LANES]; 64],
    /// For each block, a bit for each coefficient that is not zero, in two halves.
    pub present: [[u32; LANES]; 2],
}

impl Batch {
    pub const EMPTY: Self = Self { values: [[0; _]; _], present: [[0; _]; _] };
}

/// What each output of the transform is multiplied by, in reading order.
pub fn factors(quantiser: &[u16; 64]) -> [f32; 64] {
    let gain = |index: usize| if index == 0 { 1.0 } else { SQRT_2 * (index as f32 * PI / 16.0).cos() };
    std::array::from_fn(|index| 1.0 / (8.0 * gain(index / 8) * gain(index % 8) * f32::from(quantiser[index])))
}

/// A value as JPEG codes it: in the low byte how many bits it takes, and above that the bits.
#[inline(always)]
pub fn split(value: i32) -> u32 {
    // A float's exponent counts the bits, and unlike a count of zeros it vectorises everywhere.
    let size = ((value as f32).to_bits() >> 23 & 255).saturating_sub(126);
    ((value + (value >> 31)) as u32 & ((1 << (size & 15)) - 1)) << 8 | size
}

vectorised! {
    pub fn forward(rows: [&[u8; SPAN]; 8], factors: &[f32; 64], batch: &mut Batch) {
        let mut between = [[[0.0; LANES]; 8]; 8];
        for (y, row) in rows.into_iter().enumerate() {
            let words: [[u32; 2]; LANES] = bytemuck::cast(*row);
            for (lane, words) in words.iter().enumerate() {
                let at = |x: usize| (u32::from_le(words[x / 4]) >> (x % 4 * 8) & 255) as i32 as f32;
                let mut values = transform([at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)]);
                values[0] -= 8.0 * 128.0;
                for x in 0..8 {
                    between[x][y][lane] = values[x];
                }
            }
        }
        for (x, column) in between.iter().enumerate() {
            let mut done = [[0.0; LANES]; 8];
            for lane in 0..LANES {
                let at = |y: usize| column[y][lane];
                let values = transform([at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)]);
                for y in 0..8 {
                    done[y][lane] = values[y];
                }
            }
            for (y, done) in done.iter().enumerate() {
                // Adding this rounds into the low bits; unlike `as`, it vectorises.
                const ROUNDER: f32 = 12_582_912.0;
                for (out, value) in batch.values[ZIGZAG[8 * y + x] % 64].iter_mut().zip(done) {
                    *out = (value * factors[8 * y + x] + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits());
                }
            }
        }
        for (half, first) in [(0, 1), (1, 32)] {
            let mut present = [0; LANES];
            for place in first..32 * (half + 1) {
                for (value, present) in batch.values[place].iter_mut().zip(&mut present) {
                    *present |= u32::from(*value != 0) << (place % 32);
                    *value = split(*value as i32);
                }
            }
            batch.present[half] = present;
        }
    }
}

#[inline(always)]
fn transform(input: [f32; 8]) -> [f32; 8] {
    let (sum, gap) =
        (|index: usize| input[index] + input[7 - index], |index: usize| input[index] - input[7 - index]);
    let (outer, inner, spread) = (sum(0) + sum(3), sum(1) + sum(2), sum(0) - sum(3));
    let turned = (sum(1) - sum(2) + spread) * FRAC_1_SQRT_2;

    let (late, middle, early) = (gap(3) + gap(2), (gap(2) + gap(1)) * FRAC_1_SQRT_2, gap(1) + gap(0));
    let shared = (late - early) * 0.382_683_43;
    let (late, early) = (late * 0.541_196_1 + shared, early * 1.306_563 + shared);
    let (plus, minus) = (gap(0) + middle, gap(0) - middle);
    [
        outer + inner,
        plus + early,
        spread + turned,
        minus - late,
        outer - inner,
        minus + late,
        spread - turned,
        plus - early,
    ]
}
