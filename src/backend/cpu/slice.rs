//! The twin of `slice.cl`.

use crate::graph::math::{cell, clamp};
use crate::graph::{BilateralGrid, Slice};
use crate::raster::{Rows, RowsMut};
use crate::system::vectorised;

/// Only the look-ups are left out of the loops that vectorise.
const RUN: usize = 64;
const LEVELS: usize = BilateralGrid::LEVELS;

vectorised!(
    pub(super) fn run(slice: &Slice, input: &Rows, output: &mut RowsMut) {
        let (left, size, [to_x, to_y]) = (output.rect.x, slice.grid.size, slice.to_grid);
        let locate =
            |position: f32, count: usize| cell(clamp(position, 0.0, (count - 1) as f32), (count - 1) as f32);
        let (mut firsts, mut shares, mut pairs) = ([0u32; RUN], [[0.0; RUN]; 3], [[[0.0f32; 2]; RUN]; 4]);
        for (y, out) in output.numbered::<f32>() {
            let runs = input.nearest::<f32>(y).chunks(RUN).zip(out.chunks_mut(RUN));
            for ((lightness, out), start) in runs.zip((left as i32..).step_by(RUN)) {
                for (index, &lightness) in (0..RUN).zip(lightness) {
                    let (x, y) = ((start + index as i32) as f32, y as f32);
                    let (column, across) = locate(to_x[0] * x + (to_x[1] * y + to_x[2]), size.width);
                    let (row, down) = locate(to_y[0] * x + (to_y[1] * y + to_y[2]), size.height);
                    let (level, up) = locate(lightness * (LEVELS - 1) as f32, LEVELS);
                    firsts[index] = (row * size.width as u32 + column) * LEVELS as u32 + level;
                    (shares[0][index], shares[1][index], shares[2][index]) = (across, down, up);
                }
                for (pairs, corner) in pairs.iter_mut().zip([0, 1, size.width, size.width + 1]) {
                    let values = &slice.grid.values[corner * LEVELS..];
                    for (pair, &first) in pairs.iter_mut().zip(&firsts) {
                        pair.copy_from_slice(&values[first as usize..first as usize + 2]);
                    }
                }
                for (index, out) in (0..RUN).zip(out) {
                    let mix = |low: f32, high: f32, axis: usize| low + shares[axis][index] * (high - low);
                    let at = |corner: usize| mix(pairs[corner][index][0], pairs[corner][index][1], 2);
                    *out = mix(mix(at(0), at(1), 0), mix(at(2), at(3), 0), 1);
                }
            }
        }
    }
);
