//! `dehaze`: takes the air's own light out of a picture, or adds more.

use std::sync::Arc;

use crate::filters::declare::prelude::*;
use crate::graph::math::eased;
use crate::measure::local;

pub(crate) static FILTER: Filter = Filter {
    name: "dehaze",
    label: "Dehaze",
    group: Group::Tone,
    effect: Effect::Spatial,
    summary: "Cut through haze, or add it",
    definition: "In linear light, `(v - haze) / t + haze`. The haze's colour and the share `t` of each pixel that came through it are measured by the dark channel, and follow the picture's edges. A pale sky is spared.",
    example: "dehaze:0.8",
    params: &[AMOUNT.any()],
    presentation: Presentation {
        also_called: &["haze removal", "mist", "fog", "clear view"],
        example_picture: "hazy",
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Querying(lower),
};

const AMOUNT: Param<f64> =
    Param::amount("amount", "Amount", "Above 0 removes haze, below adds it").start("0.3");

fn lower(step: &Step, chain: &mut Chain, queries: &Queries) -> Result<()> {
    let amount = step.value(&AMOUNT);
    if amount == 0.0 {
        return Ok(());
    }
    let guide = queries.guide(local::SIDE)?;
    let measured = guide.memo.get("haze", || {
        let haze = local::haze(&guide.copy);
        (haze.light, Arc::new(haze.veil))
    });
    let (light, lightness) = (measured.0, chain.lightness());
    let veil = guide.slice(measured.1.clone(), chain, lightness);
    let gain = |veil: f64| {
        if amount < 0.0 {
            return 1.0 + amount * (0.3 + 0.45 * veil);
        }
        // What is nearly all haze is sky, where there is nothing to find but noise.
        1.0 / (1.0 - amount * veil * (1.0 - 0.55 * eased((veil - 0.35) / 0.65)))
    };
    let gains = chain.graph.curves(veil, [Curve::sampled(gain)]);
    chain.in_linear_light(vec![Curve::Line { scale: [1.0; 3], offset: light.map(|each| -each) }]);
    chain.amplify(gains);
    chain.in_linear_light(vec![Curve::Line { scale: [1.0; 3], offset: light }]);
    Ok(())
}
