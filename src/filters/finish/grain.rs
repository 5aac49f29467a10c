//! `grain`: the grain of film.

use std::sync::{Arc, LazyLock};

use crate::base::geometry::Rect;
use crate::filters::declare::prelude::*;
use crate::graph::{Blur, Kernel, LUMA, SidePicture};
use crate::raster::{Depth, Layout, Shape, Source};

pub(crate) static FILTER: Filter = Filter {
    name: "grain",
    label: "Grain",
    group: Group::Finish,
    effect: Effect::Spatial,
    summary: "Add the grain of film",
    definition: "Grey noise, strongest in the midtones, and the same on every run. From 4,000 to 700 grains fit along the longer side. Where they are smaller than a pixel they average out, as they would on shrinking a larger picture.",
    example: "grain:1,size=1",
    params: &[AMOUNT.any(), SIZE.any()],
    presentation: Presentation { also_called: &["add noise", "film grain"], ..Presentation::PLAIN },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const AMOUNT: Param<f64> =
    Param::number("amount", "Amount", "How strong it is", Number::AMOUNT.slider(0.0..=1.0))
        .default("0")
        .start("0.3");
const SIZE: Param<f64> =
    Param::number("size", "Size", "How coarse it is", Number::new(0.0..=1.0, Unit::Fraction)).default("0.4");

/// A blur rounds off the grains. This is its sigma, and what it leaves of their strength.
const ROUNDING: (f64, f64) = (0.6, 0.48);

/// White noise with a variance of 1, which depends on nothing but the position.
struct Speckle;

impl Source for Speckle {
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        for (row, y) in bytemuck::cast_slice_mut::<u8, f32>(out).chunks_exact_mut(rect.width).zip(rect.rows())
        {
            for (value, x) in row.iter_mut().zip(rect.columns()) {
                // Changing these numbers would change finished pictures. Four bytes add up to a bell.
                let mix = |bits: u32, by: u32| (bits ^ (bits >> 16)).wrapping_mul(by);
                let bits = mix(mix(mix((y as u32) << 16 | x as u32, 0x7feb_352d), 0x846c_a68b), 0x9e37_79b1);
                *value =
                    ((bits ^ (bits >> 15)).to_le_bytes().map(f32::from).iter().sum::<f32>() - 510.0) / 147.8;
            }
        }
        Ok(())
    }
}

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    static SPECKLE: LazyLock<Arc<dyn Source>> = LazyLock::new(|| Arc::new(Speckle));
    let (amount, size, is_grey) = (step.value(&AMOUNT), chain.working_size(), chain.is_grey());
    if amount == 0.0 {
        return Ok(());
    }
    let in_a_pixel = 4000.0 * (-2.5 * step.value(&SIZE)).exp2() / size.longer_side() as f64;
    chain.as_seen(|graph, picture| {
        let shape = Shape { size: size.scaled(in_a_pixel.min(1.0)), layout: Layout::new(Depth::F32, 1) };
        let mut grain = graph.side(SidePicture { pixels: SPECKLE.clone(), shape });
        let mut strength = 0.2 * amount;
        if shape.size == size {
            strength /= in_a_pixel.hypot(1.0 / ROUNDING.1);
        } else {
            grain = graph.blur(grain, Blur::Gaussian { sigma: ROUNDING.0 });
            grain = graph.resize(grain, size, Kernel::CatmullRom);
        }
        let weight = Curve::sampled(|luma| (4.0 * luma * (1.0 - luma)).powf(0.7));
        let weights = graph.point(
            picture,
            (!is_grey).then_some(PointOp::ToGrey(LUMA)).into_iter().chain([PointOp::Curve(weight)]).collect(),
        );
        let grain = graph.product(weights, grain);
        graph.sum(picture, strength, grain)
    });
    Ok(())
}
