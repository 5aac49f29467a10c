//! `deskew`: levels lines of text.

use super::rotate::turning;
use crate::filters::declare::prelude::*;
use crate::measure::skew;

pub(crate) static FILTER: Filter = Filter {
    name: "deskew",
    label: "Deskew",
    group: Group::Geometry,
    effect: Effect::Framing,
    summary: "Level the lines of a scanned page",
    definition: "Turns the page about its centre, by up to 15 degrees, until its lines are level. It keeps its size, and the corners are filled from its edges. Where nothing lines up, it changes nothing and warns.",
    example: "deskew",
    params: &[],
    presentation: Presentation {
        also_called: &["straighten text", "level page", "skew"],
        example_picture: "page",
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Querying(lower),
};

fn lower(_: &Step, chain: &mut Chain, queries: &Queries) -> Result<()> {
    let (guide, size) = (queries.guide(skew::SIDE)?, chain.size());
    match *guide.memo.get("skew", || skew::find(&guide.copy)) {
        // A smaller turn would cost more sharpness than it is worth.
        Some(degrees) if degrees.abs() < 0.03 => {}
        Some(degrees) => chain.warp(turning(-degrees, size.centre(), size), size),
        None if guide.is_blank => {}
        None => chain.note(Note::Warning("it found no lines of text, and changed nothing")),
    }
    Ok(())
}
