//! `threshold`: pure black and white.

use crate::filters::declare::prelude::*;
use crate::graph::LUMA;

pub(crate) static FILTER: Filter = Filter {
    name: "threshold",
    label: "Threshold",
    group: Group::Tone,
    effect: Effect::Tone,
    summary: "Make every pixel black or white",
    definition: "1 where `luma >= level`, else 0. The output has one colour channel.",
    example: "threshold:0.45",
    params: &[LEVEL.any()],
    presentation: Presentation { also_called: &["bitmap", "binarise", "binarize"], ..Presentation::PLAIN },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const LEVEL: Param<f64> = Param::number(
    "level",
    "Level",
    "The luma from which a pixel is white",
    Number::new(0.0..=1.0, Unit::Plain),
)
.default("0.5");

/// A luma that equals the level exactly must not fall short of it by a rounding error.
const SLACK: f64 = 3e-7;

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    if !chain.is_grey() {
        chain.point(PointOp::ToGrey(LUMA));
    }
    chain.curve(Curve::Step((step.value(&LEVEL) - SLACK) as f32));
    Ok(())
}
