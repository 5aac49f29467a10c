//! The twin of `taps.cl`.

use std::ops::Range;

use super::channels::with_channels;
use super::padded::padded;
use super::sum::weighted_sum;
use crate::base::geometry::Axis;
use crate::graph::Taps;
use crate::raster::{Buffer, Rows, RowsMut};
use crate::system::vectorised;

/// Rows are summed this many samples at a time, so that those which the next output row shares
/// with this one are still in the nearest cache.
const STRIP: usize = 256;
/// Rows that are resampled together: they share the weights, and their sums do not wait on each other.
const TOGETHER: usize = 4;

pub(super) fn run<'a>(
    taps: &Taps,
    channels: usize,
    input: Rows<'a>,
    output: &mut RowsMut,
    spare: &'a mut Buffer,
) {
    let Range { start, end } = taps.reach(output.rect.along(taps.axis));
    match taps.axis {
        Axis::Y => down(taps, &(start..end).map(|y| input.nearest(y)).collect::<Vec<_>>(), output),
        Axis::X if (taps.period, taps.advance) == (1, 1) => {
            convolve_across(taps, channels, &padded(input, start..end, spare), output)
        }
        // RGB is loaded four samples at a time, which runs one sample past the last pixel.
        Axis::X if channels == 3 => {
            resample_across::<3, 4>(taps, &padded(input, start..end + 1, spare), output)
        }
        Axis::X => {
            with_channels!(channels, C => resample_across::<C, C>(taps, &padded(input, start..end, spare), output))
        }
    }
}

vectorised!(
    fn down(taps: &Taps, rows: &[&[f32]], output: &mut RowsMut) {
        let (sums, length) = (taps.each(output.rect.rows()), rows[0].len());
        let strips = (length / STRIP).max(1);
        let mut strip_rows = Vec::with_capacity(rows.len());
        for strip in 0..strips {
            let span = strip * STRIP..if strip + 1 == strips { length } else { (strip + 1) * STRIP };
            strip_rows.clear();
            strip_rows.extend(rows.iter().map(|row| &row[span.clone()]));
            for (&(start, weights), (_, out)) in sums.iter().zip(output.numbered::<f32>()) {
                weighted_sum(&strip_rows[start..], weights, &mut out[span.clone()]);
            }
        }
    }
);

vectorised!(
    fn convolve_across(taps: &Taps, channels: usize, input: &Rows, output: &mut RowsMut) {
        let mut shifted = Vec::with_capacity(taps.count);
        for (y, out) in output.numbered() {
            let row = input.nearest::<f32>(y);
            shifted.clear();
            shifted.extend((0..taps.count).map(|tap| &row[tap * channels..]));
            weighted_sum(&shifted, &taps.table, out);
        }
    }
);

vectorised!(
    fn resample_across<const C: usize, const LANES: usize>(taps: &Taps, input: &Rows, output: &mut RowsMut) {
        let columns = taps.each(output.rect.columns());
        let mut unwanted = vec![0.0; (TOGETHER - 1) * columns.len() * C];
        for (rows, outs) in input.rows.chunks(TOGETHER).zip(output.rows.chunks_mut(TOGETHER)) {
            // The last group is filled up with repeats, whose sums go nowhere.
            let length = rows[0].len() / 4;
            let row =
                |index: usize| &bytemuck::cast_slice::<u8, f32>(rows[index.min(rows.len() - 1)])[..length];
            let rows: [&[f32]; TOGETHER] = [row(0), row(1), row(2), row(3)];
            let outs = outs.iter_mut().map(|out| bytemuck::cast_slice_mut::<u8, f32>(out));
            let mut outs = outs.chain(unwanted.chunks_mut(columns.len() * C));
            let mut out = || &mut outs.next().expect("there are enough to fill up with")[..columns.len() * C];
            let outs: [&mut [f32]; TOGETHER] = [out(), out(), out(), out()];
            for (x, &(start, weights)) in columns.iter().enumerate() {
                let mut sums = [[0.0; LANES]; TOGETHER];
                for (tap, &weight) in weights.iter().enumerate() {
                    let at = (start + tap) * C;
                    for row in 0..TOGETHER {
                        let pixel = &rows[row][at..at + LANES];
                        for lane in 0..LANES {
                            sums[row][lane] += pixel[lane] * weight;
                        }
                    }
                }
                // RGB's fourth lane is stored too, where the next pixel will cover it, so that it stays a vector.
                if x + 1 < columns.len() {
                    for row in 0..TOGETHER {
                        outs[row][x * C..][..LANES].copy_from_slice(&sums[row]);
                    }
                } else {
                    for (row, sums) in std::hint::black_box(sums).iter().enumerate() {
                        outs[row][x * C..].copy_from_slice(&sums[..C]);
                    }
                }
            }
        }
    }
);
