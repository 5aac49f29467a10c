//! `profile`: a conversion to another colour space.

use crate::codec::{Intent, Rendering};
use crate::colour::Profile;
use crate::filters::declare::prelude::*;

pub(crate) static FILTER: Filter = Filter {
    name: "profile",
    label: "Colour profile",
    group: Group::Colour,
    effect: Effect::Tone,
    summary: "Convert to another colour space",
    definition: "Converts from the picture's colour space, and embeds the new profile. A CMYK profile must be the last step: it writes inks, to TIFF or JPEG.",
    example: "profile:display-p3",
    params: &[TO.any(), INTENT.any(), COMPENSATE.any()],
    presentation: Presentation {
        also_called: &["icc", "colour space", "convert to profile", "cmyk", "soft proof"],
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Direct(lower),
};

const TO: Param<Profile> = Param::profile("to", "Convert to", "The profile of the output").default("srgb");

const INTENT: Param<&str> = Param::choice(
    "intent",
    "Intent",
    "What becomes of white, and of colours that the profile lacks",
    &[
        ChoiceItem::new("relative", "Relative"),
        ChoiceItem::new("perceptual", "Perceptual"),
        ChoiceItem::new("saturation", "Saturation"),
        ChoiceItem::new("absolute", "Absolute"),
    ],
)
.default("relative");
const COMPENSATE: Param<bool> = Param::switch(
    "compensate",
    "Black point compensation",
    "Turn the darkest colour of the old profile into that of the new one",
)
.default("true");

/// The first conversion that some steps ask for.
pub(crate) fn first_conversion(steps: &[Step]) -> Option<(Profile, Rendering)> {
    let step = steps.iter().find(|step| is_conversion(step))?;
    Some((step.optional(&TO)?, rendering(step)))
}

pub(crate) fn is_conversion(step: &Step) -> bool {
    step.enabled && step.filter.name == FILTER.name
}

pub(crate) fn is_for_a_press(step: &Step) -> bool {
    is_conversion(step) && step.optional(&TO).is_some_and(|profile| profile.is_for_a_press())
}

fn rendering(step: &Step) -> Rendering {
    let intent = match step.value(&INTENT) {
        "perceptual" => Intent::Perceptual,
        "saturation" => Intent::Saturation,
        "absolute" => Intent::AbsoluteColorimetric,
        _ => Intent::RelativeColorimetric,
    };
    Rendering { intent, compensate: step.value(&COMPENSATE) }
}

fn lower(step: &Step, chain: &mut Chain) -> Result<()> {
    chain.convert_profile(&step.value(&TO), rendering(step))
}
