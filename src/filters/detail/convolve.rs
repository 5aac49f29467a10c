//! `convolve`: a matrix of the user's own.

use crate::filters::declare::prelude::*;
use crate::graph::Neighbourhood;

pub(crate) static FILTER: Filter = Filter {
    name: "convolve",
    label: "Custom matrix",
    group: Group::Detail,
    effect: Effect::Spatial,
    summary: "Weight each pixel's neighbours with your own matrix",
    definition: "A correlation with the matrix, over `divisor`.",
    example: "convolve:matrix=-2 -1 0 -1 1 1 0 1 2",
    params: &[MATRIX.any(), DIVISOR.any()],
    presentation: Presentation { also_called: &["custom filter", "kernel"], ..Presentation::PLAIN },
    check,
    lower: Lower::Direct(lower),
};

const MATRIX: Param<Vec<f64>> =
    Param::matrix("matrix", "Matrix", "The weights, row by row, with spaces between")
        .required()
        .start("0 -1 0 -1 5 -1 0 -1 0");
const DIVISOR: Param<f64> = Param::number(
    "divisor",
    "Divisor",
    "If left out: the sum of the matrix, or 1 if that is 0",
    Number::new(-1e9..=1e9, Unit::Plain).slider(1.0..=64.0),
);

fn check(step: &Arguments) -> Result<()> {
    if step.optional(&DIVISOR).is_some_and(|divisor| divisor.abs() < 1e-9) {
        return Err(Error::usage("divisor must not be 0"));
    }
    Ok(())
}

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let matrix = step.value(&MATRIX);
    let sum: f64 = matrix.iter().sum();
    // Decimals that cancel on paper leave a trace in binary.
    let cancels = sum.abs() <= 1e-12 * matrix.iter().map(|weight| weight.abs()).sum::<f64>();
    let divisor = step.optional(&DIVISOR).unwrap_or(if cancels { 1.0 } else { sum });
    // Seen from afar, a matrix fades to its overall gain.
    let strength = chain.scale().powi(2);
    let gain_at = |index: usize| if index == matrix.len() / 2 { (1.0 - strength) * sum } else { 0.0 };
    let weights = matrix
        .iter()
        .enumerate()
        .map(|(index, weight)| ((strength * weight + gain_at(index)) / divisor) as f32);
    chain.neighbourhood(Neighbourhood::Convolve {
        radius: matrix.len().isqrt() / 2,
        weights: weights.collect(),
    });
    Ok(())
}
