//! `negative`: a scan of negative film, printed.
//!
//! Film's density rises in step with the logarithm of the light that exposed it, at a rate of its
//! own in each layer, on top of the orange mask. Measuring density above the base removes the mask,
//! and making the three rates equal is what keeps greys neutral all the way up.

use super::settings::*;
use super::{extremes, midtones};
use crate::filters::declare::prelude::*;
use crate::graph::LUMA;

pub(crate) static FILTER: Filter = Filter {
    name: "negative",
    label: "Film negative",
    group: Group::Film,
    effect: Effect::Tone,
    summary: "Turn a scanned negative into a positive",
    definition: "Density is `log10(base / light)` for each channel. The channels are matched at `black`, `grey` and `white`, and printed on a paper whose exposure and range suit the frame. What is left out is measured, without the holder, the rebate or bare light. What is given is fixed, so that a whole roll matches in colour. See [film](film.md).",
    example: "negative",
    params: &[
        BASE.any(),
        BLACK.any(),
        GREY.any(),
        WHITE.any(),
        EXPOSURE.any(),
        CONTRAST.any(),
        TEMPERATURE.any(),
        TINT.any(),
        FILM.any(),
        RESCUE.any(),
        MEASURE.any(),
    ],
    presentation: Presentation {
        also_called: &["film", "negadoctor", "orange mask"],
        suggested: Some(6),
        shows,
        example_picture: "film",
        ..Presentation::PLAIN
    },
    check,
    lower: Lower::Measuring { is_open, lower },
};

fn check(step: &Arguments) -> Result<()> {
    match (step.optional(&BLACK), step.optional(&WHITE)) {
        (Some(black), Some(white)) if (0..3).any(|c| white[c] <= black[c]) => {
            Err(Error::usage("white must be denser than black in every channel"))
        }
        _ => Ok(()),
    }
}

fn is_by_extremes(step: &Step) -> bool {
    step.value(&MEASURE) == "extremes"
}

fn shows(step: &Step, param: &Param) -> bool {
    match param.name {
        "temperature" | "tint" | "grey" => !is_by_extremes(step) && step.value(&FILM) == "colour",
        "rescue" => false,
        _ => true,
    }
}

fn is_open(step: &Step) -> bool {
    let measured =
        if is_by_extremes(step) { &[BASE, BLACK, WHITE][..] } else { &[BASE, BLACK, GREY, WHITE, RESCUE] };
    measured.iter().any(|param| step.optional(param).is_none())
}

fn lower(step: &Step, chain: &mut Chain, queries: &Queries) -> Result<Step> {
    chain.set_reversed(!chain.is_reversed());
    if !is_by_extremes(step) {
        return midtones::print(step, chain, queries);
    }
    let fixed = if is_open(step) { extremes::fill(step, chain, queries)? } else { step.clone() };
    extremes::print(&fixed, chain)?;
    if step.value(&FILM) == "black-white" && !chain.is_grey() {
        chain.point(PointOp::Matrix([LUMA; 3]));
    }
    Ok(fixed)
}
