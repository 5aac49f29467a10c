//! `colour-mixer`: hue, saturation and lightness for each band of colour.

use crate::filters::declare::bands::{BANDS, between};
use crate::filters::declare::prelude::*;
use crate::graph::{HueChange, Hues};

pub(crate) static FILTER: Filter = Filter {
    name: "colour-mixer",
    label: "Colour mixer",
    group: Group::Colour,
    effect: Effect::Tone,
    summary: "Shift, strengthen or lighten one colour at a time",
    definition: "Works in Oklab. A hue of 1 turns a band 30 degrees towards the next, and a saturation of -1 makes it grey. Bands ease into their neighbours, and greys do not change.",
    example: "colour-mixer:orange=-0.6 0.4 0,blue=-0.8 0.5 -0.5",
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
        also_called: &["hsl", "hue", "selective colour", "colour zones", "colour equalizer"],
        graph: Some(CardGraph::Bands),
        shows: |_, _| false,
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const fn band(index: usize) -> Param<[f64; 3]> {
    let amounts = Number::AMOUNT.parts(["hue", "saturation", "lightness"]);
    Param::triple(BANDS[index].name, BANDS[index].label, "What becomes of this band", amounts)
        .default("0 0 0")
}

const LARGEST_TURN: f64 = 30f64.to_radians();

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let amounts: [[f64; 3]; 8] = std::array::from_fn(|index| step.value(&band(index)));
    let change = |hue: f64| {
        let [turn, saturation, lightness] =
            [0, 1, 2].map(|part| between(amounts.map(|band| band[part]), hue));
        HueChange { turn: turn * LARGEST_TURN, chroma: 1.0 + saturation, vibrance: 0.0, lightness }
    };
    if amounts != [[0.0; 3]; 8] {
        chain.in_oklab(PointOp::Hues(Hues::new(change).into()));
    }
    Ok(())
}
