//! `crop`: a rectangle, given outright or about the centre.

use crate::base::geometry::{MAX_SIDE, Rect, Size};
use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "crop",
    label: "Crop",
    group: Group::Geometry,
    summary: "Cut away the edges",
    definition: "The rectangle is cut to the picture; it is an error if nothing is left. `aspect` and `margin` crop about the centre instead, which suits a folder of mixed sizes.",
    example: "crop:aspect=1:1,margin=10",
    params: &[
        Param::number("x", "Left", "The first column", POSITION).default("0"),
        Param::number("y", "Top", "The first row", POSITION).default("0"),
        Param::number("width", "Width", "If left out: to the right edge", LENGTH),
        Param::number("height", "Height", "If left out: to the bottom edge", LENGTH),
        Param::new("aspect", "Aspect", "The shape to cut to", Kind::Aspect).excludes(OUTRIGHT),
        Param::number("margin", "Margin", "The percentage cut from each edge", MARGIN)
            .start("0")
            .excludes(OUTRIGHT),
    ],
    check,
    lower: Lower::Direct(lower),
};

const OUTRIGHT: &[&str] = &["x", "y", "width", "height"];
const POSITION: Number =
    Number::new(-(MAX_SIDE as f64)..=MAX_SIDE as f64, Unit::Pixels).slider(0.0..=10_000.0).whole();
const LENGTH: Number = Number::new(1.0..=1e9, Unit::Pixels).slider(1.0..=10_000.0).whole();
const MARGIN: Number = Number::new(0.0..=49.9, Unit::Percent).slider(0.0..=25.0);

fn check(step: &Step) -> Result<()> {
    step.given()
        .next()
        .map(drop)
        .ok_or_else(|| Error::usage("give x, y, width and height, or aspect or margin"))
}

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    chain.crop(kept(step, chain.size())?);
    Ok(())
}

/// What a crop step keeps of a picture of this size.
pub(crate) fn kept(step: &Step, size: Size) -> Result<Rect> {
    if step.get("aspect").is_some() || step.get("margin").is_some() {
        return Ok(centred(step, size));
    }
    let span = |start: &str, length: &str, limit: usize| {
        let start = step.number(start);
        let end = step.optional_number(length).map_or(f64::MAX, |length| start + length);
        start.clamp(0.0, limit as f64) as usize..end.clamp(0.0, limit as f64) as usize
    };
    let rect = Rect::spanning(span("x", "width", size.width), span("y", "height", size.height));
    if rect.area() == 0 {
        return Err(Error::failed(format!(
            "nothing is left, as the rectangle lies outside the {size} picture"
        )));
    }
    Ok(rect)
}

fn centred(step: &Step, size: Size) -> Rect {
    let share = 1.0 - step.optional_number("margin").unwrap_or(0.0) / 50.0;
    let (mut width, mut height) = (size.width as f64 * share, size.height as f64 * share);
    if let Some(Value::Aspect([across, down])) = step.get("aspect") {
        (width, height) = (width.min(height * across / down), height.min(width * down / across));
    }
    let (width, height) = ((width.round() as usize).max(1), (height.round() as usize).max(1));
    Rect::new((size.width - width) / 2, (size.height - height) / 2, width, height)
}
