//! `dust`: finds specks and hairs, and fills them.

use crate::filters::declare::prelude::*;
use crate::graph::Paste;
use crate::retouch::{DustSearch, Evidence, Retoucher};

pub(crate) static FILTER: Filter = Filter {
    name: "dust",
    label: "Dust",
    group: Group::Retouch,
    effect: Effect::Spatial,
    summary: "Find specks, hairs and scratches on a scan, and fill them",
    definition: "Dust is what is dark in the scan's infrared, less the picture's ghost there. Without infrared, it is what is small, sharp, grey and far darker than the texture round it. It is filled from its surroundings, grain included. Clean pixels do not change.",
    example: "dust",
    params: &[STRENGTH.any(), SIZE.any(), USE.any(), SPECKS.any()],
    presentation: Presentation {
        also_called: &["dust and scratches", "digital ice", "isrd", "infrared clean", "despeckle"],
        marks: Some(|step, chain, queries| paste(step, chain, queries, true)),
        shows: |step, param| param.name != SPECKS.name || step.value(&USE) != "infrared",
        example_picture: "dusty",
        ..Presentation::PLAIN
    },
    check: any_combination,
    lower: Lower::Querying(lower),
};

const STRENGTH: Param<f64> = Param::number(
    "strength",
    "Strength",
    "Higher finds fainter specks, and more that are none",
    Number::new(0.0..=1.0, Unit::Fraction),
)
.default("0.5");
const SIZE: Param<f64> = Param::number(
    "size",
    "Size",
    "The width of the largest speck, in pixels; infrared finds twice that. Without it, 0.35% of the longer side, from 12 to 40",
    Number::new(2.0..=100.0, Unit::Pixels).slider(4.0..=64.0).whole(),
);
const USE: Param<&str> = Param::choice(
    "use",
    "Find by",
    "`auto` takes the infrared if there is one and the film lets it through, which silver film and Kodachrome do not",
    &[ChoiceItem::new("auto", "Auto"), ChoiceItem::new("infrared", "Infrared"), ChoiceItem::new("picture", "Picture")],
)
.default("auto");
const SPECKS: Param<&str> = Param::choice(
    "specks",
    "Specks in the file",
    "How dust looks in the file: `light` is for a negative that the scanner has turned already. Infrared needs no telling",
    &[ChoiceItem::new("dark", "Dark"), ChoiceItem::new("light", "Light")],
)
.default("dark");

fn lower(step: &Step, chain: &mut Chain, queries: &Queries) -> Result<()> {
    let paste = paste(step, chain, queries, false)?;
    chain.paste(paste);
    Ok(())
}

fn paste(step: &Step, chain: &Chain, queries: &Queries, only_marks: bool) -> Result<Paste> {
    let evidence = match (step.value(&USE), chain.has_infrared) {
        ("infrared", false) => return Err(Error::usage("this file has no infrared channel")),
        ("infrared", true) => Evidence::Infrared,
        ("auto", true) => Evidence::Best,
        _ => Evidence::Picture,
    };
    let usual_size = Length::Percent(0.35).in_pixels(chain.upright_size()).clamp(12.0, 40.0);
    let size = (step.optional(&SIZE).unwrap_or(usual_size) * chain.scale()).round() as usize;
    // In a preview that is shrunk so far, no speck can be seen.
    if size == 0 {
        return Ok(Paste::blank(0));
    }
    let needs = if evidence == Evidence::Picture { Needs::Picture } else { Needs::PictureAndInfrared };
    let Some(retoucher) = queries.retoucher(needs)? else {
        return Ok(Paste::blank(Retoucher::DUSTING_COST));
    };
    Ok(retoucher.remove_dust(DustSearch {
        evidence,
        strength: step.value(&STRENGTH) as f32,
        size,
        is_linear: chain.colour().is_linear(),
        is_light: (step.value(&SPECKS) == "light") != chain.is_reversed(),
        only_marks,
    }))
}
