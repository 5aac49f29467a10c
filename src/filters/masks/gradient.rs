//! `gradient`: a fade from one position to another.

use crate::filters::declare::prelude::*;

pub(crate) static SHAPE: ShapeKind = ShapeKind {
    name: "gradient",
    summary: "A fade from one position to another",
    definition: "`1 - s(t)`, where `t` runs from 0 at `from` to 1 at `to`.",
    example: "mask:gradient,from=0/10%,to=0/60%",
    params: shape_params![FROM, TO],
    check,
    figure,
};

pub(crate) const FROM: Param<Position> =
    Param::position("from", "From", "Where it begins to fade").required();
pub(crate) const TO: Param<Position> = Param::position("to", "To", "Where it has faded to 0").required();

fn check(shape: &Arguments) -> Result<()> {
    if shape.value(&FROM) == shape.value(&TO) {
        return Err(Error::usage("from and to must be different positions"));
    }
    Ok(())
}

fn figure(shape: &Arguments, source: Size, _: &ColourSpace) -> Figure {
    let ([x, y], [to_x, to_y]) = (shape.value(&FROM).in_pixels(source), shape.value(&TO).in_pixels(source));
    let (across, down) = (to_x - x, to_y - y);
    // Pixels and a percentage may name one place in some picture. The fade is then a hard, level edge.
    let [across, down] = if across.hypot(down) < 1e-3 { [0.0, 1e-3] } else { [across, down] };
    let [across, down] = [across, down].map(|part| part / (across * across + down * down));
    Figure::Drawn {
        field: Field::Ramp,
        to_field: Affine::shift(-x, -y).then(Affine { x: [across, down, 0.0], y: [-down, across, 0.0] }),
    }
}
