//! `sharpen`: an unsharp mask.

use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "sharpen",
    label: "Sharpen",
    group: Group::Detail,
    effect: Effect::Spatial,
    summary: "Crisp up edges and fine detail",
    definition: "`v + amount (v - blur)`, where the difference is at least `threshold`.",
    example: "sharpen:sigma=1.5,amount=1.5",
    params: &[SIGMA.any(), AMOUNT.any(), THRESHOLD.any()],
    presentation: Presentation { suggested: Some(5), ..Presentation::PLAIN },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const SIGMA: Param<f64> = Param::number(
    "sigma",
    "Radius",
    "The size of the detail, in pixels",
    Number::new(0.1..=100.0, Unit::Pixels).slider(0.3..=30.0).logarithmic(),
)
.default("1");
const AMOUNT: Param<f64> = Param::number(
    "amount",
    "Amount",
    "How much of the difference is added",
    Number::new(0.0..=20.0, Unit::Fraction).slider(0.0..=3.0),
)
.default("1");
const THRESHOLD: Param<f64> = Param::number(
    "threshold",
    "Threshold",
    "Smaller differences, such as grain, are left alone",
    Number::new(0.0..=1.0, Unit::Plain).slider(0.0..=0.2),
)
.default("0");

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    chain.unsharp(step.value(&SIGMA), step.value(&AMOUNT), step.value(&THRESHOLD));
    Ok(())
}
