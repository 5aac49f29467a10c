//! `grayscale`: luma alone.

use crate::filters::declare::prelude::*;
use crate::graph::LUMA;

pub(crate) static FILTER: Filter = Filter {
    name: "grayscale",
    label: "Grayscale",
    group: Group::Colour,
    effect: Effect::Tone,
    summary: "Turn the picture grey",
    definition: "`luma`. The output has one colour channel.",
    example: "grayscale",
    params: &[],
    presentation: Presentation { also_called: &["monochrome", "desaturate"], ..Presentation::PLAIN },
    check: any_combination,
    lower: Lower::Direct(lower),
};

fn lower(_: &Step, chain: &mut Chain) -> Result<()> {
    if !chain.is_grey() {
        chain.point(PointOp::ToGrey(LUMA));
    }
    Ok(())
}
