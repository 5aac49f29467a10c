//! `brightness-contrast`: a straight line through the middle grey.

use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "brightness-contrast",
    label: "Brightness and contrast",
    group: Group::Tone,
    effect: Effect::Tone,
    summary: "Lighten, darken, or change the contrast",
    definition: "`(v - 0.5) (1 + contrast) + 0.5 + brightness`.",
    example: "brightness-contrast:brightness=0.05,contrast=0.4",
    params: &[BRIGHTNESS.any(), CONTRAST.any()],
    presentation: Presentation::PLAIN,
    check: any_combination,
    lower: Lower::Direct(lower),
};

const BRIGHTNESS: Param<f64> = Param::number(
    "brightness",
    "Brightness",
    "Added to every value",
    Number::new(-1.0..=1.0, Unit::Fraction).slider(-0.5..=0.5),
)
.default("0");
const CONTRAST: Param<f64> = Param::number(
    "contrast",
    "Contrast",
    "-1 is flat grey, 0 changes nothing",
    Number::new(-1.0..=10.0, Unit::Fraction).slider(-1.0..=1.0),
)
.default("0");

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let contrast = step.value(&CONTRAST);
    chain.curve(Curve::line(1.0 + contrast, step.value(&BRIGHTNESS) - 0.5 * contrast));
    Ok(())
}
