//! The parameters of `negative`, which its two ways of printing share.

use crate::filters::declare::bands::{GREEN_TO_MAGENTA, WARMTH};
use crate::filters::declare::param::Former;
use crate::filters::declare::prelude::*;

pub(super) const BASE: Param<[f64; 3]> = Param::colour(
    "base",
    "Film base",
    "The colour of unexposed film",
    Eyedropper { target: "unexposed film, beside the frame", needs_whole_picture: true },
);
pub(super) const BLACK: Param<[f64; 3]> =
    Param::triple("black", "Black density", "The density above the base that becomes black", DENSITY);
pub(super) const WHITE: Param<[f64; 3]> =
    Param::triple("white", "White density", "The density above the base that becomes white", DENSITY);
pub(super) const EXPOSURE: Param<f64> = Param::number(
    "exposure",
    "Exposure",
    "Stops of light added to the print",
    Number::new(-8.0..=8.0, Unit::Stops).slider(-3.0..=3.0),
)
.default("0");
pub(super) const CONTRAST: Param<f64> = Param::number(
    "contrast",
    "Contrast",
    "Above 0 is a harder paper",
    Number::new(-0.9..=3.0, Unit::Fraction).slider(-0.5..=1.0),
)
.default("0");
pub(super) const GREY: Param<[f64; 3]> = Param::triple(
    "grey",
    "Grey density",
    "A density above the base, between those two, that becomes neutral",
    DENSITY,
);
pub(super) const RESCUE: Param<[f64; 3]> = Param::triple(
    "rescue",
    "Clipped channels",
    "The share that each channel borrows from its neighbour, where the scan has clipped it",
    Number::new(0.0..=1.0, Unit::Plain),
);
pub(super) const TEMPERATURE: Param<f64> =
    Param::number("temperature", "Temperature", "Above 0 is a warmer print", SHIFT.ramp(WARMTH)).default("0");
pub(super) const TINT: Param<f64> =
    Param::number("tint", "Tint", "Above 0 is more magenta, below is greener", SHIFT.ramp(GREEN_TO_MAGENTA))
        .default("0");
pub(super) const FILM: Param<&str> = Param::choice(
    "film",
    "Film",
    "`black-white` prints grey, whatever the colour of the film or the light",
    &[ChoiceItem::new("colour", "Colour"), ChoiceItem::new("black-white", "Black and white")],
)
.default("colour");
pub(super) const MEASURE: Param<&str> = Param::choice(
    "measure",
    "Measure",
    "`extremes` stretches each channel between its ends, holder and all, and has no `grey`, `rescue`, `temperature` or `tint`. A recipe of version 1 means it, and so do `black` and `white` without `grey`",
    &[ChoiceItem::new("midtones", "Midtones"), ChoiceItem::new("extremes", "Extremes")],
)
.default("midtones")
.start("midtones")
.formerly(Former { value: "extremes", is_implied: |has| has("black") && has("white") && !has("grey") });
const DENSITY: Number = Number::new(-6.0..=6.0, Unit::Plain).slider(0.0..=3.0);
const SHIFT: Number = Number::new(-300.0..=300.0, Unit::Plain).slider(-100.0..=100.0);
