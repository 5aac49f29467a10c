//! `profile`: a conversion to another colour space.

use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "profile",
    label: "Colour profile",
    group: Group::Colour,
    summary: "Convert to another colour space",
    definition: "Converts from the embedded profile (sRGB if there is none) and embeds the new one.",
    example: "profile:display-p3",
    params: &[Param::new("to", "Convert to", "The profile of the output", Kind::Profile).default("srgb")],
    check: any_combination,
    lower: Lower::Direct(lower),
};

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let Some(Value::Profile { profile, .. }) = step.get("to") else { return Ok(()) };
    chain.convert_profile(&profile)
}
