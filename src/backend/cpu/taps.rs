//! The twin of `taps.cl`.

use super::sum::weighted_sum;
use crate::pass::Taps;
use crate::platform::vectorised;
use crate::raster::{Rows, RowsMut};

/// Rows that are resampled together: they share the weights, and their sums do not wait on each other.
const TOGETHER: usize = 4;

vectorised! {
    pub(super) fn down(taps: &Taps, input: &Rows, output: &mut RowsMut) {
        let mut rows = Vec::with_capacity(taps.count);
        for (y, out) in output.numbered() {
            rows.clear();
            rows.extend((taps.start(y as usize)..).take(taps.count).map(|y| input.nearest::<f32>(y)));
            weighted_sum(&rows, taps.weights(y as usize), out);
        }
    }
}

/// `input` is padded to the whole reach of the output.
pub(super) fn across(taps: &Taps, channels: usize, input: &Rows, output: &mut RowsMut) {
    if (taps.period, taps.advance) == (1, 1) {
        convolve_across(taps, channels, input, output);
    } else {
        with_channels!(channels, C => resample_across::<C>(taps, input, output));
    }
}

vectorised! {
    fn convolve_across(taps: &Taps, channels: usize, input: &Rows, output: &mut RowsMut) {
        let mut shifted = Vec::with_capacity(taps.count);
        for (y, out) in output.numbered() {
            shifted.clear();
            shifted.extend((0..taps.count).map(|tap| &input.nearest::<f32>(y)[tap * channels..]));
            weighted_sum(&shifted, taps.weights(0), out);
        }
    }
}

vectorised! {
    /// Several rows are first interleaved, pixel by pixel, so that each tap is one wide multiply-add.
    fn resample_across<const C: usize>(taps: &Taps, input: &Rows, output: &mut RowsMut) {
        let origin = taps.start(output.rect.x);
        let columns: Vec<(usize, &[f32])> =
            output.rect.columns().map(|x| ((taps.start(x) - origin) as usize, taps.weights(x))).collect();
        let mut woven = vec![[[0.0f32; 4]; TOGETHER]; input.rect.width];
        let mut sums = vec![[[0.0f32; 4]; TOGETHER]; output.rect.width];
        for (rows, outs) in input.rows.chunks(TOGETHER).zip(output.rows.chunks_mut(TOGETHER)) {
            for (lane, row) in rows.iter().enumerate() {
                for (group, pixel) in woven.iter_mut().zip(bytemuck::cast_slice::<u8, f32>(row).as_chunks::<C>().0) {
                    group[lane][..C].copy_from_slice(pixel);
                }
            }
            let woven: &[[f32; 4 * TOGETHER]] = bytemuck::cast_slice(&woven);
            for (&(start, weights), out) in columns.iter().zip(&mut sums) {
                let mut sum = [0.0; 4 * TOGETHER];
                for (group, &weight) in woven[start..].iter().zip(weights) {
                    for lane in 0..4 * TOGETHER {
                        sum[lane] += group[lane] * weight;
                    }
                }
                *out = bytemuck::cast(sum);
            }
            for (lane, out) in outs.iter_mut().enumerate() {
                for (pixel, group) in bytemuck::cast_slice_mut::<u8, f32>(out).as_chunks_mut::<C>().0.iter_mut().zip(&sums) {
                    pixel.copy_from_slice(&group[lane][..C]);
                }
            }
        }
    }
}
