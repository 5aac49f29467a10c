//! A folder of pictures through one recipe. The command line and the dialog both come through here.
//!
//! A [`Preflight`] works out what some [`BatchOptions`] would do, and writes
//! nothing. The [`Batch`] that it makes can then be run, and read from other threads while it runs.
//!
//! A file is replaced only if the records show that it is an earlier output, untouched since, or if
//! the options say to overwrite; and never if it is one of the sources.

mod request;

mod records;

mod plan;

mod run;

#[cfg(test)]
mod tests;

pub(crate) use plan::items::{Batch, BatchItem};
pub(crate) use plan::preflight::Preflight;
pub(crate) use plan::status::{Status, Totals};
pub(crate) use plan::trials::Trials;
pub(crate) use request::glob::Glob;
pub(crate) use request::options::{BatchOptions, Conflict};
pub(crate) use request::shard::Shard;
pub(crate) use run::watch::{WatchEvent, watch};
