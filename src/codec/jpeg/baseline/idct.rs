//! The inverse DCT of Loeffler, Ligtenberg and Moschytz, in the 13-bit fixed point that has become
//! the reference for JPEG.

use std::num::Wrapping;

use super::entropy::Batch;
use crate::codec::jpeg::tables::{LANES, ZIGZAG};
use crate::platform::vectorised;

/// Damaged data may overflow, which harms only its own block.
type Number = Wrapping<i32>;

const FRACTION: usize = 13;
/// The extra bits that are kept between the two passes.
const GUARD: usize = 2;

vectorised! {
    /// Turns a batch into 8 rows of samples that lie `stride` apart. `quantiser` is in the order of coding.
    pub fn inverse(batch: &Batch, quantiser: &[i32; 64], out: &mut [u8], stride: usize) {
        let mut between = [[[Wrapping(0); LANES]; 8]; 8];
        for x in 0..8 {
            let places: [usize; 8] = std::array::from_fn(|y| ZIGZAG[8 * y + x] % 64);
            let mut column = [[Wrapping(0); LANES]; 8];
            for (row, place) in column.iter_mut().zip(places) {
                for (value, &coded) in row.iter_mut().zip(&batch[place]) {
                    *value = Wrapping(i32::from(coded)) * Wrapping(quantiser[place]);
                }
            }
            for lane in 0..LANES {
                let values = transform(&column, lane, 0, FRACTION - GUARD);
                for (row, value) in between.iter_mut().zip(values) {
                    row[x][lane] = value;
                }
            }
        }
        for (y, row) in between.iter().enumerate() {
            let mut words = [[0u32; 2]; LANES];
            for (lane, words) in words.iter_mut().enumerate() {
                let values = transform(row, lane, 128, FRACTION + GUARD + 3);
                let byte = |x: usize| (values[x].0.clamp(0, 255) as u32) << (x % 4 * 8);
                *words = [(byte(0) | byte(1) | byte(2) | byte(3)).to_le(), (byte(4) | byte(5) | byte(6) | byte(7)).to_le()];
            }
            out[y * stride..][..8 * LANES].copy_from_slice(bytemuck::bytes_of(&words));
        }
    }
}

/// Transforms one lane, drops `shift` bits with rounding, and adds `offset`.
#[inline(always)]
fn transform(input: &[[Number; LANES]; 8], lane: usize, offset: i32, shift: usize) -> [Number; 8] {
    let times = |value: Number, factor: f32| {
        value * Wrapping((factor * (1 << FRACTION) as f32).round_ties_even() as i32)
    };
    let at = |index: usize| input[index][lane];

    let bias = Wrapping((2 * offset + 1) << (shift - 1));
    let (sum, gap) = (((at(0) + at(4)) << FRACTION) + bias, ((at(0) - at(4)) << FRACTION) + bias);
    let shared = times(at(2) + at(6), 0.541_196_1);
    let (wide, narrow) = (shared + times(at(2), 0.765_366_85), shared - times(at(6), 1.847_759));
    let even = [sum + wide, gap + narrow, gap - narrow, sum - wide];

    let shared = times(at(1) + at(3) + at(5) + at(7), 1.175_875_6);
    let (outer, inner) = (times(at(1) + at(7), 0.899_976_2), times(at(3) + at(5), 2.562_915_6));
    let (late, early) =
        (shared - times(at(3) + at(7), 1.961_570_5), shared - times(at(1) + at(5), 0.390_180_65));
    let odd = [
        times(at(1), 1.501_321_1) - outer + early,
        times(at(3), 3.072_711) - inner + late,
        times(at(5), 2.053_12) - inner + early,
        times(at(7), 0.298_631_34) - outer + late,
    ];
    let (plus, minus) = (
        |index: usize| (even[index] + odd[index]) >> shift,
        |index: usize| (even[index] - odd[index]) >> shift,
    );
    [plus(0), plus(1), plus(2), plus(3), minus(3), minus(2), minus(1), minus(0)]
}
