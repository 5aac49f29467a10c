//! `luminance`: a range of tones.

use crate::filters::declare::prelude::*;
use crate::filters::declare::shape::MaskShape;

pub(crate) static SHAPE: ShapeKind = ShapeKind {
    name: "luminance",
    summary: "A range of tones",
    definition: "`s(1 - e / feather)`, where `e` is how far the luma of the step's input lies outside the range.",
    example: "mask:luminance,low=0.55",
    params: shape_params![LOW, HIGH, FEATHER],
    check,
    figure,
};

pub(crate) const LOW: Param<f64> =
    Param::number("low", "From", "The darkest luma that is wholly inside", LUMA).default("0");
pub(crate) const HIGH: Param<f64> =
    Param::number("high", "To", "The lightest luma that is wholly inside", LUMA).default("1");
pub(crate) const FEATHER: Param<f64> = Param::number(
    "feather",
    "Feather",
    "How far beyond the range it fades; 0 is a hard edge",
    Number::new(0.0..=1.0, Unit::Plain),
)
.default("0.1");
/// Floats may lie beyond 0 and 1.
const LUMA: Number = Number::new(-1e6..=1e6, Unit::Plain).slider(0.0..=1.0);
/// A luma that equals an end of the range must not miss it by a rounding error.
const SLACK: f64 = 3e-7;

/// A shape that is 1 everywhere, for others to be taken from.
pub(crate) fn whole_picture() -> MaskShape {
    let mut shape = MaskShape::new(&SHAPE);
    shape.put(&LOW, *LUMA.range.start());
    shape.put(&HIGH, *LUMA.range.end());
    shape
}

fn check(shape: &Arguments) -> Result<()> {
    if shape.value(&LOW) > shape.value(&HIGH) {
        return Err(Error::usage("low must not be above high"));
    }
    Ok(())
}

fn figure(shape: &Arguments, _: Size, _: &ColourSpace) -> Figure {
    let (low, high) = ((shape.value(&LOW) - SLACK) as f32, (shape.value(&HIGH) + SLACK) as f32);
    let field = Field::Luma { low, high, steepness: steepness(shape.value(&FEATHER)) };
    Figure::Drawn { field, to_field: Affine::IDENTITY }
}
