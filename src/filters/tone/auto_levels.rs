//! `auto-levels`: levels from the histogram.

use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "auto-levels",
    label: "Auto levels",
    group: Group::Tone,
    effect: Effect::Tone,
    summary: "Stretch the tones to fill the range",
    definition: "`levels` for each channel, from the histogram of the whole picture as it reaches this step. Invisible pixels do not count, and a channel of one value is left alone.",
    example: "auto-levels:2",
    params: &[CLIP.any(), LINKED.any()],
    presentation: Presentation {
        also_called: &["auto tone", "auto contrast", "normalise", "normalize"],
        example_picture: "faded",
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Querying(lower),
};

const CLIP: Param<f64> = Param::number(
    "clip",
    "Clip",
    "The percentage of pixels that may clip at each end",
    Number::new(0.0..=49.0, Unit::Percent).slider(0.0..=5.0),
)
.default("0.1");
const LINKED: Param<bool> =
    Param::switch("linked", "Keep colours", "Stretch all channels alike, which keeps a colour cast")
        .default("false");

fn lower(step: &Step, chain: &mut Chain, queries: &Queries) -> Result<()> {
    let (mut black, mut white) = queries.histogram()?.extremes(step.value(&CLIP) / 100.0);
    if step.value(&LINKED) {
        black = [black.into_iter().fold(f64::MAX, f64::min); 3];
        white = [white.into_iter().fold(f64::MIN, f64::max); 3];
    }
    for (black, white) in black.iter_mut().zip(&mut white).filter(|(black, white)| black >= white) {
        *black = 0.0;
        *white = 1.0;
    }
    chain.curve(Curve::stretch(black, white));
    chain.curve(Curve::Clamp { low: [0.0; 3], high: [1.0; 3] });
    Ok(())
}
