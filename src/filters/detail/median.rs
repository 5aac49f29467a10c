//! `median`: the middle value of a square.

use crate::filters::declare::prelude::*;
use crate::graph::Neighbourhood;

pub(crate) static FILTER: Filter = Filter {
    name: "median",
    label: "Median",
    group: Group::Detail,
    effect: Effect::Spatial,
    summary: "Smooth away single-pixel noise, and keep edges",
    definition: "The median of the square, for each colour channel.",
    example: "median:3",
    params: &[RADIUS.any()],
    presentation: Presentation { also_called: &["salt and pepper"], ..Presentation::PLAIN },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const RADIUS: Param<f64> = Param::number(
    "radius",
    "Radius",
    "How far the square reaches, in pixels",
    Number::new(1.0..=7.0, Unit::Pixels).whole(),
)
.default("1");

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let radius = ((step.value(&RADIUS) + 0.5) * chain.scale()) as usize;
    if radius > 0 {
        chain.neighbourhood(Neighbourhood::Median { radius, skips_holes: chain.has_holes() });
    }
    Ok(())
}
