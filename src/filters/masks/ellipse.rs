//! `ellipse`: a soft oval.

use crate::filters::declare::prelude::*;

pub(crate) static SHAPE: ShapeKind = ShapeKind {
    name: "ellipse",
    summary: "A soft oval",
    definition: "`s((1 - d) / feather)`, where `d` is 0 at the centre and 1 on the outline.",
    example: "mask:ellipse,centre=55%/45%,radius=35%/15%,angle=20",
    params: shape_params![CENTRE, RADIUS, ANGLE, FEATHER],
    check: any_combination,
    figure,
};

pub(crate) const CENTRE: Param<Position> = Param::position("centre", "Centre", "Its middle").required();
pub(crate) const RADIUS: Param<[Length; 2]> =
    Param::radii("radius", "Radius", "From the centre to the outline").required();
pub(crate) const ANGLE: Param<f64> =
    Param::number("angle", "Angle", "Clockwise, in degrees", Number::new(-360.0..=360.0, Unit::Degrees))
        .default("0");
pub(crate) const FEATHER: Param<f64> = Param::number(
    "feather",
    "Feather",
    "The share of the radius over which it fades; 0 is a hard edge",
    Number::new(0.0..=1.0, Unit::Fraction),
)
.default("0.5");

fn figure(shape: &Arguments, source: Size, _: &ColourSpace) -> Figure {
    let [x, y] = shape.value(&CENTRE).in_pixels(source);
    let [across, down] = shape.value(&RADIUS).map(|radius| radius.in_pixels(source).max(1e-3));
    let (sin, cos) = shape.value(&ANGLE).to_radians().sin_cos();
    let to_field = Affine::shift(-x, -y)
        .then(Affine { x: [cos, sin, 0.0], y: [-sin, cos, 0.0] })
        .then(Affine::scale(1.0 / across, 1.0 / down));
    Figure::Drawn { field: Field::Disc { steepness: steepness(shape.value(&FEATHER)) }, to_field }
}
