//! `reduce-noise`: shrinks the coefficients of the cosine transform that noise could account for.

use std::sync::Arc;

use crate::filters::declare::prelude::*;
use crate::graph::{Blur, Graph, Kernel, NodeId, Operation, Shrinkage, Table};
use crate::measure::noise::{Noise, OPPONENT, SCALES, band_of};

pub(crate) static FILTER: Filter = Filter {
    name: "reduce-noise",
    label: "Reduce noise",
    group: Group::Detail,
    effect: Effect::Spatial,
    summary: "Take out noise and colour blotches, and keep texture",
    definition: "The noise is measured from the picture, by tone, colour and coarseness. Overlapping blocks of 8 × 8 pixels then lose the waves that are no stronger than it, at full size and on three halved copies. Judge it at 100%.",
    example: "reduce-noise",
    params: &[LUMINANCE.any(), COLOUR.any(), DETAIL.any()],
    presentation: Presentation {
        also_called: &["noise reduction", "chroma noise", "high iso", "degrain"],
        example_picture: "noisy",
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Querying(lower),
};

const LUMINANCE: Param<f64> = Param::number(
    "luminance",
    "Luminance",
    "How much grain goes. If left out, what was measured, which is 0.5",
    SHARE,
);
const COLOUR: Param<f64> =
    Param::number("colour", "Colour", "The same for specks and blotches of colour", SHARE);
const DETAIL: Param<f64> =
    Param::amount("detail", "Detail", "Above 0 keeps more fine texture, and some grain with it");
const SHARE: Number = Number::new(0.0..=1.0, Unit::Fraction);

/// For each scale, the multiple of the noise at which a wave of brightness, or of colour, is halved.
const THRESHOLDS: [[f64; 2]; SCALES] = [[2.5, 3.25], [1.0, 2.1], [0.8, 1.8], [0.0, 1.6]];

fn lower(step: &Step, chain: &mut Chain, queries: &Queries) -> Result<()> {
    let strengths = [LUMINANCE, COLOUR].map(|param| 2.0 * step.optional(&param).unwrap_or(0.5));
    if strengths == [0.0; 2] {
        return Ok(());
    }
    let (noise, first, is_grey) = (queries.noise()?, chain.level() as usize, chain.is_grey());
    // A preview that is shrunk so far has averaged the noise away.
    if first >= SCALES {
        return Ok(());
    }
    if chain.has_holes() {
        let spread = chain.soft_copy(Blur::Gaussian { sigma: 3.0 });
        chain.take_colours(spread, true);
    }
    let (even, uneven) = evening(&noise);
    let [to_opponent, to_rgb] = [OPPONENT, [0, 1, 2].map(|c| OPPONENT.map(|row| row[c]))]
        .map(|rows| (!is_grey).then_some(PointOp::Matrix(rows)));
    let shrinkages = Vec::from_iter(
        (first..SCALES).map(|scale| shrinkage(&noise, scale, scale > first, strengths, step.value(&DETAIL))),
    );
    chain.as_seen(|graph, picture| {
        let opponent = graph.point(picture, [even].into_iter().chain(to_opponent).collect());
        let clean = cleaned(graph, opponent, &shrinkages);
        graph.point(clean, to_rgb.into_iter().chain([uneven]).collect())
    });
    Ok(())
}

/// The curves to values in which the noise is equally strong at every tone, and back.
fn evening(noise: &Noise) -> (PointOp, PointOp) {
    let evened = |value: f64| f64::from(noise.evened(value as f32));
    let (white, slopes) = (evened(1.0), [-evened(-1.0), evened(2.0) - evened(1.0)]);
    let there = Table::of(|value| evened(value) / white, slopes.map(|slope| slope / white));
    let back = Table { beyond: slopes.map(|slope| (white / slope) as f32), ..there.inverse() };
    (PointOp::Curve(Curve::for_all_channels(there)), PointOp::Curve(Curve::for_all_channels(back)))
}

/// Blotches that are wider than a block go first, on a copy of half the size.
fn cleaned(graph: &mut Graph, mut picture: NodeId, shrinkages: &[Arc<Shrinkage>]) -> NodeId {
    let size = graph[picture].shape.size;
    if shrinkages.len() > 1 && size.width.min(size.height) >= 16 {
        let half = graph.resize(picture, size.at_level(1), Kernel::CatmullRom);
        let clean = cleaned(graph, half, &shrinkages[1..]);
        let change = graph.sum(clean, -1.0, half);
        let change = graph.resize(change, size, Kernel::CatmullRom);
        picture = graph.sum(picture, 1.0, change);
    }
    graph.alike(picture, Operation::Shrinkage(shrinkages[0].clone()))
}

fn shrinkage(
    noise: &Noise,
    scale: usize,
    is_reduced: bool,
    strengths: [f64; 2],
    detail: f64,
) -> Arc<Shrinkage> {
    let mut shrinkage = Shrinkage { sensitivity: [[0.0; 64]; 3], removal: [[0.0; 64]; 3], is_reduced };
    for channel in 0..3 {
        let (strength, threshold) = (strengths[channel.min(1)], THRESHOLDS[scale][channel.min(1)]);
        let detail = if channel == 0 { detail } else { 0.0 };
        for index in 1..64 {
            // A fine wave is less likely to be the picture's own than a coarse one.
            let frequency = f64::hypot((index % 8) as f64, (index / 8) as f64);
            let tilt = if scale == 0 { 0.45 + 0.11 * frequency * (1.0 - 0.4 * detail) } else { 1.0 };
            let sigma = f64::from(noise.sigmas[scale][channel][band_of(index)] / noise.evened(1.0));
            let limit = sigma * threshold.max(1.0) * tilt * (0.5 + 0.5 * strength.max(1.0).powi(2)) + 1e-6;
            shrinkage.sensitivity[channel][index] = limit.powi(-2) as f32;
            // Less than the measured strength leaves an even share of the grain, which looks better than specks of it.
            shrinkage.removal[channel][index] =
                (strength.min(1.0) * threshold.min(1.0) * (1.0 - 0.4 * detail.max(0.0))) as f32;
        }
    }
    Arc::new(shrinkage)
}
