//! `vignette`: darker or lighter corners.

use crate::filters::declare::prelude::*;
use crate::filters::declare::radial;
use crate::graph::math::eased;

pub(crate) static FILTER: Filter = Filter {
    name: "vignette",
    label: "Vignette",
    group: Group::Finish,
    effect: Effect::Tone,
    summary: "Darken or lighten the corners",
    definition: "A gain in linear light, of up to 3 stops, on ovals of the shape of the picture as it reaches this step.",
    example: "vignette:-0.7",
    params: &[AMOUNT.any(), MIDPOINT.any(), FEATHER.any()],
    presentation: Presentation { also_called: &["edge burn", "post-crop"], ..Presentation::PLAIN },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const AMOUNT: Param<f64> = Param::number(
    "amount",
    "Amount",
    "Below 0 darkens",
    Number::AMOUNT.ramp(&[[24, 24, 24], [235, 235, 235]]),
)
.default("0")
.start("-0.3");
const MIDPOINT: Param<f64> =
    Param::number("midpoint", "Midpoint", "Higher keeps it nearer the corners", SHARE).default("0.5");
const FEATHER: Param<f64> =
    Param::number("feather", "Feather", "How gradually it sets in", SHARE).default("0.5");
const SHARE: Number = Number::new(0.0..=1.0, Unit::Fraction);

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let amount = step.value(&AMOUNT);
    if amount != 0.0 {
        let stops = amount * if amount < 0.0 { 3.0 } else { 2.0 };
        let middle = 0.4 + 0.6 * step.value(&MIDPOINT);
        let reach = middle * (0.02 + 0.98 * step.value(&FEATHER).sqrt());
        radial::amplify(chain, chain.size().sides(), |distance| {
            (stops * eased(0.5 + 0.5 * (distance - middle) / reach)).exp2()
        });
    }
    Ok(())
}
