//! `white-balance`: a gain for each channel, in linear light.

use crate::filters::declare::prelude::*;
use crate::graph::LUMA;

pub(crate) static FILTER: Filter = Filter {
    name: "white-balance",
    label: "White balance",
    group: Group::Colour,
    effect: Effect::Tone,
    summary: "Warm, cool or neutralise the colours",
    definition: "Channel gains in linear light that keep the luma of `gray`, or of white. A `temperature` of 100 adds a stop of red and takes one of blue; a `tint` of 100 takes a stop of green. A grey picture passes through.",
    example: "white-balance:temperature=-40,tint=10",
    params: &[TEMPERATURE.any(), TINT.any(), GRAY.any()],
    presentation: Presentation {
        also_called: &["warmth", "kelvin", "colour cast"],
        suggested: Some(2),
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const TEMPERATURE: Param<f64> =
    Param::number("temperature", "Temperature", "Above 0 is warmer", SHIFT).default("0");
const TINT: Param<f64> =
    Param::number("tint", "Tint", "Above 0 is more magenta, below is greener", SHIFT).default("0");
const GRAY: Param<[f64; 3]> = Param::colour(
    "gray",
    "Neutral",
    "A colour in the picture to make neutral",
    Eyedropper { target: "something that should be grey or white", needs_whole_picture: false },
);
const SHIFT: Number = Number::new(-300.0..=300.0, Unit::Plain).slider(-100.0..=100.0);

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    if chain.is_grey() {
        return Ok(());
    }
    let (warmth, tint) = (step.value(&TEMPERATURE) / 100.0, step.value(&TINT) / 100.0);
    let shift = [warmth, -tint, -warmth].map(f64::exp2);
    let neutral = step
        .optional(&GRAY)
        .map_or([1.0; 3], |gray| chain.colour().transfer().light_of(gray).map(|v| v.max(1e-5)));
    let luma =
        |colour: [f64; 3]| colour.iter().zip(LUMA).map(|(v, weight)| v * f64::from(weight)).sum::<f64>();
    let level = luma(neutral) / luma(shift);
    chain.in_linear_light(vec![Curve::gains([0, 1, 2].map(|c| level * shift[c] / neutral[c]))]);
    Ok(())
}
