//! `clarity`: local contrast, of middle and of fine size.

use std::f64::consts::LOG2_E;

use crate::filters::declare::prelude::*;
use crate::measure::{GAMMA, local};

pub(crate) static FILTER: Filter = Filter {
    name: "clarity",
    label: "Clarity",
    group: Group::Detail,
    effect: Effect::Spatial,
    summary: "Add or take away local contrast and texture",
    definition: "Multiplies each pixel's light by a gain that follows how much lighter it is than its surroundings: those within a few percent of the longer side for `amount`, and a few tenths of a percent for `texture`. Strong edges, black and white are spared.",
    example: "clarity:0.8,texture=0.5",
    params: &[AMOUNT.any(), TEXTURE.any()],
    presentation: Presentation {
        also_called: &["local contrast", "structure", "definition", "punch"],
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Querying(lower),
};

const AMOUNT: Param<f64> = Param::amount("amount", "Clarity", "Contrast of middle size").start("0.3");
const TEXTURE: Param<f64> = Param::amount("texture", "Texture", "Contrast of fine size");

/// Sizes are shares of the longer side. Steps of lightness well above an `EDGE` are left as they are.
const SIGMAS: [f32; 2] = [0.01, 0.035];
const EDGE: f32 = 0.13;
const TEXTURE_SIGMA: f64 = 0.0016;
const TEXTURE_EDGE: f64 = 0.06;

fn lower(step: &Step, chain: &mut Chain, queries: &Queries) -> Result<()> {
    // Taking away more than all of the detail would turn it over.
    let strength = |amount: f64, most: f64| amount * if amount > 0.0 { most } else { 0.9 };
    let (amount, texture) = (strength(step.value(&AMOUNT), 2.0), strength(step.value(&TEXTURE), 1.5));
    if (amount, texture) == (0.0, 0.0) {
        return Ok(());
    }
    let (lightness, mut change) = (chain.lightness(), None);
    if amount != 0.0 {
        let guide = queries.guide(local::SIDE)?;
        let detail = guide.slice(
            guide.memo.get("clarity", || local::detail(&guide.copy, &SIGMAS, EDGE)),
            chain,
            lightness,
        );
        change = Some(chain.graph.curves(detail, [Curve::line(amount, 0.0)]));
    }
    if texture != 0.0 {
        let soft = chain.softened(
            lightness,
            chain.gaussian((TEXTURE_SIGMA * chain.size().longer_side() as f64).max(0.3)),
        );
        let detail = chain.graph.sum(lightness, -1.0, soft);
        let spared =
            |share: f64| texture * (share - 0.5) / (1.0 + ((share - 0.5) / TEXTURE_EDGE).powi(2)).powf(0.75);
        let fine = chain.graph.curves(detail, [Curve::line(1.0, 0.5), Curve::sampled(spared)]);
        change = Some(change.map_or(fine, |middle| chain.graph.sum(middle, 1.0, fine)));
    }
    // From a change of lightness to a share of it, which fades out towards black and white.
    let weight = |lightness: f64| (1.0 - lightness.powi(5)) / (lightness + 0.12);
    let weights = chain.graph.curves(lightness, [Curve::sampled(weight)]);
    let share = chain.graph.product(weights, change.expect("an amount is not 0"));
    let gains = chain.graph.curves(share, [Curve::line(f64::from(GAMMA) * LOG2_E, 0.0), Curve::Exp2]);
    chain.amplify(gains);
    Ok(())
}
