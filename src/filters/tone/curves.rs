//! `curves`: a smooth tone curve that never overshoots its points.

use crate::filters::declare::channel::{CHANNEL, channel_of, per_channel};
use crate::filters::declare::prelude::*;
use crate::graph::Table;

pub(crate) static FILTER: Filter = Filter {
    name: "curves",
    label: "Curves",
    group: Group::Tone,
    effect: Effect::Tone,
    summary: "Shape the tones with a curve",
    definition: "A monotone cubic (PCHIP) through the points. It is level beyond the first and the last, unless they lie at 0 and 1.",
    example: "curves:points=0/0 0.25/0.15 0.7/0.85 1/1",
    params: &[POINTS.any(), CHANNEL.any(), RED.any(), GREEN.any(), BLUE.any()],
    presentation: Presentation {
        also_called: &["tone curve", "gradation"],
        suggested: Some(3),
        graph: Some(CardGraph::Curves),
        // The graph's tabs have the rest, and make `channel` needless for a new edit.
        shows: |step, param| param.name == CHANNEL.name && channel_of(step).is_some(),
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const POINTS: Param<Vec<[f64; 2]>> =
    Param::points("points", "Curve", "The points that the curve passes through").default("0/0 1/1");

const RED: Param<Vec<[f64; 2]>> =
    Param::points("red", "Red", "A further curve for red, after `points`; it makes a grey picture RGB");
const GREEN: Param<Vec<[f64; 2]>> = Param::points("green", "Green", "The same for green");
const BLUE: Param<Vec<[f64; 2]>> = Param::points("blue", "Blue", "The same for blue");

/// The curve of all channels, and then those of each.
pub(crate) static CURVES: [Param<Vec<[f64; 2]>>; 4] = [POINTS, RED, GREEN, BLUE];

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let identity = Table { samples: vec![0.0, 1.0], beyond: [1.0; 2] };
    let tables = per_channel(step, chain, table(&step.value(&POINTS)), identity.clone());
    chain.curve(Curve::Table(tables.into()));
    let further = [RED, GREEN, BLUE].map(|param| step.optional(&param));
    if further.iter().any(Option::is_some) {
        chain.require_rgb();
        chain.curve(Curve::Table(
            further.map(|points| points.map_or(identity.clone(), |points| table(&points))).into(),
        ));
    }
    Ok(())
}

fn table(points: &[[f64; 2]]) -> Table {
    let spline = Spline::through(points);
    let last = points.len() - 1;
    let carried_on =
        |index: usize, end: f64| if points[index][0] == end { spline.slopes[index] } else { 0.0 };
    Table::of(|x| spline.at(x), [carried_on(0, 0.0), carried_on(last, 1.0)])
}

pub(crate) struct Spline<'a> {
    points: &'a [[f64; 2]],
    slopes: Vec<f64>,
}

impl<'a> Spline<'a> {
    /// Through two or more points, sorted by x. The slopes are Fritsch and Butland's.
    pub fn through(points: &'a [[f64; 2]]) -> Self {
        let span = |pair: &[[f64; 2]]| {
            let width = pair[1][0] - pair[0][0];
            (width, (pair[1][1] - pair[0][1]) / width)
        };
        let spans: Vec<(f64, f64)> = points.windows(2).map(span).collect();
        let inner = spans.windows(2).map(|pair| {
            let [(w0, s0), (w1, s1)] = [pair[0], pair[1]];
            if s0 * s1 > 0.0 { 3.0 * (w0 + w1) / ((2.0 * w1 + w0) / s0 + (w1 + 2.0 * w0) / s1) } else { 0.0 }
        });
        let end = |(w0, s0): (f64, f64), (w1, s1): (f64, f64)| {
            let slope = ((2.0 * w0 + w1) * s0 - w0 * s1) / (w0 + w1);
            slope.max((3.0 * s0).min(0.0)).min((3.0 * s0).max(0.0))
        };
        let last = spans.len() - 1;
        let (opening, closing) =
            (end(spans[0], spans[last.min(1)]), end(spans[last], spans[last.saturating_sub(1)]));
        Self { points, slopes: [opening].into_iter().chain(inner).chain([closing]).collect() }
    }

    pub fn at(&self, x: f64) -> f64 {
        let index = self.points.partition_point(|point| point[0] <= x).clamp(1, self.points.len() - 1) - 1;
        let ([x0, y0], [x1, y1]) = (self.points[index], self.points[index + 1]);
        let t = ((x - x0) / (x1 - x0)).clamp(0.0, 1.0);
        let bend = (1.0 - t) * self.slopes[index] - t * self.slopes[index + 1];
        y0 + (y1 - y0) * t * t * (3.0 - 2.0 * t) + (x1 - x0) * t * (1.0 - t) * bend
    }
}
