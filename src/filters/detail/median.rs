//! `median`: the middle value of a square.

use crate::filters::declare::prelude::*;
use crate::graph::Neighbourhood;

pub(crate) static FILTER: Filter = Filter {
    name: "median",
    label: "Median",
    group: Group::Detail,
    summary: "Remove dust and specks",
    definition: "The median of the square, for each colour channel.",
    example: "median:3",
    params: &[Param::number("radius", "Radius", "How far the square reaches, in pixels", RADIUS).default("1")],
    check: any_combination,
    lower: Lower::Direct(lower),
};

const RADIUS: Number = Number::new(1.0..=7.0, Unit::Pixels).whole();

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let radius = ((step.number("radius") + 0.5) * chain.scale()) as usize;
    if radius > 0 {
        chain.neighbourhood(Neighbourhood::Median { radius });
    }
    Ok(())
}
