//! The lists of filters and of mask shapes, which everything else walks.

use super::declare::shape::ShapeKind;
use super::declare::step::Filter;
use super::{colour, detail, film, finish, geometry, masks, retouch, tone};
use crate::base::error::{Error, Result};
use crate::base::text;

/// In the order of the manual and of `tilewright filters`.
pub(crate) static FILTERS: &[&Filter] = &[
    &tone::invert::FILTER,
    &colour::grayscale::FILTER,
    &tone::levels::FILTER,
    &tone::auto_levels::FILTER,
    &tone::exposure::FILTER,
    &tone::brightness_contrast::FILTER,
    &tone::curves::FILTER,
    &tone::shadows_highlights::FILTER,
    &tone::dehaze::FILTER,
    &colour::white_balance::FILTER,
    &colour::saturation::FILTER,
    &colour::vibrance::FILTER,
    &colour::colour_mixer::FILTER,
    &colour::colour_grade::FILTER,
    &colour::black_white::FILTER,
    &tone::threshold::FILTER,
    &colour::lut::FILTER,
    &colour::profile::FILTER,
    &film::negative::FILTER,
    &film::auto_crop::FILTER,
    &film::flat_field::FILTER,
    &detail::blur::FILTER,
    &detail::sharpen::FILTER,
    &detail::clarity::FILTER,
    &detail::reduce_noise::FILTER,
    &detail::median::FILTER,
    &detail::denoise::FILTER,
    &detail::edges::FILTER,
    &detail::convolve::FILTER,
    &retouch::heal::FILTER,
    &retouch::dust::FILTER,
    &geometry::crop::FILTER,
    &geometry::resize::FILTER,
    &geometry::rotate::FILTER,
    &geometry::flip::FILTER,
    &geometry::perspective::FILTER,
    &geometry::lens::FILTER,
    &geometry::deskew::FILTER,
    &finish::vignette::FILTER,
    &finish::grain::FILTER,
    &finish::pad::FILTER,
    &finish::watermark::FILTER,
];

pub(crate) static SHAPES: &[&ShapeKind] = &[
    &masks::gradient::SHAPE,
    &masks::ellipse::SHAPE,
    &masks::brush::SHAPE,
    &masks::polygon::SHAPE,
    &masks::luminance::SHAPE,
    &masks::colour::SHAPE,
    &masks::file::SHAPE,
];

/// The filter of this name, in any letter case.
pub(crate) fn find(name: &str) -> Result<&'static Filter> {
    let found = FILTERS.iter().find(|filter| filter.name.eq_ignore_ascii_case(name));
    found
        .copied()
        .ok_or_else(|| Error::usage(text::unknown("filter", name, FILTERS.iter().map(|filter| filter.name))))
}

/// The mask shape of this name, in any letter case.
pub(crate) fn find_shape(name: &str) -> Result<&'static ShapeKind> {
    let found = SHAPES.iter().find(|shape| shape.name.eq_ignore_ascii_case(name));
    found
        .copied()
        .ok_or_else(|| Error::usage(text::unknown("shape", name, SHAPES.iter().map(|shape| shape.name))))
}
