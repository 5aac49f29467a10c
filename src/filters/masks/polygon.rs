//! `polygon`: the inside of an outline.

use std::sync::Arc;

use crate::filters::declare::prelude::*;

pub(crate) static SHAPE: ShapeKind = ShapeKind {
    name: "polygon",
    summary: "The inside of an outline",
    definition: "`s(d / feather)` at a distance `d` inside the outline, and 0 outside. Where the outline crosses itself, all that it winds round is inside.",
    example: "mask:polygon,points=15%/15% 85%/25% 55%/50% 70%/90% 20%/70%,feather=3%",
    params: shape_params![POINTS, FEATHER],
    check: any_combination,
    figure,
};

pub(crate) const POINTS: Param<Arc<[Position]>> =
    Param::positions("points", "Points", "The corners; the last is joined to the first", 3).required();
pub(crate) const FEATHER: Param<Length> =
    Param::length("feather", "Feather", "How far inwards it fades; 0 is a hard edge", true).default("0");

fn figure(shape: &Arguments, source: Size, _: &ColourSpace) -> Figure {
    let corners = shape.value(&POINTS);
    let (line, to_field) = line_through(corners.iter().chain(&corners[..1]), source);
    let steepness = steepness(shape.value(&FEATHER).in_pixels(source));
    Figure::Drawn { field: Field::Polygon { line, steepness }, to_field }
}
