//! Filters that change colours.

pub(crate) mod black_white;
pub(crate) mod colour_grade;
pub(crate) mod colour_mixer;
pub(crate) mod grayscale;
pub(crate) mod lut;
pub(crate) mod profile;
pub(crate) mod saturation;
pub(crate) mod vibrance;
pub(crate) mod white_balance;
