//! `levels`: black point, white point and gamma.

use crate::filters::declare::channel::{CHANNEL, per_channel};
use crate::filters::declare::prelude::*;
use crate::graph::Power;

pub(crate) static FILTER: Filter = Filter {
    name: "levels",
    label: "Levels",
    group: Group::Tone,
    effect: Effect::Tone,
    summary: "Set the black point, white point and midtones",
    definition: "`clamp((v - black) / (white - black)) ^ (1 / gamma)`.",
    example: "levels:black=0.1,white=0.85,gamma=1.3",
    params: &[BLACK.any(), WHITE.any(), GAMMA.any(), CHANNEL.any()],
    presentation: Presentation {
        also_called: &["black point", "white point", "gamma"],
        graph: Some(CardGraph::Levels),
        ..Presentation::PLAIN
    },
    check,
    lower: Lower::Direct(lower),
};

pub(crate) const BLACK: Param<f64> =
    Param::number("black", "Black", "The value that becomes black", POINT).default("0");
pub(crate) const WHITE: Param<f64> =
    Param::number("white", "White", "The value that becomes white", POINT).default("1");
pub(crate) const GAMMA: Param<f64> = Param::number(
    "gamma",
    "Midtones",
    "Above 1 lightens the midtones",
    Number::new(0.01..=100.0, Unit::Plain).slider(0.2..=5.0).logarithmic(),
)
.default("1");
const POINT: Number = Number::new(-1e6..=1e6, Unit::Plain).slider(0.0..=1.0);

fn check(step: &Arguments) -> Result<()> {
    if step.value(&WHITE) - step.value(&BLACK) < 1e-9 {
        return Err(Error::usage("white must be above black"));
    }
    Ok(())
}

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let mut each = |chosen: f64, other: f64| per_channel(step, chain, chosen, other);
    let (black, white) = (each(step.value(&BLACK), 0.0), each(step.value(&WHITE), 1.0));
    let (low, high) = (each(0.0, f64::NEG_INFINITY), each(1.0, f64::INFINITY));
    let exponents = each(1.0 / step.value(&GAMMA), 1.0);
    chain.curve(Curve::stretch(black, white));
    chain.curve(Curve::Clamp { low: low.map(|v| v as f32), high: high.map(|v| v as f32) });
    if exponents != [1.0; 3] {
        chain.curve(Curve::Power([0, 1, 2].map(|c| midtones(exponents[c], black[c], white[c]))));
    }
    Ok(())
}

/// Rounding can leave the black point a hair above 0, which a root would lift to a visible grey. So
/// what is within rounding of it counts as black.
fn midtones(exponent: f64, black: f64, white: f64) -> Power {
    if exponent >= 1.0 || black == 0.0 {
        return Power::gamma(exponent);
    }
    let rounding = 2.0 * f64::from(f32::EPSILON) * black.abs().max(0.5) / (white - black);
    Power { knee: rounding.min(0.5) as f32, slope: 0.0, ..Power::gamma(exponent) }
}
