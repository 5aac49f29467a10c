//! `blur`: a Gaussian.

use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "blur",
    label: "Blur",
    group: Group::Detail,
    summary: "Soften the picture",
    definition: "A normalised Gaussian of radius `ceil(3 sigma)`, with colour weighted by alpha. From a sigma of 10 up it is computed on a reduced copy, within 2 of 255, and costs the same at any sigma.",
    example: "blur:3",
    params: &[Param::number("sigma", "Radius", "The standard deviation, in pixels", SIGMA)
        .required()
        .start("3")],
    check: any_combination,
    lower: Lower::Direct(lower),
};

const SIGMA: Number = Number::new(0.1..=500.0, Unit::Pixels).logarithmic();

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    chain.blur(step.number("sigma"));
    Ok(())
}
