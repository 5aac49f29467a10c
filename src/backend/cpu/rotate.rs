//! The twin of `rotate.cl`.

use crate::pass::Rotation;
use crate::platform::vectorised;
use crate::raster::{Rows, RowsMut};

pub(super) fn run(rotation: Rotation, channels: usize, input: &Rows, output: &mut RowsMut) {
    with_channels!(channels, C => bicubic::<C>(rotation, input, output));
}

/// The weights of the four pixels round a fixed-point position.
#[inline(always)]
fn catmull_rom(position: i64) -> [f32; 4] {
    let t = (position as u32 >> 8) as f32 * (1.0 / 16_777_216.0);
    const CUBICS: [[f32; 4]; 4] =
        [[-0.5, 1.5, -1.5, 0.5], [1.0, -2.5, 2.0, -0.5], [-0.5, 0.0, 0.5, 0.0], [0.0, 1.0, 0.0, 0.0]];
    let mut weights = CUBICS[0];
    for terms in &CUBICS[1..] {
        for tap in 0..4 {
            weights[tap] = weights[tap] * t + terms[tap];
        }
    }
    weights
}

vectorised! {
    fn bicubic<const C: usize>(rotation: Rotation, input: &Rows, output: &mut RowsMut) {
        let rows: Vec<&[[f32; C]]> = input.rows.iter().map(|row| bytemuck::cast_slice(row).as_chunks().0).collect();
        let (left, last_column, last_row) = (output.rect.x, input.rect.width as i64 - 1, rows.len() as i64 - 1);
        for (y, out) in output.numbered::<f32>() {
            for (x, pixel) in out.as_chunks_mut::<C>().0.iter_mut().enumerate() {
                let [from_x, from_y] = rotation.source(left + x, y as usize);
                let (column, row) = ((from_x >> 32) - 1 - input.rect.x as i64, (from_y >> 32) - 1 - input.rect.y as i64);
                let mut sums = [[0.0; C]; 4];
                for (row, weight) in (row..).zip(catmull_rom(from_y)) {
                    let row = rows[row.clamp(0, last_row) as usize];
                    let four = match row.get(column as usize..).and_then(<[_]>::first_chunk::<4>) {
                        Some(four) => *four,
                        None => [0, 1, 2, 3].map(|tap| row[(column + tap).clamp(0, last_column) as usize]),
                    };
                    for (sum, value) in sums.as_flattened_mut().iter_mut().zip(four.as_flattened()) {
                        *sum += value * weight;
                    }
                }
                let [w0, w1, w2, w3] = catmull_rom(from_x);
                for (c, sample) in pixel.iter_mut().enumerate() {
                    *sample = sums[0][c] * w0 + sums[1][c] * w1 + sums[2][c] * w2 + sums[3][c] * w3;
                }
            }
        }
    }
}
