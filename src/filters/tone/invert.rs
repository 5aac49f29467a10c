//! `invert`: the photographic negative of each colour.

use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "invert",
    label: "Invert",
    group: Group::Tone,
    effect: Effect::Tone,
    summary: "Swap light and dark",
    definition: "`1 - v`.",
    example: "invert",
    params: &[],
    presentation: Presentation { also_called: &["negate"], ..Presentation::PLAIN },
    check: any_combination,
    lower: Lower::Direct(lower),
};

fn lower(_: &Step, chain: &mut Chain) -> Result<()> {
    chain.curve(Curve::line(-1.0, 1.0));
    chain.set_reversed(!chain.is_reversed());
    Ok(())
}
