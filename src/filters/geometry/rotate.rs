//! `rotate`: quarter turns, and straightening.

use crate::base::geometry::Orientation;
use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "rotate",
    label: "Rotate",
    group: Group::Geometry,
    effect: Effect::Framing,
    summary: "Turn or straighten the picture",
    definition: "Quarter turns are lossless. Any other angle is bicubic about the centre, with colour weighted by alpha, and is cropped to the largest upright rectangle.",
    example: "rotate:8",
    params: &[DEGREES.any()],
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
    let (old, new) = (chain.size(), upright_size(chain.size(), degrees));
    let (sin, cos) = degrees.to_radians().sin_cos();
    let to_input = Affine::shift(new.width as f64 / -2.0, new.height as f64 / -2.0)
        .then(Affine { x: [cos, sin, 0.0], y: [-sin, cos, 0.0] })
        .then(Affine::shift(old.width as f64 / 2.0, old.height as f64 / 2.0));
    chain.rotate(to_input, new);
    Ok(())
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
