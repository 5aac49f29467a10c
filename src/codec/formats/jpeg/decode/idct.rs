//! The inverse DCT of Loeffler, Ligtenberg and Moschytz, in the 13-bit fixed point that has become
//! the reference for JPEG.

use std::num::Wrapping;

use super::entropy::CoefficientBatch;
use crate::codec::formats::jpeg::tables::{BATCH_BLOCKS, ZIGZAG};
use crate::system::vectorised;

/// Damaged data may overflow, which harms only its own block.
type Fixed = Wrapping<i32>;

const FRACTION: usize = 13;
/// The extra bits that are kept between the two passes.
const GUARD: usize = 2;

/// Room for a batch between the passes.
#[derive(Default)]
#[repr(align(64))]
pub struct InverseScratch([[[Fixed; BATCH_BLOCKS]; 8]; 8]);

vectorised!(
    /// Turns a batch into 8 rows of samples that lie `stride` apart, and leaves it all zero.
    /// `quantiser` is in the order of coding.
    pub fn inverse(
        batch: &mut CoefficientBatch,
        quantiser: &[i32; 64],
        between: &mut InverseScratch,
        out: &mut [u8],
        stride: usize,
    ) {
        for x in 0..8 {
            let mut column = [[Wrapping(0); BATCH_BLOCKS]; 8];
            for y in 0..8 {
                let place = ZIGZAG[8 * y + x] % 64;
                let coded = std::mem::take(&mut batch[place]);
                for block in 0..BATCH_BLOCKS {
                    column[y][block] = Wrapping(i32::from(coded[block])) * Wrapping(quantiser[place]);
                }
            }
            for block in 0..BATCH_BLOCKS {
                let values = transform(&column, block, 0, FRACTION - GUARD);
                for (y, value) in values.iter().enumerate() {
                    between.0[y][x][block] = *value;
                }
            }
        }
        for y in 0..8 {
            let mut left = [0; BATCH_BLOCKS];
            let mut right = [0; BATCH_BLOCKS];
            let mut words = [0; BATCH_BLOCKS];
            for block in 0..BATCH_BLOCKS {
                let values = transform(&between.0[y], block, 128, FRACTION + GUARD + 3);
                let byte = |x: usize| (values[x].0.clamp(0, 255) as u32) << (x % 4 * 8);
                left[block] = byte(0) | byte(1) | byte(2) | byte(3);
                right[block] = byte(4) | byte(5) | byte(6) | byte(7);
            }
            for block in 0..BATCH_BLOCKS {
                words[block] = (u64::from(left[block]) | u64::from(right[block]) << 32).to_le();
            }
            out[y * stride..][..8 * BATCH_BLOCKS].copy_from_slice(bytemuck::bytes_of(&words));
        }
    }
);

/// Turns a batch that holds only levels into one sample for each block, and leaves it all zero.
pub fn means(batch: &mut CoefficientBatch, quantiser: &[i32; 64], out: &mut [u8]) {
    for (out, level) in out.iter_mut().zip(std::mem::take(&mut batch[0])) {
        *out = (((i32::from(level) * quantiser[0] + 4) >> 3) + 128).clamp(0, 255) as u8;
    }
}

/// Transforms one block, drops `shift` bits with rounding, and adds `offset`.
#[inline(always)]
fn transform(input: &[[Fixed; BATCH_BLOCKS]; 8], block: usize, offset: i32, shift: usize) -> [Fixed; 8] {
    let times = |value: Fixed, factor: f32| {
        value * Wrapping((factor * (1 << FRACTION) as f32).round_ties_even() as i32)
    };
    let at = |index: usize| input[index][block];

    let bias = Wrapping((2 * offset + 1) << (shift - 1));
    let sum = ((at(0) + at(4)) << FRACTION) + bias;
    let gap = ((at(0) - at(4)) << FRACTION) + bias;
    let shared = times(at(2) + at(6), 0.541_196_1);
    let wide = shared + times(at(2), 0.765_366_85);
    let narrow = shared - times(at(6), 1.847_759);
    let even = [sum + wide, gap + narrow, gap - narrow, sum - wide];

    let shared = times(at(1) + at(3) + at(5) + at(7), 1.175_875_6);
    let outer = times(at(1) + at(7), 0.899_976_2);
    let inner = times(at(3) + at(5), 2.562_915_6);
    let late = shared - times(at(3) + at(7), 1.961_570_5);
    let early = shared - times(at(1) + at(5), 0.390_180_65);
    let odd = [
        times(at(1), 1.501_321_1) - outer + early,
        times(at(3), 3.072_711) - inner + late,
        times(at(5), 2.053_12) - inner + early,
        times(at(7), 0.298_631_34) - outer + late,
    ];
    let plus = |index: usize| (even[index] + odd[index]) >> shift;
    let minus = |index: usize| (even[index] - odd[index]) >> shift;
    [plus(0), plus(1), plus(2), plus(3), minus(3), minus(2), minus(1), minus(0)]
}
