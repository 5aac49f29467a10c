//! `denoise`: a bilateral filter.

use crate::filters::declare::prelude::*;
use std::f64::consts::LOG2_E;

use crate::graph::Neighbourhood;

pub(crate) static FILTER: Filter = Filter {
    name: "denoise",
    label: "Denoise",
    group: Group::Detail,
    summary: "Smooth grain and noise, and keep edges",
    definition: "A bilateral filter over the square of radius `ceil(2 sigma)`. A neighbour at distance `d`, whose colour is a Euclidean distance `c` away, has the weight `exp(-d² / 2 sigma²) exp(-c² / 2 range²)`.",
    example: "denoise:sigma=2,range=0.15",
    params: &[
        Param::number("sigma", "Radius", "How far it smooths, in pixels", SIGMA).default("3"),
        Param::number(
            "range",
            "Strength",
            "Colours that differ by much more than this are kept apart",
            RANGE,
        )
        .default("0.1"),
    ],
    check: any_combination,
    lower: Lower::Direct(lower),
};

const SIGMA: Number = Number::new(0.1..=10.0, Unit::Pixels).slider(0.5..=10.0);
const RANGE: Number = Number::new(0.001..=10.0, Unit::Plain).slider(0.01..=0.5).logarithmic();

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let sigma = step.number("sigma") * chain.scale();
    let radius = (2.0 * sigma).ceil() as isize;
    let exponent = |square: f64, width: f64| (-square * LOG2_E / (2.0 * width * width)) as f32;
    let row = move |y: isize| (-radius..=radius).map(move |x| exponent((x * x + y * y) as f64, sigma));
    let spatial = (-radius..=radius).flat_map(row).collect();
    chain.neighbourhood(Neighbourhood::Bilateral {
        radius: radius as usize,
        spatial,
        range: exponent(1.0, step.number("range")),
    });
    Ok(())
}
