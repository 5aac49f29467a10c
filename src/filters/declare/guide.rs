//! The picture as the host measures it: a small copy, or patches at full size.

use std::sync::Arc;

use super::chain::Chain;
use crate::base::error::Result;
use crate::base::geometry::{Affine, Rect};
use crate::base::mapping::Mapping;
use crate::base::memo::Memo;
use crate::graph::math::clamp;
use crate::graph::{BilateralGrid, Curve, Kernel, NodeId, Operation, PointOp, Slice};
use crate::measure::noise::Noise;
use crate::measure::{GAMMA, Plane, SmallCopy};
use crate::raster::Pixels;

pub(crate) struct Guide {
    pub copy: SmallCopy,
    /// Whether it only stands in for the picture, of which no pixel has been read.
    pub is_blank: bool,
    /// For what steps work out from it.
    pub memo: Memo,
    to_upright: Mapping,
}

impl Guide {
    /// Shrinks the picture of `input`, and has `make` compute all of the result, as floats.
    pub fn of(
        mut input: Chain,
        longest_side: usize,
        make: impl FnOnce(&mut Chain) -> Result<Pixels>,
    ) -> Result<Self> {
        let scale = (longest_side as f64 / input.size().longer_side() as f64).min(1.0);
        input.resize(input.size().scaled(scale), Kernel::Linear);
        let pixels = make(&mut input)?;
        let (mut planes, decode) = (planes_of(&pixels), &input.colour().transfer().decode);
        let (size, colours) = (pixels.shape.size, pixels.shape.layout.colours);
        let alpha =
            planes.drain(colours..).next().map_or_else(|| vec![1.0; size.area()], |alpha| alpha.values);
        for (channel, plane) in planes.iter_mut().enumerate() {
            decode.iter().for_each(|curve| curve.apply(channel, &mut plane.values));
        }
        // What lies under full transparency, as in a map's hole, must change nothing.
        let brightest = |index: usize| if alpha[index] > 0.0 { 1e6 } else { 0.0 };
        let light = (0..size.area())
            .map(|index| [0, 1, 2].map(|c| clamp(planes[c % colours].values[index], 0.0, brightest(index))));
        let alpha = alpha.iter().copied().map(|alpha| clamp(alpha, 0.0, 1.0)).collect();
        let copy = SmallCopy { size, light: light.collect(), alpha, weights: input.colour().luminance() };
        Ok(Self { copy, is_blank: false, memo: Memo::new(), to_upright: input.working_to_upright() })
    }

    /// From its pixels to the full-size pixels of a chain's picture.
    pub fn to_picture(&self, chain: &Chain) -> Affine {
        self.to_upright.then(chain.to_upright().inverse()).near(self.copy.size.centre())
    }

    /// Adds a node that looks up each pixel of a node of `lightness` in a grid that was made from this.
    pub fn slice(&self, grid: Arc<BilateralGrid>, chain: &mut Chain, lightness: NodeId) -> NodeId {
        let ([width, height], pixel) = (self.copy.size.sides(), 1.0 / chain.scale());
        let to_grid = Affine::shift(0.5, 0.5)
            .then(Affine::scale(pixel, pixel))
            .then(self.to_picture(chain).inverse())
            .then(Affine::scale(
                (grid.size.width - 1) as f64 / width,
                (grid.size.height - 1) as f64 / height,
            ));
        let to_grid = [to_grid.x, to_grid.y].map(|row| row.map(|entry| entry as f32));
        let lightness = chain.graph.point(lightness, vec![PointOp::DropAlpha]);
        chain.graph.alike(lightness, Operation::Slice(Slice { grid, to_grid }))
    }
}

/// Measures the noise of the picture of `input`. `make` computes a rectangle of it, at full size, as floats.
pub(crate) fn measure_noise(input: &Chain, mut make: impl FnMut(Rect) -> Result<Pixels>) -> Result<Noise> {
    const PATCH: usize = 128;
    const MOST_ACROSS: usize = 5;
    let spans = |side: usize| {
        let (length, count) = (PATCH.min(side), (side / PATCH).clamp(1, MOST_ACROSS));
        // They start where a JPEG's blocks do.
        let starts =
            (0..count).map(move |index| (side * (2 * index + 1) / (2 * count) - length / 2) / 16 * 16);
        starts.map(move |start| start..start + length)
    };
    let mut patches = Vec::new();
    for rows in spans(input.size().height) {
        for columns in spans(input.size().width) {
            let mut planes = planes_of(&make(Rect::spanning(columns, rows.clone()))?);
            let alpha = planes.drain(input.layout().colours..).next();
            for plane in &mut planes {
                if input.colour().is_linear() {
                    Curve::gamma(f64::from(GAMMA).recip()).apply(0, &mut plane.values);
                }
                let pixels = plane.values.iter_mut().zip(alpha.iter().flat_map(|alpha| &alpha.values));
                pixels.filter(|(_, alpha)| **alpha <= 0.0).for_each(|(value, _)| *value = f32::NAN);
            }
            patches.push(planes);
        }
    }
    Ok(Noise::of(&patches))
}

fn planes_of(floats: &Pixels) -> Vec<Plane> {
    let (samples, channels) =
        (bytemuck::cast_slice::<u8, f32>(&floats.bytes), floats.shape.layout.channels());
    let plane = |channel| Plane {
        size: floats.shape.size,
        values: samples[channel..].iter().step_by(channels).copied().collect(),
    };
    (0..channels).map(plane).collect()
}
