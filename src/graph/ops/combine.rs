//! Functions of several pictures of one size, pixel by pixel.

use std::sync::Arc;

use super::draw::{Mixing, Support};
use crate::base::geometry::Rect;
use crate::graph::math::smoothstep;
use crate::raster::{Depth, Layout};

/// Each names its inputs in order. A mask or a shape is read from its picture's first channel.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Formula {
    /// Of v and a soft copy: v + `amount` (v - soft), where the difference is at least `threshold`.
    /// Alpha is v's.
    Unsharp { amount: f32, threshold: f32 },
    /// Of v and a picture w that has this many channels: v w. A grey w serves every colour. Alpha is v's.
    Product { channels: usize },
    /// The same, but v + `weight` w.
    Sum { channels: usize, weight: f32 },
    /// Of a picture and a mark that has its colours, multiplied by an alpha of its own: the mark laid
    /// on top. The mark is transparent outside `area`.
    Over { area: Rect, opacity: f32 },
    /// Of before, after and a mask m: before + m (after - before).
    Blend(Arc<Support>),
    /// Of a picture with holes and a copy of it: the copy's colours, either in the holes or everywhere
    /// else. Alpha is the picture's.
    TakeColours { in_holes: bool },
    /// Of a shape and, if there is one, the mask so far: the mask with that shape in it.
    Merge(Mixing),
    /// Of a picture: red, green, blue, and the sum of their squares.
    Moments,
    /// Of a picture and a shape p: red, green and blue times p, and then p.
    Weigh,
    /// Of a picture, a shape, and blurred copies of their `Moments` and `Weigh`: see [`snap`].
    Snap,
}

impl Formula {
    pub fn output_layout(&self, first_input: Layout) -> Layout {
        match self {
            Self::Unsharp { .. }
            | Self::Product { .. }
            | Self::Sum { .. }
            | Self::Over { .. }
            | Self::Blend(_)
            | Self::TakeColours { .. } => first_input.with_depth(Depth::F32),
            Self::Merge(_) | Self::Snap => Layout::new(Depth::F32, 1),
            Self::Moments | Self::Weigh => Layout::new(Depth::F32, 4),
        }
    }
}

/// Pulls the edge of a shape onto the picture's own edges.
///
/// The blurred copies give the mean colour of the neighbours inside the shape, and of those outside.
/// A pixel near the shape's edge goes to the side whose colour it is nearer to. Where the two means
/// are alike, for all the variation round them, the picture has no edge and the shape is kept.
#[inline(always)]
pub(crate) fn snap(
    colour: impl FnOnce() -> [f32; 3],
    shape: f32,
    moments: &[f32; 4],
    weighed: &[f32; 4],
) -> f32 {
    let coverage = weighed[3];
    let nearness = (coverage.min(1.0 - coverage) - 0.04) * 20.0;
    if nearness <= 0.0 {
        return shape;
    }
    let (nearness, colour) = (smoothstep(nearness), colour());
    let (mut separation, mut along, mut variance) = (0.0, 0.0, moments[3]);
    for channel in 0..3 {
        let inside = weighed[channel] / coverage;
        let outside = (moments[channel] - weighed[channel]) / (1.0 - coverage);
        separation += (inside - outside) * (inside - outside);
        along += (colour[channel] - outside) * (inside - outside);
        variance -= moments[channel] * moments[channel];
    }
    let confidence = smoothstep(separation / (0.25 * variance.max(0.0) + 0.002));
    let side = smoothstep((along / (separation + 1e-9) - 0.2) / 0.6);
    shape + nearness * confidence * (side - shape)
}
