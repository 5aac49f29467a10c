//! The filters: one file each, with a parameter table and a lowering to passes.
//!
//! A filter knows nothing of tiles, devices or widgets. To add one, write its file and name it in
//! the list below.

mod declare;

mod colour;
mod detail;
mod geometry;
mod tone;

pub(crate) use declare::chain::Chain;
pub(crate) use declare::param::{Eyedropper, Kind, Number, Param, Unit};
pub(crate) use declare::step::{Effect, Filter, Step, Tool};
pub(crate) use declare::value::{FromValue, Value};
// The filters that other code makes steps of, through functions in the filters' own files.
pub(crate) use colour::{lut, profile};
pub(crate) use declare::channel::channel_of;
pub(crate) use geometry::{crop, resize, rotate};
pub(crate) use tone::{curves, invert};

use crate::base::error::{Error, Result};
use crate::base::text;

pub(crate) static FILTERS: &[&Filter] = &[
    &tone::invert::FILTER,
    &colour::grayscale::FILTER,
    &tone::levels::FILTER,
    &tone::auto_levels::FILTER,
    &tone::exposure::FILTER,
    &tone::brightness_contrast::FILTER,
    &tone::curves::FILTER,
    &colour::white_balance::FILTER,
    &colour::saturation::FILTER,
    &tone::threshold::FILTER,
    &colour::lut::FILTER,
    &colour::profile::FILTER,
    &colour::negative::FILTER,
    &detail::blur::FILTER,
    &detail::sharpen::FILTER,
    &detail::median::FILTER,
    &detail::denoise::FILTER,
    &detail::edges::FILTER,
    &detail::convolve::FILTER,
    &geometry::crop::FILTER,
    &geometry::resize::FILTER,
    &geometry::rotate::FILTER,
    &geometry::flip::FILTER,
];

/// The filter of this name, in any letter case.
pub(crate) fn find(name: &str) -> Result<&'static Filter> {
    let found = FILTERS.iter().find(|filter| filter.name.eq_ignore_ascii_case(name));
    found
        .copied()
        .ok_or_else(|| Error::usage(text::unknown("filter", name, FILTERS.iter().map(|filter| filter.name))))
}
