//! Works out what a batch would do, from headers, records and a few trials. Nothing here writes an output.

pub(super) mod existing;
pub(super) mod scan;
pub(super) mod status;

mod assignment;
mod departures;
pub(super) mod items;

mod inspection;
mod names;

pub(super) mod trials;

pub(super) mod preflight;
