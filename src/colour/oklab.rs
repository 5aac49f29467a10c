//! Ottosson's Oklab, in which a colour's lightness, chroma and hue can each change without the others.

use super::profile::Profile;
use super::space::ColourSpace;
use crate::base::matrix::{self, Matrix};
use crate::graph::{Curve, PointOp};

const SRGB_TO_CONES: Matrix = [
    [0.4122214708, 0.5363325363, 0.0514459929],
    [0.2119034982, 0.6806995451, 0.1073969566],
    [0.0883024619, 0.2817188376, 0.6299787005],
];
const ROOTS_TO_LAB: Matrix = [
    [0.2104542553, 0.7936177850, -0.0040720468],
    [1.9779984951, -2.4285922050, 0.4505937099],
    [0.0259040371, 0.7827717662, -0.8086757660],
];

/// The operations that apply `change` in Oklab to the linear light of a space.
pub(crate) fn around(change: PointOp, space: &ColourSpace) -> Vec<PointOp> {
    let to_cones = matrix::chained(space.to_linear_srgb(), SRGB_TO_CONES);
    let times = |matrix| PointOp::Matrix(matrix::narrowed(matrix));
    vec![
        times(to_cones),
        PointOp::Curve(Curve::gamma(1.0 / 3.0)),
        times(ROOTS_TO_LAB),
        change,
        times(matrix::inverse(ROOTS_TO_LAB)),
        PointOp::Curve(Curve::gamma(3.0)),
        times(matrix::inverse(to_cones)),
    ]
}

pub(crate) fn of_srgb(colour: [f64; 3]) -> [f64; 3] {
    let cones = matrix::apply(SRGB_TO_CONES, Profile::srgb().transfer().light_of(colour));
    matrix::apply(ROOTS_TO_LAB, cones.map(f64::cbrt))
}
