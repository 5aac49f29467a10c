//! The twin of `bilateral.cl`.

use crate::graph::math::rough_exp2;
use crate::raster::{Layout, Rows, RowsMut};
use crate::system::vectorised;

/// Pixels that are filtered side by side.
const LANES: usize = 16;

/// `input` is padded by `radius` on both sides.
pub(super) fn run(
    radius: usize,
    spatial: &[f32],
    range: f32,
    layout: Layout,
    input: &Rows,
    output: &mut RowsMut,
) {
    match layout.colours {
        1 => filter::<1>(radius, spatial, range, layout.channels(), input, output),
        _ => filter::<3>(radius, spatial, range, layout.channels(), input, output),
    }
}

vectorised!(
    fn filter<const C: usize>(
        radius: usize,
        spatial: &[f32],
        range: f32,
        channels: usize,
        input: &Rows,
        output: &mut RowsMut,
    ) {
        // Each row as one plane for each colour, with room for the last block to run over.
        let stride = input.rect.width + LANES;
        let mut planes = vec![0.0f32; stride * C * input.rect.height];
        for (row, planes) in input.rows.iter().zip(planes.chunks_exact_mut(stride * C)) {
            for (x, pixel) in bytemuck::cast_slice::<u8, f32>(row).chunks_exact(channels).enumerate() {
                (0..C).for_each(|c| planes[c * stride + x] = pixel[c]);
            }
        }
        let side = 2 * radius + 1;
        let segment = |y: isize, c: usize, x: usize| {
            let row = (y - input.rect.y as isize).clamp(0, input.rect.height as isize - 1) as usize;
            &planes[(row * C + c) * stride + x..][..side + LANES - 1]
        };
        for (y, out) in output.numbered::<f32>() {
            for (block, out) in out.chunks_mut(LANES * channels).enumerate() {
                let mut centre = [[0.0; LANES]; C];
                (0..C).for_each(|c| {
                    centre[c].copy_from_slice(&segment(y, c, block * LANES)[radius..][..LANES])
                });
                let (mut sums, mut total) = ([[0.0; LANES]; C], [0.0; LANES]);
                for (y, spatial) in (y - radius as isize..).zip(spatial.chunks_exact(side)) {
                    let mut segments = [segment(y, 0, block * LANES); C];
                    for (c, plane) in segments.iter_mut().enumerate().skip(1) {
                        *plane = segment(y, c, block * LANES);
                    }
                    for (x, &spatial) in spatial.iter().enumerate() {
                        let mut near = [[0.0; LANES]; C];
                        (0..C).for_each(|c| near[c].copy_from_slice(&segments[c][x..x + LANES]));
                        add_neighbours(&centre, &near, spatial, range, &mut sums, &mut total);
                    }
                }
                for (lane, pixel) in out.chunks_exact_mut(channels).enumerate() {
                    (0..C).for_each(|c| pixel[c] = sums[c][lane] / total[lane]);
                }
            }
        }
    }
);

#[inline(always)]
fn add_neighbours<const C: usize>(
    centre: &[[f32; LANES]; C],
    near: &[[f32; LANES]; C],
    spatial: f32,
    range: f32,
    sums: &mut [[f32; LANES]; C],
    total: &mut [f32; LANES],
) {
    for lane in 0..LANES {
        let mut distance = 0.0;
        for c in 0..C {
            let difference = near[c][lane] - centre[c][lane];
            distance += difference * difference;
        }
        let weight = rough_exp2(distance * range + spatial);
        total[lane] += weight;
        for c in 0..C {
            sums[c][lane] += near[c][lane] * weight;
        }
    }
}
