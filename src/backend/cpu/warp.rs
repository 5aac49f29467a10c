//! The twin of `warp.cl`.

use super::channels::with_channels;
use super::level_run::{LevelRun, RUN, cubic_weights, first_input, fraction};
use crate::graph::{Interpolation, Warp, WarpMap};
use crate::raster::{Rows, RowsMut};
use crate::system::vectorised;

pub(super) fn run(warp: &Warp, channels: usize, input: &Rows, output: &mut RowsMut) {
    let map = &warp.map;
    match warp.interpolation {
        Interpolation::Linear => with_channels!(channels, C => bilinear::<C>(map, input, output)),
        Interpolation::Cubic => {
            with_channels!(channels, C => bicubic::<C, { 4 * C }>(map, input, output))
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
            self.first[x] = first_input(position, origin);
            [self.weights[0][x], self.weights[1][x], self.weights[2][x], self.weights[3][x]] =
                cubic_weights(fraction(position));
        }
    }
}

/// Where a run of pixels reads, in one plane of a map.
struct Reaches {
    across: Reach,
    down: Reach,
    /// The input's.
    width: usize,
}

impl Reaches {
    /// The four columns under pixel `x` of the run, each summed down its four rows.
    #[inline(always)]
    fn columns<const C: usize, const FOUR: usize>(&self, x: usize, rows: &[&[f32]]) -> [f32; FOUR] {
        let (column, top) = (self.across.first[x] as usize, self.down.first[x] as usize);
        let mut sums = [0.0; FOUR];
        // A negative place wraps round to a huge one.
        match rows.get(top..top.wrapping_add(4)) {
            Some(rows) if column < self.width.saturating_sub(3) => {
                for (row, weights) in rows.iter().zip(&self.down.weights) {
                    for (sum, value) in sums.iter_mut().zip(&row[column * C..][..FOUR]) {
                        *sum += value * weights[x];
                    }
                }
            }
            _ => sums = self.columns_at_edge::<C, FOUR>(x, rows),
        }
        sums
    }

    #[cold]
    fn columns_at_edge<const C: usize, const FOUR: usize>(&self, x: usize, rows: &[&[f32]]) -> [f32; FOUR] {
        let mut sums = [0.0; FOUR];
        for (y, weights) in (self.down.first[x]..).zip(&self.down.weights) {
            let pixels = rows[y.clamp(0, rows.len() as i32 - 1) as usize].as_chunks::<C>().0;
            for (column, sums) in (self.across.first[x]..).zip(sums.as_chunks_mut::<C>().0) {
                for (sum, value) in
                    sums.iter_mut().zip(pixels[column.clamp(0, pixels.len() as i32 - 1) as usize])
                {
                    *sum += value * weights[x];
                }
            }
        }
        sums
    }

    /// Channel `c` of pixel `x`, from its four columns.
    #[inline(always)]
    fn sample<const C: usize>(&self, x: usize, c: usize, columns: &[f32]) -> f32 {
        let term = |tap: usize| columns[tap * C + c] * self.across.weights[tap][x];
        term(0) + term(1) + term(2) + term(3)
    }
}

vectorised!(
    /// `FOUR` is the number of samples in four pixels.
    fn bicubic<const C: usize, const FOUR: usize>(map: &WarpMap, input: &Rows, output: &mut RowsMut) {
        const NOWHERE: Reach = Reach { first: [0; RUN], weights: [[0.0; RUN]; 4] };
        let rows: Vec<&[f32]> = input.rows.iter().map(|row| bytemuck::cast_slice(row)).collect();
        let (left, mut reaches) =
            (output.rect.x, Reaches { across: NOWHERE, down: NOWHERE, width: input.rect.width });
        let (mut positions, mut columns) = ([[0; RUN]; 2], [[0.0; FOUR]; RUN]);
        let mut level = LevelRun::EMPTY;
        // Green's plane serves every channel, until red and blue get their own.
        let planes: &[usize] = if map.planes() == 3 { &[1, 0, 2] } else { &[0] };
        for (y, out) in output.numbered::<f32>() {
            for (run, out) in out.as_chunks_mut::<C>().0.chunks_mut(RUN).enumerate() {
                for &plane in planes {
                    locate(map, plane, [left + run * RUN, y as usize], out.len(), &mut positions);
                    if planes.len() == 1 && level.sample::<C>(&positions, (&rows, input.rect), out) {
                        continue;
                    }
                    reaches.across.set(&positions[0], input.rect.x);
                    reaches.down.set(&positions[1], input.rect.y);
                    // In one loop with the sums across, the compiler orders these by channel, and cannot vectorise them.
                    for (x, columns) in columns[..out.len()].iter_mut().enumerate() {
                        *columns = reaches.columns::<C, FOUR>(x, &rows);
                    }
                    let pixels = out.iter_mut().zip(&columns).enumerate();
                    if plane == planes[0] {
                        for (x, (pixel, columns)) in pixels {
                            for (c, sample) in pixel.iter_mut().enumerate() {
                                *sample = reaches.sample::<C>(x, c, columns);
                            }
                        }
                    } else if plane < C {
                        for (x, (pixel, columns)) in pixels {
                            pixel[plane] = reaches.sample::<C>(x, plane, columns);
                        }
                    }
                }
            }
        }
    }
);
