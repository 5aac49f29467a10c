//! `rotate`: quarter turns, and straightening.

use crate::base::geometry::Orientation;
use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "rotate",
    label: "Rotate",
    group: Group::Geometry,
    effect: Effect::Framing,
    summary: "Turn or straighten the picture",
    definition: "Quarter turns are lossless. Any other angle is bicubic about the centre, with colour weighted by alpha, and is cropped to the largest upright rectangle unless it is to `expand`.",
    example: "rotate:8",
    params: &[DEGREES.any(), EXPAND.any()],
    presentation: Presentation {
        also_called: &["straighten", "turn", "horizon"],
        tool: Some(Tool::CropAngle),
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const DEGREES: Param<f64> = Param::number(
    "degrees",
    "Angle",
    "Clockwise",
    Number::new(-360.0..=360.0, Unit::Degrees).slider(-180.0..=180.0),
)
.required()
.start("0");

const EXPAND: Param<bool> =
    Param::switch("expand", "Keep the corners", "Keeps the whole picture, on transparency").default("false");

/// The step that turns a picture clockwise by this angle.
pub(crate) fn by(degrees: f64) -> Result<Step> {
    let mut step = Step::new(&FILTER);
    step.set(DEGREES.name, Value::Number(degrees))?;
    Ok(step)
}

pub(crate) fn degrees_of(step: &Step) -> f64 {
    step.optional(&DEGREES).unwrap_or(0.0)
}

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let degrees = step.value(&DEGREES);
    if degrees % 90.0 == 0.0 {
        let exif = [1, 6, 3, 8][(degrees / 90.0).rem_euclid(4.0) as usize];
        chain.orient(Orientation::from_exif(exif));
        return Ok(());
    }
    let old = chain.size();
    if step.value(&EXPAND) {
        let new = outer_size(old, degrees).within_limits()?;
        let rim = chain.surround_with_transparency();
        chain.warp(turning(degrees, old.centre().map(|along| along + rim), new), new);
    } else {
        let new = upright_size(old, degrees);
        chain.warp(turning(degrees, old.centre(), new), new);
    }
    Ok(())
}

/// The map back from a picture of this size that was turned clockwise about `centre`, which is its middle.
pub(crate) fn turning(degrees: f64, centre: [f64; 2], size: Size) -> Affine {
    let ((sin, cos), [x, y]) = (degrees.to_radians().sin_cos(), size.centre());
    Affine::shift(-x, -y)
        .then(Affine { x: [cos, sin, 0.0], y: [-sin, cos, 0.0] })
        .then(Affine::shift(centre[0], centre[1]))
}

/// The upright rectangle round a picture that is turned by this angle.
fn outer_size(size: Size, degrees: f64) -> Size {
    let ((sin, cos), [width, height]) = (degrees.to_radians().sin_cos(), size.sides());
    let side = |along: f64, across: f64| (along * cos.abs() + across * sin.abs() - 1e-6).ceil() as usize;
    Size::new(side(width, height), side(height, width))
}

/// Whether the step leaves the picture larger than [`upright_size`].
pub(crate) fn expands(step: &Step) -> bool {
    step.optional(&EXPAND) == Some(true)
}

/// The largest upright rectangle inside a picture that is turned by this angle.
pub(crate) fn upright_size(size: Size, degrees: f64) -> Size {
    let (width, height) = (size.width as f64, size.height as f64);
    let (sin, cos) = (degrees.to_radians().sin().abs(), degrees.to_radians().cos().abs());
    let (short, long) = (width.min(height), width.max(height));
    let (across, down) = if short <= 2.0 * sin * cos * long + 1e-6 {
        // Only two corners touch, on the long sides.
        let (a, b) = (short / (2.0 * sin), short / (2.0 * cos));
        if width >= height { (a, b) } else { (b, a) }
    } else {
        let determinant = cos * cos - sin * sin;
        ((width * cos - height * sin) / determinant, (height * cos - width * sin) / determinant)
    };
    let whole = |side: f64| ((side + 1e-6).min(long) as usize).max(1);
    Size::new(whole(across), whole(down))
}
