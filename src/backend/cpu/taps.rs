//! The twin of `taps.cl`.

use std::ops::Range;

use super::channels::with_channels;
use super::padded::padded;
use super::sum::{add_weighted, block_starts, convolve_rows, with_block};
use crate::base::geometry::{Axis, Rect, Size};
use crate::graph::Taps;
use crate::raster::{Buffer, Layout, Rows, RowsMut, Sample, with_sample};
use crate::system::{prefetch, vectorised};

const TOGETHER: usize = Taps::ROWS_TOGETHER;
/// About this many pixels of such a group of rows are taken at a time, which fit the nearest cache.
const STRETCH: usize = 192;

/// The same sample of each of those rows.
type Woven = [f32; TOGETHER];

/// Only sums down take integers.
pub(super) fn run<'a>(
    taps: &Taps,
    layout: Layout,
    input: Rows<'a>,
    output: &mut RowsMut,
    spare: &'a mut Buffer,
) {
    let (reach, channels) = (taps.reach(output.rect.along(taps.axis)), layout.channels());
    let length = output.rect.width * channels;
    match taps.axis {
        Axis::Y => with_sample!(layout.depth, S => {
            let rows: Vec<&[S]> = reach.map(|y| input.nearest(y)).collect();
            with_block!(length, N => down::<S, N>(taps, &rows, output, spare));
        }),
        Axis::X if (taps.period, taps.advance) == (1, 1) => {
            let input = padded(input, reach, spare);
            with_block!(length, N => convolve_across::<N>(taps, channels, &input, output))
        }
        Axis::X => {
            let width = (STRETCH * taps.period / taps.advance).clamp(STRETCH / 8, STRETCH);
            for columns in output.rect.tiles(Size::new(width, output.rect.height)).map(Rect::columns) {
                with_channels!(channels, C => resample_across::<C, { C * TOGETHER }>(taps, &input, columns, output, spare));
            }
        }
    }
}

vectorised!(
    /// A strip of `N` samples of every row is gathered as floats, and stays in the nearest cache for all its sums.
    fn down<S: Sample, const N: usize>(taps: &Taps, rows: &[&[S]], output: &mut RowsMut, spare: &mut Buffer) {
        let each = taps.each(output.rect.rows());
        let strip =
            bytemuck::cast_slice_mut::<u8, f32>(spare.reuse(4 * N * rows.len())).as_chunks_mut::<N>().0;
        for start in block_starts::<N>(rows[0].len()) {
            for (floats, row) in strip.iter_mut().zip(rows) {
                if let Some(ahead) = row.get(start + 2 * N..start + 3 * N) {
                    prefetch(ahead);
                }
                for (float, sample) in floats.iter_mut().zip(&row[start..start + N]) {
                    *float = sample.to_unit();
                }
            }
            for (&(first, weights), out) in each.iter().zip(&mut output.rows) {
                let mut sums = [0.0; N];
                for (floats, &weight) in strip[first..].iter().zip(weights) {
                    add_weighted(&mut sums, floats, weight);
                }
                out[4 * start..][..4 * N].copy_from_slice(bytemuck::cast_slice(&sums));
            }
        }
    }
);

vectorised!(
    fn convolve_across<const N: usize>(taps: &Taps, channels: usize, input: &Rows, output: &mut RowsMut) {
        for (y, out) in output.numbered() {
            convolve_rows::<N>(&[input.nearest(y)], &taps.table, channels, out);
        }
    }
);

/// Makes some `columns` of the output. `N` is the number of floats in a pixel of [`Woven`] samples.
fn resample_across<const C: usize, const N: usize>(
    taps: &Taps,
    input: &Rows,
    columns: Range<usize>,
    output: &mut RowsMut,
    spare: &mut Buffer,
) {
    let (each, reach) = (taps.each(columns.clone()), taps.reach(columns.clone()));
    let (first_out, length) = ((columns.start - output.rect.x) * C, columns.len() * C);
    let floats = bytemuck::cast_slice_mut::<u8, f32>(spare.reuse(4 * N * (reach.len() + 2 * each.len())));
    let (woven, rest) = floats.split_at_mut(N * reach.len());
    let (sums, unwanted) = rest.split_at_mut(N * each.len());
    // Beyond the picture, its edge is repeated.
    let before = (input.rect.x as isize - reach.start).clamp(0, reach.len() as isize - 1) as usize;
    let first_in = (reach.start - input.rect.x as isize).clamp(0, input.rect.width as isize - 1) as usize;
    let inside = before..reach.len().min(before + input.rect.width - first_in);
    for (rows, outs) in input.rows.chunks(TOGETHER).zip(output.rows.chunks_mut(TOGETHER)) {
        // The last group is filled up with repeats, whose sums go nowhere.
        let rows = std::array::from_fn(|index| {
            &bytemuck::cast_slice(rows[index.min(rows.len() - 1)])[first_in * C..]
        });
        weave(rows, woven[inside.start * N..inside.end * N].as_chunks_mut().0);
        let pixels = woven.as_chunks_mut::<N>().0;
        let (left, right) = (pixels[inside.start], pixels[inside.end - 1]);
        pixels[..inside.start].fill(left);
        pixels[inside.end..].fill(right);
        sum_pixels(pixels, &each, sums.as_chunks_mut().0);
        let outs = outs.iter_mut().map(|out| &mut bytemuck::cast_slice_mut::<u8, f32>(out)[first_out..]);
        let mut outs = outs.chain(unwanted.chunks_mut(length));
        let mut out = || outs.next().expect("there are enough to fill up with");
        unweave(sums.as_chunks().0, out(), out(), out(), out(), out(), out(), out(), out());
    }
}

