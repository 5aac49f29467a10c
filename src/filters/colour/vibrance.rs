//! `vibrance`: saturation for the colours that lack it.

use crate::filters::declare::prelude::*;
use crate::graph::{HueChange, Hues};

pub(crate) static FILTER: Filter = Filter {
    name: "vibrance",
    label: "Vibrance",
    group: Group::Colour,
    effect: Effect::Tone,
    summary: "Strengthen dull colours, and spare skin",
    definition: "Scales chroma in Oklab, most where there is little of it, and a third as much for the hues of skin. Lightness and hue stay.",
    example: "vibrance:0.9",
    params: &[AMOUNT.any()],
    presentation: Presentation { also_called: &["colour boost", "vividness"], ..Presentation::PLAIN },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const AMOUNT: Param<f64> = Param::number(
    "amount",
    "Amount",
    "Above 0 is stronger",
    Number::AMOUNT.ramp(&[[128, 128, 128], [96, 140, 170], [40, 150, 255]]),
)
.default("0")
.start("0.3");

/// The middle of the hues of skin in Oklab, and how far they spread, in degrees.
const SKIN: (f64, f64) = (52.0, 32.0);

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let amount = step.value(&AMOUNT);
    let change = |hue: f64| {
        if amount < 0.0 {
            return HueChange { chroma: 1.0 + 0.4 * amount, vibrance: 0.7 * amount, ..HueChange::NONE };
        }
        let from_skin = ((hue - SKIN.0 + 180.0).rem_euclid(360.0) - 180.0) / SKIN.1;
        HueChange { vibrance: 1.2 * amount * (1.0 - 0.7 * (-from_skin.powi(4)).exp()), ..HueChange::NONE }
    };
    if amount != 0.0 {
        chain.in_oklab(PointOp::Hues(Hues::new(change).into()));
    }
    Ok(())
}
