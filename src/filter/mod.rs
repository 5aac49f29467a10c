//! The filters: one file each, with a parameter table and a lowering to passes.
//!
//! A filter knows nothing of tiles, devices or widgets. To add one, write its file and name it in
//! the list below.

mod chain;
mod channel;
pub(crate) mod cube_file;
mod param;
mod step;
mod value;

pub(crate) use chain::Chain;
pub(crate) use param::{Kind, Number, Param, Unit};
pub(crate) use step::{Filter, Group, Step};
pub(crate) use value::Value;

use crate::error::{Error, Result};
use crate::text;

/// What a filter's file imports.
mod prelude {
    pub(super) use super::chain::Chain;
    pub(super) use super::param::{Kind, Number, Param, Unit};
    pub(super) use super::step::{Filter, Group, Lower, Step, any_combination};
    pub(super) use super::value::Value;
    pub(super) use crate::error::{Error, Result};
    pub(super) use crate::pass::{Curve, PointOp};
}

mod auto_levels;
mod blur;
mod brightness_contrast;
mod convolve;
pub(crate) mod crop;
pub(crate) mod curves;
mod denoise;
mod edges;
mod exposure;
mod flip;
mod grayscale;
mod invert;
mod levels;
mod lut;
mod median;
mod negative;
mod profile;
mod resize;
pub(crate) mod rotate;
mod saturation;
mod sharpen;
mod threshold;
mod white_balance;

pub(crate) static FILTERS: &[&Filter] = &[
    &invert::FILTER,
    &grayscale::FILTER,
    &levels::FILTER,
    &auto_levels::FILTER,
    &exposure::FILTER,
    &brightness_contrast::FILTER,
    &curves::FILTER,
    &white_balance::FILTER,
    &saturation::FILTER,
    &threshold::FILTER,
    &lut::FILTER,
    &profile::FILTER,
    &negative::FILTER,
    &blur::FILTER,
    &sharpen::FILTER,
    &median::FILTER,
    &denoise::FILTER,
    &edges::FILTER,
    &convolve::FILTER,
    &crop::FILTER,
    &resize::FILTER,
    &rotate::FILTER,
    &flip::FILTER,
];

/// The filter of this name, in any letter case.
pub(crate) fn find(name: &str) -> Result<&'static Filter> {
    let found = FILTERS.iter().find(|filter| filter.name.eq_ignore_ascii_case(name));
    found
        .copied()
        .ok_or_else(|| Error::usage(text::unknown("filter", name, FILTERS.iter().map(|filter| filter.name))))
}
