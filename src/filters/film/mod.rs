//! Steps for scans of film.

pub(crate) mod auto_crop;
pub(crate) mod flat_field;
mod settings;

mod extremes;
mod midtones;

pub(crate) mod negative;
