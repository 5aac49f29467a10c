//! One module for each command, with its arguments and its `run`.

pub(super) mod window;

pub(super) mod filters;
mod pipes;

pub(super) mod batch;
pub(super) mod bench;
pub(super) mod demo;
pub(super) mod devices;
pub(super) mod generate;
pub(super) mod info;
pub(super) mod run;
