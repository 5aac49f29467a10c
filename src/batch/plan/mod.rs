//! Works out what a batch would do, from headers and records alone. Nothing here writes.

pub(super) mod scan;
pub(super) mod status;

pub(super) mod items;
pub(super) mod names;

pub(super) mod preflight;
