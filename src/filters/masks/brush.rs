//! `brush`: a painted stroke.

use std::sync::Arc;

use crate::filters::declare::prelude::*;

pub(crate) static SHAPE: ShapeKind = ShapeKind {
    name: "brush",
    summary: "A painted stroke",
    definition: "`s((1 - d) / feather)`, where `d` is the distance to the line through the points, over `radius`.",
    example: "mask:brush,points=10%/70% 35%/35% 60%/55% 90%/25%,radius=7%",
    params: shape_params![POINTS, RADIUS, FEATHER],
    check: any_combination,
    figure,
};

pub(crate) const POINTS: Param<Arc<[Position]>> =
    Param::positions("points", "Points", "The path of the stroke; one point is a dab", 1).required();
pub(crate) const RADIUS: Param<Length> =
    Param::length("radius", "Radius", "Half the width of the stroke", false).required();
pub(crate) const FEATHER: Param<f64> = Param::number(
    "feather",
    "Feather",
    "The share of the radius over which it fades; 0 is a hard edge",
    Number::new(0.0..=1.0, Unit::Fraction),
)
.default("0.5");

fn figure(shape: &Arguments, source: Size, _: &ColourSpace) -> Figure {
    let (line, to_field) = line_through(&*shape.value(&POINTS), source);
    let radius = shape.value(&RADIUS).in_pixels(source).max(1e-3) as f32;
    Figure::Drawn {
        field: Field::Stroke { line, radius, steepness: steepness(shape.value(&FEATHER)) },
        to_field,
    }
}
