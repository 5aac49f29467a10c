//! `colour-grade`: a tint for each of shadows, midtones and highlights.

use crate::colour::oklab;
use crate::filters::declare::prelude::*;
use crate::graph::Tints;
use crate::graph::math::eased;

pub(crate) static FILTER: Filter = Filter {
    name: "colour-grade",
    label: "Colour grade",
    group: Group::Colour,
    effect: Effect::Tone,
    summary: "Tint the shadows, midtones and highlights",
    definition: "Adds each colour's chroma, in Oklab, to its range of tones. A grey adds nothing, lightness stays, and black and white are left pure. A grey picture becomes RGB.",
    example: "colour-grade:shadows=0.3 0.55 0.65,highlights=0.75 0.55 0.3",
    params: &[SHADOWS.any(), MIDTONES.any(), HIGHLIGHTS.any(), BALANCE.any()],
    presentation: Presentation {
        also_called: &["split toning", "colour balance", "colour wheels", "sepia", "toning"],
        graph: Some(CardGraph::Tints),
        shows: |_, param| param.name == BALANCE.name,
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const SHADOWS: Param<[f64; 3]> =
    Param::paint("shadows", "Shadows", "The tint of the dark tones").default(GREY);
const MIDTONES: Param<[f64; 3]> =
    Param::paint("midtones", "Midtones", "The tint of the middle tones").default(GREY);
const HIGHLIGHTS: Param<[f64; 3]> =
    Param::paint("highlights", "Highlights", "The tint of the light tones").default(GREY);
const BALANCE: Param<f64> =
    Param::amount("balance", "Balance", "Above 0, more of the tones count as highlights");
const GREY: &str = "0.5 0.5 0.5";

/// The share of a colour's chroma that its own range gets.
const STRENGTH: f64 = 0.6;

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let colours = [SHADOWS, MIDTONES, HIGHLIGHTS].map(|param| step.value(&param));
    if colours.iter().all(|[red, green, blue]| red == green && green == blue) {
        return Ok(());
    }
    let (tints, bias) = (colours.map(oklab::of_srgb), (-step.value(&BALANCE)).exp2());
    let tint = |index: usize| {
        let lightness = index as f64 / Tints::STEPS as f64;
        // Middle grey is 0.57 in Oklab.
        let tone = lightness.powf(1.23 * bias);
        let [dark, light] = [eased((0.6 - tone) / 0.45), eased((tone - 0.4) / 0.45)];
        // There is no room for colour at the two ends.
        let room = STRENGTH * (lightness / 0.55).min(1.0) * eased((1.0 - lightness) / 0.16);
        [1, 2].map(|c| {
            (room * (dark * tints[0][c] + (1.0 - dark - light) * tints[1][c] + light * tints[2][c])) as f32
        })
    };
    chain.require_rgb();
    chain.in_oklab(PointOp::Tints(Tints(std::array::from_fn(tint)).into()));
    Ok(())
}
