//! The forward DCT of Arai, Agui and Nakajima, whose scaling is folded into the quantiser.

use std::f32::consts::{FRAC_1_SQRT_2, PI, SQRT_2};

use super::colour::SPAN;
use crate::codec::formats::jpeg::tables::{BATCH_BLOCKS, ZIGZAG};
use crate::system::vectorised;

/// Quantised blocks side by side, in the order of coding.
#[derive(Clone)]
#[repr(align(64))]
pub struct QuantisedBatch {
    pub values: [[i32; BATCH_BLOCKS]; 64],
    /// For each block, a bit for each coefficient that is not zero, in two halves.
    pub present: [[u32; BATCH_BLOCKS]; 2],
}

impl QuantisedBatch {
    pub const EMPTY: Self = Self { values: [[0; _]; _], present: [[0; _]; _] };
}

/// What each output of the transform is multiplied by, in reading order.
pub fn factors(quantiser: &[u16; 64]) -> [f32; 64] {
    let gain = |index: usize| if index == 0 { 1.0 } else { SQRT_2 * (index as f32 * PI / 16.0).cos() };
    std::array::from_fn(|index| 1.0 / (8.0 * gain(index / 8) * gain(index % 8) * f32::from(quantiser[index])))
}

/// Room for a batch between the passes.
#[derive(Default)]
#[repr(align(64))]
pub struct ForwardScratch([[[f32; BATCH_BLOCKS]; 8]; 8]);

vectorised!(
    pub fn forward(
        rows: [&[u8; SPAN]; 8],
        factors: &[f32; 64],
        between: &mut ForwardScratch,
        batch: &mut QuantisedBatch,
    ) {
        /// Adding this rounds into the low bits; unlike `as`, it vectorises.
        const ROUNDER: f32 = 12_582_912.0;
        for (y, row) in rows.iter().enumerate() {
            let words: [[u32; 2]; BATCH_BLOCKS] = bytemuck::cast(**row);
            for (block, words) in words.iter().enumerate() {
                let at = |x: usize| (u32::from_le(words[x / 4]) >> (x % 4 * 8) & 255) as i32 as f32;
                let mut values = transform([at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)]);
                values[0] -= 8.0 * 128.0;
                for (x, value) in values.iter().enumerate() {
                    between.0[x][y][block] = *value;
                }
            }
        }
        let mut early = [0; BATCH_BLOCKS];
        let mut late = [0; BATCH_BLOCKS];
        for x in 0..8 {
            let mut done = [[0; BATCH_BLOCKS]; 8];
            for block in 0..BATCH_BLOCKS {
                let at = |y: usize| between.0[x][y][block];
                let values = transform([at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)]);
                for y in 0..8 {
                    let value =
                        (values[y] * factors[8 * y + x] + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits());
                    let bit = 1u64 << ZIGZAG[8 * y + x];
                    let present = if value == 0 { 0 } else { u32::MAX };
                    done[y][block] = value as i32;
                    early[block] |= present & bit as u32;
                    late[block] |= present & (bit >> 32) as u32;
                }
            }
            for y in 0..8 {
                batch.values[ZIGZAG[8 * y + x] % 64] = done[y];
            }
        }
        batch.present = [early, late];
    }
);

#[inline(always)]
fn transform(input: [f32; 8]) -> [f32; 8] {
    let sum = |index: usize| input[index] + input[7 - index];
    let gap = |index: usize| input[index] - input[7 - index];
    let outer = sum(0) + sum(3);
    let inner = sum(1) + sum(2);
    let spread = sum(0) - sum(3);
    let turned = (sum(1) - sum(2) + spread) * FRAC_1_SQRT_2;

    let late = gap(3) + gap(2);
    let middle = (gap(2) + gap(1)) * FRAC_1_SQRT_2;
    let early = gap(1) + gap(0);
    let shared = (late - early) * 0.382_683_43;
    let late = late * 0.541_196_1 + shared;
    let early = early * 1.306_563 + shared;
    let plus = gap(0) + middle;
    let minus = gap(0) - middle;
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
