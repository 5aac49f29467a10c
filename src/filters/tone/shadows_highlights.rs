//! `shadows-highlights`: a tone curve for the broad areas of a picture, which leaves their detail as it is.

use crate::filters::declare::prelude::*;
use crate::graph::math::eased;
use crate::measure::{GAMMA, local};

pub(crate) static FILTER: Filter = Filter {
    name: "shadows-highlights",
    label: "Shadows and highlights",
    group: Group::Tone,
    effect: Effect::Spatial,
    summary: "Open up shadows and hold back highlights, and keep their detail",
    definition: "Each pixel's light is multiplied by a gain that follows the lightness of its surroundings, among which those across a strong edge do not count. So detail and hue stay, and edges get no halo. `blacks` adds or takes away a little grey light.",
    example: "shadows-highlights:shadows=0.7,highlights=-0.5",
    params: &[SHADOWS.any(), HIGHLIGHTS.any(), WHITES.any(), BLACKS.any()],
    presentation: Presentation {
        also_called: &["fill light", "recovery", "tone equalizer", "hdr", "dynamic range"],
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Querying(lower),
};

const TONES: Number = Number::AMOUNT.ramp(&[[36, 36, 36], [225, 225, 225]]);
const SHADOWS: Param<f64> =
    Param::number("shadows", "Shadows", "Lightens or darkens the dark areas", TONES).default("0");
const HIGHLIGHTS: Param<f64> =
    Param::number("highlights", "Highlights", "Lightens or darkens the light areas", TONES).default("0");
const WHITES: Param<f64> = Param::number("whites", "Whites", "Moves the lightest tones", TONES).default("0");
const BLACKS: Param<f64> = Param::number("blacks", "Blacks", "Moves the darkest tones", TONES).default("0");

/// The sizes of the surroundings, as shares of the longer side, and the step of lightness that is an edge.
const SIGMAS: [f32; 2] = [0.015, 0.06];
const EDGE: f32 = 0.16;
/// The curve's table goes this far beyond white, which a raw file or an exposure can reach.
const LIGHTEST: f64 = 1.5;

fn lower(step: &Step, chain: &mut Chain, queries: &Queries) -> Result<()> {
    let amounts = [SHADOWS, HIGHLIGHTS, WHITES].map(|param| step.value(&param));
    if amounts != [0.0; 3] {
        let guide = queries.guide(local::SIDE)?;
        let lightness = chain.lightness();
        let detail = guide.slice(
            guide.memo.get("areas", || local::detail(&guide.copy, &SIGMAS, EDGE)),
            chain,
            lightness,
        );
        let area = chain.graph.sum(lightness, -1.0, detail);
        let gain = |share: f64| {
            let lightness = (share * LIGHTEST).max(1e-6);
            (curve(lightness, amounts) / lightness).powf(GAMMA.into())
        };
        let gains = chain.graph.curves(area, [Curve::line(1.0 / LIGHTEST, 0.0), Curve::sampled(gain)]);
        chain.amplify(gains);
    }
    let blacks = step.value(&BLACKS);
    if blacks != 0.0 {
        // The eye sees the first of it most.
        let added = 0.015 * blacks * blacks.abs().sqrt();
        chain.in_linear_light(vec![Curve::line(1.0 - added, added)]);
    }
    Ok(())
}

/// It rises everywhere, for any amounts.
fn curve(lightness: f64, [shadows, highlights, whites]: [f64; 3]) -> f64 {
    let darkness = (1.0 - lightness / 0.72).max(0.0);
    let lightness = lightness * (1.45 * shadows * darkness * darkness).exp2();
    let height = (lightness - 0.36) / 0.74;
    let room = if highlights > 0.0 { 1.0 - 0.75 * height.min(1.0) } else { 1.0 };
    let lightness = lightness + 0.22 * highlights * eased(height) * room;
    lightness * (1.0 + 0.2 * whites * lightness.min(1.0).powi(2))
}
