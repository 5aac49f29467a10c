//! `auto-crop`: finds a film's frame or a page, straightens it and crops to it.

use crate::base::geometry::Rect;
use crate::filters::declare::guide::Guide;
use crate::filters::declare::prelude::*;
use crate::filters::geometry::rotate::turning;
use crate::measure::frame::{self, Frame};

pub(crate) static FILTER: Filter = Filter {
    name: "auto-crop",
    label: "Auto crop",
    group: Group::Film,
    effect: Effect::Framing,
    summary: "Find the frame or the page, straighten it and crop to it",
    definition: "Looks for a rectangle, turned by up to 16 degrees, whose surroundings are rebate, holder or scanner bed. Of several, it takes the one nearest the centre. Where there is none, it changes nothing and warns.",
    example: "auto-crop",
    params: &[INSET.any()],
    presentation: Presentation {
        also_called: &["find frame", "detect borders", "crop and straighten", "remove holder"],
        example_picture: "holder",
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Querying(lower),
};

const INSET: Param<f64> = Param::number(
    "inset",
    "Inset",
    "The percentage of the frame that is cut from each edge. Below 0 it keeps some of the border",
    Number::new(-20.0..=40.0, Unit::Percent).slider(-5.0..=10.0),
)
.default("1");

/// The frame in a guide that is [`frame::SIDE`] long.
pub(super) fn frame_in(guide: &Guide) -> Option<Frame> {
    *guide.memo.get("frame", || frame::find(&guide.copy))
}

fn lower(step: &Step, chain: &mut Chain, queries: &Queries) -> Result<()> {
    let guide = queries.guide(frame::SIDE)?;
    let Some(frame) = frame_in(&guide) else {
        if !guide.is_blank {
            chain.note(Note::Warning("it found no frame or page, and changed nothing"));
        }
        return Ok(());
    };
    let to_picture = guide.to_picture(chain);
    let (centre, scale) =
        (to_picture.apply(frame.centre), to_picture.stretch()[0] * (1.0 - step.value(&INSET) / 50.0));
    let sides = frame.sides.map(|side| (side * scale).round().max(1.0));
    let size = Size::new(sides[0] as usize, sides[1] as usize).within_limits()?;
    // A turn that moves no corner by half a pixel of the guide is not known to be one, and a crop is lossless.
    if (frame.angle * frame.sides[0].max(frame.sides[1])).abs() < 1.0 {
        let [x, y] = [0, 1].map(|axis| (centre[axis] - sides[axis] / 2.0).round() as usize);
        let kept = Rect::new(x, y, size.width, size.height).intersection(chain.size().rect());
        chain.crop(if kept.area() > 0 { kept } else { chain.size().rect() });
    } else {
        chain.warp(turning(-frame.angle.to_degrees(), centre, size), size);
    }
    Ok(())
}
