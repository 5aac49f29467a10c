//! The twin of `combine.cl`.

use super::channels::with_channels;
use super::neighbourhood::restore_alpha;
use crate::graph::math::{blend, clamp};
use crate::graph::{Formula, Mixing, snap};
use crate::raster::{Layout, Rows, RowsMut};
use crate::system::vectorised;

/// `layout` is that of the first input. A blend that has no other input copies it.
pub(super) fn run(formula: &Formula, layout: Layout, inputs: &[Rows], output: &mut RowsMut) {
    let channels = layout.channels();
    for (y, out) in output.numbered::<f32>() {
        let row = |input: usize| inputs[input].nearest::<f32>(y);
        match *formula {
            Formula::Unsharp { amount, threshold } => unsharp(amount, threshold, row(0), row(1), out),
            Formula::Product { channels: other } => {
                with_channels!(channels, C => with_channels!(other, D => pairwise::<C, D>(None, row(0), row(1), out)))
            }
            Formula::Sum { channels: other, weight } => {
                with_channels!(channels, C => with_channels!(other, D => pairwise::<C, D>(Some(weight), row(0), row(1), out)))
            }
            Formula::Blend(_) | Formula::Over { .. } if inputs.len() == 1 => out.copy_from_slice(row(0)),
            Formula::Over { opacity, .. } => over(opacity, layout, row(0), row(1), out),
            Formula::Blend(_) => with_channels!(channels, C => blend_row::<C>(row(0), row(1), row(2), out)),
            Formula::TakeColours { in_holes } => {
                with_channels!(channels, C => take_colours::<C>(in_holes, row(0), row(1), out))
            }
            Formula::Merge(mixing) => {
                merge(mixing, row(0), channels, (inputs.len() > 1).then(|| row(1)), out)
            }
            Formula::Moments => with_channels!(channels, C => moments::<C>(row(0), out)),
            Formula::Weigh => with_channels!(channels, C => weigh::<C>(row(0), row(1), out)),
            Formula::Snap => {
                with_channels!(channels, C => snap_row::<C>([row(0), row(1), row(2), row(3)], out))
            }
        }
    }
    if let Formula::Unsharp { .. } = formula {
        restore_alpha(0, layout, &inputs[0], output);
    }
}

vectorised!(
    fn unsharp(amount: f32, threshold: f32, original: &[f32], soft: &[f32], out: &mut [f32]) {
        for ((out, &value), &soft) in out.iter_mut().zip(original).zip(soft) {
            let detail = value - soft;
            *out = if detail.abs() >= threshold { value + amount * detail } else { value };
        }
    }
);

vectorised!(
    /// A sum with this weight, or else a product.
    fn pairwise<const C: usize, const D: usize>(
        weight: Option<f32>,
        first: &[f32],
        second: &[f32],
        out: &mut [f32],
    ) {
        #[inline(always)]
        fn each<const C: usize, const D: usize>(
            inputs: [&[f32]; 2],
            out: &mut [f32],
            function: impl Fn(f32, f32) -> f32,
        ) {
            let pixels = inputs[0].as_chunks::<C>().0.iter().zip(inputs[1].as_chunks::<D>().0);
            for (out, (v, w)) in out.as_chunks_mut::<C>().0.iter_mut().zip(pixels) {
                for c in 0..C {
                    let is_alpha = C.is_multiple_of(2) && c == C - 1;
                    out[c] =
                        if is_alpha { v[c] } else { function(v[c], w[if D >= 3 { c.min(2) } else { 0 }]) };
                }
            }
        }
        match weight {
            Some(weight) => each::<C, D>([first, second], out, |v, w| v + weight * w),
            None => each::<C, D>([first, second], out, |v, w| v * w),
        }
    }
);

fn over(opacity: f32, layout: Layout, picture: &[f32], mark: &[f32], out: &mut [f32]) {
    let (colours, channels) = (layout.colours, layout.channels());
    out.copy_from_slice(picture);
    for (pixel, mark) in out.chunks_exact_mut(channels).zip(mark.chunks_exact(colours + 1)) {
        let cover = clamp(mark[colours], 0.0, 1.0) * opacity;
        if cover > 0.0 {
            let beneath = if layout.alpha { pixel[colours] } else { 1.0 } * (1.0 - cover);
            for c in 0..colours {
                pixel[c] = (pixel[c] * beneath + mark[c] * opacity) / (beneath + cover);
            }
            pixel[colours..].fill(beneath + cover);
        }
    }
}

vectorised!(
    fn blend_row<const C: usize>(before: &[f32], after: &[f32], mask: &[f32], out: &mut [f32]) {
        let pixels = before.as_chunks::<C>().0.iter().zip(after.as_chunks::<C>().0).zip(mask);
        for (out, ((before, after), &share)) in out.as_chunks_mut::<C>().0.iter_mut().zip(pixels) {
            for channel in 0..C {
                out[channel] = blend(before[channel], after[channel], share);
            }
        }
    }
);

vectorised!(
    fn take_colours<const C: usize>(in_holes: bool, picture: &[f32], copy: &[f32], out: &mut [f32]) {
        let pixels = picture.as_chunks::<C>().0.iter().zip(copy.as_chunks::<C>().0);
        for (out, (pixel, copied)) in out.as_chunks_mut::<C>().0.iter_mut().zip(pixels) {
            let alpha = pixel[C - 1];
            *out = if (alpha <= 0.0) == in_holes { *copied } else { *pixel };
            out[C - 1] = alpha;
        }
    }
);

fn merge(mixing: Mixing, shape: &[f32], channels: usize, so_far: Option<&[f32]>, out: &mut [f32]) {
    for (x, (out, &shape)) in out.iter_mut().zip(shape.iter().step_by(channels)).enumerate() {
        *out = mixing.apply(so_far.map_or(0.0, |mask| mask[x]), clamp(shape, 0.0, 1.0));
    }
}

/// Red, green and blue from 0 to 1. Grey serves as all three.
#[inline(always)]
fn colour_of<const C: usize>(pixel: &[f32; C]) -> [f32; 3] {
    let sample = |channel: usize| clamp(pixel[if C >= 3 { channel } else { 0 }], 0.0, 1.0);
    [sample(0), sample(1), sample(2)]
}

vectorised!(
    fn moments<const C: usize>(picture: &[f32], out: &mut [f32]) {
        for (out, pixel) in out.as_chunks_mut().0.iter_mut().zip(picture.as_chunks::<C>().0) {
            let [red, green, blue] = colour_of(pixel);
            *out = [red, green, blue, red * red + green * green + blue * blue];
        }
    }
);

vectorised!(
    fn weigh<const C: usize>(picture: &[f32], shape: &[f32], out: &mut [f32]) {
        for ((out, pixel), &weight) in
            out.as_chunks_mut().0.iter_mut().zip(picture.as_chunks::<C>().0).zip(shape)
        {
            let [red, green, blue] = colour_of(pixel);
            *out = [red * weight, green * weight, blue * weight, weight];
        }
    }
);

fn snap_row<const C: usize>([picture, shape, moments, weighed]: [&[f32]; 4], out: &mut [f32]) {
    let (picture, moments, weighed) =
        (picture.as_chunks::<C>().0, moments.as_chunks().0, weighed.as_chunks().0);
    for (x, out) in out.iter_mut().enumerate() {
        *out = snap(|| colour_of(&picture[x]), shape[x], &moments[x], &weighed[x]);
    }
}
