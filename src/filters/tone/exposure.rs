//! `exposure`: a gain in linear light.

use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "exposure",
    label: "Exposure",
    group: Group::Tone,
    summary: "Add or take away light, in stops",
    definition: "Times `2 ^ stops`, in linear light.",
    example: "exposure:1",
    params: &[Param::number("stops", "Exposure", "Each stop doubles the light", STOPS).required().start("0")],
    check: any_combination,
    lower: Lower::Direct(lower),
};

const STOPS: Number = Number::new(-20.0..=20.0, Unit::Stops).slider(-4.0..=4.0);

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    chain.in_linear_light(vec![Curve::gains([step.number("stops").exp2(); 3])]);
    Ok(())
}
