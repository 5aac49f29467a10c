//! The twin of `warp.cl`.

use super::channels::with_channels;
use crate::graph::{Interpolation, Warp, WarpMap};
use crate::raster::{Rows, RowsMut};
use crate::system::vectorised;

/// Positions and weights are worked out for this many pixels at a time, in a loop that vectorises.
const RUN: usize = 64;

pub(super) fn run(warp: &Warp, channels: usize, input: &Rows, output: &mut RowsMut) {
    let map = &warp.map;
    match warp.interpolation {
        Interpolation::Linear => with_channels!(channels, C => bilinear::<C>(map, input, output)),
        Interpolation::Cubic => {
            // Green's plane serves every channel, until red and blue get their own.
            with_channels!(channels, C => bicubic::<C, { 4 * C }>(map, map.planes() / 2, None, input, output));
            for plane in [0, 2].into_iter().filter(|_| map.planes() == 3) {
                with_channels!(channels, C => bicubic::<C, { 4 * C }>(map, plane, Some(plane), input, output));
            }
        }
    }
}

/// Along each axis, where `count` pixels of a row come from.
#[inline(always)]
fn locate(map: &WarpMap, plane: usize, [x, y]: [usize; 2], count: usize, positions: &mut [[i64; RUN]; 2]) {
    let mut done = 0;
    while done < count {
        let ([start, step], length) = map.run_from(plane, x + done, y);
        let end = done + length.min(count - done);
        for axis in 0..2 {
            for (index, position) in positions[axis][done..end].iter_mut().enumerate() {
                *position = start[axis] + index as i64 * step[axis];
            }
        }
        done = end;
    }
}

/// How far a fixed-point position lies past its pixel.
#[inline(always)]
fn fraction(position: i64) -> f32 {
    (position as u32 >> 8) as i32 as f32 * (1.0 / 16_777_216.0)
}

fn bilinear<const C: usize>(map: &WarpMap, input: &Rows, output: &mut RowsMut) {
    let (left, last_column) = (output.rect.x, input.rect.width as isize - 1);
    let mut positions = [[0; RUN]; 2];
    for (y, out) in output.numbered::<f32>() {
        for (run, out) in out.as_chunks_mut::<C>().0.chunks_mut(RUN).enumerate() {
            locate(map, 0, [left + run * RUN, y as usize], out.len(), &mut positions);
            for ((pixel, &from_x), &from_y) in out.iter_mut().zip(&positions[0]).zip(&positions[1]) {
                let (column, row) =
                    ((from_x >> 32) as isize - input.rect.x as isize, (from_y >> 32) as isize);
                let [near, far] =
                    [column, column + 1].map(|column| column.clamp(0, last_column) as usize * C);
                let (above, below) = (input.nearest::<f32>(row), input.nearest::<f32>(row + 1));
                for (c, sample) in pixel.iter_mut().enumerate() {
                    let across =
                        |row: &[f32]| row[near + c] + fraction(from_x) * (row[far + c] - row[near + c]);
                    *sample = across(above) + fraction(from_y) * (across(below) - across(above));
                }
            }
        }
    }
}

/// Along one axis, for a run of pixels: the first of the four inputs, and their weights.
struct Reach {
    first: [i32; RUN],
    weights: [[f32; RUN]; 4],
}

impl Reach {
    /// From fixed-point positions. `origin` is the input's.
    #[inline(always)]
    fn set(&mut self, positions: &[i64; RUN], origin: usize) {
        for (x, &position) in positions.iter().enumerate() {
            let t = fraction(position);
            self.first[x] = (position >> 32) as i32 - 1 - origin as i32;
            // Catmull-Rom.
            self.weights[0][x] = ((-0.5 * t + 1.0) * t - 0.5) * t;
            self.weights[1][x] = (1.5 * t - 2.5) * t * t + 1.0;
            self.weights[2][x] = ((-1.5 * t + 2.0) * t + 0.5) * t;
            self.weights[3][x] = (0.5 * t - 0.5) * t * t;
        }
    }
}

vectorised!(
    /// `FOUR` is the number of samples in four pixels. With `only`, no other channel is written.
    fn bicubic<const C: usize, const FOUR: usize>(
        map: &WarpMap,
        plane: usize,
        only: Option<usize>,
        input: &Rows,
        output: &mut RowsMut,
    ) {
        let rows: Vec<&[f32]> = input.rows.iter().map(|row| bytemuck::cast_slice(row)).collect();
        let (left, last_column, last_row) =
            (output.rect.x, input.rect.width as i32 - 1, rows.len() as i32 - 1);
        let [mut across, mut down] = [const { Reach { first: [0; RUN], weights: [[0.0; RUN]; 4] } }; 2];
        let (mut at_edge, mut positions) = ([0.0; FOUR], [[0; RUN]; 2]);
        for (y, out) in output.numbered::<f32>() {
            for (run, out) in out.as_chunks_mut::<C>().0.chunks_mut(RUN).enumerate() {
                locate(map, plane, [left + run * RUN, y as usize], out.len(), &mut positions);
                across.set(&positions[0], input.rect.x);
                down.set(&positions[1], input.rect.y);
                for (x, pixel) in (0..RUN).zip(out) {
                    let (column, mut sums) = (across.first[x], [0.0; FOUR]);
                    for tap in 0..4 {
                        let row = rows[(down.first[x] + tap as i32).min(last_row).max(0) as usize];
                        let four = if column >= 0 && column + 3 <= last_column {
                            &row[column as usize * C..][..FOUR]
                        } else {
                            repeat_edge::<C>(row, column, &mut at_edge)
                        };
                        for (sum, value) in sums.iter_mut().zip(&four[..FOUR]) {
                            *sum += value * down.weights[tap][x];
                        }
                    }
                    // Without this the compiler orders the sums above by channel, and cannot vectorise them.
                    let sums = std::hint::black_box(sums);
                    for (c, sample) in
                        pixel.iter_mut().enumerate().filter(|(c, _)| only.is_none_or(|only| only == *c))
                    {
                        let term = |tap: usize| sums[tap * C + c] * across.weights[tap][x];
                        *sample = term(0) + term(1) + term(2) + term(3);
                    }
                }
            }
        }
    }
);

#[cold]
fn repeat_edge<'a, const C: usize>(row: &[f32], first: i32, four: &'a mut [f32]) -> &'a [f32] {
    let pixels = row.as_chunks::<C>().0;
    for (column, pixel) in (first..).zip(four.as_chunks_mut::<C>().0) {
        *pixel = pixels[column.clamp(0, pixels.len() as i32 - 1) as usize];
    }
    four
}
