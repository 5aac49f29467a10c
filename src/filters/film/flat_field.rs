//! `flat-field`: evens out the light that a picture was taken or scanned by.

use std::sync::Arc;

use crate::filters::declare::picture_file::PictureFile;
use crate::filters::declare::prelude::*;
use crate::graph::SidePicture;
use crate::graph::math::clamp;
use crate::measure::Plane;
use crate::raster::{Pixels, Shape};

pub(crate) static FILTER: Filter = Filter {
    name: "flat-field",
    label: "Flat field",
    group: Group::Film,
    effect: Effect::Tone,
    summary: "Even out the light, by a picture of the bare light",
    definition: "Divides, in linear light, by a smoothed copy of the file, which is stretched over the source and scaled so that its brightest place has a luminance of 1. So the light's fall-off and its colour go, and the exposure there stays.",
    example: "flat-field:bare.png",
    params: &[FILE.any()],
    presentation: Presentation {
        also_called: &["lcc", "shading correction", "uneven light", "flat frame"],
        example_picture: "uneven",
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Querying(lower),
};

const FILE: Param<Arc<PictureFile>> =
    Param::picture("file", "Bare light", "A picture of the light alone, taken in the same way").required();

/// The longer side of the copy that is smoothed is up to this, and the sigma is this share of it.
const SIDE: usize = 256;
const SIGMA: f32 = 0.012;
/// No place is brightened by more than this, as it may be the holder.
const LARGEST_GAIN: f32 = 16.0;

fn lower(step: &Step, chain: &mut Chain, queries: &Queries) -> Result<()> {
    let file = step.value(&FILE);
    let levels = queries.read(&file)?;
    let small = levels
        .iter()
        .find(|level| level.shape.size.longer_side() <= SIDE)
        .unwrap_or(&levels[levels.len() - 1]);
    let key = format!("gains {} {}", small.shape.size, chain.is_grey());
    let gains = (*file.memo.get(&key, || gains(small, &file.colour, chain.is_grey()))).clone()?;
    // A level's last pixels may reach beyond the picture.
    let ([width, height], [full_width, full_height]) =
        (chain.upright_size().sides(), levels[0].shape.size.sides());
    let pixel = (levels[0].shape.size.longer_side() as f64 / small.shape.size.longer_side() as f64)
        .log2()
        .round()
        .exp2();
    let side = chain.graph.side(gains);
    let gains = chain.lay_over(side, Affine::scale(pixel * width / full_width, pixel * height / full_height));
    chain.amplify(gains);
    Ok(())
}

fn gains(bare: &SidePicture, colour: &ColourSpace, is_grey: bool) -> Result<SidePicture> {
    let Shape { size, layout } = bare.shape;
    let samples = Pixels::read_from(&*bare.pixels, layout, size.rect())?.unit_samples();
    let planes = [0, 1, 2].map(|c| {
        let mut values = Vec::from_iter(
            samples[c % layout.colours..].iter().step_by(layout.channels()).map(|&v| clamp(v, 0.0, 1e6)),
        );
        colour.transfer().decode.iter().for_each(|curve| curve.apply(c, &mut values));
        Plane { size, values }.smoothed((SIGMA * size.longer_side() as f32).max(0.4)).values
    });
    let weights = colour.luminance();
    let luminance = |index: usize| (0..3).map(|c| weights[c] * planes[c][index]).sum::<f32>();
    let brightest = (0..size.area()).map(luminance).fold(1e-9, f32::max);
    let mut gains = Vec::new();
    for index in 0..size.area() {
        let lights =
            if is_grey { vec![luminance(index)] } else { planes.iter().map(|plane| plane[index]).collect() };
        gains.extend(lights.into_iter().map(|light| brightest / light.max(brightest / LARGEST_GAIN)));
    }
    Ok(SidePicture::of_floats(size, &gains))
}
