//! `denoise`: a bilateral filter.

use crate::filters::declare::prelude::*;
use std::f64::consts::LOG2_E;

use crate::graph::Neighbourhood;

pub(crate) static FILTER: Filter = Filter {
    name: "denoise",
    label: "Denoise",
    group: Group::Detail,
    effect: Effect::Spatial,
    summary: "Smooth grain and noise, and keep edges",
    definition: "A bilateral filter over the square of radius `ceil(2 sigma)`. A neighbour at distance `d`, whose colour is a Euclidean distance `c` away, has the weight `exp(-d² / 2 sigma²) exp(-c² / 2 range²)`.",
    example: "denoise:sigma=2,range=0.15",
    params: &[SIGMA.any(), RANGE.any()],
    presentation: Presentation { also_called: &["surface blur", "bilateral"], ..Presentation::PLAIN },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const SIGMA: Param<f64> = Param::number(
    "sigma",
    "Radius",
    "How far it smooths, in pixels",
    Number::new(0.1..=10.0, Unit::Pixels).slider(0.5..=10.0),
)
.default("3");
const RANGE: Param<f64> = Param::number(
    "range",
    "Strength",
    "Colours that differ by much more than this are kept apart",
    Number::new(0.001..=10.0, Unit::Plain).slider(0.01..=0.5).logarithmic(),
)
.default("0.1");

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let sigma = step.value(&SIGMA) * chain.scale();
    let radius = (2.0 * sigma).ceil() as isize;
    let exponent = |square: f64, width: f64| (-square * LOG2_E / (2.0 * width * width)) as f32;
    let row = move |y: isize| (-radius..=radius).map(move |x| exponent((x * x + y * y) as f64, sigma));
    let spatial = (-radius..=radius).flat_map(row).collect();
    chain.neighbourhood(Neighbourhood::Bilateral {
        radius: radius as usize,
        spatial,
        range: exponent(1.0, step.value(&RANGE)),
    });
    Ok(())
}
