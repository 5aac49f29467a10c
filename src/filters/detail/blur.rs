//! `blur`: a Gaussian.

use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "blur",
    label: "Blur",
    group: Group::Detail,
    effect: Effect::Spatial,
    summary: "Soften the picture",
    definition: "A normalised Gaussian of radius `ceil(3 sigma)`, with colour weighted by alpha. From a sigma of 10 up it is computed on a reduced copy, within 2 of 255, and costs the same at any sigma.",
    example: "blur:3",
    params: &[SIGMA.any()],
    presentation: Presentation { also_called: &["gaussian", "soften"], ..Presentation::PLAIN },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const SIGMA: Param<f64> = Param::number(
    "sigma",
    "Radius",
    "The standard deviation, in pixels",
    Number::new(0.1..=500.0, Unit::Pixels).logarithmic(),
)
.required()
.start("3");

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let gaussian = chain.gaussian(step.value(&SIGMA));
    if chain.has_holes() {
        let blurred = chain.soft_copy(gaussian);
        chain.take_colours(blurred, false);
    } else {
        chain.alpha_weighted(|graph, input| graph.blur(input, gaussian));
    }
    Ok(())
}
