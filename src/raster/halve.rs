//! One step down a pyramid: each square of four pixels becomes their mean.

use super::buffer::Buffer;
use super::pixel::{Depth, Sample, Shape, with_sample};
use crate::system::vectorised;

/// Halves a picture whose rows lie `stride` bytes apart. Colour is weighted by alpha, an odd edge
/// counts twice, and ties round to even, so that a dozen halvings do not brighten the picture.
pub(crate) fn halve_into(shape: Shape, pixels: &[u8], stride: usize, out: &mut [u8]) {
    let row = |y: usize| &pixels[y.min(shape.size.height - 1) * stride..][..shape.row_bytes()];
    let mut means = Buffer::zeroed(shape.row_bytes());
    for (y, out) in out.chunks_exact_mut(shape.size.width.div_ceil(2) * shape.layout.bytes()).enumerate() {
        let rows = [row(2 * y), row(2 * y + 1)];
        match (shape.layout.depth, shape.layout.channels()) {
            (Depth::U8, 1) => halve_integers::<u8, 1>(rows, &mut means, out),
            (Depth::U8, 3) => halve_integers::<u8, 3>(rows, &mut means, out),
            (Depth::U16, 1) => halve_integers::<u16, 1>(rows, &mut means, out),
            (Depth::U16, 3) => halve_integers::<u16, 3>(rows, &mut means, out),
            (depth, channels) => with_sample!(depth, S => match channels {
                1 => halve_row::<S, 1>(rows, out),
                2 => halve_row::<S, 2>(rows, out),
                3 => halve_row::<S, 3>(rows, out),
                _ => halve_row::<S, 4>(rows, out),
            }),
        }
    }
}

vectorised! {
    /// The common case. Taking the mean at every pixel vectorises, and half are then thrown away.
    fn halve_integers<S, const N: usize>(rows: [&[u8]; 2], means: &mut [u8], out: &mut [u8])
    where
        S: Sample + Default + Into<u32> + TryFrom<u32>,
    {
        let mean = |sum: u32| S::try_from((sum + 1 + (sum >> 2 & 1)) >> 2).unwrap_or_default();
        let [upper, lower] = rows.map(bytemuck::cast_slice::<u8, S>);
        let (means, inner) = (bytemuck::cast_slice_mut::<u8, S>(means), upper.len() - N);
        let (most, last) = means.split_at_mut(inner);
        let [a, b, c, d] = [&upper[..inner], &upper[N..][..inner], &lower[..inner], &lower[N..][..inner]];
        for at in 0..inner {
            most[at] = mean(a[at].into() + b[at].into() + c[at].into() + d[at].into());
        }
        for (at, last) in last.iter_mut().enumerate() {
            *last = mean(2 * (upper[inner + at].into() + lower[inner + at].into()));
        }
        let means = means.as_chunks::<N>().0;
        for (x, out) in bytemuck::cast_slice_mut::<u8, S>(out).as_chunks_mut().0.iter_mut().enumerate() {
            *out = means[2 * x];
        }
    }
}

fn halve_row<S: Sample, const N: usize>(rows: [&[u8]; 2], out: &mut [u8]) {
    let [upper, lower] = rows.map(|row| bytemuck::cast_slice::<u8, S>(row).as_chunks::<N>().0);
    for (x, out) in bytemuck::cast_slice_mut::<u8, S>(out).as_chunks_mut::<N>().0.iter_mut().enumerate() {
        let right = (2 * x + 1).min(upper.len() - 1);
        let square =
            [upper[2 * x], upper[right], lower[2 * x], lower[right]].map(|pixel| pixel.map(S::to_unit));
        let cover: f32 = square.iter().map(|pixel| pixel[N - 1]).sum();
        for (channel, out) in out.iter_mut().enumerate() {
            *out = S::from_unit(if N.is_multiple_of(2) && channel < N - 1 && cover > 0.0 {
                square.iter().map(|pixel| pixel[channel] * pixel[N - 1]).sum::<f32>() / cover
            } else {
                square.iter().map(|pixel| pixel[channel]).sum::<f32>() / 4.0
            });
        }
    }
}
