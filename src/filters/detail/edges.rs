//! `edges`: the strength of the gradient.

use crate::filters::declare::prelude::*;
use crate::graph::Neighbourhood;

pub(crate) static FILTER: Filter = Filter {
    name: "edges",
    label: "Find edges",
    group: Group::Detail,
    effect: Effect::Spatial,
    summary: "Show outlines, light on dark",
    definition: "The Sobel magnitude / 4, for each colour channel.",
    example: "edges",
    params: &[],
    presentation: Presentation { also_called: &["sobel", "outline"], ..Presentation::PLAIN },
    check: any_combination,
    lower: Lower::Direct(lower),
};

fn lower(_: &Step, chain: &mut Chain) -> Result<()> {
    // In a shrunk picture the same slope takes fewer pixels, and so seems steeper.
    chain.neighbourhood(Neighbourhood::Sobel { gain: (0.25 * chain.scale()) as f32 });
    Ok(())
}
