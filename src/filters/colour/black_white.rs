//! `black-white`: grey, as through a colour filter.

use crate::filters::declare::bands::{BANDS, between};
use crate::filters::declare::prelude::*;
use crate::graph::{HueChange, Hues};

pub(crate) static FILTER: Filter = Filter {
    name: "black-white",
    label: "Black and white",
    group: Group::Colour,
    effect: Effect::Tone,
    summary: "Turn the picture grey, with each colour as light as you like",
    definition: "The lightness of Oklab, raised or lowered for each band in step with a colour's saturation. The output has one colour channel.",
    example: "black-white:orange=0.6,blue=-0.8",
    params: &[
        band(0).any(),
        band(1).any(),
        band(2).any(),
        band(3).any(),
        band(4).any(),
        band(5).any(),
        band(6).any(),
        band(7).any(),
    ],
    presentation: Presentation {
        also_called: &["b&w", "monochrome", "mono", "channel mixer"],
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const fn band(index: usize) -> Param<f64> {
    let amount = Number::AMOUNT.ramp(&RAMPS[index]);
    Param::number(BANDS[index].name, BANDS[index].label, "How light this band becomes", amount).default("0")
}

static RAMPS: [[[u8; 3]; 3]; 8] = {
    let (mut ramps, mut index) = ([[[28; 3], [0; 3], [235; 3]]; 8], 0);
    while index < 8 {
        ramps[index][1] = BANDS[index].swatch;
        index += 1;
    }
    ramps
};

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    if !chain.is_grey() {
        let amounts = std::array::from_fn(|index| step.value(&band(index)));
        let change =
            |hue| HueChange { chroma: 0.0, lightness: 1.2 * between(amounts, hue), ..HueChange::NONE };
        chain.in_oklab(PointOp::Hues(Hues::new(change).into()));
        chain.point(PointOp::ToGrey([0.0, 1.0, 0.0]));
    }
    Ok(())
}
