//! The twin of `pad.cl`.

use crate::graph::Pad;
use crate::raster::{Rows, RowsMut};

pub(super) fn run(Pad { inner, fill }: Pad, channels: usize, input: &Rows, output: &mut RowsMut) {
    let (left, covered) = (output.rect.x, output.rect.intersection(inner));
    for (y, out) in output.numbered::<f32>() {
        let has_input = covered.width > 0 && covered.rows().contains(&(y as usize));
        let columns =
            if has_input { (covered.x - left) * channels..(covered.right() - left) * channels } else { 0..0 };
        for ground in [0..columns.start, columns.end..out.len()] {
            out[ground].chunks_exact_mut(channels).for_each(|pixel| pixel.copy_from_slice(&fill[..channels]));
        }
        if has_input {
            out[columns].copy_from_slice(input.nearest(y - inner.y as isize));
        }
    }
}