vectorised!(
    fn sum_pixels<const N: usize>(pixels: &[[f32; N]], each: &[(usize, &[f32])], out: &mut [[f32; N]]) {
        for (out, &(first, weights)) in out.iter_mut().zip(each) {
            let mut sums = [0.0; N];
            for (pixel, &weight) in pixels[first..].iter().zip(weights) {
                add_weighted(&mut sums, pixel, weight);
            }
            *out = sums;
        }
    }
);

vectorised!(
    fn weave(rows: [&[f32]; TOGETHER], out: &mut [Woven]) {
        let row = |index: usize| &rows[index][..out.len()];
        let (a, b, c, d, e, f, g, h) = (row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7));
        for x in 0..out.len() {
            out[x] = [a[x], b[x], c[x], d[x], e[x], f[x], g[x], h[x]];
        }
    }
);

vectorised!(
    #[allow(
        clippy::too_many_arguments,
        reason = "only so does the compiler know that the rows do not overlap"
    )]
    fn unweave(
        woven: &[Woven],
        a: &mut [f32],
        b: &mut [f32],
        c: &mut [f32],
        d: &mut [f32],
        e: &mut [f32],
        f: &mut [f32],
        g: &mut [f32],
        h: &mut [f32],
    ) {
        let length = woven.len();
        let (a, b, c, d) = (&mut a[..length], &mut b[..length], &mut c[..length], &mut d[..length]);
        let (e, f, g, h) = (&mut e[..length], &mut f[..length], &mut g[..length], &mut h[..length]);
        for x in 0..length {
            [a[x], b[x], c[x], d[x], e[x], f[x], g[x], h[x]] = woven[x];
        }
    }
);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::{Grid, Operation};
    use crate::raster::{Depth, Pixels, Shape};
    use crate::testing::steps::noise;

    #[test]
    fn any_part_has_the_plain_sums() {
        let mut random = fastrand::Rng::with_seed(6);
        for round in 0..300 {
            let (axis, channels) = ([Axis::X, Axis::Y][round % 2], random.usize(1..=4));
            let depth =
                if axis == Axis::X { Depth::F32 } else { [Depth::U8, Depth::U16, Depth::F32][round % 3] };
            let source =
                noise(random.usize(1..[9, 500][round / 2 % 2]), random.usize(1..20), depth, channels);
            let (size, values) = (source.shape.size, source.unit_samples());
            let old = size.along(axis);
            let new = if round % 5 == 0 { old } else { random.usize(1..2 * old + 2) };
            // Some outputs lie wholly beyond the edge, as those of a reduced copy's border do.
            let grid = Grid { outputs: new, first: 12.0 * random.f64() - 6.0, advance: old, period: new };
            let taps = Taps::sampled(axis, grid, 1.0 + 4.0 * random.f64(), |distance| 6.0 - distance);
            let whole = size.rect().with(axis, 0..new);
            let (x, y) = (random.usize(..whole.width), random.usize(..whole.height));
            let rect = Rect::spanning(x..whole.width, y..random.usize(y + 1..=whole.height));

            let needed = Operation::Taps(taps.clone().into()).needs(rect, size);
            let input = Rows::over(&source.bytes, size.rect()).cut(needed);
            let mut made =
                Pixels::zeroed(Shape { size: rect.size(), layout: Layout::new(Depth::F32, channels) });
            run(
                &taps,
                source.shape.layout,
                input,
                &mut RowsMut::over(&mut made.bytes, rect),
                &mut Buffer::default(),
            );
            for (index, made) in made.unit_samples().into_iter().enumerate() {
                let mut at = [rect.x + index / channels % rect.width, rect.y + index / channels / rect.width];
                let own = at[axis as usize]..at[axis as usize] + 1;
                let mut expected = 0.0;
                for (input, weight) in taps.reach(own.clone()).zip(taps.each(own)[0].1) {
                    at[axis as usize] = input.clamp(0, old as isize - 1) as usize;
                    expected += values[(at[1] * size.width + at[0]) * channels + index % channels] * weight;
                }
                assert_eq!(made, expected, "round {round}");
            }
        }
    }
}
