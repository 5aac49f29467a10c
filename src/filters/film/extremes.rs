//! The print of `negative:measure=extremes`, which stretches each layer between its own black and white.
//! Finished pictures depend on every number here.

use std::f64::consts::LOG2_10;

use super::settings::{BASE, BLACK, CONTRAST, EXPOSURE, WHITE};
use crate::filters::declare::prelude::*;
use crate::graph::Table;

/// The share of pixels at each end that may be dust, scratches or grain.
const STRAYS: f64 = 0.001;
const DIMMEST_LIGHT: f64 = 1e-5;
const FILM_GAMMA: f64 = 0.6;
/// Limits on the stops from black to white, so that a thin or a dense frame still prints well.
const SCENE_STOPS: (f64, f64) = (5.0, 9.0);
/// The light that `white` is given before the roll-off, where the roll-off begins, and where it
/// has reached 1.
const PEAK: f64 = 1.25;
const KNEE: f64 = 0.55;
const SHOULDER_END: f64 = 4.0;
/// Contrast pivots about this light.
const MIDDLE_GREY: f64 = 0.18;

fn light_of(colour: [f64; 3], chain: &Chain) -> [f64; 3] {
    chain.colour().transfer().light_of(colour).map(|light| light.max(DIMMEST_LIGHT))
}

/// The step with all that it leaves out measured.
pub(super) fn fill(step: &Step, chain: &Chain, queries: &Queries) -> Result<Step> {
    // Rounded, so that the values read well in a recipe and give there what they give here.
    let rounded = |value: f64| (value * 1e5).round() / 1e5;
    let (densest, clearest) = queries.histogram()?.extremes(STRAYS);
    let base = step.optional(&BASE).unwrap_or(clearest.map(|v| rounded(v.clamp(0.0, 1.0))));
    let density = |colour| {
        let (base, light) = (light_of(base, chain), light_of(colour, chain));
        [0, 1, 2].map(|c| rounded((base[c] / light[c]).log10().clamp(-5.0, 5.0)))
    };
    // A base that was picked is the truest black, and a blank frame still needs some range.
    const LEAST_RANGE: f64 = 0.05;
    let measured_black = if step.optional(&BASE).is_some() { [0.0; 3] } else { density(clearest) };
    let mut black = step.optional(&BLACK).unwrap_or(measured_black);
    let white = step.optional(&WHITE).unwrap_or_else(|| {
        let measured = density(densest);
        [0, 1, 2].map(|c| rounded(measured[c].max(black[c] + LEAST_RANGE).min(6.0)))
    });
    if step.optional(&BLACK).is_none() {
        black = [0, 1, 2].map(|c| rounded(black[c].min(white[c] - LEAST_RANGE).max(-6.0)));
    }
    let mut filled = step.clone();
    for (param, value) in [(BASE, base), (BLACK, black), (WHITE, white)] {
        filled.set(param.name, Value::Triple(value))?;
    }
    filled.check().map(|()| filled)
}

pub(super) fn print(step: &Step, chain: &mut Chain) -> Result<()> {
    let [Some(base), Some(black), Some(white)] = [BASE, BLACK, WHITE].map(|param| step.optional(&param))
    else {
        return Ok(());
    };
    let base = light_of(base, chain);
    let log_light = |density: [f64; 3]| [0, 1, 2].map(|c| base[c].log2() - density[c] * LOG2_10);
    let density_range = (0..3).map(|c| white[c] - black[c]).sum::<f64>() / 3.0;
    let stops = (density_range * LOG2_10 / FILM_GAMMA).clamp(SCENE_STOPS.0, SCENE_STOPS.1);
    // From 0..1 between black and white to the logarithm of the print's light.
    let contrast = 1.0 + step.value(&CONTRAST);
    let at_black =
        MIDDLE_GREY.log2() + contrast * (PEAK.log2() - stops + step.value(&EXPOSURE) - MIDDLE_GREY.log2());
    let shoulder = Table::of(|x| roll_off(x * SHOULDER_END), [0.0; 2]);
    chain.in_linear_light(vec![
        Curve::Clamp { low: [DIMMEST_LIGHT as f32; 3], high: [f32::MAX; 3] },
        Curve::Log2,
        Curve::stretch(log_light(black), log_light(white)),
        Curve::line(contrast * stops, at_black),
        Curve::Exp2,
        // Taking away the light of `black` gives the print a toe, and true black.
        Curve::line(1.0 / SHOULDER_END, -at_black.exp2() / SHOULDER_END),
        Curve::Table([shoulder.clone(), shoulder.clone(), shoulder].into()),
    ]);
    Ok(())
}

fn roll_off(light: f64) -> f64 {
    if light < KNEE { light } else { KNEE + (1.0 - KNEE) * ((light - KNEE) / (1.0 - KNEE)).tanh() }
}
