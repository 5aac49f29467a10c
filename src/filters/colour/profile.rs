//! `profile`: a conversion to another colour space.

use crate::colour::Profile;
use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "profile",
    label: "Colour profile",
    group: Group::Colour,
    effect: Effect::Tone,
    summary: "Convert to another colour space",
    definition: "Converts from the embedded profile (sRGB if there is none) and embeds the new one.",
    example: "profile:display-p3",
    params: &[TO.any()],
    presentation: Presentation::PLAIN,
    check: any_combination,
    lower: Lower::Direct(lower),
};

const TO: Param<Profile> = Param::profile("to", "Convert to", "The profile of the output").default("srgb");

/// The step that converts to sRGB.
pub(crate) fn to_srgb() -> Step {
    Step::new(&FILTER)
}

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    let profile = step.value(&TO);
    chain.convert_profile(&profile)
}
