//! `crop`: a rectangle, given outright or about the centre.

use std::ops::Range;

use crate::base::error::Kind;
use crate::base::geometry::{Axis, MAX_SIDE, Rect};
use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "crop",
    label: "Crop",
    group: Group::Geometry,
    effect: Effect::Framing,
    summary: "Cut away the edges",
    definition: "The rectangle is cut to the picture; it is an error if nothing is left. `aspect` and `margin` crop about the centre instead, which suits a folder of mixed sizes.",
    example: "crop:aspect=1:1,margin=10",
    params: &[X.any(), Y.any(), WIDTH.any(), HEIGHT.any(), ASPECT.any(), MARGIN.any()],
    presentation: Presentation {
        also_called: &["trim", "cut"],
        tool: Some(Tool::CropFrame),
        suggested: Some(0),
        shows,
        ..Presentation::PLAIN
    },
    check,
    lower: Lower::Direct(lower),
};

const X: Param<f64> = Param::number("x", "Left", "The first column", POSITION).default("0").along(Axis::X);
const Y: Param<f64> = Param::number("y", "Top", "The first row", POSITION).default("0").along(Axis::Y);
const WIDTH: Param<f64> =
    Param::number("width", "Width", "If left out: to the right edge", LENGTH).along(Axis::X);
const HEIGHT: Param<f64> =
    Param::number("height", "Height", "If left out: to the bottom edge", LENGTH).along(Axis::Y);
pub(crate) const ASPECT: Param<[f64; 2]> =
    Param::aspect("aspect", "Aspect", "The shape to cut to").excludes(OUTRIGHT);
const MARGIN: Param<f64> = Param::number(
    "margin",
    "Margin",
    "The percentage cut from each edge",
    Number::new(0.0..=49.9, Unit::Percent).slider(0.0..=25.0),
)
.start("0")
.excludes(OUTRIGHT);
const OUTRIGHT: &[&str] = &["x", "y", "width", "height"];
const POSITION: Number =
    Number::new(-(MAX_SIDE as f64)..=MAX_SIDE as f64, Unit::Pixels).slider(0.0..=10_000.0).whole();
const LENGTH: Number = Number::new(1.0..=1e9, Unit::Pixels).slider(1.0..=10_000.0).whole();

fn check(step: &Arguments) -> Result<()> {
    if step.given().next().is_none() {
        return Err(Error::usage("give x, y, width and height, or aspect or margin"));
    }
    Ok(())
}

/// A crop is either a rectangle or a shape about the centre. The other kind's controls are noise.
fn shows(step: &Step, param: &Param) -> bool {
    OUTRIGHT.contains(&param.name) != is_centred(step)
}

/// The step that keeps this rectangle.
pub(crate) fn keeping(rect: Rect) -> Result<Step> {
    let mut step = Step::new(&FILTER);
    for (param, pixels) in [(X, rect.x), (Y, rect.y), (WIDTH, rect.width), (HEIGHT, rect.height)] {
        step.set(param.name, Value::Number(pixels as f64))?;
    }
    Ok(step)
}

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    chain.crop(kept(step, chain.size())?);
    Ok(())
}

/// What a crop step keeps of a picture of this size.
pub(crate) fn kept(step: &Step, size: Size) -> Result<Rect> {
    if is_centred(step) {
        return Ok(centred(step, size));
    }
    let columns = span(step.value(&X), step.optional(&WIDTH), size.width);
    let rows = span(step.value(&Y), step.optional(&HEIGHT), size.height);
    let rect = Rect::spanning(columns, rows);
    if rect.area() == 0 {
        return Err(Error::new(
            Kind::Unsuitable,
            format!("nothing is left, as the rectangle lies outside the {size} picture"),
        ));
    }
    Ok(rect)
}

fn is_centred(step: &Step) -> bool {
    step.optional(&ASPECT).is_some() || step.optional(&MARGIN).is_some()
}

/// The pixels from `start`, cut to a side of `limit` pixels.
fn span(start: f64, length: Option<f64>, limit: usize) -> Range<usize> {
    let end = length.map_or(f64::MAX, |length| start + length);
    start.clamp(0.0, limit as f64) as usize..end.clamp(0.0, limit as f64) as usize
}

fn centred(step: &Step, size: Size) -> Rect {
    let share = 1.0 - step.optional(&MARGIN).unwrap_or(0.0) / 50.0;
    let (mut width, mut height) = (size.width as f64 * share, size.height as f64 * share);
    if let Some([across, down]) = step.optional(&ASPECT) {
        (width, height) = (width.min(height * across / down), height.min(width * down / across));
    }
    let (width, height) = ((width.round() as usize).max(1), (height.round() as usize).max(1));
    Rect::new((size.width - width) / 2, (size.height - height) / 2, width, height)
}
