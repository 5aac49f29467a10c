//! `colour`: one colour, in sun or shade.

use crate::filters::declare::prelude::*;

pub(crate) static SHAPE: ShapeKind = ShapeKind {
    name: "colour",
    summary: "One colour, in sun or shade",
    definition: "Colours are compared as directions in RGB, so their lightness does not count. It is 1 up to an angle of half `range` from `colour`, in radians, and falls to 0 at `range`.",
    example: "mask:colour,colour=0.95 0.6 0.4,range=0.3",
    params: shape_params![COLOUR, RANGE],
    check: any_combination,
    figure,
};

pub(crate) const COLOUR: Param<[f64; 3]> = Param::colour(
    "colour",
    "Colour",
    "As the step's input holds it",
    Eyedropper { target: "the colour to select", needs_whole_picture: false },
)
.required();
pub(crate) const RANGE: Param<f64> = Param::number(
    "range",
    "Range",
    "How different a colour may be",
    Number::new(0.001..=3.0, Unit::Plain).slider(0.02..=1.0),
)
.default("0.2");

fn figure(shape: &Arguments, _: Size, colour: &ColourSpace) -> Figure {
    let is_linear = colour.is_linear();
    let hue = Field::hue_of(shape.value(&COLOUR).map(|value| value as f32), is_linear);
    let field = Field::Hue { hue, is_linear, steepness: steepness(shape.value(&RANGE) / 2.0) };
    Figure::Drawn { field, to_field: Affine::IDENTITY }
}
