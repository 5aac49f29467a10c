//! `white-balance`: a gain for each channel, in linear light.

use crate::filters::declare::bands::{GREEN_TO_MAGENTA, WARMTH};
use crate::filters::declare::prelude::*;
use crate::graph::LUMA;
use crate::measure::grey;

pub(crate) static FILTER: Filter = Filter {
    name: "white-balance",
    label: "White balance",
    group: Group::Colour,
    effect: Effect::Tone,
    summary: "Warm, cool or neutralise the colours",
    definition: "Channel gains in linear light that keep the luma of `gray`, or of white. A `temperature` of 100 adds a stop of red and takes one of blue; a `tint` of 100 takes a stop of green. A grey picture passes through.",
    example: "white-balance:temperature=-40,tint=10",
    params: &[TEMPERATURE.any(), TINT.any(), GRAY.any(), AUTO.any()],
    presentation: Presentation {
        also_called: &["warmth", "kelvin", "colour cast"],
        suggested: Some(2),
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Measuring { is_open: |step| step.value(&AUTO), lower },
};

const TEMPERATURE: Param<f64> =
    Param::number("temperature", "Temperature", "Above 0 is warmer", SHIFT.ramp(WARMTH)).default("0");
const TINT: Param<f64> =
    Param::number("tint", "Tint", "Above 0 is more magenta, below is greener", SHIFT.ramp(GREEN_TO_MAGENTA))
        .default("0");
const GRAY: Param<[f64; 3]> = Param::colour(
    "gray",
    "Neutral",
    "A colour in the picture to make neutral",
    Eyedropper { target: "something that should be grey or white", needs_whole_picture: false },
);
const AUTO: Param<bool> =
    Param::switch("auto", "Automatic", "Measures `gray` from the picture, unless that is given")
        .default("false");
const SHIFT: Number = Number::new(-300.0..=300.0, Unit::Plain).slider(-100.0..=100.0);

fn lower(step: &Step, chain: &mut Chain, queries: &Queries) -> Result<Step> {
    let mut fixed = step.clone();
    fixed.clear(AUTO.name);
    if chain.is_grey() {
        return Ok(fixed);
    }
    if step.value(&AUTO) && step.optional(&GRAY).is_none() {
        let guide = queries.guide(grey::SIDE)?;
        let light = guide.memo.get("light", || grey::light(&guide.copy)).map(|each| f64::from(each) / 2.0);
        fixed.put(
            &GRAY,
            chain.colour().transfer().colour_of(light).map(|v| (v.clamp(0.0, 1.0) * 1e5).round() / 1e5),
        );
    }
    balance(&fixed, chain);
    Ok(fixed)
}

fn balance(step: &Step, chain: &mut Chain) {
    let (warmth, tint) = (step.value(&TEMPERATURE) / 100.0, step.value(&TINT) / 100.0);
    let shift = [warmth, -tint, -warmth].map(f64::exp2);
    let neutral = step
        .optional(&GRAY)
        .map_or([1.0; 3], |gray| chain.colour().transfer().light_of(gray).map(|v| v.max(1e-5)));
    let luma =
        |colour: [f64; 3]| colour.iter().zip(LUMA).map(|(v, weight)| v * f64::from(weight)).sum::<f64>();
    let level = luma(neutral) / luma(shift);
    chain.in_linear_light(vec![Curve::gains([0, 1, 2].map(|c| level * shift[c] / neutral[c]))]);
}
