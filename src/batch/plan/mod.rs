//! Works out what a batch would do, from headers and records alone. Nothing here writes.

pub(super) mod existing;
pub(super) mod scan;
pub(super) mod status;

mod assignment;
mod departures;
pub(super) mod items;

mod inspection;
mod names;

pub(super) mod preflight;
