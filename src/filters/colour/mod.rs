//! Filters that change colours.

pub(crate) mod grayscale;
pub(crate) mod lut;
pub(crate) mod negative;
pub(crate) mod profile;
pub(crate) mod saturation;
pub(crate) mod white_balance;
