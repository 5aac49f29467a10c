//! `sharpen`: an unsharp mask.

use crate::filters::declare::prelude::*;
use crate::graph::{Formula, LUMA};

pub(crate) static FILTER: Filter = Filter {
    name: "sharpen",
    label: "Sharpen",
    group: Group::Detail,
    effect: Effect::Spatial,
    summary: "Crisp up edges and fine detail",
    definition: "`v + amount (v - blur)`, where the difference is at least `threshold`. With `luma`, that is done to the luma, and its change is added to each channel.",
    example: "sharpen:sigma=1.5,amount=1.5",
    params: &[SIGMA.any(), AMOUNT.any(), THRESHOLD.any(), LUMA_ONLY.any()],
    presentation: Presentation {
        also_called: &["unsharp mask", "usm"],
        suggested: Some(5),
        ..Presentation::PLAIN
    },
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

const LUMA_ONLY: Param<bool> =
    Param::switch("luma", "Brightness only", "Sharpens no colour fringes or colour noise").default("false");

pub(crate) fn by_default() -> Step {
    Step::new(&FILTER)
}

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let sigma = step.value(&SIGMA);
    let mut threshold = step.value(&THRESHOLD);
    if chain.level() > 0 {
        // Shrinking averages the differences down as well.
        threshold *= (sigma * chain.scale()).min(1.0).powi(2);
    }
    let (picture, is_luma) = (chain.node(), step.value(&LUMA_ONLY) && !chain.is_grey());
    let original = if is_luma { chain.graph.point(picture, vec![PointOp::ToGrey(LUMA)]) } else { picture };
    let soft = chain.softened(original, chain.gaussian(sigma));
    let unsharp = Formula::Unsharp { amount: step.value(&AMOUNT) as f32, threshold: threshold as f32 };
    let mut sharp = chain.graph.combine(unsharp, vec![original, soft]);
    if is_luma {
        let change = chain.graph.sum(sharp, -1.0, original);
        sharp = chain.graph.sum(picture, 1.0, change);
    }
    chain.go_on_from(sharp);
    Ok(())
}
