//! A folder of pictures through one recipe. The command line and the dialog both come through here.
//!
//! A [`Planner`] works out from headers alone what an [`Order`] would do, and writes nothing. The
//! [`Batch`] that it makes can then be run, and watched from other threads while it runs.
//!
//! A file is replaced only if the records show that it is an earlier result, untouched since, or if
//! the order says to overwrite; and never if it is one of the sources.

// What is asked for.
mod order;
mod template;

// What is on the disk.
mod journal;
mod records;
mod scan;
mod seal;

// What is to be done.
mod board;
mod names;
mod preflight;

// Doing it.
mod make;
mod run;
mod watch;

#[cfg(test)]
mod tests;

pub(crate) use board::{Batch, Item, Status, Totals};
pub(crate) use order::{Conflict, Glob, Order, Shard, parse_format};
pub(crate) use preflight::Planner;
pub(crate) use template::Template;
#[cfg(any(test, fuzzing))]
pub(crate) use template::exercise_template;
pub(crate) use watch::{News, watch};
