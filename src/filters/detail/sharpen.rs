//! `sharpen`: an unsharp mask.

use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "sharpen",
    label: "Sharpen",
    group: Group::Detail,
    summary: "Crisp up edges and fine detail",
    definition: "`v + amount (v - blur)`, where the difference is at least `threshold`.",
    example: "sharpen:sigma=1.5,amount=1.5",
    params: &[
        Param::number("sigma", "Radius", "The size of the detail, in pixels", SIGMA).default("1"),
        Param::number("amount", "Amount", "How much of the difference is added", AMOUNT).default("1"),
        Param::number(
            "threshold",
            "Threshold",
            "Smaller differences, such as grain, are left alone",
            THRESHOLD,
        )
        .default("0"),
    ],
    check: any_combination,
    lower: Lower::Direct(lower),
};

const SIGMA: Number = Number::new(0.1..=100.0, Unit::Pixels).slider(0.3..=30.0).logarithmic();
const AMOUNT: Number = Number::new(0.0..=20.0, Unit::Fraction).slider(0.0..=3.0);
const THRESHOLD: Number = Number::new(0.0..=1.0, Unit::Plain).slider(0.0..=0.2);

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    chain.unsharp(step.number("sigma"), step.number("amount"), step.number("threshold"));
    Ok(())
}
