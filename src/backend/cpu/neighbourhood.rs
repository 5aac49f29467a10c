//! The twin of `neighbourhood.cl`. Every input here is padded by the square's radius on both sides.

use super::sum::{convolve_rows, with_block};
use crate::raster::{Layout, Rows, RowsMut, with_sample};
use crate::system::vectorised;

/// The rows of the square round row `y`, each shifted so that its sample 0 is one neighbour of the
/// output's sample 0.
#[inline(always)]
pub(super) fn neighbours<'a, S: bytemuck::Pod>(
    input: &Rows<'a>,
    y: isize,
    radius: usize,
    channels: usize,
    into: &mut Vec<&'a [S]>,
) {
    into.clear();
    for y in y - radius as isize..=y + radius as isize {
        into.extend((0..=2 * radius).map(|x| &input.nearest::<S>(y)[x * channels..]));
    }
}

pub(super) fn convolve(radius: usize, weights: &[f32], channels: usize, input: &Rows, output: &mut RowsMut) {
    let rows = output.rect.y as isize - radius as isize..(output.rect.bottom() + radius) as isize;
    let rows: Vec<&[f32]> = rows.map(|y| input.nearest(y)).collect();
    with_block!(output.rect.width * channels, N => convolve_squares::<N>(&rows, weights, channels, output));
}

vectorised!(
    fn convolve_squares<const N: usize>(
        rows: &[&[f32]],
        weights: &[f32],
        channels: usize,
        output: &mut RowsMut,
    ) {
        for (rows, (_, out)) in rows.windows(weights.len().isqrt()).zip(output.numbered()) {
            convolve_rows::<N>(rows, weights, channels, out);
        }
    }
);

vectorised!(
    pub(super) fn sobel(gain: f32, channels: usize, input: &Rows, output: &mut RowsMut) {
        let mut square: Vec<&[f32]> = Vec::new();
        for (y, out) in output.numbered::<f32>() {
            neighbours(input, y, 1, channels, &mut square);
            let length = out.len();
            let at = |index: usize| &square[index][..length];
            let (nw, n, ne, w, e, sw, s, se) = (at(0), at(1), at(2), at(3), at(5), at(6), at(7), at(8));
            for i in 0..length {
                let across = (ne[i] - nw[i]) + 2.0 * (e[i] - w[i]) + (se[i] - sw[i]);
                let down = (sw[i] - nw[i]) + 2.0 * (s[i] - n[i]) + (se[i] - ne[i]);
                out[i] = (across * across + down * down).sqrt() * gain;
            }
        }
    }
);

/// Puts back the input's alpha. Filtering it with the rest is cheaper than stepping round it.
pub(super) fn restore_alpha(radius: usize, layout: Layout, input: &Rows, output: &mut RowsMut) {
    if !layout.alpha {
        return;
    }
    let channels = layout.channels();
    with_sample!(layout.depth, S => {
        for (y, out) in output.numbered::<S>() {
            let centres = input.nearest::<S>(y)[radius * channels..].chunks_exact(channels);
            for (pixel, centre) in out.chunks_exact_mut(channels).zip(centres) {
                pixel[layout.colours] = centre[layout.colours];
            }
        }
    });
}
