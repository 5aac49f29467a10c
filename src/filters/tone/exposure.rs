//! `exposure`: a gain in linear light.

use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "exposure",
    label: "Exposure",
    group: Group::Tone,
    effect: Effect::Tone,
    summary: "Add or take away light, in stops",
    definition: "Times `2 ^ stops`, in linear light.",
    example: "exposure:1",
    params: &[STOPS.any()],
    presentation: Presentation {
        also_called: &["dodge", "burn", "lighten", "darken", "brighten", "graduated filter"],
        suggested: Some(1),
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Direct(lower),
};

pub(crate) const STOPS: Param<f64> = Param::number(
    "stops",
    "Exposure",
    "Each stop doubles the light",
    Number::new(-20.0..=20.0, Unit::Stops).slider(-4.0..=4.0),
)
.required()
.start("0");

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    chain.in_linear_light(vec![Curve::gains([step.value(&STOPS).exp2(); 3])]);
    Ok(())
}
